// Package text writes the report for a terminal: the answer, then the evidence, then the next command.
package text

import (
	"bufio"
	"cmp"
	"fmt"
	"strings"

	"github.com/logtriage/logtriage/ingest/redact"
	"github.com/logtriage/logtriage/report/internal/digest"
	"github.com/logtriage/logtriage/report/internal/phrase"
	"github.com/logtriage/logtriage/report/internal/story"
	"github.com/logtriage/logtriage/report/internal/words"
	"github.com/logtriage/logtriage/severity"
)

const (
	// With the cause above it, about one screen.
	usualSignatures = 20
	// Later causes are alternatives, and get only their strongest reasons.
	laterReasons = 2
)

// A writer writes one selection of a digest.
type writer struct {
	sheet
	story.Story
	sel digest.Selection
}

// Write writes the report. Colour sequences count towards a budget.
func Write(out *bufio.Writer, d *digest.Digest, style Style) error {
	style.Width = max(leastWidth, cmp.Or(style.Width, defaultWidth))
	s := story.Story{Digest: d}
	write := func(out *bufio.Writer, sel digest.Selection) { writer{sheet{out, style}, s, sel}.report() }
	sel, err := s.Choose(usualSignatures, digest.Sizer(write))
	if err == nil {
		write(out, sel)
	}
	return err
}

func (w writer) report() {
	listed, _ := w.Listed(w.sel)
	w.header()
	w.causes()
	w.events()
	w.signatures(listed)
	omittedClasses := w.classes(listed)
	w.services()
	w.breakdown()
	w.baseline()
	w.histogram()
	w.footer(omittedClasses)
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

func (w writer) causes() {
	if len(w.Causes) == 0 {
		w.heading(w.NoCause())
	}
	for _, note := range w.WhyNoCause(w.sel) {
		w.paragraph("  - ", "", note)
	}
	for i, c := range w.Causes[:w.sel[digest.Causes]] {
		switch i {
		case 0:
			w.firstCause(c)
			continue
		case 1:
			w.heading("Other possible causes")
		}
		why := phrase.Why(&c)
		if !w.All {
			why = why[:min(len(why), laterReasons)]
		}
		name := w.name(c.Signature, c.Service)
		w.paragraph(fmt.Sprintf("  %d. ", i+1), "", name+" ("+string(c.Confidence)+" confidence)")
		const hanging = "     "
		room := w.Width - len(hanging)
		for _, line := range words.Wrap(strings.Join(why, "; "), room, room, w.lines(laterReasons)) {
			w.line(hanging + line)
		}
		w.evidence(hanging, c)
	}
}

func (w writer) firstCause(c severity.Cause) {
	w.heading("Likely cause (" + string(c.Confidence) + " confidence)")
	if s := c.Signature; s != nil {
		w.paragraph("  ", boldRed, within(w.ShortID(s)+" "+cmp.Or(s.Class, s.Level.String()), c.Service))
		w.paragraph("  ", "", s.Template)
	} else {
		w.paragraph("  ", boldRed, w.name(nil, c.Service))
	}
	for _, reason := range phrase.Why(&c) {
		w.paragraph("  - ", "", reason)
	}
	if course := w.Course(c); course != "" {
		w.paragraph("  ", "", course)
	}
	w.evidence("  ", c)
}

// evidence is never wrapped, so that it can be copied.
func (w writer) evidence(margin string, c severity.Cause) {
	place, trace := story.Place(c.Evidence), redact.Printable(c.Trace)
	var lines []string
	if place != "" {
		lines = append(lines, "Evidence: "+w.paint(cyan, place))
	}
	if trace != "" {
		lines = append(lines, "Trace: "+w.paint(cyan, trace))
	}
	if words.Width(margin+"Evidence: "+place+gap+"Trace: "+trace) <= w.Width && lines != nil {
		lines = []string{strings.Join(lines, gap)}
	}
	for _, line := range lines {
		w.line(margin + line)
	}
}

// A template standing for a missing class is cut to leave room for its service.
const nameWidth = 50

// name tells a signature in a service, or the service alone, in a few words.
func (w writer) name(s *severity.Signature, service string) string {
	if s == nil {
		return cmp.Or(service, "the whole log")
	}
	return within(w.ShortID(s)+" "+cmp.Or(s.Class, words.Clip(s.Template, nameWidth)), service)
}

func within(what, service string) string {
	if service == "" {
		return what
	}
	return what + " in " + service
}

func (w writer) events() {
	if w.sel[digest.Events] == 0 {
		return
	}
	w.heading("Timeline")
	t := newTable("ll")
	for _, e := range w.ListedEvents(w.sel) {
		what := strings.TrimSuffix(w.name(e.Signature, e.Service)+": "+phrase.Detail(e), ": ")
		t.add(cell{text: w.Clock(e.Time)}, cell{story.Verb(e), yellow}, cell{text: what})
	}
	w.table(t, unlimited)
}

func (w writer) footer(omittedClasses int) {
	caveats, account, next := w.Caveats(w.sel), w.Account(w.sel, omittedClasses), w.Next()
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
