package main

import (
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/logtriage/logtriage/ingest"
	"github.com/logtriage/logtriage/ingest/redact"
)

// warnings returns what the user should know of the reading. One may end in a line with a hint.
func (t *triage) warnings() []string {
	var warnings []string
	for _, p := range t.problems() {
		warning := redact.Printable(p.File + ": " + p.Message)
		if commandNamed(p.File) != nil {
			warning += fmt.Sprintf("\n%sa command comes before its flags: logtriage %s ...", hintPrefix, p.File)
		}
		warnings = append(warnings, warning)
	}
	stats := t.tally.Stats()
	if stats.Malformed > 0 {
		warnings = append(warnings, malformedWarning(stats))
	}
	if t.baseline != nil && t.baseline.Stats().Malformed > 0 {
		warnings = append(warnings, "baseline: "+malformedWarning(t.baseline.Stats()))
	}
	warnings = append(warnings, t.hints...)
	if stats.Interrupted {
		warnings = append(warnings, "interrupted: only what had been read is counted")
	}
	for _, reason := range t.disagreements {
		warnings = append(warnings, "the second read disagrees: "+reason)
	}
	return warnings
}

func (t *triage) warn(s streams) {
	for _, warning := range t.warnings() {
		s.say(warning)
	}
}

func malformedWarning(stats ingest.Stats) string {
	places := make([]string, len(stats.MalformedAt))
	for i, at := range stats.MalformedAt {
		places[i] = at.String()
	}
	if more := stats.Malformed - int64(len(places)); more > 0 {
		places = append(places, "and "+humanize.Comma(more)+" more")
	}
	return redact.Printable(counted(stats.Malformed, "malformed line") + ": " + strings.Join(places, ", "))
}

func counted(n int64, noun string) string {
	return humanize.Comma(n) + " " + english.PluralWord(int(n), noun, "")
}

// explain prints which key was taken for which role.
func explain(stats ingest.Stats, s streams) {
	table := tabwriter.NewWriter(s.err, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "ROLE\tKEY\tRECORDS")
	for _, use := range stats.Roles {
		key, _ := redact.Text(use.Key)
		fmt.Fprintf(table, "%s\t%s\t%s\n", use.Role, redact.Printable(key), humanize.Comma(use.Records))
	}
	_ = table.Flush() // there is nowhere left to report a failure of standard error
	if stats.Lines > 0 {
		fmt.Fprintf(s.err, "%.1f%% of %s took the fast path.\n", 100*float64(stats.FastPath)/float64(stats.Lines), counted(stats.Lines, "line"))
	}
}
