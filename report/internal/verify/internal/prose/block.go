package prose

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// A block is a paragraph, a heading, a table row or the text of a list item.
type block struct {
	lines  []string
	whole  bool // it is one statement, however many sentences it has
	parent int  // the block that it depends on: the item it is nested in, its list's opening or its heading; or -1
	row    bool // it has cells
	table  int  // rows with no blank line between them share this number
	indent int
}

// maxNesting is deeper than the lists that anyone reads.
const maxNesting = 8

// A blocker groups lines into blocks.
type blocker struct {
	classes *Phrases
	blocks  []block
	items   []openItem // outermost first
	open    bool       // the last block may go on to the next line
	number  int        // of the last numbered item
	entry   bool       // the last line was a name and a count alone
	section int        // the block of the last heading, or -1
	opening int        // the block that the list in hand depends on, or -1
	tables  int
}

type openItem struct{ block, indent int }

func splitBlocks(text string, classes *Phrases) []block {
	b := blocker{classes: classes, section: -1, opening: -1}
	for line := range strings.Lines(text) {
		b.add(line)
	}
	return b.blocks
}

func (b *blocker) add(line string) {
	text := strings.TrimLeft(line, " \t>")
	indent := len(line) - len(text) + 3*strings.Count(line[:len(line)-len(text)], "\t")
	text = strings.TrimSpace(text)
	wasEntry := b.entry
	b.entry = false

	if strings.Trim(text, "-=_*~`|:+ ─━┼├┤┌┐└┘┬┴═") == "" || strings.HasPrefix(text, "```") && strings.Count(text, "```") == 1 {
		b.open = false // a blank line, a rule or a fence
		if text == "" {
			b.tables++
		}
	} else if rest, ok := b.cutMarker(text); ok {
		b.start(rest, indent, true)
		if item := &b.blocks[len(b.blocks)-1]; len(b.items) == 0 {
			item.parent = b.opening
		}
		if len(b.items) < maxNesting {
			b.items = append(b.items, openItem{len(b.blocks) - 1, indent})
		}
	} else if strings.HasPrefix(text, "#") && strings.HasPrefix(strings.TrimLeft(text, "#"), " ") {
		heading := strings.TrimLeft(text, "# ")
		if _, rest, ok := cutNumber(heading); ok {
			heading = rest
		}
		b.startSection(heading, indent)
	} else if !b.open && isBoldLine(text) {
		b.startSection(text, indent)
	} else if isRow(text) {
		b.start(text, indent, true)
		row := &b.blocks[len(b.blocks)-1]
		row.row, row.table, b.open = true, b.tables, false
	} else if b.entry = b.isEntry(text); b.open && (!b.entry || !wasEntry) && !b.startsFact(text) && !b.leavesItem(text, indent) {
		last := &b.blocks[len(b.blocks)-1]
		last.lines = append(last.lines, text)
	} else {
		b.start(text, indent, false)
	}
	if n := len(b.blocks) - 1; n >= 0 && text != "" && len(b.items) == 0 {
		if b.opening = b.section; strings.HasSuffix(strings.TrimRight(text, "*"), ":") {
			b.opening = n
		}
	}
}

func (b *blocker) startSection(heading string, indent int) {
	b.section, b.items = -1, nil
	b.start(heading, indent, true)
	b.section, b.open = len(b.blocks)-1, false
	b.tables++
}

// isBoldLine reports whether a line is a heading in all but its mark.
func isBoldLine(text string) bool {
	return strings.HasPrefix(text, "**") && strings.HasSuffix(text, "**") && strings.Count(text, "**") == 2
}

func (b *blocker) start(text string, indent int, whole bool) {
	for len(b.items) > 0 && b.items[len(b.items)-1].indent >= indent {
		b.items = b.items[:len(b.items)-1]
	}
	parent := b.section
	if len(b.items) > 0 {
		parent = b.items[len(b.items)-1].block
	}
	b.blocks = append(b.blocks, block{lines: []string{text}, whole: whole, parent: parent, indent: indent})
	b.open = true
}

