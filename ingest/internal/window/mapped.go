package window

import (
	"io"
	"os"

	"github.com/edsrzf/mmap-go"
)

// The kernel maps a page's neighbours along with it, some of them in pieces already
// released. After each sweepStep bytes those strays are released too.
const sweepStep = 16 << 20

// Mapped is a window on a mapped file. Reading it faults if the file has shrunk.
type Mapped struct {
	data   mmap.MMap
	offset int
}

// Map maps the first size bytes of f, and opens the window at offset.
func Map(f *os.File, offset, size int64) (*Mapped, error) {
	data, err := mmap.MapRegion(f, int(size), mmap.RDONLY, 0, 0)
	if err != nil {
		return nil, err
	}
	adviseSequential(data)
	return &Mapped{data: data[:size:size], offset: int(offset)}, nil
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

// Take implements Window. Only the file's last piece is copied, for its padding.
func (m *Mapped) Take(n int, spare *[]byte) []byte {
	piece := m.data[m.offset : m.offset+n]
	m.offset += n
	switch {
	case len(m.data)-m.offset >= Padding:
		return piece
	case n > Large:
		return padded(nil, piece)
	}
	*spare = padded(*spare, piece)
	return *spare
}

// Release implements Window: the piece's pages stop counting as resident memory.
func (m *Mapped) Release(piece []byte) {
	if start := len(m.data) - cap(piece); start >= 0 && len(piece) > 0 && &m.data[start] == &piece[0] {
		m.release(start, start+len(piece))
	}
}

func (m *Mapped) release(start, end int) {
	page := os.Getpagesize()
	if from, to := start/page*page, end/page*page; from < to {
		dropPages(m.data[from:to])
	}
	if step := end / sweepStep; step > start/sweepStep && step > 1 {
		dropPages(m.data[max(step-3, 0)*sweepStep : (step-1)*sweepStep])
	}
}

// Close unmaps the file.
func (m *Mapped) Close() error { return m.data.Unmap() }
