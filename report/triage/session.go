// Package triage is the engine: it takes logs through the stages, for the command and the MCP server alike.
package triage

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/logtriage/logtriage/aggregate"
	"github.com/logtriage/logtriage/ingest"
	"github.com/logtriage/logtriage/report"
	"github.com/logtriage/logtriage/report/internal/verify"
	"github.com/logtriage/logtriage/severity"
)

// A Session is one scan of some inputs, and the questions asked of it. Call Run
// first. After that it is safe for concurrent use. It must be closed.
type Session struct {
	config         Config
	opts           aggregate.Options
	in, baselineIn *ingest.Input // baselineIn may be nil
	asked, period  period        // by the flags, and of stores
	byStores       bool          // they apply the period, and the filter does not

	tally, baseline *aggregate.Tally // baseline may be nil
	observer
	warnings []Warning
	findings func() *severity.Findings

	reading chan struct{} // a lock on in, which allows one read at a time, and on what follows
	saved   string        // the snapshot that this session wrote
	counts  *verify.Counts
	gate    *verify.Gate
}

// New checks c and lists its files. Its errors are the user's mistakes.
func New(c Config) (*Session, error) {
	now := cmp.Or(c.Now, time.Now())
	c.Now = cmp.Or(c.Now, now.Truncate(time.Second))
	opts, err := c.scanOptions()
	if err != nil {
		return nil, err
	}
	if slices.Contains(c.Inputs, ingest.Stdin) && slices.Contains(c.Baseline, ingest.Stdin) {
		return nil, errors.New("standard input cannot be both an input and the baseline")
	}
	s := &Session{config: c, opts: opts, reading: make(chan struct{}, 1)}
	s.findings = sync.OnceValue(s.assess)
	s.settlePeriod(now)
	paths, open := s.sort(c.Inputs, s.inputPeriod)
	open.Reread = c.Reread
	s.in = ingest.Open(paths, open)
	return s, s.openBaseline()
}

// Close removes the copies of pipes and stores.
func (s *Session) Close() { _ = s.in.Close() } // a copy that stays behind changes no result

// Run scans the baseline and the inputs. An interruption, or an input that
// cannot be read, is no error: see Warnings and Problems.
func (s *Session) Run(ctx context.Context) (err error) {
	// The baseline goes first: an input may be a live pipe that only Ctrl-C ends.
	if err := s.scanBaseline(ctx); err != nil {
		return fmt.Errorf("baseline: %w", err)
	}
	opts, erase := s.withProgress("reading")
	defer erase()
	opts.Read.Recheck = true
	var observers []*observer
	opts.Observe = func() func(*ingest.Record, bool) {
		o := s.newObserver()
		observers = append(observers, o)
		return o.see
	}
	if s.tally, err = aggregate.Scan(ctx, s.in, opts); err != nil {
		return err
	}
	if err := s.comparedWithItself(); err != nil {
		s.warnings = append(s.warnings, WarningOf(err))
	}
	s.observer = *s.newObserver()
	for _, o := range observers {
		if o.zone != nil && o.zone.found {
			return errAmbiguousZone(s.config.Now)
		}
		s.misreadings.merge(o.misreadings)
		s.census.merge(o.census)
	}
	return nil
}

// An observer is what one worker notes beside the tally, for the warnings.
type observer struct {
	misreadings *misreadings
	census      *census
	zone        *zoneCheck // may be nil
}

func (s *Session) newObserver() *observer {
	return &observer{newMisreadings(&s.opts), newCensus(s.opts.Filter), newZoneCheck(&s.config, &s.opts)}
}

func (o *observer) see(r *ingest.Record, kept bool) {
	o.misreadings.see(r)
	if !o.census.examined {
		o.census.see(r, kept)
	}
	if o.zone != nil {
		o.zone.see(r, kept)
	}
}

// withProgress returns the options for one read, and a function to call at its end.
func (s *Session) withProgress(activity string) (opts aggregate.Options, erase func()) {
	opts, erase = s.opts, func() {}
	if s.config.Progress != nil {
		opts.Read.Progress, erase = s.config.Progress(activity)
	}
	return opts, erase
}

// reread runs read with the inputs to itself.
func (s *Session) reread(ctx context.Context, read func() error) error {
	if s.tally.HasSnapshots() {
		return WithHint(errors.New("a snapshot holds counts and samples, and this needs the raw records"),
			"run it on the logs that the snapshot was saved from")
	}
	select {
	case s.reading <- struct{}{}:
		defer func() { <-s.reading }()
		return read()
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Inputs returns the inputs as they were named.
func (s *Session) Inputs() []string { return s.config.Inputs }

// Flags returns the settings that can change a result, each in its one spelling.
func (s *Session) Flags() report.Flags {
	opts := s.opts
	if s.byStores {
		opts.Filter.Since, opts.Filter.Until = s.period.since, s.period.until
	}
	return report.FlagsOf(opts, s.config.Baseline)
}

// Files lists the files as they were before the scan, the baseline's included.
func (s *Session) Files() []ingest.FileInfo {
	if s.baselineIn == nil {
		return s.in.Files()
	}
	return slices.Concat(s.in.Files(), s.baselineIn.Files())
}

// Stats says what was read of the inputs.
func (s *Session) Stats() ingest.Stats { return s.tally.Stats() }

// Problems returns the inputs, the baseline's included, that were not read in full.
func (s *Session) Problems() []ingest.Problem {
	return slices.Concat(s.Stats().Problems, s.baselineStats().Problems)
}

// ReadNothing reports whether no input could be read at all.
func (s *Session) ReadNothing() bool { return s.Stats().Lines == 0 && len(s.Stats().Problems) > 0 }

// Findings returns the diagnosis, which it works out once.
func (s *Session) Findings() *severity.Findings { return s.findings() }

func (s *Session) assess() *severity.Findings {
	f := severity.Assess(s.tally, s.baseline)
	// The findings rest on the baseline too, so a summary must own up to what that lacks.
	f.Period.Stats.Problems = s.Problems()
	f.Period.Stats.Interrupted = s.Stats().Interrupted || s.baselineStats().Interrupted
	return f
}
