package tools

import "strings"

var (
	// failureLines are what wrappers and summaries print. They show that a build
	// failed but never why, so they are no finding.
	failureLines = lazy(`^(?:(?:\[\w+\] )?BUILD FAIL(?:ED|URE)|FAIL(?:ED)?$|FAILURE: Build|g?make(?:\[\d+\])?: \*\*\*|ninja: build stopped` +
		`|error Command failed|.{0,3}ELIFECYCLE|Test Suites: .*\d failed|Test Files .*\d failed|test result: FAILED` +
		`|=+ .*\d (?:failed|errors?)\b|(?:#|ℹ) fail [1-9]|exit status [1-9]|Found [1-9]\d* errors?|✖ \d+ problems? \([1-9])`)
	successLines = lazy(`^(?:(?:\[\w+\] )?BUILD SUCCESS|PASS$|Tests?(?: Suites| Files)?:? .*\d passed|test result: ok|=*.?\d+ passed` +
		`|(?:#|ℹ) fail 0|Finished .?(?:dev|release).*target|All matched files use|✓ built in|.*ompiled successfully|Done\. Your build exited with 0` +
		`|Job succeeded|Finished: SUCCESS|Found 0 errors|added \d+ packages?|Done in \d|0 issues|\d+ passing|\d+ examples?, 0 failures` +
		`|OK(?: \(.*\))?$|All checks passed|Success: no issues)`)
	// failureCounts spoils a summary that also counts what passed.
	failureCounts = lazy(`\b[1-9]\d* (?:failed|failures?|errors?)\b`)
	// closingWords are what tools print after their word of success, as they exit.
	closingWords = lazy(`^(?:$|(?:\[INFO\] ?)?(?:-*$|Total time|Finished at|Final Memory)|\d+ actionable task|Configuration cache entry` +
		`|Snapshots:|Time:|Ran all test suites|Start at|Duration|Type Errors +no|(?:#|ℹ) (?:cancelled 0|skipped|todo|duration_ms)|\d+ pending$` +
		`|coverage: |\d+ packages? (?:is|are) looking|run .npm fund|found 0 vuln|npm notice|Randomized with seed|The command .* exited with 0)`)
)

// An outcome is what tells a run that passed, when its exit status is not known.
type outcome struct {
	passedAt  int  // the last line to say that a tool succeeded
	troubleAt int  // the first to read as a failure, outside the tests and steps that passed
	jobEnded  bool // the CI job reached its clean-up
}

// succeeded reports whether the log, now at its end, shows a run that finished well.
// Any other line after the last word of success may be the start of work that failed.
func (s *scan) succeeded() bool {
	o := s.outcome
	if o.passedAt == 0 || o.jobEnded {
		return o.passedAt > 0
	}
	k := -1
	for s.has(k) && s.window[s.at+k].No > o.passedAt && closingWords.matches(s.line(k)) {
		k--
	}
	return o.troubleAt == 0 && s.has(k) && s.window[s.at+k].No == o.passedAt
}

func outcomeRules() []rule {
	return []rule{{[]string{
		"build fail", "^fail$", "^failed$", "^failure: build", ": *** ", "^ninja: build", "^error command failed", "elifecycle",
		"^test suites:", "^test files ", "^tests:", "^test result:", " passed in ", " passed, ", " failed in ", " error in ", " errors in ",
		"^# fail ", "^ℹ fail ", "^exit status ", "^found ", "^✖ ", "build success", "^pass$", "^finished", "^all matched files",
		"^✓ built in", "compiled successfully", "^done. your build", "^job succeeded", "^added ", "^done in ", "^0 issues",
		" passing", ", 0 failures", "^ok$", "^ok (", "^all checks passed", "^success: no issues", "^tests  ",
	}, (*scan).summary}}
}

func (s *scan) summary(text string) int {
	switch {
	case text == "PASS":
		s.outcome.passedAt = s.window[s.at].No
	case strings.HasSuffix(text, "(ignored)"):
	case failureLines.matches(text):
		s.result.Failed = true
		if strings.Contains(text, "No rule to make target") {
			return s.makeError(text)
		}
	case text == "OK" && !hasPrefix(s.line(-2), "Ran "): // only unittest's speaks for the whole run
		return 0
	case successLines.matches(text) && failureCounts.matches(text):
		s.result.Failed = true
	case successLines.matches(text):
		s.outcome.passedAt = s.window[s.at].No
	default:
		return 0
	}
	return 1
}

var makeTarget = lazy("No rule to make target [`'‘]([^'’]+)")

// makeError reads the few messages that are make's own.
func (s *scan) makeError(text string) int {
	f := Finding{Kind: Selection, Tool: "make", Message: text, Subjects: makeTarget.all(text)}
	if strings.Contains(text, "needed by") {
		f.Kind = Compile
	}
	return s.report(f, 0, 1)
}
