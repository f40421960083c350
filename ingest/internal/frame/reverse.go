package frame

import (
	"bytes"
	"time"

	"github.com/logtriage/logtriage/ingest/internal/parse"
	"github.com/logtriage/logtriage/ingest/internal/stamp"
)

const (
	// A block of lines ends at the first pause after minBlockBytes, and at twice that size if there is none.
	minBlockBytes = 256 << 10
	// The lines of one trace are stamped closer together than this.
	pause = int64(10 * time.Millisecond)
)

// A reverser reads a log that is newest first, and turns round each block of it that may hold a stack trace.
type reverser struct {
	block     []byte
	originals []int64
	last      int64 // the time of the block's last line, once it is large enough to end
}

func newestFirst(lines []byte) bool {
	return ask(func(p *parse.Parser) bool { return p.NewestFirst(lines) })
}

func (v *reverser) step(r *Reader) bool {
	line, number := r.readLine()
	if number == 0 {
		v.flush(r)
		return false
	}
	if len(v.block) >= minBlockBytes {
		t := int64(stamp.None)
		if len(line) < minBlockBytes {
			t = ask(func(p *parse.Parser) int64 { t, _ := p.TimeOf(line); return t })
		}
		if t != stamp.None && v.last != 0 && max(t-v.last, v.last-t) > pause || len(v.block) >= 2*minBlockBytes {
			v.flush(r)
		} else if t != stamp.None {
			v.last = t
		}
	}
	v.block, v.originals = append(append(v.block, line...), '\n'), append(v.originals, r.inner.Take(1).Original(number))
	return true
}

func (v *reverser) flush(r *Reader) {
	if parse.MayHoldTrace(v.block) && len(v.block) < maxRecordBytes {
		p := parsers.Get().(*parse.Parser)
		defer parsers.Put(p)
		for i, line := range p.Reversed(v.block) {
			r.emit(line[:len(line)-1], v.originals[i])
		}
	} else {
		i := 0
		for line := range bytes.Lines(v.block) {
			r.emit(line[:len(line)-1], v.originals[i])
			i++
		}
	}
	v.block, v.originals, v.last = v.block[:0], v.originals[:0], 0
}
