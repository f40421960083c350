package parse

import (
	"bytes"
	"strconv"

	"github.com/logtriage/logtriage/ingest/escape"
	"github.com/logtriage/logtriage/ingest/internal/layout"
	"github.com/logtriage/logtriage/ingest/internal/plain"
	"github.com/logtriage/logtriage/ingest/internal/role"
	"github.com/logtriage/logtriage/ingest/internal/stack"
)

// What a line turns out to be, once any prefix is off.
type shape uint8

const (
	textual  shape = iota
	object         // a record in JSON
	envelope       // a JSON object that carries a program's line
	broken         // opens as a JSON object, and is not one
)

// A piece is one line with its wrapping taken off. It depends on that line
// alone, and not on the user's overrides.
type piece struct {
	shape   shape
	text    []byte // what the program wrote
	partial bool   // text goes on in the next line
	general bool
	prefix  plain.Prefix
	doc     *layout.Doc // of an object or an envelope
	plan    *role.Plan
	copied  bool // text is in the arena

	// These are read from text when first asked for.
	headerRead, lineRead bool
	header               plain.Header
	message              []byte
	line                 stack.Line
}

func (c *piece) reset() {
	c.shape, c.partial, c.general, c.doc = textual, false, false, nil
	c.copied, c.headerRead, c.lineRead = false, false, false
	c.prefix.Reset()
}

// peel makes a piece of line, which a line ending follows. Any object is split into doc.
func (p *Parser) peel(line []byte, c *piece, doc *layout.Doc) {
	c.reset()
	if len(line) > 0 && line[0] != '{' {
		c.copied = bytes.IndexByte(line, escape.Byte) >= 0
		if c.copied {
			line = p.uncolour(line)
		}
		if line = c.prefix.Cut(line, p.times); len(c.prefix.Host) > 0 && plain.HasEscapes(line) {
			line, c.copied = p.arena.Line(p.uncolour(plain.Untag(plain.Unescape(p.arena.Alloc(len(line)), line)))), true
		}
	}
	c.text, c.partial = line, c.prefix.Partial
	if c.partial || !opensObject(line) {
		return
	}
	ok, fast := p.split(bytes.TrimSpace(line), doc)
	if !ok {
		c.shape = broken
		return
	}
	c.general = !fast
	p.unwrap(c, doc, p.plan(doc))
}

// opensObject reports whether text is meant as a JSON object. A value that a
// program printed in its own notation, such as { ttl: 30 }, is not.
func opensObject(text []byte) bool {
	if text = plain.TrimIndent(text); len(text) == 0 || text[0] != '{' {
		return false
	}
	if text = bytes.TrimSpace(text[1:]); len(text) == 0 || text[0] == '"' {
		return true
	}
	inside, after, closed := bytes.Cut(text, []byte("}"))
	return !closed || len(bytes.TrimSpace(after)) == 0 && !bytes.ContainsAny(inside, ":=,")
}

// uncolour returns text without a terminal's escape sequences.
func (p *Parser) uncolour(text []byte) []byte {
	if bytes.IndexByte(text, escape.Byte) < 0 {
		return text
	}
	line := append(escape.Append(p.arena.Alloc(len(text)+1), text), '\n')
	return line[:len(line)-1]
}

// Docker splits lines at 16 KiB, and marks that only by the missing newline,
// which collectors drop from whole lines too.
const minSplitBytes = 4 << 10

// unwrap makes c the object in doc, or the line that it carries.
func (p *Parser) unwrap(c *piece, doc *layout.Doc, plan *role.Plan) {
	c.shape, c.doc, c.plan = object, doc, plan
	if plan.Carrier < 0 {
		return
	}
	text, ok := p.carried(doc, plan.Carrier)
	if !ok {
		return
	}
	c.shape, c.text = envelope, withoutLineEnd(text)
	if plan.Roles.Has(role.Partial) {
		mark := p.firstText(doc, plan, role.Partial)
		c.partial = string(mark) == "P" || string(mark) == "true" && string(p.firstText(doc, plan, role.LastPart)) != "true"
	} else if n := len(text); n == len(c.text) && n > 0 && plan.Docker {
		c.partial = n >= minSplitBytes || bytes.HasPrefix(text, []byte(`{"`)) && text[n-1] != '}'
	}
	if c.partial {
		c.text = text
	} else if !opensObject(text) {
		c.text = p.uncolour(c.text)
	}
}

func withoutLineEnd(text []byte) []byte {
	for n := len(text); n > 0 && (text[n-1] == '\n' || text[n-1] == '\r'); n-- {
		text = text[:n-1]
	}
	return text
}

// carried returns the line in a slot: a string or, as the journal writes lines with escapes in them, an array of bytes.
func (p *Parser) carried(doc *layout.Doc, slot int) (text []byte, ok bool) {
	raw, kind := doc.Raw(slot)
	if kind != layout.Array {
		return doc.Text(slot, &p.arena), kind == layout.String || kind == layout.Escaped
	}
	text = p.arena.Alloc(len(raw) / 2)
	for number := range layout.Values(layout.Inside(raw)) {
		b, err := strconv.ParseUint(string(number), 10, 8)
		if err != nil {
			return nil, false
		}
		text = append(text, byte(b))
	}
	return text, len(text) > 0
}

func (p *Parser) firstText(doc *layout.Doc, plan *role.Plan, r role.Role) []byte {
	if candidates := plan.Of(r); len(candidates) > 0 {
		return doc.Text(candidates[0].Slot, &p.arena)
	}
	return nil
}

// headerOf reads the header of a piece of text, once.
func (p *Parser) headerOf(c *piece) *plain.Header {
	if !c.headerRead {
		c.message, c.headerRead = c.header.Cut(c.text, p.times), true
	}
	return &c.header
}

// lineOf splits a piece of text at its margin, once.
func (p *Parser) lineOf(c *piece) *stack.Line {
	if !c.lineRead {
		h := p.headerOf(c)
		c.line, c.lineRead = h.Split(c.text, c.message), true
	}
	return &c.line
}

// stampOf returns the time that a runtime or a collector gave a piece.
func (p *Parser) stampOf(c *piece) int64 {
	if c.shape == envelope {
		return p.times.Value(p.firstText(c.doc, c.plan, role.Time))
	}
	return c.prefix.Time
}

// hasSource reports whether the line says who wrote it, so that other writers' lines can be told from its own.
func (c *piece) hasSource() bool {
	return c.prefix.HasSource() || c.shape == envelope && c.plan.Roles.Has(role.Source)
}

// isPayload reports whether the line is JSON that is no record, and so may be what the line above it speaks of.
func (c *piece) isPayload() bool {
	const ofRecord = 1<<role.Time | 1<<role.Level | 1<<role.Batch
	return c.shape == broken || c.shape == object && c.plan.Roles&ofRecord == 0
}

func (c *piece) isText() bool {
	return c.shape == textual || c.isPayload() || c.shape == envelope && !bytes.HasPrefix(c.text, []byte(`{"`))
}

func (c *piece) sameSource(d *piece) bool {
	if (c.shape == envelope) != (d.shape == envelope) || !c.prefix.SameSource(&d.prefix) {
		return false
	}
	if c.shape != envelope {
		return true
	}
	ours, theirs := c.plan.Of(role.Source), d.plan.Of(role.Source)
	if len(ours) != len(theirs) {
		return false
	}
	for i := range ours {
		a, _ := c.doc.Raw(ours[i].Slot)
		if b, _ := d.doc.Raw(theirs[i].Slot); !bytes.Equal(a, b) {
			return false
		}
	}
	return true
}
