package tools

import (
	"cmp"
	"strings"
)

var assertionPhrases = []string{
	"assert", "expected", "expect(", "but got", "but was", "to equal", "to be ", "mismatch", "snapshot", "baseline", "require(", "check(", "should ",
}

// kindPhrases tells the kind of a failure that no rule has read; the first row to match decides.
var kindPhrases = []struct {
	kind    Kind
	phrases []string
}{
	{Dependency, []string{
		"modulenotfounderror", "cannot find module", "no solution found when resolving", "version solving failed", "resolutionimpossible",
		"could not find a version that satisfies", "could not solve for environment", "packagesnotfounderror", "failed building wheel",
		"metadata-generation-failed", "unable to locate package", "has no installation candidate", "unmet dependencies", "unable to select packages",
		"could not find gem", "could not find compatible versions", "could not be resolved to an installable set", "unable to find a specification for",
		"error nu1", "unresolved dependency", "no available formula", "lockfile", "lock file", "manifest unknown", "failed to resolve source metadata",
	}},
	{Plugin, []string{
		"unable to resolve action", "can't find 'action.y", "unable to locate executable file", "was not found in the local cache",
		"was not found for this operating system", "not found for architecture", "with architecture '", "unable to find node version", "unable to find go version",
		"could not find satisfied version", "some specified paths were not resolved", "artifact not found", "unable to download artifact",
		"no files were found with the provided path", "configure: error", "cmake error",
	}},
	{Compile, []string{"syntaxerror", "syntax error", "parse error", "indentationerror", "compilation failed", "failed to compile", "compileerror", "undefined reference"}},
	{Format, []string{"not formatted", "not properly formatted", "reformat", "formatting", "prettier", "clang-format", "code style"}},
	{Typecheck, []string{"type error", "type mismatch", "incompatible type"}},
	{Assertion, []string{"assertionerror", "assertion failed", "assertion `", "failed asserting", "expected:", "but got", "but was", "failed test", "test failed", "tests failed"}},
	{Runtime, []string{
		"traceback (most", "exception in thread", "unhandled exception", "uncaught ", "segmentation fault", "core dumped", "panicked at", "***exception",
		"typeerror:", "referenceerror:", "valueerror:", "keyerror:", "attributeerror:", "importerror:", "runtimeerror:", "not ok ", "***failed",
	}},
	{Lint, []string{"offenses", "lint error", "lint failed", "linting failed", "warnings treated as errors", "warning treated as error", "broken link", "dead link"}},
}

// kindCommands does the same by the command, where that runs a check of one kind.
var kindCommands = []struct {
	kind  Kind
	words []string
}{
	{Format, []string{"prettier", "fmt", "rustfmt", "gofmt", "dprint", "black", "format", "spotless"}},
	{Typecheck, []string{"typecheck", "type-check", "tsc", "mypy", "pyright", "phpstan", "psalm"}},
	{Lint, []string{"lint", "eslint", "stylelint", "yamllint", "pylint", "clippy", "ruff", "flake8", "rubocop", "pre-commit", "typos", "cspell"}},
}

func kindOfWords(text string) Kind {
	for _, row := range kindPhrases {
		if hasPhrase(text, row.phrases) {
			return row.kind
		}
	}
	return ""
}

// kindOfCommand is "" for a command that may fail in more than one way.
func kindOfCommand(command string) (kind Kind) {
	if contains(command, "test", "build", "install", "--format", "&&") {
		return ""
	}
	for _, row := range kindCommands {
		if hasPhrase(command, row.words) {
			if kind != "" {
				return ""
			}
			kind = row.kind
		}
	}
	return kind
}

// Classify gives a guess the kind that its message, the command or its other lines suggest, if any does.
func (r *Result) Classify(f *Finding) {
	var cited strings.Builder
	for _, line := range f.Excerpt {
		if weigh(line.Text) > 0 {
			cited.WriteString(line.Text + "\n")
		}
	}
	f.Kind = cmp.Or(kindOfWords(f.Message), kindOfCommand(r.command), kindOfWords(cited.String()), Unknown)
}
