package lines

import (
	"strings"

	"github.com/bytedance/sonic"
)

// An Event says whose output a line of go test -json is.
type Event struct {
	Package string
	Test    string
	Output  string
}

func isEvent(text string) bool {
	if !strings.HasPrefix(text, `{"`) || !strings.HasSuffix(text, "}") {
		return false
	}
	return strings.HasPrefix(text, `{"Time":"`) && strings.Contains(text, `"Action":"`) ||
		strings.HasPrefix(text, `{"Action":"`) || strings.HasPrefix(text, `{"ImportPath":"`)
}

// unwrapEvent replaces an event with the text that it carries. It reports false
// for one without any: its outcome is in the text of another.
func unwrapEvent(line Line) (Line, bool) {
	if !strings.Contains(line.Text, `"Output":"`) {
		return line, false
	}
	event := new(Event)
	if sonic.UnmarshalString(line.Text, event) == nil {
		text := strings.ReplaceAll(trimRight(event.Output), "\n", " ")
		if strings.IndexByte(text, '\x1b') >= 0 {
			text, line.Red = stripEscapes(text)
		}
		line.Text, line.Event = text, event
	}
	return line, true
}
