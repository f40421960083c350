package decode

import (
	"bufio"
	"bytes"
	"compress/bzip2"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"
	"github.com/ulikunitz/xz"
	"github.com/ulikunitz/xz/lzma"
)

// maxWindow is the most history that the zstd command accepts by default, and twice that of xz -9.
const maxWindow = 128 << 20

// ErrCutOff is among the errors of compressed data that ends too soon.
var ErrCutOff = errors.New("cut off")

type codec struct {
	name    string
	magic   string
	confirm func(rest []byte) bool // what follows the magic, if that is not enough
	open    func(*bufio.Reader) (r io.Reader, release func(), err error)
}

// magicSize is how many bytes it takes to tell any codec.
const magicSize = 10

var codecs = [...]codec{
	{"gzip", "\x1f\x8b\x08", nil, openGzip},
	{"zstd", "\x28\xb5\x2f\xfd", nil, openZstd},
	{"xz", "\xfd7zXZ\x00", nil, openXZ},
	{"bzip2", "BZh", opensBzip2Block, openBzip2},
	{"lz4", "\x04\x22\x4d\x18", nil, openLZ4},
	{"lz4", "\x02\x21\x4c\x18", nil, openLZ4},
}

var gzipCodec, zstdCodec = &codecs[0], &codecs[1]

func (c *codec) matches(head []byte) bool {
	rest, ok := bytes.CutPrefix(head, []byte(c.magic))
	return ok && (c.confirm == nil || c.confirm(rest))
}

func codecOf(head []byte) *codec {
	for i := range codecs {
		if codecs[i].matches(head) {
			return &codecs[i]
		}
	}
	if len(head) >= 4 && head[0]&0xf0 == 0x50 && string(head[1:4]) == "\x2a\x4d\x18" {
		return zstdCodec // the skippable frame that pzstd puts first
	}
	return nil
}

// Compressed reports whether head is the start of compressed data.
func Compressed(head []byte) bool { return codecOf(head) != nil }

// opensBzip2Block reports whether a block size is followed by a block, or by the end of an empty file.
func opensBzip2Block(rest []byte) bool {
	return len(rest) > 6 && (string(rest[1:7]) == "1AY&SY" || string(rest[1:7]) == "\x17\x72\x45\x38\x50\x90")
}

// These save a directory of small files from allocating a decoder's history for each.
var gzipDecoders, zstdDecoders sync.Pool

// openGzip reads one member, and not a byte past it.
func openGzip(r *bufio.Reader) (io.Reader, func(), error) {
	z, ok := gzipDecoders.Get().(*gzip.Reader)
	if !ok {
		z = new(gzip.Reader)
	}
	err := z.Reset(r)
	z.Multistream(false)
	return z, func() { gzipDecoders.Put(z) }, err
}

func openZstd(r *bufio.Reader) (io.Reader, func(), error) {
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

func openXZ(r *bufio.Reader) (io.Reader, func(), error) {
	z, err := xz.ReaderConfig{DictCap: maxWindow}.NewReader(bufio.NewReader(&xzEnd{r: r}))
	return z, func() {}, err
}

// xzEnd fails where xz data ends without a footer, which the decoder allows between blocks.
type xzEnd struct {
	r    io.Reader
	last uint16 // the last two bytes before any padding
}

func (x *xzEnd) Read(p []byte) (int, error) {
	n, err := x.r.Read(p)
	data := bytes.TrimRight(p[:n], "\x00")
	for _, c := range data[max(len(data)-2, 0):] {
		x.last = x.last<<8 | uint16(c)
	}
	if errors.Is(err, io.EOF) && x.last != 'Y'<<8|'Z' {
		err = io.ErrUnexpectedEOF
	}
	return n, err
}

func openBzip2(r *bufio.Reader) (io.Reader, func(), error) { return bzip2.NewReader(r), func() {}, nil }

func openLZ4(r *bufio.Reader) (io.Reader, func(), error) { return lz4.NewReader(r), func() {}, nil }

// explain says what is wrong with compressed data in a user's words.
func (c *codec) explain(err error) error {
	if _, large := errors.AsType[*lzma.ErrDictSize](err); large {
		return fmt.Errorf("the xz dictionary is over %d MiB: decompress it into a pipe with xz -dc", maxWindow>>20)
	}
	switch {
	case errors.Is(err, ErrEndless) || errors.Is(err, ErrCutOff):
		return err
	case errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF):
		return fmt.Errorf("the %s data is %w", c.name, ErrCutOff)
	case errors.Is(err, zstd.ErrWindowSizeExceeded) || errors.Is(err, zstd.ErrDecoderSizeExceeded):
		return fmt.Errorf("the zstd window is over %d MiB: decompress it into a pipe with zstd -dc --long=31", maxWindow>>20)
	}
	return fmt.Errorf("the %s data is damaged: %w", c.name, err)
}
