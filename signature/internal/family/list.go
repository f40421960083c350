package family

import "strings"

// listEnd returns the last item and the kind of the list of words that starts at items[i],
// or i. Commas and a last "and" part them, or spaces within square brackets as Go prints a slice.
func listEnd(template string, items []item, i int) (last int, k kind) {
	separator := gapBefore(template, items, i+1)
	bracketed := separator == " " && i > 0 && strings.HasSuffix(gapBefore(template, items, i), " [")
	if !bracketed && separator != ", " && separator != "," {
		if second := kindAfterAnd(template, items, i); second >= kindNoun && items[i].isWord() {
			if first := kindOfWord(template[items[i].start:items[i].end]); first >= kindNoun {
				return i + 2, kindOfPair(first, second)
			}
		}
		return i, kindPair
	}
	last, states := i-1, 0
	for last+1 < len(items) && items[last+1].isWord() && (last < i || gapBefore(template, items, last+1) == separator) {
		last++
		if kindOfWord(template[items[last].start:items[last].end]) <= kindConstant {
			states++
		}
	}
	after := gapBefore(template, items, last+1)
	if bracketed && (states > 0 || !strings.HasPrefix(after, "]")) || 2*states >= last-i+1 || strings.HasPrefix(after, "=") {
		return i, kindPair
	}
	if last > i && kindAfterAnd(template, items, last) >= kindNoun {
		last += 2
	}
	if last > i+1 {
		return last, kindList
	}
	return max(last, i), kindPair
}

// kindAfterAnd returns the kind of the word that "and" joins to items[i], or kindFixed if there is none.
func kindAfterAnd(template string, items []item, i int) kind {
	if i+2 >= len(items) || !items[i+2].isWord() || template[items[i].end:items[i+2].start] != " and " {
		return kindFixed
	}
	return kindOfWord(template[items[i+2].start:items[i+2].end])
}

// kindOfPair returns the kind of two words joined by "and". Two names count as one.
func kindOfPair(first, second kind) kind {
	if k := min(first, second); k > kindNoun {
		return k
	}
	return kindPair
}
