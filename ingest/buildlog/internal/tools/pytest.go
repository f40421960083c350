package tools

import (
	"cmp"
	"slices"
	"strings"
)

var (
	pytestHeading = lazy(`^_+ (\S.*?) _+$`)
	pytestSummary = lazy(`^(FAILED|ERROR) (\S+\.py)(?:::(\S+(?:\[.*?\])?))?(?: - (.*))?$`)
	pythonFrame   = lazy(`^(?:E +)?File "([^"]+)", line (\d+)`)
	pythonModule  = lazy(`No module named '([\w.]+)'`)
	pythonLint    = lazy(`^([A-Z]{1,4}\d{3,4}):? (.*)`)
	pipMissing    = lazy(`^ERROR: (?:No matching distribution found for|Cannot install) ([\w.-]+)`)
)

func pytestRules() []rule {
	return []rule{
		{[]string{"^rootdir: "}, (*scan).pytestRoot},
		{[]string{"^_ ", "^__"}, (*scan).pytestFailure},
		{[]string{"^FAILED ", "^ERROR "}, (*scan).pytestSummary},
		{[]string{".py:"}, (*scan).pythonLint},
		{[]string{"^ERROR: No matching distribution", "^ERROR: Cannot install", "^ERROR: file or directory not found"}, (*scan).pythonSetup},
	}
}

func (s *scan) pytestRoot(text string) int {
	dir, _, _ := strings.Cut(text[len("rootdir: "):], ", ")
	s.noteRoot(dir)
	return 1
}

func isPytestHeading(raw string) bool {
	return strings.HasPrefix(raw, "_") && !strings.HasPrefix(raw, "_ _ ") && pytestHeading.matches(raw)
}

func (s *scan) pytestFailure(text string) int {
	if !isPytestHeading(text) {
		return 0
	}
	end := s.until(1, func(raw string) bool { return hasPrefix(raw, "====", "!!!!") || isPytestHeading(raw) })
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
	if said < 0 {
		return 0
	}
	last := s.until(said, func(raw string) bool { return !isPytestError(raw) })
	if f.Message = trim(s.raw(said)[1:]); strings.HasPrefix(f.Message, "File ") {
		f.Message = trim(s.raw(last - 1)[1:])
	}
	if len(f.Stack) > 0 {
		f.Suite = f.Stack[0].File
	}
	slices.Reverse(f.Stack)
	classifyPython(&f)
	s.pytestTraced = true
	s.report(f, max(said-2, 0), min(last+2, trace))
	return end
}

func isPytestError(raw string) bool { return raw == "E" || strings.HasPrefix(raw, "E  ") }

func pytestFrame(raw string) (Frame, bool) {
	where, _, ok := cutLocation(raw)
	if m := pythonFrame.find(raw); m != nil {
		where, ok = Frame{File: m[1], Line: number(m[2])}, true
	}
	return where, ok && strings.HasSuffix(where.File, ".py") && !isForeign(where.File)
}

func classifyPython(f *Finding) {
	switch module := pythonModule.first(f.Message); {
	case hasPrefix(f.Message, "Failed: Timeout"):
		f.Kind = Timeout
	case hasPrefix(f.Message, "assert", "AssertionError", "Failed: "):
		f.Kind = Assertion
	case hasPrefix(f.Message, "SyntaxError", "IndentationError", "TabError"):
		f.Kind = Compile
	case module != "" && !strings.Contains(module, "."):
		f.Kind, f.Subjects = Dependency, []string{module}
	default:
		f.Kind = Runtime
	}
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
	if s.pytestTraced {
		return 1
	}
	f := Finding{Tool: "pytest", Frame: Frame{File: m[2]}, Suite: m[2], Test: strings.ReplaceAll(m[3], "::", ".")}
	f.Message = cmp.Or(m[4], "Failed: no message")
	classifyPython(&f)
	return s.report(f, 0, 1)
}

// pythonLint reads Flake8, Pylint and Ruff's concise form.
func (s *scan) pythonLint(text string) int {
	where, rest, ok := cutLocation(text)
	if !ok || where.Column == 0 {
		return 0
	}
	m := pythonLint.find(rest)
	if m == nil {
		return 0
	}
	return s.report(Finding{Kind: Lint, Tool: "python lint", Frame: where, Code: m[1], Message: m[2]}, 0, 1)
}

func (s *scan) pythonSetup(text string) int {
	f := Finding{Kind: Dependency, Tool: "pip", Message: text, Subjects: pipMissing.all(text)}
	if f.Subjects == nil {
		f.Kind, f.Tool = Selection, "pytest"
	} else if IsNetwork(s.line(-2)) { // pip ends its retries with the same words
		f.Kind = Infrastructure
	}
	return s.report(f, 0, 1)
}
