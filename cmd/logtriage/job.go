package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/logtriage/logtriage/aggregate"
	"github.com/logtriage/logtriage/ingest"
	"github.com/logtriage/logtriage/report"
	engine "github.com/logtriage/logtriage/report/triage"
	"github.com/logtriage/logtriage/report/verify"
	"github.com/logtriage/logtriage/severity"
)

// verifyUpTo is the most text that is read twice unasked: at this size the second read takes about a second.
const verifyUpTo = 256 << 20

var errNoRawRecords = withHint(errors.New("a snapshot holds counts and samples, and this needs the raw records"),
	"run it on the logs that the snapshot was saved from")

// A job says what to read and how. It knows nothing of flags.
type job struct {
	inputs, baselines []string
	opts              aggregate.Options
	open              ingest.OpenOptions // set Reread if a pipe is to be read twice
	progress          *progress
}

// A triage is a job whose inputs have been scanned. It must be closed.
type triage struct {
	*job
	in              *ingest.Input
	tally, baseline *aggregate.Tally // baseline may be nil

	findings      *severity.Findings // set by assess
	verified      *bool              // set by recompute, if it runs to its end
	disagreements []string
	hints         []string
}

// scan reads the inputs and the baseline. Inputs that cannot be read and an
// interruption are no error: see status.
func (j *job) scan(ctx context.Context) (*triage, error) {
	t := &triage{job: j, in: ingest.Open(j.inputs, j.open)}
	// The baseline goes first: an input may be a live pipe that only Ctrl-C ends.
	var err error
	if t.baseline, err = j.scanBaseline(ctx); err == nil {
		t.tally, t.hints, err = j.tallyOf(ctx, "reading", t.in, j.opts)
	}
	if err != nil {
		t.close()
		return nil, err
	}
	return t, nil
}

func (j *job) scanBaseline(ctx context.Context) (*aggregate.Tally, error) {
	if len(j.baselines) == 0 {
		return nil, nil
	}
	open, opts := j.open, j.opts
	open.Reread = false
	// The baseline is another period, so only the other filters apply to it.
	opts.Filter.Since, opts.Filter.Until, opts.By = time.Time{}, time.Time{}, ""
	baseline, _, err := j.tallyOf(ctx, "reading the baseline", ingest.Open(j.baselines, open), opts)
	if err != nil {
		return nil, fmt.Errorf("baseline: %w", err)
	}
	return baseline, nil
}

func (j *job) tallyOf(ctx context.Context, activity string, in *ingest.Input, opts aggregate.Options) (*aggregate.Tally, []string, error) {
	update, erase := j.progress.start(activity)
	defer erase()
	opts.Read.Progress = update
	return engine.Scan(ctx, in, opts)
}

func (t *triage) close() { _ = t.in.Close() } // a spool that stays behind changes no result

// assess returns the findings, which it works out once.
func (t *triage) assess() *severity.Findings {
	if t.findings == nil {
		t.findings = severity.Assess(t.tally, t.baseline)
	}
	return t.findings
}

// cheapToRecompute reports whether the inputs are regular files, and small once decompressed.
func (t *triage) cheapToRecompute() bool {
	for _, f := range t.in.Files() {
		if f.Info == nil || !f.Info.Mode().IsRegular() {
			return false
		}
	}
	return !t.tally.HasSnapshots() && t.tally.Stats().Bytes <= verifyUpTo
}

// recount reads the inputs again, by the general path alone.
func (t *triage) recount(ctx context.Context) (*verify.Counts, error) {
	if t.tally.HasSnapshots() {
		return nil, errNoRawRecords
	}
	opts := t.opts
	update, erase := t.progress.start("verifying")
	defer erase()
	opts.Read.Progress = update
	return verify.Recount(ctx, t.in, opts)
}

// recompute checks the findings against a recount.
func (t *triage) recompute(ctx context.Context) error {
	var assessing sync.WaitGroup
	assessing.Go(func() { t.assess() })
	counts, err := t.recount(ctx)
	if assessing.Wait(); err != nil || ctx.Err() != nil {
		return err
	}
	// A file that changed between the two reads is no fault of the scan.
	for _, again := range counts.Stats().Problems {
		if !slices.ContainsFunc(t.tally.Stats().Problems, func(first ingest.Problem) bool {
			return first.Message == again.Message && strings.HasSuffix(first.File, again.File) // first may have a label
		}) {
			return fmt.Errorf("%s: %s", again.File, again.Message)
		}
	}
	t.disagreements = counts.Check(t.assess().Period)
	t.verified = new(len(t.disagreements) == 0)
	return nil
}

// problems returns the inputs, the baseline's included, that were not read in full.
func (t *triage) problems() []ingest.Problem {
	var problems []ingest.Problem
	for _, tally := range [...]*aggregate.Tally{t.tally, t.baseline} {
		if tally != nil {
			problems = append(problems, tally.Stats().Problems...)
		}
	}
	return problems
}

// status returns the exit status that the reading calls for.
func (t *triage) status(ctx context.Context) int {
	switch {
	case ctx.Err() != nil:
		return exitInterrupted
	case len(t.problems()) > 0:
		return exitTrouble
	case len(t.disagreements) > 0:
		return exitFinding
	}
	return exitOK
}

// reportOptions returns what a summary must say about how it was made.
func (t *triage) reportOptions() report.Options {
	opts := report.Options{Verified: t.verified, Flags: report.FlagsOf(t.opts, t.baselines)}
	if !t.tally.HasSnapshots() {
		opts.Inputs = t.inputs
	}
	return opts
}
