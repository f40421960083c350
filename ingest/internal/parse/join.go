package parse

import (
	"bytes"
	"slices"
	"time"

	"github.com/logtriage/logtriage/ingest/internal/grade"
	"github.com/logtriage/logtriage/ingest/internal/layout"
	"github.com/logtriage/logtriage/ingest/internal/plain"
	"github.com/logtriage/logtriage/ingest/internal/role"
	"github.com/logtriage/logtriage/ingest/internal/stack"
	"github.com/logtriage/logtriage/ingest/internal/stamp"
)

const (
	// maxGap is how many lines of other writers may fall between two of one record. A trace is written at once, so few do.
	maxGap = 32
	// maxPause is the most by which the stamps of one write's lines differ: they may be whole seconds.
	maxPause = int64(time.Second)
)

// joining is what a parser keeps to join lines into records.
type joining struct {
	ahead  [2]lookahead
	joined []byte

	kept     *piece // the line after the last record, as its walk peeled it
	keptLine int64

	apart    []numberedLine // passed beyond another writer's line, and not yet taken
	gathered []byte         // the Raw of a record that has such lines
	taken    []int64        // the lines ahead that earlier records have, in order

	tail *tail
}

type numberedLine struct {
	number int64
	text   []byte
}

// A lookahead holds a line after the record's first.
type lookahead struct {
	piece
	doc layout.Doc
}

// peelFirst peels the record's first line, unless the walk before has.
func (p *Parser) peelFirst(doc *layout.Doc) {
	if p.kept != nil && p.keptLine == p.line {
		p.first = *p.kept
	} else {
		p.peel(p.Raw, &p.first, doc)
	}
	p.kept = nil
}

// A walk goes over the lines that may belong to the record. It passes only to
// a line that follows the last or that an earlier one reaches, which is what LastStart relies on.
type walk struct {
	p      *Parser
	start  []byte // the chunk from the record's first line on
	last   *piece
	number int64  // of last
	rest   []byte // the chunk after last
	turn   int

	adjoining []byte // the chunk after the lines that no other writer's parts from the first
	lines     int64  // of those, passed and not yet taken
	parted    bool
	gathered  int64 // lines taken beyond them
}

// step moves on to the same writer's next line. If seek, that may lie beyond other writers' lines.
func (w *walk) step(seek bool) bool {
	p, next, rest := w.p, &w.p.ahead[w.turn], w.rest
	for gap := int64(0); len(rest) > 0 && gap <= maxGap; gap++ {
		var line []byte
		if line, rest = cutLine(rest); w.last.shape == textual && !w.last.prefix.Found && opensObject(line) && !w.last.partial && p.headerOf(&p.first).Time == stamp.None {
			break
		}
		p.peel(line, &next.piece, &next.doc)
		if p.kept = nil; next.shape == textual && !next.copied {
			p.kept, p.keptLine = &next.piece, w.number+gap+1
		}
		if !next.sameSource(w.last) {
			if seek && w.last.hasSource() && next.hasSource() {
				continue
			}
			break
		}
		w.last, w.number, w.rest, w.turn = &next.piece, w.number+gap+1, rest, 1-w.turn
		if w.parted = w.parted || gap > 0; w.parted {
			p.apart = append(p.apart, numberedLine{w.number, line})
		} else {
			w.adjoining = rest
			w.lines++
		}
		return true
	}
	return false
}

// take makes the lines passed so far part of the record.
func (w *walk) take() {
	p := w.p
	if w.gathered == 0 {
		p.Raw = bytes.TrimRight(w.start[cap(w.start)-cap(p.Raw):len(w.start)-len(w.adjoining)], "\r\n")
		p.rest, p.line, w.lines = w.adjoining, p.line+w.lines, 0
		if len(p.apart) > 0 {
			p.gathered = append(p.gathered[:0], p.Raw...)
		}
	}
	for _, line := range p.apart {
		p.gathered = append(append(p.gathered, '\n'), line.text...)
		at, _ := slices.BinarySearch(p.taken, line.number)
		p.taken, p.Raw = slices.Insert(p.taken, at, line.number), p.gathered
		w.gathered++
	}
	p.apart = p.apart[:0]
}

// whole appends the last piece's text to buf, with the rest of it if the runtime split it.
func (w *walk) whole(buf []byte) []byte {
	for buf = append(buf, w.last.text...); w.last.partial && w.step(true); {
		buf = append(buf, w.last.text...)
	}
	return buf
}

