// Package source says what the reader needs of a place that holds logs: named
// streams of bytes, finished or growing. Each kind of place is a package below
// this one. The reader does the rest: it decompresses, opens archives, keeps a
// copy for a second read, and names what has no labels by its path.
package source

import (
	"context"
	"io"
	"os"
)

// A Source is a place that holds logs.
type Source interface {
	// Streams lists what is there now. It is called once, and opens nothing for long.
	Streams(ctx context.Context) []Stream
}

// A Follower is a place whose logs go on.
type Follower interface {
	// Follow passes streams to found as they appear, one call at a time, until ctx
	// ends or no more can. Each is opened once, at once, and read on a goroutine of
	// its own. Its reads block until it has more bytes, which may end anywhere: the
	// reader waits for the rest of a line or of a stack trace.
	Follow(ctx context.Context, found func(...Stream))
}

// A Stream is one log, or an archive of logs.
type Stream struct {
	Name string // stands as the file in evidence
	// Service and Instance are for records that name none. Without them, Name is read as a path.
	Service, Instance string
	Size              int64 // negative if unknown

	// Open starts a read, which must end with ctx. An error from it, or from Read
	// or Close, is reported under Name, and the bytes before it still count.
	Open func(ctx context.Context) (io.ReadCloser, error)
	// Repeatable says that Open is cheap and gives the same bytes each time. Any
	// other stream is opened once, and a second read uses a private copy.
	Repeatable bool
	// Sequence, if set, is shared by streams that must be read one at a time, in
	// the order listed. It is closed after each pass over them, and may be used again.
	Sequence io.Closer
	// Members says which parts of an archive to read.
	Members Selection
}

// Failed returns a stream that stands for something that cannot be read.
func Failed(name string, err error) Stream {
	return Stream{Name: name, Repeatable: true, Open: func(context.Context) (io.ReadCloser, error) { return nil, err }}
}

// A Disk is what Open may return for bytes that start a file, so that they can be mapped or read out of order.
type Disk interface {
	io.ReadCloser
	// File returns the file, and how many of its bytes belong to the stream: negative if that is unknown.
	File() (file *os.File, size int64)
}

// Section returns the first size bytes of file, or all if size is negative. Its reads end with ctx, and its Close calls done.
func Section(ctx context.Context, file *os.File, size int64, done func(read int64, ended bool) error) Disk {
	return &section{ctx: ctx, file: file, size: size, done: done}
}

type section struct {
	ctx        context.Context
	file       *os.File
	size, read int64
	ended      bool
	done       func(int64, bool) error
}

func (s *section) Read(p []byte) (int, error) {
	if err := s.ctx.Err(); err != nil {
		return 0, err
	}
	if s.read == s.size {
		return 0, io.EOF
	} else if s.size > 0 {
		p = p[:min(int64(len(p)), s.size-s.read)]
	}
	n, err := s.file.ReadAt(p, s.read)
	s.read, s.ended = s.read+int64(n), err != nil
	return n, err
}

func (s *section) File() (*os.File, int64) { return s.file, s.size }

func (s *section) Close() error { return s.done(s.read, s.ended) }
