package ingest

import (
	"errors"
	"fmt"
	"io"
	"os"
)

// A spool keeps what a pipe delivered in a private temporary file.
type spool struct {
	disk    *os.File
	size    int64
	err     error // spoils later reads, not the one being recorded
	removed bool
}

// record returns a reader of r that fills the spool.
func (s *spool) record(r io.Reader) io.Reader {
	if s.disk, s.err = os.CreateTemp("", "logtriage-spool-"); s.err == nil {
		// Where an open file can be removed, not even a crash leaves it behind.
		s.removed = os.Remove(s.disk.Name()) == nil
	}
	return io.TeeReader(r, s)
}

func (s *spool) Write(p []byte) (int, error) {
	if s.err == nil {
		_, s.err = s.disk.Write(p)
		s.size += int64(len(p))
	}
	return len(p), nil
}

func (s *spool) contents() (*os.File, int64, error) {
	switch {
	case s.err != nil:
		return nil, 0, fmt.Errorf("cannot keep a copy of the pipe for a second read (TMPDIR says where): %w", s.err)
	case s.disk == nil:
		return nil, 0, errors.New("a pipe cannot be read twice")
	}
	return s.disk, s.size, nil
}

func (s *spool) close() error {
	if s.disk == nil {
		return nil
	}
	err := s.disk.Close()
	if !s.removed {
		err = errors.Join(err, os.Remove(s.disk.Name()))
	}
	s.disk = nil
	return err
}
