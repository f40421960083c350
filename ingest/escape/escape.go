// Package escape finds and removes a terminal's escape sequences (ECMA-48).
//
// A sequence that is cut short is text, so that a stray ESC cannot hide the rest
// of a line, and all other bytes pass unchanged, valid UTF-8 or not.
package escape

import (
	"bytes"
	"strings"
)

// Byte starts every sequence.
const Byte = 0x1b

// Length measures the sequence that s starts with, or returns 0 if no whole one is there.
func Length[T string | []byte](s T) int {
	if len(s) < 2 || s[0] != Byte {
		return 0
	}
	i, lowestFinal := 1, byte('0')
	switch s[1] {
	case ']', 'P', 'X', '^', '_':
		return stringLength(s)
	case '[':
		i, lowestFinal = 2, '@'
	}
	for i < len(s) && ' ' <= s[i] && s[i] < lowestFinal {
		i++
	}
	if i < len(s) && lowestFinal <= s[i] && s[i] <= '~' {
		return i + 1
	}
	return 0
}

// stringLength measures a title, link or other string, which a bell or ESC \ ends.
func stringLength[T string | []byte](s T) int {
	for i := 2; i < len(s) && s[i] != '\n'; i++ {
		switch {
		case s[i] == '\a':
			return i + 1
		case s[i] == Byte && i+1 < len(s) && s[i+1] == '\\':
			return i + 2
		case s[i] == Byte:
			return i
		}
	}
	return 0
}

// Append appends text to dst without its sequences. dst may be text[:0].
func Append(dst, text []byte) []byte {
	for {
		i := bytes.IndexByte(text, Byte)
		if i < 0 {
			return append(dst, text...)
		}
		n := Length(text[i:])
		if n == 0 {
			i++
		}
		dst, text = append(dst, text[:i]...), text[i+n:]
	}
}

// Strip returns s without its sequences.
func Strip(s string) string {
	if strings.IndexByte(s, Byte) < 0 {
		return s
	}
	text := []byte(s)
	return string(Append(text[:0], text))
}
