package aggregate

import (
	"math"
	"slices"
	"sort"
	"time"
)

// ladder holds the bucket widths in seconds. Each divides the next, so a
// series can always be widened, and two series can always be added.
var ladder = [...]int64{
	1, 5, 10, 30, 60, 5 * 60, 15 * 60, 30 * 60, 3600, 3 * 3600, 6 * 3600, 12 * 3600,
	day, 7 * day, 28 * day, 364 * day, 3640 * day,
}

const day = 24 * 3600

// BucketWidth rounds d up to the next width, in seconds, that a Series can have.
func BucketWidth(d time.Duration) int64 {
	i, _ := slices.BinarySearch(ladder[:], (d+time.Second-1).Nanoseconds()/1e9)
	return ladder[min(i, len(ladder)-1)]
}

// A Series is exact counts over time. Buckets are aligned to the epoch, in
// order, and never empty. A rare signature's are one second wide; a series
// widens as it needs more of them.
type Series struct {
	Width   int64 // seconds; 0 if there are no buckets
	Buckets []Bucket
}

// A Bucket counts the records in one interval of a Series.
type Bucket struct {
	First, Last int64 // Unix seconds of its earliest and latest record
	Count       int64
}

// Start returns the Unix second at which the bucket that holds second begins.
func (s Series) Start(second int64) int64 {
	into := second % s.Width
	if into < 0 {
		into += s.Width
	}
	return second - into
}

// Index returns the first bucket that ends at or after second.
// Most series are about even, so it searches outwards from where the second would then be.
func (s Series) Index(second int64) int {
	b := s.Buckets
	if len(b) == 0 || second <= b[0].Last {
		return 0
	}
	last := len(b) - 1
	if second > b[last].Last {
		return len(b)
	}
	low := min(int(float64(second-b[0].Last)/float64(b[last].Last-b[0].Last)*float64(last)), last-1)
	high := low + 1
	for step := 1; b[low].Last >= second; step *= 4 {
		low, high = max(low-step, 0), low
	}
	for step := 1; b[high].Last < second; step *= 4 {
		low, high = high, min(high+step, last)
	}
	return low + 1 + sort.Search(high-low-1, func(i int) bool { return b[low+1+i].Last >= second })
}

// Widen returns a copy of s whose buckets are at least width seconds wide.
// The width must come from BucketWidth or from another Series.
func (s Series) Widen(width int64) Series {
	return Sum(s, Series{Width: width})
}

// Sum adds series, at the width of the widest. It does not change them, but may return one of them.
func Sum(series ...Series) Series {
	switch len(series) {
	case 0:
		return Series{}
	case 1:
		return series[0]
	}
	var sum Series
	buckets, first, last := 0, int64(math.MaxInt64), int64(math.MinInt64)
	for _, s := range series {
		if sum.Width = max(sum.Width, s.Width); len(s.Buckets) > 0 {
			buckets += len(s.Buckets)
			first, last = min(first, s.Buckets[0].First), max(last, s.Buckets[len(s.Buckets)-1].Last)
		}
	}
	if buckets == 0 {
		return sum
	}
	from := sum.Start(first)
	if slots := (last-from)/sum.Width + 1; slots <= int64(buckets) {
		sum.Buckets = addDense(series, from, sum.Width, slots)
		return sum
	}
	half := len(series) / 2
	return addSparse(nil, Sum(series[:half]...), Sum(series[half:]...))
}

// addDense adds series in an array with a slot for every interval.
func addDense(series []Series, from, width, slots int64) []Bucket {
	sum := make([]Bucket, slots)
	for i := range sum {
		sum[i] = Bucket{First: math.MaxInt64, Last: math.MinInt64}
	}
	for _, s := range series {
		for _, b := range s.Buckets {
			to := &sum[(b.First-from)/width]
			*to = Bucket{min(to.First, b.First), max(to.Last, b.Last), to.Count + b.Count}
		}
	}
	return slices.DeleteFunc(sum, func(b Bucket) bool { return b.Count == 0 })
}

// addSparse adds two series, in room if that is large enough.
func addSparse(room []Bucket, a, b Series) Series {
	x, y := a.Buckets, b.Buckets
	sum := Series{Width: max(a.Width, b.Width), Buckets: slices.Grow(room[:0], len(x)+len(y))}
	var end int64
	for len(x)+len(y) > 0 {
		if len(x) == 0 || len(y) > 0 && y[0].First < x[0].First {
			x, y = y, x
		}
		end = sum.extend(x[0], end)
		x = x[1:]
	}
	return sum
}

// fit widens s, in place, until it has at most so many buckets or is as wide as can be.
func (s *Series) fit(most int) {
	for next := slices.Index(ladder[:], s.Width) + 1; len(s.Buckets) > most && next < len(ladder); next++ {
		narrow := s.Buckets
		*s = Series{Width: ladder[next], Buckets: narrow[:0]}
		var end int64
		for _, b := range narrow {
			end = s.extend(b, end)
		}
	}
}

// extend counts b, which starts no earlier than any bucket before it, into s.
// It takes and returns the second at which the last bucket of s ends.
func (s *Series) extend(b Bucket, end int64) int64 {
	if n := len(s.Buckets); n > 0 && b.First < end {
		last := &s.Buckets[n-1]
		last.Last = max(last.Last, b.Last)
		last.Count += b.Count
		return end
	}
	s.Buckets = append(s.Buckets, b)
	if b.First >= end && b.First < end+s.Width {
		return end + s.Width // the usual case, which spares a division
	}
	return s.Start(b.First) + s.Width
}

func (s Series) total() (n int64) {
	for _, b := range s.Buckets {
		n += b.Count
	}
	return n
}
