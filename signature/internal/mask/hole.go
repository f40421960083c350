package mask

import (
	"bytes"
	"encoding/binary"
	"math/bits"
)

// A hole is a quoted value, or all but the last item of a list, in which there is
// nothing that a rule looks for. What stands around it then decides whether it is masked.

const (
	// A hole starts after one of these, but for the brace. None follows
	// that, as what an object holds decides whether all of it is masked.
	marks      = `"'[{`
	holeLetter = 'a'
)

var inQuotedHole = byteSet(lowers + uppers + members[digit] + " ,._-")

// closeHoles appends message to room[:0], with one letter for each hole. Its first mark is at at.
func closeHoles(room, message []byte, at int) []byte {
	out, done := room[:0], 0
	for ; at < len(message) && message[at] != '{'; at += indexMark(message[at:]) {
		at++
		if end := holeEnd(message, at); end > at {
			out, done, at = append(append(out, message[done:at]...), holeLetter), end, end+1
		}
	}
	if done == 0 {
		return message
	}
	return append(out, message[done:]...)
}

// holeEnd returns the end of the hole that starts after a mark, or less if there is none.
func holeEnd(text []byte, start int) int {
	if start < len("a '") || start == len(text) || !isAlnum(text[start]) {
		return 0
	}
	if before := text[start-2]; before != '=' && (before != ' ' || text[start-3] == ':') { // an error's text follows a colon
		return 0
	}
	if text[start-1] == '[' {
		end := plainItems(text, start)
		if end < start || bytes.IndexByte(text[start:end], '/') >= 0 {
			return 0
		}
		return end
	}
	end := span(text, start, func(c byte) bool { return inQuotedHole[c] })
	if end == len(text) || text[end] != text[start-1] {
		return 0
	}
	quoted := text[start:end]
	lastWord := quoted[spanBack(quoted, len(quoted), isUpper):]
	if text[end-1] == ' ' || cueOf(lastWord) == cueMethod || startsWithMethod(quoted) || states.has(quoted) {
		return 0
	}
	return end
}

// isClosedHole reports whether text[at] may be what closeHoles left of a hole.
func isClosedHole(text []byte, at int) bool {
	if text[at] != holeLetter || at == 0 || at+1 == len(text) {
		return false
	}
	before, after := text[at-1], text[at+1]
	return before == '[' && after == ',' || before == after && (before == '"' || before == '\'')
}

// indexMarkPortable is indexMark in plain Go: the place of the first of the marks in text, or its length.
func indexMarkPortable(text []byte) int {
	at := 0
	for ; at+8 <= len(text); at += 8 {
		word := binary.LittleEndian.Uint64(text[at:])
		double, single, bracket := word^'"'*lowBits, word^'\''*lowBits, (word|0x20*lowBits)^'{'*lowBits
		if found := ((double - lowBits) | (single - lowBits) | (bracket - lowBits)) &^ word & (0x80 * lowBits); found != 0 {
			return at + bits.TrailingZeros64(found)/8
		}
	}
	return span(text, at, func(c byte) bool { return c != '"' && c != '\'' && c|0x20 != '{' })
}