// startsFact reports whether a line opens as the one before did, with a class, a
// number or a time, and that one did not break off: one fact a line, with no full stops.
func (b *blocker) startsFact(text string) bool {
	const minWrapped = 50 // columns
	lines := b.blocks[len(b.blocks)-1].lines
	last, next := tokenize(strings.TrimLeft(lines[len(lines)-1], "[")), tokenize(strings.TrimLeft(text, "["))
	if len(last) == 0 || len(next) == 0 {
		return false
	}
	opensWithClass := func(tokens []Token) bool {
		names := b.classes.Find(tokens)
		return len(names) > 0 && names[0].Start == 0 || len(tokens[0].Text) >= 6 && strings.Trim(tokens[0].Text, "0123456789abcdef") == ""
	}
	opensWithClock := func(tokens []Token) bool {
		_, ok := readClock(tokens, 0)
		return ok
	}
	end := last[len(last)-1]
	short := len(lines[len(lines)-1]) < minWrapped
	finished := end.is(record) || end.Text == ")" || end.seconds() > 0 || end.isDigits() && at(last, len(last)-2).Text == ":"
	return opensWithClass(last) && opensWithClass(next) && (short || finished) ||
		opensWithClock(next) && (opensWithClock(last) || opensWithClock(tokenize(lines[0]))) ||
		short && next[0].isDigits() && (last[0].isDigits() || b.entry) ||
		short && finished && opensWithClass(last) && len(findFigures(last, nil)) > 0
}

// leavesItem reports whether a line is a new sentence after a list item, and not the rest of that item.
func (b *blocker) leavesItem(text string, indent int) bool {
	if len(b.items) == 0 || indent > b.items[len(b.items)-1].indent {
		return false
	}
	first, _, _ := strings.Cut(text, " ")
	return Token{Text: first}.isCapitalised() && first[1:] == strings.ToLower(first[1:])
}

// cutMarker removes the bullet or the number of a list item.
func (b *blocker) cutMarker(text string) (rest string, ok bool) {
	r, size := utf8.DecodeRuneInString(text)
	if strings.ContainsRune("-*+•◦‣·–", r) && strings.IndexAny(text[size:], " \t") == 0 {
		return text[size:], true
	}
	number, rest, ok := cutNumber(text)
	if !ok {
		return text, false
	}
	// A wrapped sentence may end in its count: "...and it came to\n41. Then".
	if b.open && number != b.number+1 {
		lines := b.blocks[len(b.blocks)-1].lines
		if last := lines[len(lines)-1]; !strings.HasSuffix(last, ".") && (number != 1 || b.number == 0) {
			return text, false
		}
	}
	b.number = number
	return rest, true
}

// cutNumber removes the "1. " or "**1) " that text starts with.
func cutNumber(text string) (number int, rest string, ok bool) {
	first, rest, _ := strings.Cut(text, " ")
	first = strings.Trim(first, "*")
	digits := strings.TrimRight(first, ".)")
	number, err := strconv.Atoi(digits)
	return number, rest, err == nil && len(digits) == len(first)-1 && rest != ""
}

// isRow reports whether a line has cells: between bars, or set apart by tabs or
// runs of spaces. Two spaces after a sentence are only a typist's habit.
func isRow(text string) bool {
	if strings.HasPrefix(text, "|") || strings.Contains(text, " | ") || strings.ContainsAny(text, "│\t") {
		return true
	}
	for {
		i := strings.Index(text, "  ")
		if i < 1 {
			return false
		}
		if !strings.ContainsRune(".!?", rune(text[i-1])) {
			return true
		}
		text = strings.TrimLeft(text[i:], " ")
	}
}

// isEntry reports whether a line is an item of a list without bullets, such as
// "PaymentTimeout: 41 records" or "41 PaymentTimeout".
func (b *blocker) isEntry(text string) bool {
	tokens := tokenize(text)
	names, counts := b.classes.Find(tokens), slices.DeleteFunc(findFigures(tokens, nil), func(f Figure) bool { return !f.IsWhole() })
	if len(names) != 1 || len(counts) == 0 {
		return false
	}
	name, count := names[0], counts[0]
	if name.Start == 0 {
		between := tokens[name.End:max(name.End, count.Start)]
		return len(between) <= 1 && !at(between, 0).IsWord() && (len(counts) == 1 || !at(tokens, len(tokens)-1).IsWord())
	}
	return count.Start == 0 && name.Start <= count.End+1 && len(counts) == 1 && name.End == len(tokens)
}
