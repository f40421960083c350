package tools

import "strings"

var prettierSyntax = lazy(`^\[error\] (\S+): (SyntaxError: .*) \((\d+):(\d+)\)$`)

func prettierRules() []rule {
	return []rule{{[]string{"^[warn] ", ": SyntaxError: ", "^would reformat"}, (*scan).prettier}}
}

// prettier reads --check, whose failures are marked as warnings, and the same
// from Black and Ruff.
func (s *scan) prettier(text string) int {
	if m := prettierSyntax.find(text); m != nil {
		where := Frame{File: m[1], Line: number(m[3]), Column: number(m[4])}
		return s.report(Finding{Kind: Format, Tool: "prettier", Frame: where, Message: m[2]}, 0, 1)
	}
	f := Finding{Kind: Format, Tool: "prettier", Message: "the file is not formatted"}
	switch {
	case hasPrefix(text, "would reformat ", "Would reformat: "):
		f.Tool, f.File = "python format", trim(text[len("would reformat "):])
		return s.report(f, 0, 1)
	case !strings.HasPrefix(text, "[warn] "):
		return 0
	}
	end := s.until(0, func(raw string) bool {
		return !strings.HasPrefix(raw, "[warn] ") || strings.Contains(raw, "Code style issues")
	})
	// A list too long to see the end of must at least start with a file: sbt warns so too.
	isLongList := end >= lookAhead && isSourcePath(text[len("[warn] "):]) && !strings.Contains(text[len("[warn] "):], " ")
	if !strings.Contains(s.line(end), "Code style issues found") && !strings.HasPrefix(s.line(-1), "Checking formatting") && !isLongList {
		return end
	}
	for k := range end {
		if f.File = s.line(k)[min(len("[warn] "), len(s.line(k))):]; !strings.Contains(f.File, " ") {
			s.report(f, k, k+1)
		}
	}
	return end
}
