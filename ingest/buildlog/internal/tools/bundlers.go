package tools

import (
	"cmp"
	"strings"
)

func bundlerRules() []rule {
	return []rule{
		{[]string{"^✘ [ERROR] ", "^X [ERROR] "}, (*scan).esbuild},
		{[]string{"^error during build:"}, (*scan).vite},
		{[]string{"^ERROR in ", "^ERROR[", "^Module not found: "}, (*scan).webpack},
	}
}

func (s *scan) esbuild(text string) int {
	_, message, _ := strings.Cut(text, "] ")
	f, end := Finding{Kind: Compile, Tool: "esbuild", Message: message}, s.indented()
	f.Frame, _, _ = cutLocation(s.line(s.nextText(1, end)))
	classifyImport(&f)
	return s.report(f, 0, end)
}

var vitePlace = lazy(`^(?:\w*Error: )?(\S+\.\w+) \((\d+):(\d+)\)|^file: (.+?\.\w+)(?:\?\S*?)?(?::(\d+):(\d+))?$|(?:from|imported by) "([^"]+\.\w+)"()()|\[ (\S+\.\w+):(\d+):(\d+) \]`)

// vite reads the errors of Vite's own build, and of Rollup and esbuild under it.
func (s *scan) vite(string) int {
	end := s.until(1, func(raw string) bool { return hasPrefix(trim(raw), "at ", "npm ", "error Command") })
	first := s.nextText(1, end)
	f := Finding{Kind: Compile, Tool: "vite", Message: s.line(first)}
	if strings.HasPrefix(f.Message, "Build failed with") {
		f.Message = s.line(s.nextText(first+1, end))
	}
	for k := first; k < min(end, first+maxCited) && f.Line == 0; k++ {
		if where, rest, ok := cutLocation(s.line(k)); ok && strings.HasPrefix(rest, "ERROR: ") {
			f.Frame, f.Message = where, rest[len("ERROR: "):]
		} else if m := vitePlace.find(s.line(k)); m != nil {
			for m = m[1:]; m[0] == ""; {
				m = m[3:]
			}
			f.Frame = Frame{File: m[0], Line: number(m[1]), Column: number(m[2])}
		}
	}
	classifyImport(&f)
	return s.report(f, 0, end)
}

var (
	webpackError   = lazy(`^ERROR(?:\[\w+\])? in `)
	webpackHeading = lazy(`^(?:ERROR\S* in )?(\S+\.\w+)(?:[ :(](\d+)[:,](\d+))?`)
	webpackTS      = lazy(`^(TS\d+): (.*)`)
	webpackLine    = lazy(`\((\d+):(\d+)\)$`)
)

func (s *scan) webpack(text string) int {
	from := 0
	if strings.HasPrefix(text, "Module") { // as Next.js and Create React App print it
		from = -1
	} else if !webpackError.matches(text) {
		return 0
	}
	end := s.until(1, func(raw string) bool { return raw == "" || hasPrefix(raw, "ERROR in ", "ERROR[", "webpack ") })
	f := Finding{Kind: Compile, Tool: "webpack"}
	for k := from; k < end && f.Message == ""; k++ {
		line := strings.TrimPrefix(s.line(k), "[tsl] ")
		if m := webpackHeading.find(line); m != nil && (k == from || hasPrefix(line, "ERROR in ", "./")) {
			f.Frame = Frame{File: m[1], Line: number(m[2]), Column: number(m[3])}
		} else if m := webpackTS.find(line); m != nil {
			f.Kind, f.Code, f.Message = Typecheck, m[1], m[2]
		} else if k > from && !strings.HasPrefix(line, "Module build failed") {
			f.Message = line
		}
	}
	if m := webpackLine.find(f.Message); m != nil && f.Line == 0 {
		f.Line, f.Column = number(m[1]), number(m[2])
	}
	if f.File == "" && from == 0 && !contains(f.Message, "Module ", "Error: ") {
		return 0
	}
	if f.Message = cmp.Or(f.Message, text); f.Kind == Compile {
		classifyImport(&f)
	}
	// What follows "resolve" is every path that was tried.
	s.report(f, from, min(end, s.until(1, func(raw string) bool { return strings.HasPrefix(raw, "resolve '") })))
	return end
}
