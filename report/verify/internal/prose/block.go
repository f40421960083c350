package prose

import (
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"
)

// A block is a paragraph, a heading, a table row or the text of a list item.
type block struct {
	lines  []string
	whole  bool // it is one statement, however many sentences it has
	parent int  // the block of the list item that it is nested in, or -1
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
}

type openItem struct{ block, indent int }

func splitBlocks(text string, classes *Phrases) []block {
	b := blocker{classes: classes}
	comment := regexp.MustCompile("<!--[^`]*?-->") // which no reader of the rendered report sees
	for line := range strings.Lines(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)) {
		b.add(comment.ReplaceAllString(line, " "))
	}
	return b.blocks
}

func (b *blocker) add(line string) {
	text := strings.TrimLeft(line, " \t>")
	indent := len(line) - len(text) + 3*strings.Count(line[:len(line)-len(text)], "\t")
	text = strings.TrimSpace(text)
	wasEntry := b.entry
	b.entry = false

	if strings.Trim(text, "-=_*~`|:+ ─━") == "" || strings.HasPrefix(text, "```") && strings.Count(text, "```") == 1 {
		b.open = false // a blank line, a rule or a fence
	} else if rest, ok := b.cutMarker(text); ok {
		b.start(rest, indent, true)
		if len(b.items) < maxNesting {
			b.items = append(b.items, openItem{len(b.blocks) - 1, indent})
		}
	} else if strings.HasPrefix(text, "#") && strings.HasPrefix(strings.TrimLeft(text, "#"), " ") {
		heading := strings.TrimLeft(text, "# ")
		if _, rest, ok := cutNumber(heading); ok {
			heading = rest
		}
		b.start(heading, indent, true)
		b.open = false
	} else if isRow(text) {
		b.start(text, indent, true)
		b.open = false
	} else if b.entry = b.isEntry(text); b.open && (!b.entry || !wasEntry) && !b.startsFact(text) {
		last := &b.blocks[len(b.blocks)-1]
		last.lines = append(last.lines, text)
	} else {
		b.start(text, indent, false)
	}
}

func (b *blocker) start(text string, indent int, whole bool) {
	for len(b.items) > 0 && b.items[len(b.items)-1].indent >= indent {
		b.items = b.items[:len(b.items)-1]
	}
	parent := -1
	if len(b.items) > 0 {
		parent = b.items[len(b.items)-1].block
	}
	b.blocks = append(b.blocks, block{[]string{text}, whole, parent})
	b.open = true
}

// startsFact reports whether a line opens with a class after one that did too,
// and was too short to have been wrapped: one fact a line, with no full stops.
func (b *blocker) startsFact(text string) bool {
	const minWrapped = 50 // columns
	opensWithClass := func(line string) bool {
		names := b.classes.find(tokenize(line))
		return len(names) > 0 && names[0].Start == 0
	}
	lines := b.blocks[len(b.blocks)-1].lines
	last := lines[len(lines)-1]
	return len(last) < minWrapped && opensWithClass(last) && opensWithClass(text)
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
	names, counts := b.classes.find(tokens), findCounts(tokens, nil)
	if len(names) != 1 || len(counts) == 0 {
		return false
	}
	name, count := names[0], counts[0]
	if name.Start == 0 {
		between := tokens[name.End:max(name.End, count.start)]
		return len(between) <= 1 && !at(between, 0).IsWord() && (len(counts) == 1 || !at(tokens, len(tokens)-1).IsWord())
	}
	return count.start == 0 && name.Start <= count.end+1 && len(counts) == 1 && name.End == len(tokens)
}
