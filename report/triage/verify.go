package triage

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/logtriage/logtriage/ingest"
	"github.com/logtriage/logtriage/ingest/redact"
	"github.com/logtriage/logtriage/report/internal/verify"
)

type (
	// A Report is a JSON summary, or prose in text or Markdown.
	Report = verify.Report
	// A Verdict says whether a Report is true to the logs.
	Verdict = verify.Verdict
)

// ReadReport reads a report from the named file, or from stdin if the name is "-".
func ReadReport(ctx context.Context, name string, stdin io.Reader) (*Report, error) {
	source, done := ingest.OpenFile(ctx, name, stdin)
	defer done()
	claim, err := verify.Read(source)
	if errors.Is(err, verify.ErrNotReport) {
		return nil, WithHint(fmt.Errorf("%s: %w", name, err), "the report comes first: logtriage verify REPORT INPUT...")
	} else if err != nil {
		return nil, fmt.Errorf("cannot read the report %s: %w", name, err)
	}
	return claim, nil
}

// ParseReport reads a report from its text.
func ParseReport(text string) (*Report, error) { return verify.Read(strings.NewReader(text)) }

// Verify checks a report against the raw logs. It never approves on the strength of a part of them.
func (s *Session) Verify(ctx context.Context, claim *Report) (Verdict, error) {
	gate, err := s.openGate(ctx)
	if err != nil {
		return Verdict{}, err
	}
	verdict := gate.Check(claim)
	var unread []string
	for _, p := range s.Problems() {
		unread = append(unread, redact.Printable(fmt.Sprintf("%s was not read in full: %s", p.File, p.Message)))
	}
	verdict.Reasons = append(unread, verdict.Reasons...)
	return verdict, nil
}

// openGate makes the second read once, for any number of reports.
func (s *Session) openGate(ctx context.Context) (gate *verify.Gate, err error) {
	err = s.reread(ctx, func() error {
		if gate = s.gate; gate != nil {
			return nil
		}
		if err := s.cannotPass(); err != nil {
			return fmt.Errorf("cannot check a report: %w", err)
		}
		opts, erase := s.forSecondRead()
		defer erase()
		if gate, err = verify.NewGate(ctx, s.in, opts, s.Findings(), s.config.Baseline); err != nil {
			return err
		}
		if err := s.keepCounts(gate.Counts()); err != nil {
			return err
		}
		s.gate = gate
		return nil
	})
	return gate, err
}
