package tools

import "strings"

var vitestHeading = lazy(`^FAIL +(?:\|[^|]+\| +|[\w@/-]+  +)?(\S+\.\w+)(?: > (.+)| \[ .* \])$`)

func vitestRules() []rule {
	return []rule{
		{[]string{"^RUN  v"}, (*scan).vitestRoot},
		{[]string{"^FAIL "}, (*scan).vitestFailure},
		{[]string{"⎯ Unhandled Rejection ⎯", "⎯ Uncaught Exception ⎯"}, (*scan).vitestUnhandled},
	}
}

func (s *scan) vitestRoot(text string) int {
	_, dir, _ := strings.Cut(text[len("RUN  v"):], " ")
	s.noteRoot(dir)
	return 1
}

func (s *scan) vitestFailure(text string) int {
	if !vitestHeading.matches(text) {
		return 0
	}
	// Tests that failed alike are listed together, above one error.
	first := s.until(1, func(raw string) bool { return !strings.HasPrefix(trim(raw), "FAIL ") })
	end := s.vitestEnd(first)
	for k := range first {
		if m := vitestHeading.find(s.line(k)); m != nil {
			s.vitestError(Finding{Suite: m[1], Test: m[2]}, k, first, end)
		}
	}
	return end
}

func (s *scan) vitestUnhandled(string) int {
	end := s.vitestEnd(1)
	s.vitestError(Finding{}, 0, 1, end)
	return end
}

func (s *scan) vitestEnd(from int) int {
	return s.until(from, func(raw string) bool { return hasPrefix(trim(raw), "⎯", "FAIL ", "Test Files ") })
}

func (s *scan) vitestError(f Finding, heading, first, end int) {
	f.Tool, f.Message = "vitest", s.line(s.nextText(first, end))
	var cited int
	f.Stack, cited = s.scriptStack(first, end, "❯ ")
	classifyScriptFailure(&f)
	s.report(f, heading, cited)
}
