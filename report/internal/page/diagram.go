package page

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/logtriage/logtriage/report/internal/phrase"
	"github.com/logtriage/logtriage/severity"
)

// The map is rows of HTML boxes, so that names wrap, over a stretched drawing of
// the links. page.css sizes both in these proportions.
const (
	boxHeight, gapHeight = 3, 2
	boxWidth, laneWidth  = 6, 1 // a lane lets a link pass a row

	mostParts = 15 // more would not fit the first screen
	rowParts  = 3  // more would not fit a phone
)

// roles holds the parts' roles from the top of the map to its bottom.
var roles = []string{"proxy", "app", "store", "supervisor"}

// A diagram is the system's map, with the first cause's chain drawn on it.
type diagram struct {
	Rows   [][]*box
	Links  []*link
	Height int
	Hidden int // parts that did not fit

	Spread, Unseen bool // some links carry the failure; some of those are not calls
}

// A box is a part or, without one, a lane.
type box struct {
	*severity.Part
	Label, Note string
	Tone        string // "root", "hit" or ""
	Number      int    // in the chain, or 0
	Filter      int    // its value in the service filter, or 0

	row   int
	x     float64 // of its middle, from 0 to 1
	above []*box  // linked to it, in the row above
	lanes map[int]*box
}

// A link is a call, or the way that a failure went.
type link struct {
	Tone string // "spread", "spread unseen" or ""
	Path string
	Head *arrowhead

	from, to *box // a failure goes this way
}

type arrowhead struct {
	X, Y float64
	Up   bool
}

func (p *page) diagram() *diagram {
	var cause *severity.Cause
	if len(p.Causes) > 0 {
		cause = &p.Causes[0]
	}
	boxes, hidden := p.boxes(cause)
	if len(boxes) < 2 {
		return nil
	}
	d := &diagram{Hidden: hidden}
	d.connect(boxes, cause)
	d.stack(boxes)
	d.route()
	return d
}

// boxes returns the parts worth drawing: the cause, its chain, what those call or are called by, and then the rest.
func (p *page) boxes(cause *severity.Cause) (boxes []*box, hidden int) {
	var chain, told []string
	if cause != nil {
		chain = chainServices(cause)
		told = append([]string{cause.Service}, chain...)
	}
	called, near := map[string]bool{}, map[string]bool{}
	for _, part := range p.Map {
		for _, name := range part.Calls {
			called[name] = true
			near[name] = near[name] || slices.Contains(told, part.Name)
			near[part.Name] = near[part.Name] || slices.Contains(told, name)
		}
	}
	for i, part := range p.Map {
		if part.Logged || called[part.Name] || slices.Contains(told, part.Name) {
			boxes = append(boxes, &box{Part: &p.Map[i], Number: slices.Index(chain, part.Name) + 1})
		}
	}
	rank := func(b *box) int {
		if i := slices.Index(told, b.Name); i >= 0 {
			return i - len(told)
		} else if near[b.Name] {
			return 0
		}
		return 1
	}
	slices.SortStableFunc(boxes, func(a, b *box) int { return rank(a) - rank(b) })
	kept := first(boxes, mostParts)
	for _, b := range kept.Items {
		b.Label, b.Note, b.Filter = phrase.Service(b.Name), b.Role, p.filterValues[b.Name]
		switch {
		case cause != nil && b.Name == cause.Service && !b.Logged:
			b.Tone, b.Note = "root", "cause, no log"
		case cause != nil && b.Name == cause.Service:
			b.Tone, b.Note = "root", "likely cause"
		case b.Number > 0:
			b.Tone = "hit"
		case !b.Logged:
			b.Note = "no log"
		}
	}
	return kept.Items, kept.More
}

// connect links the parts that call each other. A step of the chain with no call to an earlier one is linked to the cause.
func (d *diagram) connect(boxes []*box, cause *severity.Cause) {
	for i, b := range boxes { // in the order of the chain
		reached := false
		for _, earlier := range boxes[:i] {
			if !slices.Contains(b.Calls, earlier.Name) && !slices.Contains(earlier.Calls, b.Name) {
				continue
			}
			l := &link{from: earlier, to: b}
			if b.Tone != "" {
				l.Tone, reached, d.Spread = "spread", true, true
			}
			d.Links = append(d.Links, l)
		}
		if b.Tone == "hit" && !reached && boxes[0].Name == cause.Service {
			d.Links, d.Unseen = append(d.Links, &link{Tone: "spread unseen", from: boxes[0], to: b}), true
		}
	}
	slices.SortStableFunc(d.Links, func(a, b *link) int { return cmp.Compare(a.Tone, b.Tone) }) // the failure is drawn last
}

