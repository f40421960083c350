package parse

import (
	"bytes"

	"github.com/logtriage/logtriage/ingest/internal/stack"
)

// A tail holds the last lines of a text, peeled as they are asked for. They are numbered from the end.
type tail struct {
	p      *Parser
	unread []byte
	read   int
	ring   [stack.Reach + 2]*tailLine
}

type tailLine struct {
	lookahead
	offset int
}

// line returns the line that has i lines after it, or nil if there is none.
func (t *tail) line(i int) *tailLine {
	for ; t.read <= i; t.read++ {
		if len(t.unread) == 0 {
			return nil
		}
		slot := &t.ring[t.read%len(t.ring)]
		if *slot == nil {
			*slot = new(tailLine)
		}
		l, text := *slot, t.unread[:len(t.unread)-1]
		l.offset = LastLine(text)
		t.unread = t.unread[:l.offset]
		text, _ = cutLine(text[l.offset:])
		t.p.peel(t.p.arena.Line(text), &l.piece, &l.doc)
	}
	return t.ring[i%len(t.ring)]
}

// LastLine returns the offset after the last newline in text, or 0. It searches
// forwards in blocks from the end, which is far quicker than searching backwards.
func LastLine(text []byte) int {
	for end, size := len(text), 256; end > 0; end, size = end-size, 2*size {
		from := max(end-size, 0)
		at := from
		for n := bytes.IndexByte(text[at:end], '\n'); n >= 0; n = bytes.IndexByte(text[at:end], '\n') {
			at += n + 1
		}
		if at > from {
			return at
		}
	}
	return 0
}

// LastStart returns the offset of the last of lines that starts a record, and
// that no earlier record goes on past, whatever comes after them; or else 0. The
// lines start with a record, end in a newline and need no padding. It ends the chunk in hand.
func (p *Parser) LastStart(lines []byte) int {
	p.arena.Reset()
	if p.tail == nil {
		p.tail = &tail{p: p}
	}
	t := p.tail
	t.unread, t.read = lines, 0
	if len(lines) == 0 || bytes.IndexByte(lines, '\n') == len(lines)-1 {
		return 0
	}
	for i, open := 0, t.lastOpen(); t.line(i+1) != nil; i++ {
		if open = max(open, t.link(i)); open <= i {
			return t.line(i).offset
		}
	}
	return 0
}

// lastOpen returns the earliest line from which a record could go on to a line that is yet to come.
func (t *tail) lastOpen() (open int) {
	for i := 0; i <= maxGap; i++ {
		l := t.line(i)
		if l == nil || !l.hasSource() {
			break
		}
		latest := true
		for later := i - 1; later >= 0 && latest; later-- {
			latest = !t.line(later).sameSource(&l.piece)
		}
		if latest {
			open = i
		}
	}
	return open
}

// link returns the earlier line from which a walk could step to line i, or 0.
func (t *tail) link(i int) int {
	l, before := &t.line(i).piece, i+1
	for ; !t.line(before).sameSource(l); before++ {
		if !l.hasSource() || !t.line(before).hasSource() || before-i > maxGap || t.line(before+1) == nil {
			return 0
		}
	}
	previous := &t.line(before).piece
	if previous.partial {
		return before
	}
	if !previous.isText() || !l.isText() {
		return 0
	}
	line := t.p.lineOf(l)
	if line.Follows(t.p.lineOf(previous)) {
		return before
	}
	for j := before; j-i <= stack.Reach && t.line(j) != nil; j++ {
		if above := &t.line(j).piece; above.isText() && above.sameSource(l) && t.p.lineOf(above).Reaches(line, j-i) {
			return before
		}
	}
	return 0
}
