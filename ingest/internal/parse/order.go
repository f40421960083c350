package parse

import (
	"bytes"
	"iter"
	"slices"

	"github.com/logtriage/logtriage/ingest/internal/role"
	"github.com/logtriage/logtriage/ingest/internal/stamp"
)

// Roles returns the roles that a line has keys for, if it is a JSON object.
// Like the other methods in this file, it needs no padding and ends the chunk in hand.
func (p *Parser) Roles(line []byte) role.Set {
	if c := p.peelAlone(line); c.shape == object || c.shape == envelope {
		return c.plan.Roles
	}
	return 0
}

func (p *Parser) peelAlone(line []byte) *piece {
	p.arena.Reset()
	line, _ = cutLine(line)
	p.peel(p.arena.Line(line), &p.ahead[0].piece, &p.ahead[0].doc)
	return &p.ahead[0].piece
}

// TimeOf returns the outermost time on a line, and whether the line is or carries text, which may be part of a trace.
func (p *Parser) TimeOf(line []byte) (t int64, text bool) {
	c := p.peelAlone(line)
	switch t = p.stampOf(c); {
	case c.shape == object && t == stamp.None:
		t = p.times.Value(p.firstText(c.doc, c.plan, role.Time))
	case c.shape == textual && t == stamp.None:
		t = p.headerOf(c).Time
	}
	return t, c.shape == textual || c.shape == envelope
}

// NewestFirst reports whether lines start as a log store's answer does: with lines of text that go back in time.
func (p *Parser) NewestFirst(lines []byte) bool {
	// A log in order shows it at once; one that is not may start with a long trace, all of one time.
	const enough, mostLines = 8, 200
	forward, back, texts, n, last := 0, 0, 0, 0, int64(stamp.None)
	for line := range bytes.Lines(lines) {
		t, text := p.TimeOf(line)
		if text {
			texts++
		}
		if t != stamp.None {
			if last != stamp.None && t > last {
				forward++
			} else if t < last {
				back++
			}
			last = t
		}
		if n++; n == mostLines || forward == enough || back >= enough && texts > 0 {
			break
		}
	}
	return texts > 0 && back > 2*forward
}

// traceMarks are in most records of many lines, escaped for JSON or not.
var traceMarks = [...]string{"Traceback (most", "\tat ", `\tat `, "  at ", "goroutine ", "Stack trace:", ":in ", "panicked at ", "Caused by"}

// MayHoldTrace reports whether it could matter in which order lines are read.
func MayHoldTrace(lines []byte) bool {
	return slices.ContainsFunc(traceMarks[:], func(mark string) bool { return bytes.Contains(lines, []byte(mark)) })
}

// Reversed yields lines from the last to the first, each with its index. Lines with no time stay below the line above them.
func (p *Parser) Reversed(text []byte) iter.Seq2[int, []byte] {
	return func(yield func(int, []byte) bool) {
		lines := slices.Collect(bytes.Lines(text))
		for start, end := len(lines)-1, len(lines); start >= 0; start-- {
			if t, _ := p.TimeOf(lines[start]); t == stamp.None && start > 0 {
				continue
			}
			for i := start; i < end; i++ {
				if !yield(i, lines[i]) {
					return
				}
			}
			end = start
		}
	}
}

// oldestFirst turns a batch's lines round if they are newest first, so that a trace stored line by line can be read.
func (p *Parser) oldestFirst(lines []byte) []byte {
	if !MayHoldTrace(lines) || !p.NewestFirst(lines) {
		return lines
	}
	turned := make([]byte, 0, cap(lines))
	for _, line := range p.Reversed(lines) {
		turned = append(turned, line...)
	}
	return turned
}
