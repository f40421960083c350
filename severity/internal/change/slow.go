package change

import (
	"math"
	"slices"

	"github.com/logtriage/logtriage/aggregate"
	"github.com/logtriage/logtriage/ingest"
	"github.com/logtriage/logtriage/severity/internal/focus"
	"github.com/logtriage/logtriage/severity/internal/onset"
	"github.com/logtriage/logtriage/severity/internal/stat"
	"github.com/logtriage/logtriage/severity/internal/topology"
)

const (
	// firstCut is the first bin that may count as slow: from 16 ms.
	firstCut = 5
	// slotTries is the most that one slot weighs. Requests that run together are slow together.
	slotTries = 6
	// slowFactor is the least slowdown that is a change.
	slowFactor = 2.5
	// mostOfRoute is how many of a route's requests are slow if the route is.
	mostOfRoute = 0.7
	// stuckMillis is slow for a service's usual request, whatever it does.
	stuckMillis = 1000
)

// slowdowns finds when a part was slower than at other times or, failing that, an instance that is slower than its siblings.
func (l *Log) slowdowns(p *topology.Part) []*Change {
	all := p.Log.Activity.Between(p.Coverage.From, p.Coverage.To)
	if all.Durations.From(0) < 2*LeastOccasions {
		return nil
	}
	best := l.slowest(p, p.Log.Activity, l.Past.durations(p.Name))
	if best != nil {
		best.Streams = p.Log.Streams
	}
	// A slow route hides among requests that always took as long.
	if route := l.slowRoute(p); route != nil && (best == nil || best.Seconds() < route.Seconds()/2) {
		best = route
	}
	if best == nil {
		if best = slowThroughout(p, &all.Durations); best == nil {
			return nil
		}
		best.Streams = p.Log.Streams
	}
	best.Kind, best.Part, best.Occasions = Slow, p, best.Count-best.Expected
	best.Earliest -= best.Now / 1000 // a request is logged when it ends
	in, out := focus.Split(best.Streams, best.Span)
	line := math.Sqrt(best.Now * max(best.Usual, 1))
	for _, s := range slices.Concat(in, out) {
		if slow := s.Duration >= line && best.Holds(s.Time/1e9); slow {
			best.samples = append(best.samples, s)
		} else if s.Duration >= 0 {
			best.others = append(best.others, s)
		}
	}
	if (!best.Standing || !best.Ongoing) && onlyTheMix(best, line) {
		return nil
	}
	best.Level, best.Place = ingest.Info, p.Log.Streams[0].Evidence
	return []*Change{best}
}

// onlyTheMix reports whether a slowdown's slow records are of kinds that are new, or always took as long.
func onlyTheMix(c *Change, line float64) bool {
	var slowed stat.Share
	for _, s := range c.Streams {
		in, out := focus.Split([]*aggregate.Stream{s}, c.Span)
		isSlow := func(x *aggregate.Sample) bool { return x.Duration >= line }
		quick := len(slices.DeleteFunc(slices.Clone(out), isSlow))
		for _, x := range in {
			if isSlow(x) {
				slowed = slowed.Plus(stat.Try(2*quick > len(out)))
			}
		}
	}
	return slowed.Tries >= onset.MinRecords && slowed.Rate() < 0.2
}

func slowShare(h *aggregate.Histogram, cut int) stat.Share {
	return stat.Share{Hits: h.From(cut), Tries: h.From(0)}
}

// slowest returns the surest slow time in an activity of p, given further durations that are usual.
func (l *Log) slowest(p *topology.Part, a aggregate.Activity, usual aggregate.Histogram) (best *Change) {
	all := a.Between(p.Coverage.From, p.Coverage.To).Durations
	for cut := firstCut; cut < aggregate.DurationBins && all.From(cut) >= LeastOccasions; cut++ {
		if c := l.slowRun(p, a, cut, &all, usual); c != nil && (best == nil || c.Evidence > best.Evidence) {
			best = c
		}
	}
	return best
}

// slowRoute finds, in its samples, a route that became slow while the part as a whole did not.
func (l *Log) slowRoute(p *topology.Part) (best *Change) {
	for _, s := range p.Log.Streams {
		if first := &s.Samples[0]; first.Route == "" || first.Duration < 0 || len(s.Samples) < 4*LeastOccasions {
			continue
		}
		var usual aggregate.Histogram
		for _, then := range l.Past.streams([]*aggregate.Stream{s}) {
			usual = aggregate.ActivityOf(then.Samples).Total().Durations
		}
		c := l.slowest(p, aggregate.ActivityOf(s.Samples), usual)
		if c == nil || c.Count < mostOfRoute*c.Total || best != nil && c.Evidence <= best.Evidence {
			continue
		}
		var in, out aggregate.Histogram
		for _, other := range p.Log.Streams {
			if other != s {
				a := aggregate.ActivityOf(other.Samples)
				during, before := a.Between(c.From, c.To), a.Between(p.Coverage.From, c.From)
				in.Add(&during.Durations)
				out.Add(&before.Durations)
			}
		}
		if c.Novel = in.From(0) > 0 && slowFactor*in.Quantile(0.5)/out.Quantile(0.5) < c.Now/c.Usual; c.Novel {
			weight := s.Samples[0].Weight
			best, c.Streams, c.Instance, c.Count, c.Expected, c.Total = c, []*aggregate.Stream{s}, "", c.Count*weight, c.Expected*weight, c.Total*weight
		}
	}
	return best
}

