// Package duration reads percentiles and slowdowns from sampled durations.
package duration

import (
	"cmp"
	"slices"

	"github.com/logtriage/logtriage/aggregate"
	"github.com/logtriage/logtriage/ingest"
	"github.com/logtriage/logtriage/severity/internal/onset"
	"github.com/logtriage/logtriage/severity/internal/stat"
)

const (
	// leastSamples is the fewest durations that have a usual value.
	leastSamples = 8
	// tailSamples is the fewest whose 90th percentile is more than one or two outliers.
	tailSamples = 30
	// grain, in milliseconds, is added to durations before they are compared, since
	// loggers round to it: 1 ms is not infinitely slower than 0.
	grain = 1
)

// cuts are the quantiles tried as the line between fast and slow, since a
// slowdown may hold most of the samples or a few.
var cuts = [...]float64{0.25, 0.5, 0.8, 0.95}

// Percentiles returns the median and the 99th percentile of the durations in
// streams, in milliseconds. ok is false if they carry none.
func Percentiles(streams []*aggregate.Stream) (p50, p99 float64, ok bool) {
	type weighted struct{ millis, weight float64 }
	var all []weighted
	var total float64
	for _, stream := range streams {
		all = slices.Grow(all, len(stream.Samples))
		for i := range stream.Samples {
			if s := &stream.Samples[i]; s.Duration >= 0 {
				all, total = append(all, weighted{s.Duration, s.Weight}), total+s.Weight
			}
		}
	}
	if len(all) == 0 {
		return 0, 0, false
	}
	slices.SortFunc(all, func(a, b weighted) int { return cmp.Compare(a.millis, b.millis) })
	var below float64
	for _, w := range all {
		if below < 0.5*total {
			p50 = w.millis
		}
		if below < 0.99*total {
			p99 = w.millis
		}
		below += w.weight
	}
	return p50, p99, true
}

// A Slowdown is a span in which durations were longer than usual.
type Slowdown struct {
	onset.Span
	Doubt         int64   // seconds by which its start may be off, for the samples are sparse
	Factor        float64 // at the quantile
	Tail          bool    // the quantile is the 90th percentile and not the median
	Millis, Usual float64 // the quantile, in the span and outside it
	Evidence      float64 // beyond the bar
	Slow, Rest    []*aggregate.Sample
}

// A point is a duration relative to the usual one of its stream.
type point struct {
	*aggregate.Sample
	time  int64 // the sample's, at hand for sorting
	ratio float64
}

// Find looks for a slowdown in streams, against their own other samples and those
// of the streams that before gives for them. Only ranks are tested, so
// outliers and long tails do not matter.
func Find(streams []*aggregate.Stream, before func(*aggregate.Stream) *aggregate.Stream, window onset.Span, bar float64) *Slowdown {
	var now, then []point
	for _, s := range streams {
		a, b := points(s), points(before(s))
		centre := b
		if len(b) < leastSamples {
			centre, b = a, nil
		}
		if len(centre) >= leastSamples {
			usual := quantile(centre, 0.5, millisOf)
			now, then = append(now, relative(a, usual)...), append(then, relative(b, usual)...)
		}
	}
	if len(now) < leastSamples {
		return nil
	}
	if len(streams) > 1 {
		slices.SortFunc(now, func(a, b point) int { return cmp.Compare(a.time, b.time) })
	}
	run, line := slowest(now, then)
	if run.Evidence <= bar {
		return nil
	}
	in, out := now[run.From:run.To], slices.Concat(now[:run.From], now[run.To:], then)
	s := measure(in, out)
	if s == nil {
		return nil
	}
	s.Evidence = run.Evidence - bar
	s.place(now, run, window)
	for i, p := range now {
		if run.From <= i && i < run.To && p.ratio > line {
			s.Slow = append(s.Slow, p.Sample)
		} else {
			s.Rest = append(s.Rest, p.Sample)
		}
	}
	return s
}

func points(s *aggregate.Stream) []point {
	if s == nil {
		return nil
	}
	found := make([]point, 0, len(s.Samples))
	for i := range s.Samples {
		if sample := &s.Samples[i]; sample.Duration >= 0 && sample.Time != ingest.NoTime {
			found = append(found, point{Sample: sample, time: sample.Time})
		}
	}
	return found
}

func relative(points []point, usual float64) []point {
	for i := range points {
		points[i].ratio = (points[i].Duration + grain) / (usual + grain)
	}
	return points
}

// slowest returns the run of now that is most surely above some line, and the line.
func slowest(now, then []point) (best stat.Run, line float64) {
	ratios := sorted(slices.Concat(now, then), ratioOf)
	hits := make([]bool, len(now))
	for _, cut := range cuts {
		limit := ratios[int(cut*float64(len(ratios)-1))]
		prior := stat.Share{Tries: float64(len(then))}
		for _, p := range then {
			if p.ratio > limit {
				prior.Hits++
			}
		}
		for i, p := range now {
			hits[i] = p.ratio > limit
		}
		if run := stat.DensestRun(hits, prior); run.Evidence > best.Evidence {
			best, line = run, limit
		}
	}
	return best, line
}

// measure returns by how much in is slower than out, or nil if it is too little to matter.
func measure(in, out []point) *Slowdown {
	if len(out) < leastSamples {
		return nil
	}
	for _, q := range [...]float64{0.5, 0.9} {
		tail := q > 0.5
		factor := quantile(in, q, ratioOf) / quantile(out, q, ratioOf)
		if factor >= onset.MinRatio && (!tail || min(len(in), len(out)) >= tailSamples) {
			// The usual time is that of the same mix of streams, which out need not have.
			millis := quantile(in, q, millisOf)
			return &Slowdown{Factor: factor, Tail: tail, Millis: millis, Usual: max(0, (millis+grain)/factor-grain)}
		}
	}
	return nil
}

// place sets the span from the run, which reaches an end of the window if it comes within a few samples of it.
func (s *Slowdown) place(now []point, run stat.Run, window onset.Span) {
	few := int(3 / run.In.Rate())
	s.Span = window
	if run.From >= few {
		s.From = now[run.From].Time / 1e9
		s.Doubt = s.From - now[run.From-few].Time/1e9
	}
	if len(now)-run.To >= few {
		s.To = now[run.To-1].Time/1e9 + 1
	}
}

func millisOf(p point) float64 { return p.Duration }
func ratioOf(p point) float64  { return p.ratio }

func sorted(points []point, of func(point) float64) []float64 {
	values := make([]float64, len(points))
	for i, p := range points {
		values[i] = of(p)
	}
	slices.Sort(values)
	return values
}

func quantile(points []point, q float64, of func(point) float64) float64 {
	return sorted(points, of)[int(q*float64(len(points)-1))]
}
