package mask

import (
	"cmp"
	"encoding/binary"
	"math/bits"
	"slices"
	"strings"
)

// A message's shape is the message with stand-ins for its digits and for its
// obvious ids. It is far cheaper to make than a template, most messages of one
// kind share a few, and the rules read the shape, so their result can be remembered.
//
// The stand-ins are chosen to look like a status or a code. Wherever the rules
// would keep a real one they keep the stand-in, and that part is read again as it was written.

const (
	// MaxShaped is the longest message that has a shape. Longer ones seldom repeat.
	MaxShaped = 4 << 10
	// Padding is how many zeros follow a shape or a skeleton, so that it can be read a window at a time.
	Padding = windowSize

	standInDigit  = '4' // 444 is an HTTP status
	standInLetter = 'X' // takes turns with it in an id
)

// An Extent is the part of a shape that is as the message has it.
type Extent struct{ From, To uint16 }

// wordMaps has, for each class, one bit for each byte of a window.
type wordMaps struct {
	digit, letter, upper, hexLetter, underscore, at uint64
	word                                            uint64 // letters, digits, underscores and hyphens
}

// Shape writes the shape of a message over what room holds, and returns it. It is as long as the message.
func Shape(room, message []byte) []byte {
	size := len(message)
	room = slices.Grow(room[:0], shapeRoom(size))
	if cap(message) < size+windowSize {
		message = append(room[size+Padding:size+Padding], message...)
	}
	drawShape(room[:size+Padding], message)
	return padded(room, size)
}

// shapeRoom is enough for a shape, and for a copy of its message with a window after it.
func shapeRoom(size int) int { return 2 * (size + windowSize) }

// padded returns text[:size], after clearing the Padding that follows it.
func padded(text []byte, size int) []byte {
	*(*[Padding]byte)(text[size : size+Padding]) = [Padding]byte{}
	return text[:size]
}

// drawShapePortable is drawShape in plain Go. The shape and the message need room for a window more.
func drawShapePortable(shape, message []byte) {
	for at := 0; at < len(message); {
		window := (*[windowSize]byte)(message[at : at+windowSize])
		var b bitmaps
		classifyPortable(window, &wordClasses, &b)
		w := wordMaps{b[0], b[1], b[2], b[3], b[4], b[5], b[6]}
		size := len(message) - at
		if size > windowSize {
			size = cmp.Or(bits.Len64(^w.word), windowSize) // the next window takes a word that crosses the end
		}
		if out := (*[windowSize]byte)(shape[at:]); (w.digit|w.upper|w.at)&upTo[size] == 0 { // plain words
			*out = *window
		} else {
			digits, ids := w.standIns(upTo[size])
			blend(out, window, digits|ids, everyOther(ids))
		}
		at += size
	}
}

// everyOther returns the first, the third and so on of each run of set.
func everyOther(set uint64) uint64 {
	const even = 0x5555555555555555
	return set &^ (even ^ onward(set, set&^(set<<1)&even))
}

// standIns returns which of the valid bytes are digits and ids to stand in for.
// It takes no branch, as one on a random id would mostly be mispredicted.
func (w *wordMaps) standIns(valid uint64) (digits, ids uint64) {
	word, digit, letter := w.word&valid, w.digit&valid, w.letter&valid
	rises := digit & (letter << 1)

	// No name has three digits that follow letters, or one among eight hex digits: utf8mb4, ed25519.
	seeds := later(word, later(word, rises))
	hex := digit | w.hexLetter&valid
	seeds |= digit & (w.hexLetter << 1) & onward(hex, runs(runs(runs(hex, 1), 2), 4)>>7)
	seeds |= word & (w.at & valid >> 1) // a mailbox

	// ord_8Kx2mQ: a prefix of up to maxPrefix small letters, and then minDrawn or more of any kind.
	lower, alnum := letter&^w.upper, letter|digit
	underscores := (lower + lower&^(word<<1)) & w.underscore &^ (runs(runs(runs(lower, 1), 2), 4) << 1)
	suffixes := onward(alnum, alnum&(underscores<<1))
	four := runs(runs(suffixes, 1), 2)
	long := runs(runs(four, 4), longName-8)
	mixed := onward(suffixes, suffixes&w.upper&(suffixes<<1)) & runs(four, minDrawn-4) &^ long
	seeds |= (mixed | onward(suffixes, suffixes&rises)&long) &^ (word >> 1)

	// A short number after a letter may make a term: s3, utf16, sha256.
	inTerms := onward(digit, rises&^(runs(runs(digit, 1), 2)>>3))
	return digit &^ inTerms, whole(word, seeds)
}

