package tools

import (
	"path"
	"strings"
)

var (
	gccCode      = lazy(`\[(-W[\w=+,-]+|[a-z-]+)\]$`)
	linkerSymbol = lazy("^(?:\\S*ld(?:\\.\\w+)?: )?(?:(\\S+?\\.\\w+):(\\d+)?\\S* )?.*?((?:undefined reference to|multiple definition of|undefined symbol:) .*)")
)

func gccRules() []rule {
	return []rule{
		{[]string{"undefined reference to", "multiple definition of", "error: undefined symbol", "^Undefined symbols for", "ld: cannot find -l"}, (*scan).linker},
		{[]string{": error", ": fatal error", ": warning:"}, (*scan).gcc},
	}
}

// gcc reads "file:1:2: error: message", which clang, MSVC, swiftc, GHC, mypy and
// many others print too.
func (s *scan) gcc(text string) int {
	where, rest, ok := cutLocation(text)
	level, message, found := strings.Cut(strings.TrimPrefix(rest, "fatal "), ":")
	level, code, _ := strings.Cut(level, " ")
	if strings.HasPrefix(level, "error[") { // rustc's short form
		level, code = "error", strings.Trim(level[len("error"):], "[]")
	}
	if level == "Warning" {
		level = "warning"
	}
	if !ok || !found || level != "error" && level != "warning" || strings.Contains(code, " ") {
		return 0
	}
	f := Finding{Kind: Compile, Tool: "cc", Frame: where, Code: code, Message: trim(message)}
	end := s.codeFrame(1)
	if isCarets(s.raw(2)) {
		end = max(end, 3)
	}
	if f.Message == "" {
		end = s.indented()
		f.Message = s.joined(1, end)
	}
	if level == "warning" {
		f.Standing = Warning
		return s.report(f, 0, end)
	}
	if f.Code == "" && strings.HasSuffix(f.Message, "]") {
		f.Code = gccCode.first(f.Message)
	}
	switch path.Ext(where.File) {
	case ".py", ".pyi":
		f.Kind, f.Tool = Typecheck, "mypy"
	case ".rs":
		f.Tool = "rustc"
	case ".sh":
		f.Kind, f.Tool = Lint, "shellcheck"
	}
	if isForeign(where.File) {
		s.blameIncluder(&f, end)
	}
	return s.report(f, 0, end)
}

// blameIncluder moves an error in a system header to the project's line that the
// compiler names beside it: the one that instantiated it, which clang gives in
// the notes below and gcc above, or else the one that included it.
func (s *scan) blameIncluder(f *Finding, end int) {
	var offsets []int
	for k := range s.until(end, func(raw string) bool { return contains(raw, "error: ", "warning: ", "In file included") }) {
		if strings.Contains(s.raw(k), "requested here") {
			offsets = append(offsets, k)
		}
	}
	for _, k := range append(offsets, -1, -2, -3, -4, end, end+3) {
		text := strings.TrimPrefix(strings.TrimPrefix(s.line(k), "In file included "), "from ")
		if where, _, ok := cutLocation(text); ok && !isForeign(where.File) {
			f.Frame = where
			return
		}
	}
}

func (s *scan) linker(text string) int {
	f, end := Finding{Kind: Compile, Tool: "ld", Message: text}, 1
	if m := linkerSymbol.find(text); m != nil {
		if f.Message = m[3]; !strings.HasSuffix(m[1], ".o") {
			f.File, f.Line = m[1], number(m[2])
		}
	} else if strings.HasPrefix(text, "Undefined") {
		end = s.indented()
		f.Message = s.joined(0, end)
	} else if _, library, ok := strings.Cut(text, "cannot find -l"); ok {
		library, _, _ = strings.Cut(library, ":")
		f.Kind, f.Subjects = Dependency, []string{library, "-l" + library}
	}
	return s.report(f, 0, end)
}
