package family

import (
	"math"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/zeebo/xxh3"

	"github.com/logtriage/logtriage/signature/internal/mask"
)

// A slot is a place in a template where a value may stand.
type slot struct {
	around     uint64 // a hash of the rest of the template
	template   int32
	start, end uint16
	kind       kind
	cue        cue
}

func (s slot) text(templates []string) string { return templates[s.template][s.start:s.end] }

// A part is an item, or several that make one value, with what is known of it.
type part struct {
	item
	kind kind
	cue  cue
}

// A slotFinder collects the slots of templates.
type slotFinder struct {
	slots []slot
	items []item
	parts []part
}

// add finds the slots of one template. Each is found twice over: with all else
// fixed, and with every other word that follows a cue free as well, so that
// "from alice to bob" lines up with "from carol to dave".
func (f *slotFinder) add(index int, template string) {
	if len(template) > math.MaxUint16 {
		return
	}
	f.items, template = split(f.items[:0], template)
	f.parts = appendParts(f.parts[:0], template, f.items)

	// A hash of a template is a sum over its places, so one place is easily taken out.
	tail := strings.TrimPrefix(gapBefore(template, f.items, len(f.items)), mask.More)
	fixed := xxh3.HashStringSeed(tail, math.MaxUint64)
	var cued uint64
	words, cuedParts, from := 0, 0, 0
	for i, p := range f.parts {
		fixed += xxh3.HashStringSeed(strings.TrimPrefix(template[from:p.start], mask.More), ^uint64(i+1))
		fixed += p.hash(template, i)
		if p.isWord() {
			words++
		}
		if p.isFree() {
			cued += p.hash(template, i)
			cuedParts++
		}
		from = p.end
	}
	for i, p := range f.parts {
		// A word alone is the message, not a value in it.
		if p.kind == kindFixed && p.end-p.start < minDrawn || words == 0 || words == 1 && p.isWord() {
			continue
		}
		s := slot{template: int32(index), start: uint16(p.start), end: uint16(p.end), kind: p.kind, cue: p.cue}
		place := xxh3.HashStringSeed("", uint64(i))
		s.around = fixed - p.hash(template, i) + place
		f.slots = append(f.slots, s)
		if p.isFree() && cuedParts > 1 {
			s.around = ^(fixed - cued + place)
			f.slots = append(f.slots, s)
		}
	}
}

// hash is the part's share of its template's hash. Placeholders have none, and so are alike.
func (p part) hash(template string, place int) uint64 {
	if !p.isWord() {
		return 0
	}
	return xxh3.HashStringSeed(template[p.start:p.end], uint64(place))
}

// isFixed reports whether the part says what happened, and is no value whatever
// stands beside it. An account may be called deploy, but hardly deployed.
func (p part) isFixed(template string) bool {
	word := template[p.start:p.end]
	return p.kind == kindState && (p.cue < cueEntity || isInflected(word) && (p.cue < cueField || isFamiliar(word)))
}

// isFree reports whether the part stands where a value is expected, and could be one.
func (p part) isFree() bool {
	return p.cue == cueField && p.kind != kindFixed || p.kind == kindKnown || p.cue >= cuePlace && p.kind > kindConstant && p.kind != kindNoun && p.kind != kindCode
}

// appendParts joins the items of a list or of a field's value, and classifies each part.
func appendParts(parts []part, template string, items []item) []part {
	isDump := countFields(template) >= minDumpFields
	for i := 0; i < len(items); i++ {
		p := part{item: items[i], cue: cueAt(template, items, i, isDump)}
		p.kind = kindOf(template[p.start:p.end], p.rank)
		if p.isWord() {
			p.kind = p.kindInPlace(template)
		}
		if p.cue == cueField {
			if last := fieldEnd(template, items, i); last > i {
				p.end, p.rank, p.kind, i = items[last].end, 0, kindNoun, last
			}
		} else if last, k := listEnd(template, items, i); last > i {
			p.end, p.kind, i = items[last].end, k, last
		} else if last, k := properNameEnd(template, items, i); last > i {
			p.end, p.kind, i = items[last].end, k, last
		}
		if p.isFixed(template) {
			p.kind = kindFixed
		}
		parts = append(parts, p)
	}
	return parts
}

