package page

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/logtriage/logtriage/aggregate"
	"github.com/logtriage/logtriage/report/internal/digest"
	"github.com/logtriage/logtriage/report/internal/story"
	"github.com/logtriage/logtriage/report/internal/words"
	"github.com/logtriage/logtriage/severity"
)

const (
	maxHeatRows    = 16 // the services that matter come first; more would not fit a screen
	shades         = 5  // page.css has a colour for each
	closeUpColumns = 60
	// Changes this many of the main map's columns after the cause belong in the close-up.
	closeUpReach = 8
)

// A heatMap is services by time.
type heatMap struct {
	axis
	CloseUp bool
	Harm    bool // some cell is of the incident
	Rows    []heatRow
	Hidden  int // services without a row
}

type heatRow struct {
	Name   string
	Cause  bool
	Cells  []heatCell
	Onsets []float64

	Records, Errors string // for page.js
}

// A heatCell is a bucket in which a service wrote records.
type heatCell struct {
	X       int
	Changed bool // the shade is of the incident, not of other errors
	Shade   int  // 0 to shades, against the row's own peak
	Title   string
}

// A lane is what a heat map draws of one service.
type lane struct {
	*severity.Service
	changed aggregate.Series
	onsets  []time.Time // in order
}

// heatMaps returns the map of the window and, if that blurs the first changes together, a close-up of them.
func (p *page) heatMaps() []heatMap {
	if len(p.Services) < 2 {
		return nil
	}
	lanes := p.lanes()
	maps := []heatMap{p.heatMap(p.grid, lanes)}
	maps[0].Hidden = len(p.Services) - len(lanes)
	lanes = slices.DeleteFunc(lanes, func(l lane) bool { return len(l.onsets) == 0 })
	if g, ok := p.closeUp(lanes); ok {
		maps = append(maps, p.heatMap(g, lanes))
		maps[1].CloseUp = true
	}
	return maps
}

// lanes returns the most notable services, in the order in which they first changed.
func (p *page) lanes() []lane {
	changed, onsets := map[string][]aggregate.Series{}, map[string][]time.Time{}
	for _, stream := range p.harm() {
		changed[stream.Service] = append(changed[stream.Service], p.during(stream.Series))
	}
	for _, c := range first(p.Causes, 1).Items {
		for _, s := range c.Chain {
			if !s.Standing {
				onsets[s.Service] = append(onsets[s.Service], time.Unix(s.From, 0))
			}
		}
	}
	var lanes []lane
	for _, s := range p.Services {
		slices.SortFunc(onsets[s.Name], time.Time.Compare)
		lanes = append(lanes, lane{s, aggregate.Sum(changed[s.Name]...), onsets[s.Name]})
	}
	began := func(l lane) int64 {
		if len(l.onsets) == 0 {
			return math.MaxInt64
		}
		return l.onsets[0].Unix()
	}
	slices.SortStableFunc(lanes, func(a, b lane) int { return cmp.Compare(began(a), began(b)) })
	return first(lanes, maxHeatRows).Items
}

// closeUp returns a finer grid around the first cause's onset, if another service changed soon after.
func (p *page) closeUp(lanes []lane) (digest.Grid, bool) {
	if len(p.Causes) == 0 || p.Causes[0].Onset.IsZero() {
		return digest.Grid{}, false
	}
	onset, followers := p.Causes[0].Onset.Unix(), 0
	var reach, width int64
	for _, l := range lanes {
		width = max(width, l.ErrorSeries.Width, l.changed.Width, l.Series.Width)
		if after := l.onsets[0].Unix() - onset; after > 0 && after <= closeUpReach*p.grid.Width {
			reach, followers = max(reach, after), followers+1
		}
	}
	// The changes take up to half of the columns, with a quarter before them.
	width = max(width, aggregate.BucketWidth(time.Duration(2*reach/closeUpColumns+1)*time.Second))
	from := aggregate.Series{Width: width}.Start(max(p.Period.From.Unix(), onset-width*closeUpColumns/4))
	columns := min(closeUpColumns, int((p.Period.To.Unix()-from)/width)+1)
	return digest.Grid{From: from, Width: width, Len: columns}, followers > 0 && width < p.grid.Width
}

func (p *page) heatMap(g digest.Grid, lanes []lane) heatMap {
	m := heatMap{axis: newAxis(g)}
	for _, l := range lanes {
		row := heatRow{Name: story.Service(l.Name), Cause: len(p.Causes) > 0 && p.Causes[0].Service == l.Name, Cells: p.cells(g, l)}
		row.Records, row.Errors = list(g.Counts(l.Series)), list(g.Counts(l.ErrorSeries))
		m.Harm = m.Harm || len(l.changed.Buckets) > 0
		for _, t := range l.onsets {
			if x := at(g, t); x >= 0 && x < 1 {
				row.Onsets = append(row.Onsets, x)
			}
		}
		m.Rows = append(m.Rows, row)
	}
	return m
}

// cells shades each row against its own peak, or a quiet first failure would vanish beside the loud ones it set off.
func (p *page) cells(g digest.Grid, l lane) []heatCell {
	records, errors, changed := g.Counts(l.Series), g.Counts(l.ErrorSeries), g.Counts(l.changed)
	mostErrors, mostChanged := slices.Max(errors), slices.Max(changed)
	var cells []heatCell
	for x, n := range records {
		if n == 0 {
			continue
		}
		c := heatCell{X: x, Title: p.Clock(g.Start(x)) + ": " + words.Of(errors[x], "error") + " in " + words.Of(n, "record")}
		if c.Changed = changed[x] > 0; c.Changed {
			c.Shade = int((changed[x]*shades + mostChanged - 1) / mostChanged)
		} else if errors[x] > 0 {
			c.Shade = int((errors[x]*shades + mostErrors - 1) / mostErrors)
		}
		cells = append(cells, c)
	}
	return cells
}
