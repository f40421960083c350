package page

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/logtriage/logtriage/aggregate"
	"github.com/logtriage/logtriage/report/internal/digest"
	"github.com/logtriage/logtriage/report/internal/story"
	"github.com/logtriage/logtriage/report/internal/words"
	"github.com/logtriage/logtriage/severity"
)

// Charts stretch to the width of the screen, so bars are drawn one unit wide
// in a stretched viewBox, and text is placed by percentages outside it.
const (
	usualColumns = 100 // still three pixels each on a phone
	maxColumns   = 400 // for a reader who asked for a bucket width
	sparkColumns = 24
	barHeight    = 100 // the viewBox's height
	maxTicks     = 6
	maxOnsets    = 6  // more labels than this hide the chart
	onsetPixels  = 17 // the height of one label
	labelWidth   = 28
)

// A tick is a label on the time axis.
type tick struct {
	At    float64
	Label string
}

// ticks labels round times, leaving the edges free for the labels' own width.
func (p *page) ticks(g digest.Grid) []tick {
	const margin = 0.05
	span := g.Width * int64(g.Len)
	step := aggregate.BucketWidth(time.Duration(span/(4*maxTicks)+1) * time.Second)
	for span/step >= maxTicks {
		step *= 2
	}
	layout := time.TimeOnly
	switch day := int64(24 * 3600); {
	case step >= 28*day:
		layout = time.DateOnly
	case step%day == 0:
		layout = "Jan 2"
	case span > day:
		layout = "Jan 2 15:04"
	case step%60 == 0:
		layout = "15:04"
	}
	var ticks []tick
	for second := (aggregate.Series{Width: step}).Start(g.From); second < g.From+span; second += step {
		t := time.Unix(second, 0).UTC()
		if x := at(g, t); x > margin && x < 1-margin {
			ticks = append(ticks, tick{x, t.Format(layout)})
		}
	}
	return ticks
}

// bar returns the height of n on a scale that ends at top. Only zero has none.
func bar[N int64 | float64](n, top N) int {
	if n <= 0 {
		return 0
	}
	const least = 2
	return max(least, int(math.Round(barHeight*float64(n)/float64(top))))
}

// outline returns a path around bars of the given sizes.
func outline[N int64 | float64](values []N) string {
	var path strings.Builder
	fmt.Fprintf(&path, "M0 %d", barHeight)
	top, previous := slices.Max(values), 0
	for x, n := range values {
		if h := bar(n, top); h != previous {
			fmt.Fprintf(&path, "H%dV%d", x, barHeight-h)
			previous = h
		}
	}
	fmt.Fprintf(&path, "H%dV%dz", len(values), barHeight)
	return path.String()
}

func (p *page) spark(s aggregate.Series) string { return outline(p.Spread(s, sparkColumns)) }

// A smallChart is one series over the window.
type smallChart struct {
	Columns       int
	Path, Caption string
	Ticks         []tick
	Onset         float64 // 0 if none is marked
}

func (p *page) smallChart(s aggregate.Series, what string) *smallChart {
	counts := p.grid.Counts(s)
	caption := fmt.Sprintf("%s per %s, at most %s", what, words.Span(p.grid.Width), words.Count(slices.Max(counts)))
	return &smallChart{Columns: len(counts), Path: outline(counts), Caption: caption, Ticks: p.ticks(p.grid)}
}

// causeChart draws a cause's signature or, if it has none, its service.
func (p *page) causeChart(c severity.Cause) *smallChart {
	var chart *smallChart
	service := slices.IndexFunc(p.Services, func(s *severity.Service) bool { return s.Name == c.Service })
	switch {
	case !p.Timed():
		return nil
	case c.Signature != nil:
		chart = p.smallChart(c.Signature.Series, "Its records")
	case service >= 0:
		chart = p.smallChart(p.Services[service].Series, "The service's records")
	default:
		return nil
	}
	if !c.Onset.IsZero() {
		chart.Onset = at(p.grid, c.Onset)
	}
	return chart
}

