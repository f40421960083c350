package tools

import "strings"

func tscRules() []rule {
	return []rule{
		{[]string{"error TS"}, (*scan).tsc},
		{[]string{"^Type error: "}, (*scan).nextTypeError},
	}
}

// tsc reads both file(1,2): error TS1: and, with --pretty, file:1:2 - error TS1:.
func (s *scan) tsc(text string) int {
	where, rest, ok := cutLocation(strings.TrimPrefix(strings.TrimPrefix(text, "Error: "), "ERROR in "))
	if !ok {
		rest = text
	}
	rest, ok = strings.CutPrefix(strings.TrimPrefix(rest, "- "), "error ")
	code, message, found := strings.Cut(rest, ": ")
	if !ok || !found || !strings.HasPrefix(code, "TS") {
		return 0
	}
	depth := indent(s.raw(0))
	end := s.until(1, func(raw string) bool { return indent(raw) <= depth })
	if s.raw(end) == "" && isCarets(s.raw(end+2)) {
		end += 3
	}
	return s.report(Finding{Kind: Typecheck, Tool: "tsc", Frame: where, Code: code, Message: message}, 0, end)
}

// nextTypeError reads the same as Next.js words it, under the place.
func (s *scan) nextTypeError(text string) int {
	where, _, ok := cutLocation(s.line(-1))
	if !ok {
		return 0
	}
	return s.report(Finding{Kind: Typecheck, Tool: "tsc", Frame: where, Message: text[len("Type error: "):]}, -1, 1)
}
