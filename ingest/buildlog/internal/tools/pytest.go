package tools

import (
	"cmp"
	"slices"
	"strings"
)

var (
	pytestHeading = lazy(`^_+ (\S.*?) _+$`)
	pytestSummary = lazy(`^(FAILED|ERROR) (\S+\.py|[^:]+\.py\b)(?:::([^\s\[]+(?:\[.*?\])?))?(?: - (.*))?$`)
)

type pytestState struct {
	// traced holds the failures that were printed in full, by test, until the summary repeats them.
	traced map[string][]*Finding
	passed bool // the current section is of tests that passed, or were meant to fail
}

func pytestRules() []rule {
	return []rule{
		{[]string{"^rootdir: "}, (*scan).pytestRoot},
		{[]string{"= XFAILURES =", "= XPASSES =", "= PASSES =", "= rerun test summary"}, (*scan).pytestSection},
		{[]string{"= FAILURES =", "= ERRORS =", "= short test summary", "= test session starts"}, (*scan).pytestSection},
		{[]string{"^_ ", "^__", " while loading conftest "}, (*scan).pytestFailure},
		{[]string{"^FAILED ", "^ERROR "}, (*scan).pytestSummary},
	}
}

func (s *scan) pytestRoot(text string) int {
	dir, _, _ := strings.Cut(text[len("rootdir: "):], ", ")
	s.noteRoot(dir)
	return 1
}

func (s *scan) pytestSection(text string) int {
	s.pytest.passed = contains(text, "XFAILURES", "PASSES", "rerun")
	return 0
}

func isPytestHeading(raw string) bool {
	return strings.HasPrefix(raw, "_") && !strings.HasPrefix(raw, "_ _ ") && pytestHeading.matches(raw)
}

func (s *scan) pytestFailure(text string) int {
	if !isPytestHeading(text) && !strings.Contains(text, "Error while loading conftest ") {
		return 0
	}
	end := s.until(1, func(raw string) bool { return hasPrefix(raw, "====", "!!!!") || isPytestHeading(raw) })
	if s.pytest.passed {
		return end
	}
	trace := min(end, s.until(1, func(raw string) bool { return strings.HasPrefix(raw, "---") && strings.Contains(raw, " Captured ") }))
	f := Finding{Tool: "pytest", Test: pytestHeading.first(text)}
	if strings.HasPrefix(f.Test, "ERROR collecting ") {
		f.Test = ""
	} else if _, name, ok := strings.Cut(f.Test, " of "); ok && strings.HasPrefix(f.Test, "ERROR at ") {
		f.Test = name
	}
	said := -1 // the last run of E lines is the exception that ended the test
	for k := 1; k < trace; k++ {
		if isPytestError(s.raw(k)) && !isPytestError(s.raw(k-1)) {
			said = k
		}
		if where, ok := pytestFrame(s.raw(k)); ok {
			f.Stack = append(f.Stack, where)
		}
	}
	slices.Reverse(f.Stack)
	last := s.until(max(said, 0), func(raw string) bool { return !isPytestError(raw) })
	if said >= 0 {
		if f.Message = trim(s.raw(said)[1:]); strings.HasPrefix(f.Message, "File ") {
			f.Message = trim(s.raw(last - 1)[1:])
		}
	} else if strings.HasPrefix(f.Test, "[doctest] ") {
		return s.doctest(f, trace, end)
	} else if last = s.traceback(&f, 1, trace); last < 0 { // nor is it --tb=native
		return 0
	} else {
		said = last
	}
	if len(f.Stack) > 0 {
		f.Suite = f.Stack[len(f.Stack)-1].File
	}
	classifyPython(&f)
	s.pytestTraced(f.Test, s.keep(f, s.span(max(said-2, 0), max(min(last+2, trace), 1))))
	return end
}

// doctest reads an example that failed. Its report, up to offset trace, ends with its place.
func (s *scan) doctest(f Finding, trace, end int) int {
	from := s.until(1, func(raw string) bool { return hasPrefix(raw, "Expected", "Differences", "UNEXPECTED EXCEPTION") })
	last := s.until(from, func(raw string) bool { return contains(raw, ": DocTestFailure", ": UnexpectedException") })
	if last >= trace {
		return 0
	}
	f.Kind, f.Message = Assertion, s.joined(from, last)
	if f.Frame, _, _ = cutLocation(s.line(last)); hasPrefix(s.raw(from), "UNEXPECTED") {
		f.Kind, f.Message = Runtime, s.line(from)
	}
	s.pytestTraced(f.Test[len("[doctest] "):], nil)
	s.report(f, max(from-1, last+1-maxCited), last+1)
	return end
}

// pytestTraced notes a failure that was printed in full. It is nil if it was not kept.
func (s *scan) pytestTraced(test string, kept *Finding) {
	p := &s.pytest
	if p.traced == nil {
		p.traced = map[string][]*Finding{}
	}
	if len(p.traced) < maxErrors {
		if p.traced[strings.Clone(test)] = p.traced[test]; kept != nil {
			p.traced[kept.Test] = append(p.traced[kept.Test], kept)
		}
	}
}

func isPytestError(raw string) bool { return raw == "E" || strings.HasPrefix(raw, "E  ") }

func pytestFrame(raw string) (Frame, bool) {
	where, _, ok := cutLocation(raw)
	if m := pythonFrame.find(raw); m != nil {
		where, ok = Frame{File: m[1], Line: number(m[2])}, true
	}
	return where, ok && strings.HasSuffix(where.File, ".py") && !isForeign(where.File)
}

// pytestSummary reads the short summary, which is all there is with --tb=no.
func (s *scan) pytestSummary(text string) int {
	if !strings.Contains(text, ".py") {
		return 0
	}
	m := pytestSummary.find(text)
	if m == nil {
		return 0
	}
	f := Finding{Tool: "pytest", Frame: Frame{File: m[2]}, Suite: m[2], Test: strings.ReplaceAll(m[3], "::", ".")}
	if waiting, traced := s.pytest.traced[f.Test]; traced || len(s.pytest.traced) >= maxErrors {
		// Only this line has the file that the test was collected from: it may be inherited from another.
		if len(waiting) > 0 && f.Test != "" {
			waiting[0].Suite, s.pytest.traced[waiting[0].Test] = ownText(f.Suite), waiting[1:]
		}
		return 1
	}
	f.Message = cmp.Or(m[4], "Failed: no message")
	classifyPython(&f)
	return s.report(f, 0, 1)
}
