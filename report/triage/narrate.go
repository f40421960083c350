package triage

import (
	"context"
	"fmt"
	"io"
	"regexp"

	"github.com/logtriage/logtriage/ingest/outfile"
	"github.com/logtriage/logtriage/report"
	"github.com/logtriage/logtriage/report/internal/model"
	"github.com/logtriage/logtriage/report/internal/narrate"
	"github.com/logtriage/logtriage/report/internal/words"
)

// A Model is a language model behind a command or an endpoint.
type Model = model.Model

// A Narration is how a model's attempt at the report ended.
type Narration struct {
	result *narrate.Result
	format report.Format
}

// Narrate has a model write the report, behind the check that Verify makes.
// With critic, the model then scores the approved report.
func (s *Session) Narrate(ctx context.Context, model *Model, critic bool, style Style) (*Narration, error) {
	gate, err := s.openGate(ctx)
	if err != nil {
		return nil, err
	}
	result := narrate.Run(ctx, s.Findings(), gate, narrate.Options{Model: model, Critic: critic, Summary: s.reportOptions(style)})
	return &Narration{result, style.Format}, nil
}

// Approved reports whether a draft passed the check.
func (n *Narration) Approved() bool { return n.result.Journal.State == narrate.Done }

// Write writes the approved report, or else the reasons and the summary.
func (n *Narration) Write(w io.Writer) error { return n.result.Write(w, n.format) }

// Warnings returns what the user should know of the attempt.
func (n *Narration) Warnings() (warnings []Warning) {
	add := func(text string) { warnings = append(warnings, Warning{Text: text}) }
	if n.result.ModelErr != nil {
		add(n.result.ModelErr.Error())
	}
	if score := n.result.Journal.Critic; score != nil {
		add(fmt.Sprintf("the critic scores the report %g/10", *score))
	}
	switch drafts := int64(len(n.result.Journal.Drafts)); {
	case n.Approved():
	case drafts > 0:
		add("escalated after " + words.Of(drafts, "rejected draft"))
	default:
		add("escalated with no draft")
	}
	return warnings
}

var journalFile = outfile.Kind{Name: "a journal", Is: func(start []byte) bool {
	return regexp.MustCompile(`^\{\s*"state":\s*"\w+",\s*"reentries":`).Match(start)
}}

// CheckJournalPath reports why SaveJournal would refuse path.
func CheckJournalPath(path string) error { return cannotSave("journal", path, journalFile.Check(path)) }

// SaveJournal records the attempt's states, tokens and score, as JSON.
func (n *Narration) SaveJournal(path string) error {
	return cannotSave("journal", path, journalFile.Write(path, n.result.Journal.Write))
}
