package tools

import (
	"cmp"
	"strings"
)

func goCrashRules() []rule {
	return []rule{
		{[]string{"^panic: ", "^fatal error: "}, (*scan).goPanic},
		{[]string{"^WARNING: DATA RACE"}, (*scan).goRace},
	}
}

func (s *scan) goPanic(string) int { return s.goPanicAt(0, s.goTestAt("")) }

// goPanicAt reads a panic or a fatal error that starts at offset k, and returns
// the number of its lines.
func (s *scan) goPanicAt(k int, test goTest) int {
	end := s.until(k+1, isGoTestBoundary)
	stack, stackTest, last := s.goStack(k+1, end)
	if last == 0 {
		return 0
	}
	message, _, _ := strings.Cut(s.line(k), " [recovered")
	f := Finding{Kind: Runtime, Tool: "go test", Code: "panic", Message: message, Stack: stack, Test: cmp.Or(test.name, stackTest)}
	switch {
	case strings.HasPrefix(message, "panic: test timed out"):
		f.Kind, f.Code = Timeout, s.goHang(k, end)
		if s.line(k+1) == "running tests:" {
			f.Test, _, _ = strings.Cut(s.line(s.paragraph(k)-1), " ")
		}
		last = s.paragraph(k)
	case IsExhaustion(message):
		f.Kind = Infrastructure
	}
	f.Suite, _, _ = strings.Cut(f.Test, "/")
	if len(stack) > 0 {
		f.Frame = stack[0]
	}
	f.Package = test.pkg
	s.result.Failed = true
	s.keepGo(f, s.span(k, last))
	return end - k
}

// goStack reads goroutine dumps. It returns the project's frames, the test
// function among them, and the offset after the first of them (after the first
// frame of any kind, if there is none; 0 if this is no dump).
func (s *scan) goStack(from, to int) (stack []Frame, test string, last int) {
	goroot := s.goRoot(from, to)
	for k := from; k < to; k++ {
		where, _, ok := cutLocation(s.line(k))
		if !ok || !strings.HasSuffix(where.File, ".go") || indent(s.raw(k)) == 0 {
			continue
		}
		last = cmp.Or(last, k+1)
		if isForeign(where.File) || goroot != "" && strings.HasPrefix(where.File, goroot) || isGoRuntime(s.line(k-1), where.File) {
			continue
		}
		if len(stack) == 0 {
			last = k + 1
		}
		stack = append(stack, where)
		if test == "" && strings.HasSuffix(where.File, "_test.go") {
			test = goTestFunc.first(s.line(k - 1))
		}
	}
	return stack, test, last
}

var goTestFunc = lazy(`\.((?:Test|Fuzz|Example|Benchmark)\w*)`)

// goRoot finds the toolchain's source directory by a frame that must lie in it.
func (s *scan) goRoot(from, to int) string {
	for k := from; k < to; k++ {
		for _, file := range []string{"testing/testing.go:", "runtime/panic.go:", "runtime/proc.go:"} {
			if root, _, ok := strings.Cut(s.line(k), file); ok && strings.HasSuffix(root, "/src/") {
				return root
			}
		}
	}
	return ""
}

// isGoRuntime knows the standard library's frames when paths are trimmed.
func isGoRuntime(function, file string) bool {
	return strings.HasSuffix(file, "_testmain.go") ||
		hasPrefix(strings.TrimPrefix(function, "created by "), "runtime.", "runtime/", "testing.", "panic(", "sync.", "sync/", "internal/", "reflect.", "time.")
}

// goHang says what the goroutines of a timed-out test were waiting for.
func (s *scan) goHang(from, to int) string {
	hang := ""
	for k := from; k < to; k++ {
		if !strings.HasPrefix(s.raw(k), "goroutine ") {
			continue
		}
		stack, _, _ := s.goStack(k+1, min(s.paragraph(k), to))
		switch state := s.raw(k); {
		case len(stack) == 0:
		case contains(state, "[IO wait"), contains(s.joined(k+1, k+6), "net/http.", "net.("):
			return "network"
		case contains(state, "[sleep", "[runnable", "[running"):
			hang = "slow"
		case contains(state, "[sync.", "[semacquire", "[chan ", "[select"):
			hang = cmp.Or(hang, "deadlock")
		}
	}
	return hang
}

func (s *scan) goRace(string) int {
	end := s.until(1, func(raw string) bool { return strings.HasPrefix(raw, "==================") })
	stack, test, _ := s.goStack(1, end)
	running := s.goTestAt("")
	f := Finding{Kind: Runtime, Tool: "go test", Code: "race", Message: "data race", Stack: stack, Test: cmp.Or(running.name, test)}
	f.Suite, _, _ = strings.Cut(f.Test, "/")
	if len(stack) > 0 {
		f.Frame = stack[0]
	}
	f.Package = running.pkg
	if kept := s.keepGo(f, s.span(0, min(end, s.paragraph(s.paragraph(1)+1)))); kept != nil {
		s.golang.crashing = kept
	}
	return end
}
