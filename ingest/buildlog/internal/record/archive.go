package record

import (
	"cmp"
	"encoding/binary"
	"io"

	"github.com/klauspost/compress/zstd"
)

const (
	// windowSize keeps three compressors, and the reader later, to a few MiB each.
	windowSize = 1 << 20
	// Package decode takes a file that expands 500 times for a decompression bomb, and
	// a build that repeats one line can do that. So each frame of frameSize bytes is
	// followed by padding, which readers of zstd skip, and none expands over 256 times.
	frameSize = 8 << 20
	padding   = frameSize / 256
	// skippableFrame is the magic number of such padding, from RFC 8878.
	skippableFrame = 0x184D2A50
)

// An archive compresses a log.
type archive struct {
	to      io.Writer
	encoder *zstd.Encoder
	size    int64 // before compression
	err     error
}

func (a *archive) open(to io.Writer) (err error) {
	a.to = to
	a.encoder, err = zstd.NewWriter(to, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1),
		zstd.WithWindowSize(windowSize), zstd.WithZeroFrames(true))
	return err
}

// write keeps its first error for close, so that a full disk does not block the command.
func (a *archive) write(p []byte) {
	for len(p) > 0 && a.err == nil {
		n := min(int64(len(p)), frameSize-a.size%frameSize)
		_, a.err = a.encoder.Write(p[:n])
		if p, a.size = p[n:], a.size+n; a.size%frameSize == 0 {
			a.err = cmp.Or(a.err, a.endFrame())
		}
	}
}

func (a *archive) endFrame() error {
	if err := a.encoder.Close(); err != nil {
		return err
	}
	a.encoder.Reset(a.to)
	header := binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint32(nil, skippableFrame), padding)
	_, err := a.to.Write(append(header, make([]byte, padding)...))
	return err
}

func (a *archive) close() error { return cmp.Or(a.err, a.encoder.Close()) }
