package onset

import (
	"slices"

	"github.com/logtriage/logtriage/aggregate"
)

const (
	// So many seconds and records hold the retries of one request.
	flurrySeconds, flurryRecords = 30, 16
	// leastFlurries, at different times, make a habit of a log.
	leastFlurries = 4
)

// Flurries describes a log whose rare errors come a few at a time, as retries do.
// In such a log, one more flurry is one failure and no burst.
type Flurries struct{ most float64 } // records; 0 if it is no such log

// NewFlurries looks for flurries in the series that are too sparse to have them by chance.
func NewFlurries(series []aggregate.Series, window Span) Flurries {
	const sparse, parts = 4, 12
	var sizes []float64
	var busy [parts]bool
	for _, s := range series {
		var found []segment
		for _, b := range s.Buckets {
			if n := len(found); n == 0 || b.First-found[n-1].To > flurrySeconds {
				found = append(found, segment{Span: Span{From: b.First}})
			}
			last := &found[len(found)-1]
			last.To, last.N = b.Last+1, last.N+float64(b.Count)
		}
		if sparse*flurrySeconds*int64(len(found)) > window.Seconds() {
			continue
		}
		for _, f := range found {
			if f.N >= MinRecords && f.Seconds() <= flurrySeconds && window.Holds(f.From) {
				sizes, busy[(f.From-window.From)*parts/window.Seconds()] = append(sizes, f.N), true
			}
		}
	}
	if len(slices.DeleteFunc(busy[:], func(b bool) bool { return !b })) < leastFlurries {
		return Flurries{}
	}
	slices.Sort(sizes)
	return Flurries{min(MinRatio*sizes[(len(sizes)-1)*3/4], flurryRecords)}
}

// Usual reports whether so many records in so many seconds are like the log's flurries.
func (f Flurries) Usual(records float64, seconds int64) bool {
	return seconds <= flurrySeconds && records <= f.most
}
