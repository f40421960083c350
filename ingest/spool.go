package ingest

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"

	"github.com/logtriage/logtriage/ingest/source"
)

// A spool keeps what can be read only once in a private temporary file.
type spool struct {
	disk    *os.File
	size    int64
	err     error // spoils later reads, not the one being recorded
	removed bool
}

// spools are those of one Input.
type spools struct {
	mu  sync.Mutex
	all []*spool
}

func (all *spools) create() *spool {
	s := &spool{}
	if s.disk, s.err = os.CreateTemp("", "logtriage-spool-"); s.err != nil {
		return s
	}
	// Where an open file can be removed, not even a crash leaves it behind.
	s.removed = os.Remove(s.disk.Name()) == nil
	all.mu.Lock()
	defer all.mu.Unlock()
	all.all = append(all.all, s)
	return s
}

func (all *spools) close() (err error) {
	for _, s := range all.all {
		if err = errors.Join(err, s.disk.Close()); !s.removed {
			err = errors.Join(err, os.Remove(s.disk.Name()))
		}
	}
	all.all = nil
	return err
}

func (s *spool) Write(p []byte) (int, error) {
	if s.err == nil {
		_, s.err = s.disk.Write(p)
		s.size += int64(len(p))
	}
	return len(p), nil
}

func (s *spool) open(ctx context.Context) (io.ReadCloser, error) {
	if s.err != nil {
		return nil, fmt.Errorf("cannot keep a copy to read again (TMPDIR says where): %w", s.err)
	}
	return source.Section(ctx, s.disk, s.size, func(int64, bool) error { return nil }), nil
}

// maxRecalled is more than any decompressor takes in before its first output.
const maxRecalled = 16 << 20

// A recorder remembers the start of what can be read only once, until it is known whether that is an archive.
type recorder struct {
	r     io.Reader
	start []byte
	done  bool
}

func (r *recorder) Read(p []byte) (int, error) {
	n, err := r.r.Read(p)
	if !r.done {
		r.start = append(r.start, p[:n]...)
		if len(r.start) > maxRecalled {
			r.forget()
		}
	}
	return n, err
}

func (r *recorder) forget() { r.start, r.done = nil, true }

// keep copies all that r holds, up to limit bytes, to a spool.
func (r *recorder) keep(s *spool, limit int64) error {
	_, _ = s.Write(r.start) // does not fail
	if _, err := io.Copy(s, io.LimitReader(r.r, limit-s.size+1)); err != nil {
		return err
	}
	if s.size > limit || r.done {
		return errors.New("an archive too large to read from inside another, skipped: unpack it first")
	}
	return nil
}
