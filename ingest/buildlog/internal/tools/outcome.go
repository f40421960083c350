package tools

import "strings"

var (
	// failureLines are what wrappers and summaries print. They show that a build
	// failed but never why, so they are no finding.
	failureLines = lazy(`^(?:(?:\[\w+\] )?BUILD FAIL(?:ED|URE)|FAIL(?:ED)?$|FAILURE: Build|g?make(?:\[\d+\])?: \*\*\*|ninja: build stopped` +
		`|error Command failed|.{0,3}ELIFECYCLE|Test Suites: .*\d failed|Test Files .*\d failed|test result: FAILED` +
		`|=+ .*\d (?:failed|errors?)\b|(?:#|ℹ) fail [1-9]|exit status [1-9]|Found [1-9]\d* errors?|✖ \d+ problems? \([1-9])`)
	successLines = lazy(`^(?:(?:\[\w+\] )?BUILD SUCCESS|PASS$|Tests?(?: Suites| Files)?:? .*\d passed|test result: ok|=*.?\d+ passed` +
		`|(?:#|ℹ) fail 0|Finished .*target|All matched files use|✓ built in|.*ompiled successfully|Done\. Your build exited with 0` +
		`|Job succeeded|Finished: SUCCESS|Found 0 errors|added \d+ packages?|Done in \d|0 issues)`)
)

func outcomeRules() []rule {
	return []rule{{[]string{
		"build fail", "^fail$", "^failed$", "^failure: build", ": *** ", "^ninja: build", "^error command failed", "elifecycle",
		"^test suites:", "^test files ", "^tests:", "^test result:", " passed in ", " passed, ", " failed in ", " error in ", " errors in ",
		"^# fail ", "^ℹ fail ", "^exit status ", "^found ", "^✖ ", "build success", "^pass$", "^finished", "^all matched files",
		"^✓ built in", "compiled successfully", "^done. your build", "^job succeeded", "^added ", "^done in ", "^0 issues",
	}, (*scan).outcome}}
}

func (s *scan) outcome(text string) int {
	switch {
	case text == "PASS":
		s.result.PassedAt = s.window[s.at].No
	case strings.HasSuffix(text, "(ignored)"):
	case failureLines.matches(text):
		s.result.Failed = true
		if strings.Contains(text, "No rule to make target") {
			return s.makeError(text)
		}
	case successLines.matches(text):
		s.result.PassedAt = s.window[s.at].No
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
