package ingest

import (
	"bytes"
	"errors"
	"io"
	"sync"

	"github.com/logtriage/logtriage/ingest/internal/decode"
	"github.com/logtriage/logtriage/ingest/internal/frame"
	"github.com/logtriage/logtriage/ingest/internal/window"
)

var errNeedsRecords = errors.New("a snapshot holds counts, and this needs the raw records")

// A chunk is a run of whole records, and its place in its file.
type chunk struct {
	file          *file
	text          []byte
	tooLong       bool // stands for one line that was passed over
	lines         frame.LineMap
	before, after *seam
}

// lent reports whether the chunk's feed stays locked until the chunk is released.
func (c *chunk) lent() bool { return len(c.text) > window.Large }

// A feed hands out one file's chunks during one read. The worker that asks for a
// chunk does the reading or decompressing, so a stream needs no goroutine of its own.
type feed struct {
	read *read
	file *file

	workers int // guarded by read.mu

	mu       sync.Mutex
	end      error // why there are no more chunks: io.EOF if all is well
	raw      opened
	text     *decode.Reader
	mapped   *window.Mapped // nil for a stream
	framer   *frame.Reader  // nil for one record a line
	cutter   *cutter        // nil unless the file is a log
	seam     *seam
	head     uint64
	lines    int64 // in the chunks released; guarded by read.mu
	reported int64 // to Options.Progress
}

// next returns the next chunk, which must be released, or nil at the end.
func (f *feed) next(spare *[]byte) (c *chunk) {
	f.mu.Lock()
	defer func() {
		if c == nil || !c.lent() {
			f.mu.Unlock()
		}
	}()
	if f.end == nil && f.cutter == nil {
		f.end = f.open()
	}
	if f.end != nil {
		return nil
	}
	f.end = errTruncated // stands if cutting faults
	text, tooLong, err := f.cutter.cut(f.read.ctx, spare)
	f.end = err
	c = &chunk{file: f.file, text: text, tooLong: tooLong, before: f.seam, after: newSeam()}
	f.seam = c.after
	if f.framer != nil {
		c.lines = f.framer.Take(c.count())
	}
	f.reportProgress()
	return c
}

// count returns the number of lines in the chunk.
func (c *chunk) count() int64 {
	if c.tooLong {
		return 1
	}
	return countLines(c.text)
}

// release ends the use of a chunk of so many lines.
func (f *feed) release(c *chunk, lines int64) {
	f.cutter.Release(c.text)
	if c.lent() {
		f.mu.Unlock()
	}
	f.read.mu.Lock()
	defer f.read.mu.Unlock()
	f.lines += lines
}

// fail ends the feed early.
func (f *feed) fail(err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.end = err
}

// open finds out what the file holds. It returns io.EOF for a snapshot that was taken in.
func (f *feed) open() error {
	defer f.read.doneOpening(f)
	raw, err := f.file.open(f.read.ctx)
	if err != nil {
		return err
	}
	f.raw, f.text = raw, decode.Open(raw)
	if bytes.HasPrefix(f.text.Head(), []byte(SnapshotMagic)) {
		return f.read.takeSnapshot(f)
	}
	f.text.Transcode()
	hole := f.text.SkipNULs()
	if err := decode.CheckText(f.text.Head()); err != nil {
		return err
	}
	f.head = hashHead(f.text.Head())
	f.cutter = &cutter{f.openWindow(hole), f.read.opts.ChunkSize, f.read.lineLimit}
	f.seam = firstSeam()
	return nil
}

// openWindow picks the way to read the text, which starts at offset.
func (f *feed) openWindow(offset int64) window.Window {
	if frame.Needed(f.text.Head()) {
		f.framer = frame.NewReader(f.text.Reader)
		return window.Stream(f.framer)
	}
	// A file of one chunk would be copied out of its mapping anyway, for the padding.
	opts := f.read.opts
	if !opts.NoMmap && f.raw.disk != nil && f.text.Verbatim() && f.raw.size > int64(opts.ChunkSize) {
		// Some file systems cannot map, and an address space may be capped.
		if mapped, err := window.Map(f.raw.disk, offset, f.raw.size); err == nil {
			f.mapped = mapped
			return mapped
		}
	}
	return window.Stream(f.text)
}

// position returns how far the read has come, in the file's own bytes and in decompressed ones.
func (f *feed) position() (consumed, produced int64) {
	if f.mapped != nil {
		return f.mapped.Offset(), f.mapped.Offset()
	}
	return f.text.Consumed(), f.text.Produced()
}

func (f *feed) reportProgress() {
	consumed, _ := f.position()
	f.read.advance(consumed - f.reported)
	f.reported = consumed
}

// close is called by the last worker to leave. It returns the file's part of the totals.
func (f *feed) close() (stats Stats) {
	err := f.end
	if errors.Is(err, io.EOF) || f.read.ctx.Err() != nil && f.cutOff() {
		err = nil
	}
	if f.text != nil {
		f.reportProgress()
		consumed, produced := f.position()
		if f.cutter != nil {
			stats = Stats{Files: 1, Bytes: produced, Lines: f.lines, Sources: []SourceRead{{f.file.Name, produced, f.head}}}
			_ = f.cutter.Close() // nothing was written, and nothing more is read
		}
		if f.framer != nil {
			stats.Lines = f.framer.Lines()
		}
		_ = f.text.Close() // cannot fail
		if changed := f.raw.close(consumed); changed != nil {
			err = changed
		}
	}
	if err != nil {
		stats.Problems = []Problem{problem(f.file.Name, err)}
	}
	return stats
}

// cutOff reports whether the feed ended only because the read did.
func (f *feed) cutOff() bool { return errors.Is(f.end, f.read.ctx.Err()) }