// readPiece reads the record that starts with p.first, which the chunk holds at start.
func (p *Parser) readPiece(start []byte) bool {
	if len(p.taken) > 0 && p.taken[0] == p.Line {
		p.taken = p.taken[1:]
		return false
	}
	c := &p.first
	p.general = c.general
	if c.prefix.Found {
		p.applyPrefix()
	}
	switch c.shape {
	case object:
		p.countFast()
		return p.readObject(bytes.TrimSpace(c.text), c.plan)
	case broken:
		return p.readBroken(c.text)
	case envelope:
		p.resolveEnvelope(c.plan)
	}
	w, text := walk{p: p, start: start, last: c, number: p.line, rest: p.rest, adjoining: p.rest}, c.text
	p.apart, p.joined = p.apart[:0], p.joined[:0]
	if c.partial {
		p.joined = w.whole(p.joined[:0])
		text = p.arena.Line(p.joined)
		w.take()
	}
	switch {
	case (c.shape == textual || c.plan.Roles.Has(role.Line) || c.plan.Journal) && (len(bytes.TrimSpace(text)) == 0 || !c.partial && plain.IsBanner(text) && !p.headerOf(c).Found()):
		p.Counts.Blank += p.line - p.Line + 1 + w.gathered
		return false
	case c.shape == textual && opensObject(text):
		ok := p.readRejoined(bytes.TrimSpace(text))
		if !ok && !p.batch.open {
			p.Counts.Malformed += w.gathered
		}
		return ok
	case c.shape == textual && p.openArray(text):
		return false
	case !opensObject(text) || !p.readInner(text, false):
		p.Text = c.shape == textual
		p.readText(text, &w)
	}
	if c.shape == envelope {
		p.countFast()
	}
	return true
}

func (p *Parser) countFast() {
	if !p.general && p.line == p.Line {
		p.Counts.Fast++
	}
}

// readRejoined reads a JSON line that came in parts.
func (p *Parser) readRejoined(text []byte) bool {
	doc := &p.docs[p.layers]
	if ok, _ := p.split(text, doc); !ok {
		return p.readBroken(text)
	}
	return p.readObject(text, p.plan(doc))
}

// continuation takes the lines after a text record's first that belong to it,
// and returns them after its message. It returns nil if there are none. It may find more of the header in them.
func (p *Parser) continuation(message []byte, h *plain.Header, w *walk) []byte {
	previous := w.last
	expected := h.Level >= grade.Warn || previous.hasSource() && stack.Opens(message)
	if !w.step(expected) || !previous.isText() || !w.last.isText() {
		return nil
	}
	// Most lines are followed by another record of no consequence, which takes no joiner to see.
	if next := p.headerOf(w.last); !expected && next.Time != stamp.None && !next.Detail && (previous.hasSource() || !stack.Opens(message)) {
		return nil
	}
	head, before := *p.lineOf(&p.first), *p.lineOf(previous)
	if next := p.headerOf(w.last); head.Title && !p.first.partial && !w.last.partial && next.Level != grade.None && next.Time == stamp.None {
		message, h.Level, head.Level, before = w.last.message, next.Level, next.Level, *p.lineOf(w.last)
		if w.take(); !w.step(true) || !w.last.isText() {
			return message
		}
		return p.join(message, &head, before, w)
	}
	if whole := p.join(message, &head, before, w); len(whole) > len(message) {
		return whole
	}
	return nil
}

// join returns message with the lines that a joiner takes, from the one that w has just stepped to.
func (p *Parser) join(message []byte, head *stack.Line, before stack.Line, w *walk) []byte {
	joiner, taken := stack.NewJoiner(head, message), len(message)
	p.joined = append(p.joined[:0], message...)
	first, lastError, lastErrorAt := p.lineOf(&p.first), stack.Line{}, int64(0)
	for more := true; more; more = w.step(joiner.Expects()) && w.last.isText() {
		line := *p.lineOf(w.last)
		if !line.Follows(&before) && !first.Reaches(&line, int(w.number-p.Line)) &&
			(lastErrorAt == 0 || !lastError.Reaches(&line, int(w.number-lastErrorAt))) {
			break
		}
		if line.Dated && head.Dated && !line.Detail && apart(w.last.header.Time, p.first.header.Time) {
			break
		}
		if line.Margin == nil && !line.Whole && !stack.IsPart(line.Text) {
			line.Whole = apart(p.stampOf(w.last), p.stampOf(&p.first)) || head.Margin != nil && head.Level < grade.Warn && plain.Trouble(line.Text) >= grade.Error
		}
		if w.last.isPayload() && !joiner.Announced() && len(bytes.TrimSpace(line.Text)) > len("{") {
			break
		}
		verdict, text := joiner.Step(&line)
		if verdict == stack.Stop {
			break
		}
		if line.IsOfError() {
			lastError, lastErrorAt = *p.lineOf(w.last), w.number
		}
		p.joined = append(append(p.joined, '\n'), text...)
		if w.last.partial && w.step(true) {
			p.joined = w.whole(p.joined)
		}
		if verdict == stack.Take {
			w.take()
			taken = len(p.joined)
		}
		if !w.last.isText() {
			break
		}
		before = *p.lineOf(w.last)
	}
	return p.joined[:taken]
}

// apart reports whether two times are known, and too far apart for one write.
func apart(a, b int64) bool {
	return a != stamp.None && b != stamp.None && (a-b > maxPause || b-a > maxPause)
}
