package ingest

import (
	"context"
	"errors"
	"io"
	"math"
	"os"
	"sync"

	"github.com/logtriage/logtriage/ingest/internal/decode"
	"github.com/logtriage/logtriage/ingest/internal/frame"
	"github.com/logtriage/logtriage/ingest/internal/window"
	"github.com/logtriage/logtriage/ingest/source"
)

var errFault = errors.New("part of the file could not be read")

// A chunk is a run of whole records, and its place in its log.
type chunk struct {
	name          string
	writer        *writer
	text          []byte
	tooLong       bool // stands for one line that was passed over
	lines         frame.LineMap
	before, after *seam

	from   window.Window
	offset int64 // in a mapped file
	lent   bool  // the chunk's feed stays locked until the chunk is released
}

// count returns the number of lines in the chunk.
func (c *chunk) count() int64 {
	if c.tooLong {
		return 1
	}
	return countLines(c.text)
}

// A feed hands out one log's chunks during one read. The worker that asks for a
// chunk does the reading or decompressing, so a stream needs no goroutine of its own.
type feed struct {
	read *read
	log  *log

	workers int // guarded by read.mu

	mu       sync.Mutex
	end      error // why there are no more chunks: io.EOF if all is well
	raw      io.ReadCloser
	text     *decode.Reader
	origin   int64          // where in the file text starts
	mapped   *window.Mapped // nil for a stream
	framer   *frame.Reader  // nil for one record a line
	cutter   *cutter        // nil unless the stream is a finished log
	seam     *seam          // nil unless the stream is a log
	head     uint64
	lines    int64 // in the chunks released; guarded by read.mu
	reported int64 // to Options.Progress
}

// next returns the next chunk, which must be released, or nil at the end.
func (f *feed) next(spare *[]byte) (c *chunk) {
	f.mu.Lock()
	going := f.end == nil
	defer func() {
		if cause := recover(); cause != nil {
			if _, fault := cause.(interface{ Addr() uintptr }); !fault || f.mapped == nil {
				panic(cause)
			}
			f.end = errFault
		}
		if going && f.end != nil {
			f.read.passOn(f.log)
		}
		if c == nil || !c.lent {
			f.mu.Unlock()
		}
	}()
	if f.end == nil && f.cutter == nil {
		f.end = f.open()
	}
	if f.end != nil {
		return nil
	}
	text, tooLong, err := f.cutter.cut(f.read.ctx, spare)
	c, f.end = f.chunk(text, tooLong), err
	consumed, _ := f.position()
	c.from, c.offset, c.lent = f.cutter.Window, consumed-int64(len(text)), len(text) > window.Large
	f.reportProgress()
	return c
}

// chunk makes the next chunk of text.
func (f *feed) chunk(text []byte, tooLong bool) *chunk {
	c := &chunk{name: f.log.Name, writer: f.log.writer.Load(), text: text, tooLong: tooLong, before: f.seam, after: newSeam()}
	f.seam = c.after
	if f.framer != nil {
		c.lines = f.framer.Take(c.count())
	}
	return c
}

// release ends the use of a chunk of so many lines.
func (f *feed) release(c *chunk, lines int64) {
	if c.lent {
		f.mu.Unlock()
	}
	f.read.mu.Lock()
	defer f.read.mu.Unlock()
	f.lines += lines
}

// restart reads a mapped file as a stream from c on. That decompresses what c
// holds, or reports why c could not be loaded.
func (f *feed) restart(c *chunk) {
	f.mu.Lock()
	defer f.mu.Unlock()
	file, size := f.disk()
	_ = f.text.Close() // cannot fail
	f.text, f.origin = decode.Open(io.NewSectionReader(file, c.offset, size-c.offset)), c.offset
	f.text.Join()
	f.cutter.Window, f.seam, f.end = window.Stream(f.text), c.before, nil
}

// disk returns the file that the stream is the start of, or a negative size.
func (f *feed) disk() (file *os.File, size int64) {
	if disk, ok := f.raw.(source.Disk); ok {
		return disk.File()
	}
	return nil, -1
}

