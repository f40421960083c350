package prose

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// A Statement is a sentence, a list item or a table row.
type Statement struct {
	Tokens             []Token
	Classes, Templates []Match
	// Counts holds the numbers that can be counts: not times, rates, shares or
	// parts of names. A list item has those of the items nested in it too.
	Counts []int64
}

// Parse returns the statements of text, in order.
func Parse(text string, classes, templates *Phrases) []Statement {
	var statements []Statement
	blocks := splitBlocks(text, classes)
	first := make([]int, len(blocks)) // each block's first statement
	for i, b := range blocks {
		first[i] = len(statements)
		tokens := tokenize(strings.Join(b.lines, "\n"))
		parts := [][]Token{tokens}
		if !b.whole {
			parts = sentences(tokens, classes.find(tokens), templates.find(tokens))
		}
		for _, part := range parts {
			s := Statement{Tokens: part, Classes: classes.find(part), Templates: templates.find(part)}
			for _, c := range findCounts(part, inside(len(part), s.Classes, s.Templates)) {
				s.Counts = append(s.Counts, c.value)
			}
			for p := b.parent; p >= 0; p = blocks[p].parent {
				item := &statements[first[p]]
				item.Counts = append(item.Counts, s.Counts...)
			}
			statements = append(statements, s)
		}
	}
	return statements
}

// inside marks the tokens that are a part, but not the whole, of a match.
func inside(size int, lists ...[]Match) []bool {
	marks := make([]bool, size)
	for _, matches := range lists {
		for _, m := range matches {
			for i := m.Start; i < m.End && m.End-m.Start > 1; i++ {
				marks[i] = true
			}
		}
	}
	return marks
}

// abbreviations end in a full stop that does not end a sentence.
const abbreviations = "e g i vs cf approx ca no incl resp avg est " + months

func sentences(tokens []Token, classes, templates []Match) (parts [][]Token) {
	inName := inside(len(tokens), classes, templates)
	startsClass := make([]bool, len(tokens))
	for _, m := range classes {
		startsClass[m.Start] = true
	}
	start := 0
	for i, t := range tokens {
		if t.Quoted || inName[i] || !In(". ! ? 。", t.Text) || In(abbreviations, at(tokens, i-1).Text) {
			continue
		}
		end := i + 1
		for next := at(tokens, end); next.Gap == Glued && In(`) ] " '`, next.Text); next = at(tokens, end) {
			end++
		}
		if end == len(tokens) || t.Text != "。" && tokens[end].Gap == Glued {
			continue
		}
		// Lower case after "etc." or "/min." goes on, unless it is a name.
		r, _ := utf8.DecodeRuneInString(tokens[end].Text)
		if goesOn := unicode.IsLower(r) && !startsClass[end] && !tokens[end].Quoted || r == '(' || at(tokens, i-1).Text == "."; !goesOn {
			parts, start = append(parts, tokens[start:end]), end
		}
	}
	return append(parts, tokens[start:])
}
