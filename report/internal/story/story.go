// Package story holds the sentences that the formats for people share, so that
// text, Markdown and the page say the same thing in the same words.
package story

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/logtriage/logtriage/aggregate"
	"github.com/logtriage/logtriage/ingest"
	"github.com/logtriage/logtriage/ingest/redact"
	"github.com/logtriage/logtriage/report/internal/digest"
	"github.com/logtriage/logtriage/report/internal/phrase"
	"github.com/logtriage/logtriage/report/internal/words"
	"github.com/logtriage/logtriage/severity"
)

// A Story tells a digest in words. Its strings are printable but not quoted:
// any of them may hold log text.
type Story struct{ *digest.Digest }

// Title names the input.
func (s Story) Title() string {
	if files := s.Period.Stats.Files; files != 1 || len(s.Signatures) == 0 {
		return words.Of(files, "file")
	}
	if file := s.Signatures[0].Evidence.File; file != stdin {
		return redact.Printable(file)
	}
	return "standard input"
}

// Totals lists how much of everything there is.
func (s Story) Totals() []string {
	totals := []string{words.Of(s.Period.Records, "record"), words.Of(s.ErrorCount(), "error")}
	if n := len(s.Classes); n > 0 {
		totals = append(totals, words.Of(n, "class"))
	}
	if n := s.NamedServices(); n > 0 {
		totals = append(totals, words.Of(n, "service"))
	}
	return totals
}

// NamedServices counts the services, leaving out the records that name none.
func (s Story) NamedServices() int {
	if slices.ContainsFunc(s.Services, func(v *severity.Service) bool { return v.Name == "" }) {
		return len(s.Services) - 1
	}
	return len(s.Services)
}

// Window says when a period's records were written, or returns "".
func Window(p *aggregate.Period) string {
	if p.To.IsZero() {
		return ""
	}
	from, to, clock := p.From.UTC(), p.To.UTC(), "15:04"
	if to.Sub(from) < time.Hour {
		clock = time.TimeOnly
	}
	end := clock
	switch {
	case from.Year() != to.Year():
		end = "Jan 2 2006 " + clock
	case from.YearDay() != to.YearDay():
		end = "Jan 2 " + clock
	}
	return from.Format("Jan 2 2006 "+clock) + " to " + to.Format(end) + " UTC"
}

// Clock writes a time in the window, with as much of the date as tells it from the others.
func (s Story) Clock(t time.Time) string {
	layout := time.TimeOnly
	switch span := s.Period.To.Sub(s.Period.From); {
	case span >= 300*24*time.Hour:
		layout = "Jan 2 2006 " + layout
	case span >= 20*time.Hour:
		layout = "Jan 2 " + layout
	}
	return t.UTC().Format(layout)
}

// Rate writes a rate per minute, or a dash where no record has a time.
func (s Story) Rate(perMinute float64) string {
	if !s.Timed() {
		return "-"
	}
	return words.Rate(perMinute)
}

// Place writes where a record stands, or returns "".
func Place(p ingest.Place) string {
	if p == (ingest.Place{}) {
		return ""
	}
	return redact.Printable(p.String())
}

// Service names a service in a table.
func Service(name string) string {
	if name == "" {
		return "(none)"
	}
	return name
}

// Course says when a cause began and whether it is over, or returns "".
func (s Story) Course(c severity.Cause) string {
	// What differs from the baseline throughout has no known start, and so no known end.
	if !s.Timed() || c.Signature == nil && c.Onset.IsZero() && !c.Ongoing {
		return ""
	}
	end := "over before the log ends"
	if c.Ongoing {
		end = "still going on when the log ends"
	}
	if c.Onset.IsZero() {
		return Sentence(end)
	}
	return "Began at " + s.Clock(c.Onset) + "; " + end + "."
}

// NoCause says what stands in place of an incident and its cause.
func (s Story) NoCause() string {
	switch {
	case s.Period.Records == 0 && s.Period.Filtered > 0:
		return "No record passed the filters."
	case s.Period.Records == 0:
		return "There are no records."
	case len(s.Notes) > 0 || !s.ReadInFull():
		return "No incident found."
	case s.ErrorCount() == 0:
		return "No incident, and no errors."
	}
	return "No incident: there are errors, but no harmful rise in them."
}

// State says whether the incident is over.
func (s Story) State() string {
	switch {
	case !s.Timed():
		return "Incident"
	case s.Incident.Ongoing:
		return "Incident, still going on"
	}
	return "Incident, now over"
}

// Reasons gives the reasons for a cause that its chain does not show already.
func Reasons(c *severity.Cause) []string {
	why := phrase.Why(c)
	if lead := c.Chain[digest.LeadOf(c)]; c.Lead.Kind == severity.Action || phrase.RepeatsMeasure(lead, c.Lead) {
		return why[1:]
	}
	return why
}

// Rows returns the signatures in sel that get a row. Unless everything was asked for, the
// incident has one row, its cause's; the rest of it is told as a story, and counted in folded.
func (s Story) Rows(sel digest.Selection) (rows, folded []*severity.Signature) {
	rows, _ = s.Listed(sel)
	if s.All || s.Incident == nil {
		return rows, nil
	}
	folds := func(sig *severity.Signature) bool { return s.OfIncident(sig) && sig != s.Causes[0].Signature }
	for _, sig := range s.Signatures {
		if folds(sig) {
			folded = append(folded, sig)
		}
	}
	return slices.DeleteFunc(rows, folds), folded
}

// Folded accounts for the signatures that Rows folded.
func Folded(folded []*severity.Signature) string {
	return "The incident above accounts for " + words.Of(len(folded), "more signature") + " (" + words.Of(records(folded), "record") + ")."
}

