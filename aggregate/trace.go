package aggregate

import (
	"cmp"
	"slices"

	"github.com/logtriage/logtriage/aggregate/internal/lowest"
)

const (
	// maxTraces is enough to tell shares of traces apart to about two points.
	maxTraces = 2048
	// maxTraceEvents holds the whole of a request through some dozens of services.
	maxTraceEvents = 320
	// maxFailureEvents is small because only a trace's first errors tell where it broke.
	maxFailureEvents = 32
)

// A traceSample holds the traces whose ids hash lowest, each with its earliest events.
type traceSample struct {
	*lowest.Set[trace]
	maxEvents int
}

type trace struct {
	id     []byte
	events []event // in order
}

type event struct {
	at   stamp
	hash uint64 // the record's: orders records that share a line and a time
	cell *cell
}

func (e event) compare(f event) int {
	return cmp.Or(e.at.compare(f.at), cmp.Compare(e.hash, f.hash))
}

func newTraceSample(maxEvents int) traceSample {
	return traceSample{lowest.New[trace](maxTraces), maxEvents}
}

// add records an event of the trace whose id has the given hash.
func (s traceSample) add(hash uint64, id []byte, e event) {
	t, isNew := s.Entry(hash)
	if t == nil {
		return
	}
	if isNew {
		t.id, t.events = append(t.id[:0], id[:min(len(id), maxRawName)]...), t.events[:0]
	}
	i := len(t.events)
	if i > 0 && e.compare(t.events[i-1]) < 0 {
		i, _ = slices.BinarySearchFunc(t.events, e, event.compare)
	}
	if i < s.maxEvents {
		t.events = slices.Insert(t.events[:min(len(t.events), s.maxEvents-1)], i, e)
	}
}

func (s traceSample) merge(src traceSample) {
	for hash, t := range src.All() {
		for _, e := range t.events {
			e.cell = e.cell.current() // lets go of the cells that were merged away
			s.add(hash, t.id, e)
		}
	}
}
