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
	// maxKnownWriters bounds a shard's index of writers, which is emptied when it is full.
	maxKnownWriters = 4 * maxInstances
	// oddConstant mixes hashes so that their order matters.
	oddConstant = 0x9e3779b97f4a7c15
)

// A shard fills one worker's tally. It locks or allocates only for a
// template it has not met or a record that enters a sample.
type shard struct {
	tally *Tally
	// cells leads from a record to its cell without masking its message.
	cells *signature.Memo[*cell]
	// index serves where that fails. It leads from a level, service, class and
	// template to the cell, so that names are redacted once, not once a shape.
	index            map[string]*cell
	indexBytes       int
	key              []byte
	writers          map[uint64]*knownWriter // by a hash of the names as written
	service, pathKey []byte
	records          int64
	reader           *sampleReader
	pools            map[*table]*samplePool // empty unless other workers share the scan
	pooled           map[*cell]*pooledHashes
}

func newShard(t *Tally, opts *Options) *shard {
	s := &shard{tally: t, index: map[string]*cell{}, writers: map[uint64]*knownWriter{}, reader: newSampleReader(opts)}
	s.cells = signature.NewMemo(s.cellFor)
	return s
}

func (s *shard) add(r *ingest.Record, from *feed) {
	c := s.cellOf(r, from)
	at := stamp{time: r.Time, line: r.Line, from: &from.logFile}
	c.add(at)
	if r.Text {
		c.text++
	}
	t := s.tally
	w := s.writerOf(r, from, at)
	if in := w.in; in != nil && in.hash == w.hash {
		in.add(r, t.instances)
	}
	if len(r.Trace) > 0 && r.Time != ingest.NoTime {
		hash := xxh3.Hash(r.Trace)
		if fails := r.Level >= ingest.Error; t.traces.Admits(hash) || t.failures.Admits(hash) && fails {
			e := event{at, c, float32(r.Duration)}
			t.traces.add(hash, r.Trace, e)
			if fails {
				t.failures.add(hash, r.Trace, e)
			}
		}
	}
	if hash := sampleHash(r); hash <= c.bar && s.admits(c, hash) {
		c.offer(hash, at, w.instance, r, s.reader)
	}
	if t.by != nil {
		t.by.add(r)
	}
	if s.records++; s.records%fitEvery == 0 {
		t.fit()
	}
}

// cellOf returns r's cell, and leaves the key of its service in s.service.
func (s *shard) cellOf(r *ingest.Record, from *feed) *cell {
	named := r.Service
	if own, claim, byPath := r.OwnService(); byPath {
		s.pathKey = appendPathService(s.pathKey[:0], from.group, claim, own[:min(len(own), maxRawName)])
		r.Service = s.pathKey
	}
	c := s.cells.Of(r).current()
	s.service, r.Service = r.Service, named
	return c
}

// A knownWriter spares redacting and looking up the names of one that the shard has met.
type knownWriter struct {
	writer
	hash  uint64
	in    *instance // nil if the tally has no room for it
	since stamp     // the earliest of its records
}

func (s *shard) writerOf(r *ingest.Record, from *feed, at stamp) *knownWriter {
	key := xxh3.Hash(s.service)
	if r.InstanceFromPath {
		key ^= from.hash
	} else {
		key = key*oddConstant + xxh3.Hash(r.Instance)
	}
	if len(r.Node)+len(r.Version) > 0 {
		key = (key*oddConstant+xxh3.Hash(r.Node))*oddConstant + xxh3.Hash(r.Version)
	}
	w := s.writers[key]
	if w == nil {
		if len(s.writers) == maxKnownWriters {
			clear(s.writers)
		}
		w = &knownWriter{writer: writer{serviceKey(s.service), pathInstance(from.logFile, Name(r.Node))}}
		if !r.InstanceFromPath {
			w.instance = Name(r.Instance)
		}
		w.hash, w.in, s.writers[key] = w.writer.hash(), s.tally.instances.get(w.writer), w
	} else if at.time-1 > w.since.time-1 || at.compare(w.since) >= 0 {
		return w
	}
	if w.since = at; w.in != nil && w.in.hash == w.hash {
		w.in.noteNode(Name(r.Node))
		if len(r.Version) > 0 {
			w.in.noteVersion(version{Name(r.Version), at})
		}
	}
	return w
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
	c := s.tally.cell(leafOf(r.Level, class, template, templateSecrets(r)), templateDepth, serviceKey(service))
	s.index[string(key)] = c
	return c
}