func records(signatures []*severity.Signature) (n int64) {
	for _, s := range signatures {
		n += s.Count
	}
	return n
}

// Peak says when errors were at their worst in a grid, or returns "".
func (s Story) Peak(g digest.Grid) string {
	counts := g.Counts(s.Errors)
	if len(counts) < 2 || slices.Max(counts) == 0 {
		return ""
	}
	most := slices.Max(counts)
	return fmt.Sprintf("Errors peaked at %s in the %s from %s.",
		words.Count(most), words.Span(g.Width), s.Clock(g.Start(slices.Index(counts, most))))
}

// Share says how strong a focus is, leaving the field and value to the caller.
func Share(f *severity.Focus) string {
	about := ""
	if f.Estimated {
		about = "an estimated "
	}
	return about + words.Percent(f.Share) + ", against " + words.Percent(f.OtherShare) + " of other records"
}

// Durations writes a median and a 99th percentile, with a tilde if they come from a sample.
func Durations(p *severity.Percentiles) (p50, p99 string) {
	if p == nil {
		return "", ""
	}
	about := ""
	if p.Estimated {
		about = "~"
	}
	return about + words.Millis(p.P50), about + words.Millis(p.P99)
}

// HasDurations reports whether any of the services has durations.
func HasDurations(services []*severity.Service) bool {
	return slices.ContainsFunc(services, func(s *severity.Service) bool { return s.Duration != nil })
}

// Change sets a signature against the baseline in a word or two.
func Change(c *severity.Comparison) string {
	if c.Count == 0 || c.Change == "same" {
		return c.Change
	}
	return c.Change + " ×" + words.Rate(c.Ratio)
}

// BaselineSize says what the baseline holds.
func (s Story) BaselineSize() string {
	return strings.TrimSuffix(words.Of(s.Baseline.Records, "record")+", "+Window(s.Baseline), ", ")
}

// Hit says how many values of the --by key had errors.
func (s Story) Hit() string {
	by, about := s.Period.By, ""
	if by.Rest.Records > 0 {
		about = "about "
	}
	hit := about + words.Count(by.Hit) + " of " + about + words.Of(by.Distinct, "value") + " had errors"
	if n := by.Missing.Records; n > 0 {
		hit += "; the key is missing from " + words.Of(n, "record")
	}
	return hit
}

// Sentence ends s with a full stop, and starts it with a capital. It is not for log text.
func Sentence(s string) string { return strings.ToUpper(s[:1]) + s[1:] + "." }

// Key returns the --by key.
func Key(by *aggregate.Breakdown) string { return redact.Printable(by.Key) }

// Lines makes text printable while keeping its line breaks.
func Lines(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = redact.Printable(strings.TrimSuffix(line, "\r"))
	}
	return strings.Join(lines, "\n")
}

// A Moment is an entry of a report's timeline: an event or, if Action is set, something done to the system.
type Moment struct {
	severity.Event
	Action digest.Rollout
}

// Before returns the few changes that matter most of those that were made shortly before the incident, in time order.
// It leaves out the one that is the cause, unless that went on to other instances.
func (s Story) Before(sel digest.Selection) []digest.Rollout {
	const most = 3 // the timeline has the others
	before := slices.DeleteFunc(s.Rollouts(sel), func(r digest.Rollout) bool { return !s.IsShortlyBefore(r[0]) || s.isCause(r) })
	before = before[:min(len(before), most)]
	slices.SortStableFunc(before, func(a, b digest.Rollout) int { return cmp.Compare(a[0].From, b[0].From) })
	return before
}

func (s Story) isCause(r digest.Rollout) bool {
	return len(r) == 1 && len(s.Causes) > 0 && r[0] == s.Causes[0].Lead
}

// NoneBefore says what stands in place of those changes, or returns "" if there are some or the log cannot tell.
func (s Story) NoneBefore() string {
	switch {
	case s.Incident.Standing || !s.Timed() || len(s.Before(s.Everything())) > 0:
		return ""
	case s.Causes[0].Lead.Kind == severity.Action:
		return "nothing else that the logs show"
	}
	return "nothing that the logs show"
}

// Moments returns the events in sel, and the changes that Before leaves, in time order.
func (s Story) Moments(sel digest.Selection) (moments []Moment) {
	before := s.Before(sel)
	for _, r := range s.Rollouts(sel) {
		if !s.isCause(r) && !slices.ContainsFunc(before, func(b digest.Rollout) bool { return b[0] == r[0] }) {
			moments = append(moments, Moment{severity.Event{Time: time.Unix(r[0].From, 0)}, r})
		}
	}
	for _, e := range s.ListedEvents(sel) {
		moments = append(moments, Moment{Event: e})
	}
	slices.SortStableFunc(moments, func(a, b Moment) int { return a.Time.Compare(b.Time) })
	return moments
}

// Alike follows an event's numbers, if they are of other signatures too.
func Alike(e severity.Event) string {
	if e.Signature != nil && len(e.Of.Streams) > 1 {
		return " (with " + words.Of(len(e.Of.Streams)-1, "similar signature") + ")"
	}
	return ""
}

// Verb tells an event's change so that it can follow its subject.
func Verb(e severity.Event) string {
	switch {
	case e.Change == "silent":
		return "fell silent"
	case e.Change == "rose" && e.Signature == nil: // what rises in a whole service is its durations
		return "slowed"
	case e.Change == "fell" && e.Signature == nil:
		return "recovered"
	}
	return e.Change
}

// Unfinished reports whether a signature changed and was still going on when the log ended.
func Unfinished(s *severity.Signature) bool {
	return s.Ongoing && s.Trend != severity.Steady && s.Trend != severity.Periodic
}
