package decode

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
)

// A decompression counts as endless once it passes either size while expanding more than maxRatio times.
const (
	// Logs compress 5 to 50 times, and one line in a tight loop a few hundred; gzip cannot pass 1,032.
	maxRatio = 500
	// Up to these, which take seconds to read, any ratio is allowed.
	freeBytes = 2 << 30
	freeLines = 20_000_000
	// The guard looks only at multiples of this, so that where it stops does not depend on the size of reads.
	guardStep = 1 << 20
)

// maxWindow is the most history that the zstd command accepts by default.
const maxWindow = 128 << 20

var errEndless = fmt.Errorf("it expands more than %d times, past %d GiB or %d million lines: "+
	"if it is a real log, decompress it into a pipe", maxRatio, freeBytes>>30, freeLines/1_000_000)

type codec struct {
	name    string
	matches func(head []byte) bool
	open    func(io.Reader) (r io.Reader, release func(), err error)
}

var codecs = [...]codec{
	{"gzip", isGzip, openGzip},
	{"zstd", isZstd, openZstd},
}

func codecOf(head []byte) *codec {
	for i := range codecs {
		if codecs[i].matches(head) {
			return &codecs[i]
		}
	}
	return nil
}

func isGzip(head []byte) bool { return bytes.HasPrefix(head, []byte("\x1f\x8b")) }

// isZstd also knows the skippable frame that pzstd puts first.
func isZstd(head []byte) bool {
	return bytes.HasPrefix(head, []byte("\x28\xb5\x2f\xfd")) ||
		len(head) >= 4 && head[0]&0xf0 == 0x50 && string(head[1:4]) == "\x2a\x4d\x18"
}

func openGzip(r io.Reader) (io.Reader, func(), error) {
	z, err := gzip.NewReader(r)
	return z, func() {}, err
}

// zstdDecoders saves a directory of small files from allocating megabytes of history for each.
var zstdDecoders sync.Pool

func openZstd(r io.Reader) (io.Reader, func(), error) {
	z, ok := zstdDecoders.Get().(*zstd.Decoder)
	if !ok {
		// With a concurrency of one a decoder starts no goroutine, and so needs no Close.
		var err error
		z, err = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderLowmem(false), zstd.WithDecoderMaxMemory(maxWindow))
		if err != nil {
			return nil, func() {}, err
		}
	}
	return z, func() { zstdDecoders.Put(z) }, z.Reset(r)
}

// unpack returns the decompressed bytes of r, whose errors say what is wrong in a user's words.
func (c *codec) unpack(r io.Reader) (unpacked io.Reader, release func()) {
	z, release, err := c.open(r)
	return explained{c, &meter{r: z, err: err}}, release
}

type explained struct {
	codec *codec
	r     io.Reader
}

func (e explained) Read(p []byte) (int, error) {
	n, err := e.r.Read(p)
	switch {
	case err == nil || errors.Is(err, io.EOF) || errors.Is(err, errEndless):
	case errors.Is(err, io.ErrUnexpectedEOF):
		err = fmt.Errorf("the %s data is cut off", e.codec.name)
	case errors.Is(err, zstd.ErrWindowSizeExceeded) || errors.Is(err, zstd.ErrDecoderSizeExceeded):
		err = fmt.Errorf("the zstd window is over %d MiB: decompress it into a pipe with zstd -dc --long=31", maxWindow>>20)
	default:
		err = fmt.Errorf("the %s data is damaged: %w", e.codec.name, err)
	}
	return n, err
}

// A guard stops a decompression that seems to have no end.
type guard struct {
	r            io.Reader
	raw          *meter
	bytes, lines int64
}

func (g *guard) Read(p []byte) (int, error) {
	past := g.bytes % guardStep
	if past == 0 && (g.bytes > freeBytes || g.lines > freeLines) && g.bytes > g.raw.n*maxRatio {
		return 0, errEndless
	}
	n, err := g.r.Read(p[:min(int64(len(p)), guardStep-past)])
	g.bytes += int64(n)
	g.lines += int64(bytes.Count(p[:n], []byte{'\n'}))
	return n, err
}
