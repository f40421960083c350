// Package lexicon holds general knowledge of failures as tables: the words in
// which programs report them, the words for what operators do, and the
// well-known programs.
package lexicon

import (
	"strings"
	"unicode"
)

const (
	// mostWords is as far as a message is read; what is informative comes sooner.
	mostWords = 160
	// mostSkipped is how many words "_" stands for: a name, or an address.
	mostSkipped = 7
)

// Words splits text into lower-case words at every other character, and where camel case does.
func Words(text string) []string {
	var words []string
	start, lower := -1, false
	for i, c := range text + " " {
		inWord := unicode.IsLetter(c) || unicode.IsDigit(c)
		if start >= 0 && (!inWord || unicode.IsUpper(c) && (lower || i-start > 1 && i+1 < len(text) && unicode.IsLower(rune(text[i+1])))) {
			if words, start = append(words, strings.ToLower(text[start:i])), -1; len(words) == mostWords {
				break
			}
		}
		if lower = unicode.IsLower(c); inWord && start < 0 {
			start = i
		}
	}
	return words
}

// A phrasebook finds phrases, each of which belongs to a row of a table.
//
// In a phrase, "word*" is any word that starts so, "_" a few words or none, "-" two at most, "#"
// a number other than 0, "5xx" a status from 500 to 599, and "^" and "$" the text's ends.
type phrasebook map[string][]phrase // by the first letters of the first word

type phrase struct {
	words []string
	opens bool
	row   int
}

func key(word string) string { return word[:min(len(word), 3)] }

// add takes phrases that are separated by commas.
func (b phrasebook) add(row int, phrases string) {
	for text := range strings.SplitSeq(phrases, ",") {
		text, opens := strings.CutPrefix(strings.TrimSpace(text), "^")
		if words := strings.Fields(text); len(words) > 0 {
			b[key(words[0])] = append(b[key(words[0])], phrase{words, opens, row})
		}
	}
}

// first returns the lowest row that has a phrase in words, or -1.
func (b phrasebook) first(words []string) int {
	row := -1
	for i, word := range words {
		for _, p := range b[key(word)] {
			if (row < 0 || p.row < row) && (i == 0 || !p.opens) && matches(p.words, words[i:]) {
				row = p.row
			}
		}
	}
	return row
}

func matches(pattern, words []string) bool {
	switch {
	case len(pattern) == 0:
		return true
	case pattern[0] == "$":
		return len(words) == 0
	case pattern[0] == "_", pattern[0] == "-":
		most := mostSkipped
		if pattern[0] == "-" {
			most = 2
		}
		for skip := range min(most, len(words)) + 1 {
			if matches(pattern[1:], words[skip:]) {
				return true
			}
		}
		return false
	}
	return len(words) > 0 && fits(pattern[0], words[0]) && matches(pattern[1:], words[1:])
}

func fits(pattern, word string) bool {
	number := strings.Trim(word, "0123456789") == ""
	switch stem, open := strings.CutSuffix(pattern, "*"); {
	case open:
		return strings.HasPrefix(word, stem)
	case pattern == "#":
		return number && word != "0"
	case pattern == "5xx":
		return number && len(word) == 3 && word[0] == '5'
	}
	return pattern == word
}
