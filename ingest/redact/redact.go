// Package redact makes log text safe to show: it removes secrets, keeping the
// shape around them, and neutralises what a terminal would obey. Redact first
// and clip last, because half a secret can no longer be recognised.
package redact

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"unsafe"
)

// Mark stands where a secret was.
const Mark = "[REDACTED]"

// maxPasses bounds the rescans of a text. The second hides the copies of what
// the first found, and real text is settled by then.
const maxPasses = 8

// Secrets are the values found in one record. Its methods hide them in any part
// of that record, even where nothing beside them says what they are.
type Secrets []string

// Find returns the secrets in a whole record, as it was written.
func Find(record string) Secrets {
	sc := scanner{index: tables()}
	sc.scan(record)
	return sc.found
}

// FindIn is Find without a copy of the record. The result does not point into it.
func FindIn(record []byte) Secrets {
	found := Find(unsafe.String(unsafe.SliceData(record), len(record)))
	for i, secret := range found {
		found[i] = strings.Clone(secret)
	}
	return found
}

// Text replaces each secret in s with Mark and counts them. A line of JSON
// stays valid JSON. Marks and a template's placeholders, such as <id>, are left
// alone, so a second call changes nothing.
func Text(s string) (clean string, hits int) { return Secrets(nil).Field("", s) }

// Field is Text for the value of a named field or environment variable, which
// is dropped whole if the name says that it is a secret. A key may be a dotted
// path.
func Field(key, value string) (clean string, hits int) { return Secrets(nil).Field(key, value) }

// Field is the function [Field] for a part of the record. The key may be empty.
func (known Secrets) Field(key, value string) (clean string, hits int) {
	x := tables()
	if k, kept := x.pathKind(key), schemeLength(value); k != notSecret && k.admits(value[kept:]) {
		return value[:kept] + Mark, 1
	}
	if slices.Contains(known, value) && !isHidden(value) {
		return Mark, 1
	}
	for range maxPasses {
		sc := scanner{index: x, key: key, known: known, found: slices.Clip(known)}
		if sc.scan(value); len(sc.spans) == 0 {
			break
		}
		var n int
		value, n = replace(value, sc.spans)
		known, hits = sc.found, hits+n
	}
	return value, hits
}

// Arguments is Text for a command's arguments, which are read together.
func Arguments(command []string) []string {
	list, _ := json.Marshal(command) // strings cannot fail
	clean, _ := Text(string(list))
	args := make([]string, 0, len(command))
	_ = json.Unmarshal([]byte(clean), &args) // JSON stays JSON
	return args
}

// A span is a part of a text to hide.
type span struct {
	start, end int
	number     bool // in JSON, so that Mark needs quotes
}

// replace puts Mark for each span, and for those that overlap as one.
func replace(s string, spans []span) (clean string, hits int) {
	slices.SortFunc(spans, func(a, b span) int { return cmp.Or(a.start-b.start, b.end-a.end) })
	var out strings.Builder
	done := 0
	for _, p := range spans {
		if p.start >= done {
			out.WriteString(s[done:p.start])
			if hits++; p.number {
				out.WriteString(`"` + Mark + `"`)
			} else {
				out.WriteString(Mark)
			}
		}
		done = max(done, p.end)
	}
	return out.String() + s[done:], hits
}

// isHidden reports whether value holds nothing but marks, placeholders and
// punctuation, such as the asterisks of an earlier redactor.
func isHidden(value string) bool {
	for i := 0; i < len(value); i++ {
		if n := placeholderLength(value[i:]); n > 0 {
			i += n - 1
		} else if strings.HasPrefix(value[i:], ellipsis) {
			i += len(ellipsis) - 1
		} else if is(value[i], alnum) || value[i] >= 0x80 {
			return false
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
