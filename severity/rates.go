package severity

import (
	"cmp"
	"slices"

	"github.com/logtriage/logtriage/aggregate"
)

const minute = 60 // seconds

// describe returns what can be said of a signature without testing anything.
func describe(sig *aggregate.Signature, p *aggregate.Period) *Signature {
	s := &Signature{Signature: sig, Trend: Steady, PerMinute: perMinute(sig.Count, p), Duration: percentiles(sig.Streams)}
	if len(sig.Series.Buckets) > 0 {
		s.PeakPerMinute = max(peakPerMinute(sig.Series), s.PerMinute)
		s.Ongoing = stillComing(sig, p.To.Unix())
	}
	return s
}

// perMinute returns a rate over the whole window, and 0 if the window has no length.
func perMinute(count int64, p *aggregate.Period) float64 {
	seconds := p.To.Unix() - p.From.Unix()
	if seconds <= 0 {
		return 0
	}
	return float64(count) * minute / float64(seconds)
}

// peakPerMinute returns the count of the busiest minute on the clock or, if the
// buckets are wider than that, the mean of the busiest bucket.
func peakPerMinute(s aggregate.Series) float64 {
	var peak float64
	if s.Width > minute {
		for _, b := range s.Buckets {
			peak = max(peak, float64(b.Count)*minute/float64(max(b.Last+1-b.First, minute)))
		}
		return peak
	}
	minutes := aggregate.Series{Width: minute}
	var end, count, most int64
	for i, b := range s.Buckets {
		if i == 0 || b.First >= end {
			end, count = minutes.Start(b.First)+minute, 0
		}
		count += b.Count
		most = max(most, count)
	}
	return float64(most)
}

// stillComing reports whether the quiet since a signature's last record is no
// more than chance leaves between its records.
func stillComing(sig *aggregate.Signature, end int64) bool {
	const usualGaps = 5 // a longer gap comes less than once in a hundred
	first, last := sig.Series.Buckets[0].First, sig.Series.Buckets[len(sig.Series.Buckets)-1].Last
	return float64(end-last) <= max(minute, usualGaps*float64(last-first)/float64(sig.Count))
}

// percentiles describes the sampled durations of streams, or returns nil if they carry none.
func percentiles(streams []*aggregate.Stream) *Percentiles {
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
		return nil
	}
	slices.SortFunc(all, func(a, b weighted) int { return cmp.Compare(a.millis, b.millis) })
	p := &Percentiles{Estimated: slices.ContainsFunc(streams, func(s *aggregate.Stream) bool { return s.Sampled })}
	var below float64
	for _, w := range all {
		if below < 0.5*total {
			p.P50 = w.millis
		}
		if below < 0.99*total {
			p.P99 = w.millis
		}
		below += w.weight
	}
	return p
}
