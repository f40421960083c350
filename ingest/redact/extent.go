package redact

import "strings"

// A stringTracker follows double quotes through a text, so that a secret found
// inside a JSON or logfmt string is never taken to run past its end.
type stringTracker struct {
	next   int // the first quote or line end not yet passed
	inside bool
	begun  bool
}

// limit returns where the string or the line that holds text[i] ends. Calls
// cost nothing more than one pass in all, as long as i does not go back.
func (sc *scanner) limit(i int) (end int, inString bool) {
	t, s := &sc.strings, sc.text
	if !t.begun {
		t.next, t.begun = nextQuote(s, 0), true
	}
	for t.next < i {
		t.inside = !t.inside && s[t.next] == '"' && opensString(s, t.next)
		t.next = nextQuote(s, t.next+1)
	}
	if t.inside && (at(s, t.next) != '"' || closesString(s, t.next)) {
		return t.next, true
	}
	return len(s), false
}

func nextQuote(s string, i int) int {
	for ; i < len(s) && s[i] != '"' && s[i] != '\n'; i++ {
		if s[i] == '\\' && at(s, i+1) != '\n' {
			i++
		}
	}
	return min(i, len(s))
}

// opensString and closesString tell a string's quotes from stray ones, such as
// that of a 5" disk, by their neighbours.
func opensString(s string, i int) bool  { return !is(at(s, i-1), alnum) }
func closesString(s string, i int) bool { return !is(at(s, i+1), alnum) }

// openingQuote measures the quote at s[i], with the backslashes that escape it.
func openingQuote(s string, i int) int {
	end := i
	for at(s, end) == '\\' {
		end++
	}
	if oneOf(at(s, end), "\"'`") {
		return end + 1 - i
	}
	return 0
}

// quotedEnd returns where the value that starts at start, after an opening
// quote of the given size, ends: at the matching quote, or with its line.
func quotedEnd(s string, start, size int) int {
	quote, depth := s[start-1], size-1
	slashes := 0
	for i := start; i < len(s); i++ {
		switch c := s[i]; {
		case is(c, newline):
			return i
		case c == quote && slashes < depth:
			return i - slashes
		case c == quote && (slashes-depth)%(2*size) == 0:
			return i - depth
		case c == '\\':
			slashes++
		default:
			slashes = 0
		}
	}
	return len(s)
}

// bareEnd returns where the unquoted value at start ends. A password may hold
// any punctuation, so a comma or an ampersand ends it only before another pair.
func bareEnd(s string, start int, inString bool) int {
	i := start
	for i < len(s) && !endsBare(s, i, inString) {
		if s[i] == '\\' && at(s, i+1) == '\\' {
			i++
		}
		i++
	}
	for i > start && oneOf(s[i-1], ".,;:)]}>'") && !closesPlaceholder(s[start:i]) {
		i--
	}
	return i
}

func endsBare(s string, i int, inString bool) bool {
	switch c := s[i]; c {
	case ' ', '\t', '\r', '\n', escape:
		return true
	case '"':
		return !is(at(s, i+1), alnum)
	case '&', ';', ',', '|':
		return startsPair(s, i+1) || at(s, i+1) == '"'
	case '<':
		return at(s, i+1) == '/'
	case '%':
		return strings.HasPrefix(s[i:], "%26")
	case '\\':
		decoded, size := unescape(s[i:])
		return openingQuote(s[:min(len(s), i+maxQuote)], i) > 0 ||
			inString && (decoded == '\n' || at(s, i+1) == 't') ||
			decoded == '&' && startsPair(s, i+size)
	}
	return false
}

// maxQuote is the size of a quote in JSON within JSON within JSON within JSON.
const maxQuote = 8

func closesPlaceholder(value string) bool {
	tail := value[max(0, len(value)-maxPlaceholder):]
	open := strings.LastIndexAny(tail, "<[")
	return open >= 0 && placeholderLength(tail[open:]) == len(tail)-open
}

// startsPair reports whether "name=" or "name:" stands at s[i].
func startsPair(s string, i int) bool {
	window := s[:min(len(s), i+maxKey)]
	end := skip(window, i, name)
	if end > i && at(s, end) == ' ' && at(s, i-1) == ';' {
		end = skip(window, end+1, letter) // a connection string's "User Id="
	}
	return end > i && oneOf(at(s, end), "=:")
}

// lineEnd returns where the line that holds s[i] ends, or the quotation in it.
func lineEnd(s string, i int) int {
	for ; i < len(s); i++ {
		if is(s[i], newline) || s[i] == '\'' || s[i] == '\\' && oneOf(at(s, i+1), `nr\`) {
			break
		}
	}
	return i
}
