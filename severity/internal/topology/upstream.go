package topology

import (
	"cmp"
	"maps"
	"slices"

	"github.com/logtriage/logtriage/aggregate"
	"github.com/logtriage/logtriage/severity/internal/lexicon"
	"github.com/logtriage/logtriage/signature"
)

// A request is what a proxy's line and its upstream's line about one request have in common.
type request struct {
	id     string // a trace id, or else the method and path
	second int64  // with a path
}

func requestOf(s *aggregate.Sample) request {
	if s.Trace != "" {
		return request{id: s.Trace}
	}
	return request{s.Route, s.Time / 1e9}
}

// matchUpstreams learns whose the addresses in a proxy's lines are, from the requests that both logged.
func (m *Map) matchUpstreams() {
	sent := map[request]string{}
	for _, p := range m.Logged() {
		for s := range p.Samples {
			if p.Role == lexicon.Proxy && s.Peer != "" && s.Status > 0 && s.Status < 500 {
				sent[requestOf(s)], sent[request{s.Route, s.Time / 1e9}] = s.Peer, s.Peer
			}
		}
	}
	if len(sent) == 0 {
		return
	}
	votes := map[string]map[Target]float64{}
	for _, p := range m.Logged() {
		for s := range p.Samples {
			if address := sent[requestOf(s)]; p.Role == lexicon.App && address != "" && s.Status > 0 {
				if votes[address] == nil {
					votes[address] = map[Target]float64{}
				}
				votes[address][Target{Part: p, Instance: s.Instance, Address: address}]++
			}
		}
	}
	for address, counts := range votes {
		if best, ofPart := firstReached(counts); ofPart >= leastVotes {
			m.addresses[address] = []Target{best}
		}
	}
}

// firstReached returns the target that logged most of the requests to one address, and how many its part did.
func firstReached(counts map[Target]float64) (Target, float64) {
	// A trace goes on through other services, but the first of them is called by none of the rest.
	called := func(t Target) (n int) {
		for other := range counts {
			n += boolInt(slices.Contains(other.calls, t.Part))
		}
		return min(n, 1)
	}
	best := slices.MaxFunc(slices.Collect(maps.Keys(counts)), func(a, b Target) int {
		return cmp.Or(called(b)-called(a), cmp.Compare(counts[a], counts[b]), cmp.Compare(b.Name, a.Name), cmp.Compare(b.Instance, a.Instance))
	})
	var ofPart float64
	for t, n := range counts {
		if t.Part == best.Part {
			ofPart += n
		}
	}
	if counts[best] < clearShare*ofPart || len(best.Log.Instances) < 2 {
		best.Instance = ""
	}
	return best, ofPart
}

// Samples yields the sampled records of a part that has a log.
func (p *Part) Samples(yield func(*aggregate.Sample) bool) {
	for _, stream := range p.Log.Streams {
		for i := range stream.Samples {
			if !yield(&stream.Samples[i]) {
				return
			}
		}
	}
}

// behind returns the app that a proxy sends a route to, if only one logs that route or only one other could serve it.
func (m *Map) behind(route string) *Part {
	masked := string(signature.Mask(nil, []byte(route)))
	var servers, unlogged, sameRoute []*Part
	for _, p := range m.Logged() {
		if p.Role != lexicon.App || p.program.Is(lexicon.Worker) || !p.Serves() && p.Log.Records < busyRecords {
			continue
		}
		if !p.logsRequests {
			unlogged = append(unlogged, p)
		}
		if servers = append(servers, p); route != "" && slices.ContainsFunc(p.Log.Streams, func(s *aggregate.Stream) bool {
			return s.Samples[0].Route != "" && string(signature.Mask(nil, []byte(s.Samples[0].Route))) == masked
		}) {
			sameRoute = append(sameRoute, p)
		}
	}
	switch {
	case len(sameRoute) == 1:
		return sameRoute[0]
	case len(servers) == 1 && servers[0].Serves():
		return servers[0]
	case len(sameRoute) == 0 && len(unlogged) == 1 && len(unlogged[0].Log.Instances) > 1: // the others log their requests, and not this one
		return unlogged[0]
	}
	return nil
}

// pairHosts adds a call from each proxy to the apps that run on just the same hosts, as a web server does to its workers.
func (m *Map) pairHosts() {
	sameHosts := func(a, b *aggregate.Instance) bool { return cmp.Or(a.Node, a.Name) == cmp.Or(b.Node, b.Name) }
	for _, proxy := range m.Logged() {
		for _, app := range m.Logged() {
			if proxy.Role == lexicon.Proxy && app.Role == lexicon.App && len(app.Log.Instances) > 1 && slices.EqualFunc(proxy.Log.Instances, app.Log.Instances, sameHosts) {
				proxy.noteCall(app)
			}
		}
	}
}
