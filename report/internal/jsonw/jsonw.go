// Package jsonw streams compact JSON, with keys in the order they are written.
//
// Strings are escaped by sonic. Its Marshal is not used because it compiles an
// encoder for each type on first use, which takes longer than scanning a small log.
package jsonw

import (
	"bufio"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/bytedance/sonic/encoder"
)

// A Writer writes one JSON value. Errors are left for the bufio.Writer's Flush.
type Writer struct {
	out   *bufio.Writer
	comma bool // the next key or element needs one
}

// New returns a Writer on out.
func New(out *bufio.Writer) *Writer { return &Writer{out: out} }

// put writes a token, after a comma if one is due.
func (w *Writer) put(token string, commaNext bool) {
	if w.comma {
		_ = w.out.WriteByte(',')
	}
	_, _ = w.out.WriteString(token)
	w.comma = commaNext
}

func (w *Writer) nest(open, end string, fill func()) {
	w.put(open, false)
	fill()
	w.comma = false
	w.put(end, true)
}

// Object writes the keys and values that fill writes, in braces.
func (w *Writer) Object(fill func()) { w.nest("{", "}", fill) }

// Array writes the values that fill writes, in brackets.
func (w *Writer) Array(fill func()) { w.nest("[", "]", fill) }

// Key writes a key; its value must come next.
func (w *Writer) Key(key string) *Writer {
	w.put(quote(key)+":", false)
	return w
}

// String writes s, with invalid UTF-8 replaced.
func (w *Writer) String(s string) { w.put(quote(s), true) }

// Strings writes an array of strings.
func (w *Writer) Strings(list []string) {
	w.Array(func() {
		for _, s := range list {
			w.String(s)
		}
	})
}

// Int writes n.
func (w *Writer) Int(n int64) { w.put(strconv.FormatInt(n, 10), true) }

// Bool writes b.
func (w *Writer) Bool(b bool) { w.put(strconv.FormatBool(b), true) }

// Null writes null.
func (w *Writer) Null() { w.put("null", true) }

// Time writes t in RFC 3339, in UTC.
func (w *Writer) Time(t time.Time) { w.put(`"`+t.UTC().Format(time.RFC3339Nano)+`"`, true) }

// Float writes x rounded: below 1 to three significant digits, above it to four,
// and always to at least one decimal. JSON has no infinity or NaN; they become null.
func (w *Writer) Float(x float64) {
	format, digits := byte('g'), 3
	switch size := math.Abs(x); {
	case math.IsNaN(x) || math.IsInf(x, 0):
		w.Null()
		return
	case size >= 100:
		format, digits = 'f', 1
	case size >= 1:
		digits = 4
	}
	x, _ = strconv.ParseFloat(strconv.FormatFloat(x, format, digits, 64), 64) // cannot fail on FormatFloat's output
	w.put(strconv.FormatFloat(x, 'f', -1, 64), true)
}

// quote also escapes what JSON allows bare but a terminal would act on.
func quote(s string) string {
	s = encoder.Quote(strings.ToValidUTF8(s, "\uFFFD"))
	if !strings.ContainsFunc(s, steersTerminal) {
		return s
	}
	var b strings.Builder
	for _, r := range s {
		if steersTerminal(r) {
			fmt.Fprintf(&b, `\u%04x`, r)
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

func steersTerminal(r rune) bool {
	return r > '~' && unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}
