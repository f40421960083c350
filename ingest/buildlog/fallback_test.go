package buildlog

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

const (
	// sought marks the line that a case must cite.
	sought     = "the knob is loose"
	stepFailed = "The command \"./check\" exited with 1.\n"
	stepPassed = "The command \"./check\" exited with 0.\n"
)

func fill(n int) string { return strings.Repeat(filler, n) }

// others is n lines in the given form, each worded in its own way, with gap lines after each.
func others(form string, n, gap int) string {
	var text strings.Builder
	for i := range n {
		text.WriteString(fmt.Sprintf(form, fmt.Sprintf("part %c%c", 'a'+i/26, 'a'+i%26)) + "\n" + fill(gap))
	}
	return text.String()
}

// rankOf is the rank, from 1, of the first diagnostic that cites the sought line, or 0.
func rankOf(log *Log) int {
	return 1 + slices.IndexFunc(log.Diagnostics, func(d *Diagnostic) bool {
		return slices.ContainsFunc(d.Excerpt, func(l Line) bool { return strings.Contains(l.Text, sought) })
	})
}

func TestFallbackCitesTheFailure(t *testing.T) {
	const fatal = "fatal: " + sought + "\n"
	for _, tc := range []struct {
		name, log string
		rank      int // 0 if it must not be cited
	}{
		{"far from the end", filler + fatal + fill(80), 1},
		{"among many lesser ones", fatal + strings.Repeat("a part is missing here\n"+fill(8), 40), 1},
		{"behind a wrapper", sought + "\n" + strings.Repeat("npm ERR! code ELIFECYCLE\n", 30), 1},
		{"behind a stack trace", sought + "\n" + strings.Repeat("\tfrom lib/knob.rb:4:in `turn'\n", 55), 1},
		{"not by a name", "using http-errors and Text.Error\n" + fill(20) + sought + "\n", 1},
		{"well before a wordless end", fill(99) + sought + "\n" + fill(40), 1},
		{"leading up to a louder line", "cannot go on: " + sought + "\n" + fill(2) + "fatal: giving up\n" + fill(80), 1},
		{"by its colour alone", filler + "\x1b[1;31m" + sought + "\x1b[0m\n" + fill(80), 2},
		{"not by another colour", filler + "\x1b[38;5;31m" + sought + "\x1b[0m\n" + fill(80), 0},
		{"before the program's own records", fatal + fill(9) + others("ERROR 2026-03-10 02:35:10 no %s", 6, 9) + fill(20), 1},
		{"a crash before other errors", "==7==ERROR: " + sought + "\n" + fill(9) + others("error: no %s", 6, 9), 1},
		{"the first of a flood", fatal + fill(300) + others("error: no %s", 50, 9), 3},
		{"the first of its shape", "FAIL: case_1\n" + sought + "\n" + strings.Repeat(fill(9)+"FAIL: case_2\n", 40), 1},
		{"apart from a crowd", "fatal: one\n" + fill(99) + "we failed to see that " + sought + "\n" + fill(70) + others("we failed to fit %s", 5, 8), 4},

		{"long after a tool's error", compileError + fill(200) + fatal, 2},
		{"before an error that it caused", fatal + fill(9) + "make: *** No rule to make target 'all'.  Stop.\n", 2},
		{"not beside a test's failure", fatal + "--- FAIL: TestA (0.00s)\n    a_test.go:3: no\n", 0},
		{"amid warnings that are not Prettier's", strings.Repeat("[warn] an old call\n[warn] ^\n", 300) + fatal, 1},

		{"in a step before a tool's", sought + "\n" + stepFailed + "--- FAIL: TestA (0.00s)\n" + stepFailed, 2},
		{"in the clean-up", fill(9) + stepFailed + fatal, 2},
		{"not in a later step that passed", fill(9) + stepFailed + fatal + stepPassed, 0},
		{"not in the set-up", fatal + fill(9) + "travis_time:start:1\r$ ./check\n" + fill(80) + stepFailed, 0},
		{"not by widening the end into an earlier command", sought + "\n$ ./check\n" + fill(20), 0},
		{"before a script's own prompt", fatal + fill(9) + "$ ./check\n" + fill(80) + stepFailed, 1},
	} {
		if log := read(t, tc.log, failed()); rankOf(log) != tc.rank {
			t.Errorf("%s: rank %d, want %d, in\n%s", tc.name, rankOf(log), tc.rank, describe(log))
		}
	}
}

func TestFallbackKnowsHowOtherToolsWordAFailure(t *testing.T) {
	for form, isFailure := range map[string]bool{
		"[  FAILED  ] Knob.Turns: %s":          true,
		"- %s *** FAILED ***":                  true,
		"3/9 Test #3: %s ...***Failed 0.1 sec": true,
		"── Failure (test-knob.R:3): %s":       true,
		"Failure/Error: %s":                    true,
		"lib/knob.rb:3:1: C: %s":               true,
		" 12 | ERROR | %s":                     true,
		"not ok 3 - %s":                        true,
		"not ok 3 - %s # TODO":                 false,
		"ok 3 - error: %s":                     false,
		"++ echo error: %s":                    false,
	} {
		log := read(t, filler+fmt.Sprintf(form, sought)+"\n"+fill(80), failed())
		if (rankOf(log) == 1) != isFailure {
			t.Errorf("%q:\n%s", form, describe(log))
		}
	}
}

func TestAGuessIsPlacedInTheProjectNotInAGem(t *testing.T) {
	log := read(t, "fatal: "+sought+"\n/opt/ruby/gems/dial-1.0/lib/dial.rb:9:in `set'\nlib/knob.rb:4:in `turn'\n", failed())
	if d := log.Diagnostics[0]; d.File != "lib/knob.rb" || d.Line != 4 {
		t.Errorf("at %s:%d", d.File, d.Line)
	}
}

func TestALogWithNothingToGuessFrom(t *testing.T) {
	for _, text := range []string{"", "\n\n", "travis_fold:end:a\n", stepFailed} {
		for _, status := range []uint8{1, ExitTimeout, 127, 137} {
			checkAnyLog(t, text, status)
		}
	}
}

func TestGuessesShareFiftyLinesAndRepeatNone(t *testing.T) {
	for _, text := range []string{
		fill(200),
		fill(200) + "error: one\n" + fill(3),
		"error: one\n" + fill(200),
		fill(99) + others("error: no %s", 3, 7) + fill(10),
	} {
		log, cited := read(t, text, failed()), map[int]bool{}
		for _, d := range log.Diagnostics {
			for _, line := range d.Excerpt {
				if cited[line.Number] || d.Certain || d.Kind != UnknownError {
					t.Fatalf("line %d:\n%s", line.Number, describe(log))
				}
				cited[line.Number] = true
			}
		}
		if len(cited) > guessLines || !cited[log.Lines] {
			t.Errorf("%d lines cited of %d:\n%s", len(cited), log.Lines, describe(log))
		}
	}
}
