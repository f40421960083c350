package ingest

import (
	"bytes"
	"context"
	"errors"
	"io"

	"github.com/logtriage/logtriage/ingest/internal/decode"
	"github.com/logtriage/logtriage/ingest/internal/parse"
	"github.com/logtriage/logtriage/ingest/internal/window"
)

// maxLine is the longest line, and the longest record of several lines. It leaves
// room for a dumped payload of 16 MiB that a wrapper has escaped twice.
const maxLine = 64 << 20

// A window's padding must be enough for the parser.
const _ = uint(window.Padding - chunkPadding)

// A cutter divides a window into chunks of whole records.
type cutter struct {
	window.Window
	size        int // of an ordinary chunk
	limit       int // of a line
	generalOnly bool
}

// cut returns the next chunk, which may be empty, or reports that it passed over a
// line that is too long. With the last chunk comes the reason why it is the last.
//
// A chunk ends before a line that surely starts a record. If there is none within
// the limit, it ends at the last newline: the search then began at the last sure
// start whatever the chunk size, so the records are the same for every size.
func (c *cutter) cut(ctx context.Context, spare *[]byte) (chunk []byte, tooLong bool, err error) {
	c.skipNULs(ctx)
	for size := min(c.size, c.limit+1); ; size = c.widen(size) {
		text, err := c.Peek(size)
		if err != nil {
			if ctx.Err() != nil && !errors.Is(err, io.EOF) {
				text = wholeLines(text) // the interruption cut the last line, not its writer
			}
			return c.take(len(text), spare), false, err
		}
		lines := wholeLines(text)
		if n := lastRecordStart(lines, c.generalOnly); n > 0 {
			return c.take(n, spare), false, nil
		}
		switch {
		case size <= c.limit:
		case len(lines) > 0:
			return c.take(len(lines), spare), false, nil
		default:
			return nil, true, c.skipLine(ctx)
		}
	}
}

// widen doubles a search, and goes straight to the limit rather than stop just short of it.
func (c *cutter) widen(size int) int {
	if size*2 >= c.limit {
		return c.limit + 1
	}
	return size * 2
}

func (c *cutter) take(n int, spare *[]byte) []byte {
	if n == 0 {
		return nil
	}
	return c.Take(n, spare)
}

// skipNULs shortens a run of NULs, such as the hole that copytruncate leaves, to the one that keeps its line a line.
func (c *cutter) skipNULs(ctx context.Context) {
	for ctx.Err() == nil {
		text, _ := c.Peek(max(c.size, 2)) // the next Peek repeats the error
		n := decode.NULs(text) - 1
		if n <= 0 {
			return
		}
		c.Skip(n)
	}
}

func (c *cutter) skipLine(ctx context.Context) error {
	for ctx.Err() == nil {
		text, err := c.Peek(c.size)
		if i := bytes.IndexByte(text, '\n'); i >= 0 {
			c.Skip(i + 1)
			return nil
		}
		if c.Skip(len(text)); err != nil {
			return err
		}
	}
	return ctx.Err()
}

// wholeLines returns text up to its last newline.
func wholeLines(text []byte) []byte { return text[:parse.LastLine(text)] }

// lastLine returns the last of lines, without its newline, and its offset.
func lastLine(lines []byte) (start int, line []byte) {
	lines = bytes.TrimSuffix(lines, []byte{'\n'})
	start = len(wholeLines(lines))
	return start, lines[start:]
}

func countLines(chunk []byte) int64 { return int64(bytes.Count(chunk, []byte{'\n'})) }
