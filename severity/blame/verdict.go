package blame

import (
	"cmp"
	"math"
	"slices"

	"github.com/logtriage/logtriage/aggregate/cluster"
	"github.com/logtriage/logtriage/ingest/buildlog"
)

// The confidence that a candidate is the root cause, before any link to the patch.
const (
	reportedConfidence = 0.6 // a tool's own error
	signConfidence     = 0.4 // a phrase that a healthy run may print too
	passageConfidence  = 0.2 // text that only looks like an error
)

// stages orders the kinds by how early in a build they strike: what comes first
// may cause the rest, and must be repaired before the rest can be seen.
var stages = map[buildlog.Kind]int{
	buildlog.ModuleSelectionError: 1, buildlog.DependencyError: 1,
	buildlog.CompileError: 2, buildlog.TypecheckError: 2,
	buildlog.TestAssertionFailure: 3, buildlog.TestRuntimeError: 3, buildlog.LintError: 3, buildlog.FormatError: 3,
	buildlog.PolicyError: 3, buildlog.Timeout: 3, buildlog.InfrastructureError: 3, buildlog.PluginError: 3,
	buildlog.UnknownError: 4,
}

func newCandidate(c *cluster.Cluster, judged map[*buildlog.Diagnostic]*Error, flaky bool, evidence Evidence) *Candidate {
	candidate := &Candidate{Cluster: c, Verdict: Inconclusive, Flaky: flaky}
	for _, d := range c.Diagnostics {
		candidate.Errors = append(candidate.Errors, judged[d])
	}
	slices.SortStableFunc(candidate.Errors, func(a, b *Error) int { return cmp.Compare(closeness(b), closeness(a)) })
	lead := candidate.Errors[0]
	if !flaky {
		for _, e := range candidate.Errors {
			e.settle(evidence)
		}
		candidate.Verdict = verdictOf(lead, evidence)
	}
	confidence := reportedConfidence
	switch {
	case lead.Kind == buildlog.UnknownError:
		confidence = passageConfidence
	case !lead.Certain:
		confidence = signConfidence
	}
	// A link to the patch or the baseline closes that share of the doubt.
	confidence += min(1-confidence, confidence) * lead.Confidence
	candidate.Confidence = math.Round(confidence*100) / 100
	return candidate
}

// closeness grades a link coarsely, so that among alike ones the earliest leads.
func closeness(e *Error) int {
	switch {
	case e.Correlation == BaselineMatch || e.Confidence < weakLink:
		return 0
	case e.Confidence < firmLink:
		return 1
	case e.Confidence < directLink:
		return 2
	}
	return 3
}

// settle decides whether the patch is to blame for e.
func (e *Error) settle(evidence Evidence) {
	changesNothing := evidence.Patch != nil && len(evidence.Patch.Files) == 0
	isNew := evidence.Baseline != nil && couldShow(evidence.Baseline, e.Diagnostic) && !changesNothing
	switch {
	case e.Correlation == BaselineMatch || e.Kind == buildlog.InfrastructureError:
		e.PatchRelated = new(false)
	case e.Confidence >= firmLink:
		e.PatchRelated = new(true)
	case e.Kind == buildlog.DependencyError && !e.IsGuess() && evidence.Patch != nil && e.Confidence < weakLink:
		e.PatchRelated = new(false)
	case !isCodeFailure(e.Kind) && e.Kind != buildlog.DependencyError || !e.Certain:
	case e.Confidence < weakLink && len(signsOfFlakiness(e.Diagnostic)) > 0: // one clean baseline says little
	case isNew && isCodeFailure(e.Kind):
		e.PatchRelated = new(true)
		e.Reason += "; the baseline does not have this failure"
		e.Confidence = max(e.Confidence, weakLink)
	case e.Confidence >= weakLink && len(signsOfFlakiness(e.Diagnostic)) == 0:
		e.PatchRelated = new(true)
	}
}

// isCodeFailure reports whether the source code alone decides failures of a kind.
func isCodeFailure(kind buildlog.Kind) bool {
	switch kind {
	case buildlog.CompileError, buildlog.TypecheckError, buildlog.TestAssertionFailure, buildlog.TestRuntimeError,
		buildlog.LintError, buildlog.FormatError:
		return true
	}
	return false
}

func verdictOf(e *Error, evidence Evidence) Verdict {
	switch {
	case e.Kind == buildlog.InfrastructureError:
		return FailInfrastructure
	case e.Correlation == BaselineMatch:
		return FailBaseline
	case e.Kind == buildlog.PolicyError:
		return FailPolicy
	case e.PatchRelated != nil && *e.PatchRelated:
		return FailPatchRelated
	case e.Kind == buildlog.DependencyError && evidence.Patch != nil && e.PatchRelated != nil:
		return FailInfrastructure
	case e.Kind == buildlog.Timeout && (e.Code == "network" || e.Code == "resources"):
		return FailInfrastructure
	}
	return Inconclusive
}

// rank sorts the candidates, which come in the log's order within each class.
func rank(candidates []*Candidate) {
	slices.SortStableFunc(candidates, func(a, b *Candidate) int {
		x, y := a.Errors[0], b.Errors[0]
		if !x.Certain && !y.Certain { // the reader has ranked its guesses
			return cmp.Compare(class(a), class(b))
		}
		return cmp.Or(
			cmp.Compare(class(a), class(b)),
			cmp.Compare(stages[x.Kind], stages[y.Kind]),
			cmp.Compare(min(closeness(y), 2), min(closeness(x), 2)),
		)
	})
}

// class puts what the patch must answer for first, and what it cannot last.
func class(c *Candidate) int {
	lead := c.Errors[0]
	switch {
	case lead.Correlation == BaselineMatch && !c.Flaky:
		return 5
	case c.Flaky:
		return 4
	case !lead.Certain:
		return 3
	case c.Verdict == FailPatchRelated || c.Verdict == FailPolicy:
		return 1
	}
	return 2
}
