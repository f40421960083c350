package window

import (
	"io"
	"os"
	"slices"

	"github.com/edsrzf/mmap-go"
)

// Pages that were read are released a step at a time, as that stops every core. The kernel maps
// a page's neighbours along with it, so the step before is released again.
const releaseStep = 4 << 20

// Mapped is a window on a mapped file, which finds where to cut without reading
// what lies between. Reading what Peek returns faults if the file has shrunk.
type Mapped struct {
	data   mmap.MMap
	file   *os.File
	offset int
	large  []byte // lent for one large piece at a time
}

// Map maps the first size bytes of f, and opens the window at offset.
func Map(f *os.File, offset, size int64) (*Mapped, error) {
	data, err := mmap.MapRegion(f, int(size), mmap.RDONLY, 0, 0)
	if err != nil {
		return nil, err
	}
	return &Mapped{data: data[:size:size], file: f, offset: int(offset)}, nil
}

// Offset returns where in the file the window stands.
func (m *Mapped) Offset() int64 { return int64(m.offset) }

// Peek implements Window.
func (m *Mapped) Peek(n int) ([]byte, error) {
	if rest := m.data[m.offset:]; len(rest) < n {
		return rest, io.EOF
	}
	return m.data[m.offset : m.offset+n], nil
}

// Skip implements Window.
func (m *Mapped) Skip(n int) {
	m.release(m.offset, m.offset+n)
	m.offset += n
}

// Take implements Window. The piece lies in the mapping, and is only for Load.
func (m *Mapped) Take(n int, _ *[]byte) []byte {
	m.offset += n
	return m.data[m.offset-n : m.offset]
}

// Load implements Window. It reads the piece from the file, as a mapping's bytes
// could change under a parser that has checked them.
func (m *Mapped) Load(piece []byte, spare *[]byte) ([]byte, error) {
	start, n := len(m.data)-cap(piece), len(piece)
	m.release(start, start+n)
	if n > Large {
		spare = &m.large
	}
	*spare = slices.Grow((*spare)[:0], n+1+Padding)[:n]
	if _, err := m.file.ReadAt(*spare, int64(start)); err != nil {
		return nil, err
	}
	return terminated(*spare), nil
}

func (m *Mapped) release(start, end int) {
	if from, to := start/releaseStep, end/releaseStep; from < to {
		dropPages(m.data[max(from-1, 0)*releaseStep : to*releaseStep])
	}
}

// Close unmaps the file.
func (m *Mapped) Close() error { return m.data.Unmap() }
