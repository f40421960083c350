package layout

import (
	"bytes"
	"encoding/binary"
	"math/bits"
)

// A cursor is how far a line has been matched.
type cursor struct{ node, at, slot uint32 }

// Why a kernel stopped.
const (
	missed   = iota
	matched  // the cursor is at the layout's last node, and after the object
	handOver // the cursor is at a rare kind of value, and at the node before it
)

// maxFastDepth keeps arrays that come near sonic's depth limit on the general path.
const maxFastDepth = 64

// Match is the fast path. If text starts with an object that has a known
// layout, it splits that into doc and returns its length; if not, 0. Text must
// hold a newline, and nothing past the first is matched.
func (r *Reader) Match(text []byte, doc *Doc) int {
	nodes := r.trie.nodes
	if len(nodes) == 0 {
		return 0
	}
	if len(doc.spans) != maxFastFields {
		doc.reserve()
	}
	var c cursor
	for {
		var stop int
		if useVectors {
			stop = runAVX2(&nodes[0], &text[0], &doc.spans[0], &c)
		} else {
			stop = runWords(nodes, text, doc.spans, &c)
		}
		if stop == matched {
			doc.text, doc.Layout = text, nodes[c.node].layout
			return int(c.at)
		}
		if stop == missed {
			return 0
		}
		s, next := checkedValue(text, int(c.at))
		if next == 0 {
			return 0
		}
		doc.spans[c.slot] = s
		c = cursor{nodes[c.node].next, uint32(next), c.slot + 1}
	}
}

func (d *Doc) reserve() {
	if cap(d.spans) < maxFastFields {
		d.spans = make([]span, maxFastFields)
	}
	d.spans = d.spans[:maxFastFields]
}

// runWords is the portable kernel, and the oracle for the vector one.
func runWords(nodes []node, text []byte, spans []span, c *cursor) int {
	line := text[:bytes.IndexByte(text, '\n')]
	text = text[:len(line)+Padding]
	for from, slot, index := int(c.at), c.slot, c.node; ; {
		n := &nodes[index]
		at := from + int(n.length)
		if !n.starts(text[from:]) || n.then == thenValue && (text[at] == '{' || text[at] <= ' ') {
			if index = n.other; index == 0 {
				return missed
			}
			continue
		}
		switch n.then {
		case thenEnd:
			c.node, c.at = index, uint32(at)
			return matched
		case thenValue:
			if end := plainStringEnd(text, at); end > 0 {
				spans[slot], at = span{uint32(at + 1), uint32(end), String}, end+1
			} else if spans[slot], at = checkedValue(line, at); at == 0 {
				return missed
			}
			slot++
		}
		index, from = n.next, at
	}
}

// starts reports whether text, which has room for a vector, starts with n's literal.
func (n *node) starts(text []byte) bool {
	if n.length > 16 {
		return string(text[:n.length]) == string(n.literal[:n.length])
	}
	low := binary.LittleEndian.Uint64(text) ^ binary.LittleEndian.Uint64(n.literal[:])
	high := binary.LittleEndian.Uint64(text[8:]) ^ binary.LittleEndian.Uint64(n.literal[8:])
	return low<<(64-8*min(n.length, 8))|high<<(128-8*n.length) == 0
}

// plainStringEnd returns the index of the quote that closes a string with no escapes at i, or 0.
// A newline and a word's room must follow.
func plainStringEnd(text []byte, i int) int {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	if text[i] != '"' {
		return 0
	}
	for i++; ; i += 8 {
		word := binary.LittleEndian.Uint64(text[i:])
		if stops := ((word ^ '"'*ones - ones) | (word ^ '\\'*ones - ones) | (word ^ '\n'*ones - ones)) &^ word & highs; stops != 0 {
			if i += bits.TrailingZeros64(stops) / 8; text[i] != '"' {
				return 0
			}
			return i
		}
	}
}

// checkedValue is valueAt for text that may not be JSON. Next is 0 unless the value is sound and on one line.
func checkedValue(text []byte, i int) (s span, next int) {
	if text[i] != '[' {
		return checkedScalar(text, i)
	}
	if next = flatArrayEnd(text, i); next == 0 {
		line := text
		if n := bytes.IndexByte(text[i:], '\n'); n >= 0 {
			line = text[:i+n]
		}
		var depth int
		if next, depth = containerEnd(line, i); depth > maxFastDepth || !Valid(line[i:next]) {
			return span{}, 0
		}
	}
	return span{uint32(i), uint32(next), Array}, next
}

// flatArrayEnd returns the index after an array of scalars that is spaced in a usual way, or 0.
func flatArrayEnd(text []byte, i int) int {
	if i++; i < len(text) && text[i] == ']' {
		return i + 1
	}
	for i < len(text) {
		if _, i = checkedScalar(text, i); i == 0 || i+1 >= len(text) {
			break
		}
		if text[i] == ']' {
			return i + 1
		}
		if text[i] != ',' {
			break
		}
		if i++; text[i] == ' ' {
			i++
		}
	}
	return 0
}

func checkedScalar(text []byte, i int) (s span, next int) {
	rest := text[i:]
	switch {
	case rest[0] == '"':
		end, kind := stringEnd(text, i+1)
		if end == len(text) || bytes.IndexByte(text[i:end], '\n') >= 0 {
			return span{}, 0
		}
		return span{uint32(i + 1), uint32(end), kind}, end + 1
	case bytes.HasPrefix(rest, []byte("null")):
		return span{uint32(i), uint32(i), Null}, i + len("null")
	case bytes.HasPrefix(rest, []byte("true")):
		next = i + len("true")
	case bytes.HasPrefix(rest, []byte("false")):
		next = i + len("false")
	default:
		next = numberEnd(text, i)
	}
	return span{uint32(i), uint32(next), Bare}, next
}

// numberEnd returns the index after the JSON number at i, or 0.
func numberEnd(text []byte, i int) int {
	if text[i] == '-' {
		i++
	}
	end := digitsEnd(text, i)
	if end == 0 || text[i] == '0' && end > i+1 {
		return 0
	}
	if end < len(text) && text[end] == '.' {
		end = digitsEnd(text, end+1)
	}
	if end > 0 && end+1 < len(text) && text[end]|0x20 == 'e' {
		if text[end+1] == '+' || text[end+1] == '-' {
			end++
		}
		end = digitsEnd(text, end+1)
	}
	return end
}

// digitsEnd returns the index after the digits at i, or 0 if there are none.
func digitsEnd(text []byte, i int) int {
	end := i
	for end < len(text) && text[end]-'0' < 10 {
		end++
	}
	if end == i {
		return 0
	}
	return end
}
