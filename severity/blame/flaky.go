package blame

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/logtriage/logtriage/ingest/buildlog"
)

// flakyHints are the words of tests that depend on more than the code.
var flakyHints = sync.OnceValue(func() []flakySign {
	return []flakySign{
		{"timing", regexp.MustCompile(`(?i)time[d ]*out|deadline|\b(?:after|within|took|in) [\d.]+ ?(?:[mµn]?s|seconds?)\b|eventually|sleep|too slow`)},
		{"randomness", regexp.MustCompile(`(?i)random|\bseed\b|shuffle`)},
		{"concurrency", regexp.MustCompile(`(?i)\brace\b|concurren|goroutine|deadlock|parallel|already in use|EADDRINUSE`)},
		{"the network", regexp.MustCompile(`(?i)connection (?:refused|reset)|ECONN|no such host|broken pipe`)},
	}
})

type flakySign struct {
	of    string
	words *regexp.Regexp
}

// signsOfFlakiness says what a failed test's own words suggest.
func signsOfFlakiness(d *buildlog.Diagnostic) []string {
	if d.Test == "" {
		return nil
	}
	var hints []string
	for _, hint := range flakyHints() {
		if hint.words.MatchString(d.Message) || hint.words.MatchString(d.Test) {
			hints = append(hints, "its name or message has signs of "+hint.of)
		}
	}
	return hints
}

// retries is what the reruns and the list of flaky tests say.
type retries struct {
	runs   []*buildlog.Log
	failed []map[string]bool // each run's failed tests
	listed []*regexp.Regexp
}

func newRetries(evidence Evidence) *retries {
	r := &retries{runs: evidence.Reruns}
	for _, run := range r.runs {
		failed := map[string]bool{}
		for _, d := range run.Diagnostics {
			failed[testID(d)] = true
		}
		r.failed = append(r.failed, failed)
	}
	for _, name := range evidence.Flaky {
		// An entry names a test, a suite or a parent, with or without what qualifies it.
		expr := strings.ReplaceAll(regexp.QuoteMeta(plainName(name)), `\*`, ".*")
		if pattern, err := regexp.Compile(`(?:^|\.)` + expr + `(?:$|[.(\[])`); err == nil {
			r.listed = append(r.listed, pattern)
		}
	}
	return r
}

// plainName spells the separators of every test framework alike.
func plainName(name string) string {
	for _, separator := range []string{"::", " > ", " › ", "#", "/", " "} {
		name = strings.ReplaceAll(name, separator, ".")
	}
	return strings.ToValidUTF8(name, "")
}

// excuses says why e is flaky. It is not, however it behaves, if it is firmly
// linked to the patch: then the patch may have made it so.
func (r *retries) excuses(e *Error) []string {
	if e.Correlation != BaselineMatch && e.Confidence >= firmLink || e.Kind == buildlog.InfrastructureError {
		return nil
	}
	var reasons []string
	for i, run := range r.runs {
		passed := run.Passed && (e.Test != "" || isCodeFailure(e.Kind) || e.IsGuess())
		if passed || e.Test != "" && !r.failed[i][testID(e.Diagnostic)] && couldShow(run, e.Diagnostic) {
			reasons = append(reasons, fmt.Sprintf("it passed on rerun %d", i+1))
			break
		}
	}
	if e.Test != "" && slices.ContainsFunc(r.listed, func(entry *regexp.Regexp) bool { return isListed(entry, e.Diagnostic) }) {
		reasons = append(reasons, "it is on the list of flaky tests")
	}
	return reasons
}

func isListed(entry *regexp.Regexp, d *buildlog.Diagnostic) bool {
	return entry.MatchString(plainName(d.Package+"."+d.Test)) || entry.MatchString(plainName(d.File+"."+d.Test))
}
