package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/logtriage/logtriage/ingest"
	"github.com/logtriage/logtriage/report"
	"github.com/logtriage/logtriage/severity"
)

const scanHelp = `logtriage turns gigabytes of logs into a short, checkable summary of what went wrong.

Usage:
  logtriage [scan] [flags] [INPUT...]
  logtriage COMMAND [flags] ...        (see logtriage COMMAND --help)

An INPUT is a log file (plain, gzip or zstd), a directory, a snapshot, or - for standard input.

Commands:
%s
Examples:
  logtriage app.jsonl                              what went wrong, likeliest cause first
  kubectl logs deploy/checkout | logtriage         the same for a pipe
  logtriage --since 30m /var/log/app/              the last half hour, against the time before it
  logtriage --baseline yesterday.jsonl.gz app.jsonl
  logtriage --by tenant --level error app.jsonl    who was hit
  logtriage --json --budget 4KiB app.jsonl         for a program or a model
  logtriage --fail-on high canary.jsonl            as a deploy check

Exit status: 0 done, 1 a finding, 2 bad usage or an input not read in full, 130 interrupted.
`

// scanFlags is the flags of scan.
type scanFlags struct {
	inputFlags
	format       *string
	budget       int
	bucket       time.Duration
	all, explain bool
	verify       *bool              // nil: if it is cheap
	failOn       *severity.Severity // nil: never
	save, label  string
}

func (f *scanFlags) register(fs *flagSet) {
	f.format = fs.format("text", "json", "markdown", "html")
	parsedVar(fs, &f.budget, "budget", "write at most `SIZE` bytes, such as 4KiB", parseSize)
	fs.BoolVar(&f.all, "all", false, "leave nothing out, and add time series to the JSON")
	parsedVar(fs, &f.bucket, "bucket", "the timeline's resolution, a `DURATION` such as 5m", parseDuration)
	fs.StringVar(&f.By, "by", "", "count records and errors by the value of `KEY`")
	verify := fs.Bool("verify", false, "check the counts by a second read (the default for files of up to 256 MiB in all; --verify=false skips it)")
	parsedVar(fs, &f.failOn, "fail-on", "exit 1 on a finding of `SEVERITY` or worse: critical, high, medium, low, info",
		func(name string) (*severity.Severity, error) {
			least, err := severity.ParseSeverity(name)
			return &least, err
		})
	fs.StringVar(&f.save, "save", "", "save a snapshot to `FILE`, or with - print it in place of the summary")
	fs.StringVar(&f.label, "label", "", "call this source `NAME` in evidence (default with --save: the host name)")
	fs.BoolVar(&f.explain, "explain", false, "say on standard error which key was taken for which role")
	f.inputFlags.register(fs)

	fs.checks = append(fs.checks, func() error {
		if fs.Changed("verify") {
			f.verify = verify
		}
		if fs.Changed("save") && f.save == "" {
			return errors.New("--save needs a file name, or -")
		}
		if f.save != "" && !fs.Changed("label") {
			f.label, _ = os.Hostname() // a machine with no name gives no label
		}
		return nil
	})
}

func runScan(ctx context.Context, args []string, s streams) int {
	var f scanFlags
	fs := newFlagSet("scan", fmt.Sprintf(scanHelp, commandList()))
	f.register(fs)
	if status, done := fs.parse(args, s); done {
		return status
	}
	j, err := f.job(fs.Args(), s)
	if err == nil && f.save == ingest.Stdin && isTerminal(s.out) {
		err = withHint(errors.New("a snapshot is binary, and the output is a terminal"), "redirect it, or use --save FILE")
	}
	if err != nil {
		return fs.misused(err, s)
	}
	j.opts.Label, j.opts.Read.Explain = f.label, f.explain
	j.open.Reread = f.verify != nil && *f.verify

	t, err := j.scan(ctx)
	if err != nil {
		return s.fail(err)
	}
	defer t.close()
	status := f.saveSnapshot(t, s)
	status = max(status, f.check(ctx, t, s))
	if f.explain {
		explain(t.tally.Stats(), s)
	}
	t.warn(s)
	if f.save != ingest.Stdin {
		status = max(status, f.summarise(t, s))
	}
	return max(status, f.judge(t, s), t.status(ctx))
}

func (f *scanFlags) saveSnapshot(t *triage, s streams) int {
	var err error
	switch f.save {
	case "":
	case ingest.Stdin:
		err = t.tally.Save(s.out)
	default:
		if err = checkNotALog(f.save, t); err == nil {
			err = writeAtomically(f.save, t.tally.Save)
		}
	}
	if err != nil {
		return s.fail(fmt.Errorf("cannot save the snapshot to %s: %w", f.save, err))
	}
	return exitOK
}

// check runs the recompute if it was asked for, or is cheap and has a summary to show in.
func (f *scanFlags) check(ctx context.Context, t *triage, s streams) int {
	wanted := f.save != ingest.Stdin && t.cheapToRecompute()
	if f.verify != nil {
		wanted = *f.verify
	}
	if !wanted || ctx.Err() != nil {
		return exitOK
	}
	if err := t.recompute(ctx); err != nil && ctx.Err() == nil {
		return s.fail(fmt.Errorf("cannot verify: %w", err))
	}
	return exitOK
}

func (f *scanFlags) summarise(t *triage, s streams) int {
	opts := t.reportOptions()
	opts.Budget, opts.All, opts.Bucket = f.budget, f.all, f.bucket
	opts.Color, opts.Width = s.color(), s.width()
	err := report.Write(s.out, t.assess(), report.Format(*f.format), opts)
	if errors.Is(err, report.ErrBudget) {
		return s.fail(withHint(err, "raise --budget"))
	}
	return s.wrote(err)
}

// judge applies --fail-on.
func (f *scanFlags) judge(t *triage, s streams) int {
	if f.failOn == nil {
		return exitOK
	}
	var met int64
	for _, signature := range t.assess().Signatures {
		if signature.Severity >= *f.failOn {
			met++
		}
	}
	if met == 0 {
		// A silence or a slowdown has no signature.
		if slices.ContainsFunc(t.assess().Causes, func(c severity.Cause) bool { return c.Severity >= *f.failOn }) {
			s.warn("--fail-on %s is met by a service's silence, slowness or traces", f.failOn)
			return exitFinding
		}
		return exitOK
	}
	s.warn("--fail-on %s is met by %s", f.failOn, counted(met, "signature"))
	return exitFinding
}
