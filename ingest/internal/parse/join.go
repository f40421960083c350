package parse

import (
	"bytes"

	"github.com/logtriage/logtriage/ingest/internal/layout"
	"github.com/logtriage/logtriage/ingest/internal/role"
	"github.com/logtriage/logtriage/ingest/internal/stack"
)

// A lookahead holds a line after the record's first.
type lookahead struct {
	piece
	doc layout.Doc
}

// A walk goes over the lines that may belong to the record. It passes only
// from a piece to one that follows it, which is what StartsRecord relies on.
type walk struct {
	p     *Parser
	start []byte // the chunk from the record's first line on
	last  *piece
	rest  []byte // the chunk after last
	lines int64  // passed and not yet taken
	turn  int
}

// step moves on to the next line, if that follows the last.
func (w *walk) step() bool {
	if len(w.rest) == 0 {
		return false
	}
	line, rest := cutLine(w.rest)
	if w.last.shape == textual && !w.last.prefix.Found && opensObject(line) {
		return false
	}
	next := &w.p.ahead[w.turn]
	if w.p.peel(line, &next.piece, &next.doc); !next.follows(w.last) {
		return false
	}
	w.last, w.rest, w.turn = &next.piece, rest, 1-w.turn
	w.lines++
	return true
}

// take makes the lines passed so far part of the record.
func (w *walk) take() {
	p := w.p
	p.Raw = bytes.TrimRight(w.start[cap(w.start)-cap(p.Raw):len(w.start)-len(w.rest)], "\r\n")
	p.rest, p.line, w.lines = w.rest, p.line+w.lines, 0
}

// whole appends the last piece's text to buf, with the rest of it if the runtime split it.
func (w *walk) whole(buf []byte) []byte {
	for buf = append(buf, w.last.text...); w.last.partial && w.step(); {
		buf = append(buf, w.last.text...)
	}
	return buf
}

// readPiece reads the record that starts with p.first, which the chunk holds at start.
func (p *Parser) readPiece(start []byte) bool {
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
	w, text := walk{p: p, start: start, last: c, rest: p.rest}, c.text
	if c.partial {
		p.joined = w.whole(p.joined[:0])
		text = p.arena.Line(p.joined)
		w.take()
	}
	switch {
	case len(bytes.TrimSpace(text)) == 0 && (c.shape == textual || c.plan.Roles.Has(role.Line)):
		p.Counts.Blank += p.line - p.Line + 1
		return false
	case c.shape == textual && opensObject(text):
		return p.readRejoined(bytes.TrimSpace(text))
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
// and returns them after its message. It returns nil if there are none.
func (p *Parser) continuation(message []byte, headed, grave bool, w *walk) []byte {
	if !w.step() {
		return nil
	}
	joiner, taken := stack.NewJoiner(message, headed, grave), 0
	p.joined = append(p.joined[:0], message...)
	for more := true; more; more = w.step() {
		verdict := joiner.Step(w.last.text)
		if verdict == stack.Stop {
			break
		}
		if p.joined = w.whole(append(p.joined, '\n')); verdict == stack.Take {
			w.take()
			taken = len(p.joined)
		}
	}
	if taken == 0 {
		return nil
	}
	return p.joined[:taken]
}