// open finds out what the stream holds. It returns io.EOF for a snapshot or an archive that was taken in.
func (f *feed) open() (err error) {
	defer f.read.doneOpening(f)
	l, in := f.log, f.read.in
	if f.raw, err = l.Open(f.read.ctx); err != nil {
		return err
	}
	raw := &recorder{r: f.raw, done: l.Repeatable || l.spooled}
	defer raw.forget()
	var copied *spool
	if !raw.done {
		l.spooled, l.Open = true, func(context.Context) (io.ReadCloser, error) { return nil, errors.New("a pipe cannot be read twice") }
		if in.reread {
			copied = in.spools.create()
			raw.r, l.Open = io.TeeReader(f.raw, copied), copied.open
		}
	}
	f.text = l.share.Open(raw)
	hole, err := f.startText()
	switch {
	case errors.Is(err, errSnapshot):
		return f.read.takeSnapshot(f)
	case errors.Is(err, errArchive) && copied != nil:
		_, err = io.Copy(io.Discard, raw.r)
		return f.read.takeArchive(l, copied, err)
	case errors.Is(err, errArchive):
		copied = in.spools.create()
		return f.read.takeArchive(l, copied, raw.keep(copied, math.MaxInt64-1))
	case err == nil:
		f.cutter = &cutter{f.openWindow(hole), f.read.opts.ChunkSize, f.read.lineLimit, f.read.opts.GeneralOnly}
	}
	return err
}

// startText readies f.text to be cut into chunks, if it is a log.
func (f *feed) startText() (hole int64, err error) {
	if hole, err = asText(f.text); err != nil {
		return 0, err
	}
	if f.log.start != nil {
		f.head = f.log.start.head
	} else {
		f.head = hashHead(f.text.Head())
	}
	if frame.Needed(f.text.Head()) {
		f.framer = frame.NewReader(f.text.Reader)
	}
	f.seam = firstSeam()
	return hole, nil
}

// framed returns the text, with each record starting a line.
func (f *feed) framed() io.Reader {
	if f.framer != nil {
		return f.framer
	}
	return f.text
}

// openWindow picks the way to read the text, which starts at offset.
func (f *feed) openWindow(offset int64) window.Window {
	// Mapping lets several workers read at once, which a file of one chunk has no use for.
	opts := f.read.opts
	if file, size := f.disk(); !opts.NoMmap && f.framer == nil && f.text.Verbatim() && size > int64(opts.ChunkSize) {
		// Some file systems cannot map, and an address space may be capped.
		if mapped, err := window.Map(file, offset, size); err == nil {
			f.mapped = mapped
			return mapped
		}
	}
	return window.Stream(f.framed())
}

// position returns how far the read has come, in the stream's own bytes and in decompressed ones.
func (f *feed) position() (consumed, produced int64) {
	if f.mapped != nil && f.cutter.Window == window.Window(f.mapped) {
		return f.mapped.Offset(), f.mapped.Offset()
	}
	return f.origin + f.text.Consumed(), f.origin + f.text.Produced()
}

func (f *feed) reportProgress() {
	if consumed, _ := f.position(); consumed > f.reported {
		f.read.advance(consumed - f.reported)
		f.reported = consumed
	}
}

// close is called by the last worker to leave. It returns the log's part of the totals.
func (f *feed) close() (stats Stats) {
	err := f.end
	if errors.Is(err, io.EOF) || f.read.ctx.Err() != nil && errors.Is(err, f.read.ctx.Err()) {
		err = nil
	}
	if f.text != nil {
		f.reportProgress()
		if _, produced := f.position(); f.seam != nil {
			stats = Stats{Files: 1, Bytes: produced, Lines: f.lines, Sources: []SourceRead{{f.log.Name, produced, f.head}}}
		}
		if f.framer != nil {
			stats.Lines = f.framer.Lines()
		}
		// Nothing was written, and nothing more is read.
		if f.mapped != nil && f.cutter.Window != window.Window(f.mapped) {
			_ = f.mapped.Close()
		}
		if f.cutter != nil {
			_ = f.cutter.Close()
		}
		_ = f.text.Close()
		if changed := f.raw.Close(); changed != nil {
			err = changed
		}
	}
	if err != nil {
		stats.Problems = []Problem{problem(f.log.Name, err)}
	}
	return stats
}
