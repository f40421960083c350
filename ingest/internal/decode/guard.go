package decode

import (
	"bytes"
	"fmt"
	"io"
)

// A decompression counts as endless once it passes either size while expanding more than maxRatio times.
const (
	// Logs compress 5 to 50 times, and one line in a tight loop a few hundred; gzip cannot pass 1,032.
	maxRatio = 500
	// Up to these, which take seconds to read, any ratio is allowed.
	freeBytes = 2 << 30
	freeLines = 20_000_000
	// The guard looks only at multiples of this, so that where it stops does not depend on the size of reads.
	guardStep = 128 << 10
)

// ErrEndless ends a decompression that has passed the limits.
var ErrEndless = fmt.Errorf("it expands more than %d times, past %d GiB or %d million lines: "+
	"if it is a real log, decompress it into a pipe", maxRatio, freeBytes>>30, freeLines/1_000_000)

// A Share is the part of an archive's allowance that one member may use, so that
// many members together can expand no further than one file. The zero Share is
// that of a file in no archive.
type Share struct {
	Archive  int64 // the size of the outermost archive
	Fraction float64
}

// A guard stops a decompression that seems to have no end.
type guard struct {
	raw          *meter
	share        Share
	bytes, lines int64
}

func (g *guard) endless() bool {
	packed, fraction := g.raw.n, 1.0
	if g.share != (Share{}) {
		packed, fraction = g.share.Archive, g.share.Fraction
	}
	past := func(n, limit int64) bool { return float64(n) > float64(limit)*fraction }
	return (past(g.bytes, freeBytes) || past(g.lines, freeLines)) && past(g.bytes, packed*maxRatio)
}

func (g *guard) read(r io.Reader, p []byte) (int, error) {
	past := g.bytes % guardStep
	if past == 0 && g.endless() {
		return 0, ErrEndless
	}
	n, err := r.Read(p[:min(int64(len(p)), guardStep-past)])
	g.bytes += int64(n)
	g.lines += int64(bytes.Count(p[:n], []byte{'\n'}))
	return n, err
}

type guarded struct {
	guard
	r io.Reader
}

func (g *guarded) Read(p []byte) (int, error) { return g.read(g.r, p) }
