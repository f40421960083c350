// Package layout splits a line into its keys and values, in place.
//
// A layout is a line's sequence of keys. The general path has sonic validate
// any line, splits it, and teaches its layout to the fast path, which checks
// later lines against the known layouts. Both give the same Doc.
package layout

import "strings"

// Padding is how many readable bytes must follow any text given to this package.
const Padding = 64

// A Kind says how a value is written.
type Kind uint32

// The kinds of value. Objects are not values: their members are.
const (
	Bare    Kind = iota // a number, true, false, or an unquoted logfmt value
	String              // with no escapes
	Escaped             // a string with escapes
	Null
	Array
)

// A span locates a value without its quotes. That of a null is empty.
type span struct {
	start, end uint32
	kind       Kind
}

// A Layout is a sequence of keys. It belongs to the goroutine of the Reader that made it.
type Layout struct {
	Paths []string // of each slot, dotted, as written
	Plan  any      // whatever the caller has worked out from Paths

	found []foundKey
}

type foundKey struct {
	key  string
	slot int
}

// maxFoundKeys is more keys than one command looks up.
const maxFoundKeys = 32

// Find returns the slot of the first path that is key or, failing that, ends
// in it, in any case. It returns -1 if there is none.
func (l *Layout) Find(key string) int {
	for _, f := range l.found {
		if f.key == key {
			return f.slot
		}
	}
	slot := Find(l.Paths, key)
	if len(l.found) < maxFoundKeys {
		l.found = append(l.found, foundKey{key, slot})
	}
	return slot
}

// Find is Layout.Find for any paths.
func Find(paths []string, key string) int {
	slot := -1
	for i, path := range paths {
		at := len(path) - len(key)
		if at < 0 || !strings.EqualFold(path[at:], key) {
			continue
		}
		if at == 0 {
			return i
		}
		if slot < 0 && path[at-1] == '.' {
			slot = i
		}
	}
	return slot
}

// A Doc is a line split into values, one for each slot of its layout. It points into the line.
type Doc struct {
	Layout *Layout
	text   []byte
	spans  []span
}

// Raw returns a value as it is written, without its quotes.
func (d *Doc) Raw(slot int) ([]byte, Kind) {
	s := &d.spans[slot]
	return d.text[s.start:s.end], s.kind
}

// Plain returns a scalar that needs no decoding, or else nothing.
func (d *Doc) Plain(slot int) []byte {
	if s := &d.spans[slot]; s.kind <= String {
		return d.text[s.start:s.end]
	}
	return nil
}

// Text returns a scalar as text, unescaped into a if need be. It is empty for a null or an array.
func (d *Doc) Text(slot int, a *Arena) []byte {
	s := &d.spans[slot]
	if s.kind > String {
		return a.decode(d.text[s.start:s.end], s.kind)
	}
	return d.text[s.start:s.end]
}

// An Arena holds the text made up for one record. What it returns is valid until Reset.
type Arena struct{ buf, free []byte }

// Reset makes the arena's memory free for the next record.
func (a *Arena) Reset() { a.buf = a.buf[:0] }

// Alloc returns an empty slice to which n bytes can be appended, with Padding after those.
func (a *Arena) Alloc(n int) []byte {
	if cap(a.buf)-len(a.buf) < n+Padding {
		a.buf = make([]byte, 0, max(n+Padding, 2*min(cap(a.buf), maxArenaDoubling)))
	}
	at := len(a.buf)
	a.buf = a.buf[:at+n]
	return a.buf[at:at]
}

// maxArenaDoubling keeps one huge record from reserving twice its size.
const maxArenaDoubling = 1 << 20

// Join returns the two texts with sep between them, or the one that is not empty.
func (a *Arena) Join(first []byte, sep string, second []byte) []byte {
	if len(first) == 0 {
		return second
	}
	if len(second) == 0 {
		return first
	}
	out := a.Alloc(len(first) + len(sep) + len(second))
	return append(append(append(out, first...), sep...), second...)
}

// IsLine reports whether a Reader can take text as it is.
func IsLine(text []byte) bool {
	return cap(text) > len(text)+Padding && text[:len(text)+1][len(text)] == '\n'
}

// Line returns a copy of text that a Reader can take: a newline and Padding follow it.
func (a *Arena) Line(text []byte) []byte {
	return append(append(a.Alloc(len(text)+1), text...), '\n')[:len(text)]
}

func (a *Arena) decode(raw []byte, kind Kind) []byte {
	if kind != Escaped {
		return nil
	}
	return a.Unescape(raw)
}
