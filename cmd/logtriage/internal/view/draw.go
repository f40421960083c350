package view

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"
	"github.com/dustin/go-humanize"

	"github.com/logtriage/logtriage/ingest"
	"github.com/logtriage/logtriage/report/triage"
)

// An ink is the parameters of an SGR sequence. These colours are the terminal's own, and suit a light or a dark one.
type ink string

const (
	bold, faint, reverse      ink = "1", "2", "7"
	red, green, yellow, alarm ink = "31", "32", "33", "1;31"
)

var severityInks = map[string]ink{"critical": alarm, "high": red, "medium": yellow, "info": faint}

const (
	// nameWidth is the most columns that a service's name gets.
	nameWidth = 14
	// detailLines are for the record under the cursor, in full.
	detailLines = 5
)

var keys = [][2]string{
	{"↑ ↓  j k", "move; also PgUp, PgDn, Home and End"},
	{"enter", "open the records of a cause or a signature"},
	{"/", "filter by text, service or severity"},
	{"esc", "drop the filter, or go back"},
	{"p", "pause the screen; reading and alerts go on"},
	{"w", "save the window as a web page"},
	{"s", "save the window as a snapshot"},
	{"?", "this help"},
	{"q", "quit"},
}

func (m *model) View() tea.View {
	view := tea.NewView(m.draw())
	view.AltScreen = true
	return view
}

// draw returns as many lines as the terminal has, and none that is wider.
func (m *model) draw() string {
	room := max(m.height-2, 0)
	var body []string
	switch {
	case m.help:
		body = m.drawHelp()
	case m.frame.Screen == nil:
		body = []string{"", "Waiting for records…"}
	case m.opened != nil:
		body = m.drawRecords(room)
	default:
		body = slices.Concat(m.drawIncident(room/4-1), []string{""}, m.drawCharts(room/4), []string{""})
		body = append(body, m.drawRows(room-len(body))...)
	}
	body = append(body, make([]string, max(room-len(body), 0))...)
	lines := slices.Concat([]string{m.drawStatus()}, body[:room], []string{m.drawFooter()})
	for i := range lines {
		lines[i] = ansi.Truncate(lines[i], m.width, "…")
	}
	return strings.Join(lines, "\n")
}

func (m *model) paint(color ink, text string) string {
	if !m.Color || color == "" {
		return text
	}
	return "\x1b[" + string(color) + "m" + text + "\x1b[m"
}

// fit clips or pads text to a width.
func fit(text string, width int) string {
	text = ansi.Truncate(text, max(width, 0), "…")
	return text + strings.Repeat(" ", max(width-ansi.StringWidth(text), 0))
}

// spread puts two texts at the ends of a line. The left gives way.
func (m *model) spread(left, right string) string {
	return fit(left, m.width-ansi.StringWidth(right)-1) + " " + right
}

// wrap breaks text into so many lines at the most.
func (m *model) wrap(text string, most int) []string {
	lines := strings.Split(ansi.Wrap(text, max(m.width, 1), ""), "\n")
	if len(lines) > most {
		lines = append(lines[:most-1], strings.Join(lines[most-1:], " "))
	}
	return lines
}

func clock(t time.Time) string {
	if t.IsZero() {
		return "--:--:--"
	}
	return t.UTC().Format(time.TimeOnly)
}

func (m *model) drawStatus() string {
	f, state := m.frame, "following"
	switch {
	case m.paused:
		state = "paused"
	case m.ended:
		state = "end of the logs"
	case f.Reading:
		state = "reading"
	}
	right := humanize.Comma(f.Records) + " records"
	if !f.Time.IsZero() {
		right += "  " + f.Time.UTC().Format("Jan 2 15:04:05") + " UTC"
	}
	if f.Open {
		state += "  alert open"
	}
	return m.paint(reverse, m.spread(" logtriage  "+state, right+" "))
}

func (m *model) drawFooter() string {
	switch {
	case m.typing:
		return "/" + m.filter + "▏"
	case m.notice != "":
		return m.paint(yellow, m.notice)
	case m.help:
		return m.paint(faint, "any key goes back")
	case m.filter != "":
		return "/" + m.filter + m.paint(faint, "   esc drops the filter")
	case m.opened != nil:
		return m.paint(faint, "↑↓ move  / filter  esc back  ? help  q quit")
	}
	return m.paint(faint, "↑↓ move  enter records  / filter  p pause  w page  s snapshot  ? help  q quit")
}

func (m *model) drawHelp() []string {
	lines := []string{""}
	for _, key := range keys {
		lines = append(lines, "  "+m.paint(bold, fit(key[0], 10))+key[1])
	}
	return append(lines, "", "  Charts show errors on one scale: ▁ to █, · for none, blank for no records.",
		"  Counts are exact. The records kept are a sample; logtriage show gives all.")
}

func (m *model) drawIncident(steps int) []string {
	f := m.frame
	if f.Headline == "" {
		lines := []string{m.paint(green, "No incident")}
		for _, note := range f.Notes {
			lines = append(lines, m.wrap(note, 2)...)
		}
		return lines
	}
	state, color := "Incident, now over: ", yellow
	if f.Ongoing {
		state, color = "Incident: ", alarm
	}
	var lines []string
	for _, line := range m.wrap(state+f.Headline, 2) {
		lines = append(lines, m.paint(color, line))
	}
	cause := f.Rows[0]
	for _, line := range m.wrap("Likely cause ("+cause.Confidence+" confidence): "+cause.Text, 2) {
		lines = append(lines, m.paint(bold, line))
	}
	return append(lines, m.drawChain(cause.Chain(steps+2-len(lines)))...)
}

