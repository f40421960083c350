package mask

// integer deals with a token of digits alone.
func (m *masker) integer(end int) {
	digits := m.in[m.pos:end]
	if m.at(end) == ',' {
		end = m.thousands(end)
	}
	if unit, after := m.unitAfter(end); unit != "" {
		m.putNumber(unit, after)
		return
	}
	if m.last() == ':' && hasSuffix(m.template(), "localhost:") {
		m.drop(len("localhost:"))
		m.put(Addr, end)
		return
	}
	if len(digits) == end-m.pos && len(digits) <= maxCodeDigits {
		switch c := m.cueBefore(); {
		case c == cueMonth && len(digits) <= len("2006"), len(digits) == len("2006") && hasSuffix(m.template(), Time+" "):
			m.putTime(end)
			return
		case c != cueNone && m.isCodeNumber(c, digits), len(digits) == 3 && m.isStatusLine(digits):
			m.copyTo(end)
			m.hasCode = true
			return
		}
	}
	m.putNumber(Num, end)
}

// putNumber is put for a value that may have a sign.
func (m *masker) putNumber(placeholder string, end int) {
	if c := m.last(); c == '-' || c == '+' {
		if t := m.template(); len(t) == 1 || !isToken(t[len(t)-2]) && t[len(t)-2] != '>' {
			m.drop(1)
		}
	}
	m.put(placeholder, end)
}

// thousands returns the end of a number that goes on from end in groups, as 1,234,567.50 does.
func (m *masker) thousands(end int) int {
	first := end
	for m.at(end) == ',' && span(m.in, end+1, isDigit) == end+4 && !isLetter(m.at(end+4)) {
		end += 4
	}
	if end > first && m.at(end) == '.' && isDigit(m.at(end+1)) {
		end = span(m.in, end+1, isDigit)
	}
	return end
}

// unitAfter returns the placeholder for a number that ends at end and has its
// unit as the next word, and the end of that word.
func (m *masker) unitAfter(end int) (placeholder string, after int) {
	if m.at(end) == ' ' {
		end++
	}
	if m.at(end) >= 0x80 {
		return wideUnit(m.in, end)
	}
	after = span(m.in, end, isLetter)
	if c := m.at(after); after == end || c == '=' || c == '_' || isDigit(c) {
		return "", 0
	}
	return unitOf(m.in[end:after]), after
}

// numeric deals with a token that starts with a digit and holds more. Its
// first lead bytes are digits and dots.
func (m *masker) numeric(end, lead, dots int) {
	token := m.in[m.pos:end]
	switch {
	case lead == len(token) && dots == 3:
		if hasSuffix(m.template(), "::ffff:") { // as IPv6 writes it
			m.drop(len("::ffff:"))
		}
		m.put(Addr, m.port(end))
	case lead == len(token):
		if unit, after := m.unitAfter(end); unit != "" {
			m.putNumber(unit, after)
		} else {
			m.putNumber(Num, end)
		}
	case isDate(token):
		m.putTime(m.clock(end))
	default:
		m.suffixed(end, lead, dots > 0)
	}
}

// suffixed deals with a number of lead bytes that runs on into letters or punctuation.
func (m *masker) suffixed(end, lead int, dotted bool) {
	token := m.in[m.pos:end]
	letters := span(token, lead, isLetter)
	unit := unitOf(token[lead:letters])
	switch {
	case unit != "" && letters == len(token), unit == Duration && isCompoundDuration(token[letters:]):
		m.putNumber(unit, end)
	case len(token) <= len("31st") && lead <= len("31") && m.cueBefore() == cueMonth:
		m.putTime(end)
	case dotted && isHost(token):
		m.put(Addr, m.port(end))
	case len(token) <= maxCode && (terms.has(token) || m.isCode(token)):
		m.copyTo(end)
	default:
		m.put(ID, end)
	}
}

// isCompoundDuration reports whether rest is the remainder of a duration like 1h2m3.5s.
func isCompoundDuration(rest []byte) bool {
	for len(rest) > 0 {
		number := span(rest, 0, func(c byte) bool { return isDigit(c) || c == '.' })
		end := span(rest, number, isLower)
		if number == 0 || unitOf(rest[number:end]) != Duration {
			return false
		}
		rest = rest[end:]
	}
	return true
}

// port returns the end of the port, if any, that follows a host ending at end.
func (m *masker) port(end int) int {
	if m.at(end) == ':' && isDigit(m.at(end+1)) {
		if after := span(m.in, end+1, isDigit); !isLetter(m.at(after)) && (m.at(after) != '.' || !isDigit(m.at(after+1))) {
			return after
		}
	}
	return end
}

// colons masks a time of day, an IPv6 address or a MAC address of which the
// token that ends at end is one group. It reports whether there is one.
func (m *masker) colons(end int) bool {
	if m.hexGroups() {
		return true
	}
	// A line and column, as in main.go:12:34, are not a time.
	isClock := end-m.pos <= 2 && span(m.in, m.pos, isDigit) == end && m.at(end) == ':' &&
		span(m.in, end+1, isDigit) == end+3 && (m.last() != ':' || m.at(end+3) == ':' && isDigit(m.at(end+4)))
	if isClock {
		m.putTime(m.clock(end))
	}
	return isClock
}

// hexGroups masks an IPv6 or MAC address around m.pos, if there is one.
func (m *masker) hexGroups() bool {
	const minColons = 5 // of a MAC address; a shorter IPv6 address has a double colon
	inAddress := func(c byte) bool { return isHex(c) || c == ':' }
	start := m.verbatim + spanBack(m.in[m.verbatim:], m.pos-m.verbatim, inAddress)
	if isLetter(m.at(start - 1)) { // the end of a key, as in src:fe80::1
		start = min(span(m.in, start, isHex)+1, m.pos)
	}
	end := span(m.in, m.pos, inAddress)
	if isLetter(m.at(end)) {
		end = spanBack(m.in, end, isHex)
	}
	if end = spanBack(m.in, end, func(c byte) bool { return c == ':' }); end <= m.pos {
		return false
	}
	if hasPrefix(m.in[end:], "::") {
		end += 2
	}
	colons, double := 0, false
	for i := start; i < end; i++ {
		if m.in[i] == ':' {
			colons++
			double = double || i > start && m.in[i-1] == ':'
		}
	}
	if colons < minColons && !double {
		return false
	}
	if c := m.at(end); (c == '.' || c == '%') && isAlnum(m.at(end+1)) { // an IPv4 tail, or a zone
		end = spanBack(m.in, span(m.in, end, isToken), func(c byte) bool { return !isAlnum(c) })
	}
	m.drop(m.pos - start)
	if m.last() == '[' && m.at(end) == ']' && m.port(end+1) > end+1 {
		m.drop(1)
		end = m.port(end + 1)
	}
	m.put(Addr, end)
	return true
}
