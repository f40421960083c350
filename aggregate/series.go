package aggregate

import (
	"slices"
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
	i, _ := slices.BinarySearch(ladder[:], (d + time.Second - 1).Nanoseconds()/1e9)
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
	return second - (second%s.Width+s.Width)%s.Width
}

// Widen returns a copy of s whose buckets are at least width seconds wide.
// The width must come from BucketWidth or from another Series.
func (s Series) Widen(width int64) Series {
	return Sum(s, Series{Width: width})
}

// Sum adds series, at the width of the widest. It does not change them.
func Sum(series ...Series) Series {
	switch len(series) {
	case 0:
		return Series{}
	case 1:
		return addSeries(series[0], Series{})
	case 2:
		return addSeries(series[0], series[1])
	}
	half := len(series) / 2
	return addSeries(Sum(series[:half]...), Sum(series[half:]...))
}

func addSeries(a, b Series) Series {
	sum := Series{Width: max(a.Width, b.Width)}
	x, y := a.Buckets, b.Buckets
	sum.Buckets = make([]Bucket, 0, max(len(x), len(y)))
	var end int64 // of the last bucket in sum
	for len(x)+len(y) > 0 {
		if len(x) == 0 || len(y) > 0 && y[0].First < x[0].First {
			x, y = y, x
		}
		if n := len(sum.Buckets); n > 0 && x[0].First < end {
			last := &sum.Buckets[n-1]
			last.Last = max(last.Last, x[0].Last)
			last.Count += x[0].Count
		} else {
			sum.Buckets = append(sum.Buckets, x[0])
			end = sum.Start(x[0].First) + sum.Width
		}
		x = x[1:]
	}
	return sum
}
