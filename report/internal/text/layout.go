package text

import (
	"bufio"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/logtriage/logtriage/report/internal/words"
)

const (
	defaultWidth = 100
	// Narrower than this, a table's last column has no room; a terminal may as well fold the lines.
	leastWidth = 80
	// What a table's last column keeps, however wide the others are.
	leastRoom = 24
	gap       = "  "
	indent    = "  " // of a table under its heading
	unlimited = math.MaxInt
)

// A Style is how a report looks.
type Style struct {
	Color bool // and sparklines
	Width int  // columns; 0 for the default
}

// An ink is the parameters of a terminal's colour sequence; "" is the plain text.
type ink string

const (
	bold    ink = "1"
	faint   ink = "2"
	red     ink = "31"
	boldRed ink = "1;31"
	yellow  ink = "33"
	cyan    ink = "36"
)

// A sheet lays out lines and tables.
type sheet struct {
	out *bufio.Writer
	Style
}

func (s sheet) paint(i ink, text string) string {
	if !s.Color || i == "" || text == "" {
		return text
	}
	return "\x1b[" + string(i) + "m" + text + "\x1b[0m"
}

func (s sheet) line(text string) { fmt.Fprintln(s.out, strings.TrimRight(text, " ")) }

// paragraph wraps text after a prefix, under which its further lines hang.
func (s sheet) paragraph(prefix string, i ink, text string) {
	room := s.Width - len(prefix)
	for _, line := range words.Wrap(text, room, room, unlimited) {
		s.line(prefix + s.paint(i, line))
		prefix = strings.Repeat(" ", len(prefix))
	}
}

func (s sheet) heading(text string) {
	s.line("")
	s.paragraph("", bold, text)
}

type cell struct {
	text string
	ink  ink
}

// A table has columns as wide as their cells, and then a last one that takes the room left.
type table struct {
	align string // l or r, for each column but the last
	rows  [][]cell
}

// newTable starts a table with a row of headings, if any are given.
func newTable(align string, headings ...string) *table {
	t := &table{align: align}
	if len(headings) > 0 {
		row := make([]cell, len(headings))
		for i, heading := range headings {
			row[i] = cell{heading, faint}
		}
		t.add(row...)
	}
	return t
}

func (t *table) add(cells ...cell) { t.rows = append(t.rows, cells) }

// drop empties the columns that have one of the headings.
func (t *table) drop(headings ...string) {
	for c, heading := range t.rows[0] {
		for r := 0; slices.Contains(headings, heading.text) && r < len(t.rows); r++ {
			t.rows[r][c] = cell{}
		}
	}
}

// columns returns each row up to its last column, and how wide that is.
// An empty column is left out.
func (s sheet) columns(t *table) (starts []string, width int) {
	starts = make([]string, len(t.rows))
	for c := range len(t.align) {
		if !slices.ContainsFunc(t.rows, func(row []cell) bool { return row[c].text != "" }) {
			continue
		}
		widest := 0
		for _, row := range t.rows {
			widest = max(widest, words.Width(row[c].text))
		}
		for r, row := range t.rows {
			text, pad := s.paint(row[c].ink, row[c].text), strings.Repeat(" ", widest-words.Width(row[c].text))
			if t.align[c] == 'r' {
				text, pad = pad, text
			}
			starts[r] += text + pad + gap
		}
		width += widest + len(gap)
	}
	return starts, width
}

// table writes t under a heading, giving each cell of the last column up to a number of lines.
func (s sheet) table(t *table, lines int) {
	starts, width := s.columns(t)
	room := max(leastRoom, s.Width-len(indent)-width)
	for r, row := range t.rows {
		last := row[len(t.align)]
		for _, line := range words.Wrap(last.text, room, room, lines) {
			s.line(indent + starts[r] + s.paint(last.ink, line))
			starts[r] = strings.Repeat(" ", width)
		}
	}
}

// contrast makes the cells of the last column differ within the one line that they have.
func (s sheet) contrast(t *table) {
	_, width := s.columns(t)
	var texts []string
	for _, row := range t.rows {
		texts = append(texts, row[len(t.align)].text)
	}
	for r, text := range words.Contrast(texts, max(leastRoom, s.Width-len(indent)-width)) {
		t.rows[r][len(t.align)].text = text
	}
}

// sparkline draws values against the greatest of them. Only zero is a dot.
func sparkline(values []float64) string {
	bars := []rune("·▁▂▃▄▅▆▇█")
	most := max(slices.Max(values), math.SmallestNonzeroFloat64)
	line := make([]rune, len(values))
	for i, v := range values {
		line[i] = bars[int(math.Ceil(v/most*float64(len(bars)-1)))]
	}
	return string(line)
}
