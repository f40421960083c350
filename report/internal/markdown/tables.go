package markdown

import (
	"fmt"
	"strings"

	"github.com/logtriage/logtriage/aggregate"
	"github.com/logtriage/logtriage/ingest/redact"
	"github.com/logtriage/logtriage/report/internal/digest"
	"github.com/logtriage/logtriage/report/internal/quote"
	"github.com/logtriage/logtriage/report/internal/story"
	"github.com/logtriage/logtriage/report/internal/words"
)

// table starts a table; align has an l or an r for each heading.
func (w writer) table(align string, headings ...string) {
	fmt.Fprintln(w.out)
	w.row(headings...)
	fmt.Fprintln(w.out, "|"+strings.NewReplacer("l", "---|", "r", "--:|").Replace(align))
}

func (w writer) row(cells ...string) { fmt.Fprintln(w.out, "|", strings.Join(cells, " | "), "|") }

// cell quotes log text, leaving an empty cell empty.
func cell(s string) string {
	if s == "" {
		return ""
	}
	return quote.Cell(s)
}

func (w writer) template(t string) string {
	if !w.All {
		t = words.Shorten(t, templateWidth)
	}
	return cell(t)
}

func (w writer) whoWasHit() {
	var focused []string
	for _, c := range w.Causes[:min(w.sel[digest.Causes], 1)] {
		if f := c.Focus; f != nil {
			focused = append(focused, w.name(c.Signature, c.Service)+" is concentrated on "+quote.Code(f.Field+"="+f.Value)+": "+story.Share(f))
		}
	}
	if len(focused) == 0 && w.sel[digest.Services] == 0 && w.Period.By == nil {
		return
	}
	w.block("## Who was hit")
	w.list(focused)
	w.services()
	w.breakdown()
}

func (w writer) services() {
	services := w.Services[:w.sel[digest.Services]]
	if len(services) == 0 {
		return
	}
	align, headings := "lrrrlrr", []string{"Service", "Records", "Errors", "Errors/min", "Trend", "p50", "p99"}
	if !story.HasDurations(services) {
		align = align[:len(align)-2]
	}
	w.table(align, headings[:len(align)]...)
	for _, s := range services {
		p50, p99 := story.Durations(s.Duration)
		w.row([]string{
			cell(story.Service(s.Name)), words.Count(s.Records), words.Count(s.Errors), w.Rate(s.ErrorsPerMinute),
			string(s.Trend), p50, p99,
		}[:len(align)]...)
	}
}

func (w writer) breakdown() {
	by := w.Period.By
	if by == nil {
		return
	}
	w.block("By " + quote.Code(story.Key(by)) + ": " + w.Hit() + ".")
	if w.sel[digest.Values] == 0 {
		return
	}
	w.table("lrr", "Value", "Records", "Errors")
	for _, v := range by.Values[:w.sel[digest.Values]] {
		w.row(cell(redact.Printable(v.Value)), words.Count(v.Records), words.Count(v.Errors))
	}
	if others := w.OtherValues(w.sel); others.Records > 0 {
		w.row("all others", words.Count(others.Records), words.Count(others.Errors))
	}
}

// histogram shows errors over time, for a reader who asked for a bucket width.
func (w writer) histogram() {
	grid := w.Timeline(w.sel)
	if note := w.BucketNote(grid); note != "" {
		w.block(story.Sentence(note))
	}
	w.table("lr", "From", "Errors in "+words.Span(grid.Width))
	for i, n := range grid.Counts(w.Errors) {
		if n > 0 {
			w.row(w.Clock(grid.Start(i)), words.Count(n))
		}
	}
}

func (w writer) classes() {
	if w.sel[digest.Classes] == 0 {
		return
	}
	w.block("## Classes")
	w.table("lrrl", "Class", "Count", "Per minute", "Severity")
	for _, c := range w.Classes[:w.sel[digest.Classes]] {
		w.row(cell(c.Name), words.Count(c.Count), w.Rate(c.PerMinute), c.First.Severity.String())
	}
}

func (w writer) signatures() {
	listed, folded := w.Rows(w.sel)
	if len(listed) == 0 {
		return
	}
	templates := make([]string, len(listed))
	for i, s := range listed {
		if templates[i] = s.Template; !w.All {
			templates[i] = words.Trim(s.Template, templateWidth)
		}
	}
	if !w.All {
		templates = words.Contrast(templates, templateWidth)
	}
	w.block("## Signatures")
	w.table("lllrrll", "Severity", "ID", "Level", "Count", "Per minute", "Trend", "Class and template")
	for i, s := range listed {
		trend := string(s.Trend)
		if story.Unfinished(s) {
			trend += ", ongoing"
		}
		w.row(s.Severity.String(), cell(w.ShortID(s)), s.Level.String(), words.Count(s.Count), w.Rate(s.PerMinute), trend,
			strings.TrimSpace(cell(s.Class)+" "+w.template(templates[i])))
	}
	if len(folded) > 0 {
		w.block(story.Folded(folded))
	}
}

func (w writer) baseline() {
	if w.Baseline == nil {
		return
	}
	w.block("## Against the baseline")
	text := "The baseline holds " + w.BaselineSize() + "."
	if len(w.Changed)+len(w.Gone) == 0 {
		text += " No signature differs from it."
	}
	w.block(text)
	if w.sel[digest.Changed]+w.sel[digest.Gone] == 0 {
		return
	}
	about := func(s *aggregate.Signature) string {
		return strings.TrimSpace(cell(s.Class) + " " + w.template(s.Template))
	}
	w.table("llrrl", "Change", "ID", "Before", "Now", "Class and template")
	for _, s := range w.Changed[:w.sel[digest.Changed]] {
		w.row(story.Change(s.Baseline), cell(w.ShortID(s)), words.Count(s.Baseline.Count), words.Count(s.Count), about(s.Signature))
	}
	for _, s := range w.Gone[:w.sel[digest.Gone]] {
		w.row("gone", "", words.Count(s.Count), "0", about(s))
	}
}
