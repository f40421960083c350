package aggregate

import (
	"github.com/zeebo/xxh3"

	"github.com/logtriage/logtriage/ingest"
	"github.com/logtriage/logtriage/signature"
)

// A batch of this many records, or bytes, fits a core's nearest cache.
const batchRecords, batchBytes = 32, 16 << 10

// A batch holds copies of the records that a shard has yet to count.
type batch struct {
	entries [batchRecords]entry
	size    int
	texts   []byte
	last    ingest.Record // what record returned
	// huge is the last entry's record if that was too long to copy, and so must be counted at once.
	huge *ingest.Record
}

// An entry is what is counted of a record.
type entry struct {
	at                    stamp
	key                   signature.Key
	writer                *knownWriter
	cell                  *cell
	rank, trace           uint64 // its hash among samples, and that of its trace
	millis                float64
	status                int
	level                 ingest.Level
	text, traced, atStart bool

	// These are in the batch's texts.
	raw, message, service, class, traceID extent
}

type extent struct{ from, to int32 }

func (b *batch) add(r *ingest.Record, from *logFile) *entry {
	e := &b.entries[b.size]
	b.size++
	e.at, e.rank = stamp{r.Time, r.Line, from}, sampleHash(r)
	e.millis, e.status, e.level, e.text, e.atStart = r.Duration, r.Status, r.Level, r.Text, r.StampedAtStart
	if e.traced = len(r.Trace) > 0 && r.Time != ingest.NoTime; e.traced {
		e.trace = xxh3.Hash(r.Trace)
	}
	if len(r.Raw)+len(r.Message) > batchBytes {
		b.huge = new(*r)
		return e
	}
	e.raw.from = int32(len(b.texts))
	b.texts = append(b.texts, r.Raw...)
	e.raw.to = int32(len(b.texts))
	e.message, e.service = b.keep(r.Message, r.Raw, e.raw), b.keep(r.Service, r.Raw, e.raw)
	e.class, e.traceID = b.keep(r.Class, r.Raw, e.raw), b.keep(r.Trace, r.Raw, e.raw)
	return e
}

// keep returns where the batch has text. That is mostly a part of raw, whose copy it has.
func (b *batch) keep(text, raw []byte, copied extent) extent {
	if len(text) == 0 {
		return extent{}
	}
	if at := cap(raw) - cap(text); at >= 0 && at+len(text) <= len(raw) && &raw[at] == &text[0] {
		return extent{copied.from + int32(at), copied.from + int32(at+len(text))}
	}
	b.texts = append(b.texts, text...)
	return extent{int32(len(b.texts) - len(text)), int32(len(b.texts))}
}

func (b *batch) full() bool {
	return b.size == batchRecords || len(b.texts) > batchBytes || b.huge != nil
}

func (b *batch) reset() { b.size, b.texts, b.huge = 0, b.texts[:0], nil }

// record returns as much of an entry's record as names its cell or makes its sample. It is valid until the next call.
func (b *batch) record(e *entry) *ingest.Record {
	if b.huge != nil && e == &b.entries[b.size-1] {
		return b.huge
	}
	r, text := &b.last, func(x extent) []byte { return b.texts[x.from:x.to] }
	r.Level, r.Status, r.StampedAtStart = e.level, e.status, e.atStart
	r.Raw, r.Message, r.Service, r.Class, r.Trace = text(e.raw), text(e.message), text(e.service), text(e.class), text(e.traceID)
	return r
}
