// Package record stores what a running command prints, and describes its environment.
package record

import (
	"bytes"
	"errors"
	"io"
	"sync"
	"time"

	"github.com/logtriage/logtriage/ingest/buildlog/internal/secret"
)

const (
	// maxPending is the longest unfinished line that is held back for its end.
	maxPending = 1 << 20
	timeLayout = "2006-01-02T15:04:05.000000Z"
)

// An Output stores a command's two streams as they are, and merged line by line
// in the format of container runtimes: time, stream, F (or P for a part), text.
type Output struct {
	Stdout, Stderr *Stream

	secrets secret.Values
	mu      sync.Mutex
	merged  archive
	batch   []byte
}

// A Stream is the writer for one of the two.
type Stream struct {
	output  *Output
	name    string
	raw     archive
	pending []byte
	drained bool
}

// NewOutput compresses the merged log, standard output and standard error to
// their writers, without the secrets.
func NewOutput(to [3]io.Writer, secrets secret.Values) (*Output, error) {
	o := &Output{secrets: secrets}
	o.Stdout, o.Stderr = &Stream{output: o, name: "stdout"}, &Stream{output: o, name: "stderr"}
	return o, errors.Join(o.merged.open(to[0]), o.Stdout.raw.open(to[1]), o.Stderr.raw.open(to[2]))
}

// Sizes are those of the three, before compression.
func (o *Output) Sizes() [3]int64 {
	return [3]int64{o.merged.size, o.Stdout.raw.size, o.Stderr.raw.size}
}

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

// ReadFrom hides the secrets, and lets the stream see how the copying from the command's pipe ended.
func (s *Stream) ReadFrom(r io.Reader) (int64, error) {
	n, err := io.Copy(struct{ io.Writer }{s}, s.output.secrets.Reader(r))
	s.drained = err == nil
	return n, err
}
