package tools

import "strings"

func mochaRules() []rule {
	return []rule{{[]string{" failing$"}, (*scan).mocha}}
}

var mochaHeading = lazy(`^  \d+\)(?: |$)`)

// mocha reads the numbered failures under "2 failing". Each has its suites and its
// name, a line each up to a colon, and then its error.
func (s *scan) mocha(text string) int {
	if _, rest, ok := cutNumber(text); !ok || rest != " failing" {
		return 0
	}
	at := s.nextText(1, 3)
	for mochaHeading.matches(s.raw(at)) && at < lookAhead {
		end := s.until(at+1, mochaHeading.matches)
		named := s.until(at, func(raw string) bool { return strings.HasSuffix(raw, ":") }) + 1
		first := s.nextText(named, end)
		if first >= end {
			break
		}
		_, name, _ := strings.Cut(s.joined(at, named), ") ")
		f := Finding{Tool: "mocha", Test: strings.TrimSuffix(name, ":"), Message: s.line(first)}
		var cited int
		if f.Stack, cited = s.scriptStack(first, min(end, s.paragraph(s.until(first, isScriptFrame))), "at "); len(f.Stack) > 0 {
			f.Suite = f.Stack[len(f.Stack)-1].File
		}
		classifyScriptFailure(&f)
		s.report(f, at, min(cited, end))
		s.result.Failed, at = true, end
	}
	return 1
}
