// Package summary writes the JSON summary, and decides what fits in it.
package summary

import (
	"bufio"
	"slices"

	"github.com/logtriage/logtriage/report/internal/digest"
	"github.com/logtriage/logtriage/severity"
)

const (
	defaultBudget = 8 << 10
	// What the story may add to a summary that its classes alone have pushed past the default.
	storyBytes = 3 << 10
	// The counts of so many classes take less room than one step of a chain.
	fewClasses = 12
)

// A summary is built by these steps in order, so it drops them in the reverse order.
var (
	// core is the answer. No later step is taken unless the one before is whole.
	core = []digest.Step{
		{Part: digest.Incident, UpTo: 1},
		{Part: digest.Causes, UpTo: 1},
		{Part: digest.Signatures, UpTo: 1},
		{Part: digest.Details, UpTo: 1},
		{Part: digest.Classes, UpTo: fewClasses},
		{Part: digest.Steps, UpTo: digest.Every},
	}
	// essentials are kept by default whatever their size.
	essentials = append(slices.Clip(core), []digest.Step{
		{Part: digest.Classes, UpTo: digest.Every},
		{Part: digest.Firsts, UpTo: digest.Every},
	}...)
	rest = slices.Concat([]digest.Step{
		{Part: digest.Events, UpTo: 2},
		{Part: digest.Notable, UpTo: 3},
		{Part: digest.Services, UpTo: digest.Every},
		{Part: digest.Instances, UpTo: 2},
		{Part: digest.Notable, UpTo: digest.Every},
		{Part: digest.Details, UpTo: 3},
		{Part: digest.Instances, UpTo: digest.Every},
		{Part: digest.Lines, UpTo: digest.Every},
		{Part: digest.News, UpTo: digest.Every},
		{Part: digest.Signatures, UpTo: digest.Every},
		{Part: digest.Details, UpTo: digest.Every},
		{Part: digest.Chains, UpTo: digest.Every},
	}, digest.Tails)
)

// Write writes the summary as one line.
func Write(out *bufio.Writer, d *digest.Digest) error {
	sel, err := choose(d)
	if err == nil {
		write(out, d, sel)
	}
	return err
}

// Unclassed returns what Required does, and perhaps a few more: the gate asks a written
// report for them, and may be run without the flags that take room in this scan's summary.
func Unclassed(f *severity.Findings) []*severity.Signature {
	const slack = 512 // for a label, or a longer spelling of a path, in the causes' evidence
	bare, period := *f, *f.Period
	bare.Period, period.By = &period, nil
	return unclassed(digest.New(&bare, digest.Request{}), defaultBudget+slack)
}

// Required returns the error and fatal signatures without a class that the default summary
// of d lists, but for the steady ones and those that the incident stands for.
func Required(d *digest.Digest) []*severity.Signature { return unclassed(d, defaultBudget) }

func unclassed(d *digest.Digest, budget int) []*severity.Signature {
	needed := func(s *severity.Signature) bool {
		return s.Class == "" && digest.IsError(s) && !d.IsSteady(s) && !d.OfIncident(s)
	}
	if !slices.ContainsFunc(d.Signatures, needed) {
		return nil
	}
	listed, _ := d.Listed(chooseSoft(d, budget))
	return slices.DeleteFunc(listed, func(s *severity.Signature) bool { return !needed(s) })
}

func choose(d *digest.Digest) (digest.Selection, error) {
	switch {
	case d.Budget > 0:
		sel, err := d.Fit(slices.Concat(essentials, d.Told(), rest), sizer(d))
		for i := range core {
			if sel != d.Take(sel, core[i:i+1]) {
				return d.Fit(append(core[:i+1:i+1], digest.Step{Part: digest.Classes, UpTo: fewClasses}), sizer(d))
			}
		}
		return sel, err
	case d.All:
		return d.Everything(), nil
	}
	return chooseSoft(d, defaultBudget), nil
}

// chooseSoft keeps to a limit, unless the essentials alone exceed it.
func chooseSoft(d *digest.Digest, limit int) digest.Selection {
	size := sizer(d)
	if d.FitsWhole(d.Everything(), limit, size) {
		return d.Everything()
	}
	sel := d.Take(digest.Selection{}, essentials)
	if least := size(sel); least > limit {
		return d.Grow(sel, d.Told(), least+storyBytes, size)
	}
	return d.Grow(sel, slices.Concat(d.Told(), rest), limit, size)
}

// sizer measures as if verified were false, the longer word, so that running
// the second read changes nothing else in a summary.
func sizer(d *digest.Digest) func(digest.Selection) int {
	unverified := *d
	unverified.Verified = nil
	return digest.Sizer(func(out *bufio.Writer, sel digest.Selection) { write(out, &unverified, sel) })
}
