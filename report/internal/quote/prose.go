package quote

import "strings"

// Prose returns a line of Markdown that shows s as it is. Plain words and
// numbers stay bare, so that a sentence reads as one; each quotation, and each run
// of anything that could become markup, a link or a mention, goes into a code
// span. The result must not start a line.
func Prose(s string) string {
	var parts, run []string
	flush := func() {
		if len(run) > 0 {
			text := strings.Join(run, " ")
			inner := strings.TrimRight(text, ",;:.")
			parts, run = append(parts, Code(inner)+text[len(inner):]), nil
		}
	}
	quoting := false
	for _, word := range strings.Fields(s) {
		if quoting = quoting != (strings.Count(word, `"`)%2 == 1); !quoting && plain(word, len(parts)+len(run) == 0) {
			flush()
			parts = append(parts, word)
		} else {
			run = append(run, word)
		}
	}
	flush()
	return strings.Join(parts, " ")
}

// plain reports whether a word means nothing to a renderer. The first in a list item could start a list of its own.
func plain(word string, first bool) bool {
	if first && (word[0] == '-' || strings.Trim(word, "0123456789") == "." || strings.Trim(word, "0123456789") == ")") {
		return false
	}
	word = strings.TrimRight(word, ",;:.)")
	var previous rune
	for _, r := range word {
		letter, digit := 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z', '0' <= r && r <= '9'
		if !letter && !digit && !strings.ContainsRune("-,.:%/('×", r) {
			return false
		}
		if (previous == '.' || previous == ':') && !digit { // a host name, a URL or an emoji
			return false
		}
		previous = r
	}
	return !strings.HasPrefix(word, "www.")
}
