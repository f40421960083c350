package aggregate

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/logtriage/logtriage/ingest"
	"github.com/logtriage/logtriage/ingest/redact"
)

// Options say how to scan. The zero value reads everything, with detection.
type Options struct {
	Read   ingest.Options
	Filter ingest.Filter
	By     string // a key whose values to count exactly
	Label  string // names this source in evidence
	// NoRedact leaves secrets in samples and shown records. Templates, names
	// and snapshots are always redacted.
	NoRedact bool
	// EarlierAsBaseline keeps the records before Filter.Since that pass the
	// rest of the filter, for Group to use when it is given no baseline.
	EarlierAsBaseline bool
	// Observe, if set, is called once for each worker. The function it returns
	// sees every record that the worker reads, and whether it passed the filter.
	Observe func() func(r *ingest.Record, kept bool)
}

// Scan reads in once, logs and snapshots alike, and returns their tally.
//
// It fails only if the options are invalid or ask of a snapshot what it does not
// hold. An input that cannot be read in full, or a cancelled context, shows in
// the tally's Stats, and what was read is counted.
func Scan(ctx context.Context, in *ingest.Input, opts Options) (*Tally, error) {
	if err := opts.Read.Validate(); err != nil {
		return nil, err
	}
	match, err := opts.Filter.Matcher()
	if err != nil {
		return nil, err
	}
	matchEarlier, err := earlierMatcher(&opts)
	if err != nil {
		return nil, err
	}

	snapshots := &snapshotSet{opts: &opts}
	defer snapshots.close()
	read := opts.Read
	read.Snapshot = snapshots.add
	var workers []*worker
	shared := &common{worker: newWorker(&opts, match, matchEarlier)}
	problems, routine := newSamplePool(&problemBudget), newSamplePool(&routineBudget)
	stats := in.Read(ctx, read, func() func(*ingest.Record) bool {
		w := newWorker(&opts, match, matchEarlier)
		if opts.Observe != nil {
			w.observe = opts.Observe()
		}
		w.common, w.now.problemPool, w.now.routinePool = shared, problems, routine
		workers = append(workers, w)
		shared.workers++
		return w.visit
	})
	t := mergeWorkers(append(workers, shared.worker))
	t.addStats(labelled(stats, opts.Label))
	t.identify(stats.Sources, &opts)
	if err := snapshots.mergeInto(t); err != nil {
		return nil, err
	}
	return t, nil
}

func earlierMatcher(opts *Options) (*ingest.Matcher, error) {
	f := opts.Filter
	if !opts.EarlierAsBaseline || f.Since.IsZero() {
		return nil, nil
	}
	f.Since, f.Until = time.Time{}, f.Since
	return f.Matcher()
}

// A Builder fills a tally record by record, on one goroutine.
type Builder struct{ worker *worker }

// NewBuilder returns a Builder that counts as Scan does. It keeps no earlier records.
func NewBuilder(opts Options) (*Builder, error) {
	match, err := opts.Filter.Matcher()
	if err != nil {
		return nil, err
	}
	w := newWorker(&opts, match, nil)
	if opts.Observe != nil {
		w.observe = opts.Observe()
	}
	return &Builder{w}, nil
}

// Add counts r, or that it did not pass the filter.
func (b *Builder) Add(r *ingest.Record) { b.worker.visit(r) }

// Seal returns the tally, with stats as what was read. The Builder must not be used again.
func (b *Builder) Seal(stats ingest.Stats) *Tally {
	t := mergeWorkers([]*worker{b.worker})
	t.addStats(labelled(stats, b.worker.opts.Label))
	return t
}

// A worker filters one goroutine's records into its shards.
type worker struct {
	opts                *Options
	now, earlier        *shard
	match, matchEarlier *ingest.Matcher
	observe             func(*ingest.Record, bool)
	feeds               map[string]*feed // by file
	feed                *feed            // that of the last record
	inUTC, elsewhere    *ingest.Describer

	common *common // nil outside Scan
	joined bool    // it counts records into common
	// Its tally took bytes when last weighed, and may grow by mayGrow before it is again.
	bytes, mayGrow int
}

// A feed is a source while a worker reads it.
type feed struct {
	*source
	group string
	hash  uint64
}

func newWorker(opts *Options, match, matchEarlier *ingest.Matcher) *worker {
	w := &worker{opts: opts, match: match, matchEarlier: matchEarlier, feeds: map[string]*feed{}}
	w.startTally()
	return w
}

func (w *worker) startTally() {
	t := newTally(w.opts.By, !w.opts.NoRedact)
	if w.now = newShard(t, w.opts); w.matchEarlier != nil {
		t.earlier = newTally("", !w.opts.NoRedact)
		w.earlier = newShard(t.earlier, w.opts)
	}
}

func (w *worker) flush() {
	if w.now.flush(); w.earlier != nil {
		w.earlier.flush()
	}
}

func (w *worker) shardFor(kept bool) *shard {
	if kept {
		return w.now
	}
	return w.earlier
}

