package mask

import "math/bits"

// Long messages are mostly lists and rows of names. These shortcuts pass over them a window at a
// time, and leave to the rules whatever those might decide otherwise.

const (
	consonant = iota
	scarce
)

var byLetter = newClassifier([classCount]string{consonant: "bcdfghjklmnpqrstvwxz", scarce: "jqxz"})

// plainNames returns the tokens of a window that are surely names, as max_retries is: they
// have only small letters and underscores, and nothing that makes a word hard to pronounce.
func plainNames(window *[windowSize]byte, tokens, lowers, underscores uint64) uint64 {
	var b bitmaps
	byLetter.classify(window, &b)
	four := runs(runs(b[consonant], 1), 2)
	odd := tokens & (^(lowers | underscores) | runs(four, minDrawn-4) | later(lowers, b[scarce]))
	return tokens &^ whole(tokens, whole(tokens, whole(tokens, odd)))
}

// plainItems returns the place of the last comma of the items from text[at] on that are each
// one token, and have a comma and at most one space after them. It is below at if there are none.
func plainItems(text []byte, at int) (comma int) {
	for comma = at - 1; at < len(text); {
		var spare [windowSize]byte
		window := windowAt(text[at:], &spare)
		var b bitmaps
		byClass.classify(window, &b)
		tokens := b[lower] | b[upper] | b[digit] | b[link]
		commas := equal(window, ',') & (tokens << 1)
		sound := (tokens | commas | b[space]&(commas<<1)) & below(len(text)-at)
		if commas &= sound &^ (sound + 1); commas == 0 {
			break
		}
		comma = at + bits.Len64(commas) - 1
		if at = comma + 1; at < len(text) && text[at] == ' ' {
			at++
		}
	}
	return comma
}
