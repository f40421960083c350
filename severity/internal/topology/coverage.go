package topology

import (
	"slices"

	"github.com/logtriage/logtriage/aggregate"
	"github.com/logtriage/logtriage/ingest"
	"github.com/logtriage/logtriage/severity/internal/lexicon"
	"github.com/logtriage/logtriage/severity/internal/onset"
)

const (
	// busyRecords is the fewest that show when a log was being written.
	busyRecords = 30
	// Fewer than strayRecords, beyond a gap of strayGaps usual ones and straySeconds, are strays.
	strayRecords, strayGaps, straySeconds = 5, 20, 30
)

// cover finds the time that the system's logs cover, and each part's.
func (m *Map) cover(p *aggregate.Period) {
	if p.From.IsZero() {
		return
	}
	bounds := m.ordered(p)
	var starts, ends []int64
	var all, errors []aggregate.Series
	for _, part := range m.Parts {
		all, errors = append(all, part.Log.Series), append(errors, part.Log.ErrorSeries)
		if part.Coverage = withoutStrays(part.Log.Series, part.Log.ErrorSeries, bounds); m.routine(part).N >= busyRecords && part.Coverage.Seconds() > 0 {
			starts, ends = append(starts, part.Coverage.From), append(ends, part.Coverage.To)
		}
	}
	records, failures := aggregate.Sum(all...), aggregate.Sum(errors...)
	m.Span = withoutStrays(records, failures, bounds)
	if len(starts) > 2 {
		// One log that goes back further does not make the others' past calm.
		slices.Sort(starts)
		from, to := starts[(len(starts)-1)/2], slices.Max(ends)
		if from-m.Span.From > to-from {
			m.Span.From = from
		}
		m.Span = withoutStrays(records, failures, onset.Span{From: m.Span.From, To: min(m.Span.To, 2*to-from)})
	}
	for _, part := range m.Parts {
		own, routine := part.Coverage, m.routine(part)
		if part.Coverage = m.Span; part.Log.Records >= busyRecords && own.Seconds() > 0 {
			part.Coverage.From = min(m.Span.From, own.From)
		}
		if routine.N < busyRecords || part.Role == lexicon.Store && 2*own.Seconds() < m.Span.Seconds() {
			continue // a quiet log says nothing when nothing happens
		}
		// A busy log is missed within a few of its gaps, unless it says that the program started or stopped.
		slack := int64(strayGaps*float64(own.Seconds())/routine.N) + 1
		if own.From > m.Span.From+slack && routine.From <= own.From+slack {
			part.Coverage.From = own.From
		}
		if own.To < m.Span.To-slack && own.To > part.Coverage.From {
			part.Coverage.To = own.To
		}
	}
}

type routineRecords struct {
	N    float64
	From int64
}

// routine counts the records of a part that tell of no trouble.
func (m *Map) routine(part *Part) (r routineRecords) {
	for _, s := range part.Log.Streams {
		if b := s.Series.Buckets; s.Signature.Level < ingest.Warn && m.readings[s].Symptom == lexicon.None && len(b) > 0 {
			if r.N == 0 || b[0].First < r.From {
				r.From = b[0].First
			}
			r.N += float64(s.Count)
		}
	}
	return r
}

// withoutStrays returns the span of a series within bounds, less the few records that lie far from the rest.
func withoutStrays(s, errors aggregate.Series, bounds onset.Span) onset.Span {
	buckets := onset.Cut(s, bounds).Buckets
	if len(buckets) == 0 {
		return onset.Span{}
	}
	buckets = withoutOutliers(buckets, onset.NewCurve(errors))
	var total int64
	for _, b := range buckets {
		total += b.Count
	}
	// The middle eight tenths give the usual gap.
	lo, hi := 0, len(buckets)-1
	for n := buckets[lo].Count; n <= total/10; n += buckets[lo].Count {
		lo++
	}
	for n := buckets[hi].Count; n <= total/10; n += buckets[hi].Count {
		hi--
	}
	wide := max(straySeconds, strayGaps*(buckets[hi].Last-buckets[lo].First)/total)
	if total < busyRecords {
		lo, hi = 0, len(buckets)-1
	}
	for i, clusterSize := lo-1, int64(strayRecords); i >= 0; i-- {
		if buckets[i+1].First-buckets[i].Last > wide {
			clusterSize = 0
		}
		if clusterSize += buckets[i].Count; clusterSize >= strayRecords {
			lo = i
		}
	}
	for i, clusterSize := hi+1, int64(strayRecords); i < len(buckets); i++ {
		if buckets[i].First-buckets[i-1].Last > wide {
			clusterSize = 0
		}
		if clusterSize += buckets[i].Count; clusterSize >= strayRecords {
			hi = i
		}
	}
	span, whole := onset.Span{From: buckets[lo].First, To: buckets[hi].Last + 1}, onset.Span{From: buckets[0].First, To: buckets[len(buckets)-1].Last + 1}
	if onset.NewCurve(errors).In(whole.Without(span)...).N >= busyRecords {
		return whole // a sparse log of errors, with a burst in it
	}
	return span
}

// withoutOutliers drops a small share of records, with hardly an error among them, beyond a gap that is longer than all the rest.
func withoutOutliers(buckets []aggregate.Bucket, errors onset.Curve) []aggregate.Bucket {
	const mostShare = 0.05
	curve := onset.NewCurve(aggregate.Series{Buckets: buckets})
	whole := onset.Span{From: buckets[0].First, To: buckets[len(buckets)-1].Last + 1}
	few := func(s onset.Span) bool {
		return curve.In(s).N <= mostShare*curve.In(whole).N && errors.In(s).N < strayRecords
	}
	for i := 1; i < len(buckets); i++ {
		head, tail := onset.Span{From: whole.From, To: buckets[i-1].Last + 1}, onset.Span{From: buckets[i].First, To: whole.To}
		switch gap := tail.From - head.To; {
		case gap > max(tail.Seconds(), straySeconds) && few(head):
			return withoutOutliers(buckets[i:], errors)
		case gap > max(head.Seconds(), straySeconds) && few(tail):
			return withoutOutliers(buckets[:i], errors)
		}
	}
	return buckets
}
