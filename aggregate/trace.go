package aggregate

import (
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
	at     stamp
	cell   *cell
	millis float32 // the record's duration; negative if it has none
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
	for i > 0 && e.at.compare(t.events[i-1].at) < 0 {
		i--
	}
	if i < s.maxEvents {
		t.events = slices.Insert(t.events[:min(len(t.events), s.maxEvents-1)], i, e)
	}
}

// merge adds the traces of src, given the cell that each of its cells was counted into.
func (s traceSample) merge(src traceSample, into map[*cell]*cell) {
	for hash, t := range src.All() {
		for _, e := range t.events {
			e.cell = into[e.cell.current()]
			s.add(hash, t.id, e)
		}
	}
}
