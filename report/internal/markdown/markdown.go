// Package markdown writes the report to paste into an incident channel.
package markdown

import (
	"bufio"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/logtriage/logtriage/report/internal/digest"
	"github.com/logtriage/logtriage/report/internal/phrase"
	"github.com/logtriage/logtriage/report/internal/quote"
	"github.com/logtriage/logtriage/report/internal/show"
	"github.com/logtriage/logtriage/report/internal/story"
	"github.com/logtriage/logtriage/report/internal/words"
	"github.com/logtriage/logtriage/severity"
)

const (
	// The table of classes already covers the rest.
	usualSignatures = 10
	// Wider templates make a chat client's tables unreadable.
	templateWidth = 120
	// A template standing for a missing class in a sentence.
	nameWidth = 60
)

// A writer writes one selection of a digest. All log text goes through package quote.
type writer struct {
	out *bufio.Writer
	story.Story
	sel digest.Selection
}

// Write writes the report.
func Write(out *bufio.Writer, d *digest.Digest) error {
	s := story.Story{Digest: d}
	write := func(out *bufio.Writer, sel digest.Selection) { writer{out, s, sel}.report() }
	sel, err := s.Choose(usualSignatures, digest.Sizer(write))
	if err == nil {
		write(out, sel)
	}
	return err
}

// WriteRecord writes one record under its place.
func WriteRecord(out *bufio.Writer, r show.Record) {
	context := ""
	if r.IsContext {
		context = " (context)"
	}
	fmt.Fprintf(out, "At %s%s:\n\n%s\n\n", quote.Code(story.Place(r.Place)), context, quote.Fence(story.Lines(r.Raw)))
}

func (w writer) report() {
	fmt.Fprintln(w.out, "# Triage of", quote.Prose(w.Title()))
	for _, warning := range w.Warnings(w.sel) {
		w.block("> " + quote.Prose(warning))
	}
	w.whatHappened()
	w.causes()
	w.otherCauses()
	w.whoWasHit()
	w.timeline()
	w.classes()
	w.signatures()
	w.baseline()
	w.footer()
}

func allProse(texts []string) (items []string) {
	for _, text := range texts {
		items = append(items, quote.Prose(text))
	}
	return items
}

// block writes a heading or a paragraph.
func (w writer) block(text string) { fmt.Fprintf(w.out, "\n%s\n", text) }

func (w writer) list(items []string) {
	if len(items) > 0 {
		w.block("- " + strings.Join(items, "\n- "))
	}
}

// name tells a signature in a service, or the service alone.
func (w writer) name(s *severity.Signature, service string) string {
	switch {
	case s == nil && service == "":
		return "the whole log"
	case s == nil:
		return "service " + quote.Code(service)
	}
	name := quote.Code(cmp.Or(s.Class, words.Shorten(s.Template, nameWidth))) + " (" + quote.Code(w.ShortID(s)) + ")"
	if service != "" {
		name += " in " + quote.Code(service)
	}
	return name
}

func (w writer) timeline() {
	var items []string
	for _, m := range w.Moments(w.sel) {
		if m.Action != nil {
			items = append(items, w.action(m.Action))
			continue
		}
		e := m.Event
		item := "**" + w.Clock(e.Time) + "** " + w.name(e.Signature, e.Service) + " " + story.Verb(e)
		items = append(items, strings.TrimSuffix(item+": "+quote.Prose(phrase.Detail(e)+story.Alike(e)), ": "))
	}
	histogram := w.Bucket > 0 && len(w.Errors.Buckets) > 0
	if w.Period.Records == 0 || len(items) == 0 && !histogram {
		return
	}
	w.block("## Timeline")
	w.list(items)
	if histogram {
		w.histogram()
	}
}

func (w writer) footer() {
	if items := append(allProse(w.Caveats(w.sel)), w.AccountFor(slices.Concat(w.Rows(w.sel)), w.sel, w.Omitted(w.sel, digest.Classes))...); len(items) > 0 {
		w.block("## About these figures")
		w.list(items)
	}
	if next := w.Next(); next != "" {
		w.block("To see the records:")
		w.block(quote.Fence(next))
	}
}
