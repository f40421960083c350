package frame

import "strings"

// A value copies one JSON value onto one line, a piece at a time. It follows
// strings and nesting only; whether the result is valid is the parser's to say.
type value struct {
	depth    int
	arrays   uint64 // a bit for each of the innermost open containers, set for an array
	last     byte   // the last byte copied outside a string
	inString bool
	escaped  bool
	spaced   bool // white space was dropped after last
	indent   int  // of the line on which the value starts
}

// A margin measures the indentation of the line being read.
type margin struct {
	width int
	open  bool // only white space so far
}

// advance takes the next byte of the line, and reports whether it is white space.
func (m *margin) advance(c byte) bool {
	switch c {
	case '\n':
		*m = margin{open: true}
	case ' ', '\t', '\r':
		if m.open {
			m.width++
		}
	default:
		return false
	}
	return true
}

// copy appends the value's part of text to dst. It returns how much of text that
// was, and whether the value has ended. It stops early after d has divided the value.
func (v *value) copy(dst, text []byte, m *margin, d *divider) (out []byte, n int, ended bool) {
	for n < len(text) {
		if v.inString {
			end := n + v.stringEnd(text[n:])
			d.copied(text[n:end]...)
			dst, n = append(dst, text[n:end]...), end
			if !v.inString && v.depth == 0 {
				return dst, n, true
			}
			continue
		}
		c := text[n]
		if m.advance(c) {
			v.spaced = true
			n++
			continue
		}
		// A damaged value must not swallow the records after it.
		if m.open && v.depth > 0 && m.width <= v.indent && !v.expects(c) {
			return dst, n, true
		}
		if v.spaced && isBare(c) && isBare(v.last) {
			dst = append(dst, ' ')
		}
		if m.open = false; d.push(c, v.last) {
			v.push(c)
			return d.divide(dst), n + 1, false
		}
		dst, n = append(dst, c), n+1
		if v.push(c); v.depth == 0 && !v.inString {
			return dst, n, true
		}
	}
	return dst, n, false
}

// stringEnd returns how much of text belongs to the open string. A string that lacks its quote ends with its line.
func (v *value) stringEnd(text []byte) int {
	for i, c := range text {
		switch {
		case c == '\n':
			v.inString, v.escaped = false, false
			return i
		case v.escaped:
			v.escaped = false
		case c == '\\':
			v.escaped = true
		case c == '"':
			v.inString = false
			return i + 1
		}
	}
	return len(text)
}

func (v *value) push(c byte) {
	v.last, v.spaced = c, false
	switch c {
	case '"':
		v.inString = true
	case '{':
		v.depth, v.arrays = v.depth+1, v.arrays<<1
	case '[':
		v.depth, v.arrays = v.depth+1, v.arrays<<1|1
	case '}', ']':
		v.depth, v.arrays = v.depth-1, v.arrays>>1
	}
}

// expects reports whether JSON's grammar lets c come next.
func (v *value) expects(c byte) bool {
	inArray := v.arrays&1 == 1
	switch {
	case c == '}' || c == ']':
		return inArray == (c == ']')
	case v.last == ':' || v.last == '[' || v.last == ',' && inArray:
		return strings.IndexByte(`{["-0123456789tfn`, c) >= 0
	case v.last == '{' || v.last == ',':
		return c == '"'
	}
	return c == ',' || c == ':'
}

// isBare reports whether c can be part of a number or a literal such as null.
func isBare(c byte) bool {
	return c >= '0' && c <= '9' || c >= 'a' && c <= 'z' || c == 'E' || c == '.' || c == '+' || c == '-'
}
