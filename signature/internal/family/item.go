package family

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/logtriage/logtriage/ingest/redact"
	"github.com/logtriage/logtriage/signature/internal/mask"
)

const (
	// name stands for a plain word that varies within a family.
	name = "<name>"
	// wildcard stands for the rest of a template that was coarsened.
	wildcard = "<*>"
)

// placeholders runs from the narrowest to the widest. Where members of a
// family differ, the widest is shown: a hex id may happen to be all digits.
var placeholders = [...]string{
	mask.Num, mask.Time, mask.Size, mask.Duration, mask.Path, mask.ID, mask.Addr, mask.URL, mask.Email,
	name, mask.Str, mask.List, mask.Data, redact.Mark, wildcard,
}

// An item is a word or a placeholder of a template. Between items is punctuation.
type item struct {
	start, end int
	rank       int // 0 for a word, or else one more than the index in placeholders
}

func (it item) isWord() bool { return it.rank == 0 }

// cutItems is how much of a template that was cut short counts. Where the cut
// fell depends on the length of values, so the words near it cannot count.
const cutItems = 40

// split appends the items of a template, and returns the part of it that counts.
func split(items []item, template string) ([]item, string) {
	template, wasCut := strings.CutSuffix(template, mask.Cut)
	for i := 0; i < len(template); {
		if rank := rankAt(template[i:]); rank > 0 {
			items = append(items, item{i, i + len(placeholders[rank-1]), rank})
		} else if end := wordEnd(template, i); end > i {
			items = append(items, item{i, end, 0})
		} else {
			_, size := utf8.DecodeRuneInString(template[i:])
			i += size
			continue
		}
		if i = items[len(items)-1].end; wasCut && len(items) == cutItems {
			return items, template[:i]
		}
	}
	return items, template
}

// rankAt returns the rank of the placeholder that s starts with, or 0.
func rankAt(s string) int {
	if s[0] != '<' && s[0] != '[' {
		return 0
	}
	for i, p := range placeholders {
		if strings.HasPrefix(s, p) {
			return i + 1
		}
	}
	return 0
}

// wordEnd returns the end of the word that starts at i, or i. A word may hold dots,
// dashes and the like, and ends where text without spaces begins or ends.
func wordEnd(s string, i int) int {
	end, unspaced := i, false
	for end < len(s) && s[end]-'a' < 26 {
		end++
	}
	for at := end; at < len(s); {
		r, size := utf8.DecodeRuneInString(s[at:])
		switch {
		case r == '_' && at > i || unicode.IsLetter(r) || unicode.IsDigit(r) || r >= utf8.RuneSelf && unicode.IsMark(r):
			if at > i && isUnspaced(r) != unspaced {
				return end
			}
			unspaced, end = isUnspaced(r), at+size
		case at != end || at == i || r != '.' && r != '-' && r != '\'' && r != '$':
			return end
		}
		at += size
	}
	return end
}

// isUnspaced reports whether r is of a script written without spaces between words.
func isUnspaced(r rune) bool {
	return r >= 0xe00 && (r == 'ー' || unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai))
}

// gapBefore returns the punctuation before items[i], or after the last item if i is past it.
func gapBefore(template string, items []item, i int) string {
	start, end := 0, len(template)
	if i > 0 {
		start = items[i-1].end
	}
	if i < len(items) {
		end = items[i].start
	}
	return template[start:end]
}
