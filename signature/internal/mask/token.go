package mask

import (
	"bytes"
	"math/bits"
)

// token deals with the size bytes at m.pos: letters, digits and the
// punctuation that links them. They start at bit from of the bitmaps.
func (m *masker) token(b *bitmaps, from, size int) {
	from &= windowSize - 1
	all := upTo[size]
	if b[slash]>>from&all != 0 {
		m.slashed(m.pos + size)
		return
	}
	digits, dots, uppers, lowers := b[digit]>>from&all, b[dot]>>from&all, b[upper]>>from&all, b[lower]>>from&all
	alnum := digits | uppers | lowers
	if links := all &^ alnum; links&(1|^(all>>1))|dots&(dots>>1) != 0 {
		m.trimmedToken(b, from, size, alnum, dots)
		return
	}
	end := m.pos + size
	switch {
	case size <= len("ffff") && digits != 0 && (m.at(end) == ':' || m.last() == ':') && m.colons(end):
	case digits == all:
		m.integer(end)
	case dots == 0 && m.isPlainlyID(size, digits, uppers, all&^alnum):
		m.put(ID, end)
	case digits&1 != 0:
		m.numeric(end, bits.TrailingZeros64(^(digits | dots)), bits.OnesCount64(dots))
	default:
		m.word(end, digits != 0, dots != 0)
	}
}

// trimmedToken deals with a token that has punctuation at an end or a row of
// dots inside, neither of which is part of it.
func (m *masker) trimmedToken(b *bitmaps, from, size int, alnum, dots uint64) {
	if lead := min(bits.TrailingZeros64(alnum), size); lead > 0 {
		if m.copyTo(m.pos + lead); lead < size {
			m.token(b, from+lead, size-lead)
		}
		return
	}
	m.token(b, from, bits.Len64(alnum&below(bits.TrailingZeros64(dots&(dots>>1)))))
}

// isPlainlyID knows the most common ids by their bitmaps alone: long ones in
// which digits come again and again, and ones like ord_8Kx2mQ.
func (m *masker) isPlainlyID(size int, digits, uppers, links uint64) bool {
	if size > maxCode {
		runs := digits &^ (digits << 1)
		runs &= runs - 1
		if runs&(runs-1) != 0 && digits&upTo[len("2006-01-")] != 0b01101111 {
			return true
		}
	}
	// The prefix is the bits below the one link.
	prefix := links - 1
	return links&prefix == 0 && links > 1 && links <= 1<<maxPrefix && (digits|uppers)&prefix == 0 &&
		uppers >= links<<2 && upTo[size] >= links<<minDrawn && upTo[size] < links<<longName &&
		m.in[m.pos+bits.TrailingZeros64(links)] == '_'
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

// word deals with a token that starts with a letter.
func (m *masker) word(end int, hasDigit, hasDot bool) {
	switch token := m.in[m.pos:end]; {
	case hasDot && (isHost(token) || m.port(end) > end && isHostByItsPort(token)):
		m.put(Addr, m.port(end))
	case hasDot && documents.has(extension(token)):
		m.put(Path, end)
	case hasDigit && isUpper(token[0]) && m.isCode(token), isName(token):
		m.copyTo(end)
	default:
		m.put(ID, end)
	}
}

// isHost reports whether a token is a host name under a well-known domain.
func isHost(token []byte) bool {
	if last := extension(token); len(last)+1 >= len(token) || !domains.has(last) {
		return false
	}
	// Java packages run the other way: java.net, com.example.app.
	first := token[:bytes.IndexByte(token, '.')]
	return !packageRoots.has(first)
}

// isHostByItsPort reports whether a dotted token before a colon and a number
// is a host, and not a source file or a class before its line.
func isHostByItsPort(token []byte) bool {
	const maxDomain = len("online")
	last := extension(token)
	isCountry := len(last) == len("be") && !shortWords.has(last)
	return len(last) <= maxDomain && span(last, 0, isLower) == len(last) && !sources.has(last) &&
		span(token, 0, func(c byte) bool { return !isUpper(c) && c != '_' }) == len(token) &&
		(isCountry || bytes.Count(token, []byte(".")) > 1)
}

func extension(token []byte) []byte { return token[bytes.LastIndexByte(token, '.')+1:] }
