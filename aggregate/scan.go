package aggregate

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/logtriage/logtriage/ingest"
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

	snapshots := newSnapshotMerger(&opts)
	read := opts.Read
	read.Snapshot = snapshots.add
	var workers []*worker
	stats := in.Read(ctx, read, func() func(*ingest.Record) bool {
		w := newWorker(&opts, match, matchEarlier)
		workers = append(workers, w)
		return w.visit
	})
	if snapshots.refusal != nil {
		return nil, snapshots.refusal
	}
	if len(workers) == 0 {
		workers = append(workers, newWorker(&opts, match, matchEarlier))
	}

	t := mergeWorkers(workers)
	t.addStats(labelled(stats, opts.Label))
	if stats.Lines > 0 {
		t.scans = []scanID{identify(t, slices.Sorted(maps.Keys(workers[0].origins)), &opts)}
	}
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

// A worker filters one goroutine's records into its shards.
type worker struct {
	now, earlier        *shard
	match, matchEarlier *ingest.Matcher
	observe             func(*ingest.Record, bool)
	label               string
	origins             map[string]*origin // by file
	from                *origin            // that of the last record
}

func newWorker(opts *Options, match, matchEarlier *ingest.Matcher) *worker {
	t := newTally(opts.By, !opts.NoRedact)
	w := &worker{now: newShard(t, opts), match: match, matchEarlier: matchEarlier, label: opts.Label, origins: map[string]*origin{}}
	if opts.Observe != nil {
		w.observe = opts.Observe()
	}
	if matchEarlier != nil {
		t.earlier = newTally("", !opts.NoRedact)
		w.earlier = newShard(t.earlier, opts)
	}
	return w
}

func (w *worker) visit(r *ingest.Record) bool {
	from, kept := w.originOf(r), w.match.Match(r)
	if w.observe != nil {
		w.observe(r, kept)
	}
	if kept {
		w.now.add(r, from)
		return true
	}
	w.now.tally.filtered++
	if w.earlier != nil && w.matchEarlier.Match(r) {
		w.earlier.add(r, from)
	}
	return true
}

func (w *worker) originOf(r *ingest.Record) *origin {
	if w.from == nil || w.from.file != r.File {
		if w.origins[r.File] == nil {
			w.origins[r.File] = &origin{w.label, r.File}
		}
		w.from = w.origins[r.File]
	}
	return w.from
}

// mergeWorkers returns the workers' one tally, with its samples parsed.
func mergeWorkers(workers []*worker) *Tally {
	first := workers[0]
	t := first.now.tally
	readers := []*sampleReader{first.now.reader}
	for _, w := range workers[1:] {
		t.merge(w.now.tally)
		maps.Copy(first.origins, w.origins)
		readers = append(readers, w.now.reader)
	}
	for _, tally := range []*Tally{t, t.earlier} {
		if tally != nil {
			tally.fit()
			tally.readSamples(readers)
		}
	}
	return t
}

// readSamples parses the samples that are still raw, with the readers side by side.
func (t *Tally) readSamples(readers []*sampleReader) {
	var unread []*sample
	for c := range t.allCells {
		for _, p := range c.samples {
			if len(p.raw) > 0 {
				unread = append(unread, p.sample)
			}
		}
	}
	var wg sync.WaitGroup
	for i, reader := range readers {
		wg.Go(func() {
			for j := i; j < len(unread); j += len(readers) {
				reader.read(unread[j], unread[j].raw)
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
