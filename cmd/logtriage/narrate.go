package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/logtriage/logtriage/ingest"
	"github.com/logtriage/logtriage/report"
	"github.com/logtriage/logtriage/report/narrate"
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
	inputs  inputFlags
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
	f.inputs.register(fs)
}

func runNarrate(ctx context.Context, args []string, s streams) int {
	var f narrateFlags
	fs := newFlagSet("narrate", narrateHelp)
	f.register(fs)
	if status, done := fs.parse(args, s); done {
		return status
	}
	model, err := f.models.model()
	if err == nil && model == nil {
		err = withHint(errors.New("narrate needs a model: give --llm-cmd, or --llm-url with --model"), modelHint)
	}
	if err != nil {
		return fs.misused(err, s)
	}
	t, status := f.inputs.scanToReread(ctx, fs, fs.Args(), s)
	if t == nil {
		return status
	}
	defer t.close()
	t.warn(s)
	return max(f.narrate(ctx, t, model, s), t.status(ctx))
}

func (f *narrateFlags) narrate(ctx context.Context, t *triage, model *narrate.Model, s streams) int {
	format, summary := report.Format(*f.format), t.reportOptions()
	summary.Color, summary.Width = s.color(), s.width()
	gate, err := t.gate(ctx)
	if ctx.Err() != nil {
		return s.wrote(report.Write(s.out, t.assess(), format, summary))
	} else if err != nil {
		return s.fail(err)
	}
	// Before the model is paid for, so that a wrong path costs nothing.
	journal, err := f.createJournal(t)
	if err != nil {
		return s.fail(fmt.Errorf("cannot write the journal: %w", err))
	}

	result := narrate.Run(ctx, t.assess(), gate, narrate.Options{Model: model, Critic: f.critic, Summary: summary})
	status := max(s.wrote(result.Write(s.out, format)), sayOutcome(result, s))
	if journal != nil {
		if err := errors.Join(result.Journal.Write(journal), journal.Close()); err != nil {
			return s.fail(fmt.Errorf("cannot write the journal: %w", err))
		}
	}
	return status
}

// createJournal returns nil if no journal was asked for.
func (f *narrateFlags) createJournal(t *triage) (*os.File, error) {
	if f.journal == "" {
		return nil, nil
	}
	if existing, err := os.Stat(f.journal); err == nil && existing.Mode().IsRegular() {
		for _, input := range slices.Concat(t.in.Files(), ingest.Open(t.baselines, t.open).Files()) {
			if input.Info != nil && os.SameFile(existing, input.Info) {
				return nil, fmt.Errorf("%s is one of the inputs", f.journal)
			}
		}
	}
	return os.Create(f.journal)
}

func sayOutcome(result *narrate.Result, s streams) int {
	if result.ModelErr != nil {
		s.warn("%v", result.ModelErr)
	}
	if score := result.Journal.Critic; score != nil {
		s.warn("the critic scores the report %g/10", *score)
	}
	if result.Journal.State == narrate.Done {
		return exitOK
	}
	if n := len(result.Journal.Drafts); n > 0 {
		s.warn("escalated after %s", counted(int64(n), "rejected draft"))
	} else {
		s.warn("escalated with no draft")
	}
	return exitFinding
}
