package onset

import (
	"math"
	"slices"

	"github.com/logtriage/logtriage/aggregate"
)

const (
	// RetrySeconds and retryRecords hold the retries of one request.
	RetrySeconds, retryRecords = 30, 16
	// leastRetryBursts, at different times, make a habit of a log or a series.
	leastRetryBursts = 3
)

// RetryBursts describes a log whose rare errors come a few at a time, as retries do.
// In such a log, one more retry burst is one failure and no burst.
type RetryBursts struct{ most float64 } // records; 0 if it is no such log

// NewRetryBursts looks for retry bursts in the series that have more of them than chance gives.
func NewRetryBursts(series []aggregate.Series, window Span) RetryBursts {
	const sparse, parts = 4, 12
	var sizes []float64
	var busy [parts]bool
	var found []segment
	for _, s := range series {
		found = found[:0]
		for _, b := range s.Buckets {
			if n := len(found); n == 0 || b.First-found[n-1].To > RetrySeconds {
				found = append(found, segment{Span: Span{From: b.First}})
			}
			last := &found[len(found)-1]
			last.To, last.N = b.Last+1, last.N+float64(b.Count)
		}
		if sparse*RetrySeconds*int64(len(found)) > window.Seconds() {
			continue
		}
		occasions := float64(len(found))
		found = slices.DeleteFunc(found, func(f segment) bool {
			return f.N < MinRecords || f.Seconds() > RetrySeconds || !window.Holds(f.From)
		})
		if !beyondChance(float64(len(found)), occasions, window) {
			continue
		}
		for _, f := range found {
			sizes, busy[(f.From-window.From)*parts/window.Seconds()] = append(sizes, f.N), true
		}
	}
	if len(slices.DeleteFunc(busy[:], func(b bool) bool { return !b })) < leastRetryBursts {
		return RetryBursts{}
	}
	slices.Sort(sizes)
	return RetryBursts{min(MinRatio*sizes[(len(sizes)-1)*3/4], retryRecords)}
}

// beyondChance reports whether more of a series' occasions are retry bursts than
// would be if its records came one at a time.
func beyondChance(retryBursts, occasions float64, window Span) bool {
	const evidence = 5 // fewer than one such series in a hundred has them by chance
	near := occasions * RetrySeconds / float64(window.Seconds())
	due := occasions * near * near / 2 // two more records soon after one
	return retryBursts > due && retryBursts*math.Log(retryBursts/due)-retryBursts+due >= evidence
}

// Or returns the one with the larger retry bursts.
func (f RetryBursts) Or(g RetryBursts) RetryBursts { return RetryBursts{max(f.most, g.most)} }

// Usual reports whether so many records in so many seconds are like the log's retry bursts.
func (f RetryBursts) Usual(records float64, seconds int64) bool {
	return seconds <= RetrySeconds && records <= f.most
}

// ClusterSize returns how many records one failure writes in a series, as their times show it.
func ClusterSize(series aggregate.Series, window Span) float64 {
	return NewCurve(series).clusterSize([]Span{window}, series.Width, 2)
}

// clusterSize returns how many records one failure writes in spans, as their times show
// it: how many more are within a retry burst's length of a record than in the same time
// just beyond. It is 1 for records that come alone, too thickly to tell, or in
// fewer than so many retry bursts.
func (c Curve) clusterSize(spans []Span, width int64, retryBursts float64) float64 {
	if width > RetrySeconds || c.In(spans...).Rate()*2*RetrySeconds > retryRecords || !slices.ContainsFunc(spans, c.pauses) {
		return 1
	}
	var n, near, beyond float64
	for _, s := range spans {
		buckets := c.within(s)
		inner, outer := neighbourhood{buckets: buckets}, neighbourhood{buckets: buckets}
		for _, b := range buckets {
			if in := inner.around(b.First, RetrySeconds); in <= retryRecords {
				count := float64(b.Count)
				n, near, beyond = n+count, near+count*in, beyond+count*(outer.around(b.First, 2*RetrySeconds)-in)
			}
		}
	}
	// By chance both sums vary as the outer does, and twice over: a pair is counted from both its ends.
	const deviations = 3
	size := (near - beyond) / max(n, 1)
	if size < MinRatio || math.Round(n/size) < retryBursts || near-n-beyond < deviations*math.Sqrt(2*2*(beyond+1)) {
		return 1
	}
	return size
}

// pauses reports whether records within s lie further apart than those of one failure.
func (c Curve) pauses(s Span) bool {
	b := c.within(s)
	for i := 1; i < len(b); i++ {
		if b[i].First-b[i-1].Last > RetrySeconds {
			return true
		}
	}
	return false
}

// A neighbourhood counts the records around a second that only moves forward.
type neighbourhood struct {
	buckets    []aggregate.Bucket
	first, end int
	records    int64
}

func (h *neighbourhood) around(second, reach int64) float64 {
	for ; h.end < len(h.buckets) && h.buckets[h.end].First <= second+reach; h.end++ {
		h.records += h.buckets[h.end].Count
	}
	for ; h.buckets[h.first].First < second-reach; h.first++ {
		h.records -= h.buckets[h.first].Count
	}
	return float64(h.records)
}
