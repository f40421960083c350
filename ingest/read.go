package ingest

import (
	"context"
	"io"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"
)

// Read hands every record to a visitor, with its File, Line and inherited Time filled in.
//
// It calls newVisitor once for each worker, before any record is visited. A visitor
// returns false to stop the read; other workers finish their chunks first. With one
// worker, records come in input order, and otherwise in any.
//
// If a mapped file is truncated, touching a record's bytes panics. Read recovers
// and reports a Problem, so a visitor should read a record before it counts it.
//
// A later Read sees just the bytes that the first one saw, even if a file has
// grown or been renamed since.
func (in *Input) Read(ctx context.Context, opts Options, newVisitor func() func(*Record) bool) Stats {
	return in.read(ctx, opts, maxLine, newVisitor)
}

func (in *Input) read(ctx context.Context, opts Options, lineLimit int, newVisitor func() func(*Record) bool) Stats {
	in.survey(ctx)
	r := &read{opts: opts.withDefaults(), lineLimit: lineLimit, waiting: in.files, total: in.size()}
	r.ctx, r.stop = context.WithCancel(ctx)
	defer r.stop()
	r.opened.L = &r.mu
	r.stats.Problems = slices.Clone(in.problems)

	workers := make([]*worker, r.opts.Workers)
	for i := range workers {
		workers[i] = &worker{read: r, visit: newVisitor()}
	}
	var group errgroup.Group
	for _, w := range workers {
		group.Go(w.run)
	}
	r.stats.Interrupted = group.Wait() != nil && ctx.Err() != nil
	for _, w := range workers {
		r.stats.add(w.stats)
	}
	r.stats.settle()
	return r.stats
}

// A read is one pass over an Input. Each worker takes a file of its own while there
// are any, and then helps with those still open, so at most one file a worker is open.
type read struct {
	ctx       context.Context
	stop      context.CancelFunc
	opts      Options
	lineLimit int

	mu          sync.Mutex
	waiting     []*file
	opening     []*feed // those not yet known to be logs, in input order
	opened      sync.Cond
	open        []*feed // those that may have chunks left
	done, total int64
	stats       Stats
}

// join returns a feed to work on, or nil if there is none left.
func (r *read) join() *feed {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.ctx.Err() != nil {
		return nil
	}
	if len(r.waiting) > 0 {
		f := &feed{read: r, file: r.waiting[0]}
		r.waiting, r.opening, r.open = r.waiting[1:], append(r.opening, f), append(r.open, f)
	}
	if len(r.open) == 0 {
		return nil
	}
	f := slices.MinFunc(r.open, func(a, b *feed) int { return a.workers - b.workers })
	f.workers++
	return f
}

// leave says that a worker found no more chunks in f. The last to leave closes it.
func (r *read) leave(f *feed) {
	r.mu.Lock()
	r.open = slices.DeleteFunc(r.open, func(g *feed) bool { return g == f })
	f.workers--
	last := f.workers == 0
	r.mu.Unlock()
	if !last {
		return
	}
	stats := f.close()
	r.mu.Lock()
	defer r.mu.Unlock()
	r.stats.add(stats)
}

func (r *read) advance(n int64) {
	if r.opts.Progress == nil || n == 0 {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.done += n
	if r.total >= 0 {
		r.total = max(r.total, r.done) // a file may have grown since it was listed
	}
	r.opts.Progress(r.done, r.total)
}

// doneOpening lets the snapshots after f have their turn.
func (r *read) doneOpening(f *feed) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.opening = slices.DeleteFunc(r.opening, func(g *feed) bool { return g == f })
	r.opened.Broadcast()
}

// takeSnapshot hands f over once the snapshots before it have been. It returns io.EOF if f was accepted.
func (r *read) takeSnapshot(f *feed) error {
	if r.opts.Snapshot == nil {
		return errNeedsRecords
	}
	r.mu.Lock()
	for r.opening[0] != f {
		r.opened.Wait()
	}
	r.mu.Unlock()
	if err := r.opts.Snapshot(f.file.Name, f.text); err != nil {
		return refusedSnapshot{err}
	}
	return io.EOF
}

// refusedSnapshot hides its cause from errors.Is, so that one that is cut short cannot pass for io.EOF.
type refusedSnapshot struct{ cause error }

func (e refusedSnapshot) Error() string { return e.cause.Error() }
