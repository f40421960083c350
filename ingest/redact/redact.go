// Package redact makes log text safe to show: it removes secrets, keeping the
// shape around them, and neutralises what a terminal would obey. Redact first
// and clip last, because half a secret can no longer be recognised.
package redact

import "strings"

// Mark stands where a secret was.
const Mark = "[REDACTED]"

// maxPasses bounds the rescans of a text. Removing one secret can change how
// its neighbour reads, but real text settles on the first pass.
const maxPasses = 8

// Text replaces each secret in s with Mark and counts them. A line of JSON
// stays valid JSON. Marks and a template's placeholders, such as <id>, are left
// alone, so a second call changes nothing. Text with no secret is returned as
// it is; text with one may lose its colours too.
func Text(s string) (clean string, hits int) {
	known := tables()
	for range maxPasses {
		sc := scanner{index: known, text: withoutColours(s)}
		if sc.run(); sc.hits == 0 && len(sc.text) < len(s) {
			sc = scanner{index: known, text: s} // a colour may be all that parts a key from the word before it
			sc.run()
		}
		if sc.hits == 0 {
			break
		}
		s = string(append(sc.out, sc.text[sc.done:]...))
		hits += sc.hits
	}
	return s, hits
}

// Field is Text for the value of a named field or environment variable, which
// is dropped whole if the name says that it is a secret. A key may be a dotted
// path.
func Field(key, value string) (clean string, hits int) {
	kind := tables().pathKind(key)
	if kind == notSecret {
		return Text(value)
	}
	kept := 0
	if kind == authorization {
		kept = schemeLength(value)
	}
	if !kind.admits(value[kept:]) {
		return Text(value)
	}
	return value[:kept] + Mark, 1
}

// A scanner makes one pass over a text. Its finders look around the byte that
// triggered them, and call drop for what they find.
type scanner struct {
	*index
	text    string
	out     []byte // text[:done], redacted
	done    int
	hits    int
	strings stringTracker
}

func (sc *scanner) run() {
	s := sc.text
	for i := 0; i < len(s); {
		start := i
		switch class := classes[s[i]]; {
		case class&alnum != 0:
			i = skip(s, i+1, alnum)
			if start+3 < len(s) && sc.starts.has(s[start], s[start+1], s[start+2]) {
				sc.atWord(start, i)
			}
			if i-start >= minRandomRun && start >= sc.done {
				sc.atLongWord(start, i)
			}
		case class&trigger != 0:
			i = sc.atPunctuation(i)
		default:
			i++
		}
		i = max(i, sc.done)
	}
}

// atPunctuation runs the finders for the byte at i, and returns where to go on.
func (sc *scanner) atPunctuation(i int) int {
	rest := sc.text[i:]
	switch rest[0] {
	case ':':
		if n := slashesLength(rest[1:]); n > 0 {
			sc.atURL(i + 1 + n)
		} else {
			sc.atSeparator(rest[0], i, i+1)
		}
	case '=', '>':
		sc.atSeparator(rest[0], i, i+1)
	case '@':
		sc.atAddress(i, i+1)
	case '%', '\\':
		c, size := unescape(rest)
		switch c {
		case '=', ':', '>':
			sc.atSeparator(c, i, i+size)
		case '@':
			sc.atAddress(i, i+size)
		}
		return i + size // so that the n of \n does not join the next word
	case escape:
		return i + colourLength(rest)
	}
	return i + 1
}

// drop replaces text[start:end] with Mark.
func (sc *scanner) drop(start, end int) { sc.replace(start, end, Mark) }

func (sc *scanner) replace(start, end int, with string) {
	start = max(start, sc.done)
	if start >= end || isHidden(sc.text[start:end]) {
		return
	}
	sc.out = append(append(sc.out, sc.text[sc.done:start]...), with...)
	sc.done = end
	sc.hits++
}

// isHidden reports whether value holds nothing but marks, placeholders and
// punctuation, such as the asterisks of an earlier redactor.
func isHidden(value string) bool {
	for i := 0; i < len(value); i++ {
		if n := placeholderLength(value[i:]); n > 0 {
			i += n - 1
		} else if is(value[i], alnum) || value[i] >= 0x80 && !strings.HasPrefix(value[i:], ellipsis) {
			return false
		} else if value[i] >= 0x80 {
			i += len(ellipsis) - 1
		}
	}
	return true
}

// maxPlaceholder is longer than any placeholder of the masker.
const maxPlaceholder = len("<placeholder>")

// placeholderLength measures the Mark or <placeholder> that s starts with.
func placeholderLength(s string) int {
	if strings.HasPrefix(s, Mark) {
		return len(Mark)
	}
	if s == "" || s[0] != '<' {
		return 0
	}
	end := skip(s[:min(len(s), maxPlaceholder)], 1, lower)
	if end > 1 && at(s, end) == '>' {
		return end + 1
	}
	return 0
}
