package tools

import "strings"

func eslintRules() []rule {
	return []rule{
		{[]string{"  error  ", "  warning  ", "  Error: ", "  Warning: "}, (*scan).eslintStylish},
		{[]string{"[Error/", ", Error - "}, (*scan).eslintOneLine},
		{[]string{"^ESLint found too many warnings"}, (*scan).eslintTooMany},
	}
}

// eslintStylish reads "12:9  error  message  rule", under its file's name.
func (s *scan) eslintStylish(text string) int {
	line, rest, ok := cutNumber(text)
	column, rest, found := cutNumber(strings.TrimPrefix(rest, ":"))
	if !ok || !found {
		return 0
	}
	n := &s.node
	if heading := s.line(-1); isSourcePath(heading) {
		n.lintFile = heading
	} else if s.window[s.at].No-n.linted > maxCited {
		return 0
	}
	n.linted = s.window[s.at].No
	level, message, _ := strings.Cut(trim(rest), " ")
	f := Finding{Kind: Lint, Tool: "eslint", Frame: Frame{File: n.lintFile, Line: line, Column: column}, Message: trim(message)}
	if i := strings.LastIndex(f.Message, "  "); i > 0 {
		f.Message, f.Code = strings.TrimRight(f.Message[:i], " "), f.Message[i+2:]
	}
	if hasPrefix(level, "warning", "Warning") {
		f.Standing = Warning
	}
	if f.Code == "prettier/prettier" {
		f.Kind = Format
	}
	return s.report(f, 0, 1)
}

// The unix and compact formats.
var eslintLine = lazy(`^(.+?):(\d+):(\d+): (.*) \[Error/(.+)\]$|^(.+?): line (\d+), col (\d+), Error - (.*?)(?: \((\S+)\))?$`)

func (s *scan) eslintOneLine(text string) int {
	m := eslintLine.find(text)
	if m == nil {
		return 0
	}
	if m[1] == "" {
		m = m[5:]
	}
	where := Frame{File: m[1], Line: number(m[2]), Column: number(m[3])}
	return s.report(Finding{Kind: Lint, Tool: "eslint", Frame: where, Message: m[4], Code: m[5]}, 0, 1)
}

func (s *scan) eslintTooMany(string) int {
	s.result.Failed = true
	s.promote(Lint)
	return 1
}
