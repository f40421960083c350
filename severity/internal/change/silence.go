package change

import (
	"cmp"
	"slices"

	"github.com/logtriage/logtriage/aggregate"
	"github.com/logtriage/logtriage/ingest"
	"github.com/logtriage/logtriage/severity/internal/lexicon"
	"github.com/logtriage/logtriage/severity/internal/onset"
	"github.com/logtriage/logtriage/severity/internal/stat"
	"github.com/logtriage/logtriage/severity/internal/topology"
)

// leastKinds is the fewest errors whose end is a silence. One or two that stop have recovered.
const leastKinds = 3

// silences finds where a part, or one of its instances, stopped logging.
func (l *Log) silences(p *topology.Part) []*Change {
	if c := l.silence(p, "", p.Log.Series); c != nil {
		return []*Change{c}
	}
	var found []*Change
	for _, in := range p.Log.Instances {
		if len(p.Log.Instances) > 1 && in.Name != "" {
			if c := cmp.Or(l.silence(p, in.Name, in.Activity.Series()), l.stalls(p, in)); c != nil {
				found = append(found, c)
			}
		}
	}
	return found
}

func (l *Log) silence(p *topology.Part, instance string, series aggregate.Series) *Change {
	window := onset.Span{From: p.Coverage.From, To: l.Map.Span.To}
	if series = onset.Cut(series, window); len(series.Buckets) == 0 {
		return nil
	}
	window.From = series.Buckets[0].First
	finder := onset.Finder{Window: window, Threshold: stat.Threshold(len(l.Map.Logged())), ClusterSize: l.clusters.OfService(p.Name)}
	e, found := finder.Silence(series)
	if !found {
		return nil
	}
	active := onset.Span{From: window.From, To: e.From}
	if instance == "" && p.Role == lexicon.App && !steady(series, active) && l.Past == nil {
		return nil // it writes in bursts, as when it comes up
	}
	c := &Change{Kind: Silence, Part: p, Instance: instance, Evidence: e.Evidence, Expected: e.Expected, Usual: e.Usual.Rate(), Streams: p.Log.Streams}
	c.during(e.Span, window)
	c.Earliest, c.Latest = c.Began-1, c.Began+3*e.ClusterSize/c.Usual
	// It is routine if all traffic fell as much, or if only an error or two came to an end.
	finder.Traffic = l.traffic.Apart(func(s *aggregate.Stream) bool { return s.Service == p.Name && instance == "" })
	_, alone := finder.Silence(series)
	if instance != "" {
		all := onset.NewCurve(p.Log.Series)
		alone = 2*all.In(c.Span).Rate() >= all.In(active).Rate()-c.Usual
	}
	kinds, late := 0, instance == "" && window.From-l.Map.Span.From > c.From-window.From
	var last *aggregate.Sample
	for _, s := range p.Log.Streams {
		if kinds++; s.Signature.Level < ingest.Error {
			kinds += leastKinds
		}
		for i := range s.Samples {
			if x := &s.Samples[i]; x.Time/1e9 < c.From && (instance == "" || x.Instance == instance) && (last == nil || x.Time > last.Time) {
				last = x
			}
		}
	}
	// A log that is followed and stops while all else does is the system stopping.
	alone = alone || l.Map.Followed && c.Ongoing
	c.Unheard = l.Map.Followed && c.Ongoing && !slices.ContainsFunc(l.Map.Logged(), func(other *topology.Part) bool {
		return other.Serves() && other.Log.Activity.Between((c.From+c.To)/2, c.To).Count > 0
	})
	c.Routine, c.Place = !alone || kinds < leastKinds && c.Ongoing || !steady(series, active) || late || l.Past.paused(p.Name, c.Seconds()), p.Log.Streams[0].Evidence
	if last != nil {
		c.cite(last)
	}
	c.Streams, c.Stream = nil, nil
	return c
}

