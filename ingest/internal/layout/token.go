package layout

import (
	"encoding/binary"
	"iter"
	"math/bits"
)

// The functions here find where tokens end. They check no syntax, but never
// read outside text, whatever it holds.

const (
	lowBits  = 0x0101010101010101
	highBits = 0x8080808080808080
)

// stringEnd returns the index of the quote that closes the string whose inside starts at i, or len(text).
func stringEnd(text []byte, i int) (end int, kind Kind) {
	kind = String
	for i < len(text) {
		if i+8 <= len(text) {
			word := binary.LittleEndian.Uint64(text[i:])
			quotes, slashes := word^(lowBits*'"'), word^(lowBits*'\\')
			found := ((quotes-lowBits)&^quotes | (slashes-lowBits)&^slashes) & highBits
			if found == 0 {
				i += 8
				continue
			}
			i += bits.TrailingZeros64(found) / 8
		}
		switch text[i] {
		case '"':
			return i, kind
		case '\\':
			kind = Escaped
			i++
		}
		i++
	}
	return len(text), kind
}

func isSpace(c byte) bool { return c == ' ' || c == '\t' || c == '\r' || c == '\n' }

// skipFiller returns the index of the next byte that is not space, a comma or a colon.
func skipFiller(text []byte, i int) int {
	for i < len(text) && (text[i] == ',' || text[i] == ':' || isSpace(text[i])) {
		i++
	}
	return i
}

// containerEnd returns the index after the object or array that opens at i, and how deep it nests.
func containerEnd(text []byte, i int) (end, deepest int) {
	for depth := 0; i < len(text); i++ {
		switch text[i] {
		case '"':
			i, _ = stringEnd(text, i+1)
		case '{', '[':
			depth++
			deepest = max(deepest, depth)
		case '}', ']':
			if depth--; depth == 0 {
				return i + 1, deepest
			}
		}
	}
	return len(text), deepest
}

// valueAt returns the value that starts at i, and the index after it. An object counts as an Array.
func valueAt(text []byte, i int) (s span, next int) {
	switch text[i] {
	case '"':
		end, kind := stringEnd(text, i+1)
		return span{uint32(i + 1), uint32(end), kind}, min(end+1, len(text))
	case '{', '[':
		end, _ := containerEnd(text, i)
		return span{uint32(i), uint32(end), Array}, end
	case 'n':
		return span{uint32(i), uint32(i), Null}, min(i+len("null"), len(text))
	}
	end := i + 1
	for end < len(text) && text[end] != ',' && text[end] != '}' && text[end] != ']' && !isSpace(text[end]) {
		end++
	}
	return span{uint32(i), uint32(end), Bare}, end
}

// Values yields, as they are written, the values that follow one another in
// text: the inside of an array, or objects set end to end.
func Values(text []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for i := skipFiller(text, 0); i < len(text); {
			_, end := valueAt(text, i)
			if !yield(text[i:end]) {
				return
			}
			i = skipFiller(text, end)
		}
	}
}

// Inside returns a value without its brackets or quotes.
func Inside(value []byte) []byte {
	if len(value) < 2 {
		return nil
	}
	return value[1 : len(value)-1]
}

// Members yields the keys and values of an object as they are written, quotes included.
func Members(object []byte) iter.Seq2[[]byte, []byte] {
	return func(yield func(key, value []byte) bool) {
		var key []byte
		for v := range Values(Inside(object)) {
			if key == nil {
				key = v
				continue
			}
			if !yield(key, v) {
				return
			}
			key = nil
		}
	}
}
