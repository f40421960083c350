// Package blame ranks a build's errors and says whose they are: the patch's, the
// baseline's or the machine's.
package blame

import (
	"io/fs"

	"github.com/logtriage/logtriage/aggregate/cluster"
	"github.com/logtriage/logtriage/ingest/buildlog"
)

// A Verdict is the answer for a build, or for one of its candidates.
type Verdict string

// The verdicts.
const (
	Pass               Verdict = "PASS"
	FailPatchRelated   Verdict = "FAIL_PATCH_RELATED"
	FailBaseline       Verdict = "FAIL_BASELINE_EXISTING"
	FailInfrastructure Verdict = "FAIL_INFRASTRUCTURE"
	FailPolicy         Verdict = "FAIL_POLICY"
	Inconclusive       Verdict = "INCONCLUSIVE"
)

// A Correlation says how an error relates to the patch.
type Correlation string

// The correlations.
const (
	InChangedFile      Correlation = "IN_CHANGED_FILE"
	NearChangedHunk    Correlation = "NEAR_CHANGED_HUNK"
	DownstreamCallsite Correlation = "DOWNSTREAM_CALLSITE"
	ManifestRelated    Correlation = "MANIFEST_RELATED"
	BaselineMatch      Correlation = "BASELINE_MATCH"
	Unknown            Correlation = "UNKNOWN"
)

// Evidence is what there is to judge a log by. All of it is optional.
type Evidence struct {
	Patch    *buildlog.Patch
	Baseline *buildlog.Log   // the same command before the patch
	Reruns   []*buildlog.Log // the same command on the same code
	Flaky    []string        // tests known to be flaky; * stands for any text
	Tree     fs.FS           // the workspace, in which imports are followed
}

// An Error is a diagnostic and what is known of its origin.
type Error struct {
	*buildlog.Diagnostic
	Correlation Correlation
	// Reason is our own wording, but may name files and symbols from the log.
	Reason string
	// Confidence is how sure the correlation is, from 0 to 1.
	Confidence float64
	// Origin is the place in the patch that it is traced to, if any.
	Origin buildlog.Place
	// PatchRelated is nil if the evidence does not say.
	PatchRelated *bool
}

// A Candidate is a cluster as a possible root cause.
type Candidate struct {
	*cluster.Cluster
	Errors     []*Error // the cluster's diagnostics, the most informative first
	Verdict    Verdict  // the build's, if this were all that went wrong
	Confidence float64
	Flaky      bool
}

// A FlakyTest is a failure that does not always happen.
type FlakyTest struct {
	*buildlog.Diagnostic
	Reasons []string
}

// An Assessment is the judgement of one build.
type Assessment struct {
	Log        *buildlog.Log
	Verdict    Verdict
	Candidates []*Candidate // likeliest first; empty only for a pass
	Flaky      []FlakyTest
}

// Assess judges a log by the evidence.
func Assess(log *buildlog.Log, evidence Evidence) *Assessment {
	a := &Assessment{Log: log, Verdict: Pass}
	if log.Passed {
		return a
	}
	changes := indexPatch(evidence.Patch, evidence.Tree)
	judged := make(map[*buildlog.Diagnostic]*Error, len(log.Diagnostics))
	var errs []*Error
	for _, d := range log.Diagnostics {
		errs = append(errs, changes.correlate(d))
	}
	matchBaseline(errs, evidence.Baseline)

	// A new failure must not hide in a cluster of old or flaky ones.
	var fresh, flaky, old []*buildlog.Diagnostic
	retried := newRetries(evidence)
	for _, e := range errs {
		e.locateInManifest()
		judged[e.Diagnostic] = e
		reasons := retried.excuses(e)
		switch {
		case len(reasons) > 0:
			flaky, e.PatchRelated = append(flaky, e.Diagnostic), new(false)
			if e.Test != "" {
				a.Flaky = append(a.Flaky, FlakyTest{e.Diagnostic, append(reasons, signsOfFlakiness(e.Diagnostic)...)})
			}
		case e.Correlation == BaselineMatch:
			old = append(old, e.Diagnostic)
		default:
			fresh = append(fresh, e.Diagnostic)
		}
	}
	for i, part := range [][]*buildlog.Diagnostic{fresh, flaky, old} {
		for _, c := range cluster.Group(part) {
			a.Candidates = append(a.Candidates, newCandidate(c, judged, i == 1, evidence))
		}
	}
	rank(a.Candidates)
	a.Verdict = Inconclusive
	if len(a.Candidates) > 0 {
		a.Verdict = a.Candidates[0].Verdict
	}
	return a
}
