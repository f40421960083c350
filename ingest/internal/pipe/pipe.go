// Package pipe reads from something that may block for ever, and can still be interrupted.
package pipe

import (
	"context"
	"io"
	"time"
)

const (
	// Two blocks: one is filled while the other is used.
	blocks    = 2
	blockSize = 256 << 10
	// Smaller, since thousands of streams may be followed at once.
	followSize = 32 << 10
)

type block struct {
	data []byte
	err  error
}

type reader struct {
	ctx     context.Context
	cancel  context.CancelFunc
	idle    func() time.Duration
	full    chan block
	empty   chan []byte
	current block
	used    int // of current.data
}

// Read returns a reader of what open returns, whose reads end with ctx even while
// opening or reading is blocked.
func Read(ctx context.Context, open func() (io.ReadCloser, error)) io.ReadCloser {
	return start(ctx, open, blockSize, nil)
}

// Follow is Read for a stream that may be quiet. A read that has to wait calls idle
// first, and again after the time that idle returns, unless that is zero.
func Follow(ctx context.Context, open func() (io.ReadCloser, error), idle func() time.Duration) io.ReadCloser {
	return start(ctx, open, followSize, idle)
}

func start(ctx context.Context, open func() (io.ReadCloser, error), size int, idle func() time.Duration) *reader {
	r := &reader{idle: idle, full: make(chan block, blocks), empty: make(chan []byte, blocks)}
	r.ctx, r.cancel = context.WithCancel(ctx)
	for range blocks {
		r.empty <- make([]byte, size)
	}
	go r.pump(open)
	return r
}

func (r *reader) Close() error {
	r.cancel()
	return nil
}

func (r *reader) pump(open func() (io.ReadCloser, error)) {
	in, err := open()
	if err != nil {
		r.full <- block{err: err}
		return
	}
	defer in.Close() //nolint:errcheck // only read from
	for err == nil {
		select {
		case <-r.ctx.Done():
			return
		case buf := <-r.empty:
			var n int
			n, err = in.Read(buf)
			r.full <- block{buf[:n], err}
		}
	}
}

func (r *reader) Read(p []byte) (int, error) {
	for r.used == len(r.current.data) {
		if r.current.err != nil {
			return 0, r.current.err
		}
		if r.current.data != nil {
			r.empty <- r.current.data[:cap(r.current.data)]
		}
		r.current, r.used = r.next(), 0
	}
	n := copy(p, r.current.data[r.used:])
	r.used += n
	return n, nil
}

// next waits for a block. Those that came before an interruption still count.
func (r *reader) next() block {
	for r.ctx.Err() == nil && len(r.full) == 0 {
		var again <-chan time.Time
		if r.idle != nil {
			if wait := r.idle(); wait > 0 {
				again = time.After(wait)
			}
		}
		select {
		case b := <-r.full:
			return b
		case <-again:
		case <-r.ctx.Done():
		}
	}
	if len(r.full) > 0 {
		return <-r.full
	}
	return block{err: r.ctx.Err()}
}
