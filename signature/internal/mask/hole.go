package mask

import "bytes"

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
	const block = 4 * windowSize // bounds the search for a mark that comes late or never
	for at := 0; at < len(text); at += block {
		whole := text[at:min(at+block, len(text))]
		before := whole
		for i := range len(marks) {
			if n := bytes.IndexByte(before, marks[i]); n >= 0 {
				before = before[:n]
			}
		}
		if len(before) < len(whole) {
			return at + len(before)
		}
	}
	return len(text)
}
