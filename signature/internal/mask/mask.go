// Package mask replaces the variable parts of a message with placeholders.
//
// A message is read in windows of 64 bytes, each sorted into bitmaps by class
// of byte. Plain words are copied in bulk. Only a token with a digit or an odd
// shape, and a mark such as a quote or a bracket, is looked at closely. Rules
// that depend on what came before read it from the template, not the message.
package mask

import (
	"bytes"
	"math/bits"
	"slices"
	"unicode/utf8"
)

const (
	// MaxTemplate is the length of the longest template: room for a chain of
	// wrapped errors, whose cause comes last.
	MaxTemplate = 512
	// maxMessage bounds the work on one message.
	maxMessage = 64 << 10
)

type masker struct {
	in       []byte // the message
	pos      int    // in[:pos] is done
	verbatim int    // in[verbatim:pos] is also the end of out
	out      []byte
	start    int // where the template starts in out

	hasRoute, hasCode bool // the template so far

	shaped bool   // in is a shape
	exact  Extent // of the shape
	trial  bool   // in stands for messages whose numbers may be shorter
}

// Append appends the template of message to dst. It may read, but does not
// use, bytes between the length and the capacity of message.
func Append(dst, message []byte) []byte {
	if len(message) > MaxShaped {
		return appendAsWritten(dst, message)
	}
	// The shape is drawn in dst, and its template moved down over it.
	start := len(dst)
	dst = slices.Grow(dst, shapeRoom(len(message)))[:start+len(message)+Padding]
	shape := Shape(dst[start:], message)
	for exact := (Extent{}); ; {
		out, wanted := AppendShape(dst, shape, exact)
		if wanted == exact {
			return append(out[:start], out[len(dst):]...)
		}
		exact = wanted
		copy(shape[exact.From:exact.To], message[exact.From:])
	}
}

func appendAsWritten(dst, message []byte) []byte {
	m := masker{in: message[:min(len(message), maxMessage)], out: dst, start: len(dst)}
	m.run()
	return m.out
}

func (m *masker) run() {
	for m.pos < len(m.in) && len(m.out)-m.start <= MaxTemplate {
		m.window()
	}
	if len(m.out)-m.start > MaxTemplate {
		m.cut()
	} else if hasSuffix(m.template(), " ") {
		m.drop(1)
	}
}

// window masks what starts in the next 64 bytes, short of a token that crosses their end.
func (m *masker) window() {
	base, rest := m.pos, m.in[m.pos:]
	var b bitmaps
	var spare [windowSize]byte
	window := windowAt(rest, &spare)
	byClass.classify(window, &b)
	size := min(len(rest), windowSize)
	valid := below(size)
	tokens := (b[lower] | b[upper] | b[digit] | b[link]) & valid
	if len(rest) > windowSize {
		if size = bits.Len64(^tokens); size == 0 {
			m.longToken()
			return
		}
		valid = below(size)
	}
	hot := ^b[quiet] | b[upper]&(b[lower]<<1) | b[dot]&(b[lower]>>1) | b[space]&(b[space]<<1)
	if underscores := b[link] &^ b[quiet] &^ b[slash] & valid; underscores&(underscores-1) != 0 {
		hot &^= plainNames(window, tokens, b[lower], underscores)
	}
	if m.afterSpace() {
		hot |= b[space] & 1
	}
	for hot &= valid; hot != 0; hot &^= below(m.pos - base) {
		first := hot & -hot
		// What to look at starts after the last byte before it that is in no token.
		from := bits.Len64(^tokens & (first - 1))
		if tokens&first == 0 {
			from = bits.TrailingZeros64(first)
		}
		from = max(from, m.pos-base)
		m.copyTo(base + from)
		if tokens&first == 0 {
			m.mark()
		} else {
			m.token(&b, from, bits.TrailingZeros64(^(tokens >> (from & (windowSize - 1)))))
		}
	}
	if m.pos < base+size {
		m.copyTo(base + size)
	}
}

// windowAt returns the window that text starts with, in spare if its capacity is short of one.
func windowAt(text []byte, spare *[windowSize]byte) *[windowSize]byte {
	if cap(text) < windowSize {
		copy(spare[:], text)
		return spare
	}
	return (*[windowSize]byte)(text[:windowSize])
}

// below returns a bitmap of the first n bytes.
func below(n int) uint64 { return upTo[min(n, windowSize)] }

var upTo = func() (table [windowSize + 1]uint64) {
	for n := range table {
		table[n] = 1<<n - 1
	}
	return table
}()

// mark deals with a byte outside any token.
func (m *masker) mark() {
	switch c := m.in[m.pos]; c {
	case '"', '\'', '`':
		m.quote(c)
	case '[', '{', '(':
		m.bracket(c)
	default:
		if c >= utf8.RuneSelf {
			m.wide()
		} else {
			m.blank(m.pos)
		}
	}
}

// blank writes one space for the message up to end and the spaces, control
// characters and colour codes that follow.
func (m *masker) blank(end int) {
	for end < len(m.in) && (m.in[end] <= ' ' || m.in[end] == 0x7f) {
		if hasPrefix(m.in[end:], "\x1b[") {
			end = span(m.in, end+2, func(c byte) bool { return isDigit(c) || c == ';' })
			if isLetter(m.at(end)) {
				end++
			}
		} else {
			end++
		}
	}
	// A colour code must not part a name from its value, or redaction would miss the pair.
	inPair := hasSuffix(m.template(), "=") && m.at(m.pos) == 0x1b && isLetter(m.at(end-1))
	m.skipTo(end)
	if !m.afterSpace() && !inPair {
		m.out = append(m.out, ' ')
	}
}

// cut shortens the template to MaxTemplate. It cuts between words, so that no
// part of a secret is left too short for redaction to know it.
func (m *masker) cut() {
	t := m.template()
	end := MaxTemplate - len(Cut)
	if gap := bytes.LastIndexByte(t[:end+1], ' '); gap >= end/2 {
		end = gap
	} else {
		for !utf8.RuneStart(t[end]) {
			end--
		}
		end = spanBack(t, end, func(c byte) bool { return isToken(c) || c == '<' || c == ' ' })
	}
	m.out = append(m.out[:m.start+end], Cut...)
}

// template returns what has been written so far.
func (m *masker) template() []byte { return m.out[m.start:] }

// at returns a byte of the message, or zero outside it.
func (m *masker) at(i int) byte {
	if uint(i) < uint(len(m.in)) {
		return m.in[i]
	}
	return 0
}

// last returns the last byte of the template, or a space before the first.
func (m *masker) last() byte {
	if len(m.out) > m.start {
		return m.out[len(m.out)-1]
	}
	return ' '
}

func (m *masker) afterSpace() bool { return m.last() == ' ' }

// copyTo keeps the message up to end as it is.
func (m *masker) copyTo(end int) {
	if m.shaped && bytes.IndexByte(m.in[m.pos:end], standInDigit) >= 0 {
		m.noteStandIns(end)
	}
	m.out = append(m.out, m.in[m.pos:end]...)
	m.pos = end
}

// skipTo leaves out the message up to end.
func (m *masker) skipTo(end int) { m.pos, m.verbatim = end, end }

// drop takes back the last n bytes of the template.
func (m *masker) drop(n int) { m.out = m.out[:len(m.out)-n] }
