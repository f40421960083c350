package story

import (
	"slices"

	"github.com/logtriage/logtriage/report/internal/digest"
	"github.com/logtriage/logtriage/severity"
)

// A budget is spent on what the gate requires, then on about two screens, then on the rest.
var (
	required = []digest.Step{
		{Part: digest.Causes, UpTo: 1},
		{Part: digest.Signatures, UpTo: 1},
		{Part: digest.Steps, UpTo: digest.Every},
		{Part: digest.Classes, UpTo: digest.Every},
		{Part: digest.Needed, UpTo: digest.Every},
	}
	rest = append([]digest.Step{
		{Part: digest.Services, UpTo: digest.Every}, {Part: digest.Lines, UpTo: digest.Every}, {Part: digest.Signatures, UpTo: digest.Every},
	}, digest.Tails...)
)

const usualServices = 8

// Choose selects what a written report holds, given how many signatures it lists by default.
func (s Story) Choose(signatures int, size func(digest.Selection) int) (digest.Selection, error) {
	steps := slices.Concat(required, s.Told(), []digest.Step{
		{Part: digest.Services, UpTo: usualServices}, {Part: digest.Notable, UpTo: signatures}, {Part: digest.Signatures, UpTo: s.worthListing(signatures)},
	})
	switch {
	case s.Budget > 0:
		return s.Fit(append(steps, rest...), size)
	case s.All:
		return s.Everything(), nil
	}
	for i, step := range steps {
		// A list that is nearly whole is better shown than accounted for.
		if s.Total(step.Part)-step.UpTo <= step.UpTo/4 && step.Part != digest.Changes {
			steps[i].UpTo = digest.Every
		}
	}
	return s.Take(digest.Selection{}, steps), nil
}

// worthListing keeps routine signatures from filling a list that has better ones and cannot be whole.
func (s Story) worthListing(most int) int {
	if s.Incident != nil && len(s.Signatures) > most {
		return 1
	}
	if len(s.Signatures) <= most || s.Signatures[0].Severity == severity.Info {
		return most
	}
	return most / 2
}
