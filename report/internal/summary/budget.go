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
)

// A summary is built by these steps in order, so it drops them in the reverse order.
var (
	// essentials are kept by default whatever their size.
	essentials = []digest.Step{
		{Part: digest.Signatures, UpTo: 1},
		{Part: digest.Causes, UpTo: 1},
		{Part: digest.Classes, UpTo: digest.Every},
		{Part: digest.Firsts, UpTo: digest.Every},
	}
	story = digest.Heads
	rest  = append([]digest.Step{
		{Part: digest.Services, UpTo: digest.Every},
		{Part: digest.Signatures, UpTo: digest.Every},
		{Part: digest.Details, UpTo: digest.Every},
	}, digest.Tails...)
)

// Write writes the summary as one line.
func Write(out *bufio.Writer, d *digest.Digest) error {
	sel, err := choose(d)
	if err == nil {
		write(out, d, sel)
	}
	return err
}

// Unclassed returns the error and fatal signatures without a class that the
// default summary lists, and perhaps a few more: the gate asks a written report
// for them, and may be run without the flags that take room in this scan's summary.
func Unclassed(f *severity.Findings) []*severity.Signature {
	const slack = 512 // for a label, or a longer spelling of a path, in the causes' evidence
	if !slices.ContainsFunc(f.Signatures, isUnclassed) {
		return nil
	}
	bare, period := *f, *f.Period
	bare.Period, period.By = &period, nil
	return unclassed(digest.New(&bare, digest.Request{}), defaultBudget+slack)
}

// Required returns the error and fatal signatures without a class that the default summary of d lists.
func Required(d *digest.Digest) []*severity.Signature { return unclassed(d, defaultBudget) }

func isUnclassed(s *severity.Signature) bool { return s.Class == "" && digest.IsError(s) }

func unclassed(d *digest.Digest, budget int) []*severity.Signature {
	listed, _ := d.Listed(chooseSoft(d, budget))
	return slices.DeleteFunc(listed, func(s *severity.Signature) bool { return !isUnclassed(s) })
}

func choose(d *digest.Digest) (digest.Selection, error) {
	switch {
	case d.Budget > 0:
		return d.Fit(slices.Concat(essentials, story, rest), sizer(d))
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
		return d.Grow(sel, story, least+storyBytes, size)
	}
	return d.Grow(sel, slices.Concat(story, rest), limit, size)
}

// sizer measures as if verified were false, the longer word, so that running
// the second read changes nothing else in a summary.
func sizer(d *digest.Digest) func(digest.Selection) int {
	unverified := *d
	unverified.Verified = nil
	return digest.Sizer(func(out *bufio.Writer, sel digest.Selection) { write(out, &unverified, sel) })
}
