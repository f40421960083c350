package topology

import (
	"slices"

	"github.com/logtriage/logtriage/aggregate"
	"github.com/logtriage/logtriage/severity/internal/lexicon"
)

const (
	// Traces show a call if leastVotes of them agree, and they are this share of those that tell.
	leastVotes, clearShare = 3, 0.8
	// mostStops is how many services of one trace are compared.
	mostStops = 16
)

// Calls returns the parts that p is seen to call.
func (p *Part) Calls() []*Part { return p.calls }

func (p *Part) noteCall(to *Part) {
	if to != p && !slices.Contains(p.calls, to) {
		p.calls, to.called = append(p.calls, to), true
	}
}

// Reaches reports whether p is seen to call q, directly or through others.
func (p *Part) Reaches(q *Part) bool {
	if p.reaches == nil {
		p.reaches = map[*Part]bool{}
		for todo := slices.Clone(p.calls); len(todo) > 0; todo = todo[1:] {
			if !p.reaches[todo[0]] {
				p.reaches[todo[0]], todo = true, append(todo, todo[0].calls...)
			}
		}
	}
	return p.reaches[q]
}

// depth is how far behind the front of a system a part of this role is.
func depth(role lexicon.Role) int {
	switch role {
	case lexicon.App:
		return 1
	case lexicon.Store:
		return 2
	}
	return 0
}

// Depends returns the chance that p needs q to do its work.
func (p *Part) Depends(q *Part) float64 {
	const (
		byRole   = 0.6  // a proxy is in front of most things, and most apps use the store
		unknown  = 0.25 // of two apps
		contrary = 0.02
	)
	switch above := depth(q.Role) - depth(p.Role); {
	case p.Reaches(q), p.program.Pools(q.program):
		return 1
	case q.Reaches(p), above < 0, q.program.Is(lexicon.Worker), p.Role == lexicon.Store, p.Role == lexicon.Supervisor, q.Role == lexicon.Supervisor:
		return contrary
	case above > 0:
		return byRole / float64(above)
	case q.millis > 0 && p.millis > 0: // a caller takes at least as long as what it calls
		return unknown * (0.5 + p.millis/(p.millis+q.millis))
	}
	return unknown
}

// followPeers adds the calls that errors and proxies name, and learns whose the addresses in them are.
func (m *Map) followPeers() {
	for _, learning := range []bool{true, false} {
		for _, part := range m.Logged() {
			for _, stream := range part.Log.Streams {
				r := m.readings[stream]
				if len(r.Peers) == 0 && !r.Symptom.OfStore() && !r.Symptom.OfPeer() || learning && len(r.Peers) != 1 {
					continue
				}
				targets := m.targets(part, r, learning)
				if len(targets) != 1 || targets[0].Guessed || targets[0].Part == part {
					continue
				}
				// What an error names outweighs the order in traces.
				targets[0].calls = slices.DeleteFunc(targets[0].calls, func(p *Part) bool { return p == part })
				if part.noteCall(targets[0].Part); learning && m.addresses[r.Peers[0]] == nil && targets[0].Address != "" {
					m.addresses[r.Peers[0]] = targets
				}
			}
		}
	}
}

// A stop is one service's part in a trace.
type stop struct {
	part   *Part
	last   int64
	millis float64
}

// followTraces adds the calls that traces show: a caller takes longer than what it calls, and finishes after it.
func (m *Map) followTraces(traces []aggregate.Trace) {
	votes := map[[2]*Part]float64{}
	var stops []stop
	for _, t := range traces {
		stops = stops[:0]
		for _, e := range t.Events {
			part := m.byName[e.Stream.Service]
			i := slices.IndexFunc(stops, func(s stop) bool { return s.part == part })
			if i < 0 && part != nil && len(stops) < mostStops {
				i, stops = len(stops), append(stops, stop{part: part, millis: -1})
			}
			if i >= 0 {
				stops[i].last, stops[i].millis = e.Time, max(stops[i].millis, e.Duration)
			}
		}
		for _, a := range stops {
			for _, b := range stops {
				if a.calls(b) {
					votes[[2]*Part{a.part, b.part}]++
				}
			}
		}
	}
	for _, a := range m.Logged() {
		for _, b := range m.Logged() {
			if n := votes[[2]*Part{a, b}]; n >= leastVotes && n >= clearShare*(n+votes[[2]*Part{b, a}]) && !slices.Contains(b.calls, a) {
				a.noteCall(b)
			}
		}
	}
}

func (a stop) calls(b stop) bool {
	switch {
	case (a.part.Role == lexicon.Proxy) != (b.part.Role == lexicon.Proxy):
		return a.part.Role == lexicon.Proxy
	case a.millis >= 0 && b.millis >= 0: // these hold whatever the clocks say
		return a.millis > b.millis
	}
	return a.last > b.last && a.last%1e9 != 0 && b.last%1e9 != 0
}
