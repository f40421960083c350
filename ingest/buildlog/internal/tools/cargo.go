package tools

import (
	"cmp"
	"strings"
)

var (
	rustHeading  = lazy(`^(error|warning)(?:\[([\w-]+)\])?: (.*)`)
	rustPanic    = lazy(`^thread '([^']+)'(?: \(\d+\))? panicked at (?:'(.*)', )?(\S+?):(\d+):(\d+):?$`)
	rustTest     = lazy(`^---- (.+) stdout ----$`)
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
		{[]string{" stdout ----$", " panicked at "}, (*scan).rustTestFailure},
		{[]string{"^Diff in "}, (*scan).rustfmt},
	}
}

func (s *scan) rustc(text string) int {
	place, located := strings.CutPrefix(s.line(1), "--> ")
	if !located {
		return s.cargo(text)
	}
	m := rustHeading.find(text)
	if m == nil {
		return 0
	}
	f, end := Finding{Kind: Compile, Tool: "rustc", Code: m[2], Message: m[3]}, s.paragraph(1)
	f.Frame, _, _ = cutLocation(place)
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
func (s *scan) cargo(text string) int {
	if hasPrefix(text, "error: could not compile", "error: Could not compile", "error: aborting due to", "error: test failed", "error: build failed") {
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

// rustTestFailure reads a test's captured output, or a panic by itself.
func (s *scan) rustTestFailure(text string) int {
	f := Finding{Kind: Runtime, Tool: "cargo test", Test: rustTest.first(text)}
	end := s.until(1, func(raw string) bool { return hasPrefix(raw, "---- ", "failures:", "test ", "error: ") })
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
		return s.report(f, 0, end)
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
		return s.report(f, at, last)
	}
	return s.report(f, 0, last)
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
