package words

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/clipperhouse/displaywidth"
)

const ellipsis = "…"

// Width returns how many columns of a terminal s takes.
func Width(s string) int { return displaywidth.String(s) }

// Clip shortens s to width columns, ending in an ellipsis. Like every cut
// here it avoids the middle of a word, where it could leave a different one:
// half of SocketTimeoutException would read as a class that does not exist.
func Clip(s string, width int) string {
	if Width(s) <= width {
		return s
	}
	return strings.TrimRight(s[:cut(s, width-1)], " ") + ellipsis
}

// Wrap breaks s into at most limit lines, clipping the last. The first
// is first columns wide, and may be left empty; the others are width.
func Wrap(s string, first, width, limit int) []string {
	var lines []string
	for room := first; ; room = width {
		if Width(s) <= room {
			return append(lines, s)
		}
		word, _, _ := strings.Cut(s, " ")
		switch n := Width(word); {
		case room < width && n > room && (n <= width || room < 1) && len(lines)+1 < limit:
			lines = append(lines, "")
		case len(lines)+1 >= limit:
			return append(lines, Clip(s, room))
		default:
			at := cut(s, room)
			// Break at a space, unless the word there is too long for any line.
			if space := strings.LastIndexByte(s[:at], ' '); space > 0 && at < len(s) && s[at] != ' ' {
				if next, _, _ := strings.Cut(s[space+1:], " "); Width(next) <= width {
					at = space
				}
			}
			lines = append(lines, strings.TrimRight(s[:at], " "))
			s = strings.TrimLeft(s[at:], " ")
		}
	}
}

// cut returns where to end s for it to fit in width columns. At least one rune is kept.
func cut(s string, width int) int {
	_, one := utf8.DecodeRuneInString(s)
	at := max(one, len(displaywidth.TruncateString(s, width, "")))
	if start := wordStart(s, at); start > 0 {
		return start
	}
	return at
}

// wordStart moves at back until it is between two runes and outside any word or placeholder.
func wordStart(s string, at int) int {
	for at > 0 && at < len(s) && (!utf8.RuneStart(s[at]) || joined(s[at-1], s[at])) {
		at--
	}
	return at
}

func joined(a, b byte) bool { return (inWord(a) || a == '<') && (inWord(b) || b == '>') }

func inWord(b byte) bool {
	return b == '_' || '0' <= b && b <= '9' || 'a' <= b && b <= 'z' || 'A' <= b && b <= 'Z'
}

// Contrast shortens those templates that are wider than width and share a long
// prefix with another, by eliding the prefix, so that clipping the results at
// that width still shows where they differ.
func Contrast(templates []string, width int) []string {
	sorted := slices.Compact(slices.Sorted(slices.Values(templates)))
	result := slices.Clone(templates)
	for i, t := range templates {
		at, _ := slices.BinarySearch(sorted, t)
		shared := 0
		for _, j := range [...]int{at - 1, at + 1} {
			if j >= 0 && j < len(sorted) {
				shared = max(shared, commonPrefix(t, sorted[j]))
			}
		}
		if Width(t) > width && Width(t[:shared]) > width/2 {
			result[i] = elide(t, shared, width)
		}
	}
	return result
}

// elide keeps the start of t, and what follows byte shared with a little before it.
func elide(t string, shared, width int) string {
	head := cut(t, width/4)
	context := max(width/8, width/2-Width(t[shared:]))
	from := wordStart(t, max(0, shared-context))
	if shared-from > context+width/4 { // one very long word
		for from = shared - context; !utf8.RuneStart(t[from]); {
			from--
		}
	}
	if space := strings.LastIndexByte(t[:from], ' '); space >= 0 && from-space <= width/8 {
		from = space // not from the middle of key=value
	}
	if from <= head {
		return t
	}
	return strings.TrimRight(t[:head], " ") + " " + ellipsis + " " + strings.TrimLeft(t[from:], " ")
}

func commonPrefix(a, b string) int {
	n := 0
	for n < len(a) && n < len(b) && a[n] == b[n] {
		n++
	}
	for n > 0 && n < len(a) && !utf8.RuneStart(a[n]) {
		n--
	}
	return n
}
