// Package text writes the report for a terminal: the answer, then the evidence, then the next command.
package text

import (
	"bufio"
	"cmp"
	"slices"
	"strings"

	"github.com/logtriage/logtriage/report/internal/digest"
	"github.com/logtriage/logtriage/report/internal/phrase"
	"github.com/logtriage/logtriage/report/internal/story"
	"github.com/logtriage/logtriage/report/internal/words"
	"github.com/logtriage/logtriage/severity"
)

const (
	// With the cause above it, about one screen.
	usualSignatures = 20
)

// A writer writes one selection of a digest.
type writer struct {
	sheet
	story.Story
	sel    digest.Selection
	fitted map[fitKey][]string
}

// Write writes the report. Colour sequences count towards a budget.
func Write(out *bufio.Writer, d *digest.Digest, style Style) error {
	style.Width = max(leastWidth, cmp.Or(style.Width, defaultWidth))
	s, fitted := story.Story{Digest: d}, map[fitKey][]string{}
	write := func(out *bufio.Writer, sel digest.Selection) { writer{sheet{out, style}, s, sel, fitted}.report() }
	sel, err := s.Choose(usualSignatures, digest.Sizer(write))
	if err == nil {
		write(out, sel)
	}
	return err
}

func (w writer) report() {
	rows, folded := w.Rows(w.sel)
	w.opening()
	w.events()
	w.signatures(rows, folded)
	omittedClasses := w.classes(rows)
	w.services()
	w.breakdown()
	w.baseline()
	w.histogram()
	w.footer(slices.Concat(rows, folded), omittedClasses)
}

func (w writer) header() {
	line, used := w.paint(bold, w.Title()), words.Width(w.Title())
	for _, item := range append(w.Totals(), story.Window(w.Period)) {
		if used += len(gap) + len(item); used > w.Width && item != "" {
			w.line(line)
			line, used = item, len(item)
		} else {
			line += gap + item
		}
	}
	w.line(line)
	if flags := w.InForce(); flags != "" {
		w.paragraph("With ", "", flags)
	}
	for _, warning := range w.Warnings(w.sel) {
		w.paragraph("", boldRed, warning)
	}
}

// A template standing for a missing class is cut to leave room for its service.
const nameWidth = 50

// name tells a signature in a service, or the service alone, in a few words.
func (w writer) name(s *severity.Signature, service string) string {
	if s == nil {
		return cmp.Or(service, "the whole log")
	}
	return within(w.ShortID(s)+" "+cmp.Or(s.Class, words.Shorten(s.Template, nameWidth)), service)
}

func within(what, service string) string {
	if service == "" {
		return what
	}
	return what + " in " + service
}

func (w writer) events() {
	moments := w.Moments(w.sel)
	if len(moments) == 0 {
		return
	}
	w.heading("Timeline")
	t := newTable("ll")
	for _, m := range moments {
		if c := m.Action; c != nil {
			t.add(cell{text: w.Clock(m.Time)}, cell{"change", cyan}, cell{text: w.action(c, 2*(w.Width-chainMargin))})
			continue
		}
		what := strings.TrimSuffix(w.name(m.Signature, cmp.Or(m.Of.Instance, m.Service))+": "+phrase.Detail(m.Event)+story.Alike(m.Event), ": ")
		t.add(cell{text: w.Clock(m.Time)}, cell{story.Verb(m.Event), yellow}, cell{text: what})
	}
	w.table(t, unlimited)
}

func (w writer) footer(shown []*severity.Signature, omittedClasses int) {
	caveats, account, next := w.Caveats(w.sel), w.AccountFor(shown, w.sel, omittedClasses), w.Next()
	if len(caveats)+len(account)+len(next) > 0 {
		w.line("")
	}
	for _, note := range caveats {
		w.paragraph("Note: ", "", note)
	}
	for _, sentence := range account {
		w.paragraph("", "", sentence)
	}
	if next != "" {
		w.line("Next: " + w.paint(cyan, next))
	}
}
