package triage

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/logtriage/logtriage/aggregate"
	"github.com/logtriage/logtriage/ingest"
	"github.com/logtriage/logtriage/ingest/redact"
)

// openBaseline lists the baseline's files. It leaves out those that are inputs
// too, which would be compared with themselves and look healthy.
func (s *Session) openBaseline() error {
	if len(s.config.Baseline) == 0 {
		return nil
	}
	paths, open := s.sort(s.config.Baseline, s.baselinePeriod)
	s.baselineIn = ingest.Open(paths, open)
	shared := s.baselineIn.Without(s.in)
	switch {
	case len(shared) == 0:
	case len(s.baselineIn.Files())+len(open.Stores) == 0:
		return WithHint(errors.New("the baseline holds nothing but inputs, which would be compared with themselves"),
			"name other logs, or use --since to compare with the earlier part of these")
	default:
		s.warnings = append(s.warnings, Warning{Text: "left out of the baseline, as it is an input: " + andMore(shared[0], len(shared)-1)})
	}
	return nil
}

func (s *Session) scanBaseline(ctx context.Context) (err error) {
	if s.baselineIn == nil {
		return nil
	}
	opts, erase := s.withProgress("reading the baseline")
	defer erase()
	// The baseline is another period, so only the other filters apply to it.
	opts.Filter.Since, opts.Filter.Until, opts.By = time.Time{}, time.Time{}, ""
	s.baseline, err = aggregate.Scan(ctx, s.baselineIn, opts)
	return err
}

// comparedWithItself returns an error if the baseline holds all of an input, as a copy or in a snapshot.
func (s *Session) comparedWithItself() error {
	if s.baseline == nil {
		return nil
	}
	if file := s.tally.HeldWhole(s.baseline); file != "" {
		return fmt.Errorf("the baseline holds a copy of %s, which is compared with itself and so looks healthy", redact.Printable(file))
	}
	return nil
}

func (s *Session) baselineStats() ingest.Stats {
	if s.baseline == nil {
		return ingest.Stats{}
	}
	return s.baseline.Stats()
}
