package show

import (
	"bufio"
	"cmp"
	"container/heap"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/klauspost/compress/s2"
)

const (
	// sortMemory holds the whole of most logs, and makes some 50 runs of a gigabyte.
	sortMemory = 32 << 20
	// runBlock is what each run takes of memory while the runs are merged, a few times over.
	runBlock = 32 << 10
)

// A sorter puts items in order of time, and of arrival within one time. What does
// not fit in its memory goes to a private temporary file, in sorted runs. It must be closed.
type sorter struct {
	memory int
	// keep, unless it is 0, says that only so many items are wanted: the first, or the last if fromEnd.
	keep    int
	fromEnd bool

	total, dropped int64
	data           []byte
	items          []item

	disk    *os.File
	removed bool
	runEnds []int64
}

// An item is data[from:to].
type item struct {
	time     int64
	from, to int
}

func (s *sorter) add(time int64, data []byte) error {
	s.total++
	s.items = append(s.items, item{time, len(s.data), len(s.data) + len(data)})
	if s.data = append(s.data, data...); len(s.data) < s.memory {
		return nil
	}
	if err := s.spill(); err != nil {
		return fmt.Errorf("cannot sort the records in a temporary file (TMPDIR says where): %w", err)
	}
	return nil
}

// sorted returns the items in memory that can be wanted.
func (s *sorter) sorted() []item {
	slices.SortFunc(s.items, func(a, b item) int { return cmp.Or(cmp.Compare(a.time, b.time), a.from-b.from) })
	extra := len(s.items) - s.keep
	switch {
	case s.keep == 0 || extra <= 0:
		return s.items
	case s.fromEnd:
		s.dropped += int64(extra)
		return s.items[extra:]
	}
	return s.items[:s.keep]
}

func (s *sorter) spill() (err error) {
	if s.disk == nil {
		if s.disk, err = os.CreateTemp("", "logtriage-sort-"); err != nil {
			return err
		}
		// Where an open file can be removed, not even a crash leaves it behind.
		s.removed = os.Remove(s.disk.Name()) == nil
	}
	w := s2.NewWriter(s.disk, s2.WriterBlockSize(runBlock), s2.WriterConcurrency(1))
	var entry []byte
	for _, it := range s.sorted() {
		entry = binary.AppendUvarint(binary.AppendVarint(entry[:0], it.time), uint64(it.to-it.from))
		entry = append(entry, s.data[it.from:it.to]...)
		if _, err := w.Write(entry); err != nil {
			return err
		}
	}
	if err := w.Close(); err != nil {
		return err
	}
	end, err := s.disk.Seek(0, io.SeekCurrent)
	s.runEnds, s.data, s.items = append(s.runEnds, end), s.data[:0], s.items[:0]
	return err
}

// each visits the items numbered from up to to. Their data is valid until visit returns.
func (s *sorter) each(from, to int64, visit func(data []byte) error) error {
	var (
		runs  runHeap
		start int64
	)
	for _, end := range s.runEnds {
		runs = append(runs, &run{start: start, next: readRun(io.NewSectionReader(s.disk, start, end-start))})
		start = end
	}
	if rest := s.sorted(); len(rest) > 0 {
		runs = append(runs, &run{start: start, next: func(r *run) error {
			if len(rest) == 0 {
				return io.EOF
			}
			r.time, r.data, rest = rest[0].time, s.data[rest[0].from:rest[0].to], rest[1:]
			return nil
		}})
	}
	for _, r := range runs {
		if err := r.next(r); err != nil {
			return err
		}
	}
	heap.Init(&runs)
	for n := s.dropped; n < to && len(runs) > 0; n++ {
		if n >= from {
			if err := visit(runs[0].data); err != nil {
				return err
			}
		}
		switch err := runs[0].next(runs[0]); {
		case errors.Is(err, io.EOF):
			heap.Pop(&runs)
		case err != nil:
			return err
		default:
			heap.Fix(&runs, 0)
		}
	}
	return nil
}

func (s *sorter) close() {
	if s.disk == nil {
		return
	}
	if _ = s.disk.Close(); !s.removed {
		_ = os.Remove(s.disk.Name()) // one that stays behind changes no result
	}
}

// A run is sorted items, and the one that is next.
type run struct {
	start int64 // orders the runs as they were made
	time  int64
	data  []byte
	next  func(*run) error // io.EOF at the end
}

func readRun(compressed io.Reader) func(*run) error {
	in := bufio.NewReader(s2.NewReader(compressed, s2.ReaderMaxBlockSize(runBlock)))
	return func(r *run) (err error) {
		if r.time, err = binary.ReadVarint(in); err != nil {
			return err
		}
		size, err := binary.ReadUvarint(in)
		if err == nil {
			r.data = slices.Grow(r.data[:0], int(size))[:size]
			_, err = io.ReadFull(in, r.data)
		}
		return err
	}
}

type runHeap []*run

func (h runHeap) Len() int      { return len(h) }
func (h runHeap) Swap(i, j int) { h[i], h[j] = h[j], h[i] }
func (h *runHeap) Push(r any)   { *h = append(*h, r.(*run)) }

func (h runHeap) Less(i, j int) bool {
	return cmp.Or(cmp.Compare(h[i].time, h[j].time), cmp.Compare(h[i].start, h[j].start)) < 0
}

func (h *runHeap) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}
