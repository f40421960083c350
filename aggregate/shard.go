package aggregate

import (
	"github.com/zeebo/xxh3"

	"github.com/logtriage/logtriage/ingest"
	"github.com/logtriage/logtriage/signature"
	"github.com/logtriage/logtriage/signature/quickhash"
)

const (
	// maxIndexed bounds a shard's index, which is emptied when it is full. An entry may keep an emptied cell alive.
	maxIndexed = 2 * maxExactCells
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
	// index serves where that fails. It leads from a hash of a level, service, class
	// and template to the cell, so that names are redacted once, not once a shape.
	index                    map[uint64]*cell
	writers                  map[uint64]*knownWriter // by a hash of the names as written
	recentWriters            [1 << 11]*knownWriter   // those of writers last looked up
	pathKey                  []byte
	records                  int64
	reader                   *sampleReader
	problemPool, routinePool *samplePool // nil outside Scan
	grown                    int         // bytes at most, since the tally was weighed
}

func newShard(t *Tally, opts *Options) *shard {
	s := &shard{tally: t, index: map[uint64]*cell{}, writers: map[uint64]*knownWriter{}, reader: newSampleReader(opts)}
	s.cells = signature.NewMemo(s.cellFor)
	return s
}

func (s *shard) add(r *ingest.Record, from *feed) {
	at, t, named := stamp{time: r.Time, line: r.Line, from: &from.logFile}, s.tally, r.Service
	if own, claim, byPath := r.OwnService(); byPath {
		s.pathKey = appendPathService(s.pathKey[:0], from.group, claim, own[:min(len(own), maxRawName)])
		r.Service = s.pathKey
	}
	// The instance is counted while the memo's slot is on its way from memory.
	s.cells.Ask(r)
	w := s.writerOf(r, from, at)
	if in := w.in; in != nil && in.hash == w.hash {
		in.add(r, t.instances)
	}
	c := s.cells.Answer(r).current()
	r.Service = named
	c.add(at)
	if r.Text {
		c.text++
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
	if hash := sampleHash(r); hash <= c.cutoff && s.admits(c, hash) {
		if len(c.samples) < c.detail.samples {
			s.grown += sampleBytes + min(len(r.Raw), maxKeptRaw)
		}
		c.offer(hash, at, w.instance, r, s.reader)
	}
	if t.by != nil {
		t.by.add(r)
	}
	if s.records++; s.records%fitEvery == 0 {
		t.fit()
	}
}

// A knownWriter spares redacting and looking up the names of one that the shard has met.
type knownWriter struct {
	key, hash uint64
	in        *instance // nil if the tally has no room for it
	since     stamp     // the earliest of its records
	writer
}

func (s *shard) writerOf(r *ingest.Record, from *feed, at stamp) *knownWriter {
	key := quickhash.Add(0, r.Service)
	if r.InstanceFromPath {
		key ^= from.hash
	} else {
		key = quickhash.Add(key, r.Instance)
	}
	if len(r.Node) > 0 {
		key = quickhash.Add(key, r.Node)
	}
	if len(r.Version) > 0 {
		key = quickhash.Add(^key, r.Version)
	}
	recent := &s.recentWriters[key%uint64(len(s.recentWriters))]
	if *recent == nil || (*recent).key != key {
		*recent = s.writers[key]
	}
	w := *recent
	if w == nil {
		if len(s.writers) == maxKnownWriters {
			clear(s.writers)
		}
		w = &knownWriter{key: key, writer: writer{serviceKey(r.Service), pathInstance(from.logFile, Name(r.Node))}}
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
	key := quickhash.Add(quickhash.Add(quickhash.Add(uint64(r.Level)<<32, service), class), template)
	if c := s.index[key]; c != nil {
		return c.current()
	}
	if len(s.index) == maxIndexed {
		clear(s.index)
	}
	c := s.tally.cell(leafOf(r.Level, class, template, templateSecrets(r)), templateDepth, serviceKey(service))
	s.index[key] = c
	s.grown += cellBytes
	return c
}
