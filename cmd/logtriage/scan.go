package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"text/tabwriter"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/logtriage/logtriage/ingest"
	"github.com/logtriage/logtriage/ingest/redact"
	"github.com/logtriage/logtriage/report/triage"
	"github.com/logtriage/logtriage/severity"
)

const scanHelp = `logtriage turns gigabytes of logs into a short, checkable summary of what went wrong.

Usage:
  logtriage [scan] [flags] [INPUT...]
  logtriage COMMAND [flags] ...        (see logtriage COMMAND --help)

An INPUT is a log (compressed or not), a directory, an archive, a snapshot, or - for standard input.
It may be a store, read for the last hour unless --since says otherwise (S3 is read whole):
  k8s:NAMESPACE[/deploy/NAME]   journal:[UNIT]     'loki:{app="api"}'   s3://BUCKET/PREFIX
  opensearch:INDEXES            elastic:INDEXES    cloudwatch:GROUP

Commands:
%s
Examples:
  logtriage app.jsonl                              what went wrong, likeliest cause first
  logtriage k8s:shop                               the same for a namespace, with its events
  logtriage --since 30m /var/log/app/              the last half hour, against the time before it
  logtriage --baseline yesterday.jsonl.gz app.jsonl
  logtriage --by tenant --level error app.jsonl    who was hit
  logtriage --json --budget 4KiB app.jsonl         for a program or a model
  logtriage --fail-on high canary.jsonl            as a deploy check

Exit status: 0 done, 1 a finding, 2 bad usage or an input not read in full, 130 interrupted.
`

// scanFlags is the flags of scan.
type scanFlags struct {
	config  *triage.Config
	summary triage.Summary
	format  *string
	failOn  *severity.Severity // nil: never
	save    string
}

func (f *scanFlags) register(fs *flagSet) {
	f.config = new(triage.Config)
	f.format = fs.format("text", "json", "markdown", "html")
	fs.add(f.summary.Options())
	fs.add(f.config.ScanOptions())
	parsedVar(fs, &f.failOn, "fail-on", "exit 1 on a finding of `SEVERITY` or worse: critical, high, medium, low, info",
		func(name string) (*severity.Severity, error) {
			least, err := severity.ParseSeverity(name)
			return &least, err
		})
	fs.StringVar(&f.save, "save", "", "save a snapshot to `FILE`, or with - print it in place of the summary")
	fs.StringVar(&f.config.Label, "label", "", "call this source `NAME` in evidence (default with --save: the host name)")
	fs.BoolVar(&f.config.Explain, "explain", false, "say on standard error which key was taken for which role")
	fs.inputs(f.config)

	fs.checks = append(fs.checks, func() error {
		if fs.Changed("save") && f.save == "" {
			return errors.New("--save needs a file name, or -")
		}
		if f.save != "" && !fs.Changed("label") {
			f.config.Label, _ = os.Hostname() // a machine with no name gives no label
		}
		if f.save == ingest.Stdin && f.summary.Verify == nil {
			f.summary.Verify = new(false) // there is no summary to say so in
		}
		f.config.Reread = f.summary.Verify != nil && *f.summary.Verify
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
	if err := f.checkSave(s); err != nil {
		return s.fail(err)
	}
	session, status := fs.scan(ctx, f.config, fs.Args(), s)
	if session == nil {
		return status
	}
	defer session.Close()
	if err := f.saveSnapshot(ctx, session, s); err != nil {
		status = s.fail(err)
	}
	second, err := session.SecondRead(ctx, f.summary.Verify)
	if err != nil && ctx.Err() == nil {
		status = s.fail(err)
	}
	if f.config.Explain {
		explain(session.Stats(), s.err)
	}
	s.say(session.Warnings()...)
	if second != nil && !second.Agrees() {
		s.say(second.Disagreements...)
		status = max(status, exitFinding)
	}
	if f.save != ingest.Stdin {
		f.summary.Style = s.style(*f.format)
		status = max(status, s.wrote(s.writeWithin(f.summary.Budget, func(w io.Writer, budget int) error {
			f.summary.Budget = budget
			return session.Summarise(w, f.summary, second)
		})))
	}
	return max(status, f.judge(session, s), readingStatus(ctx, session))
}

func (f *scanFlags) checkSave(s streams) error {
	switch {
	case f.save == ingest.Stdin && isTerminal(s.out):
		return triage.WithHint(errors.New("a snapshot is binary, and the output is a terminal"), "redirect it, or use --save FILE")
	case f.save == ingest.Stdin || f.save == "":
		return nil
	}
	return triage.CheckSnapshotPath(f.save)
}

func (f *scanFlags) saveSnapshot(ctx context.Context, session *triage.Session, s streams) error {
	switch f.save {
	case "":
		return nil
	case ingest.Stdin:
		return session.WriteSnapshot(unguarded(s.out))
	}
	return session.SaveSnapshot(ctx, f.save)
}

// judge applies --fail-on.
func (f *scanFlags) judge(session *triage.Session, s streams) int {
	if f.failOn == nil {
		return exitOK
	}
	met, err := session.AsSevereAs(*f.failOn)
	if err != nil {
		return s.fail(fmt.Errorf("--fail-on %s cannot pass: %w", f.failOn, err))
	}
	if met == "" {
		return exitOK
	}
	s.warn("--fail-on %s is met by %s", f.failOn, met)
	return exitFinding
}

// explain prints which key was taken for which role.
func explain(stats ingest.Stats, w io.Writer) {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "ROLE\tKEY\tRECORDS")
	for _, use := range stats.Roles {
		key, _ := redact.Text(use.Key)
		fmt.Fprintf(table, "%s\t%s\t%s\n", use.Role, redact.Printable(key), humanize.Comma(use.Records))
	}
	_ = table.Flush() // there is nowhere left to report a failure of standard error
	if stats.Lines > 0 {
		fmt.Fprintf(w, "%.1f%% of %s %s took the fast path.\n", 100*float64(stats.FastPath)/float64(stats.Lines),
			humanize.Comma(stats.Lines), english.PluralWord(int(stats.Lines), "line", ""))
	}
}
