package redact

import (
	"html"
	"strconv"
	"strings"

	"github.com/logtriage/logtriage/ingest/escape"
)

// opens tells an opening quote from an apostrophe or the mark of a 5" disk.
// Python may put a letter before it: b'x'.
func opens(s string, i int) bool {
	return !is(at(s, i-1), alnum) || oneOf(s[i-1], "burNE") && !is(at(s, i-2), alnum)
}

// closing returns the place of the quote that closes the one at i, or len(s).
func closing(s string, i int) int {
	q := s[i]
	for i++; i < len(s); i++ {
		switch c := s[i]; {
		case c == '\\', c == q && at(s, i+1) == q: // SQL and CSV double a quote
			i++
		case c == q && !is(at(s, i+1), alnum):
			return i
		}
	}
	return len(s)
}

// unquoted scans s[start:end] with one layer of quoting undone: that of the
// quote q, or with q zero any at all.
func (sc *scanner) unquoted(s string, start, end int, q byte) {
	text, places := s[start:end], []int(nil)
	if q == 0 || strings.IndexByte(text, '\\') >= 0 || strings.IndexByte(text, q) >= 0 {
		text, places = unquote(text, q)
	}
	first := len(sc.spans)
	if sc.inner(text, nil); places != nil && strings.IndexByte(text, escape.Byte) >= 0 {
		sc.uncoloured(text)
	}
	sc.moveSpans(first, places, start)
}

// uncoloured scans s without its colours, which loggers put between a name and its value.
func (sc *scanner) uncoloured(s string) {
	text, places := rewrite(s, func(rest string) (string, int) { return "", escape.Length(rest) })
	sc.inner(text, places)
}

// inner scans a text that was taken from the current one.
func (sc *scanner) inner(text string, places []int) {
	if sc.depth == maxDepth {
		return
	}
	first, read := len(sc.spans), sc.read
	sc.depth, sc.read = sc.depth+1, 0
	sc.scan(text)
	sc.depth, sc.read = sc.depth-1, read
	sc.moveSpans(first, places, 0)
}

// moveSpans takes spans of an inner text, from the first on, to their places in the outer.
func (sc *scanner) moveSpans(first int, places []int, offset int) {
	for i := first; i < len(sc.spans); i++ {
		p := &sc.spans[i]
		if places != nil {
			p.start, p.end = places[p.start], places[p.end]
		}
		*p = span{start: p.start + offset, end: p.end + offset}
	}
}

func unquote(s string, q byte) (text string, places []int) {
	return rewrite(s, func(rest string) (string, int) { return unescape(rest, q) })
}

// rewrite replaces what read finds in s. places holds where each byte of the result came from.
func rewrite(s string, read func(rest string) (text string, size int)) (text string, places []int) {
	out, places := make([]byte, 0, len(s)), make([]int, 0, len(s)+1)
	for i := 0; i < len(s); {
		piece, size := s[i:i+1], 1
		if is(s[i], trigger|quote) {
			if text, n := read(s[i:]); n > 0 {
				piece, size = text, n
			}
		}
		for range len(piece) {
			places = append(places, i)
		}
		out, i = append(out, piece...), i+size
	}
	return string(out), append(places, len(s))
}

// maxEntity is the length of the longest character reference worth reading.
const maxEntity = len("&#x00022;")

// unescape reads the escape that s starts with, inside the quote q or outside
// any. The size is 0 if there is none.
func unescape(s string, q byte) (text string, size int) {
	switch c, next := s[0], at(s, 1); {
	case c == q && next == q:
		return s[:1], 2
	case c == '\\' && (is(next, quote) || next == '/'):
		return s[1:2], 2
	case c == '\\' && next == 'e' && at(s, 2) == '[': // Ruby
		return "\x1b", 2
	case c == '\\':
		if r, _, tail, err := strconv.UnquoteChar(s, 0); err == nil {
			return string(r), len(s) - len(tail)
		} else if next == 'u' && len(s) >= 6 && only(s[2:6], alnum) { // half a surrogate pair
			return "?", 6
		}
	case q != 0:
	case c == '%' && is(next, alnum) && is(at(s, 2), alnum):
		if n, err := strconv.ParseUint(s[1:3], 16, 8); err == nil {
			return string([]byte{byte(n)}), 3
		}
	case c == '&':
		if n := strings.IndexByte(s[:min(len(s), maxEntity)], ';') + 1; n > 0 {
			if text := html.UnescapeString(s[:n]); len(text) == 1 {
				return text, n
			}
		}
	}
	return "", 0
}
