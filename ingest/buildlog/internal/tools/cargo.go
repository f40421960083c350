package tools

import (
	"cmp"
	"strings"
)

var (
	rustHeading  = lazy(`^(error|warning)(?:\[([\w-]+)\])?: (.*)`)
	rustLint     = lazy("clippy::(\\w+)|rust-clippy/\\S+#(\\w+)")
	rustCrate    = lazy("(?:package named|requirement|version for|failed to get|dependency|package|searched package name:) `([\\w-]+)")
	rustfmtPlace = lazy(`^Diff in (.+\.rs)(?::| at line )(\d+):`)
)

// cargoCauses classifies the errors that have no place in the source.
var cargoCauses = []struct {
	kind    Kind
	phrases []string
}{
	{Dependency, []string{"no matching package", "failed to select a version", "failed to get `", "failed to download", "failed to load source", "lock file", "failed to parse manifest", "failed to load manifest"}},
	{Selection, []string{"package ID specification", "no bin target", "no test target", "could not find `Cargo.toml`", "not found in workspace"}},
	{Plugin, []string{"failed to run custom build command"}},
	{Compile, []string{"linking with `"}},
}

func cargoRules() []rule {
	return []rule{
		{[]string{"^error:", "^error[", "^warning:"}, (*scan).rustc},
		{[]string{"^Diff in "}, (*scan).rustfmt},
	}
}

func (s *scan) rustc(text string) int {
	place, located := strings.CutPrefix(s.line(1), "--> ")
	if !located {
		return s.cargoError(text)
	}
	m := rustHeading.find(text)
	if m == nil {
		return 0
	}
	f, end := Finding{Kind: Compile, Tool: "rustc", Code: m[2], Message: m[3]}, s.paragraph(1)
	f.Frame, _, _ = cutLocation(place + ": error: ") // which shows a name with spaces to be a path
	if m[1] == "warning" {
		f.Kind, f.Standing = Lint, Warning
		return s.report(f, 0, end)
	}
	for k := 2; k < end; k++ {
		if line := s.line(k); hasPrefix(line, "= ") && contains(line, "clippy", "-D warnings", "#[deny(") {
			f.Kind, f.Code = Lint, cmp.Or(f.Code, rustLint.first(line))
		}
	}
	if strings.HasSuffix(f.File, "Cargo.toml") {
		f.Kind = Dependency
	}
	return s.report(f, 0, end)
}

// cargo reads Cargo's own errors.
func (s *scan) cargoError(text string) int {
	if hasPrefix(text, "error: could not compile", "error: Could not compile", "error: aborting due to", "error: test failed", "error: test run failed", "error: build failed") {
		s.result.Failed = true
		return 1
	}
	if !strings.HasPrefix(text, "error: ") {
		return 0
	}
	for _, c := range cargoCauses {
		if !contains(text, c.phrases...) {
			continue
		}
		end := s.until(1, func(raw string) bool { return hasPrefix(raw, "error", "warning", "make") })
		f := Finding{Kind: c.kind, Tool: "cargo", Message: text[len("error: "):]}
		detail, _, _ := strings.Cut(s.joined(0, end), "required by")
		if f.Subjects = rustCrate.all(detail); c.kind == Dependency {
			f.Kind = fetchKind(s.joined(0, end) + s.joined(max(end-4, 0), end))
		}
		// A build script's complaint comes after all that it had to say to Cargo.
		if said := s.until(1, func(raw string) bool { return trim(raw) == "--- stderr" }); said < end && end > maxCited {
			return s.report(f, said, min(end, said+maxCited))
		}
		return s.report(f, 0, min(end, maxCited))
	}
	return 0
}

func (s *scan) rustfmt(text string) int {
	m := rustfmtPlace.find(text)
	if m == nil {
		return 0
	}
	end := s.until(1, func(raw string) bool { return raw != "" && !hasPrefix(raw, " ", "+", "-") })
	where := Frame{File: m[1], Line: number(m[2])}
	return s.report(Finding{Kind: Format, Tool: "rustfmt", Frame: where, Message: "the file is not formatted"}, 0, end)
}
