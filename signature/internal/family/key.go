package family

import (
	"cmp"
	"strings"

	"github.com/logtriage/logtriage/signature/internal/mask"
)

// Key returns what is left of a template without the ways in which values
// show through it: the types of placeholders, how many stand in a row, the
// punctuation around them, and the plural that follows a count.
func Key(template string) string { return reduce(template).key }

// A reduced template knows its key, and how well it would stand for others with that key.
type reduced struct {
	template, key string
	width         int // the sum, over runs of placeholders, of the widest rank in each
	values        int // placeholders
	letters       int // in words: a plural has more
}

// countReach is how many words may agree with a count: 2 idle workers, 2 files were.
const countReach = 2

func reduce(template string) reduced {
	var buffer [64]item
	items, text := split(buffer[:0], template)
	r := reduced{template: template}
	var key strings.Builder
	for i, from, agreeing := 0, 0, 0; ; i++ {
		widest := 0
		for ; i < len(items) && (!items[i].isWord() || widest > 0 && joinsValues(text, items, i)); i++ {
			widest = max(widest, items[i].rank)
			r.values++
		}
		between := text[from:]
		if i < len(items) {
			between = text[from:items[i].start]
		}
		r.width += widest + min(strings.Count(between, mask.More), 1)
		if widest > 0 || holdsEmptyValue(between) {
			// In a route, each variable segment counts.
			segments := strings.Count(between, "/"+mask.ID) + strings.Count(between, "/"+name)
			if strings.Contains(between, "***") { // in place of a reading
				key.WriteByte('*')
			}
			between = "\x00" + strings.Repeat("/", segments)
		}
		key.WriteString(between)
		if i == len(items) {
			break
		}
		word := text[items[i].start:items[i].end]
		r.letters += len(word)
		if widest > 0 {
			agreeing = countReach
		}
		if agreeing > 0 {
			word, agreeing = singular(word), agreeing-1
		}
		key.WriteString(word)
		from = items[i].end
	}
	r.key = key.String()
	return r
}

// joinsValues reports whether items[i] is the "and" before a list's last placeholder.
func joinsValues(template string, items []item, i int) bool {
	return template[items[i].start:items[i].end] == "and" && i+1 < len(items) && !items[i+1].isWord()
}

// holdsEmptyValue reports whether punctuation has brackets or quotes with nothing in them, or SQL's parameters.
func holdsEmptyValue(gap string) bool {
	for i := 1; i < len(gap); i++ {
		switch gap[i-1 : i+1] {
		case "()", "[]", "{}", `""`, "''", "(?":
			return true
		}
	}
	return false
}

// singular returns one form for both numbers of an English noun or verb. It need not be the right one.
func singular(word string) string {
	const shortest = len("rows") // spares is, as, has and was
	switch word {
	case "are":
		return "is"
	case "were":
		return "was"
	case "have":
		return "has"
	}
	if len(word) < shortest || strings.HasSuffix(word, "ss") {
		return word
	}
	if stem, ok := strings.CutSuffix(word, "ies"); ok {
		return stem + "y"
	}
	word = strings.TrimSuffix(word, "s")
	for _, ending := range [...]string{"che", "she", "sse", "xe"} {
		if strings.HasSuffix(word, ending) {
			return word[:len(word)-1]
		}
	}
	return word
}

// compare orders templates of one key, the best to stand for them first.
func compare(a, b reduced) int {
	return cmp.Or(
		cmp.Compare(b.width, a.width),
		cmp.Compare(a.values, b.values),
		cmp.Compare(b.letters, a.letters),
		cmp.Compare(len(a.template), len(b.template)),
		cmp.Compare(a.template, b.template),
	)
}
