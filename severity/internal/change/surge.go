package change

import (
	"maps"
	"slices"

	"github.com/logtriage/logtriage/aggregate"
	"github.com/logtriage/logtriage/ingest"
	"github.com/logtriage/logtriage/severity/internal/focus"
	"github.com/logtriage/logtriage/severity/internal/lexicon"
	"github.com/logtriage/logtriage/severity/internal/onset"
	"github.com/logtriage/logtriage/severity/internal/topology"
)

// leastSurge is the fewest further requests that could burden anything.
const leastSurge = 20

// surges finds the largest rise in a part's requests, on all routes or on one. Failed requests count too.
func (l *Log) surges(p *topology.Part) []*Change {
	if p.Role == lexicon.Store || p.Role == lexicon.Supervisor {
		return nil
	}
	var requests, routine []*aggregate.Stream
	byRoute := map[string][]*aggregate.Stream{}
	for _, s := range p.Log.Streams {
		switch r := l.Map.Reading(s); {
		case r.Sample.Status > 0:
			route := maskRoute(r.Sample.Route)
			requests, byRoute[route] = append(requests, s), append(byRoute[route], s)
		case s.Signature.Level < ingest.Warn && r.Symptom == lexicon.None && r.Act == "" && s.Count >= leastSurge:
			routine = append(routine, s)
		}
	}
	if requests == nil {
		requests = routine
	}
	var best *Change
	all := seriesOf(requests)
	try := func(streams []*aggregate.Stream) {
		if countOf(streams) < leastSurge {
			return
		}
		finder := onset.Finder{Window: p.Coverage, Threshold: l.threshold}
		for _, e := range finder.Find(onset.Cut(seriesOf(streams), p.Coverage)).Episodes {
			if excess := e.Count.N - e.Expected; !e.Opening && excess >= leastSurge && steady(all, onset.Span{From: max(p.Coverage.From, all.Buckets[0].First), To: e.From}) && (best == nil || excess > best.Occasions*1.5) {
				best = &Change{Kind: Surge, Part: p, Evidence: e.Evidence, Count: e.Count.N, Occasions: excess, Usual: e.Usual.Rate(), Now: e.Count.Rate()}
				best.during(e.Span, p.Coverage)
				best.Latest, best.Streams = float64(e.Doubt.To), streams
			}
		}
	}
	for _, route := range slices.Sorted(maps.Keys(byRoute)) {
		if len(byRoute) > 1 && route != "" {
			try(byRoute[route])
		}
	}
	if try(requests); best == nil {
		return nil
	}
	// Whoever sent them is told against all other requests, since the route may be new.
	best.samples, _ = focus.Split(best.Streams, best.Span)
	_, best.others = focus.Split(requests, best.Span)
	if i := slices.IndexFunc(best.samples, func(s *aggregate.Sample) bool { return !s.AtStart && s.Time/1e9 < best.From+actionSeconds }); i >= 0 && best.Now >= plainRatio*best.Usual {
		took := max(best.samples[i].Duration, 0) / 1000 // a request is logged when it ends
		best.Earliest, best.Began = best.Earliest-took, best.Began-took
	}
	best.Expected = best.Count - best.Occasions
	best.Novel, best.Place = len(best.Streams) < len(requests), best.Streams[0].Evidence
	return []*Change{best}
}
