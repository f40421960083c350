// Package onset finds where a count changed. It cuts a series into segments of
// constant rate, joins raised segments into episodes, sets aside those that
// keep a schedule, and tests the rest against the series' own variability and
// the traffic of the whole log.
package onset

import (
	"sort"

	"github.com/logtriage/logtriage/aggregate"
	"github.com/logtriage/logtriage/severity/internal/stat"
)

const (
	// dispersionTiles is the least number of stretches from which variability is measured.
	dispersionTiles = 24
	// neighbours is how many stretches are compared with each other: too few for drift to show.
	neighbours = 8
)

// A Span is the Unix seconds from From up to, but not including, To.
type Span struct{ From, To int64 }

// Seconds returns the length of s.
func (s Span) Seconds() int64 { return s.To - s.From }

// Holds reports whether second is in s.
func (s Span) Holds(second int64) bool { return s.From <= second && second < s.To }

// Within returns the part of s that lies in bounds, which is empty if there is none.
func (s Span) Within(bounds Span) Span {
	from := max(s.From, bounds.From)
	return Span{from, max(from, min(s.To, bounds.To))}
}

// Cut returns the buckets of a series that lie within s. It shares them with the series.
func Cut(series aggregate.Series, s Span) aggregate.Series {
	b := series.Buckets
	b = b[sort.Search(len(b), func(i int) bool { return b[i].First >= s.From }):]
	series.Buckets = b[:sort.Search(len(b), func(i int) bool { return b[i].Last >= s.To })]
	return series
}

// Without returns what is left of s outside holes, which are in order.
func (s Span) Without(holes ...Span) []Span {
	var rest []Span
	for _, hole := range holes {
		if before := (Span{s.From, min(hole.From, s.To)}); before.Seconds() > 0 {
			rest = append(rest, before)
		}
		s.From = max(s.From, hole.To)
	}
	if s.Seconds() > 0 {
		rest = append(rest, s)
	}
	return rest
}

// A Curve tells how many records of a series fell in any span.
type Curve struct {
	buckets []aggregate.Bucket
	before  []int64 // the records before each bucket, and last the total
}

// NewCurve indexes a series.
func NewCurve(s aggregate.Series) Curve {
	before := make([]int64, len(s.Buckets)+1)
	for i, b := range s.Buckets {
		before[i+1] = before[i] + b.Count
	}
	return Curve{s.Buckets, before}
}

// In counts the records in spans. It shares out a bucket that an edge cuts.
func (c Curve) In(spans ...Span) stat.Count {
	var sum stat.Count
	for _, s := range spans {
		sum.N += c.until(s.To) - c.until(s.From)
		sum.Exposure += float64(s.Seconds())
	}
	return sum
}

func (c Curve) until(second int64) float64 {
	i := c.index(second)
	n := float64(c.before[i])
	if i < len(c.buckets) && c.buckets[i].First < second {
		b := c.buckets[i]
		n += float64(b.Count) * float64(second-b.First) / float64(b.Last+1-b.First)
	}
	return n
}

func (c Curve) index(second int64) int { return aggregate.Series{Buckets: c.buckets}.Index(second) }

func (c Curve) within(s Span) []aggregate.Bucket { return c.buckets[c.index(s.From):c.index(s.To)] }

// LongestGap returns the most seconds without a record between two records of s.
func (c Curve) LongestGap(s Span) (longest int64) {
	b := c.within(s)
	for i := 1; i < len(b); i++ {
		longest = max(longest, b[i].First-b[i-1].Last-1)
	}
	return longest
}

// Busiest returns the most records in any stretch of so many seconds.
func (c Curve) Busiest(seconds int64) float64 {
	most := 0.0
	for _, b := range c.buckets {
		most = max(most, c.In(Span{b.First, b.First + seconds}).N)
	}
	return most
}

// dispersed returns the records in span and in calm as negative binomial counts.
// Their variability is measured in the calm, over stretches as long as span if it has enough of them.
// What clusters of so many records explain of it is left out, for the caller counts each as one.
func (c Curve) dispersed(span Span, calm []Span, width int64, clusterSize float64) (in, out stat.Count) {
	in, out = c.In(span), c.In(calm...)
	tile := max(min(span.Seconds(), int64(out.Exposure)/dispersionTiles)/width, 1) * width
	clusterSize += clusterSize - 1 // its measure is rough, and a little left over would pass for wild swings in a sparse series
	dispersion := c.dispersion(calm, tile, clusterSize)
	in.Dispersion = dispersion * min(1, float64(tile)/in.Exposure)
	out.Dispersion = dispersion * min(1, float64(tile)/out.Exposure)
	// A short calm shows little of itself, but the span shows how stretches of its length vary.
	if seconds := int64(out.Exposure) / width * width; seconds > 0 && neighbours*seconds <= span.Seconds() {
		out.Dispersion = max(out.Dispersion, c.dispersion([]Span{span}, seconds, clusterSize))
	}
	return in, out
}

// Whole returns all the records of a series as a negative binomial count.
func Whole(series aggregate.Series, window Span) stat.Count {
	_, all := NewCurve(series).dispersed(window, []Span{window}, max(series.Width, 1), 1)
	return all
}

// dispersion measures how much more than a Poisson count of clusters the series varies
// within spans, from one stretch of so many seconds to its neighbours: the squared
// coefficient of variation of the rate. Comparing only neighbours leaves out drift.
func (c Curve) dispersion(spans []Span, seconds int64, clusterSize float64) float64 {
	var excess, squares float64
	for _, s := range spans {
		tiles := s.Seconds() / seconds // a remainder shorter than a tile is left out
		var counts [neighbours]float64
		var group int64
		closeGroup := func() {
			var sum, sumOfSquares float64
			for _, n := range counts {
				sum, sumOfSquares = sum+n, sumOfSquares+n*n
			}
			if k := float64(min(neighbours, tiles-group*neighbours)); k >= 2 {
				excess += (sumOfSquares-sum*sum/k)*k/(k-1) - clusterSize*sum
				squares += (sum*sum - sumOfSquares) / (k - 1) // unbiased for k times the squared mean
			}
			clear(counts[:])
		}
		for _, b := range c.within(s) {
			tile := max(b.First-s.From, 0) / seconds
			if tile >= tiles {
				break
			}
			if tile/neighbours != group {
				closeGroup()
				group = tile / neighbours
			}
			counts[tile%neighbours] += float64(b.Count)
		}
		closeGroup()
	}
	// Clusters so sparse that no two are neighbours say nothing of the local mean.
	all := c.In(spans...)
	squares = max(squares, all.N*all.Rate()*float64(seconds))
	if excess <= 0 || squares <= 0 {
		return 0
	}
	return excess / squares
}
