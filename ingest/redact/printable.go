package redact

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/logtriage/logtriage/ingest/escape"
)

const ellipsis = "…"

// Printable returns s as one line that a terminal can only display. Escape
// sequences are removed and line breaks and tabs become spaces. Other control
// characters, invisible and bidirectional ones, and invalid UTF-8 become U+FFFD.
func Printable(s string) string {
	i := 0
	for i < len(s) && s[i]-' ' <= '~'-' ' {
		i++
	}
	if i == len(s) {
		return s
	}
	s = strings.ToValidUTF8(s, string(utf8.RuneError))
	return strings.Map(printableRune, strings.ReplaceAll(escape.Strip(s), "\r\n", " "))
}

func printableRune(r rune) rune {
	const zwnj, zwj = 0x200c, 0x200d // Persian, Indic scripts and emoji are spelled with them
	switch {
	case r == '\t', r == '\n', r == '\r', unicode.In(r, unicode.Zl, unicode.Zp):
		return ' '
	case r != zwnj && r != zwj && unicode.In(r, unicode.Cc, unicode.Cf):
		return utf8.RuneError
	}
	return r
}

// Clip cuts s to at most maxBytes, at a rune boundary, ending in an ellipsis.
func Clip(s string, maxBytes int) string {
	if len(s) <= maxBytes {
		return s
	}
	end := maxBytes - len(ellipsis)
	if end < 0 {
		return ""
	}
	for end > 0 && !utf8.RuneStart(s[end]) {
		end--
	}
	return s[:end] + ellipsis
}
