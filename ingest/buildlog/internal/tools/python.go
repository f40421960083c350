package tools

import (
	"slices"
	"strings"
)

var (
	pythonFrame     = lazy(`^(?:E +)?File "([^"]+)", line (\d+)`)
	pythonModule    = lazy(`No module named '([\w.]+)'`)
	pythonLint      = lazy(`^([A-Z]{1,4}\d{3,4}):? (.*)`)
	pipMissing      = lazy(`^ERROR: (?:No matching distribution found for|Cannot install) ([\w.-]+)`)
	ruffHeading     = lazy(`^([A-Z]{1,5}\d{3,4}) (?:\[\*\] )?(.*)`)
	unittestHeading = lazy(`^(?:FAIL|ERROR): (\w+) \(([\w.]+)\)`)
)

func pythonRules() []rule {
	return []rule{
		{[]string{"^FAIL: ", "^ERROR: "}, (*scan).unittest},
		{[]string{".py:", ".pyi:"}, (*scan).pythonLint},
		{[]string{"^ERROR: No matching distribution", "^ERROR: Cannot install", "^ERROR: file or directory not found"}, (*scan).pythonSetup},
	}
}

// unittest reads a failure's heading, a rule under it, and a traceback.
func (s *scan) unittest(text string) int {
	if !strings.HasPrefix(s.raw(-1), "======") {
		return 0
	}
	m := unittestHeading.find(text)
	if m == nil {
		return 0
	}
	f := Finding{Tool: "unittest", Suite: strings.TrimSuffix(m[2], "."+m[1])}
	f.Test = f.Suite + "." + m[1]
	end := s.until(3, func(raw string) bool { return hasPrefix(raw, "======", "------") })
	said := s.traceback(&f, 1, end)
	if said < 0 {
		return 0
	}
	classifyPython(&f)
	s.result.Failed = true
	s.report(f, max(said+2-maxCited, 0), min(s.paragraph(said), end))
	return end
}

// traceback gives f the stack and the message of the last traceback in [from, to).
// It returns the offset of the message, or -1.
func (s *scan) traceback(f *Finding, from, to int) int {
	said := -1
	for k := from; k < to; k++ {
		if !strings.HasPrefix(s.raw(k), "Traceback (most recent") {
			continue
		}
		for f.Stack, k = nil, k+1; k < to && indent(s.raw(k)) > 0; k++ {
			if where, ok := pytestFrame(s.line(k)); ok {
				f.Stack = append(f.Stack, where)
			}
		}
		slices.Reverse(f.Stack)
		said, f.Message = k, s.line(k)
	}
	return said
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

// pythonLint reads Flake8, Pylint and Ruff, whose full form has the place under the message.
func (s *scan) pythonLint(text string) int {
	if place, ok := strings.CutPrefix(text, "--> "); ok {
		m := ruffHeading.find(s.raw(-1))
		if m == nil {
			return 0
		}
		where, _, _ := cutLocation(place)
		return s.report(Finding{Kind: Lint, Tool: "python lint", Frame: where, Code: m[1], Message: m[2]}, -1, s.codeFrame(1))
	}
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
