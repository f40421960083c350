package traces

import (
	"slices"

	"github.com/logtriage/logtriage/aggregate"
	"github.com/logtriage/logtriage/ingest"
	"github.com/logtriage/logtriage/severity/internal/stat"
)

const (
	// mostlyStrays is the most that the baseline's traces may stray from a step for it to be usual.
	mostlyStrays = 0.2
	// leastDeparting is the least share of traces that must leave it, beyond twice the baseline's.
	leastDeparting = 0.1
	// leastTraces is the fewest that show what is usual, or that it has changed.
	leastTraces = 5
)

// A Departure is a step that the baseline's traces take and these do not.
type Departure struct {
	Anomaly
	After, Missing *aggregate.Stream
	Ends           bool   // most of the traces end there
	Suspect        string // the service at the step's other end, if it may be at fault instead
}

// Departures returns the usual steps that traces have stopped taking.
func (g *Graph) Departures() []Departure {
	var found []Departure
	tested := 0
	for _, n := range g.nodes {
		if len(n.then) < leastTraces || len(n.now) < leastTraces {
			continue
		}
		now, then := oncePerTrace(n.now), oncePerTrace(n.then)
		usual := commonest(then)
		strays := func(s step) bool { return s.to != usual && !reaches(s, usual) }
		before := shareOf(then, strays)
		// A trace that no longer reaches an error has not gone astray.
		if usual == nil || usual.stream.Signature.Level >= ingest.Error || before.Tries < leastTraces || before.Rate() > mostlyStrays {
			continue
		}
		tested++
		a, steps := g.anomaly(now, strays, before)
		if len(steps) < leastTraces || a.Now.Rate() < leastDeparting+2*before.Rate() {
			continue
		}
		d := Departure{Anomaly: a, After: n.stream, Missing: usual.stream}
		d.blame(steps)
		found = append(found, d)
	}
	for i := range found {
		found[i].Evidence -= stat.Threshold(tested)
	}
	return found
}

// reaches reports whether a node comes within the next few events. A line added
// in between, or two that raced, has not turned the request from its course.
func reaches(s step, n *node) bool {
	const few = 3
	events := s.trace.Events[s.index+1:]
	return n != nil && slices.ContainsFunc(events[:min(few, len(events))], func(e aggregate.Event) bool {
		return e.Stream.Signature.ID == n.stream.Signature.ID && e.Stream.Service == n.stream.Service
	})
}

// blame names the service that should have spoken next. The exception is a call
// after which the caller is not heard from again: it stopped before calling.
func (d *Departure) blame(steps []step) {
	instead := commonest(steps)
	d.Service, d.Ends = d.Missing.Service, instead == nil
	returns := shareOf(steps, func(s step) bool { return visited(s, d.Missing.Service) })
	switch {
	case 2*returns.Hits > returns.Tries, instead != nil && instead.stream.Service == d.Missing.Service:
	case instead != nil && instead.stream.Service == d.After.Service:
		d.Suspect = d.After.Service
	default:
		d.Service, d.Suspect = d.After.Service, d.Missing.Service
	}
}

// visited reports whether a trace had been in a service by the time of a step.
func visited(s step, service string) bool {
	return slices.ContainsFunc(s.trace.Events[:s.index+1], func(e aggregate.Event) bool { return e.Stream.Service == service })
}
