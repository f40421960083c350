package triage

import (
	"cmp"
	"errors"
	"io"
	"slices"
	"time"

	"github.com/logtriage/logtriage/report"
	"github.com/logtriage/logtriage/report/internal/words"
	"github.com/logtriage/logtriage/severity"
)

// A Style says how to write a result.
type Style struct {
	Format report.Format
	Color  bool // text: for a terminal
	Width  int  // text: columns; 100 by default
}

// A Summary says what a summary is to hold.
type Summary struct {
	Style
	Budget int
	All    bool
	Bucket time.Duration
	Verify *bool // whether to make a second read; nil if it is cheap
}

// Options returns the options that set r.
func (r *Summary) Options() []Option {
	return []Option{
		parsedOption(&r.Budget, "budget", Integer, "write at most `SIZE` bytes, such as 4096", ParseSize),
		switchOption(&r.All, "all", "leave nothing out, and add time series to the JSON"),
		parsedOption(&r.Bucket, "bucket", Text, "the timeline's resolution, a `DURATION` such as 5m", ParseDuration),
		parsedOption(&r.Verify, "verify", Switch,
			"check all counts by a second read (the default for files of up to 256 MiB in all; else 2% is checked)", optional(parseSwitch)),
	}
}

// Summarise writes the summary. It says what the second read found, unless that is nil.
func (s *Session) Summarise(w io.Writer, r Summary, second *SecondRead) error {
	opts := s.reportOptions(r.Style)
	opts.Budget, opts.All, opts.Bucket = r.Budget, r.All, r.Bucket
	switch {
	case second == nil:
	case second.Share == 1 || !second.Agrees():
		opts.Verified = new(second.Agrees())
	default:
		opts.Rechecked = second.Share
	}
	err := report.Write(w, s.Findings(), r.Format, opts)
	if errors.Is(err, report.ErrBudget) {
		return WithHint(err, "raise --budget")
	}
	return err
}

// reportOptions returns what a summary must say about how it was made.
func (s *Session) reportOptions(style Style) report.Options {
	opts := report.Options{Flags: s.Flags(), Color: style.Color, Width: style.Width}
	if !s.tally.HasSnapshots() {
		opts.Inputs = s.config.Inputs
	}
	return opts
}

// AsSevereAs names the findings that are that severe or worse, or returns "".
// It fails if there are none only because the logs went unexamined.
func (s *Session) AsSevereAs(least severity.Severity) (string, error) {
	var signatures int64
	for _, signature := range s.Findings().Signatures {
		if signature.Severity >= least {
			signatures++
		}
	}
	switch {
	case signatures > 0:
		return words.Of(signatures, "signature"), nil
	case slices.ContainsFunc(s.Findings().Causes, func(c severity.Cause) bool { return c.Severity >= least }):
		return "a service's silence, slowness or traces", nil
	}
	return "", cmp.Or(s.cannotPass(), s.skippedErrors(), s.comparedWithItself())
}
