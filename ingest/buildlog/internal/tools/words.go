package tools

import (
	"sync"

	"github.com/logtriage/logtriage/ingest/buildlog/internal/cue"
)

// What a line's words are worth as evidence of a failure.
const (
	crash    = 8 // it reports a death that no test provokes
	outright = 6 // it is laid out as a tool lays out a failure
	emphatic = 4 // it says that something failed
	mention  = 2 // it speaks of trouble
)

// wordWeights scores a line by the words in it. A line gets the best of its
// positive weights, and all of its negative ones.
var wordWeights = []struct {
	weight int
	cues   []string
}{
	{crash, []string{"==error: ", "segmentation fault", "^fatal python error", "internal compiler error", "^terminate called"}},
	{outright, []string{
		// Labels and marks.
		"^error:", "^error[", "^error ", "^fatal:", "^fatal error", "^fail:", "^failure:", "^failures:", "^failed:", "^fail ", "^failed ",
		"^[error]", "^[fail", "^[fatal", "^e: ", ": error:", ": error ", ": fatal", "^✗", "^✖", "^✘", "^×", "❌", "^!!!", "^! ", "^failure!",
		// Test runners: TAP, RSpec and its kin, GoogleTest, CTest, ScalaTest, EUnit, Pester, testthat, Busted, Julia.
		"^not ok", "^#   failed test", "^1) ", "^failure/error:", "^[  failed  ]", "^[  error ", ": failure$", "***failed", "***exception",
		"*** failed ***", "*failed*", "^[-] ", "^── failure", "^── error", ". failure: ", ". error: ", "^failure →", "^failure ->",
		"test failed at ", "error during test", " failing$", "^failing tests", "failed on line",
		"assertionerror", "assertion failed", "failed asserting",
		// Crashes.
		"^panic:", "^traceback (most", "^exception in thread", "^unhandled exception", "^uncaught ", "^** (", "panicked at",
		": runtime error: ",
		// Compilers and linters.
		"syntaxerror", "syntax error", "parse error", "^cmake error", "undefined reference", "| error |", "^│ error: ", "^-- sc", "^^-- sc",
	}},
	{emphatic, []string{
		"error:", "exception:", " failed$", " failed:", " failed.", " failed!", "failed to ", "failed with ", "failure:", " fail$", "[fail",
		"aborted", "aborting", "^diff --git", "^offenses:", "but got", "but was", "but found", "^expected", "timed out", "core dumped",
		"... error$", "^stack traceback:", "^execution halted", "died at ", ": c: ", ": w: ", ": e: ",
	}},
	{mention, []string{
		// The spaces keep out names such as http-errors and Text.Error.
		"^error", " error ", " error$", " error.", " error,", " errors", "error(", "^fail", " fail", "(fail", "^exception", " exception ", " exception$",
		"fatal",
		"cannot ", "can't ", "could not ", "couldn't ", "unable to ", "not found", "no such file", "did not ", "does not match", "does not exist",
		"denied", "invalid ", "undefined ", "missing ", "mismatch", "unexpected", "not installed",
	}},
	// A test's name tells of the errors that it provokes.
	{-mention, []string{" should ", "^should ", "without error"}},
	{-emphatic, []string{"^warning", " warning", "warning:", "warning]", "warn ", "[warn", "deprecat", "retrying", "ignored", "ignoring"}},
	{-outright, []string{
		" 0 fail", " 0 error", "^0 fail", "^0 error", "failures: 0", "errors: 0", "failed: 0", "no error", "no fail", "-werror", "-wno-error",
		"^$ ", "^+ ", "^++", "^at ", "^=== ",
		"^checking ", "^compiling ", "^downloading ", "^downloaded ", "^installing ", "^[info]", "^[debug]", "# todo", "# skip", "expected fail",
	}},
	// What a compiler adds to an error that it has already given.
	{-outright, []string{": note: ", "^collect2: ", "linker command failed", " error generated.", " errors generated.", "treated as errors"}},
	// The marks of a test that passed.
	{-outright, []string{"^ok ", "^✓", "^✔", "^√", "^pass", "--- pass", "... ok", " ok$", ": ok (", " ok ]", " passed$", "^[+]"}},
}

var wordMatcher = sync.OnceValue(func() *cue.Matcher {
	groups := make([][]string, len(wordWeights))
	for i, w := range wordWeights {
		groups[i] = w.cues
	}
	return cue.New(groups)
})

func passageRules() []rule {
	var cues []string
	for _, w := range wordWeights {
		if w.weight > 0 {
			cues = append(cues, w.cues...)
		}
	}
	return []rule{{cues, (*scan).passage}}
}

func weigh(text string) int {
	best, against := 0, 0
	for i := range wordMatcher().Match(make(cue.Set, 1), text).All() {
		weight := wordWeights[i].weight
		best, against = max(best, weight), against+min(weight, 0)
	}
	return best + against
}
