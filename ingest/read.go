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
// A later Read sees just the bytes that the first one saw, even if a file has
// grown or been renamed since.
func (in *Input) Read(ctx context.Context, opts Options, newVisitor func() func(*Record) bool) Stats {
	return in.read(ctx, opts, maxLine, newVisitor)
}

func (in *Input) read(ctx context.Context, opts Options, lineLimit int, newVisitor func() func(*Record) bool) Stats {
	in.survey(ctx)
	r := &read{in: in, opts: opts.withDefaults(), lineLimit: lineLimit, behind: map[io.Closer][]*log{}, arrivals: make(chan *chunk)}
	r.ctx, r.stop = context.WithCancel(ctx)
	defer r.stop()
	r.opened.L = &r.mu
	r.enqueue(in.logs)

	workers := make([]*worker, r.opts.Workers)
	for i := range workers {
		workers[i] = &worker{read: r, visit: newVisitor()}
	}
	var group errgroup.Group
	group.Go(r.follow)
	for _, w := range workers {
		group.Go(w.run)
	}
	r.stats.Interrupted = group.Wait() != nil && ctx.Err() != nil
	for _, w := range workers {
		r.stats.add(w.stats)
	}
	for sequence := range r.behind {
		_ = sequence.Close() // its last stream has, unless that was not read
	}
	r.stats.settle()
	return r.stats
}

// A read is one pass over an Input. Each worker takes a file of its own while there
// are any, and then helps with those still open, so at most one file a worker is open.
type read struct {
	in        *Input
	ctx       context.Context
	stop      context.CancelFunc
	opts      Options
	lineLimit int
	arrivals  chan *chunk // of the logs that are followed

	mu          sync.Mutex
	waiting     []*log
	behind      map[io.Closer][]*log // by sequence, those that must wait for another
	opening     []*feed              // those not yet known to be logs, in input order
	opened      sync.Cond
	open        []*feed // those that may have chunks left
	done, total int64
	sizeUnknown bool
	stats       Stats
}

// enqueue adds logs to be read.
func (r *read) enqueue(logs []*log) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, l := range logs {
		if l.copyOf != nil {
			r.stats.Copies = append(r.stats.Copies, Copy{l.Name, l.copyOf.Name})
			continue
		}
		if r.total += l.Size; l.Size < 0 || len(r.in.followers) > 0 {
			r.sizeUnknown = true
		}
		if queue, started := r.behind[l.Sequence]; started {
			r.behind[l.Sequence] = append(queue, l)
			continue
		} else if l.Sequence != nil {
			r.behind[l.Sequence] = nil
		}
		r.waiting = append(r.waiting, l)
	}
}

// passOn says that no more will be read from l, and gives the next of its sequence its turn.
func (r *read) passOn(l *log) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if queue := r.behind[l.Sequence]; len(queue) > 0 {
		r.waiting, r.behind[l.Sequence] = slices.Insert(r.waiting, 0, queue[0]), queue[1:]
	}
}

// join returns a feed to work on, or nil if there is none left.
func (r *read) join() *feed {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.ctx.Err() != nil {
		return nil
	}
	if len(r.waiting) > 0 {
		f := &feed{read: r, log: r.waiting[0]}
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
	if r.sizeUnknown {
		r.opts.Progress(r.done, -1)
	} else {
		r.opts.Progress(r.done, max(r.total, r.done)) // a file may have grown since it was listed
	}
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
		return errSnapshot
	}
	r.mu.Lock()
	for r.opening[0] != f {
		r.opened.Wait()
	}
	r.mu.Unlock()
	if err := r.opts.Snapshot(f.log.Name, f.text); err != nil {
		return refusedSnapshot{err}
	}
	return io.EOF
}

// takeArchive puts in the place of l, which came from a pipe or a store, the files of
// the archive that it turned out to be. It returns io.EOF, or why the copy is not whole.
func (r *read) takeArchive(l *log, copied *spool, err error) error {
	if err != nil {
		return err
	}
	s := l.Stream
	s.Open, s.Size = copied.open, copied.size
	members := r.in.unpack(r.ctx, s)
	findCopies(r.ctx, members)
	r.mu.Lock()
	i := slices.Index(r.in.logs, l)
	others := slices.Delete(r.in.logs, i, i+1)
	nameWriters(members, others)
	r.in.logs = slices.Insert(others, i, members...)
	r.mu.Unlock()
	r.enqueue(members)
	return io.EOF
}

// refusedSnapshot hides its cause from errors.Is, so that one that is cut short cannot pass for io.EOF.
type refusedSnapshot struct{ cause error }

func (e refusedSnapshot) Error() string { return e.cause.Error() }
