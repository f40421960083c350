package grade

import "testing"

func TestValue(t *testing.T) {
	var memo Memo
	for _, c := range []struct {
		scale Scale
		text  string
		want  Level
	}{
		{Usual, "Warning", Warn}, {Usual, "INFO+2", Info}, {Usual, "D1", Debug}, {Usual, "gold", None}, {Usual, "error_rate", None},
		{Usual, "3", Error}, {Usual, "-4", Debug}, {Usual, "8", Error}, {Usual, "30", Info}, {Usual, "400", Error}, {Usual, "30000", Warn},
		{Python, "30", Warn}, {Logr, "3", Debug}, {Syslog, "0", Fatal}, {Syslog, "30", Info}, {OTel, "17", Error}, {OTel, "0", None},
		{Usual, "DEBG", Debug}, {Usual, "LOG_ERR", Error}, {Usual, "LogLevel.Warning", Warn}, {Usual, "SCHWERWIEGEND", Error}, {Words, "cal", None},
		{Usual, "1", Info}, {Nextcloud, "4", Fatal}, {Consola, "3", Info}, {Windows, "2", Error},
		{Severity, "400", Warn}, {DotNet, "4", Error}, {AppInsights, "4", Fatal}, {Words, "500", None}, {Words, "", None},
	} {
		text := append(make([]byte, 0, 16), c.text...)
		if got, remembered := memo.Value(c.scale, text), memo.Value(c.scale, text); got != c.want || remembered != c.want {
			t.Errorf("%q on scale %d: got %d then %d, want %d", c.text, c.scale, got, remembered, c.want)
		}
	}
}
