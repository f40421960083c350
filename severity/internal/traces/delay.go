package traces

import (
	"cmp"
	"slices"

	"github.com/logtriage/logtriage/aggregate"
	"github.com/logtriage/logtriage/severity/internal/onset"
	"github.com/logtriage/logtriage/severity/internal/stat"
)

const (
	// A step is slow if it takes so many times its usual time, and so many nanoseconds more.
	slowTimes = 3
	slowNanos = 10e6
	// mostlySlow is the least share of slow traces: a stall now and then is how real systems run.
	mostlySlow = 0.5
	// pooledTries is the weight of all steps' slow share in judging one with few traces of its own.
	pooledTries = 20
	// hopEvidence is what chance gives a hop now and then; only what is beyond it is added up.
	hopEvidence = 3
)

// A Delay is time that traces lose in a service, or on the way in and out of it.
type Delay struct {
	Anomaly
	From, To      string  // the services at the ends of its slowest step
	Millis, Usual float64 // the median of that step, when slow and in the baseline
	Steps         int     // how many different steps were slow
	Slight        bool    // it does not double the time that such requests take
}

// A hop is the steps from one stream to another.
type hop struct {
	from, to  string // services
	now, then []step
	usual     int64 // nanoseconds

	Anomaly
	slow []step
}

// Delays returns the services in which traces lose time. A slow step between two
// services is put down to the one that explains most slow steps, so that callers
// that only wait are not named.
func (g *Graph) Delays() []Delay {
	hops := g.hops()
	var pooled stat.Share
	for _, h := range hops {
		pooled = pooled.Plus(shareOf(h.then, g.slowerThan(h.usual)))
	}
	prior := stat.Share{Hits: pooledTries * pooled.Rate(), Tries: pooledTries}
	passes := map[string]float64{}
	var slow []*hop
	for _, h := range hops {
		isSlow := g.slowerThan(h.usual)
		h.Anomaly, h.slow = g.anomaly(h.now, isSlow, prior.Plus(shareOf(h.then, isSlow)))
		if h.Evidence > hopEvidence && h.Now.Rate() >= mostlySlow {
			slow = append(slow, h)
		}
		passes[h.from] += float64(len(h.now))
		passes[h.to] += float64(len(h.now))
	}
	var delays []Delay
	for len(slow) > 0 {
		service := culprit(slow, passes)
		var own []*hop
		slow = slices.DeleteFunc(slow, func(h *hop) bool {
			if h.touches(service) {
				own = append(own, h)
			}
			return h.touches(service)
		})
		d := delayOf(service, own)
		d.Evidence -= stat.Threshold(len(hops)) - hopEvidence
		delays = append(delays, d)
	}
	return delays
}

func (h *hop) touches(service string) bool { return h.from == service || h.to == service }

func (g *Graph) slowerThan(usual int64) func(step) bool {
	return func(s step) bool { return s.gap() > slowTimes*usual+max(slowNanos, g.grain) }
}

// hops returns the hops of the present traces that have a usual time: their
// own in the baseline or else, between services, that of the two services' other hops.
func (g *Graph) hops() []*hop {
	var hops []*hop
	links := map[[2]string][]step{}
	for _, n := range g.nodes {
		byTarget := map[*node]*hop{}
		for _, s := range n.now {
			if s.to == nil {
				continue
			}
			if byTarget[s.to] == nil {
				byTarget[s.to] = &hop{from: n.stream.Service, to: s.to.stream.Service}
				hops = append(hops, byTarget[s.to])
			}
			byTarget[s.to].now = append(byTarget[s.to].now, s)
		}
		for _, s := range n.then {
			if h := byTarget[s.to]; h != nil {
				h.then = append(h.then, s)
			}
			if s.to != nil && s.to.stream.Service != n.stream.Service {
				link := [2]string{n.stream.Service, s.to.stream.Service}
				links[link] = append(links[link], s)
			}
		}
	}
	usualOf := map[[2]string]int64{}
	for link, steps := range links {
		usualOf[link] = medianGap(steps)
	}
	return slices.DeleteFunc(hops, func(h *hop) bool {
		usual, known := usualOf[[2]string{h.from, h.to}]
		if len(h.then) > 0 {
			usual, known = medianGap(h.then), true
		}
		h.usual, h.now, h.then = usual, oncePerTrace(h.now), oncePerTrace(h.then)
		return !known || len(h.now) < 2
	})
}

func medianGap(steps []step) int64 {
	gaps := make([]int64, len(steps))
	for i, s := range steps {
		gaps[i] = s.gap()
	}
	slices.Sort(gaps)
	return gaps[len(gaps)/2]
}

// culprit returns the service that touches the most evidence. Of two that share
// all of it, that is the one called, and then the one with fewer other steps to clear it.
func culprit(slow []*hop, passes map[string]float64) string {
	evidence, called := map[string]float64{}, map[string]int{}
	var services []string
	for _, h := range slow {
		services = append(services, h.from, h.to)
		evidence[h.from] += h.Evidence - hopEvidence
		if h.to == h.from {
			continue
		}
		evidence[h.to] += h.Evidence - hopEvidence
		if visited(h.slow[0], h.to) {
			called[h.from]++
		} else {
			called[h.to]++
		}
	}
	return slices.MaxFunc(services, func(a, b string) int {
		return cmp.Or(cmp.Compare(evidence[a], evidence[b]), cmp.Compare(called[a], called[b]), cmp.Compare(passes[b], passes[a]))
	})
}

func delayOf(service string, hops []*hop) Delay {
	main := slices.MaxFunc(hops, func(a, b *hop) int { return cmp.Compare(a.Evidence, b.Evidence) })
	d := Delay{
		Anomaly: main.Anomaly, From: main.from, To: main.to, Steps: len(hops),
		Millis: float64(medianGap(main.slow)) / 1e6, Usual: float64(main.usual) / 1e6,
	}
	d.Service, d.Evidence, d.Marks = service, 0, Marks{}
	lost := map[*aggregate.Trace]int64{}
	for _, h := range hops {
		for _, s := range h.slow {
			lost[s.trace] += s.gap() - h.usual
		}
		d.Evidence += h.Evidence - hopEvidence
		for _, m := range h.Marks {
			d.Marks.Add(m)
		}
	}
	doubled := shareOf(main.slow, func(s step) bool { return onset.MinRatio*lost[s.trace] >= length(s.trace) })
	d.Slight = doubled.Rate() < mostlySlow
	return d
}

func length(t *aggregate.Trace) int64 { return t.Events[len(t.Events)-1].Time - t.Events[0].Time }
