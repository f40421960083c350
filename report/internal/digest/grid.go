package digest

import (
	"fmt"
	"time"

	"github.com/logtriage/logtriage/aggregate"
)

const (
	// Enough to see a shape, in about 200 bytes of JSON.
	usualBuckets = 40
	// A day in seconds fits; years of empty seconds would only fill memory.
	maxBuckets = 100_000
)

// A Grid is equal buckets, aligned to the epoch, that cover the window or a part of it.
type Grid struct {
	From, Width int64 // Unix seconds, and seconds
	Len         int
}

// Counts returns the records of s in each bucket. The buckets of s must be no wider than the grid's.
func (g Grid) Counts(s aggregate.Series) []int64 {
	counts := make([]int64, g.Len)
	for _, b := range s.Buckets {
		if since := b.First - g.From; since >= 0 && since < g.Width*int64(g.Len) {
			counts[since/g.Width] += b.Count
		}
	}
	return counts
}

// Start returns when bucket i begins.
func (g Grid) Start(i int) time.Time { return time.Unix(g.From+int64(i)*g.Width, 0).UTC() }

func (d *Digest) grid(width int64) Grid {
	from := aggregate.Series{Width: width}.Start(d.Period.From.Unix())
	return Grid{From: from, Width: width, Len: int((d.Period.To.Unix()-from)/width) + 1}
}

// Grid returns the finest grid of at most the given number of buckets, each
// at least width seconds wide. It is empty if no record has a time.
func (d *Digest) Grid(width int64, buckets int) Grid {
	if !d.Timed() {
		return Grid{}
	}
	g := d.grid(max(1, width))
	for g.Len > buckets && wider(g.Width) > g.Width {
		g = d.grid(wider(g.Width))
	}
	return g
}

func wider(width int64) int64 { return aggregate.BucketWidth(time.Duration(width+1) * time.Second) }

// Resolution returns the narrowest bucket, in seconds, in which every series can be told.
func (d *Digest) Resolution() int64 {
	width := int64(1)
	for _, s := range d.Services {
		width = max(width, s.Series.Width, s.ErrorSeries.Width)
	}
	for _, s := range d.Signatures {
		width = max(width, s.Series.Width)
	}
	return width
}

func (d *Digest) planTimeline() {
	series := make([]aggregate.Series, len(d.Services))
	for i, s := range d.Services {
		series[i] = s.ErrorSeries
	}
	d.Errors = aggregate.Sum(series...)
	if !d.Timed() {
		return
	}
	finest := d.Errors.Width
	if d.All {
		finest = d.Resolution() // every series is written at the timeline's width
	}
	usual := d.Grid(finest, usualBuckets).Width
	asked := usual
	if d.Bucket > 0 {
		asked = d.Grid(max(finest, d.AskedWidth()), maxBuckets).Width
	}
	d.widths = []int64{asked}
	for d.widths[0] < usual {
		d.widths = append([]int64{wider(d.widths[0])}, d.widths...)
	}
}

// AskedWidth returns the bucket width that was asked for, rounded up to one that a series can have.
func (d *Digest) AskedWidth() int64 { return aggregate.BucketWidth(d.Bucket) }

// Timeline returns the grid of the timeline in sel.
func (d *Digest) Timeline(sel Selection) Grid {
	if !d.Timed() {
		return Grid{}
	}
	return d.grid(d.widths[sel[Zoom]])
}

// BucketNote says why a grid is not as fine as was asked, or returns "".
func (d *Digest) BucketNote(g Grid) string {
	if d.Bucket <= 0 || g.Width <= d.AskedWidth() {
		return ""
	}
	if g.Width > d.widths[len(d.widths)-1] {
		return fmt.Sprintf("buckets widened to %ds to fit", g.Width)
	}
	return fmt.Sprintf("buckets widened to %ds, the finest kept for this window", g.Width)
}

// Spread divides the window into n equal columns and shares each bucket of s
// among those it touches. It is for drawing: the figures are not exact.
func (d *Digest) Spread(s aggregate.Series, n int) []float64 {
	columns := make([]float64, n)
	from := d.Period.From.Unix()
	perSecond := float64(n) / float64(d.Period.To.Unix()-from+1)
	for _, b := range s.Buckets {
		left, right := float64(b.First-from)*perSecond, float64(b.Last+1-from)*perSecond
		for i := max(0, int(left)); i < n && float64(i) < right; i++ {
			columns[i] += float64(b.Count) * (min(right, float64(i+1)) - max(left, float64(i))) / (right - left)
		}
	}
	return columns
}
