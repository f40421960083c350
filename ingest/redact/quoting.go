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
	text, first := s[start:end], len(sc.spans)
	if q != 0 && strings.IndexByte(text, '\\') < 0 && strings.IndexByte(text, q) < 0 {
		sc.inner(text)
	} else {
		read := func(rest string) (string, int) { return unescape(rest, q) }
		plain := rewrite(text, read, nil)
		if sc.inner(plain); strings.IndexByte(plain, escape.Byte) >= 0 {
			sc.uncoloured(plain)
		}
		sc.placeSpans(first, text, read)
	}
	for i := first; i < len(sc.spans); i++ {
		sc.spans[i] = span{start: sc.spans[i].start + start, end: sc.spans[i].end + start}
	}
}

// uncoloured scans s without its colours, which loggers put between a name and its value.
func (sc *scanner) uncoloured(s string) {
	first, read := len(sc.spans), func(rest string) (string, int) { return "", escape.Length(rest) }
	sc.inner(rewrite(s, read, nil))
	sc.placeSpans(first, s, read)
}

// inner scans a text that was taken from the current one.
func (sc *scanner) inner(text string) {
	if sc.depth == maxDepth {
		return
	}
	read := sc.read
	sc.depth, sc.read = sc.depth+1, 0
	sc.scan(text)
	sc.depth, sc.read = sc.depth-1, read
}

// placeSpans takes the spans from the first on, which are in what read made of s, to their places in s.
func (sc *scanner) placeSpans(first int, s string, read reader) {
	if first == len(sc.spans) {
		return
	}
	places := make([]int, 0, len(s)+1)
	rewrite(s, read, func(from int) { places = append(places, from) })
	places = append(places, len(s))
	for i := first; i < len(sc.spans); i++ {
		sc.spans[i] = span{start: places[sc.spans[i].start], end: places[sc.spans[i].end]}
	}
}

func unquote(s string) string {
	return rewrite(s, func(rest string) (string, int) { return unescape(rest, 0) }, nil)
}

// A reader returns the text for what rest starts with, and the size of that, or 0 to leave it.
type reader func(rest string) (text string, size int)

// rewrite replaces what read finds in s. It tells note, unless that is nil, where each byte of the result came from.
func rewrite(s string, read reader, note func(from int)) string {
	var out strings.Builder
	out.Grow(len(s))
	for i := 0; i < len(s); {
		piece, size := "", 0
		if is(s[i], trigger|quote) {
			piece, size = read(s[i:])
		}
		step := 0
		if size == 0 {
			for size = 1; i+size < len(s) && !is(s[i+size], trigger|quote); {
				size++
			}
			piece, step = s[i:i+size], 1
		}
		for n := 0; note != nil && n < len(piece); n++ {
			note(i + n*step)
		}
		out.WriteString(piece)
		i += size
	}
	return out.String()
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
