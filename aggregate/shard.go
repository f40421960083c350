package aggregate

import (
	"github.com/logtriage/logtriage/ingest"
	"github.com/logtriage/logtriage/signature"
	"github.com/logtriage/logtriage/signature/quickhash"
)

const (
	// maxIndexed bounds a shard's index, which is emptied when it is full. An entry may keep an emptied cell alive.
	maxIndexed = 2 * maxExactCells
	// The budgets are checked each time the records have grown by a quarter, within these
	// bounds: few enough that they add little memory, enough to make the check's cost vanish.
	leastFitStep, mostFitStep = 1 << 14, 1 << 18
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
	batch                    batch
	records, nextFit         int64
	fetched                  int64 // never read
	reader                   *sampleReader
	problemPool, routinePool *samplePool // nil outside Scan
	grown                    int         // bytes at most, since the tally was weighed
}

func newShard(t *Tally, opts *Options) *shard {
	s := &shard{tally: t, index: map[uint64]*cell{}, writers: map[uint64]*knownWriter{}, reader: newSampleReader(opts)}
	s.cells = signature.NewMemo(s.cellFor)
	return s
}

// add takes a record into the batch, and counts that when it is full.
func (s *shard) add(r *ingest.Record, from *feed) {
	named := r.Service
	if own, claim, byPath := r.OwnService(); byPath {
		s.pathKey = appendPathService(s.pathKey[:0], from.group, claim, own[:min(len(own), maxRawName)])
		r.Service = s.pathKey
	}
	e := s.batch.add(r, &from.logFile)
	e.key, e.writer = s.cells.Key(r), s.writerOf(r, from, e.at)
	if r.Service = named; s.tally.by != nil {
		s.tally.by.add(r)
	}
	if s.records++; s.batch.full() {
		s.flush()
	}
}

// flush counts the batch. Slots, cells and instances are seldom in a near cache, so each
// is first read for all the records, in a loop so short that the processor waits for them together.
func (s *shard) flush() {
	entries := s.batch.entries[:s.batch.size]
	for i := range entries {
		s.cells.Fetch(entries[i].key)
		s.fetched += entries[i].writer.fetch()
	}
	for i := range entries {
		e, known := &entries[i], false
		if e.cell, known = s.cells.Known(e.key); !known {
			e.cell = s.cells.Of(s.batch.record(e))
		}
	}
	for i := range entries {
		s.fetched += entries[i].cell.fetch()
	}
	for i := range entries {
		s.fetched += entries[i].cell.tape.fetch()
	}
	for i := range entries {
		s.count(&entries[i])
	}
	if s.batch.reset(); s.records >= s.nextFit {
		s.nextFit = s.records + min(max(s.records/4, leastFitStep), mostFitStep)
		s.tally.fit()
	}
}

func (s *shard) count(e *entry) {
	t, c := s.tally, e.cell.current()
	if in := e.writer.in; in != nil && in.hash == e.writer.hash {
		in.add(e, t.instances)
	}
	c.add(e.at)
	if e.text {
		c.text++
	}
	if fails := e.level >= ingest.Error; e.traced && (t.traces.Admits(e.trace) || t.failures.Admits(e.trace) && fails) {
		id, event := s.batch.record(e).Trace, event{e.at, c, float32(e.millis)}
		t.traces.add(e.trace, id, event)
		if fails {
			t.failures.add(e.trace, id, event)
		}
	}
	if e.rank <= c.cutoff && s.admits(c, e.level, e.rank) {
		r := s.batch.record(e)
		if len(c.samples) < c.detail.samples {
			s.grown += sampleBytes + min(len(r.Raw), maxKeptRaw)
		}
		c.offer(e.rank, e.at, e.writer.instance, r, s.reader)
	}
}

// A knownWriter spares redacting and looking up the names of one that the shard has met.
type knownWriter struct {
	key, hash uint64
	in        *instance // nil if the tally has no room for it
	since     stamp     // the earliest of its records
	writer
}

// fetch reads what counting a record into w's instance will.
func (w *knownWriter) fetch() int64 {
	if in := w.in; in != nil && in.open != nil {
		return in.open.Count + int64(in.open.Durations[DurationBins/2])
	}
	return 0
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