// runs keeps each bit that has another n places before it. Of bits that each
// end a run of k, with k at least n, that leaves those that end a run of k+n.
func runs(set uint64, n int) uint64 { return set & (set << n) }

// later keeps all but the first of the marks in each run of set.
func later(set, marks uint64) uint64 { return (set + marks) & marks }

// onward returns each run of set from its first mark on.
func onward(set, marks uint64) uint64 { return set&^(set+marks) | marks }

// whole returns each run of set from 31 places before its first mark, which is all of a usual id.
func whole(set, marks uint64) uint64 {
	marks = onward(set, marks)
	marks, set = marks|set&(marks>>1), set&(set>>1)
	marks, set = marks|set&(marks>>2), set&(set>>2)
	marks, set = marks|set&(marks>>4), set&(set>>4)
	marks, set = marks|set&(marks>>8), set&(set>>8)
	return marks | set&(marks>>16)
}

// wordClasses lists the classes of wordMaps, in its order.
var wordClasses = classTable([classCount]string{
	members[digit], lowers + uppers, uppers, "abcdefABCDEF", "_", "@", members[digit] + lowers + uppers + "_-",
})

// blend copies a window, with stand-ins at the bits of digits and, over those, of letters.
func blend(out, window *[windowSize]byte, digits, letters uint64) {
	for at := 0; at < windowSize; at += 8 {
		text := binary.LittleEndian.Uint64(window[at:])
		text ^= (text ^ standInDigit*lowBits) & byteMask(uint8(digits>>at))
		text ^= (text ^ standInLetter*lowBits) & byteMask(uint8(letters>>at))
		binary.LittleEndian.PutUint64(out[at:], text)
	}
}

// byteMask widens each bit to a byte.
func byteMask(set uint8) uint64 {
	return (uint64(set)*lowBits&0x8040201008040201 + 0x7f*lowBits) >> 7 & lowBits * 0xff
}

// AppendShape appends the template of a shape in which only exact is as it was
// written. If that would keep a stand-in, it appends nothing, and returns the wider extent to try next.
func AppendShape(dst, shape []byte, exact Extent) (template []byte, wanted Extent) {
	m := masker{in: shape, out: dst, start: len(dst), shaped: true, exact: exact}
	m.run()
	if m.exact != exact {
		return m.out[:len(dst)], m.exact
	}
	return m.out, exact
}

// noteStandIns widens m.exact to hold every word before end that is about to be kept with a stand-in in it.
func (m *masker) noteStandIns(end int) {
	inWord := func(c byte) bool { return isAlnum(c) || c == '-' || c == '_' }
	for i := m.pos; i < end; i++ {
		if m.in[i] != standInDigit || i >= int(m.exact.From) && i < int(m.exact.To) {
			continue
		}
		from, to := uint16(spanBack(m.in, i, inWord)), uint16(span(m.in, i, inWord))
		if m.exact.To > 0 {
			from, to = min(from, m.exact.From), max(to, m.exact.To)
		}
		m.exact = Extent{from, to}
	}
}

// withShapes returns the words, and the shape of each that has one of its own.
func withShapes(words string) string {
	all := []byte(words)
	for word := range strings.FieldsSeq(words) {
		if shape := Shape(nil, []byte(word)); string(shape) != word {
			all = append(append(all, ' '), shape...)
		}
	}
	return string(all)
}
