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
	// cells leads from a record to its cell without masking its message.
	cells *signature.Memo[*cell]
	// index serves where that fails. It leads from a level, service, class and
	// template to the cell, so that names are redacted once, not once a shape.
	index      map[string]*cell
	indexBytes int
	key        []byte
	records    int64
	reader     *sampleReader
}

func newShard(t *Tally, opts *Options) *shard {
	s := &shard{tally: t, index: map[string]*cell{}, reader: newSampleReader(opts)}
	s.cells = signature.NewMemo(s.cellFor)
	return s
}

func (s *shard) add(r *ingest.Record, from *origin) {
	c := s.cells.Of(r).current()
	at := stamp{time: r.Time, line: r.Line, from: from}
	c.add(at)
	if r.Text {
		c.text++
	}
	t := s.tally
	var traceHash uint64
	if len(r.Trace) > 0 && r.Time != ingest.NoTime {
		traceHash = xxh3.Hash(r.Trace)
		if fails := r.Level >= ingest.Error; t.traces.Admits(traceHash) || t.failures.Admits(traceHash) && fails {
			e := event{at, outlineHash(r, c), c}
			t.traces.add(traceHash, r.Trace, e)
			if fails {
				t.failures.add(traceHash, r.Trace, e)
			}
		}
	}
	if high := highHash(r, traceHash); high <= c.bar {
		if hash := high | xxh3.Hash(r.Raw)&lowHashBits; hash <= c.bar {
			c.offer(hash, at, r, s.reader)
		}
	}
	if t.by != nil {
		t.by.add(r)
	}
	if s.records++; s.records%fitEvery == 0 {
		t.fit()
	}
}

// outlineHash tells apart records that share a line and a time, by nothing that is secret.
func outlineHash(r *ingest.Record, c *cell) uint64 {
	return xxh3.HashStringSeed(c.service, uint64(len(r.Raw))<<32|uint64(len(r.Message))<<8|uint64(r.Level))
}

// A record's hash has these bits from all its bytes, to tell it from others.
// The higher ones decide nearly always whether it enters a sample.
const lowHashBits = 1<<24 - 1

// highHash returns the high bits of a record's hash. A time with a fraction of a
// second, with the trace and the length, is as good as the bytes, and much cheaper.
func highHash(r *ingest.Record, traceHash uint64) uint64 {
	const golden, other = 0x9e3779b97f4a7c15, 0xd6e8feb86659fd93
	seed := traceHash + uint64(len(r.Raw))
	if r.Time%1e9 == 0 || r.Time == ingest.NoTime || r.Inherited {
		seed = xxh3.Hash(r.Raw)
	}
	h := uint64(r.Time)*golden + seed*other
	h = (h ^ h>>32) * other
	return (h ^ h>>32) * golden &^ lowHashBits
}

func (s *shard) cellFor(r *ingest.Record, template []byte) *cell {
	service, class := r.Service[:min(len(r.Service), maxRawName)], r.Class[:min(len(r.Class), maxRawName)]
	key := binary.LittleEndian.AppendUint32(s.key[:0], uint32(r.Level)|uint32(len(service))<<4|uint32(len(class))<<18)
	key = append(append(append(key, service...), class...), template...)
	s.key = key

	if c := s.index[string(key)]; c != nil {
		return c.current()
	}
	if s.indexBytes += len(key) + indexEntryBytes; s.indexBytes > maxIndexBytes {
		clear(s.index)
		s.indexBytes = 0
	}
	c := s.tally.cell(leafOf(r.Level, class, template, templateSecrets(r)), templateDepth, Name(service))
	s.index[string(key)] = c
	return c
}