func (m *model) drawChain(chain []triage.Line) (lines []string) {
	width := widest(chain, func(l triage.Line) string { return l.Service })
	for _, step := range chain {
		var times string
		if step.Count > 1 {
			times = humanize.Comma(step.Count) + "x"
		}
		lines = append(lines, m.spread("  "+m.paint(faint, clock(step.Time))+"  "+fit(step.Service, width)+"  "+step.Text, times))
	}
	return lines
}

func widest[T any](list []T, name func(T) string) (width int) {
	for _, item := range list {
		width = max(width, ansi.StringWidth(name(item)))
	}
	return min(width, nameWidth)
}

func (m *model) drawCharts(most int) []string {
	const countWidth = 9
	f := m.frame
	charts := f.Services[:min(len(f.Services), most)]
	if f.To.IsZero() || len(charts) == 0 {
		return nil
	}
	names := max(widest(charts, func(c triage.Chart) string { return c.Name }), len("SERVICE"))
	width := max(m.width-names-countWidth-2, 1)
	columns, peak := make([][]float64, len(charts)), 0.0
	for i, c := range charts {
		columns[i] = f.Columns(c, width)
		peak = max(peak, slices.Max(columns[i]))
	}
	axis := clock(f.From)
	if len(charts) < len(f.Services) {
		axis += fmt.Sprintf("  (%d of %d)", len(charts), len(f.Services))
	}
	lines := []string{m.paint(faint, fit("SERVICE", names)+" "+fit(axis, width-len(time.TimeOnly))+clock(f.To)+fmt.Sprintf(" %*s", countWidth, "ERRORS"))}
	for i, c := range charts {
		lines = append(lines, fit(c.Name, names)+" "+m.drawBars(columns[i], peak)+fmt.Sprintf(" %*s", countWidth, humanize.Comma(c.Errors)))
	}
	return lines
}

func (m *model) drawBars(columns []float64, peak float64) string {
	heights := []rune("▁▂▃▄▅▆▇█")
	var bars strings.Builder
	for _, n := range columns {
		switch {
		case n < 0:
			bars.WriteByte(' ')
		case n == 0:
			bars.WriteString(m.paint(faint, "·"))
		default:
			bars.WriteString(m.paint(red, string(heights[int(math.Ceil(n/peak*float64(len(heights))))-1])))
		}
	}
	return bars.String()
}

func (m *model) drawRows(room int) []string {
	if len(m.rows) == 0 {
		return []string{map[bool]string{true: "No records yet", false: "Nothing matches the filter"}[m.filter == ""]}
	}
	from, to := m.cursor.visible(room-1, len(m.rows))
	names := max(widest(m.rows, func(r triage.Row) string { return r.Service }), len("SERVICE"))
	head := fmt.Sprintf("  %-8s %9s  %s  CAUSE OR SIGNATURE", "SEVERITY", "COUNT", fit("SERVICE", names))
	lines := []string{m.paint(faint, m.spread(head, fmt.Sprintf("%d/%d", m.cursor.at+1, len(m.rows))))}
	for i, r := range m.rows[from:to] {
		label, color, count := r.Severity, severityInks[r.Severity], humanize.Comma(r.Count)
		if r.Cause {
			label, color, count = "cause", bold, ""
		}
		lines = append(lines, m.drawEntry(from+i == m.cursor.at, color, fit(label, 8), fmt.Sprintf(" %9s  %s  %s", count, fit(r.Service, names), r.Text)))
	}
	return lines
}

// drawEntry draws a line of a list. The cursor shows without colour too.
func (m *model) drawEntry(selected bool, color ink, label, rest string) string {
	if selected {
		return m.paint(reverse, fit("> "+label+rest, m.width))
	}
	return "  " + m.paint(color, label) + rest
}

func (m *model) drawRecords(room int) []string {
	o := m.opened
	var lines []string
	for _, line := range m.wrap(o.row.Text, 2) {
		lines = append(lines, m.paint(bold, line))
	}
	lines = append(lines, o.row.Why[:min(len(o.row.Why), room/10)]...)
	lines = append(lines, m.drawChain(o.row.Chain(room/5))...)
	kept := fmt.Sprintf("%s of %s records kept", humanize.Comma(int64(len(o.all))), humanize.Comma(o.row.Count))
	lines = append(lines, "", m.paint(faint, m.spread(kept, strings.TrimSpace(o.row.Trend+"  "+o.row.ID))))
	if len(o.lines) == 0 {
		return lines
	}
	from, to := o.cursor.visible(room-len(lines)-detailLines-1, len(o.lines))
	names := widest(o.lines, func(l triage.Line) string { return l.Service })
	for i, l := range o.lines[from:to] {
		color := faint
		if l.Level >= ingest.Warn {
			color = map[bool]ink{true: red, false: yellow}[l.Level >= ingest.Error]
		}
		lines = append(lines, m.drawEntry(from+i == o.cursor.at, color, clock(l.Time), "  "+fit(l.Service, names)+"  "+l.Text))
	}
	l := o.lines[o.cursor.at]
	return slices.Concat(lines, []string{m.paint(faint, "── "+l.Level.String()+"  "+l.Place)}, m.wrap(l.Text, detailLines))
}
