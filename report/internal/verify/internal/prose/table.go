package prose

import (
	"slices"
	"unicode/utf8"
)

// A span is tokens[start:end] of a statement.
type span struct{ start, end int }

// cells splits a row at its bars or, if it has none, at its wide gaps.
func cells(tokens []Token) (found []span) {
	isBar := func(t Token) bool { return !t.Quoted && In("| │ ┃", t.Text) }
	barred, start := slices.ContainsFunc(tokens, func(t Token) bool { return isBar(t) && t.Gap != Glued }), 0
	for i, t := range tokens {
		switch {
		case isBar(t) && i == 0:
			start = 1
		case barred && isBar(t):
			found, start = append(found, span{start, i}), i+1
		case !barred && t.Gap == Wide && i > 0:
			found, start = append(found, span{start, i}), i
		}
	}
	if start < len(tokens) {
		found = append(found, span{start, len(tokens)})
	}
	return found
}

// heading returns the cell of header that stands above a cell of row: the one at
// the same place or, where the two have not as many cells, in the same columns.
func heading(header, row *Statement, cell int) (span, bool) {
	if len(header.cells) == len(row.cells) || In("| │ ┃", row.Tokens[0].Text) && cell < len(header.cells) {
		return header.cells[cell], true
	}
	from, to := row.columns(row.cells[cell])
	for _, h := range header.cells {
		if start, end := header.columns(h); start < to && from < end {
			return h, true
		}
	}
	return span{}, false
}

func (s *Statement) columns(cell span) (from, to int) {
	if cell.start == cell.end {
		return 0, 0
	}
	last := s.Tokens[cell.end-1]
	return s.indent + s.Tokens[cell.start].column, s.indent + last.column + utf8.RuneCountInString(last.Text)
}

// maxCellWords is how much may stand beside the figure in a cell that is no sentence.
const maxCellWords = 3

// inTable reads a figure that has a cell to itself by the heading of its column.
func (c *clause) inTable(claim *Claim) bool {
	cell := slices.IndexFunc(c.cells, func(s span) bool { return s.start == claim.Start })
	if c.header < 0 || cell < 0 {
		return false
	}
	header := c.all[c.header]
	above, ok := heading(header.Statement, c.Statement, cell)
	if !ok {
		return false
	}
	label, names := header.Tokens[above.start:above.end], c.rowNames(header, cell)
	if across := header.namesIn(above); len(across) > 0 { // the names head the columns
		label, names = c.Tokens[c.cells[0].start:c.cells[0].end], across
	}
	role, rest := roleOf(label), c.Tokens[min(claim.End, c.cells[cell].end):c.cells[cell].end]
	isProse := len(rest) > 0 && rest[0].IsWord() && (len(rest) > maxCellWords || len(c.namesIn(c.cells[cell])) > 0)
	if len(names) == 0 || isProse || claim.Kind == Clock && role == Whenever {
		return false
	}
	claim.about(names)
	claim.Role = role
	claim.Direct = names[0].Start < claim.Start || !slices.Contains(c.services[:claim.Start], true)
	claim.Sure = claim.Kind == Clock
	if claim.Kind != Number && claim.Kind != Rate || has(label, elsewhere|foreign|supposes|measures) {
		return true
	}
	if per := unitIn(label); per > 0 && claim.Kind == Number {
		claim.Figure = claim.asRate(per)
	}
	plain := !slices.ContainsFunc(label, func(t Token) bool { return t.IsWord() && !t.is(links) })
	counts := has(label, record) || slices.ContainsFunc(label, func(t Token) bool { return In("count total n number volume", t.Text) })
	claim.Sure = claim.Kind == Rate && (plain || unitIn(label) == 0) || claim.IsWhole() && plain && counts && !In("line time", label[0].Text)
	claim.Part = role != Whenever && claim.Kind == Number
	return true
}

// unitIn returns the seconds in the unit of a heading such as "Rate" or "Errors/min", or 0 if it is no rate's.
func unitIn(label []Token) (per float64) {
	for i, t := range label {
		if t.seconds() > 0 && In("/ per", at(label, i-1).Text) {
			return t.seconds()
		}
		if In("rate", t.Text) {
			per = 60
		}
	}
	return per
}

// rowNames returns what a cell is about: the names of the row's first cell that
// opens with one, or of a later such cell under the same heading.
func (c *clause) rowNames(header *clause, cell int) (names []Name) {
	first := ""
	for i, s := range c.cells {
		found := c.namesIn(s)
		if len(found) == 0 || c.unknownWords(s.start, found[0].Start) > 0 && !c.Tokens[found[0].Start].Quoted {
			continue
		}
		above, _ := heading(header.Statement, c.Statement, i)
		if label := Join(header.Tokens[above.start:above.end]); names == nil {
			names, first = found, label
		} else if label == first && i < cell {
			names = found
		}
	}
	return names
}

// namesIn returns the names that start in a span.
func (c *clause) namesIn(s span) []Name { return c.names[c.nameFrom(s.start):c.nameFrom(s.end)] }

// ClassCell returns the token that stands alone in a row under the heading "Class", or -1.
func ClassCell(statements []Statement, row int) int {
	s := &statements[row]
	if s.header < 0 {
		return -1
	}
	header := &statements[s.header]
	for i, cell := range s.cells {
		if above, ok := heading(header, s, i); ok && cell.end-cell.start == 1 && above.end > above.start && In("class", header.Tokens[above.end-1].Text) {
			if t := s.Tokens[cell.start]; t.IsWord() && !t.is(links|foreign|negates) {
				return cell.start
			}
		}
	}
	return -1
}
