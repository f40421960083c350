package text

import (
	"bufio"
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/logtriage/logtriage/ingest/redact"
	"github.com/logtriage/logtriage/report/internal/digest"
	"github.com/logtriage/logtriage/report/internal/phrase"
	"github.com/logtriage/logtriage/report/internal/story"
	"github.com/logtriage/logtriage/report/internal/words"
)

const (
	// screenLines is the height of a terminal, in which the story must be told.
	screenLines = 24
	// mostLines holds nearly every real line whole.
	mostLines = 4
	// mostNameWidth keeps a pod's name from taking the room of the messages.
	mostNameWidth = 18
	// chainMargin is about what stands before a message in a row.
	chainMargin = 30
	// A later cause is an alternative, and gets so many lines for its own line and for its reasons.
	laterLines = 2
)

// A layout says how many lines the parts of the first screen may take.
type layout struct {
	steps   []int // each message of the chain
	reasons int
}

// opening writes the first screen, and then the rest of the incident.
func (w writer) opening() {
	if w.Incident == nil {
		w.header()
		w.heading(w.NoCause())
		for _, note := range w.WhyNoCause(w.sel) {
			w.paragraph("  - ", "", note)
		}
		return
	}
	var chain []digest.Line
	var lead int
	if w.sel[digest.Causes] > 0 {
		chain, lead = w.Chain(w.sel)
	}
	l := w.fit(chain, lead)
	cut := w.firstScreen(chain, lead, l)
	if lines := slices.Concat(cut, w.Lines[:w.sel[digest.Lines]]); len(lines) > 0 {
		w.heading(map[bool]string{true: "Lines cut above, and others of the incident", false: "Other lines of the incident"}[len(cut) > 0])
		w.quote(lines, slices.Repeat([]int{w.lines(mostLines)}, len(lines)), -1)
	}
	w.otherCauses()
}

// fit gives the first screen's spare lines to the cause's own line, then to the others in turn, and then to the reasons.
func (w writer) fit(chain []digest.Line, lead int) layout {
	if w.All {
		return layout{slices.Repeat([]int{unlimited}, len(chain)), unlimited}
	}
	l := layout{slices.Repeat([]int{1}, len(chain)), 1}
	grow := func(n *int, most int) {
		for ; *n < most; *n++ {
			var text bytes.Buffer
			trial := w
			trial.out = bufio.NewWriter(&text)
			*n++
			trial.firstScreen(chain, lead, l)
			*n--
			if _ = trial.out.Flush(); bytes.Count(text.Bytes(), []byte("\n")) > screenLines { // a buffer takes all
				return
			}
		}
	}
	if len(chain) > 0 {
		l.steps[lead] = 2
		grow(&l.steps[lead], mostLines)
	}
	for most := 2; most <= mostLines; most++ {
		for i := range chain {
			grow(&l.steps[i], most)
		}
		grow(&l.reasons, most)
	}
	return l
}

// firstScreen returns the lines of the chain that were cut short.
func (w writer) firstScreen(chain []digest.Line, lead int, l layout) (cut []digest.Line) {
	w.header()
	w.line("")
	w.paragraph("", boldRed, w.State()+": "+phrase.Headline(w.Findings))
	if hit := phrase.Hit(w.Incident, w.Width); hit != "" {
		w.paragraph("", "", hit)
	}
	w.line("")
	if len(chain) > 0 {
		c := &w.Causes[0]
		w.paragraph("", bold, "Likely cause ("+string(c.Confidence)+" confidence): "+phrase.Summary(c))
		cut = w.quote(chain, l.steps, lead)
		w.reasons(indent, story.Reasons(c), l.reasons)
		w.line("")
	}
	const changed = "Changed shortly before: "
	for i, c := range w.Before(w.sel) {
		start := strings.Repeat(" ", len(changed))
		if i == 0 {
			start = changed
		}
		start += w.Clock(digest.ChangeLine(c[0]).Time) + gap
		w.clipped(start, w.action(c, 2*(w.Width-len(start))), w.lines(2))
	}
	if none := w.NoneBefore(); none != "" {
		w.line(changed + none)
	}
	w.line("Next: " + w.paint(cyan, w.Next()))
	return cut
}

// action tells a change, with its line unless the chain has that.
func (w writer) action(r digest.Rollout, width int) string {
	text := phrase.Action(r...)
	if l := digest.ChangeLine(r[0]); l.Message != "" && !slices.ContainsFunc(r, w.InChain) {
		text += ": " + l.Text(w.lines(max(leastRoom, width*9/10-words.Width(text))))
	}
	return text
}

// clipped is paragraph, with a limit on the lines.
func (w writer) clipped(prefix, text string, lines int) {
	room := max(leastRoom, w.Width-len(prefix))
	for _, line := range words.Wrap(text, room, room, lines) {
		w.line(prefix + line)
		prefix = strings.Repeat(" ", len(prefix))
	}
}

// reasons writes as many whole reasons as fit in so many lines, and at least the first.
func (w writer) reasons(margin string, why []string, lines int) {
	margin += "Why: "
	room := w.Width - len(margin)
	for len(why) > 1 && len(words.Wrap(strings.Join(why, "; "), room, room, unlimited)) > lines {
		why = why[:len(why)-1]
	}
	if len(why) > 0 {
		w.paragraph(margin, "", strings.Join(why, "; "))
	}
}

