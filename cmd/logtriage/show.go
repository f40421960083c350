package main

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"os"

	"github.com/logtriage/logtriage/report"
	"github.com/logtriage/logtriage/report/triage"
)

const showHelp = `Print the records behind a cause, signature, class or trace; with none of those, every record.

Usage:
  logtriage show [flags] [INPUT...]
  logtriage show [flags] FILE:LINE...

Give it the inputs and flags that scan had, so that the ids are the same.
A trace or a timeline is shown whole, in time order, and the rest in input order.

Examples:
  logtriage show --timeline --cause 9c41d7 /var/log/app/
  logtriage show --signature 3f9a1c app.jsonl
  logtriage show --context 5 api.log.gz:357
  logtriage show --timeline --since 02:26 --until 02:27 /var/log/app/
  logtriage show --class PaymentTimeout --tail --limit 5 --context 2 app.jsonl
  logtriage show --trace 4bf92f3577b34da6a3ce929d0e0e4736 /var/log/app/
  logtriage show --json --limit 0 --where tenant=t-481 app.jsonl | jq -r .message
`

func runShow(ctx context.Context, args []string, s streams) int {
	var query triage.Query
	config := &triage.Config{Reread: true}
	fs := newFlagSet("show", showHelp)
	fs.add(query.Options())
	format := fs.format("text", "json")
	fs.inputs(config)
	if status, done := fs.parse(args, s); done {
		return status
	}
	if query.Timeline && *format == "text" {
		*format, query.Brief = string(report.Timeline), true
	}
	inputs := query.TakePlaces(fs.Args(), func(path string) bool {
		_, err := os.Lstat(path)
		return err == nil
	})
	session, status := fs.scan(ctx, config, inputs, s)
	if session == nil {
		return status
	}
	defer session.Close()
	s.say(session.Warnings()...)
	if ctx.Err() != nil {
		return exitInterrupted
	}
	return max(printRecords(ctx, session, query, s.style(*format), s), readingStatus(ctx, session))
}

func printRecords(ctx context.Context, session *triage.Session, query triage.Query, style triage.Style, s streams) int {
	var (
		out      = bufio.NewWriter(s.out)
		shown    int64
		writeErr error
	)
	matched, err := session.Show(ctx, query, func(r triage.Record) error {
		if !r.IsContext {
			shown++
		}
		writeErr = report.WriteShown(out, r, style.Format, style.Color)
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
	if matched == 0 {
		s.say(session.NoMatch(query)...)
	}
	fmt.Fprintf(s.err, "%d of %d shown\n", shown, matched)
	return exitOK
}
