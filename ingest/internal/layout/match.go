package layout

import "bytes"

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
	for {
		n := &nodes[c.node]
		at := int(c.at + n.length)
		fits := bytes.HasPrefix(line[c.at:], n.literal[:n.length])
		if !fits || n.then == thenValue && (at == len(line) || line[at] == '{' || line[at] <= ' ') {
			if c.node = n.other; c.node == 0 {
				return missed
			}
			continue
		}
		switch n.then {
		case thenEnd:
			c.at = uint32(at)
			return matched
		case thenValue:
			if spans[c.slot], at = checkedValue(line, at); at == 0 {
				return missed
			}
			c.slot++
		}
		c.node, c.at = n.next, uint32(at)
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
