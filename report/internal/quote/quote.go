// Package quote wraps untrusted text so that Markdown or a shell takes it as text.
package quote

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Code returns s as a Markdown code span. Line breaks become spaces, since
// a new line could start a block and so end the span.
func Code(s string) string {
	s = strings.Map(func(r rune) rune {
		if r == '\n' || r == '\r' {
			return ' '
		}
		return r
	}, s)
	ticks := strings.Repeat("`", longestTicks(s)+1)
	switch {
	case s == "":
		s = " " // an empty span is not a span
	case strings.Trim(s, " ") != "" && strings.Trim(s, "` ") != s:
		s = " " + s + " " // a renderer strips one space from each end
	}
	return ticks + s + ticks
}

// Cell is Code for use inside a table, where a bare pipe ends the cell even in a span.
func Cell(s string) string {
	parts := strings.Split(s, "|")
	for i, part := range parts[:len(parts)-1] {
		// Some renderers let a backslash cancel the next, so the pipe needs an odd number.
		parts[i] += part[len(strings.TrimRight(part, `\`)):] + `\`
	}
	return Code(strings.Join(parts, "|"))
}

// Fence returns s as a fenced Markdown block, without a final newline.
// It must be written at the start of a line.
func Fence(s string) string {
	fence := strings.Repeat("`", max(3, longestTicks(s)+1))
	return fence + "\n" + strings.TrimSuffix(s, "\n") + "\n" + fence
}

func longestTicks(s string) int {
	longest, run := 0, 0
	for i := range len(s) {
		if run++; s[i] != '`' {
			run = 0
		}
		longest = max(longest, run)
	}
	return longest
}

// Shell returns arg as one word for a POSIX shell, on one line, in printable characters.
func Shell(arg string) string {
	switch {
	case arg != "" && arg[0] != '=' && !strings.ContainsFunc(arg, specialToShell): // zsh expands =word
		return arg
	case utf8.ValidString(arg) && !strings.ContainsFunc(arg, unprintable):
		return "'" + strings.ReplaceAll(arg, "'", `'\''`) + "'"
	}
	var word strings.Builder
	for _, b := range []byte(arg) {
		if b < ' ' || b > '~' || b == '\'' || b == '\\' || b == '!' {
			fmt.Fprintf(&word, `\%03o`, b)
		} else {
			word.WriteByte(b)
		}
	}
	return "$'" + word.String() + "'"
}

func specialToShell(r rune) bool {
	alphanumeric := r < utf8.RuneSelf && (unicode.IsLetter(r) || unicode.IsDigit(r))
	return !alphanumeric && !strings.ContainsRune("_-./:=@%+,", r)
}

func unprintable(r rune) bool { return !unicode.IsPrint(r) }
