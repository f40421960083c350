package remote

import (
	"bytes"
	"context"
	"io"
	"maps"
	"sync"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/logtriage/logtriage/ingest/source"
)

const (
	// PollEvery is soon enough for an alert, and far below any store's rate limit.
	PollEvery = 2 * time.Second
	// Each poll goes back by overlap, which is a shipper's usual delay.
	overlap = 10 * time.Second
	// A sweep goes back by lateness, for what was held up. A busy store is swept only every sweepEvery.
	lateness, sweepEvery = 5 * time.Minute, time.Minute
	// busyEntries is about a page: a sweep of fewer costs no more than a poll.
	busyEntries = 5000
	// skew is how far ahead of ours a store's clock may be.
	skew = time.Minute
)

// Seen tells new entries from those of an earlier pass over the same time. Equal entries count one by one.
type Seen struct {
	entries map[sighting]tally
	pass    uint32
}

type sighting struct {
	time int64
	hash uint64
}

type tally struct{ most, inPass, pass uint32 }

// NextPass starts a pass.
func (s *Seen) NextPass() { s.pass++ }

// Forget drops the entries before a time, to which no pass will go back.
func (s *Seen) Forget(before int64) {
	maps.DeleteFunc(s.entries, func(k sighting, _ tally) bool { return k.time < before })
}

// IsNew counts e, and reports whether no earlier pass had it.
func (s *Seen) IsNew(e Entry) bool {
	if s.entries == nil {
		s.entries = map[sighting]tally{}
	}
	key := sighting{e.Time, xxh3.Hash(e.Line)}
	t := s.entries[key]
	if t.pass != s.pass {
		t.pass, t.inPass = s.pass, 0
	}
	t.inPass++
	fresh := t.inPass > t.most
	t.most = max(t.most, t.inPass)
	s.entries[key] = t
	return fresh
}

// A Feed passes a follower's streams and failures to the reader, from any goroutine.
type Feed struct {
	mu      sync.Mutex
	found   func(...source.Stream)
	failing map[string]bool
	jobs    sync.WaitGroup
}

// NewFeed returns a Feed that calls found.
func NewFeed(found func(...source.Stream)) *Feed {
	return &Feed{found: found, failing: map[string]bool{}}
}

// Add has the reader follow what job writes.
func (f *Feed) Add(name string, job Job) {
	f.jobs.Add(1)
	f.mu.Lock()
	defer f.mu.Unlock()
	f.found(Stream(name, func(ctx context.Context, w io.Writer) error {
		defer f.jobs.Done()
		return job(ctx, w)
	}))
}

// Report takes the outcome of each try to read name, and passes on the first failure of a run of them.
func (f *Feed) Report(ctx context.Context, name string, err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if err != nil && !f.failing[name] && ctx.Err() == nil {
		f.found(Failed(name, err)...)
	}
	if f.failing[name] = true; err == nil {
		delete(f.failing, name)
	}
}

// Wait returns when all jobs have ended. The follower must not return before.
func (f *Feed) Wait() { f.jobs.Wait() }

// A Visit calls use with a Pager that sees the store as it is now.
type Visit func(ctx context.Context, use func(Pager) error) error

// Read returns the stream of a period's entries.
func (visit Visit) Read(name string, q source.Query) source.Stream {
	return Stream(name, func(ctx context.Context, w io.Writer) error {
		return visit(ctx, func(p Pager) error { return p.Copy(ctx, w, q.Since, q.Until) })
	})
}

// Poll adds to feed the entries from since on. Polling loses none, as the stores' own
// tails do under load. A failure ends it only at the start: later, it catches up.
func (visit Visit) Poll(feed *Feed, name string, since time.Time) {
	feed.Add(name, func(ctx context.Context, w io.Writer) error {
		p := poller{w: w, floor: since, reached: time.Now()}
		if settled := p.reached.Add(-lateness); since.Before(settled) {
			p.floor = settled
			err := visit(ctx, func(pager Pager) error { return pager.Copy(ctx, w, since, settled) })
			if err != nil && !isSkipped(err) {
				return err
			}
			feed.Report(ctx, name, err)
		}
		for first := true; first || Sleep(ctx, PollEvery); first = false {
			err := visit(ctx, func(pager Pager) error { return p.poll(ctx, pager) })
			if first && err != nil && !isSkipped(err) {
				return err
			}
			feed.Report(ctx, name, err)
		}
		return nil
	})
}

type poller struct {
	w              io.Writer
	seen           Seen
	floor          time.Time // seen knows all that was written from here on
	reached, swept time.Time // when the last whole poll, and sweep, began
}

func (p *poller) poll(ctx context.Context, pager Pager) error {
	now, from := time.Now(), p.reached.Add(-overlap)
	sweep := len(p.seen.entries) < busyEntries || now.Sub(p.swept) >= sweepEvery
	if sweep || from.Before(p.floor) {
		from = p.floor
	}
	p.seen.NextPass()
	var fresh bytes.Buffer
	err := pager.Fetch(ctx, pager.ceil(nanos(from)), pager.ceil(nanos(now.Add(skew))), func(page []Entry, _ bool) bool {
		for _, e := range page {
			if p.seen.IsNew(e) {
				fresh.Write(e.Line)
			}
		}
		_, err := fresh.WriteTo(p.w)
		return err == nil
	})
	if err != nil {
		return err
	}
	if p.reached = now; sweep {
		if p.swept = now; now.Add(-lateness).After(p.floor) {
			p.floor = now.Add(-lateness)
			p.seen.Forget(p.floor.UnixNano())
		}
	}
	return nil
}
