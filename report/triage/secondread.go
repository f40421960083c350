package triage

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/logtriage/logtriage/aggregate"
	"github.com/logtriage/logtriage/ingest"
	"github.com/logtriage/logtriage/report/internal/verify"
)

// secondReadUpTo is the most text that is read twice unasked: at this size the second read takes about a second.
const secondReadUpTo = 256 << 20

// A SecondRead is a check of the scan's counts that does not share its fast path.
type SecondRead struct {
	// Share is the least share of the input that was checked. Only a check of all of it has a tally of its own.
	Share         float64
	Disagreements []Warning
}

// Agrees reports whether it found every count to be right.
func (r *SecondRead) Agrees() bool { return len(r.Disagreements) == 0 }

// SecondRead reads the inputs again if that is wanted, and otherwise returns what the scan rechecked.
// With no word either way, it is wanted where it is cheap.
func (s *Session) SecondRead(ctx context.Context, wanted *bool) (*SecondRead, error) {
	second := s.rechecked()
	if wanted == nil && !s.cheapToReread() || wanted != nil && !*wanted {
		return second, nil
	}
	var assessing sync.WaitGroup
	assessing.Go(func() { s.Findings() })
	defer assessing.Wait()

	var counts *verify.Counts
	err := s.reread(ctx, func() (err error) {
		if counts = s.counts; counts != nil {
			return nil
		}
		opts, erase := s.forSecondRead()
		defer erase()
		if counts, err = verify.SecondRead(ctx, s.in, opts); err != nil {
			return err
		}
		return s.keepCounts(counts)
	})
	if err != nil {
		return nil, fmt.Errorf("cannot verify: %w", err)
	}
	second.Share = 1
	for _, reason := range counts.Check(s.Findings().Period) {
		second.Disagreements = append(second.Disagreements, Warning{Text: "the second read disagrees: " + reason})
	}
	return second, nil
}

// forSecondRead returns the options for a second read, and a function to call at its end.
// It follows only a scan that dropped every snapshot, as one beside its own logs is.
func (s *Session) forSecondRead() (opts aggregate.Options, erase func()) {
	opts, erase = s.withProgress("verifying")
	opts.Read.Snapshot = func(string, io.Reader) error { return nil }
	return opts, erase
}

// rechecked returns what the scan found in the part that it read both ways.
func (s *Session) rechecked() *SecondRead {
	second := &SecondRead{}
	if !s.tally.HasSnapshots() && s.Stats().Lines > 0 {
		second.Share = ingest.RecheckedShare
	}
	for _, at := range s.Stats().Misread {
		second.Disagreements = append(second.Disagreements,
			Warning{Text: fmt.Sprintf("the second read disagrees: it reads %s:%d differently", at.File, at.Line)})
	}
	return second
}

// cheapToReread reports whether the inputs are regular files, and small once decompressed.
func (s *Session) cheapToReread() bool {
	for _, f := range s.in.Files() {
		if f.Info == nil || !f.Info.Mode().IsRegular() {
			return false
		}
	}
	return !slices.ContainsFunc(s.config.Inputs, IsStore) && !s.tally.HasSnapshots() && s.Stats().Bytes <= secondReadUpTo
}

// keepCounts keeps a second read for later questions, unless a file has changed
// since the scan. Counts that differ for that reason are not wrong.
func (s *Session) keepCounts(counts *verify.Counts) error {
	for _, again := range counts.Stats().Problems {
		if !s.wrote(again.File) && !slices.ContainsFunc(s.Stats().Problems, func(first ingest.Problem) bool {
			return first.Message == again.Message && strings.HasSuffix(first.File, again.File) // first may have a label
		}) {
			return fmt.Errorf("%s: %s", again.File, again.Message)
		}
	}
	s.counts = counts
	return nil
}
