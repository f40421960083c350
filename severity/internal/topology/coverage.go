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
	var all []aggregate.Series
	for _, part := range m.Parts {
		all = append(all, part.Log.Series)
		if part.Coverage = withoutStrays(part.Log.Series, bounds); part.Log.Records >= busyRecords && part.Coverage.Seconds() > 0 {
			starts, ends = append(starts, part.Coverage.From), append(ends, part.Coverage.To)
		}
	}
	m.Span = withoutStrays(aggregate.Sum(all...), bounds)
	if len(starts) > 0 {
		// One log that goes back further does not make the others' past calm.
		slices.Sort(starts)
		from, to := starts[(len(starts)-1)/2], slices.Max(ends)
		if from-m.Span.From > to-from {
			m.Span.From = from
		}
		m.Span = withoutStrays(aggregate.Sum(all...), onset.Span{From: m.Span.From, To: min(m.Span.To, 2*to-from)})
	}
	for _, part := range m.Parts {
		own, routine := part.Coverage, m.routine(part)
		part.Coverage = m.Span
		if routine.N < busyRecords {
			continue // a quiet log says nothing when nothing happens
		}
		// A busy log is missed within a few of its gaps, unless it says that the program started or stopped.
		slack := int64(strayGaps*float64(own.Seconds())/routine.N) + 1
		if own.From < m.Span.From || own.From > m.Span.From+slack && routine.From <= own.From+slack {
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
func withoutStrays(s aggregate.Series, bounds onset.Span) onset.Span {
	buckets := onset.Cut(s, bounds).Buckets
	if len(buckets) == 0 {
		return onset.Span{}
	}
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
	for i, clump := lo-1, int64(strayRecords); i >= 0; i-- {
		if buckets[i+1].First-buckets[i].Last > wide {
			clump = 0
		}
		if clump += buckets[i].Count; clump >= strayRecords {
			lo = i
		}
	}
	for i, clump := hi+1, int64(strayRecords); i < len(buckets); i++ {
		if buckets[i].First-buckets[i-1].Last > wide {
			clump = 0
		}
		if clump += buckets[i].Count; clump >= strayRecords {
			hi = i
		}
	}
	return onset.Span{From: buckets[lo].First, To: buckets[hi].Last + 1}
}
