// Package prose reads a report in text or Markdown as statements (sentences,
// list items and table rows), each with the names and the figures that it holds,
// and ties each figure to the names that it is given for.
package prose

import (
	"html"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A Token is a word or one mark of punctuation. Markdown's emphasis, code
// marks and backslashes are not tokens, so they never come between a name and
// its match.
type Token struct {
	Text   string
	Gap    Gap  // the space before it
	Quoted bool // it is in a code span

	column int // in characters, from the start of the text
}

// A Gap is the kind of space between two tokens.
type Gap uint8

// The gaps, from none to the widest.
const (
	Glued Gap = iota
	Spaced
	Wide    // two or more spaces, or a tab
	Wrapped // a line break
)

// IsWord reports whether t is a word or a number.
func (t Token) IsWord() bool {
	r, _ := utf8.DecodeRuneInString(t.Text)
	return t.Text != "" && isWordRune(r)
}

func (t Token) isDigits() bool {
	return t.Text != "" && !strings.ContainsFunc(t.Text, func(r rune) bool { return r < '0' || r > '9' })
}

func (t Token) startsWithDigit() bool { return t.Text != "" && '0' <= t.Text[0] && t.Text[0] <= '9' }

func (t Token) isCapitalised() bool {
	r, _ := utf8.DecodeRuneInString(t.Text)
	return unicode.IsUpper(r)
}

func isWordRune(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r) }

// standsAlone reports whether r is of a script that puts no space around words.
func standsAlone(r rune) bool {
	return r >= utf8.RuneSelf && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai)
}

// typography undoes what editors and models do to the characters of a name.
var typography = map[rune]string{'‐': "-", '‑': "-", '‘': "'", '’': "'", '“': `"`, '”': `"`}

// narrowDigit gives the usual digit for a full-width one.
func narrowDigit(r rune) rune {
	if '０' <= r && r <= '９' {
		return r - '０' + '0'
	}
	return r
}

func tokenize(text string) []Token {
	text = strings.Map(narrowDigit, strings.ReplaceAll(html.UnescapeString(text), `\_`, "_"))
	var tokens []Token
	gap, quoted, column := Wrapped, false, 0
	for i := 0; i < len(text); {
		r, size := utf8.DecodeRuneInString(text[i:])
		switch {
		case r == '\n':
			gap = Wrapped
		case r == '\t':
			gap = max(gap, Wide)
		case unicode.IsSpace(r):
			gap = max(gap, min(gap+1, Wide))
		case r == '`':
			size = len(text[i:]) - len(strings.TrimLeft(text[i:], "`"))
			quoted = !quoted
		case r == '*' || r == '_' || r == '\\':
		default:
			if isWordRune(r) && !standsAlone(r) {
				size = wordLength(text[i:])
			}
			word, ok := typography[r]
			if !ok {
				word = text[i : i+size]
			}
			tokens = append(tokens, Token{word, gap, quoted, column})
			gap = Glued
		}
		column += utf8.RuneCountInString(text[i : i+size])
		i += size
	}
	return tokens
}

// wordLength counts underscores inside a word, but not those that close
// emphasis. The x of x41 and 41x is a word of its own.
func wordLength(text string) int {
	end := strings.IndexFunc(text, func(r rune) bool { return r != '_' && !isWordRune(r) || standsAlone(r) })
	if end < 0 {
		end = len(text)
	}
	word := strings.TrimRight(text[:end], "_")
	switch last := len(word) - 1; {
	case word[0] == 'x' && (Token{Text: word[1:]}).isDigits():
		return 1
	case word[last] == 'x' && (Token{Text: word[:last]}).isDigits():
		return last
	}
	return len(word)
}

// at returns tokens[i], or an empty token set far apart if there is none.
func at(tokens []Token, i int) Token {
	if i < 0 || i >= len(tokens) {
		return Token{Gap: Wide}
	}
	return tokens[i]
}

// Join returns tokens as plain text on one line.
func Join(tokens []Token) string {
	var text strings.Builder
	for i, t := range tokens {
		if i > 0 && t.Gap != Glued {
			text.WriteByte(' ')
		}
		text.WriteString(t.Text)
	}
	return text.String()
}

// In reports whether word, in any case, is in a list separated by spaces.
func In(list, word string) bool {
	for entry := range strings.SplitSeq(list, " ") {
		if strings.EqualFold(entry, word) {
			return true
		}
	}
	return false
}
