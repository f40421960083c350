package mask

import (
	"bytes"
	"math/bits"
)

// token deals with the size bytes at m.pos: letters, digits and the
// punctuation that links them. They start at bit from of the bitmaps.
func (m *masker) token(b *bitmaps, from, size int) {
	in := below(size)
	if b[slash]>>from&in != 0 {
		m.slashed(m.pos + size)
		return
	}
	digits, dots := b[digit]>>from&in, b[dot]>>from&in
	alnum := digits | (b[lower]|b[upper])>>from&in
	if alnum&1 == 0 {
		lead := min(bits.TrailingZeros64(alnum), size)
		m.copyTo(m.pos + lead)
		if lead < size {
			m.token(b, from+lead, size-lead)
		}
		return
	}
	// A full stop or a row of dots is no part of the token.
	if row := dots & (dots >> 1); row != 0 {
		alnum &= below(bits.TrailingZeros64(row))
	}
	size = bits.Len64(alnum)
	in = below(size)
	digits &= in
	end := m.pos + size
	switch {
	case digits == 0:
		m.word(end, dots&in != 0)
	case (m.at(end) == ':' || m.last() == ':') && m.colons(end):
	case digits == in:
		m.integer(end)
	case digits&1 != 0:
		m.numeric(end, bits.TrailingZeros64(^(digits|dots)|^in), bits.OnesCount64(dots&in))
	case dots&in == 0 && bits.OnesCount64(digits) > maxCodeDigits:
		m.put(ID, end)
	default:
		m.mixed(end, dots&in != 0)
	}
}

// longToken deals with a token that fills a window.
func (m *masker) longToken() {
	end := span(m.in, m.pos, isToken)
	token := m.in[m.pos:end]
	switch {
	case bytes.ContainsAny(token, members[slash]):
		m.slashed(end)
	case len(token) > MaxTemplate/2:
		m.put(Data, end)
	case isHost(token):
		m.put(Addr, m.port(end))
	case isName(token):
		m.copyTo(end)
	default:
		m.put(ID, end)
	}
}

// word deals with a token without digits, which is most often a name from the program.
func (m *masker) word(end int, dotted bool) {
	switch token := m.in[m.pos:end]; {
	case dotted && isHost(token):
		m.put(Addr, m.port(end))
	case isName(token):
		m.copyTo(end)
	default:
		m.put(ID, end)
	}
}

// mixed deals with a token that starts with a letter and holds a digit.
func (m *masker) mixed(end int, dotted bool) {
	switch token := m.in[m.pos:end]; {
	case dotted && isHost(token):
		m.put(Addr, m.port(end))
	case isUpper(token[0]) && m.isCode(token), isName(token):
		m.copyTo(end)
	default:
		m.put(ID, end)
	}
}

// isHost reports whether a token is a host name under a well-known domain.
func isHost(token []byte) bool {
	i := bytes.LastIndexByte(token, '.')
	if i <= 0 || !isDomain(token[i+1:]) {
		return false
	}
	// Java packages run the other way: java.net, com.example.app.
	first := token[:bytes.IndexByte(token, '.')]
	return !isPackageRoot(first)
}
