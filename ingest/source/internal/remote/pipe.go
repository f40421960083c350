// Package remote holds what the stores share: requests that are retried, time
// ranges that are fetched in parallel, polling, and running a store's own client.
package remote

import (
	"bytes"
	"context"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/logtriage/logtriage/ingest/source"
)

const (
	// BlockSize is the most that a Job should gather before it writes.
	BlockSize = 64 << 10
	// pipeBlocks lets a job run 8 MiB ahead of its reader.
	pipeBlocks = 128
)

// A Job writes one log. It must end with ctx.
type Job func(ctx context.Context, w io.Writer) error

// A pipe holds what a job has written and nobody has read yet.
type pipe struct {
	ctx    context.Context
	stop   context.CancelFunc
	blocks chan []byte
	err    error // set before blocks is closed
	rest   []byte
}

func start(ctx context.Context, job Job) *pipe {
	p := &pipe{blocks: make(chan []byte, pipeBlocks)}
	p.ctx, p.stop = context.WithCancel(ctx)
	go func() {
		defer close(p.blocks)
		if p.err = job(p.ctx, p); p.ctx.Err() != nil {
			p.err = p.ctx.Err()
		} else if p.err == nil {
			p.err = io.EOF
		} else {
			p.err = failure{p.err}
		}
	}()
	return p
}

// A failure hides its cause from errors.Is, so that a connection's EOF cannot pass for the end of a log.
type failure struct{ cause error }

func (f failure) Error() string { return f.cause.Error() }

// As gives up the cause's hint, and nothing else.
func (f failure) As(target any) bool {
	hinted, ok := target.(*source.Hinted)
	if ok {
		*hinted = source.Hinted{Err: f, Hint: hintOf(f.cause)}
	}
	return ok
}

func (p *pipe) Write(text []byte) (int, error) {
	for block := range slices.Chunk(text, BlockSize) {
		select {
		case p.blocks <- bytes.Clone(block):
		case <-p.ctx.Done():
			return 0, p.ctx.Err()
		}
	}
	return len(text), nil
}

func (p *pipe) Read(into []byte) (int, error) {
	if len(p.rest) == 0 {
		var open bool
		if p.rest, open = <-p.blocks; !open {
			return 0, p.err
		}
	}
	n := copy(into, p.rest)
	p.rest = p.rest[n:]
	return n, nil
}

// Close stops the job and waits for it, so that it leaves no process or cursor behind.
func (p *pipe) Close() error {
	p.stop()
	for range p.blocks { //nolint:revive // until the job ends
	}
	return nil
}

// Stream returns the stream that job writes.
func Stream(name string, job Job) source.Stream {
	return source.Stream{Name: name, Size: -1, Open: func(ctx context.Context) (io.ReadCloser, error) { return start(ctx, job), nil }}
}

// Failed returns the streams of a store that cannot be read at all.
func Failed(name string, err error) []source.Stream {
	return []source.Stream{source.Failed(name, failure{err})}
}

// ReadAhead makes the opening of a stream open the next n too. The reader has a worker
// for each core, which is too few to hide a network's delay.
func ReadAhead(streams []source.Stream, n int) []source.Stream {
	type opening struct {
		once sync.Once
		r    io.ReadCloser
		err  error
	}
	openings, ahead := make([]opening, len(streams)), slices.Clone(streams)
	for i := range ahead {
		ahead[i].Open = func(ctx context.Context) (io.ReadCloser, error) {
			for j := i; j < min(i+1+n, len(streams)); j++ {
				o := &openings[j]
				o.once.Do(func() { o.r, o.err = streams[j].Open(ctx) })
			}
			return openings[i].r, openings[i].err
		}
	}
	return ahead
}

// Sleep waits, and reports whether ctx is still going.
func Sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}
