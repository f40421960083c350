// Package window looks ahead in a mapped file or a stream, and takes pieces off
// its front, in the same way for both.
package window

import (
	"io"
	"slices"
	"sync"
)

const (
	// Padding is how many readable bytes follow each piece.
	Padding = 64
	// Large is the size past which a piece is lent rather than given, so that
	// huge lines cost one buffer an input and not one a worker.
	Large = 4 << 20
)

// A Window is the unread rest of an input. Only Load may be called concurrently.
type Window interface {
	// Peek returns the next n bytes, or fewer and the reason: io.EOF at the end.
	Peek(n int) ([]byte, error)
	// Skip drops n bytes that Peek has shown.
	Skip(n int)
	// Take removes n bytes that Peek has shown, and returns them as a piece. Load
	// returns a piece's text, with a final newline and Padding. Both may use and
	// replace the caller's spare buffer. A piece of more than Large bytes lasts
	// only until the next call.
	Take(n int, spare *[]byte) []byte
	Load(piece []byte, spare *[]byte) ([]byte, error)
	Close() error
}

// buffers saves a directory of small files from allocating a buffer for each.
var buffers sync.Pool

type stream struct {
	r     io.Reader
	err   error
	buf   []byte
	start int // of the unread bytes in buf
}

// Stream returns a window on r.
func Stream(r io.Reader) Window {
	s := &stream{r: r}
	if buf, ok := buffers.Get().(*[]byte); ok {
		s.buf = (*buf)[:0]
	}
	return s
}

func (s *stream) Peek(n int) ([]byte, error) {
	if len(s.buf)-s.start < n && s.err == nil {
		s.fill(n)
	}
	if rest := s.buf[s.start:]; len(rest) < n {
		return rest, s.err
	}
	return s.buf[s.start : s.start+n], nil
}

func (s *stream) fill(n int) {
	rest, buf := s.buf[s.start:], s.buf
	if size := n + 1 + Padding; cap(buf) < size {
		buf = make([]byte, size)
	}
	buf = buf[:n]
	have := len(rest)
	if s.start > 0 || cap(buf) != cap(s.buf) {
		copy(buf, rest)
	}
	for have < n && s.err == nil {
		var got int
		got, s.err = s.r.Read(buf[have:])
		have += got
	}
	s.buf, s.start = buf[:have], 0
}

func (s *stream) Skip(n int) { s.start += n }

func (s *stream) Take(n int, spare *[]byte) []byte {
	piece, rest := s.buf[s.start:s.start+n], s.buf[s.start+n:]
	s.start += n
	switch {
	case n > Large:
	case cap(s.buf) > Large || len(rest) > n:
		*spare = Padded(*spare, piece)
		return *spare
	default:
		// Trade buffers, so that only the short rest is copied.
		next := *spare
		if cap(next) < cap(s.buf) {
			next = make([]byte, 0, cap(s.buf))
		}
		next = append(next[:0], rest...)
		*spare, s.buf, s.start = s.buf, next, 0
	}
	return terminated(piece)
}

func (s *stream) Load(piece []byte, _ *[]byte) ([]byte, error) { return piece, nil }

func (s *stream) Close() error {
	if buf := s.buf; cap(buf) <= Large {
		buffers.Put(&buf)
	}
	s.buf = nil
	return nil
}

// terminated adds the newline that an input's last line may lack.
func terminated(piece []byte) []byte {
	if piece[len(piece)-1] == '\n' {
		return piece
	}
	return append(piece, '\n')
}

// Padded returns a terminated and padded copy of piece, in buf if it fits.
func Padded(buf, piece []byte) []byte {
	return terminated(append(slices.Grow(buf[:0], len(piece)+1+Padding), piece...))
}
