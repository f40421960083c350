package main

import (
	"context"
	"errors"

	"github.com/logtriage/logtriage/report/triage"
)

const narrateHelp = `Have a language model write the incident report, and print it only if verify approves it.

Usage:
  logtriage narrate (--llm-cmd CMD | --llm-url URL --model NAME) [flags] [INPUT...]

The model gets the summary and a few redacted samples, never the log. A rejected draft is asked for
afresh with each gap named. After the third, or if the model fails, narrate escalates: it prints the
reasons and the deterministic report. There is no default endpoint.

Examples:
  logtriage narrate --llm-url http://localhost:11434/v1 --model llama3.1 app.jsonl
  logtriage narrate --llm-cmd 'claude -p' --critic --journal run.json app.jsonl

Exit status: 0 approved, 1 escalated, 2 bad usage or an input not read in full, 130 interrupted.
`

// narrateFlags is the flags of narrate.
type narrateFlags struct {
	config  triage.Config
	models  modelFlags
	format  *string
	critic  bool
	journal string
}

func (f *narrateFlags) register(fs *flagSet) {
	f.models.register(fs)
	fs.BoolVar(&f.critic, "critic", false, "have the model score the approved report out of 10")
	fs.StringVar(&f.journal, "journal", "", "record the run's states, tokens and score in `FILE`, as JSON")
	f.format = fs.format("text", "markdown", "json")
	fs.inputs(&f.config)
}

func runNarrate(ctx context.Context, args []string, s streams) int {
	f := narrateFlags{config: triage.Config{Reread: true}}
	fs := newFlagSet("narrate", narrateHelp)
	f.register(fs)
	if status, done := fs.parse(args, s); done {
		return status
	}
	model, err := f.models.model()
	if err == nil && model == nil {
		err = triage.WithHint(errors.New("narrate needs a model: give --llm-cmd, or --llm-url with --model"), modelHint)
	}
	if err != nil {
		return fs.misused(err, s)
	}
	if f.journal != "" {
		if err := triage.CheckJournalPath(f.journal); err != nil {
			return s.fail(err)
		}
	}
	session, status := fs.scan(ctx, &f.config, fs.Args(), s)
	if session == nil {
		return status
	}
	defer session.Close()
	s.say(session.Warnings()...)
	return max(f.narrate(ctx, session, model, s), readingStatus(ctx, session))
}

func (f *narrateFlags) narrate(ctx context.Context, session *triage.Session, model *triage.Model, s streams) int {
	style := s.style(*f.format)
	narration, err := session.Narrate(ctx, model, f.critic, style)
	if err != nil && ctx.Err() != nil {
		return s.wrote(session.Summarise(s.out, triage.Summary{Style: style}, nil))
	} else if err != nil {
		return s.fail(err)
	}
	status := s.wrote(narration.Write(s.out))
	s.say(narration.Warnings()...)
	if !narration.Approved() {
		status = max(status, exitFinding)
	}
	if f.journal != "" {
		if err := narration.SaveJournal(f.journal); err != nil {
			return s.fail(err)
		}
	}
	return status
}
