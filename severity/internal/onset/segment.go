package onset

import (
	"cmp"
	"math"
	"slices"

	"github.com/logtriage/logtriage/aggregate"
	"github.com/logtriage/logtriage/severity/internal/stat"
)

const (
	// cutEvidence is lenient: a cut only proposes a change, and episodes are tested afresh.
	cutEvidence = 7
	// cutRatio keeps a busy series from being cut at every ripple.
	cutRatio = 1.4
	// mostCuts bounds the work on a ragged series, and allows a burst every half hour for two days.
	mostCuts = 100
	// spikeRatio is the multiple of the mean rate from which the search for a spike starts.
	spikeRatio = 16
	// coarseBuckets are enough to see a step in.
	coarseBuckets = 512
)

// A segment is a span with one rate.
type segment struct {
	Span
	stat.Count
}

// A piece is a segment with its buckets.
type piece struct {
	segment
	buckets []aggregate.Bucket
}

// segments cuts the window where the rate changes.
func segments(buckets []aggregate.Bucket, window Span) []segment {
	var done []segment
	cuts := 0
	for todo := []piece{newPiece(buckets, window)}; len(todo) > 0; todo = todo[1:] {
		p := todo[0]
		var odd stretch
		if cuts < mostCuts {
			odd = p.oddest()
		}
		if odd.Seconds() == 0 {
			done = append(done, p.segment)
			continue
		}
		cuts++
		for _, part := range [...]piece{
			newPiece(p.buckets[:odd.first], Span{p.From, odd.From}),
			newPiece(p.buckets[odd.first:odd.end], odd.Span),
			newPiece(p.buckets[odd.end:], Span{odd.To, p.To}),
		} {
			if part.Seconds() > 0 {
				todo = append(todo, part)
			}
		}
	}
	slices.SortFunc(done, func(a, b segment) int { return cmp.Compare(a.From, b.From) })
	return mend(done)
}

func newPiece(buckets []aggregate.Bucket, s Span) piece {
	return piece{segment{s, stat.Count{N: float64(records(buckets)), Exposure: float64(s.Seconds())}}, buckets}
}

func records(buckets []aggregate.Bucket) (n int64) {
	for i := range buckets {
		n += buckets[i].Count
	}
	return n
}

// mend joins neighbours that do not differ, the most alike first.
func mend(segs []segment) []segment {
	differ := make([]float64, len(segs)-1)
	measure := func(i int) {
		if i >= 0 && i < len(differ) {
			differ[i] = stat.Differ(segs[i].Count, segs[i+1].Count)
		}
	}
	for i := range differ {
		measure(i)
	}
	for len(differ) > 0 && slices.Min(differ) < cutEvidence {
		i := slices.Index(differ, slices.Min(differ))
		segs[i] = segs[i].join(segs[i+1])
		segs, differ = slices.Delete(segs, i+1, i+2), slices.Delete(differ, i, i+1)
		measure(i - 1)
		measure(i)
	}
	return segs
}

func (s segment) join(next segment) segment {
	return segment{Span{s.From, next.To}, s.Plus(next.Count)}
}

// A stretch is a part of a piece: buckets[first:end], with or without the gaps around them.
type stretch struct {
	Span
	first, end int
}

// oddest returns the stretch whose rate most surely differs from the rest of
// p, or an empty one if p has a single rate.
func (p piece) oddest() stretch {
	if p.N < 2 {
		return stretch{}
	}
	var best stretch
	var in, out stat.Count
	most := cutEvidence / 2.0 // less than this, refitting will not lift over the threshold
	try := func(inRate, outRate float64, stride int) bool {
		s, score := p.likeliest(inRate, outRate, stride)
		if score <= 0 {
			return false
		}
		a := newPiece(p.buckets[s.first:s.end], s.Span).Count
		b := stat.Count{N: p.N - a.N, Exposure: p.Exposure - a.Exposure}
		evidence := stat.Differ(a, b) - stat.SearchCost(p.Exposure, a.Exposure, s.From == p.From || s.To == p.To)/2
		if evidence <= most || max(a.Rate(), b.Rate()) < cutRatio*min(a.Rate(), b.Rate()) {
			return false
		}
		best, in, out, most = s, a, b, evidence
		return true
	}
	// A step shows in a coarse view, and refitting then finds its edges.
	stride := 1 + len(p.buckets)/coarseBuckets
	try(MinRatio*p.Rate(), p.Rate(), stride)
	try(p.Rate()/MinRatio, p.Rate(), stride)
	try(spikeRatio*p.Rate(), p.Rate(), 1)
	const refits = 3
	for i := 0; i < refits && best.Seconds() > 0 && try(max(in.N, 0.5)/in.Exposure, max(out.N, 0.5)/out.Exposure, 1); {
		i++
	}
	if most < cutEvidence {
		return stretch{}
	}
	return best
}

// likeliest returns the stretch that one Poisson rate explains best against another,
// and by how much: Page's cumulative sum, over so many buckets at a time.
// A raised stretch runs from a record to a record, a lowered one from a gap to a gap.
func (p piece) likeliest(in, out float64, stride int) (best stretch, most float64) {
	perRecord, perSecond := math.Log(in/out), out-in
	run := stretch{Span: Span{p.From, p.From}}
	var sum float64
	extend := func(second int64, end int, n int64) {
		sum += float64(n)*perRecord + float64(second-run.To)*perSecond
		run.To, run.end = second, end
		if sum <= 0 {
			sum, run.From, run.first = 0, second, end
		} else if sum > most {
			most, best = sum, run
		}
	}
	for i := 0; i < len(p.buckets); i += stride {
		end := min(i+stride, len(p.buckets))
		extend(p.buckets[i].First, i, 0)
		extend(p.buckets[end-1].Last+1, end, records(p.buckets[i:end]))
	}
	extend(p.To, len(p.buckets), 0)
	return best, most
}
