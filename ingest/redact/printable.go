package redact

import (
	"strings"
	"unicode"
	"unicode/utf8"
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
	if strings.IndexByte(s, escape) >= 0 {
		s = stripEscapes(s)
	}
	return strings.Map(printableRune, strings.ReplaceAll(s, "\r\n", " "))
}

// stripEscapes removes the control sequences (CSI) and the commands (OSC) that
// are complete. The rest of a broken one stays, so that it cannot hide text.
func stripEscapes(s string) string {
	var out strings.Builder
	for {
		i := strings.IndexByte(s, escape)
		if i < 0 {
			return out.String() + s
		}
		out.WriteString(s[:i])
		n := sequenceLength(s[i:])
		if n == 0 {
			out.WriteRune(utf8.RuneError)
		}
		s = s[i+max(n, 1):]
	}
}

func sequenceLength(s string) int {
	switch at(s, 1) {
	case '[':
		i := 2
		for ' ' <= at(s, i) && at(s, i) <= '?' {
			i++
		}
		if '@' <= at(s, i) && at(s, i) <= '~' {
			return i + 1
		}
	case ']':
		i := 2 + strings.IndexAny(s[2:], "\a\x1b\n")
		if s[i] == '\a' {
			return i + 1
		}
		if strings.HasPrefix(s[i:], "\x1b\\") {
			return i + 2
		}
	}
	return 0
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
