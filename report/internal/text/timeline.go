package text

import (
	"bufio"
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/logtriage/logtriage/ingest"
	"github.com/logtriage/logtriage/report/internal/show"
	"github.com/logtriage/logtriage/report/internal/story"
)

const timelineLayout = "2006-01-02 15:04:05.000"

// WriteTimeline writes a record as its time, level, service, message and place.
// Further lines, such as those of a stack trace, are indented below.
func WriteTimeline(out *bufio.Writer, r show.Record, color bool) {
	s := sheet{out, Style{Color: color}}
	when, level, body := "-", levelInks[r.Level], ink("")
	if r.Time != ingest.NoTime {
		when = time.Unix(0, r.Time).UTC().Format(timelineLayout)
	}
	if r.IsContext {
		level, body = faint, faint
	}
	lines := strings.Split(story.Lines(strings.TrimSpace(cmp.Or(r.Message, r.Raw))), "\n")
	below := slices.Concat(lines[1:], unsaid(r.Stack, lines))
	if r.Class != "" && !strings.Contains(lines[0], r.Class) {
		lines[0] = r.Class + ": " + lines[0]
	}
	row := s.paint(faint, fmt.Sprintf("%-*s", len(timelineLayout), when)) + " " + s.paint(level, fmt.Sprintf("%-5s", strings.ToUpper(r.Level.String()))) + " "
	if r.ServiceWidth > 0 {
		row += s.paint(cmp.Or(body, bold), fmt.Sprintf("%-*s", r.ServiceWidth, r.Service)) + gap
	}
	s.line(row + s.paint(body, lines[0]) + gap + s.paint(faint, story.Place(r.Place)))
	for _, line := range below {
		s.line("    " + s.paint(body, line))
	}
}

// unsaid returns the lines of a stack trace from the first that the message does not give.
func unsaid(stack string, message []string) []string {
	if stack == "" {
		return nil
	}
	lines := strings.Split(story.Lines(strings.TrimRight(stack, "\r\n")), "\n")
	if strings.Contains(message[0], lines[0]) || message[0] != "" && strings.HasSuffix(lines[0], message[0]) {
		lines = lines[1:] // a part of the message, or the message after a header
	}
	for len(lines) > 0 && slices.Contains(message, lines[0]) {
		lines = lines[1:]
	}
	return lines
}
