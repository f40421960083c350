// Package narrate has a language model write the incident report, behind a
// deterministic gate that can say no.
//
//	triage → root_cause → verify → report → done
//	              ↑__________|↓
//	                       escalate
//
// The model sees a summary and a few samples, never the log. A rejected draft
// is asked for afresh with each gap named, and is never shown.
package narrate

import (
	"context"
	"fmt"
	"strings"

	"github.com/logtriage/logtriage/ingest/redact"
	"github.com/logtriage/logtriage/report"
	"github.com/logtriage/logtriage/report/internal/model"
	"github.com/logtriage/logtriage/report/internal/verify"
	"github.com/logtriage/logtriage/severity"
)

// maxDrafts is where asking again stops paying: a model that has twice been told
// the right figures will not do better a third time.
const maxDrafts = 3

// A State is a step of a run.
type State string

// The states. A run ends in Done or Escalate.
const (
	Triage    State = "triage"     // the findings are checked and put into a prompt
	RootCause State = "root_cause" // the model writes a draft
	Verify    State = "verify"     // the gate judges it
	Report    State = "report"     // it is approved; the critic may score it
	Done      State = "done"
	Escalate  State = "escalate" // there is no approved draft: a person must look
)

// A Completer answers a prompt. *model.Model is one.
type Completer interface {
	Complete(ctx context.Context, prompt string) (model.Reply, error)
}

// Options say how to narrate.
type Options struct {
	Model   Completer
	Critic  bool           // have the model score the approved report
	Summary report.Options // how the scan was made, and how to print our own report
}

// A Result is how a run ended.
type Result struct {
	Journal Journal
	// Narrative is the approved draft, redacted and printable. It is empty unless
	// the run is Done.
	Narrative string
	// Reasons says why the run escalated: what the gate found wrong with the
	// last draft, and why there was no other.
	Reasons []string
	// ModelErr is why the model gave no draft, or no score.
	ModelErr error

	unchecked []string // of the last draft
	findings  *severity.Findings
	required  []*severity.Signature
	summary   report.Options
}

// A run is the machine between two states.
type run struct {
	Result
	gate  *verify.Gate
	opts  Options
	brief brief
	draft string // not yet approved
}

// Run narrates f. The gate must have been made from f; it is the only reader of
// the raw logs, however many drafts there are.
func Run(ctx context.Context, f *severity.Findings, gate *verify.Gate, opts Options) *Result {
	r := &run{Result: Result{findings: f, required: gate.Required(), summary: opts.Summary}, gate: gate, opts: opts}
	steps := map[State]func(context.Context) State{Triage: r.triage, RootCause: r.rootCause, Verify: r.verify, Report: r.report}
	for r.Journal.State = Triage; steps[r.Journal.State] != nil; {
		r.Journal.move(steps[r.Journal.State](ctx), &r.Result)
	}
	return &r.Result
}

func (r *run) triage(context.Context) State {
	for _, reason := range r.gate.Counts().Check(r.findings.Period) {
		r.Reasons = append(r.Reasons, "the second read disagrees: "+reason)
	}
	r.summary.Verified = new(len(r.Reasons) == 0)
	var err error
	if r.brief, err = newBrief(r.findings, r.summary); err != nil {
		r.Reasons = append(r.Reasons, err.Error())
	}
	if len(r.Reasons) > 0 {
		return Escalate
	}
	return RootCause
}

func (r *run) rootCause(ctx context.Context) State {
	reply, err := r.ask(ctx, r.brief.draftPrompt(r.Reasons))
	if err != nil {
		r.ModelErr, r.Reasons = err, append(r.Reasons, err.Error())
		return Escalate
	}
	r.draft = printableLines(reply.Text)
	r.Journal.Drafts = append(r.Journal.Drafts, Draft{Tokens: reply.Tokens})
	return Verify
}

func (r *run) verify(context.Context) State {
	verdict := r.gate.CheckProse(r.draft)
	if printed := inert(r.draft); verdict.Approved() && printed != r.draft {
		verdict = r.gate.CheckProse(printed) // which shows what the draft had hidden
	}
	r.Reasons, r.unchecked = verdict.Reasons, verdict.Unchecked
	r.Journal.judged(verdict)
	switch {
	case verdict.Approved():
		return Report
	case len(r.Journal.Drafts) == maxDrafts:
		return Escalate
	}
	return RootCause
}

func (r *run) report(ctx context.Context) State {
	r.Narrative, _ = redact.Text(inert(r.draft))
	if !r.opts.Critic {
		return Done
	}
	reply, err := r.ask(ctx, r.brief.criticPrompt(r.Narrative))
	if err == nil {
		r.Journal.Critic, err = parseScore(reply.Text)
	}
	if err != nil {
		r.ModelErr = fmt.Errorf("no score from the critic: %w", err)
	}
	return Done
}

func (r *run) ask(ctx context.Context, prompt string) (model.Reply, error) {
	reply, err := r.opts.Model.Complete(ctx, prompt)
	r.Journal.Tokens += reply.Tokens
	r.Journal.TokensEstimated = r.Journal.TokensEstimated || reply.Estimated
	return reply, err
}

// printableLines keeps the lines and the indentation of text, and nothing else
// that a terminal would obey.
func printableLines(text string) string {
	lines := strings.Split(strings.NewReplacer("\r\n", "\n", "\t", "    ").Replace(text), "\n")
	for i, line := range lines {
		lines[i] = redact.Printable(line)
	}
	return strings.Join(lines, "\n")
}
