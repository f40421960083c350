package mask

import "unicode/utf8"

const (
	// maxCodeDigits fits the longest exit codes, those of Windows: 3221225477.
	maxCodeDigits = 10
	// maxCode fits codes like 0x80070005 and AADSTS7000215, and leaves out most ids.
	maxCode = 14
	// maxShortCode is the most digits in a code that only the word "code" announces.
	// Longer ones are sent to users to type in.
	maxShortCode = 5
)

// lastWord returns the bounds of the word that t ends with, apart from the
// punctuation that leads to a value. Of statusCode or exit_code it is the last part.
func lastWord(t []byte) (start, end int) {
	const maxGap = 5 // as in `": ["`
	for end = len(t); end > 0 && len(t)-end < maxGap && leadsToValue[t[end-1]]; {
		end--
	}
	start = spanBack(t, end, isLower)
	if start == end {
		return spanBack(t, end, isUpper), end
	}
	if start > 0 && isUpper(t[start-1]) {
		start--
	}
	return start, end
}

var leadsToValue = [256]bool{' ': true, ':': true, '=': true, '(': true, '[': true, '"': true, '\'': true, '-': true, '_': true, '#': true}

// cueBefore returns what the words before m.pos say of the value there.
func (m *masker) cueBefore() cue {
	t := m.template()
	start, end := lastWord(t)
	if start == end {
		if end > 0 && t[end-1] >= utf8.RuneSelf {
			return wideCue(t[:end])
		}
		if hasSuffix(t[:end], "->") || hasSuffix(t[:end], "=>") {
			return cueReply
		}
		return cueNone
	}
	c := cueOf(t[start:end])
	if c != cueLink && c != cueCode {
		return c
	}
	start, end = lastWord(t[:start])
	switch before := cueOf(t[start:end]); {
	case before == cueNoCode:
		return cueNone
	case before == cueExit, before == cueError && c == cueCode:
		return cueExit
	case c == cueCode, before == cueCode:
		return cueCode
	case before == cueError, before == cueEnded:
		return cueError
	}
	return cueReply
}

// isCodeNumber reports whether the digits at m.pos, after a cue, are a status or code.
func (m *masker) isCodeNumber(c cue, digits []byte) bool {
	switch c {
	case cueExit:
		return true
	case cueCode:
		return len(digits) <= maxShortCode
	case cueError:
		return len(digits) <= maxShortCode && (len(digits) >= 3 && !hasSuffix(m.template(), ": ") || !m.countsNoun(m.pos+len(digits)))
	case cueReply, cueReturn:
		end := m.pos + len(digits)
		return isStatus(digits) && !m.countsNoun(end) || c == cueReturn && len(digits) <= len("255") && m.at(end) != ' '
	}
	return false
}

// countsNoun reports whether the number that ends at end is followed by what it counts.
func (m *masker) countsNoun(end int) bool {
	if m.at(end) != ' ' || !isLower(m.at(end+1)) {
		return false
	}
	isKey := m.at(span(m.in, end+1, isToken)) == '='
	return !isKey && !uncountable.has(m.in[end+1:span(m.in, end+1, isLetter)])
}

// isStatusLine reports whether the three digits at m.pos are an HTTP status by
// their setting: 503 Service Unavailable, 503 from billing, billing: 503.
func (m *masker) isStatusLine(digits []byte) bool {
	if !isStatus(digits) {
		return false
	}
	start := m.pos + len(digits)
	if m.isStatusOfRequest(start) {
		return true
	}
	if m.at(start) != ' ' {
		return start == len(m.in) && hasSuffix(m.template(), ": ") || m.at(start) == ')' && hasSuffix(m.template(), " (")
	}
	if start++; m.at(start) == '(' {
		start++
	}
	end := span(m.in, start, isLetter)
	return m.endsToken(end) && reasonWords.has(m.in[start:end])
}

// endsToken reports whether a token ends at end, perhaps with a full stop.
func (m *masker) endsToken(end int) bool {
	return !isToken(m.at(end)) || m.at(end) == '.' && !isToken(m.at(end+1))
}

// isStatus reports whether digits are an HTTP status that servers and proxies use.
func isStatus(digits []byte) bool {
	if len(digits) != 3 {
		return false
	}
	n := int(digits[0]-'0')*100 + int(digits[1]-'0')*10 + int(digits[2]-'0')
	for _, r := range statusRanges {
		if n <= r[1] {
			return n >= r[0]
		}
	}
	return false
}

// isCode reports whether a token of letters and digits at m.pos is an error
// code, by its vendor's prefix or by the words before it.
func (m *masker) isCode(token []byte) bool {
	if len(token) > maxCode {
		return false
	}
	isHexLiteral := hasPrefix(token, "0x") || hasPrefix(token, string(standInDigit)+"x")
	if !isHexLiteral && span(token, 0, func(c byte) bool { return !isLower(c) }) < len(token) {
		return false
	}
	prefix := span(token, 0, func(c byte) bool { return !isDigit(c) })
	if span(token, prefix, isDigit) == len(token) && isCodePrefix(token[:prefix], len(token)-prefix) {
		return true
	}
	c := m.cueBefore()
	return c == cueExit || c == cueCode || c == cueError
}
