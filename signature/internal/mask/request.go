package mask

import (
	"bytes"
	"unicode/utf8"
)

// isRoute reports whether the path at m.pos is that of a request, not of a file.
func (m *masker) isRoute(token []byte) bool {
	if hasPrefix(token, "//") && m.last() == ':' {
		return false
	}
	switch m.cueBefore() {
	case cueMethod, cueRoute:
		return true
	case cuePath:
		if bytes.Contains(m.template(), []byte("ethod")) {
			return true
		}
	}
	return hasPrefix(token, "/api/") || len(token) > 3 && token[1] == 'v' && isDigit(token[2]) && token[3] == '/' ||
		hasSuffix(m.template(), URL)
}

// route keeps the route at m.pos, with its variable segments masked and
// without its query, and the status that follows it.
func (m *masker) route() {
	for m.at(m.pos) == '/' {
		end, seen := m.pos+1, uint8(0)
		for ; end < len(m.in) && (inSegment(m.in[end]) || m.in[end] == '\'' && isLetter(m.at(end+1))); end++ {
			seen |= classes[m.in[end]]
		}
		if m.at(end) != '/' {
			end = m.trimSentence(end)
		}
		segment := m.in[m.pos+1 : end]
		if isFixedSegment(segment, seen) {
			m.copyTo(end)
		} else {
			m.out = append(m.out, "/"+ID...)
			m.skipTo(end)
		}
	}
	if c := m.at(m.pos); c == '?' || c == '#' || c == ';' && isAlnum(m.at(m.pos+1)) {
		m.skipTo(m.trimSentence(span(m.in, m.pos, inURL)))
	}
	if hasPrefix(m.in[m.pos:], " HTTP/") && isDigit(m.at(m.pos+len(" HTTP/"))) {
		m.skipTo(span(m.in, m.pos+len(" HTTP/"), func(c byte) bool { return isDigit(c) || c == '.' }))
	}
	m.status()
	m.hasRoute = true
}

func inSegment(c byte) bool { return c > ' ' && c != 0x7f && !endsSegment[c] }

var endsSegment = [256]bool{'/': true, '?': true, '#': true, ';': true, '"': true, '\'': true, '`': true, ',': true}

// isFixedSegment reports whether a segment of a route is the same in every
// request. seen has the classes of its bytes.
func isFixedSegment(segment []byte, seen uint8) bool {
	const maxSegment = 48 // longer ones are titles or tokens
	if len(segment) > maxSegment {
		return false
	}
	if seen&^(1<<lower|1<<quiet) != 0 && (!isName(segment) || bytes.ContainsAny(segment, "@%=")) {
		return false
	}
	return span(segment, 0, func(c byte) bool { return c < utf8.RuneSelf }) == len(segment)
}

// status keeps the three digits that follow a route.
func (m *masker) status() {
	const maxGap = len(`" -> `)
	start := m.pos
	for start-m.pos < maxGap && leadsToStatus[m.at(start)] && (m.at(start) != ' ' || m.at(start-1) != ' ') {
		start++
	}
	end := span(m.in, start, isDigit)
	if end-start != 3 || m.in[start] == '0' || m.in[start] > '5' || !m.endsToken(end) {
		return
	}
	if unit, _ := m.unitAfter(end); unit == "" {
		m.copyTo(end)
		m.hasCode = true
	}
}

// isStatusOfRequest reports whether the number that ends at end stands by
// itself in a request that has no status yet: GET /pay 12ms 504, 504 | GET /pay.
func (m *masker) isStatusOfRequest(end int) bool {
	const reach = 80 // a duration and an address may come between
	if from, to := lastWord(m.template()); m.hasCode || from < to || m.countsNoun(end) {
		return false
	}
	if m.hasRoute {
		return true
	}
	ahead := m.in[end:min(end+reach, len(m.in))]
	if m.trial {
		ahead = m.in[end:]
	}
	gap := spanBack(ahead, max(bytes.IndexByte(ahead, '/'), 0), func(c byte) bool { return c == ' ' || c == '"' })
	method := ahead[spanBack(ahead, gap, isUpper):gap]
	return len(method) > 0 && cueOf(method) == cueMethod
}

var leadsToStatus = [256]bool{' ': true, '"': true, '-': true, '=': true, '>': true, ':': true, '(': true, '[': true, '|': true, ',': true}
