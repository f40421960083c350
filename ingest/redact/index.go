package redact

import (
	"strings"
	"sync"
)

// An index is the tables in the form that the scanner reads.
type index struct {
	starts  trigrams            // how formats and phrases begin
	endings trigrams            // how the names of secrets end
	formats map[uint16][]format // with one prefix each
	phrases map[string][]phrase
	names   map[string]kind
}

var tables = sync.OnceValue(func() *index {
	x := &index{formats: map[uint16][]format{}, phrases: map[string][]phrase{}, names: map[string]kind{}}
	for word := range strings.FieldsSeq("eyJ bot " + spokenFor) {
		x.starts.add(word)
	}
	for _, f := range formats {
		for prefix := range strings.FieldsSeq(f.prefixes) {
			x.starts.add(prefix)
			n := trigram(prefix[0], prefix[1], prefix[2])
			x.formats[n] = append(x.formats[n], format{prefix, f.body, f.minimum})
		}
	}
	add := func(words string, p phrase) {
		for word := range strings.FieldsSeq(words) {
			x.starts.add(word)
			x.phrases[word] = append(x.phrases[word], p)
		}
	}
	for _, c := range commands {
		add(c.programs, commandPhrase(c.option))
	}
	for _, p := range phrases {
		add(p.words, phrase{inText: newPattern("^" + p.pattern), kind: p.kind})
	}
	for k, names := range secretNames {
		for word := range strings.FieldsSeq(names) {
			x.names[word] = k
			x.endings.add((" " + word)[len(word)-2:])
		}
	}
	for ending := range strings.FieldsSeq("_id -id .id _pw -pw") { // last words too short to hold three letters
		x.endings.add(ending)
	}
	for word := range qualifiers {
		x.endings.add(word[len(word)-3:])
	}
	return x
})

// A set holds words in lower case, and finds them in any.
type set map[string]bool

func setOf(words string) set {
	s := set{}
	for word := range strings.FieldsSeq(words) {
		s[word] = true
	}
	return s
}

func (s set) has(word string) bool {
	var buffer [maxKey]byte
	return len(word) <= maxKey && s[string(appendLower(buffer[:0], word))]
}

func appendLower(dst []byte, s string) []byte {
	for _, c := range []byte(s) {
		if is(c, upper) {
			c += 'a' - 'A'
		}
		dst = append(dst, c)
	}
	return dst
}
