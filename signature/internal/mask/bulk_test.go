package mask

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func drawn(r *rand.Rand, pieces string, size int) []byte {
	from := strings.Split(pieces, "|")
	var text []byte
	for len(text) < size {
		text = append(text, from[r.IntN(len(from))]...)
	}
	return text[:size]
}

func TestPlainNamesAreNamesByTheRules(t *testing.T) {
	r, found := rand.New(rand.NewPCG(1, 2)), 0
	for range 20_000 {
		window := drawn(r, "ord_|_|a|e|ab|st|str|kfg|x|q|order|unaided_oration| | |, |.|A|7", windowSize)
		var b bitmaps
		byClass.classify((*[windowSize]byte)(window), &b)
		plain := plainNames((*[windowSize]byte)(window), b[lower]|b[upper]|b[digit]|b[link], b[lower], equal((*[windowSize]byte)(window), '_'))
		for at := 0; at < windowSize; at++ {
			if plain>>at&1 == 0 {
				continue
			}
			found++
			rest := window[at:span(window, at, isToken)]
			if whole := window[spanBack(window, at, isToken) : at+len(rest)]; !isName(rest) || strings.Trim(string(whole), lowers+"_") != "" {
				t.Fatalf("%q: %q is taken for a plain name", window, whole)
			}
		}
	}
	if found == 0 {
		t.Error("no plain name was found")
	}
}

func TestPlainItemsAreThoseReadOneByOne(t *testing.T) {
	r, found := rand.New(rand.NewPCG(1, 2)), 0
	for range 5_000 {
		m := masker{in: drawn(r, strings.Repeat("17, |a.b,|9|", 20)+" |,|:|]", 300)}
		comma, end := plainItems(m.in, 0), -1
		for first := 0; end < comma; found++ {
			if end = span(m.in, first, isToken); end == first || m.at(end) != ',' || end > comma {
				t.Fatalf("%q: the items do not reach %d", m.in, comma)
			}
			if first = end + 1; m.at(first) == ' ' {
				first++
			}
		}
	}
	if found == 0 {
		t.Error("no item was found")
	}
}
