package words

import (
	"strings"
	"testing"
)

func TestSpelling(t *testing.T) {
	for _, c := range [][2]string{
		{Count(1234.4), "1,234"}, {Number(6.24), "6.2"}, {Number(9.96), "10"}, {Number(0.0123), "0.012"}, {Number(0), "0"},
		{Percent(0.9999), "99%"}, {Percent(1), "100%"}, {Percent(0.003), "0.3%"}, {Percent(0.0001), "under 0.1%"},
		{Rate(2), "120/min"}, {Rate(0.001), "3.6/h"}, {Millis(40), "40ms"}, {Millis(2500), "2.5s"},
		{Seconds(90), "90s"}, {Seconds(3600), "60m"}, {Seconds(7200), "2h"}, {Seconds(20880), "5h48m"}, {Seconds(76 * 3600), "3d4h"},
		{Service(""), "the unnamed service"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}

func TestLogTextIsShortAndPrintable(t *testing.T) {
	if got := Text("\x1b[2J\n" + strings.Repeat("long ", 99)); strings.ContainsAny(got, "\x1b\n") || len(got) > mostBytes+len("…") {
		t.Errorf("got %q", got)
	}
}