// An errorChart is errors over time, with the onsets marked.
type errorChart struct {
	Summary, Per        string
	Top                 int64 // of the scale
	Bars                []stackedBar
	Onsets              []onset
	Ticks               []tick
	PlotY, AxisY, Total int // pixels from the top
	AnyChanged          bool
}

// A stackedBar has the errors of changed signatures on top of the others.
type stackedBar struct {
	X, Y, Height, Changed int
	Title                 string
}

type onset struct {
	At          float64
	Y           int
	Label       string
	Left, Cause bool // Left: the label is to the left of its line
}

func (p *page) errorChart() *errorChart {
	const plotPixels, axisPixels, scalePixels = 150, 20, 14
	if len(p.Errors.Buckets) == 0 {
		return nil
	}
	var changed []aggregate.Series
	for _, s := range p.changed() {
		if digest.IsError(s) {
			changed = append(changed, s.Series)
		}
	}
	counts, parts := p.grid.Counts(p.Errors), p.grid.Counts(aggregate.Sum(changed...))
	c := &errorChart{
		Summary: p.Peak(p.grid), Per: words.Span(p.grid.Width), Top: roundUp(slices.Max(counts)),
		Onsets: p.onsets(), Ticks: p.ticks(p.grid), AnyChanged: len(changed) > 0,
	}
	for x, n := range counts {
		h := bar(n, c.Top)
		c.Bars = append(c.Bars, stackedBar{x, barHeight - h, h, bar(parts[x], c.Top), p.Clock(p.grid.Start(x)) + ": " + words.Of(n, "error")})
	}
	c.PlotY = len(c.Onsets)*onsetPixels + scalePixels
	c.AxisY, c.Total = c.PlotY+plotPixels, c.PlotY+plotPixels+axisPixels
	return c
}

// roundUp returns the least number of two significant digits that is at least n.
func roundUp(n int64) int64 {
	unit := int64(1)
	for n > 100*unit {
		unit *= 10
	}
	return (n + unit - 1) / unit * unit
}

// changed returns the signatures that are part of the story: the causes, those
// with an event, and the errors that the baseline has fewer of.
func (p *page) changed() []*severity.Signature {
	told := map[*severity.Signature]bool{}
	for _, c := range p.Causes {
		told[c.Signature] = true
	}
	for _, e := range p.Events {
		told[e.Signature] = true
	}
	return slices.DeleteFunc(slices.Clone(p.Signatures), func(s *severity.Signature) bool {
		more := s.Baseline != nil && (s.Baseline.Change == "new" || s.Baseline.Change == "more")
		return !told[s] && (!more || !digest.IsError(s))
	})
}

// onsets labels the most important events, one to a row.
func (p *page) onsets() []onset {
	var onsets []onset
	for _, e := range p.ListedEvents(digest.Selection{digest.Events: min(len(p.Events), maxOnsets)}) {
		subject := e.Service
		if e.Signature != nil {
			subject = cmp.Or(e.Signature.Class, e.Service, p.ShortID(e.Signature))
		}
		x := at(p.grid, e.Time)
		onsets = append(onsets, onset{
			At: x, Left: x > 0.5, Label: p.Clock(e.Time) + " " + words.Clip(subject, labelWidth) + " " + story.Verb(e),
			Cause: len(p.Causes) > 0 && e.Signature == p.Causes[0].Signature && e.Time.Equal(p.Causes[0].Onset),
		})
	}
	// A label then passes above the lines of its neighbours, and not through them.
	if left := slices.IndexFunc(onsets, func(o onset) bool { return o.Left }); left >= 0 {
		slices.Reverse(onsets[left:])
	}
	for i := range onsets {
		onsets[i].Y = i*onsetPixels + 2
	}
	return onsets
}