// kindInPlace returns the kind of a word, given the punctuation and values next to it.
func (p part) kindInPlace(template string) kind {
	word, after := template[p.start:p.end], template[p.end:]
	isKey := strings.HasPrefix(after, "=") || p.cue == cueNone && strings.HasPrefix(after, " = ")
	isCounted := word[0]-'a' < 26 && strings.HasSuffix(template[:p.start], mask.Num+" ") && strings.HasSuffix(word, "s")
	switch {
	case p.kind > kindNoun && (isKey || isCounted):
		return kindNoun
	case p.cue == cueCollection && p.kind != kindDrawn && strings.Contains(word, "-"): // a slug
		return kindName
	case isFileName(word, p.cue):
		return kindKnown
	case p.kind <= kindNoun && p.kind != kindCode && (p.cue == cueThing || p.cue == cueStore):
		return p.kindAfterThing(word, len(after) > 1 && after[0] == ' ')
	}
	return p.kind
}

// kindAfterThing returns the kind of a familiar word that stands where a thing's
// name may: "queue depth", but "queue orders". goesOn says whether the sentence does.
func (p part) kindAfterThing(word string, goesOn bool) kind {
	switch {
	case strings.ContainsAny(word, "_-.") && (goesOn || p.kind == kindNoun),
		len(word) == len("NO") && goesOn && word == strings.ToUpper(word),
		p.cue == cueStore && p.kind == kindNoun && strings.HasSuffix(word, "s") && !strings.HasSuffix(word, "ss"):
		return kindName
	case p.cue == cueStore && goesOn && len(word) > len("never") && !strings.HasSuffix(word, "ed"):
		return kindNoun // queue billing is full
	}
	return p.kind
}

// isFileName reports whether a word ends as files do. A route may end in the format of its answer.
func isFileName(word string, c cue) bool {
	dot := strings.LastIndexByte(word, '.')
	if dot < 0 {
		return false
	}
	isFormat, ok := vocabulary().extensions[word[dot+1:]]
	return ok && (!isFormat || c != cueRoute && c != cueCollection)
}

// properNameEnd returns the last item and the kind of the capitalised words
// that start at items[i] in the middle of a sentence, as in "for Ana Silva".
func properNameEnd(template string, items []item, i int) (last int, k kind) {
	if i == 0 || template[items[i-1].start]-'a' >= 26 || strings.Contains(gapBefore(template, items, i), ":") {
		return i, kindName
	}
	last, k = i-1, kindName
	for last+1 < len(items) && (last < i || gapBefore(template, items, last+1) == " ") {
		word := template[items[last+1].start:items[last+1].end]
		first, size := utf8.DecodeRuneInString(word)
		if next, _ := utf8.DecodeRuneInString(word[size:]); !unicode.IsUpper(first) || !unicode.IsLower(next) {
			break
		}
		switch kindOfWord(word) {
		case kindKnown:
			k = kindKnown
		case kindName, kindDrawn:
		default:
			return i, kindName
		}
		last++
	}
	return last, k
}

// minDumpFields is how many fields after a comma make a message the dump of an object.
const minDumpFields = 2

// countFields counts the places where a comma and a key=value follow.
func countFields(template string) int {
	n := 0
	for rest, ok := template, true; ok; {
		if _, rest, ok = strings.Cut(rest, ","); ok {
			rest = strings.TrimPrefix(rest, " ")
			if end := wordEnd(rest, 0); end > 0 && strings.HasPrefix(rest[end:], "=") {
				n++
			}
		}
	}
	return n
}

// fieldEnd returns the last item of the field's value that starts at items[i]:
// words up to a comma or a closing bracket.
func fieldEnd(template string, items []item, i int) int {
	last := i
	for last+1 < len(items) && gapBefore(template, items, last+1) == " " {
		last++
	}
	if gap := gapBefore(template, items, last+1); gap != "" && strings.ContainsAny(gap[:1], ",)]}") {
		return last
	}
	return i
}
