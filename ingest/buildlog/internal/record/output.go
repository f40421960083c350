// Package record stores what a running command prints, and controls its processes.
package record

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/klauspost/compress/zstd"
)

const (
	// maxPending is the longest unfinished line that is held back for its end.
	maxPending = 1 << 20
	// windowSize keeps three compressors, and the reader later, to a few MiB each.
	windowSize = 1 << 20
	timeLayout = "2006-01-02T15:04:05.000000Z"
)

// A File is a compressed file that only its owner can read.
type File struct {
	Path string
	Size int64 // before compression

	file    *os.File
	encoder *zstd.Encoder
	err     error
}

// createPrivate replaces any file or link of that name, whose mode might be laxer.
func createPrivate(name string) (*os.File, error) {
	if err := os.Remove(name); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	return os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
}

// WriteFile writes a plain file that only its owner can read.
func WriteFile(name string, data []byte) error {
	file, err := createPrivate(name)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	return errors.Join(err, file.Close())
}

func (f *File) open(name string) (err error) {
	if f.file, err = createPrivate(name); err != nil {
		return err
	}
	f.Path = name
	f.encoder, err = zstd.NewWriter(f.file, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1),
		zstd.WithWindowSize(windowSize), zstd.WithZeroFrames(true))
	return err
}

// write keeps its first error for close, so that a full disk does not block the command.
func (f *File) write(p []byte) {
	if f.Size += int64(len(p)); f.err == nil {
		_, f.err = f.encoder.Write(p)
	}
}

func (f *File) close() error {
	if f.encoder == nil {
		return nil
	}
	return errors.Join(f.err, f.encoder.Close(), f.file.Close())
}

// An Output stores a command's two streams as they are, and merged line by line
// in the format of container runtimes: time, stream, F (or P for a part), text.
type Output struct {
	Stdout, Stderr *Stream

	mu     sync.Mutex
	merged File
	batch  []byte
}

// A Stream is the writer for one of the two.
type Stream struct {
	output  *Output
	name    string
	raw     File
	pending []byte
	drained bool
}

// NewOutput creates the files in dir.
func NewOutput(dir, prefix string) (*Output, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	o := &Output{}
	o.Stdout, o.Stderr = &Stream{output: o, name: "stdout"}, &Stream{output: o, name: "stderr"}
	for i, name := range []string{"build", "stdout", "stderr"} {
		if err := o.Files()[i].open(filepath.Join(dir, prefix+name+".log.zst")); err != nil {
			return nil, errors.Join(err, o.Close())
		}
	}
	return o, nil
}

// Files lists the merged log, standard output and standard error.
func (o *Output) Files() []*File { return []*File{&o.merged, &o.Stdout.raw, &o.Stderr.raw} }

// Drained reports whether both streams were read to their ends.
func (o *Output) Drained() bool { return o.Stdout.drained && o.Stderr.drained }

// Close completes the files, once nothing writes to the streams any more.
func (o *Output) Close() error {
	for _, s := range []*Stream{o.Stdout, o.Stderr} {
		if len(s.pending) > 0 {
			o.merge(s.name, " F ", append(s.pending, '\n'))
		}
	}
	return errors.Join(o.merged.close(), o.Stdout.raw.close(), o.Stderr.raw.close())
}

// Remove deletes the files of a command that never started.
func (o *Output) Remove() {
	for _, file := range o.Files() {
		_ = os.Remove(file.Path) // at worst an empty file stays
	}
}

func (o *Output) merge(stream, tag string, lines []byte) {
	o.mu.Lock()
	defer o.mu.Unlock()
	prefix := time.Now().UTC().Format(timeLayout) + " " + stream + tag
	o.batch = o.batch[:0]
	for line := range bytes.Lines(lines) {
		o.batch = append(append(o.batch, prefix...), line...)
	}
	o.merged.write(o.batch)
}

func (s *Stream) Write(p []byte) (int, error) {
	s.raw.write(p)
	whole := bytes.LastIndexByte(p, '\n') + 1
	if whole > 0 {
		s.pending = append(s.pending, p[:whole]...)
		s.output.merge(s.name, " F ", s.pending)
		s.pending = s.pending[:0]
	}
	if s.pending = append(s.pending, p[whole:]...); len(s.pending) >= maxPending {
		s.output.merge(s.name, " P ", append(s.pending, '\n'))
		s.pending = s.pending[:0]
	}
	return len(p), nil
}

// ReadFrom lets the stream see how the copying from the command's pipe ended.
func (s *Stream) ReadFrom(r io.Reader) (int64, error) {
	n, err := io.Copy(struct{ io.Writer }{s}, r)
	s.drained = err == nil
	return n, err
}
