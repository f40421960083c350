package page

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/logtriage/logtriage/aggregate"
	"github.com/logtriage/logtriage/ingest"
	"github.com/logtriage/logtriage/report/internal/digest"
	"github.com/logtriage/logtriage/report/internal/phrase"
	"github.com/logtriage/logtriage/report/internal/words"
	"github.com/logtriage/logtriage/severity"
)

// Charts stretch to the width of the screen, so bars are drawn one unit wide
// in a stretched viewBox, and text is placed by percentages outside it.
const (
	usualColumns = 100 // still three pixels each on a phone
	maxColumns   = 400 // for a reader who asked for a bucket width
	sparkColumns = 24
	briefColumns = 60  // for the first screen
	barHeight    = 100 // the viewBox's height
	maxTicks     = 6
	maxMarks     = 6    // more than this hide the chart
	markRoom     = 0.07 // of the chart's width: marks closer than this overlap on a phone
)

// tickSteps holds the round distances between ticks, in seconds. Longer ones double.
var tickSteps = []int64{1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 2 * 3600, 3 * 3600, 6 * 3600, 12 * 3600, 24 * 3600}

// A tick is a label on the time axis.
type tick struct {
	At    float64
	Label string
}

// ticks labels round times, leaving the edges free for the labels' own width.
func ticks(g digest.Grid) []tick {
	const margin = 0.07
	span := g.Width * int64(g.Len)
	var step int64
	for i := 0; step == 0 || span/step >= maxTicks; i++ {
		if step *= 2; i < len(tickSteps) {
			step = tickSteps[i]
		}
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

// An axis is the time that a chart covers. page.js reads it to tell a column's exact values.
type axis struct {
	digest.Grid
	Per   string
	Ticks []tick
}

func newAxis(g digest.Grid) axis { return axis{g, words.Span(g.Width), ticks(g)} }

// list writes counts for page.js.
func list(counts []int64) string {
	var b []byte
	for _, n := range counts {
		b = append(strconv.AppendInt(b, n, 10), ' ')
	}
	return strings.TrimSuffix(string(b), " ")
}

// A smallChart is one series over the window.
type smallChart struct {
	axis
	Path, Caption, Counts string
}

func (p *page) smallChart(s aggregate.Series, what string) *smallChart {
	counts := p.grid.Counts(s)
	caption := fmt.Sprintf("%s per %s, at most %s", what, words.Span(p.grid.Width), words.Count(slices.Max(counts)))
	return &smallChart{newAxis(p.grid), outline(counts), caption, list(counts)}
}

// A chart is a count over time, with a part of it in colour and the incident shaded.
type chart struct {
	axis
	Title, Note   string
	Whole, Part   string // what is counted; Part may be ""
	Counts, Parts string
	Top           int64 // of the scale
	Bars          []stackedBar
	Band          *band
	Marks         []mark
}

type stackedBar struct {
	X, Y, Height, PartY, PartHeight int
	Title                           string
}

// A band is a stretch of the axis, in shares of it.
type band struct{ From, Width float64 }

// A mark is a lettered pin. What happened there is told below the chart, where it has room to wrap.
type mark struct {
	At      float64
	Letter  string
	Moments []moment
}

type moment struct {
	time        time.Time
	Clock, What string
}

func (p *page) chart(g digest.Grid, title, whole, part string, counts, parts []int64) *chart {
	c := &chart{axis: newAxis(g), Title: title, Whole: whole, Counts: list(counts), Top: roundUp(slices.Max(counts))}
	if slices.Max(parts) > 0 {
		c.Part, c.Parts = part, list(parts)
	}
	for x, n := range counts {
		if n == 0 {
			continue
		}
		h, partH := bar(n, c.Top), bar(parts[x], c.Top)
		label := p.Clock(g.Start(x)) + " · " + whole + ": " + words.Count(n)
		if c.Part != "" {
			label += " · " + part + ": " + words.Count(parts[x])
		}
		c.Bars = append(c.Bars, stackedBar{x, barHeight - h, h, barHeight - partH, partH, label})
	}
	if in := p.Incident; in != nil {
		from, to := max(0, at(g, in.Start)), min(1, at(g, cmp.Or(in.End, p.Period.To).Add(time.Second)))
		c.Band = &band{from, max(0, to-from)}
	}
	return c
}

// impactChart draws what the headline counts, at the service where it is counted.
func (p *page) impactChart() *chart {
	in := p.Incident
	if in == nil || !p.Timed() {
		return nil
	}
	name := in.At
	if in.Failed == 0 {
		name = in.Worst.Part.Name
	}
	i := slices.IndexFunc(p.Services, func(s *severity.Service) bool { return s.Name == name })
	if i < 0 || len(p.Services[i].Activity.Slots) == 0 {
		return nil
	}
	title, whole, part := "Records of ", "records", "errors"
	measure := func(s *aggregate.Slot) (n, part int64) { return s.Count, s.Errors }
	switch worst := in.Worst; {
	case in.Failed > 0:
		title, whole, part = "Requests to ", "requests", "failed"
		measure = func(s *aggregate.Slot) (n, part int64) { return s.Requests, s.Failed }
	case worst.Kind == severity.Slow:
		// Durations are counted by powers of two. This one is midway between the usual and the slow.
		power := min(max(0, int(math.Log2(1+worst.Now*cmp.Or(worst.Usual, worst.Now/4))/2)), aggregate.DurationBins-2)
		title, whole, part = "Requests to ", "requests", "took "+words.Count(1<<power)+"ms or more"
		measure = func(s *aggregate.Slot) (n, part int64) {
			return int64(s.Durations.From(0)), int64(s.Durations.From(power + 1))
		}
	}
	activity := p.Services[i].Activity
	var wholes, parts aggregate.Series
	for _, slot := range activity.Slots {
		a, b := slot.Bucket, slot.Bucket
		if a.Count, b.Count = measure(&slot); a.Count > 0 {
			wholes.Buckets, parts.Buckets = append(wholes.Buckets, a), append(parts.Buckets, b)
		}
	}
	window := *p.Period
	if len(p.Zones) > 0 && len(wholes.Buckets) > 0 { // a log in another zone stretches the window by hours
		window.From, window.To = digest.Span(wholes)
	}
	g := (&digest.Digest{Findings: &severity.Findings{Period: &window}}).Grid(max(activity.Width, p.AskedWidth()), briefColumns)
	return p.chart(g, title+phrase.Service(name), whole, part, g.Counts(wholes), g.Counts(parts))
}

// errorChart draws all errors, with what happened marked.
func (p *page) errorChart() *chart {
	if len(p.Errors.Buckets) == 0 {
		return nil
	}
	var harm []aggregate.Series
	for _, stream := range p.harm() {
		if stream.Signature.Level >= ingest.Error {
			harm = append(harm, p.during(stream.Series))
		}
	}
	c := p.chart(p.grid, "Errors in all services", "errors", "of the incident", p.grid.Counts(p.Errors), p.grid.Counts(aggregate.Sum(harm...)))
	if c.Note, c.Marks = p.Peak(p.grid), p.marks(); len(p.Services) == 1 {
		c.Title = "Errors"
	}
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

// harm returns the streams of the incident's errors and warnings, in the services that it reached.
func (p *page) harm() []*aggregate.Stream {
	if p.Incident == nil {
		return nil
	}
	services := p.Incident.Services
	if len(p.Causes) > 0 {
		services = slices.Concat(services, chainServices(&p.Causes[0]))
	}
	var streams []*aggregate.Stream
	for _, s := range p.Incident.Signatures {
		for _, stream := range s.Streams {
			if isProblem(s) && slices.Contains(services, stream.Service) {
				streams = append(streams, stream)
			}
		}
	}
	return streams
}

func isProblem(s *severity.Signature) bool { return s.Level >= ingest.Warn }

// during returns the buckets of s that reach into the incident, from its cause on.
func (p *page) during(s aggregate.Series) aggregate.Series {
	from, to := p.Incident.Start.Unix(), cmp.Or(p.Incident.End, p.Period.To).Unix()
	if len(p.Causes) > 0 && !p.Causes[0].Onset.IsZero() {
		from = min(from, p.Causes[0].Onset.Unix())
	}
	s.Buckets = slices.DeleteFunc(slices.Clone(s.Buckets), func(b aggregate.Bucket) bool { return b.Last < from || b.First > to })
	return s
}

// marks pins the cause, the incident's end, and the changes nearest to its start.
func (p *page) marks() []mark {
	var moments []moment
	add := func(t time.Time, what string) {
		if !t.IsZero() && len(moments) < maxMarks && !slices.ContainsFunc(moments, func(m moment) bool { return m.What == what }) {
			moments = append(moments, moment{t, p.Clock(t), what})
		}
	}
	start := p.Period.To
	if len(p.Causes) > 0 {
		add(p.Causes[0].Onset, phrase.Summary(&p.Causes[0]))
	}
	if in := p.Incident; in != nil {
		start = in.Start
		add(in.End, "the incident ended")
	}
	actions := p.actions()
	slices.SortStableFunc(actions, func(a, b action) int { return cmp.Compare(a.Time.Sub(start).Abs(), b.Time.Sub(start).Abs()) })
	for _, a := range actions {
		add(a.Time, a.What)
	}
	slices.SortStableFunc(moments, func(a, b moment) int { return a.time.Compare(b.time) })
	var marks []mark
	for _, m := range moments {
		if x := at(p.grid, m.time); len(marks) == 0 || x-marks[len(marks)-1].At > markRoom {
			marks = append(marks, mark{At: x, Letter: string(rune('A' + len(marks)))})
		}
		last := &marks[len(marks)-1]
		last.Moments = append(last.Moments, m)
	}
	return marks
}
