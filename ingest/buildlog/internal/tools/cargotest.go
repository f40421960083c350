package tools

import (
	"cmp"
	"slices"
	"strings"
)

var (
	rustPanic      = lazy(`^thread '([^']+)'(?: \(\d+\))? panicked at (?:'(.*)', )?(\S+?):(\d+):(\d+):?$`)
	rustTest       = lazy(`^---- (.+) stdout ----$`)
	rustRerun      = lazy("to rerun pass [`']([^`']+)")
	nextestFailure = lazy(`^(?:TRY \d+ )?(?:FAIL|SIG[A-Z]+|ABORT|TIMEOUT) \[.*?\] (?:\(.*?\) )?([\w-]+)\S* (\S+)$`)
)

// cargoState follows one test binary.
type cargoState struct {
	unsettled  []*Finding // panics of tests whose result is not known: a test may panic on purpose
	failed     []*Finding // failures whose binary has not been named yet
	quotedFrom int        // the first line of the output that is quoted from the tests; 0 if none is
	passed     bool       // the output that follows is of tests that passed
}

func cargoTestRules() []rule {
	return []rule{
		{[]string{" stdout ----$", " panicked at "}, (*scan).rustTestFailure},
		{[]string{"^successes:$", "^failures:$", "^test result: "}, (*scan).rustTestResults},
		{[]string{", to rerun pass "}, (*scan).rustTestTarget},
		{[]string{"^FAIL [", " FAIL [", "^SIGABRT [", "^SIGSEGV [", "^TIMEOUT ["}, (*scan).nextestResult},
	}
}

// rustTestFailure reads a test's captured output, or a panic by itself.
func (s *scan) rustTestFailure(text string) int {
	f := Finding{Kind: Runtime, Tool: "cargo test", Test: rustTest.first(text)}
	end := s.until(1, func(raw string) bool { return hasPrefix(raw, "---- ", "failures:", "successes:", "test ", "error: ") })
	if f.Test != "" {
		s.cargo.quotedFrom = cmp.Or(s.cargo.quotedFrom, s.window[s.at].No)
	}
	if s.cargo.passed {
		return end
	}
	at := 0
	if f.Test != "" {
		at = min(end, s.until(1, func(raw string) bool { return strings.Contains(raw, " panicked at ") }))
	}
	m := rustPanic.find(s.line(at))
	if m == nil || f.Test == "" && m[1] == "main" {
		if f.Test == "" {
			return 0
		}
		f.Message = s.line(s.nextText(1, end)) // a test that returned an error, or did not panic
		if place, ok := strings.CutPrefix(f.Message, "note: test did not panic as expected"); ok {
			f.Kind = Assertion
			f.Frame, _, _ = cutLocation(strings.TrimPrefix(place, " at "))
		}
		return s.reportRustTest(f, 0, end)
	}
	last := min(end, s.until(at+1, func(raw string) bool { return raw == "" || hasPrefix(raw, "note: ", "stack backtrace:") }))
	f.Test, f.Message = cmp.Or(f.Test, m[1]), cmp.Or(m[2], s.joined(at+1, last))
	f.Suite = f.Test[:max(strings.LastIndex(f.Test, "::"), 0)]
	if !isForeign(m[3]) {
		f.Stack = []Frame{{File: m[3], Line: number(m[4]), Column: number(m[5])}}
	}
	frames, _ := s.scriptStack(last, end, "at ")
	f.Stack = append(f.Stack, frames...)
	if strings.HasPrefix(f.Message, "assertion") {
		f.Kind = Assertion
	}
	if at > passageLines {
		return s.reportRustTest(f, at, last)
	}
	return s.reportRustTest(f, 0, last)
}

func (s *scan) reportRustTest(f Finding, from, to int) int {
	if kept := s.keep(f, s.span(from, max(to, from+1))); kept != nil {
		s.cargo.unsettled = append(s.cargo.unsettled, kept)
	}
	return to
}

// rustTestResults keeps the panics of the tests that the closing list names, and withdraws the rest.
func (s *scan) rustTestResults(text string) int {
	c := &s.cargo
	c.passed = text == "successes:"
	switch {
	case hasPrefix(text, "test result: ok"):
		for _, f := range c.unsettled {
			f.Standing = Warning
		}
		c.unsettled = nil
	case text == "failures:" && indent(s.raw(1)) > 0:
		end := s.paragraph(1)
		if !hasPrefix(s.line(end+1), "test result: ") { // another tool's list, or too long to see whole
			return 0
		}
		unexplained := map[string]bool{}
		for k := 1; k < end; k++ {
			unexplained[s.line(k)] = true
		}
		for _, f := range c.unsettled {
			if _, failed := unexplained[f.Test]; failed {
				unexplained[f.Test] = false
			} else {
				f.Standing = Warning
			}
		}
		for k := 1; k < end; k++ {
			if unexplained[s.line(k)] {
				s.reportRustTest(Finding{Kind: Runtime, Tool: "cargo test", Test: s.line(k), Message: "the test failed without a panic"}, k, k+1)
			}
		}
		// A test of a compiler prints that compiler's errors, on past the end of what was read with it.
		for _, f := range s.result.Findings[s.steps.firstFinding:] {
			if f.Tool != "cargo test" && c.quotedFrom > 0 && f.Start() > c.quotedFrom {
				f.Standing = Warning
			}
		}
		c.failed, c.unsettled, c.quotedFrom = append(c.failed, c.unsettled...), nil, 0
		return end
	}
	return 0
}

// rustTestTarget reads the arguments that select the binary whose tests have just failed.
func (s *scan) rustTestTarget(text string) int {
	target := ownText(rustRerun.first(text))
	for _, f := range slices.Concat(s.cargo.failed, s.cargo.unsettled) {
		f.Target = target
	}
	s.cargo, s.result.Failed = cargoState{}, true
	return 1
}

// nextestResult gives a failed test the package that cargo-nextest names in its summary.
func (s *scan) nextestResult(text string) int {
	if m := nextestFailure.find(text); m != nil {
		for _, f := range s.cargo.unsettled {
			if f.Test == m[2] {
				f.Target = ownText("-p " + m[1])
			}
		}
	}
	return 0
}
