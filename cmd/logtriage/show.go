package main

import (
	"bufio"
	"cmp"
	"context"
	"fmt"

	"github.com/logtriage/logtriage/aggregate"
	"github.com/logtriage/logtriage/report"
	engine "github.com/logtriage/logtriage/report/triage"
)

const showHelp = `Print the records behind a signature, class or trace; with none of those, every record.

Usage:
  logtriage show [flags] [INPUT...]

Give it the inputs and flags that scan had, so that signatures have the same ids.
A trace is shown whole, in time order, and the rest in input order.

Examples:
  logtriage show --signature 3f9a1c app.jsonl
  logtriage show --class PaymentTimeout --tail --limit 5 --context 2 app.jsonl
  logtriage show --trace 4bf92f3577b34da6a3ce929d0e0e4736 /var/log/app/
  logtriage show --json --limit 0 --where tenant=t-481 app.jsonl | jq -r .message
`

// defaultShown is about a screenful.
const defaultShown = 20

func registerQuery(fs *flagSet, q *engine.Query) {
	fs.StringVar(&q.Signature, "signature", "", "the signature's `ID`, or a unique prefix of six digits or more")
	fs.StringVar(&q.Class, "class", "", "the error class's `NAME`")
	fs.StringVar(&q.Trace, "trace", "", "the trace or request `ID`")
	parsedVar(fs, &q.Limit, "limit", "show at most `N` records, or all with 0 (default 20; all of a trace)", atLeast(0))
	fs.BoolVar(&q.Tail, "tail", false, "show the last records instead of the first")
	parsedVar(fs, &q.Offset, "offset", "skip `N` records first", atLeast(0))
	parsedVar(fs, &q.Context, "context", "also show `N` records before and after each", atLeast(0))
	fs.BoolVar(&q.Full, "full", false, "do not clip long values")
	fs.checks = append(fs.checks, func() error {
		if !fs.Changed("limit") && q.Trace == "" {
			q.Limit = defaultShown
		}
		return nil
	})
}

func runShow(ctx context.Context, args []string, s streams) int {
	var (
		query engine.Query
		flags inputFlags
	)
	fs := newFlagSet("show", showHelp)
	registerQuery(fs, &query)
	format := fs.format("text", "json")
	flags.register(fs)
	if status, done := fs.parse(args, s); done {
		return status
	}
	t, status := flags.scanToReread(ctx, fs, fs.Args(), s)
	if t == nil {
		return status
	}
	defer t.close()
	t.warn(s)
	if ctx.Err() != nil {
		return exitInterrupted
	}
	return max(printRecords(ctx, t, query, report.Format(*format), s), t.status(ctx))
}

func printRecords(ctx context.Context, t *triage, query engine.Query, format report.Format, s streams) int {
	if t.tally.HasSnapshots() {
		return s.fail(errNoRawRecords)
	}
	now, _ := aggregate.Group(t.tally, t.baseline)
	out, color := bufio.NewWriter(s.out), s.color()
	var (
		shown    int64
		writeErr error
	)
	matched, err := engine.Show(ctx, t.in, now, t.opts, query, func(r engine.Record) error {
		if !r.IsContext {
			shown++
		}
		writeErr = report.WriteShown(out, r, format, color)
		return writeErr
	})
	if writeErr = cmp.Or(writeErr, out.Flush()); writeErr != nil {
		return s.wrote(writeErr)
	}
	if ctx.Err() != nil {
		return exitInterrupted
	}
	if err != nil {
		return s.fail(err)
	}
	fmt.Fprintf(s.err, "%d of %d shown\n", shown, matched)
	return exitOK
}
