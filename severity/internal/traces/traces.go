// Package traces reads sampled traces: where they fail first and, against a
// baseline, where they leave their usual sequence or lose their time.
package traces

import (
	"cmp"
	"slices"

	"github.com/logtriage/logtriage/aggregate"
	"github.com/logtriage/logtriage/severity/internal/stat"
)

// A Mark is the event at which something shows in a trace.
type Mark struct {
	Trace string
	*aggregate.Event
}

// Compare orders marks by time, and then by place.
func (m Mark) Compare(n Mark) int {
	if m.Time != n.Time {
		return cmp.Compare(m.Time, n.Time)
	}
	return m.Place.Compare(n.Place)
}

// Marks holds, by trace id, the first event at which something shows.
type Marks map[string]Mark

// Add keeps m if it is the first in its trace.
func (ms Marks) Add(m Mark) {
	if known, ok := ms[m.Trace]; !ok || m.Compare(known) < 0 {
		ms[m.Trace] = m
	}
}

// Earliest returns the first of the marks, of which there must be one.
func (ms Marks) Earliest() (first Mark) {
	for _, m := range ms {
		if first.Event == nil || cmp.Or(m.Compare(first), cmp.Compare(m.Trace, first.Trace)) < 0 {
			first = m
		}
	}
	return first
}

// After returns the share of these traces in which other shows earlier.
func (ms Marks) After(other Marks) stat.Share {
	share := stat.Share{Tries: float64(len(ms))}
	for id, m := range ms {
		if o, ok := other[id]; ok && o.Compare(m) < 0 {
			share.Hits++
		}
	}
	return share
}

// Of marks the traces in which each stream has an event that keep accepts. Traces
// of one event show no order, and are left out.
func Of(p *aggregate.Period, keep func(*aggregate.Event) bool) map[*aggregate.Stream]Marks {
	found := map[*aggregate.Stream]Marks{}
	for _, t := range slices.Concat(p.Traces, p.Failures) {
		for i := 0; i < len(t.Events) && len(t.Events) > 1; i++ {
			if e := &t.Events[i]; keep(e) {
				if found[e.Stream] == nil {
					found[e.Stream] = Marks{}
				}
				found[e.Stream].Add(Mark{t.ID, e})
			}
		}
	}
	return found
}
