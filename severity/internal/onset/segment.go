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
)

// probes are the multiples of the mean rate that a search starts from: a step
// up, a step down and a spike.
var probes = [...]float64{2, 0.5, 16}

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
	var n int64
	for i := range buckets {
		n += buckets[i].Count
	}
	return piece{segment{s, stat.Count{N: float64(n), Exposure: float64(s.Seconds())}}, buckets}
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
	most := cutEvidence / 2.0 // less than this, refitting will not lift over the bar
	try := func(inRate, outRate float64) bool {
		s, score := p.likeliest(inRate, outRate)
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
	for _, probe := range probes {
		try(probe*p.Rate(), p.Rate())
	}
	const refits = 3
	for i := 0; i < refits && best.Seconds() > 0 && try(max(in.N, 0.5)/in.Exposure, max(out.N, 0.5)/out.Exposure); {
		i++
	}
	if most < cutEvidence {
		return stretch{}
	}
	return best
}

// likeliest returns the stretch that one Poisson rate explains best against
// another, and by how much: Page's cumulative sum.
func (p piece) likeliest(in, out float64) (stretch, float64) {
	perRecord, perSecond := math.Log(in/out), out-in
	// A raised stretch runs from a record to a record, a lowered one from a gap to a gap.
	var best, low stretch // low is where the sum was least, and so where the best stretch may start
	low.From = p.From
	var n int64
	var least, most float64
	visit := func(second int64, next int) {
		sum := float64(n)*perRecord + float64(second-p.From)*perSecond
		if sum < least {
			least, low.From, low.first = sum, second, next
		} else if sum-least > most {
			most, best = sum-least, stretch{Span{low.From, second}, low.first, next}
		}
	}
	for i := range p.buckets {
		b := &p.buckets[i]
		visit(b.First, i)
		n += b.Count
		visit(b.Last+1, i+1)
	}
	visit(p.To, len(p.buckets))
	return best, most
}
