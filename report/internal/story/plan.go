package story

import (
	"slices"

	"github.com/logtriage/logtriage/report/internal/digest"
	"github.com/logtriage/logtriage/severity"
)

// usual is what a written report holds by default, in the order a budget is
// spent: all that the gate requires, and about two screens in all.
var usual = []digest.Step{
	{Part: digest.Causes, UpTo: 1},
	{Part: digest.Signatures, UpTo: 1},
	{Part: digest.Classes, UpTo: digest.Every},
	{Part: digest.Needed, UpTo: digest.Every},
	{Part: digest.Problems, UpTo: 3},
	{Part: digest.Notes, UpTo: 8},
	{Part: digest.Values, UpTo: 10},
	{Part: digest.Causes, UpTo: digest.Every},
	{Part: digest.Zoom, UpTo: digest.Every},
	{Part: digest.Events, UpTo: 8},
	{Part: digest.Changed, UpTo: 5},
	{Part: digest.Gone, UpTo: 3},
	{Part: digest.Services, UpTo: 8},
}

// rest is what a budget buys once the usual is there.
var rest = []digest.Step{
	{Part: digest.Services, UpTo: digest.Every},
	{Part: digest.Signatures, UpTo: digest.Every},
	{Part: digest.Problems, UpTo: digest.Every},
	{Part: digest.Notes, UpTo: digest.Every},
	{Part: digest.Events, UpTo: digest.Every},
	{Part: digest.Values, UpTo: digest.Every},
	{Part: digest.Changed, UpTo: digest.Every},
	{Part: digest.Gone, UpTo: digest.Every},
}

// Choose selects what a written report holds, given how many signatures it lists by default.
func (s Story) Choose(signatures int, size func(digest.Selection) int) (digest.Selection, error) {
	steps := append(slices.Clone(usual), digest.Step{Part: digest.Signatures, UpTo: s.worthListing(signatures)})
	switch {
	case s.Budget > 0:
		return s.Fit(append(steps, rest...), size)
	case s.All:
		return s.Everything(), nil
	}
	for i, step := range steps {
		// A list that is nearly whole is better shown than accounted for.
		if s.Total(step.Part)-step.UpTo <= step.UpTo/4 {
			steps[i].UpTo = digest.Every
		}
	}
	return s.Take(digest.Selection{}, steps), nil
}

// worthListing keeps routine signatures from filling a list that has better ones and cannot be whole.
func (s Story) worthListing(most int) int {
	notable := slices.IndexFunc(s.Signatures, func(sig *severity.Signature) bool { return sig.Severity == severity.Info })
	if len(s.Signatures) <= most || notable <= 0 {
		return most
	}
	return min(max(notable, most/2), most)
}
