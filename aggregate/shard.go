package aggregate

import (
	"encoding/binary"

	"github.com/zeebo/xxh3"

	"github.com/logtriage/logtriage/ingest"
	"github.com/logtriage/logtriage/signature"
)

const (
	// maxIndexBytes bounds a shard's index, which is emptied when it is full.
	maxIndexBytes = 16 << 20
	// indexEntryBytes is about what an entry takes beside its key, counting the
	// emptied cell that it may keep alive.
	indexEntryBytes = 200
	// fitEvery is how many records may pass before the budgets are checked: few
	// enough that they add little memory, enough to make the check's cost vanish.
	fitEvery = 1 << 15
)

// A shard fills one worker's tally. It takes no lock, and allocates only for a
// template it has not met or a record that enters a sample.
type shard struct {
	tally *Tally
	// index leads from a record's level, service, class and masked message
	// straight to its cell, so that names are redacted once, not once a line.
	index      map[string]*cell
	indexBytes int
	key        []byte
	records    int64
	reader     *sampleReader
}

func newShard(t *Tally, opts *Options) *shard {
	return &shard{tally: t, index: map[string]*cell{}, key: make([]byte, 0, 4096), reader: newSampleReader(opts)}
}

func (s *shard) add(r *ingest.Record, from *origin) {
	c := s.cellFor(r)
	at := stamp{time: r.Time, line: r.Line, from: from}
	c.add(at)
	if r.Text {
		c.text++
	}
	// The time tells apart identical lines that inherited different ones.
	hash := xxh3.Hash(r.Raw) ^ uint64(r.Time)*0x9e3779b97f4a7c15
	if hash <= c.bar {
		c.offer(hash, at, r, s.reader)
	}

	t := s.tally
	if len(r.Trace) > 0 && r.Time != ingest.NoTime {
		traceHash := xxh3.Hash(r.Trace)
		if t.traces.Admits(traceHash) {
			t.traces.add(traceHash, r.Trace, event{at, hash, c})
		}
		if t.failures.Admits(traceHash) && r.Level >= ingest.Error {
			t.failures.add(traceHash, r.Trace, event{at, hash, c})
		}
	}
	if t.by != nil {
		t.by.add(r)
	}
	if s.records++; s.records%fitEvery == 0 {
		t.fit()
	}
}

func (s *shard) cellFor(r *ingest.Record) *cell {
	service, class := r.Service[:min(len(r.Service), maxRawName)], r.Class[:min(len(r.Class), maxRawName)]
	key := binary.LittleEndian.AppendUint32(s.key[:0], uint32(r.Level)|uint32(len(service))<<4|uint32(len(class))<<18)
	key = append(append(key, service...), class...)
	names := len(key)
	key = signature.Mask(key, r.Message)

	if c := s.index[string(key)]; c != nil {
		return c.current()
	}
	if s.indexBytes += len(key) + indexEntryBytes; s.indexBytes > maxIndexBytes {
		clear(s.index)
		s.indexBytes = 0
	}
	c := s.tally.cell(leafOf(r.Level, class, key[names:]), templateDepth, Name(service))
	s.index[string(key)] = c
	return c
}
