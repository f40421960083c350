package tools

import (
	"cmp"
	"strings"
)

// The compiler, vet and the linters share one format, so the words decide.
var (
	goCompilerPhrases = []string{
		"undefined", "syntax error", "cannot use", "declared and not used", "imported and not used", "missing return",
		"not enough ", "too many ", "redeclared", "invalid operation", "does not implement", "assignment mismatch",
		"unknown field", "expected '", "cannot convert",
	}
	goVetPhrases = []string{
		" format %", "call has arguments but", "call needs ", "call has possible", "formatting directive", "non-constant format string",
		"arg list ends with redundant", "passes lock by value", "copies lock", "unreachable code", "self-assignment",
		"struct field tag", "unkeyed fields", "cancel function", "captured by func literal", "call not used",
		"possible misuse of", "should have signature", "second argument to errors.As", "refers to unknown",
	}
	goModulePhrases = []string{
		"missing go.sum entry", "no required module provides", "cannot find module", "cannot find package", "is not in std",
		"is not in GOROOT", "updates to go.mod needed", "updates to go.sum needed", "checksum mismatch", "unknown revision",
		"invalid version", "no matching versions", "inconsistent vendoring", "errors parsing go.mod", "module lookup disabled",
		"but does not contain package", "module declares its path as", "ambiguous import", "requires go >=", ": reading ", ": Get \"",
		"unrecognized import path", "replacement directory",
	}
	goSelectionPhrases = []string{
		"matched no packages", "no Go files in", "directory not found", "does not contain main module", "go.mod file not found",
		"cannot find main module", "lstat ", "outside main module",
	}
	goLinters    = []string{"vet", "lint", "staticcheck", "revive", "errcheck"}
	goFormatters = []string{"gofmt", "goimports", "gofumpt", "gci", "golines"}

	goModulePath = lazy(`(?:^|[\s"(])((?:[a-z0-9-]+\.)+[a-z]{2,}/[\w./~-]*\w)`)
)

func goBuildRules() []rule {
	return []rule{
		{[]string{"^# "}, (*scan).goHeader},
		{[]string{".go:"}, (*scan).goDiagnostic},
		{[]string{"^go: ", "^verifying ", "^go.mod:", "^pattern ", "^package ", "^stat ", "^no go files in", "^no required module"}, (*scan).goCommand},
		{[]string{"gofmt", "goimports", "gofumpt", "go fmt", ".go$"}, (*scan).goFormat},
	}
}

func (s *scan) goHeader(text string) int {
	if name, variant, _ := strings.Cut(text[2:], " "); variant == "" || variant[0] == '[' {
		s.golang.header, s.golang.vetting = strings.Trim(name, "[]"), strings.HasPrefix(name, "[")
	}
	return 0
}

func (s *scan) goDiagnostic(text string) int {
	text, fromVet := strings.CutPrefix(text, "vet: ")
	where, message, ok := cutLocation(strings.TrimPrefix(text, "Error: "))
	if !ok || !strings.HasSuffix(where.File, ".go") || message == "" || indent(s.raw(0)) > 0 {
		return 0
	}
	if hasPrefix(message, "warning: ", "note: ") { // the C compiler's, under cgo
		return 0
	}
	f := Finding{Tool: "go build", Frame: where, Message: message}
	if i := strings.LastIndex(message, " ("); i > 0 && strings.HasSuffix(message, ")") && isLinterName(message[i+2:len(message)-1]) {
		f.Code = message[i+2 : len(message)-1]
	}
	if where.Column == 0 && f.Code == "" && s.golang.header == "" { // a line of package log's
		return 0
	}
	if message == "too many errors" {
		return 1
	}
	end := s.until(1, func(raw string) bool { return !strings.HasPrefix(raw, "\t") })
	if isCarets(s.raw(2)) {
		end = 3
	}
	f.Package = strings.TrimSuffix(s.golang.header, "_test")
	switch f.Kind = s.goKind(f, fromVet); f.Kind {
	case Dependency:
		f.Kind, f.Tool, f.Subjects = fetchKind(s.joined(0, end)), "go mod", goModules(message)
	case Lint, Format:
		f.Tool = "go lint"
	}
	return s.report(f, 0, end)
}

// isLinterName tells "(errcheck)" and "(SA4006)" from the end of a sentence.
func isLinterName(word string) bool {
	for i := range len(word) {
		if !isLetter(word[i]) && !isDigit(word[i]) {
			return false
		}
	}
	return len(word) > 2
}

func (s *scan) goKind(f Finding, fromVet bool) Kind {
	switch {
	case f.Code == "" && contains(f.Message, goModulePhrases...):
		return Dependency
	case fromVet || f.Code == "typecheck" || f.Code == "compile":
		return Compile
	case f.Code != "" && hasPrefix(f.Code, goFormatters...):
		return Format
	case f.Code != "":
		return Lint
	case contains(f.Message, goCompilerPhrases...):
		return Compile
	case s.golang.vetting || contains(f.Message, goVetPhrases...) || contains(s.command, goLinters...):
		return Lint
	}
	return Compile
}

// goModules lists the import paths that a message is about, less the importer's.
func goModules(message string) []string {
	message, _, _ = strings.Cut(message, "(imported by")
	message, _, _ = strings.Cut(message, "; to add")
	return goModulePath.all(message)
}

// goCommand reads the go command's own errors.
func (s *scan) goCommand(text string) int {
	if hasPrefix(text, "go: downloading", "go: finding", "go: extracting") {
		s.steps.phase = "downloading modules"
		return 1
	}
	end := s.until(1, func(raw string) bool { return indent(raw) == 0 && !hasPrefix(raw, "go.mod:") })
	f := Finding{Tool: "go mod", Message: s.joined(0, end)}
	switch {
	case strings.Contains(f.Message, "import cycle not allowed"):
		f.Kind, f.Tool = Compile, "go build"
	case contains(f.Message, goSelectionPhrases...):
		f.Kind = Selection
	case contains(f.Message, goModulePhrases...) || hasPrefix(text, "go: ") && IsNetwork(f.Message):
		f.Kind, f.Subjects = fetchKind(f.Message), goModules(f.Message)
		if where, _, ok := cutLocation(s.line(1)); ok {
			f.Frame = where
		}
	default:
		return 0
	}
	if strings.HasPrefix(text, "go: warning") {
		f.Standing = Warning
	}
	return s.report(f, 0, end)
}

// goFormat reads the lists and diffs of gofmt and its kin. A bare file name is
// a formatter's only if one was mentioned; otherwise it is just a sign.
func (s *scan) goFormat(text string) int {
	file := text
	if words := strings.Fields(text); len(words) > 2 && words[0] == "diff" && strings.HasSuffix(words[len(words)-2], ".go.orig") {
		file, s.golang.listing = words[len(words)-1], true
	}
	if !strings.HasSuffix(file, ".go") || strings.Contains(file, " ") || !isSourcePath(file) {
		s.golang.listing = s.golang.listing || contains(text, "gofmt", "goimports", "gofumpt", "go fmt")
		return 0
	}
	f := Finding{Kind: Format, Tool: "gofmt", Frame: Frame{File: file}, Message: "the file is not formatted"}
	if !s.golang.listing && !contains(cmp.Or(s.command, s.line(-1)), "fmt", "format", "goimports") {
		if !hasPrefix(s.line(1), "make") {
			return 0
		}
		f.Standing = Sign
	}
	return s.report(f, 0, 1)
}
