package watch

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
	"github.com/logtriage/logtriage/report/internal/story"
	"github.com/logtriage/logtriage/report/internal/words"
	"github.com/logtriage/logtriage/severity"
)

// A Screen is findings in words, for a view to lay out. Every string in it is one printable line.
type Screen struct {
	From, To time.Time // of the charts; zero if no record has a time
	Headline string    // "" without an incident
	Ongoing  bool
	Notes    []string // what limits the findings
	Services []Chart  // the most notable first
	Rows     []Row    // the causes, and then the signatures by rank
}

// A Chart is one service's errors over time.
type Chart struct {
	Name            string
	Records, Errors int64
	errors, all     aggregate.Series
}

// A Row is a cause or a signature.
type Row struct {
	Cause               bool
	ID, Severity, Trend string
	Confidence          string // of a cause
	Service, Text       string
	Count               int64
	Why                 []string

	chain      []Line // of a cause
	spare      []int  // indexes into chain, those that can best be spared first
	signatures []*severity.Signature
}

// A Line is a record, or a step of a cause's chain.
type Line struct {
	Time                 time.Time // zero if it has none
	Level                ingest.Level
	Service, Text, Place string
	Count                int64 // of a step
}

// NewScreen puts f into words, with charts that end at now.
func NewScreen(f *severity.Findings, now time.Time) *Screen {
	s := &Screen{From: f.Period.From, To: f.Period.To, Notes: phrase.Notes(f)}
	if !s.To.IsZero() && now.After(s.To) {
		s.To = now
	}
	if f.Incident != nil {
		s.Headline, s.Ongoing = phrase.Headline(f), f.Incident.Ongoing
	}
	for _, service := range f.Services {
		s.Services = append(s.Services, Chart{serviceName(service.Name), service.Records, service.Errors, service.ErrorSeries, service.Series})
	}
	for i := range f.Causes {
		s.Rows = append(s.Rows, causeRow(&f.Causes[i]))
	}
	for _, sig := range f.Signatures {
		row := Row{ID: sig.ID, Severity: sig.Severity.String(), Trend: string(sig.Trend), Count: sig.Count, Text: sig.Template, Why: phrase.History(sig), signatures: []*severity.Signature{sig}}
		if !strings.Contains(sig.Template, sig.Class) {
			row.Text = sig.Class + ": " + sig.Template
		}
		var services []string
		for _, stream := range sig.Streams {
			services = append(services, serviceName(stream.Service))
		}
		row.Service = strings.Join(services, ",")
		s.Rows = append(s.Rows, row)
	}
	return s
}

func serviceName(name string) string { return cmp.Or(redact.Printable(name), "-") }

func causeRow(c *severity.Cause) Row {
	row := Row{Cause: true, ID: c.ID, Severity: c.Severity.String(), Confidence: string(c.Confidence), Service: serviceName(c.Service), Text: phrase.Summary(c), Why: story.Reasons(c)}
	for i, step := range c.Chain {
		l := digest.LineOf(step)
		if l.Measured {
			l.Count = 0 // its sentence has the numbers
		}
		row.chain = append(row.chain, Line{step.Time, step.Level, serviceName(step.Service), words.Trim(l.Message, 0) + l.Fields, place(step.Evidence), l.Count})
		if i != digest.LeadOf(c) {
			row.spare = slices.Insert(row.spare, 0, i)
		}
		for _, sig := range step.Signatures {
			if !slices.Contains(row.signatures, sig) {
				row.signatures, row.Count = append(row.signatures, sig), row.Count+sig.Count
			}
		}
	}
	remark := func(i int) int { return map[bool]int{true: 1}[c.Chain[i].Kind == severity.Remark] }
	slices.SortStableFunc(row.spare, func(a, b int) int { return remark(b) - remark(a) })
	return row
}

// Chain returns at most so many steps of a cause's chain. The one that shows the cause itself is the last to go.
func (r *Row) Chain(most int) (steps []Line) {
	if most < 1 {
		return nil
	}
	dropped := r.spare[:max(0, len(r.chain)-most)]
	for i, step := range r.chain {
		if !slices.Contains(dropped, i) {
			steps = append(steps, step)
		}
	}
	return steps
}

func place(p ingest.Place) string {
	if p.File == "" {
		return ""
	}
	return redact.Printable(p.String())
}

// Records returns those of a row's records that the window keeps as samples, in time order.
func (r *Row) Records() []Line {
	var lines []Line
	for _, sig := range r.signatures {
		for _, stream := range sig.Streams {
			for i := range stream.Samples {
				lines = append(lines, sampleLine(stream, &stream.Samples[i]))
			}
		}
	}
	slices.SortStableFunc(lines, func(a, b Line) int { return a.Time.Compare(b.Time) })
	return lines
}

func sampleLine(stream *aggregate.Stream, s *aggregate.Sample) Line {
	text := []string{s.Message}
	if s.Duration >= 0 {
		text = append(text, words.Millis(s.Duration))
	}
	if s.Instance != "" && s.Instance != stream.Service {
		text = append(text, "instance="+s.Instance)
	}
	for _, f := range slices.Concat(s.Fields, []ingest.Field{{Key: "trace", Value: s.Trace}, {Key: "frame", Value: s.Frame}}) {
		if f.Value != "" {
			text = append(text, fmt.Sprintf("%s=%s", f.Key, f.Value))
		}
	}
	line := Line{Level: stream.Signature.Level, Service: serviceName(stream.Service), Text: redact.Printable(strings.Join(text, " ")), Place: place(s.Place)}
	if s.Time != ingest.NoTime {
		line.Time = time.Unix(0, s.Time).UTC()
	}
	return line
}

// Columns spreads a service's errors over n equal spans of the screen's time. It is negative where the service logged nothing.
func (s *Screen) Columns(c Chart, n int) []float64 {
	errors, all := s.spread(c.errors, n), s.spread(c.all, n)
	for i := range errors {
		if all[i] == 0 {
			errors[i] = -1
		}
	}
	return errors
}

func (s *Screen) spread(series aggregate.Series, n int) []float64 {
	columns := make([]float64, n)
	from, perSecond := s.From.Unix(), float64(n)/float64(s.To.Unix()+1-s.From.Unix())
	for _, b := range series.Buckets {
		left, right := float64(b.First-from)*perSecond, float64(b.Last+1-from)*perSecond
		for i := max(int(left), 0); i < n && float64(i) < right; i++ {
			columns[i] += float64(b.Count) * (min(right, float64(i+1)) - max(left, float64(i))) / (right - left)
		}
	}
	return columns
}
