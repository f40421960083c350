// Package decode turns an input's bytes into UTF-8 text, going by their content
// and never by a file's name.
package decode

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"sync"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	// HeadSize is how much of an input is looked at to tell what it is.
	HeadSize = 32 << 10
	// maxLayers allows for an export that compresses what was compressed already, and for one more.
	maxLayers = 3
)

// A Reader yields an input's decompressed bytes.
type Reader struct {
	*bufio.Reader
	raw, plain *meter
	layers     []*parts
	buffers    []*bufio.Reader
	share      Share
	growing    bool
	compressed bool
	transcoded bool
}

// Open looks at the start of r and removes any compression. An error in reading r
// is left for Read to return, after the bytes before it.
func Open(r io.Reader) *Reader { return Share{}.Open(r) }

// Open is Open for the member of an archive that has this share.
func (s Share) Open(r io.Reader) *Reader { return open(r, s, false) }

// OpenGrowing is Open for a stream that may pause for long. It goes by what has
// come once there is a whole line, and then never waits for more than is asked.
func OpenGrowing(r io.Reader) *Reader { return open(r, Share{}, true) }

// OpenOnce removes one layer of compression, which r must have.
func OpenOnce(r io.Reader) io.ReadCloser {
	d := &Reader{raw: &meter{r: r}}
	d.push(d.raw)
	d.split().codec = gzipCodec // as after any member, the data says what comes next
	return d
}

func open(r io.Reader, s Share, growing bool) *Reader {
	d := &Reader{raw: &meter{r: r}, share: s, growing: growing}
	d.push(d.raw)
	for c := codecOf(d.Head()); c != nil; c = codecOf(d.Head()) {
		if d.compressed = true; len(d.layers) == maxLayers {
			d.push(&meter{err: errors.New("compressed too many times over")})
			break
		}
		d.split().codec = c
	}
	if s != (Share{}) && !d.compressed {
		d.push(&meter{r: &guarded{guard{raw: d.raw, share: s}, d.Reader}})
	}
	return d
}

// split adds a layer that decompresses what is compressed.
func (d *Reader) split() *parts {
	p := &parts{in: d.Reader, guard: guard{raw: d.raw, share: d.share}}
	d.layers = append(d.layers, p)
	d.push(&meter{r: p})
	return p
}

// buffers saves a directory of small files from allocating some for each.
var buffers = sync.Pool{New: func() any { return bufio.NewReaderSize(nil, HeadSize) }}

func (d *Reader) push(m *meter) {
	d.plain = m
	d.buffer(m)
}

func (d *Reader) buffer(r io.Reader) {
	d.Reader = buffers.Get().(*bufio.Reader)
	d.Reset(r)
	d.buffers = append(d.buffers, d.Reader)
}

// Join also decompresses the members that follow plain text. It is for a log, not
// for a format that holds compressed data of its own.
func (d *Reader) Join() {
	if d.Verbatim() && !d.growing {
		d.split()
	}
}

// Head returns the next bytes without consuming them.
func (d *Reader) Head() []byte {
	for d.growing {
		if head, _ := d.Peek(d.Buffered()); bytes.IndexByte(head, '\n') >= 0 {
			return head
		} else if _, err := d.Peek(len(head) + 1); err != nil {
			break
		}
	}
	head, _ := d.Peek(HeadSize) // a meter repeats its error to the next read
	return head
}

// Transcode makes UTF-8 of text that opens with the byte-order mark of UTF-16.
// Other text is left in place, where it can still be mapped.
func (d *Reader) Transcode() {
	if head := d.Head(); bytes.HasPrefix(head, []byte("\xff\xfe")) || bytes.HasPrefix(head, []byte("\xfe\xff")) {
		d.buffer(transform.NewReader(d.Reader, unicode.BOMOverride(transform.Nop)))
		d.transcoded = true
	}
}

// SkipNULs passes over all but the last of a run of NULs, and returns how many that was.
func (d *Reader) SkipNULs() (skipped int64) {
	for {
		n := NULs(d.Head()) - 1
		if n <= 0 {
			return skipped
		}
		_, _ = d.Discard(n) // cannot fail: the bytes are buffered
		skipped += int64(n)
	}
}

// Verbatim reports whether the text starts as the input's own bytes.
func (d *Reader) Verbatim() bool { return !d.compressed && !d.transcoded }

// Consumed returns how many of the input's own bytes have been read.
func (d *Reader) Consumed() int64 { return d.raw.n }

// Produced returns how many bytes those came to once decompressed.
func (d *Reader) Produced() int64 { return d.plain.n }

// Close gives up the decompressors and buffers. It does not close the input.
func (d *Reader) Close() error {
	for _, layer := range d.layers {
		layer.close()
	}
	for _, b := range d.buffers {
		b.Reset(nil)
		buffers.Put(b)
	}
	d.Reader, d.layers, d.buffers = nil, nil, nil
	return nil
}

// NULs returns the length of the run of NULs that b starts with.
func NULs(b []byte) int {
	var block [256]byte
	rest := b
	for bytes.HasPrefix(rest, block[:]) {
		rest = rest[len(block):]
	}
	return len(b) - len(bytes.TrimLeft(rest, "\x00"))
}

// A meter counts what passes through it, and reads no more after an error.
type meter struct {
	r   io.Reader
	n   int64
	err error
}

func (m *meter) Read(p []byte) (n int, err error) {
	if m.err == nil {
		n, m.err = m.r.Read(p)
		m.n += int64(n)
	}
	return n, m.err
}