func (w *worker) visit(r *ingest.Record) bool {
	from, kept := w.feedOf(r), w.match.Match(r)
	if w.observe != nil {
		w.observe(r, kept)
	}
	if !kept {
		if w.now.tally.filtered++; w.earlier == nil || !w.matchEarlier.Match(r) {
			return true
		}
	}
	if w.joined {
		w.common.add(r, from, kept)
		return true
	}
	s := w.shardFor(kept)
	switch s.add(r, from); {
	case w.common == nil:
	case s.grown > weighAfter+w.mayGrow:
		w.weigh()
	case kept && s.records%handOverEvery == 0 && w.common.workers > 2: // two would save too little
		w.common.handOver(s.tally.instances)
	}
	return true
}

// feedOf returns the feed that r comes from, and counts r into it.
func (w *worker) feedOf(r *ingest.Record) *feed {
	f := w.feed
	if f == nil || f.file != r.File {
		if f = w.feeds[r.File]; f == nil {
			f = &feed{newSource(logFile{w.opts.Label, r.File}), groupOf(r.File), xxh3.HashString(r.File)}
			w.feeds[r.File], w.now.tally.sources = f, append(w.now.tally.sources, f.source)
		}
		w.feed = f
	}
	f.records++
	f.noteTime(r.Time)
	if (f.zoneLine == 0 || r.Line < f.zoneLine) && r.Time != ingest.NoTime && !r.Inherited {
		w.noteZone(f.source, r)
	}
	return f
}

// noteZone reads r in two zones, to tell whether its time names one.
func (w *worker) noteZone(s *source, r *ingest.Record) {
	if w.inUTC == nil {
		opts := w.opts.Read
		opts.Zone = time.UTC
		w.inUTC = ingest.NewDescriber(opts)
		opts.Zone = time.FixedZone("", 3600)
		w.elsewhere = ingest.NewDescriber(opts)
	}
	utc := w.inUTC.Time(r.Raw)
	s.zoneLine, s.zoneless, s.offset = r.Line, utc != w.elsewhere.Time(r.Raw), 0
	if s.zoneless {
		s.offset = (utc - r.Time) / 1e9
	}
}

// identify completes t's sources with their contents, and adds the logs that had no record.
func (t *Tally) identify(logs []ingest.SourceRead, opts *Options) {
	for _, log := range logs {
		t.sources = append(t.sources, newSource(logFile{opts.Label, log.Name}))
	}
	t.joinSources()
	var filter filterID
	if raw, tallied := filterFlags(&opts.Filter); len(raw)+len(tallied) > 0 {
		values, _ := redact.Text(fmt.Sprint(opts.Filter))
		filter = filterID{strings.Join(append(raw, tallied...), ", "), xxh3.HashString(values)}
	}
	for _, s := range t.sources {
		s.filter = filter
		if i, found := slices.BinarySearchFunc(logs, s.file, func(l ingest.SourceRead, name string) int { return strings.Compare(l.Name, name) }); found {
			s.bytes, s.head = logs[i].Bytes, logs[i].Head
		}
	}
}

// mergeWorkers returns the workers' one tally, with its samples parsed.
func mergeWorkers(workers []*worker) *Tally {
	for _, w := range workers {
		w.flush()
	}
	first := workers[0]
	t := first.now.tally
	readers := []*sampleReader{first.now.reader}
	for _, w := range workers[1:min(len(workers), runtime.GOMAXPROCS(0))] {
		readers = append(readers, w.now.reader)
	}
	mergeInPairs(workers)
	for _, tally := range []*Tally{t, t.earlier} {
		if tally != nil {
			tally.fit()
			tally.settle(readers)
		}
	}
	return t
}

// mergeInPairs adds the other workers' tallies to the first's, several at a time, and lets go of each as it is added.
func mergeInPairs(workers []*worker) {
	if half := len(workers) / 2; half > 0 {
		var wg sync.WaitGroup
		wg.Go(func() { mergeInPairs(workers[half:]) })
		mergeInPairs(workers[:half])
		wg.Wait()
		workers[0].now.tally.merge(workers[half].now.tally)
		*workers[half] = worker{}
	}
}

// settle completes the series and parses the samples that are still raw, with the readers side by side.
func (t *Tally) settle(readers []*sampleReader) {
	cells := slices.Collect(t.allCells)
	var wg sync.WaitGroup
	var next atomic.Int64
	for _, reader := range readers {
		wg.Go(func() {
			for i := next.Add(1) - 1; i < int64(len(cells)); i = next.Add(1) - 1 {
				cells[i].settle()
				for _, p := range cells[i].samples {
					if len(p.raw) > 0 {
						reader.read(p.sample, p.raw)
					}
				}
			}
		})
	}
	wg.Wait()
}

// labelled names the source in each place that stats mentions.
func labelled(stats ingest.Stats, label string) ingest.Stats {
	if label == "" {
		return stats
	}
	stats.MalformedAt, stats.Problems = slices.Clone(stats.MalformedAt), slices.Clone(stats.Problems)
	for i := range stats.MalformedAt {
		stats.MalformedAt[i].Label = label
	}
	for i, p := range stats.Problems {
		stats.Problems[i].File = label + ":" + p.File
	}
	return stats
}
