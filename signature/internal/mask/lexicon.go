package mask

import (
	"encoding/binary"
	"strings"
)

// A lexicon gives words a small number. Most words looked up are in none, and
// it turns those away in one probe, where a map would take several times as long.
type lexicon struct {
	fold    uint64
	slots   [1 << lexiconBits]uint8 // one more than an index into entries, or zero
	entries []entry
}

type entry struct {
	key   uint64
	word  string
	value uint8
}

// lexiconBits leaves most slots empty for up to the 255 words that a lexicon can hold.
const lexiconBits = 11

// Whether a lexicon tells capitals from small letters.
const (
	sameCase = 0
	anyCase  = 0x2020202020202020
)

// newLexicon gives the words of each list the index of that list. The first list must be empty.
func newLexicon(fold uint64, lists []string) *lexicon {
	l := &lexicon{fold: fold}
	for value, list := range lists {
		for word := range strings.FieldsSeq(list) {
			key := l.key([]byte(word))
			slot := slotOf(key)
			for l.slots[slot] != 0 {
				slot = (slot + 1) % len(l.slots)
			}
			l.entries = append(l.entries, entry{key, word, uint8(value)})
			l.slots[slot] = uint8(len(l.entries))
		}
	}
	return l
}

func newSet(fold uint64, list string) *lexicon { return newLexicon(fold, []string{1: list}) }

// key is the first eight bytes of a word.
func (l *lexicon) key(word []byte) uint64 {
	var head uint64
	if cap(word) >= 8 {
		head = binary.LittleEndian.Uint64(word[:8])
	} else {
		for i, c := range word {
			head |= uint64(c) << (8 * i)
		}
	}
	return (head | l.fold) & headBits[min(len(word), 8)]
}

var headBits = [...]uint64{0, 1<<8 - 1, 1<<16 - 1, 1<<24 - 1, 1<<32 - 1, 1<<40 - 1, 1<<48 - 1, 1<<56 - 1, 1<<64 - 1}

func slotOf(key uint64) int { return int(key * 0x9e3779b97f4a7c15 >> (64 - lexiconBits)) }

// find returns the number of a word, or zero.
func (l *lexicon) find(word []byte) uint8 {
	key := l.key(word)
	for slot := slotOf(key); l.slots[slot] != 0; slot = (slot + 1) & (len(l.slots) - 1) {
		e := &l.entries[l.slots[slot]-1]
		if e.key == key && len(e.word) == len(word) && (len(word) <= 8 || strings.EqualFold(e.word[8:], string(word[8:]))) {
			return e.value
		}
	}
	return 0
}

func (l *lexicon) has(word []byte) bool { return l.find(word) != 0 }
