package page

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/logtriage/logtriage/report/internal/phrase"
	"github.com/logtriage/logtriage/report/internal/words"
	"github.com/logtriage/logtriage/severity"
)

// The map is rows of HTML boxes, so that names wrap, over a stretched drawing of
// the links. page.css sizes both in these proportions.
const (
	boxHeight, gapHeight = 2, 2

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

// A box is a part or, without one, a lane that lets a link pass the row.
type box struct {
	*severity.Part
	Label, Note string
	Tone        string // "root", "hit" or ""
	Number      int    // in the chain, or 0
	Filter      int    // its value in the service filter, or 0

	row   int
	x     float64 // of its middle, from 0 to 1
	lanes map[int]*box
}

// Width returns a box's share of its row, in the units of page.css: a longer name gets more.
func (b *box) Width() int {
	switch n := words.Width(b.Label); {
	case b.Part == nil:
		return 1
	case n <= 8:
		return 5
	case n <= 12:
		return 7
	}
	return 9
}

// A link is a call, or the way that a failure went.
type link struct {
	Tone string // "spread", "spread unseen" or ""
	Path string
	Head *arrowhead

	from, to *box   // a failure goes this way
	stops    []*box // its ends and the lanes between them, from the top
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
		switch i := slices.Index(told, b.Name); {
		case i >= 0:
			return i - len(told)
		case !b.Logged:
			return 3
		case near[b.Name]:
			return 0
		case called[b.Name] || len(b.Calls) > 0:
			return 1
		}
		return 2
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

// connect links the parts that call each other, and gives each part of the chain one way by which the failure reached it.
func (d *diagram) connect(boxes []*box, cause *severity.Cause) {
	for i, b := range boxes { // in the order of the chain
		var way *link
		for _, earlier := range boxes[:i] {
			calls := slices.Contains(b.Calls, earlier.Name)
			if !calls && !slices.Contains(earlier.Calls, b.Name) {
				continue
			}
			// Failures mostly go from the part that is called to its caller.
			d.Links = append(d.Links, &link{from: earlier, to: b})
			if way == nil || calls && !slices.Contains(b.Calls, way.from.Name) {
				way = d.Links[len(d.Links)-1]
			}
		}
		switch {
		case b.Tone != "hit" || boxes[0].Tone != "root":
		case way == nil || way.from != boxes[0] && slices.ContainsFunc(cause.Chain, func(s severity.Step) bool { return s.Service == b.Name && isOwn(cause, s) }):
			d.Links, d.Unseen = append(d.Links, &link{Tone: "spread unseen", from: boxes[0], to: b}), true
		default:
			way.Tone, d.Spread = "spread", true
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

// route gives each link a lane through the rows that it passes, orders the rows so that links run straight, and draws them.
func (d *diagram) route() {
	for _, l := range d.Links {
		l.stops = d.stops(l)
	}
	for _, row := range d.Rows {
		space(row)
	}
	for d.untangle() {
	}
	for _, l := range d.Links {
		var path strings.Builder
		for j, b := range l.stops {
			x, top := 100*b.x, b.row*(boxHeight+gapHeight)
			if bend := top - gapHeight/2; j == 0 {
				fmt.Fprintf(&path, "M%.1f %d", x, top+boxHeight)
			} else {
				fmt.Fprintf(&path, "C%.1f %d %.1f %d %.1f %d", 100*l.stops[j-1].x, bend, x, bend, x, top)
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
	return append(stops, lower)
}

// space sets the places of a row's boxes, from their order.
func space(row []*box) {
	var total, left float64
	for _, b := range row {
		total += float64(b.Width())
	}
	for _, b := range row {
		width := float64(b.Width())
		b.x, left = (left+width/2)/total, left+width
	}
}

// untangle swaps boxes within their rows wherever that straightens the links, and reports whether any did.
func (d *diagram) untangle() (better bool) {
	const noise = 1e-9
	least := d.slant()
	for _, row := range d.Rows {
		swap := func(i, j int) {
			row[i], row[j] = row[j], row[i]
			space(row)
		}
		for i := range row {
			for j := range i {
				if swap(i, j); d.slant() < least-noise {
					least, better = d.slant(), true
				} else {
					swap(i, j)
				}
			}
		}
	}
	return better
}

// slant adds up the squares of how far the links run sideways. The chain's count double.
func (d *diagram) slant() (sum float64) {
	for _, l := range d.Links {
		weight := 1.0
		if l.Tone != "" {
			weight = 2
		}
		for i, b := range l.stops[1:] {
			sum += weight * (b.x - l.stops[i].x) * (b.x - l.stops[i].x)
		}
	}
	return sum
}
