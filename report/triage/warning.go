package triage

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/logtriage/logtriage/ingest"
	"github.com/logtriage/logtriage/ingest/source"
	"github.com/logtriage/logtriage/report/internal/words"
)

// A Warning is something that the user should know, with the likely fix if there
// is one. It may hold file names and log text that are not yet printable.
type Warning struct {
	Text, Hint string
	File       string // the input that could not be read, if that is what it says
}

// WithHint adds the likely fix to err.
func WithHint(err error, format string, args ...any) error {
	return source.WithHint(err, format, args...)
}

// HasHint reports whether err comes with a likely fix.
func HasHint(err error) bool { return WarningOf(err).Hint != "" }

// WarningOf returns what err says, and its hint.
func WarningOf(err error) Warning {
	h, _ := errors.AsType[source.Hinted](err)
	return Warning{Text: err.Error(), Hint: h.Hint}
}

// Warnings returns what the user should know of the scan.
func (s *Session) Warnings() []Warning {
	var warnings []Warning
	for _, p := range s.Problems() {
		warnings = append(warnings, Warning{Text: p.File + ": " + p.Message, Hint: p.Hint, File: p.File})
	}
	if copies := slices.Concat(s.Stats().Copies, s.baselineStats().Copies); len(copies) > 0 {
		warnings = append(warnings, Warning{Text: "counted once: " + andMore(copies[0].File+" is a copy of the start of "+copies[0].Of, len(copies)-1)})
	}
	if s.Stats().Malformed > 0 {
		warnings = append(warnings, Warning{Text: malformed(s.Stats())})
	}
	if s.baselineStats().Malformed > 0 {
		warnings = append(warnings, Warning{Text: "baseline: " + malformed(s.baselineStats())})
	}
	warnings = append(warnings, s.warnings...)
	warnings = append(warnings, s.misreadings.warnings(ingest.NewDescriber(s.opts.Read))...)
	for _, text := range s.tally.Warnings() {
		warnings = append(warnings, Warning{Text: text})
	}
	if s.Stats().Interrupted {
		return append(warnings, Warning{Text: "interrupted: only what had been read is counted"})
	}
	if err := s.unexamined(); err == nil {
		warnings = append(warnings, s.absentServices()...)
	} else if !s.ReadNothing() {
		warnings = append(warnings, WarningOf(err))
	}
	return warnings
}

func andMore(first string, more int) string {
	if more == 0 {
		return first
	}
	return fmt.Sprintf("%s and %d more", first, more)
}

func malformed(stats ingest.Stats) string {
	places := make([]string, len(stats.MalformedAt))
	for i, at := range stats.MalformedAt {
		places[i] = at.String()
	}
	if more := stats.Malformed - int64(len(places)); more > 0 {
		places = append(places, "and "+words.Count(more)+" more")
	}
	return words.Of(stats.Malformed, "malformed line") + ": " + strings.Join(places, ", ")
}