// quote writes a row for each line, whose message may take so many lines of the screen. If there is a
// lead, the others have their place only where it takes no line of its own. It returns those that were cut short.
func (w writer) quote(lines []digest.Line, heights []int, lead int) (cut []digest.Line) {
	t, lines := newTable("llr"), slices.Clone(lines)
	for i, l := range lines {
		row := make([]cell, 3)
		if !l.Time.IsZero() {
			row[0].text = w.Clock(l.Time)
		}
		name := l.Service
		if strings.Contains(l.Instance, l.Service) && l.Instance != "" && words.Width(l.Instance) <= mostNameWidth {
			name = l.Instance
		} else if l.Measured && l.Instance != "" { // its numbers are not those of the whole service
			lines[i].Message = redact.Printable(l.Instance) + ": " + l.Message
		}
		if row[1] = (cell{words.Clip(name, mostNameWidth), bold}); !l.Measured && l.Count > 1 {
			row[2].text = words.Count(l.Count) + "x"
		}
		t.add(row...)
	}
	starts, width := w.columns(t)
	room, hanging := max(leastRoom, w.Width-len(indent)-width), indent+strings.Repeat(" ", width)
	frames := map[string]bool{"": true}
	for i, l := range lines {
		message := w.fitLine(l, room, heights[i])
		if !l.Measured && !slices.Equal(message, w.fitLine(l, room, mostLines)) &&
			!strings.Contains(strings.Join(message, " "), strings.Trim(words.Trim(l.Message, 0), "… ")) {
			cut = append(cut, l)
		}
		// The cause's own code is where to look; that of its callers only passed the failure on.
		if !frames[l.Frame] && (i == lead || lead >= 0 && len(frames) == 1 && l.Service == lines[lead].Service || w.All) {
			message, frames[l.Frame] = append(message, "at "+clipStart(l.Frame, room-len("at "))), true
		}
		place, last := story.Place(l.Evidence), len(message)-1
		switch pad := room - words.Width(message[last]) - words.Width(place); {
		case pad >= len(gap):
			message[last] += strings.Repeat(" ", pad) + w.paint(cyan, place)
			place = ""
		case i != lead && lead >= 0 && !w.All:
			place = ""
		}
		w.line(indent + starts[i] + message[0])
		for _, line := range message[1:] {
			w.line(hanging + line)
		}
		if place != "" {
			w.line(strings.Repeat(" ", max(len(indent), w.Width-words.Width(place))) + w.paint(cyan, place))
		}
	}
	return cut
}

type fitKey struct {
	message, fields     string
	measured            bool
	routes, room, lines int
}

// fitLine is wrapLine, remembered: laying out a screen tries each line many times.
func (w writer) fitLine(l digest.Line, room, lines int) []string {
	key := fitKey{l.Message, l.Fields, l.Measured, l.Routes, room, lines}
	if w.fitted[key] == nil {
		w.fitted[key] = wrapLine(l, room, lines)
	}
	return slices.Clone(w.fitted[key])
}

// wrapLine wraps l in so many lines, and shortens it no more than that takes.
func wrapLine(l digest.Line, room, lines int) []string {
	if lines == unlimited {
		return words.Wrap(l.Message+l.Fields+l.Scope(), room, room, lines)
	}
	l.Message = words.Trim(l.Message, 2*room-words.Width(l.Scope())) // no context is worth a third line
	if whole := words.Wrap(l.Text(lines*room)+l.Scope(), room, room, unlimited); len(whole) <= lines {
		return whole
	}
	for width := lines * room; ; width -= room / 8 {
		if wrapped := words.Wrap(l.Text(width), room, room, unlimited); len(wrapped) <= lines {
			return wrapped
		}
	}
}

// clipStart keeps the end of a frame, which has its file and line.
func clipStart(frame string, width int) string {
	for rest := frame; words.Width(frame) > width; frame = "…/" + rest {
		var found bool
		if _, rest, found = strings.Cut(rest, "/"); !found {
			return words.Clip(frame, width)
		}
	}
	return frame
}

func (w writer) otherCauses() {
	const hanging = "     "
	for i := 1; i < w.sel[digest.Causes]; i++ {
		c := &w.Causes[i]
		if i == 1 || c.Separate != w.Causes[i-1].Separate {
			w.heading(map[bool]string{true: "Other, lesser incidents", false: "Other possible causes"}[c.Separate])
		}
		w.paragraph(fmt.Sprintf("  %d. ", i+1), "", phrase.Summary(c)+" ("+string(c.Confidence)+" confidence; cause "+digest.ShortCauseID(c)+")")
		if l := digest.LineOf(c.Chain[digest.LeadOf(c)]); !l.Measured {
			for _, line := range w.fitLine(l, w.Width-len(hanging), w.lines(laterLines)) {
				w.line(hanging + line)
			}
		}
		w.reasons(hanging, phrase.Why(c), w.lines(1))
		if place := story.Place(c.Evidence); w.All && place != "" {
			w.line(hanging + "Evidence: " + w.paint(cyan, place))
		}
	}
}
