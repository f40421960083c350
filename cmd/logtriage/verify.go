package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/logtriage/logtriage/ingest"
	"github.com/logtriage/logtriage/ingest/redact"
	"github.com/logtriage/logtriage/report"
	"github.com/logtriage/logtriage/report/verify"
)

const verifyHelp = `Check a summary, or a report written by a person or a model, against the raw logs.

Usage:
  logtriage verify [flags] REPORT INPUT...

REPORT is a JSON summary, prose in text or Markdown, or - for standard input. A summary's options
apply, unless a flag replaces one. Prose is approved when it:
  1. names every class, once with its count in the same sentence, list item or table row;
  2. does the same, by id or template, for each classless error signature in the default summary;
  3. cites no class, signature id or log line that does not exist;
  4. has a cause or a critical signature among the first three that it names.

Examples:
  logtriage verify summary.json app.jsonl
  logtriage verify --service checkout postmortem.md /var/log/app/
  logtriage --json app.jsonl | llm 'Write the incident report' | logtriage verify - app.jsonl

Exit status: 0 approved, 1 rejected, 2 bad usage or an input not read in full, 130 interrupted.
`

func runVerify(ctx context.Context, args []string, s streams) int {
	var flags inputFlags
	fs := newFlagSet("verify", verifyHelp)
	format := fs.format("text", "json")
	flags.register(fs)
	if status, done := fs.parse(args, s); done {
		return status
	}
	if fs.NArg() == 0 {
		return fs.misused(errors.New("verify needs a report, and the logs that it is about"), s)
	}
	name, inputs := fs.Arg(0), fs.Args()[1:]
	if name == ingest.Stdin && (len(inputs) == 0 || slices.Contains(slices.Concat(inputs, flags.Baseline), ingest.Stdin)) {
		return fs.misused(errors.New("standard input cannot be both the report and the logs"), s)
	}
	claim, err := awaitReport(ctx, name, s.in)
	if err != nil {
		return s.failUnlessInterrupted(ctx, err)
	}
	flags.inherit(claim)
	t, status := flags.scanToReread(ctx, fs, inputs, s)
	if t == nil {
		return status
	}
	defer t.close()
	gate, err := t.gate(ctx)
	t.warn(s)
	if err != nil {
		return s.failUnlessInterrupted(ctx, err)
	}

	verdict, status := t.verdict(gate, claim), t.status(ctx)
	if !verdict.Approved() {
		status = max(status, exitFinding)
	}
	if *format == "json" {
		return max(status, s.wrote(verdict.WriteJSON(s.out)))
	}
	return max(status, s.print(verdict.String()+"\n"))
}

func (s streams) failUnlessInterrupted(ctx context.Context, err error) int {
	if ctx.Err() != nil {
		s.warn("interrupted: nothing was checked")
		return exitInterrupted
	}
	return s.fail(err)
}

// awaitReport gives way to Ctrl-C, which a read from a terminal or a pipe would not.
func awaitReport(ctx context.Context, name string, stdin io.Reader) (*verify.Report, error) {
	var (
		claim *verify.Report
		err   error
	)
	done := make(chan struct{})
	go func() {
		defer close(done)
		claim, err = readReport(name, stdin)
	}()
	select {
	case <-done:
		return claim, err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func readReport(name string, stdin io.Reader) (*verify.Report, error) {
	source := stdin
	if name != ingest.Stdin {
		file, err := os.Open(name)
		if err != nil {
			return nil, fmt.Errorf("cannot read the report: %w", err)
		}
		defer func() { _ = file.Close() }() // it was only read
		source = file
	}
	claim, err := verify.Read(source)
	if errors.Is(err, verify.ErrNotReport) {
		return nil, withHint(fmt.Errorf("%s: %w", name, err), "the report comes first: logtriage verify REPORT INPUT...")
	} else if err != nil {
		return nil, fmt.Errorf("cannot read the report %s: %w", name, err)
	}
	return claim, nil
}

// inherit takes a summary's options for the flags that were not given.
func (f *inputFlags) inherit(claim *verify.Report) {
	made, _ := claim.Flags()
	many := func(given, made []string) []string {
		if given != nil {
			return given
		}
		return made
	}
	f.Flags = report.Flags{
		Since: cmp.Or(f.Since, made.Since), Until: cmp.Or(f.Until, made.Until), Level: cmp.Or(f.Level, made.Level),
		TZ: cmp.Or(f.TZ, made.TZ), By: cmp.Or(f.By, made.By),
		Service: many(f.Service, made.Service), Where: many(f.Where, made.Where), Grep: many(f.Grep, made.Grep),
		Field: many(f.Field, made.Field), Baseline: many(f.Baseline, made.Baseline),
	}
}

// gate recounts the inputs, once, for any number of reports.
func (t *triage) gate(ctx context.Context) (*verify.Gate, error) {
	if t.tally.HasSnapshots() {
		return nil, errNoRawRecords
	}
	if t.readNothing() {
		return nil, errors.New("no log could be read")
	}
	opts := t.opts
	update, erase := t.progress.start("verifying")
	defer erase()
	opts.Read.Progress = update
	return verify.NewGate(ctx, t.in, opts, t.assess(), t.baselines)
}

func (t *triage) readNothing() bool {
	stats := t.tally.Stats()
	return stats.Lines == 0 && len(stats.Problems) > 0
}

// verdict never approves on the strength of a part of the logs.
func (t *triage) verdict(gate *verify.Gate, claim *verify.Report) verify.Verdict {
	verdict := gate.Check(claim)
	var unread []string
	for _, p := range slices.Concat(t.problems(), gate.Counts().Stats().Problems) {
		if reason := redact.Printable(fmt.Sprintf("%s was not read in full: %s", p.File, p.Message)); !slices.Contains(unread, reason) {
			unread = append(unread, reason)
		}
	}
	verdict.Reasons = append(unread, verdict.Reasons...)
	return verdict
}
