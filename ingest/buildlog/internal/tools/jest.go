package tools

import "strings"

const jestBullet = "● "

func jestRules() []rule {
	return []rule{
		{[]string{"^FAIL "}, (*scan).jestFile},
		{[]string{"^" + jestBullet}, (*scan).jestFailure},
	}
}

// jestFile notes the file in "FAIL [project] file (1.2 s)".
func (s *scan) jestFile(text string) int {
	for _, word := range strings.Fields(text)[1:] {
		if isSourcePath(word) && contains(word, ".js", ".ts", ".mjs", ".cjs", ".mts") {
			s.node.testFile, s.result.Failed = word, true
			break
		}
	}
	return 0
}

func (s *scan) jestFailure(text string) int {
	name := text[len(jestBullet):]
	end := s.indented()
	if name == "Console" || contains(name, "Validation Warning", "Deprecation Warning") {
		return end
	}
	first := s.nextText(1, end)
	if first == end || first == 1 { // Jest leaves a blank line under the name
		return 0
	}
	f := Finding{Tool: "jest", Suite: s.node.testFile, Test: name, Message: s.joined(first, min(s.paragraph(first), end))}
	if name == "Test suite failed to run" {
		if strings.Contains(f.Message, "error TS") {
			return first
		}
		f.Test = ""
	}
	var cited int
	f.Stack, cited = s.scriptStack(first, end, "at ")
	classifyScriptFailure(&f)
	if f.Kind == Compile {
		s.babelPlace(&f, first, end)
	}
	s.report(f, 0, cited)
	return end
}

var babelError = lazy(`^SyntaxError: (.+?\.\w+): (.*) \((\d+):(\d+)\)$`)

func (s *scan) babelPlace(f *Finding, from, to int) {
	for k := from; k < to; k++ {
		if m := babelError.find(s.line(k)); m != nil {
			f.Frame, f.Message = Frame{File: m[1], Line: number(m[3]), Column: number(m[4])}, m[2]
			return
		}
	}
}
