package narrate

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/logtriage/logtriage/report"
	"github.com/logtriage/logtriage/report/internal/digest"
	"github.com/logtriage/logtriage/report/internal/quote"
	"github.com/logtriage/logtriage/report/internal/story"
	"github.com/logtriage/logtriage/report/internal/words"
)

// Write writes the outcome as text, Markdown or JSON: the approved narrative and
// our own table of every class, or else the reasons and the deterministic report.
func (r *Result) Write(w io.Writer, format report.Format) error {
	switch {
	case format == report.JSON:
		return r.writeJSON(w)
	case format != report.Text && format != report.Markdown:
		return fmt.Errorf("a narrative cannot be written as %s", format)
	case r.Journal.State == Done:
		_, err := io.WriteString(w, r.Narrative+"\n"+r.figures())
		return err
	}
	reasons := "  " + strings.Join(r.Reasons, "\n  ")
	if format == report.Markdown {
		reasons = "\n" + quote.Fence(strings.Join(r.Reasons, "\n"))
	}
	if _, err := fmt.Fprintf(w, "Escalated: no draft was approved, so the deterministic report follows.\n%s\n\n", reasons); err != nil {
		return err
	}
	return report.Write(w, r.findings, format, r.summary)
}

func (r *Result) writeJSON(w io.Writer) error {
	var summary bytes.Buffer
	if err := report.Write(&summary, r.findings, report.JSON, r.summary); err != nil {
		return err
	}
	var unchecked []string
	if r.Journal.State == Done { // a rejected draft is never shown, not even in part
		unchecked = r.unchecked
	}
	return writeJSON(w, struct {
		State     State           `json:"state"`
		Narrative string          `json:"narrative,omitempty"`
		Reasons   []string        `json:"reasons"`
		Unchecked []string        `json:"unchecked"`
		Summary   json.RawMessage `json:"summary"`
	}{r.Journal.State, r.Narrative, r.Reasons, unchecked, summary.Bytes()})
}

// figures follows a narrative with our own counts, and with any reason to doubt them.
func (r *Result) figures() string {
	d := digest.New(r.findings, digest.Request{})
	text := r.table(d)
	if n := len(r.unchecked); n > 0 {
		text += "\nUnchecked: " + words.Of(n, "sentence") + " with a figure that the logs cannot test.\n"
	}
	for _, warning := range (story.Story{Digest: d}).Warnings(d.Everything()) {
		text += "\n" + quote.Prose(warning) + "\n"
	}
	return text
}

// table lists what the gate required, as Markdown that also lines up in a terminal.
func (r *Result) table(d *digest.Digest) string {
	rows := [][3]string{{"Class or signature", "Count", "Per minute"}}
	add := func(name string, count int64, perMinute float64) {
		rate := "n/a"
		if d.Timed() {
			rate = words.Rate(perMinute)
		}
		rows = append(rows, [3]string{name, words.Count(count), rate})
	}
	for _, c := range d.Classes {
		add(quote.Cell(c.Name), c.Count, c.PerMinute)
	}
	for _, s := range r.required {
		add(s.ID+" "+quote.Cell(s.Template), s.Count, s.PerMinute)
	}
	if len(rows) == 1 {
		return "\nCounted by logtriage from the raw logs: no error class.\n"
	}
	return "\nCounted by logtriage from the raw logs:\n\n" + markdownTable(rows)
}

// maxPadding keeps one long template from pushing every row's figures off the screen.
const maxPadding = 60

func markdownTable(rows [][3]string) string {
	var width [3]int
	for _, row := range rows {
		for i, cell := range row {
			width[i] = max(width[i], min(utf8.RuneCountInString(cell), maxPadding))
		}
	}
	var out strings.Builder
	for i, row := range rows {
		fmt.Fprintf(&out, "| %-*s | %*s | %*s |\n", width[0], row[0], width[1], row[1], width[2], row[2])
		if i == 0 {
			rule := func(column int) string { return strings.Repeat("-", width[column]+1) }
			fmt.Fprintf(&out, "|-%s|%s:|%s:|\n", rule(0), rule(1), rule(2))
		}
	}
	return out.String()
}

// inert disarms the Markdown with which a draft, steered by log text, could make
// a renderer fetch an address or hide the table that follows: images, HTML other
// than a bare tag such as <id>, and a fence left open.
func inert(draft string) string {
	draft = strings.ReplaceAll(draft, "![", "! [")
	draft = regexp.MustCompile(`(?i)<([!?]|[a-z][a-z0-9-]*[\s/]|(?:script|style|pre|textarea|details|template)\b)`).ReplaceAllString(draft, "< $1")
	open := ""
	for _, m := range regexp.MustCompile("(?m)^ {0,3}(```+|~~~+)([^`\n]*)$").FindAllStringSubmatch(draft, -1) {
		if open == "" {
			open = m[1]
		} else if strings.HasPrefix(m[1], open) && strings.TrimSpace(m[2]) == "" {
			open = ""
		}
	}
	return strings.TrimSuffix(draft+"\n"+open, "\n")
}
