package prose

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A Statement is a sentence, a list item or a table row.
type Statement struct {
	Tokens             []Token
	Classes, Templates []Match
	Figures            []Figure

	context int  // the statement whose subject it has if it names none, or -1
	follows bool // that is the sentence before
	whole   bool // it is an item, a row or a heading
	cells   []span
	header  int // the statement that heads its table, or -1
	indent  int
}

// Parse returns the statements that a reader of text sees, in order.
func Parse(text string, classes, templates *Phrases) []Statement {
	text = visible(text, func(markup string) bool {
		return strings.Contains(templates.markup.String(), markup) || strings.Contains(classes.markup.String(), markup)
	})
	var statements []Statement
	blocks := splitBlocks(text, classes)
	last := make([]int, len(blocks)) // each block's last statement
	header, table := -1, -1
	for i, b := range blocks {
		tokens := tokenize(strings.Join(b.lines, "\n"))
		parts := [][]Token{tokens}
		if !b.whole {
			parts = sentences(tokens, classes.Find(tokens), templates.Find(tokens))
		}
		for n, part := range parts {
			s := Statement{Tokens: part, Classes: classes.Find(part), Templates: templates.Find(part), context: -1, header: -1, whole: b.whole, indent: b.indent}
			s.Figures = findFigures(part, inside(len(part), s.Classes, s.Templates))
			if n > 0 {
				s.context, s.follows = len(statements)-1, true
			} else if b.parent >= 0 {
				s.context = last[b.parent]
			}
			if b.row && len(part) > 0 {
				if s.cells = cells(part); b.table == table {
					s.header = header
				} else if !slices.ContainsFunc(s.cells, s.opensWithFigure) {
					header, table = len(statements), b.table
				}
			}
			statements = append(statements, s)
		}
		last[i] = len(statements) - 1
	}
	return statements
}

func (s *Statement) opensWithFigure(cell span) bool {
	return slices.ContainsFunc(s.Figures[:min(len(s.Figures), reach)], func(f Figure) bool { return f.Start == cell.start })
}

// HasCount reports whether n stands in s as an exact, whole number.
func (s *Statement) HasCount(n int64) bool {
	return slices.ContainsFunc(s.Figures, func(f Figure) bool { return f.Is(n) })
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

// IsItem reports whether s is a list item, a table row or a heading, and no sentence.
func (s *Statement) IsItem() bool { return s.whole }

// IsRow reports whether s has cells.
func (s *Statement) IsRow() bool { return len(s.cells) > 1 }

// Context returns the statement whose subject s has if it names none, or -1.
func (s *Statement) Context() int { return s.context }
