package main

import (
	"context"
	"errors"
	"slices"

	"github.com/logtriage/logtriage/ingest"
	"github.com/logtriage/logtriage/report/triage"
)

const verifyHelp = `Check a summary, or a report written by a person or a model, against the raw logs.

Usage:
  logtriage verify [flags] REPORT INPUT...

REPORT is a JSON summary, prose in text or Markdown, or - for standard input. A summary's options
apply, unless a flag replaces one. Prose is approved when it:
  1. names every class, once with its count in the same sentence, list item or table row;
  2. does the same, by id or template, for each classless error signature in the default summary,
     unless it is steady or the incident's;
  3. gives no false count, rate or time, the incident's start, end and failed requests included;
  4. cites no class, signature id or log line that does not exist;
  5. names or quotes a cause, or a critical signature, among the first three things that it names.
A last line, "unchecked:", counts the sentences with a figure that the logs cannot test.

Examples:
  logtriage verify summary.json app.jsonl
  logtriage verify --service checkout postmortem.md /var/log/app/
  logtriage --json app.jsonl | llm 'Write the incident report' | logtriage verify - app.jsonl

Exit status: 0 approved, 1 rejected, 2 bad usage or an input not read in full, 130 interrupted.
`

func runVerify(ctx context.Context, args []string, s streams) int {
	config := &triage.Config{Reread: true}
	fs := newFlagSet("verify", verifyHelp)
	format := fs.format("text", "json")
	fs.inputs(config)
	if status, done := fs.parse(args, s); done {
		return status
	}
	if fs.NArg() == 0 {
		return fs.misused(errors.New("verify needs a report, and the logs that it is about"), s)
	}
	name, inputs := fs.Arg(0), fs.Args()[1:]
	if name == ingest.Stdin && (len(inputs) == 0 || slices.Contains(slices.Concat(inputs, config.Baseline), ingest.Stdin)) {
		return fs.misused(errors.New("standard input cannot be both the report and the logs"), s)
	}
	claim, err := triage.ReadReport(ctx, name, s.in)
	if err != nil {
		return s.failUnlessInterrupted(ctx, err)
	}
	config.Inherit(claim)
	session, status := fs.scan(ctx, config, inputs, s)
	if session == nil {
		return status
	}
	defer session.Close()
	s.say(session.Warnings()...)
	verdict, err := session.Verify(ctx, claim)
	if err != nil {
		return s.failUnlessInterrupted(ctx, err)
	}
	status = readingStatus(ctx, session)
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
