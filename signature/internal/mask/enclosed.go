package mask

import "bytes"

// quote masks the quoted value that starts at m.pos, if one does.
func (m *masker) quote(q byte) {
	open := m.pos
	before := m.last()
	opens := before >= 0x80 && q == '"' || opensValue[before] || before >= 0xa0 && !isLower(m.at(open+1))
	if !opens || m.at(open+1) <= ' ' {
		m.copyTo(open + 1)
		return
	}
	end := m.closingQuote(q)
	isKept := end < 0 || m.isKeptQuote(end)
	m.copyTo(open + 1)
	if !isKept {
		m.put(Str, end)
		m.copyTo(end + 1)
	}
}

var opensValue = [256]bool{' ': true, '=': true, ':': true, ',': true, '(': true, '[': true, '{': true, '<': true}

// closingQuote returns the place of the quote that closes the one at m.pos, or -1.
func (m *masker) closingQuote(q byte) int {
	for at := m.pos + 1; ; at++ {
		next := bytes.IndexByte(m.in[at:], q)
		if next < 0 {
			return -1
		}
		if at += next; m.in[at-1] != '\\' && !isAlnum(m.at(at+1)) {
			return at
		}
	}
}

// isKeptQuote reports whether the quotes from m.pos to end hold more than a
// value: a key, a request, a code, a state or the text of an error.
func (m *masker) isKeptQuote(end int) bool {
	t := m.template()
	if m.at(end+1) == ':' && (hasSuffix(t, "{") || hasSuffix(t, ",") || hasSuffix(t, ", ")) {
		return true
	}
	quoted := m.in[m.pos+1 : end]
	if startsWithMethod(quoted) {
		return true
	}
	switch m.cueBefore() {
	case cueError, cueReason, cueCode, cueExit:
		return true
	case cueMethod, cueRoute:
		return m.at(m.pos+1) == '/'
	}
	return states.has(quoted) || hasSuffix(t, ": ") && tellsOfTrouble(quoted)
}

func startsWithMethod(text []byte) bool {
	end := span(text, 0, isUpper)
	return end < len(text) && text[end] == ' ' && cueOf(text[:end]) == cueMethod
}

// tellsOfTrouble reports whether text is a phrase like "disk is full".
func tellsOfTrouble(text []byte) bool {
	for word := range bytes.FieldsSeq(text) {
		if len(word) < len(text) && troubles.has(word[:span(word, 0, isLetter)]) {
			return true
		}
	}
	return false
}

// bracket masks the list or nested object that starts at m.pos, if one does.
// Brackets around tags and remarks are read like any other text.
func (m *masker) bracket(open byte) {
	placeholder, closer := Data, byte(')')
	var masked bool
	switch open {
	case '[':
		if m.hostRange() {
			return
		}
		placeholder, closer, masked = List, ']', m.isList()
	case '{':
		closer, masked = '}', m.isNested() || m.isPayload()
	default:
		masked = isAlnum(m.last()) && m.isNested()
	}
	masked = masked && !m.isErrorValue()
	m.copyTo(m.pos + 1)
	if masked {
		m.put(placeholder, m.closingBracket(open, closer))
	}
}

// hostRange masks the numbered names that end in the bracket at m.pos, as in
// node-[3,40] or gpu[01-16], if it holds such numbers.
func (m *masker) hostRange() bool {
	t := m.template()
	start := spanBack(t, len(t), isToken)
	if start == len(t) || !isLetter(t[start]) || !isDigit(m.at(m.pos+1)) {
		return false
	}
	end := span(m.in, m.pos+1, func(c byte) bool { return isDigit(c) || c == '-' || c == ',' })
	if m.at(end) != ']' || !hasSuffix(t, "-") && bytes.IndexByte(m.in[m.pos:end], '-') < 0 {
		return false
	}
	m.drop(len(t) - start)
	m.put(ID, end+1)
	return true
}

// closingBracket returns the place of the bracket that closes the one before
// m.pos, or the end of a message that was cut short.
func (m *masker) closingBracket(open, closer byte) int {
	for at, depth := m.pos, 1; ; at++ {
		next := bytes.IndexByte(m.in[at:], closer)
		if next < 0 {
			return len(m.in)
		}
		depth += bytes.Count(m.in[at:at+next], []byte{open}) - 1
		if at += next; depth == 0 {
			return at
		}
	}
}

// isList reports whether the square bracket at m.pos opens a list.
func (m *masker) isList() bool {
	first := m.pos + 1
	if t := m.template(); hasSuffix(t, " map") || hasSuffix(t, "=map") { // as Go prints one
		return true
	}
	if c := m.last(); c == '=' || c == ',' {
		return m.at(first) != ':' && m.at(span(m.in, first, isHex)) != ':' // not an IPv6 address
	}
	if c := m.at(first); c == '{' || c == '"' || c == '\'' {
		return len(m.template()) > 0
	}
	end := span(m.in, first, isToken)
	if c := m.at(end); end > first && (c == '(' || c == '{') { // of objects: [Trip(id=
		return isUpper(m.at(first)) && m.at(span(m.in, end+1, isToken)) == '='
	}
	if len(m.template()) > 0 {
		end = max(end, plainItems(m.in, first))
	}
	for items := 1; end > first && len(m.template()) > 0; items++ {
		if m.at(end) == ':' && isAlnum(m.at(end+1)) { // a pair
			end = span(m.in, end+1, isToken)
		}
		if m.at(end) != ',' {
			return items > 1 && (m.at(end) == ']' || end == len(m.in))
		}
		if first = end + 1; m.at(first) == ' ' {
			first++
		}
		end = span(m.in, first, isToken)
	}
	return false
}

// isNested reports whether the bracket at m.pos opens an object that is the
// value of a field: route=Route(id=7), data={id=7}.
func (m *masker) isNested() bool {
	t := m.template()
	name := spanBack(t, len(t), isToken)
	return hasSuffix(t[:name], "=") && (name == len(t) || m.at(span(m.in, m.pos+1, isToken)) == '=')
}

// isPayload reports whether the brace at m.pos opens JSON that is not an
// error's body, or a map from ids to values.
func (m *masker) isPayload() bool {
	const reach = 160 // an error's body says what it is in its first keys
	if c := m.at(m.pos + 1); c != '"' && c != '\'' {
		key := span(m.in, m.pos+1, isToken)
		return (m.at(key) == '=' || m.at(key) == ':') && !isName(m.in[m.pos+1:key])
	}
	head := m.in[m.pos:min(m.pos+reach, len(m.in))]
	for _, key := range errorKeys {
		if bytes.Contains(head, []byte(key)) {
			return false
		}
	}
	return len(m.template()) > 0
}

// isErrorValue reports whether the bracket at m.pos belongs to a field that says what went wrong.
func (m *masker) isErrorValue() bool {
	t := m.template()
	start, end := lastWord(t[:spanBack(t, len(t), isToken)])
	c := cueOf(t[start:end])
	return c == cueError || c == cueReason
}
