package onset

import (
	"cmp"
	"math"
	"slices"

	"github.com/logtriage/logtriage/aggregate"
	"github.com/logtriage/logtriage/ingest"
	"github.com/logtriage/logtriage/severity/internal/stat"
)

const (
	// mostWitnesses is enough for a median that a few troubled streams cannot move.
	mostWitnesses = 9
	// witnessRecords is the least from which a stream says anything about load.
	witnessRecords = 30
)

// Traffic tells how busy the system was at any time, from its busiest streams
// that last through the window.
type Traffic struct {
	witnesses []witness
	// Routine says that the witnesses are info and debug records. Otherwise
	// they are warnings and errors, which an outage also raises together.
	Routine bool
}

type witness struct {
	stream *aggregate.Stream
	curve  Curve
}

// NewTraffic picks witnesses among streams.
func NewTraffic(streams []*aggregate.Stream, window Span) Traffic {
	margin := window.Seconds() / 5
	var routine, troubled []*aggregate.Stream
	for _, s := range streams {
		b := s.Series.Buckets
		switch {
		case s.Count < witnessRecords || len(b) == 0 || b[0].First > window.From+margin || b[len(b)-1].Last < window.To-margin:
		case clusters(b, window) != nil: // a job's bursts follow the clock, not the load
		case s.Signature.Level < ingest.Warn:
			routine = append(routine, s)
		case s.Count < witnessRecords*retryRecords && float64(s.Count) < witnessRecords*ClusterSize(s.Series, window): // few failures, much retried
		default:
			troubled = append(troubled, s)
		}
	}
	// One or two routine streams may be heartbeats, which ignore the load.
	t := Traffic{Routine: len(routine) >= 3}
	chosen := routine
	if !t.Routine {
		chosen = slices.Concat(routine, troubled)
	}
	slices.SortStableFunc(chosen, func(a, b *aggregate.Stream) int { return cmp.Compare(b.Count, a.Count) })
	for _, s := range chosen[:min(len(chosen), mostWitnesses)] {
		t.witnesses = append(t.witnesses, witness{s, NewCurve(s.Series)})
	}
	return t
}

// Apart returns the traffic as told by the streams for which own is false.
func (t Traffic) Apart(own func(*aggregate.Stream) bool) Traffic {
	if slices.ContainsFunc(t.witnesses, func(w witness) bool { return own(w.stream) }) {
		t.witnesses = slices.DeleteFunc(slices.Clone(t.witnesses), func(w witness) bool { return own(w.stream) })
	}
	return t
}

// Ratio returns how many times busier s was than the other spans, and 1 if nothing tells.
func (t Traffic) Ratio(s Span, others ...Span) float64 {
	if len(t.witnesses) == 0 {
		return 1
	}
	var ratios [mostWitnesses]float64
	for i, w := range t.witnesses {
		ratios[i] = w.ratio(s, others)
	}
	sorted := ratios[:len(t.witnesses)]
	slices.Sort(sorted)
	if len(sorted) == 2 { // no majority: believe the one that tells of less change
		return min(max(1, sorted[0]), sorted[1])
	}
	return stat.Median(sorted)
}

func (w witness) ratio(s Span, others []Span) float64 {
	in, out := w.curve.In(s), w.curve.In(others...)
	if stat.Differ(in, out) < 1 {
		return 1
	}
	// One record more on each side draws a thin witness towards no change.
	rate := in.Plus(out).Rate()
	return (in.N + 1) / (rate*in.Exposure + 1) / ((out.N + 1) / (rate*out.Exposure + 1))
}

// utmost returns the highest ratio that the witness leaves likely: a standard error above its own.
func (w witness) utmost(s Span, others []Span) float64 {
	in, out := w.curve.In(s), w.curve.In(others...)
	in.N, out.N = in.N+1, out.N+1
	return in.Rate() / max(out.Rate(), 1e-12) * math.Exp(math.Sqrt(1/in.N+1/out.N))
}

// leaps reports whether most of the witnesses leap between two spans.
func (t Traffic) leaps(high, low Span) bool {
	n := 0
	for _, w := range t.witnesses {
		if leaps(w.curve, high, low) {
			n++
		}
	}
	return 2*n > len(t.witnesses)
}