// slowRun finds the time in which most durations were in bin cut or above.
func (l *Log) slowRun(p *topology.Part, a aggregate.Activity, cut int, all *aggregate.Histogram, usual aggregate.Histogram) *Change {
	var slots []*aggregate.Slot
	var shares []stat.Share
	for i := range a.Slots {
		s := &a.Slots[i]
		if share := slowShare(&s.Durations, cut); share.Tries > 0 && p.Coverage.Holds(s.First) {
			slots, shares = append(slots, s), append(shares, share.AtMost(slotTries))
		}
	}
	run := stat.DensestRun(shares, slowShare(&usual, cut).AtMost(slotTries*float64(len(slots))))
	if run.Evidence -= stat.Threshold(len(l.Map.Logged())); run.Evidence <= 0 {
		return nil
	}
	span := onset.Span{From: slots[run.From].First, To: slots[run.To-1].Last + 1}
	in := a.Between(span.From, span.To).Durations
	for bin := range usual {
		usual[bin] += all[bin] - in[bin]
	}
	now, before := slowShare(&in, cut), slowShare(&usual, cut)
	q := 1 - now.Rate()/2 // the middle of the slow requests
	c := &Change{Evidence: run.Evidence, Count: now.Hits, Expected: before.Rate() * now.Tries, Total: now.Tries, Now: in.Quantile(q), Usual: usual.Quantile(q), Baseline: l.Past != nil}
	// When the quick requests stop coming, the rest have not become slow.
	outside := (all.From(cut) - now.Hits) / float64(max(p.Coverage.Seconds()-span.Seconds(), 1))
	if c.Now < slowFactor*c.Usual || before.Tries < 2*LeastOccasions || now.Hits < onset.MinRatio*outside*float64(span.Seconds()) {
		return nil
	}
	// The run reaches an end of the log if it comes within a few slow requests of it.
	gap := int64(quietGaps*float64(span.Seconds())/now.Hits) + a.Width
	if span.From-gap <= p.Coverage.From {
		span.From = p.Coverage.From
	}
	if span.To+max(gap, quietSeconds) >= p.Coverage.To {
		span.To = p.Coverage.To
	}
	c.during(span, p.Coverage)
	c.Earliest, c.Latest = c.Began-float64(gap), c.Began+float64(a.Width)
	c.Instance = oddOne(p, oddEvidence, func(in *aggregate.Instance) stat.Share {
		h := in.Activity.Between(span.From, span.To).Durations
		return slowShare(&h, cut)
	})
	return c
}

// slowThroughout finds an instance that is always slower than its siblings, or a part that is always very slow.
func slowThroughout(p *topology.Part, all *aggregate.Histogram) *Change {
	for _, in := range p.Log.Instances {
		own, rest := in.Activity.Between(p.Coverage.From, p.Coverage.To).Durations, *all
		for bin := range rest {
			rest[bin] -= own[bin]
		}
		c := &Change{Instance: in.Name, Now: own.Quantile(0.5), Usual: rest.Quantile(0.5), Total: own.From(0), Count: own.From(0) / 2}
		if c.Now < plainRatio*c.Usual || c.Now < 1<<firstCut || in.Name == "" {
			continue
		}
		cut := min(int(math.Log2(c.Now)), aggregate.DurationBins-1)
		if c.Evidence = slowShare(&own, cut).Above(slowShare(&rest, cut)) - stat.Threshold(len(p.Log.Instances)); c.Evidence > 0 {
			slots := in.Activity.Slots
			c.during(onset.Span{From: slots[0].First, To: slots[len(slots)-1].Last + 1 + quietSeconds}.Within(p.Coverage), onset.Span{From: p.Coverage.From + quietSeconds, To: p.Coverage.To})
			return c
		}
	}
	if median := all.Quantile(0.5); median >= stuckMillis {
		c := &Change{Routine: true, Now: median, Count: all.From(0) / 2, Total: all.From(0)}
		c.during(p.Coverage, p.Coverage)
		return c
	}
	return nil
}