// stalls finds an instance that pauses again and again while its siblings work, as one does that swaps or collects garbage.
func (l *Log) stalls(p *topology.Part, in *aggregate.Instance) *Change {
	const leastStalls, leastMissed = 3, 8 // and they take a third of the time, as the longest gaps of a long log do not
	b, all := onset.Cut(in.Activity.Series(), p.Coverage).Buckets, onset.NewCurve(p.Log.Series)
	if len(b) < leastSurge {
		return nil
	}
	share := float64(in.Records) / float64(p.Log.Records)
	c := &Change{Kind: Silence, Part: p, Instance: in.Name, Place: p.Log.Streams[0].Evidence}
	var span onset.Span
	var paused int64
	for i := 1; i < len(b); i++ {
		gap := onset.Span{From: b[i-1].Last + 1, To: b[i].First}
		if missed := all.In(gap).N * share / (1 - share) / l.clusters.OfService(p.Name); gap.Seconds() > actionSeconds && missed >= leastMissed {
			span.From, span.To, c.Occasions, c.Expected = cmp.Or(span.From, gap.From), gap.To, c.Occasions+1, c.Expected+missed
			paused += gap.Seconds()
		}
	}
	before := onset.Span{From: b[0].First, To: span.From}
	if c.Occasions < leastStalls || leastStalls*paused < span.Seconds() || !steady(in.Activity.Series(), before) || float64(before.Seconds())*c.Occasions < leastStalls*float64(span.Seconds()) {
		return nil
	}
	if float64(p.Coverage.To-span.To)*c.Occasions < 2*float64(span.Seconds()) {
		span.To = p.Coverage.To
	}
	c.during(span, p.Coverage)
	c.Evidence, c.Usual = c.Expected-c.Occasions*l.threshold/2, onset.NewCurve(in.Activity.Series()).In(before).Rate()
	return c
}

// Stalls reports whether c is a silence that comes in several pauses, Occasions of them.
func (c *Change) Stalls() bool { return c.Kind == Silence && c.Occasions > 0 }

// steady reports whether a series has records all through a span, and not only in bursts.
func steady(series aggregate.Series, span onset.Span) bool {
	const parts = 5
	b := onset.Cut(series, span).Buckets
	return span.Seconds() >= 2*LeastSeconds && len(b) > 0 && parts*max(onset.NewCurve(series).LongestGap(span), span.To-1-b[len(b)-1].Last) < span.Seconds()
}

// withoutMirrors drops the errors that seem raised only because their part wrote nothing at other times.
func (l *Log) withoutMirrors(all []*Change) []*Change {
	silences := slices.DeleteFunc(slices.Clone(all), func(c *Change) bool { return c.Kind != Silence || c.Instance != "" })
	onlyErrors := !slices.ContainsFunc(l.Now.Services, func(s *aggregate.Service) bool { return s.Errors < s.Records })
	// Several parts that fall silent together, with no error between them, have only run out of work.
	for _, s := range silences {
		s.Routine = s.Routine || !s.Unheard && slices.ContainsFunc(silences, func(t *Change) bool { return t != s && max(s.From, t.From)+s.Seconds()/2 < min(s.To, t.To) })
	}
	return slices.DeleteFunc(all, func(c *Change) bool {
		return c.Kind == Errors && !c.Routine && (c.Standing || !c.Novel) && slices.ContainsFunc(silences, func(s *Change) bool {
			return s.Part == c.Part && (s.Part.Log.Errors < s.Part.Log.Records || onlyErrors) && (c.Standing && c.Count > 0 && 2*c.Seconds() > s.From-c.From || c.From >= s.To && c.From < s.To+c.Seconds()/2)
		})
	})
}

// vanished finds the services that the baseline has and the input lacks.
func (l *Log) vanished() []*Change {
	if l.Past == nil || l.Now.Records == 0 {
		return nil
	}
	missing := slices.DeleteFunc(slices.Clone(l.Past.Services), func(s *aggregate.Service) bool {
		return slices.ContainsFunc(l.Now.Services, func(now *aggregate.Service) bool { return now.Name == s.Name })
	})
	if 2*len(missing) > len(l.Past.Services) { // the input is a part of the system, not a silence in it
		return nil
	}
	var found []*Change
	for _, s := range missing {
		evidence := l.Past.Absence(s.Streams) - stat.Threshold(len(l.Past.Services))
		if evidence > 0 && s.Name != "" && s.Name != aggregate.Other {
			c := &Change{
				Kind: Silence, Part: l.Map.Unlogged(s.Name, nil), Evidence: evidence, Expected: float64(s.Records) * l.Past.Volume,
				Baseline: true, Place: s.Streams[0].Evidence, Routine: s.Errors == s.Records && len(s.Streams) < leastKinds,
			}
			c.during(l.Map.Span, l.Map.Span)
			found = append(found, c)
		}
	}
	return found
}