// stack puts each role below the one before it, and within a role each part below its callers.
func (d *diagram) stack(boxes []*box) {
	waits := func(b *box, todo []*box) bool {
		return slices.ContainsFunc(d.Links, func(l *link) bool {
			other := l.other(b)
			return slices.Contains(todo, other) && (slices.Contains(other.Calls, b.Name) || l.Tone == "spread unseen" && l.from == b)
		})
	}
	var placed []*box
	for _, role := range roles {
		todo := slices.DeleteFunc(slices.Clone(boxes), func(b *box) bool { return b.Role != role })
		for top := len(d.Rows); len(todo) > 0; {
			next := max(0, slices.IndexFunc(todo, func(b *box) bool { return !waits(b, todo) })) // in a cycle, all wait
			b := todo[next]
			b.row = top
			for _, l := range d.Links {
				if other := l.other(b); slices.Contains(placed, other) {
					b.row = max(b.row, other.row+1)
				}
			}
			for b.row < len(d.Rows) && len(d.Rows[b.row]) == rowParts {
				b.row++
			}
			if b.row == len(d.Rows) {
				d.Rows = append(d.Rows, nil)
			}
			d.Rows[b.row], placed, todo = append(d.Rows[b.row], b), append(placed, b), slices.Delete(todo, next, next+1)
		}
	}
	d.Height = len(d.Rows)*(boxHeight+gapHeight) - gapHeight
}

// other returns the far end of a link from b, or nil.
func (l *link) other(b *box) *box {
	switch b {
	case l.from:
		return l.to
	case l.to:
		return l.from
	}
	return nil
}

// route gives each link a lane through the rows that it passes, orders the rows so that few links cross, and draws them.
func (d *diagram) route() {
	stops := make([][]*box, len(d.Links))
	for i, l := range d.Links {
		stops[i] = d.stops(l)
	}
	for _, row := range d.Rows {
		arrange(row)
	}
	for i, l := range d.Links {
		var path strings.Builder
		for j, b := range stops[i] {
			x, top := 100*b.x, b.row*(boxHeight+gapHeight)
			if bend := top - gapHeight/2; j == 0 {
				fmt.Fprintf(&path, "M%.1f %d", x, top+boxHeight)
			} else {
				fmt.Fprintf(&path, "C%.1f %d %.1f %d %.1f %d", 100*stops[i][j-1].x, bend, x, bend, x, top)
			}
			if b.Part == nil {
				fmt.Fprintf(&path, "v%d", boxHeight)
			}
		}
		if l.Path = path.String(); l.Tone != "" {
			y, up := l.to.row*(boxHeight+gapHeight), l.to.row < l.from.row
			if up {
				y += boxHeight
			}
			l.Head = &arrowhead{l.to.x, float64(y) / float64(d.Height), up}
		}
	}
}

// stops returns a link's ends and the lanes between them, from the top. Links to one part share their lanes.
func (d *diagram) stops(l *link) []*box {
	upper, lower := l.from, l.to
	if upper.row > lower.row {
		upper, lower = lower, upper
	}
	if lower.lanes == nil {
		lower.lanes = map[int]*box{}
	}
	stops := []*box{upper}
	for row := upper.row + 1; row < lower.row; row++ {
		if lower.lanes[row] == nil {
			lower.lanes[row] = &box{row: row}
			d.Rows[row] = append(d.Rows[row], lower.lanes[row])
		}
		stops = append(stops, lower.lanes[row])
	}
	stops = append(stops, lower)
	for i, b := range stops[1:] {
		b.above = append(b.above, stops[i])
	}
	return stops
}

// arrange sorts a row by the mean place of what each box hangs from, and sets the boxes' own places.
func arrange(row []*box) {
	width := func(b *box) float64 {
		if b.Part == nil {
			return laneWidth
		}
		return boxWidth
	}
	var total, left float64
	for _, b := range row {
		total += width(b)
		if len(b.above) == 0 {
			b.x = 1
		}
		for _, a := range b.above {
			b.x += a.x / float64(len(b.above))
		}
	}
	slices.SortStableFunc(row, func(a, b *box) int { return cmp.Compare(a.x, b.x) })
	room := max(total, rowParts*boxWidth) // a shorter row is centred
	for _, b := range row {
		b.x = ((room-total)/2 + left + width(b)/2) / room
		left += width(b)
	}
}
