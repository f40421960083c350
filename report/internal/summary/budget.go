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
	story = []digest.Step{
		{Part: digest.Problems, UpTo: 3},
		{Part: digest.Notes, UpTo: 8},
		{Part: digest.Values, UpTo: 10},
		{Part: digest.Causes, UpTo: digest.Every},
		{Part: digest.Zoom, UpTo: digest.Every},
		{Part: digest.Events, UpTo: 8},
		{Part: digest.Gone, UpTo: 3},
	}
	rest = []digest.Step{
		{Part: digest.Services, UpTo: digest.Every},
		{Part: digest.Signatures, UpTo: digest.Every},
		{Part: digest.Details, UpTo: digest.Every},
		{Part: digest.Problems, UpTo: digest.Every},
		{Part: digest.Notes, UpTo: digest.Every},
		{Part: digest.Events, UpTo: digest.Every},
		{Part: digest.Values, UpTo: digest.Every},
		{Part: digest.Gone, UpTo: digest.Every},
	}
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
// default summary lists. Flags only take room, so it assumes that there are none:
// a summary made with some lists no others.
func Unclassed(f *severity.Findings) []*severity.Signature {
	d := digest.New(f, digest.Request{})
	listed, _ := d.Listed(chooseDefault(d))
	return slices.DeleteFunc(listed, func(s *severity.Signature) bool { return s.Class != "" || !digest.IsError(s) })
}

func choose(d *digest.Digest) (digest.Selection, error) {
	switch {
	case d.Budget > 0:
		return d.Fit(slices.Concat(essentials, story, rest), sizer(d))
	case d.All:
		return d.Everything(), nil
	}
	return chooseDefault(d), nil
}

func chooseDefault(d *digest.Digest) digest.Selection {
	size := sizer(d)
	if d.FitsWhole(d.Everything(), defaultBudget, size) {
		return d.Everything()
	}
	sel := d.Take(digest.Selection{}, essentials)
	if least := size(sel); least > defaultBudget {
		return d.Grow(sel, story, least+storyBytes, size)
	}
	return d.Grow(sel, slices.Concat(story, rest), defaultBudget, size)
}

// sizer measures as if verified were false, the longer word, so that running
// the recompute changes nothing else in a summary.
func sizer(d *digest.Digest) func(digest.Selection) int {
	unverified := *d
	unverified.Verified = nil
	return digest.Sizer(func(out *bufio.Writer, sel digest.Selection) { write(out, &unverified, sel) })
}
