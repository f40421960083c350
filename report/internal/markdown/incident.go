package markdown

import (
	"slices"
	"strings"

	"github.com/logtriage/logtriage/ingest/redact"
	"github.com/logtriage/logtriage/report/internal/digest"
	"github.com/logtriage/logtriage/report/internal/phrase"
	"github.com/logtriage/logtriage/report/internal/quote"
	"github.com/logtriage/logtriage/report/internal/story"
	"github.com/logtriage/logtriage/report/internal/words"
)

// lineWidth holds a message with several wrapped errors whole.
const lineWidth = 300

// whatHappened names no class, so that the first one named is the cause.
func (w writer) whatHappened() {
	w.block("## What happened")
	if in := w.Incident; in != nil {
		text := "**" + w.State() + ":** " + quote.Prose(phrase.Headline(w.Findings)) + "."
		if hit := phrase.Hit(in, lineWidth); hit != "" {
			text += " " + quote.Prose(hit) + "."
		}
		w.block(text)
	} else {
		w.block(w.NoCause())
		w.list(allProse(w.WhyNoCause(w.sel)))
	}
	text := "The log holds " + strings.Join(w.Totals(), ", ")
	if window := story.Window(w.Period); window != "" {
		text += ", from " + window
	}
	w.block(strings.TrimSpace(text + ". " + w.Peak(w.Timeline(digest.Selection{}))))
	if flags := w.InForce(); flags != "" {
		w.block("Read with " + quote.Code(flags) + ".")
	}
}

func (w writer) causes() {
	if w.sel[digest.Causes] == 0 {
		return
	}
	c := &w.Causes[0]
	w.block("## Likely cause")
	w.block("With " + string(c.Confidence) + " confidence: " + quote.Prose(phrase.Summary(c)) + ".")
	chain, _ := w.Chain(w.sel)
	w.lines(chain)
	if why := story.Reasons(c); len(why) > 0 {
		w.block("Why: " + quote.Prose(strings.Join(why, "; ")) + ".")
	}
	if c.Trace != "" {
		w.block("An example is trace " + quote.Code(redact.Printable(c.Trace)) + ".")
	}
	var before []string
	for _, change := range w.Before(w.sel) {
		before = append(before, w.action(change))
	}
	if none := w.NoneBefore(); none != "" || before != nil {
		w.block(strings.TrimSpace("Changed shortly before: " + none))
		w.list(before)
	}
	if lines := w.Lines[:w.sel[digest.Lines]]; len(lines) > 0 {
		w.block("Other lines of the incident:")
		w.lines(lines)
	}
}

func (w writer) lines(lines []digest.Line) {
	var items []string
	for _, l := range lines {
		var item []string
		if !l.Time.IsZero() {
			item = append(item, "**"+w.Clock(l.Time)+"**")
		}
		if l.Service != "" {
			item = append(item, quote.Code(l.Service))
		}
		if l.Instance != "" && l.Instance != l.Service {
			item = append(item, "on "+quote.Code(redact.Printable(l.Instance)))
		}
		if !l.Measured && l.Count > 1 {
			item = append(item, words.Count(l.Count)+"x")
		}
		if item = append(item, w.message(l)+l.Scope()); l.Frame != "" {
			item = append(item, "at "+quote.Code(l.Frame))
		}
		if place := story.Place(l.Evidence); place != "" {
			item = append(item, "("+quote.Code(place)+")")
		}
		items = append(items, strings.Join(item, " "))
	}
	w.list(items)
}

func (w writer) message(l digest.Line) string {
	switch {
	case l.Measured:
		return quote.Prose(l.Message)
	case w.All:
		return quote.Code(l.Message + l.Fields)
	}
	return quote.Code(l.Text(lineWidth))
}

func (w writer) action(r digest.Rollout) string {
	l := digest.ChangeLine(r[0])
	item := "**" + w.Clock(l.Time) + "** " + quote.Prose(phrase.Action(r...))
	if l.Message != "" && !slices.ContainsFunc(r, w.InChain) {
		item += ": " + w.message(l)
	}
	return item
}

func (w writer) otherCauses() {
	for _, separate := range []bool{false, true} {
		var items []string
		for i := 1; i < w.sel[digest.Causes]; i++ {
			if c := &w.Causes[i]; c.Separate == separate {
				item := quote.Prose(phrase.Summary(c)+" ("+string(c.Confidence)+" confidence): "+phrase.Why(c)[0]) + "."
				if l := digest.LineOf(c.Chain[digest.LeadOf(c)]); !l.Measured {
					item += " " + w.message(l) + " (" + quote.Code(story.Place(l.Evidence)) + ")"
				}
				items = append(items, item)
			}
		}
		if len(items) > 0 {
			w.block(map[bool]string{true: "Other, lesser incidents:", false: "Other possible causes:"}[separate])
			w.list(items)
		}
	}
}
