package frame

import (
	"bytes"
	"regexp"
)

const (
	space = " \t\r\n"
	// noise may stand before a line's first character: a byte-order mark, or the NULs of a truncated file.
	noise = "\x00\uFEFF"
	// lookahead is how far a decision may look. It covers any real document's first line.
	lookahead = 4 << 10
	// maxDepth is deeper than any record's fields go.
	maxDepth = 64
)

// Needed reports whether head, the start of a text, shows it to be an export that a Reader must rewrite.
func Needed(head []byte) bool {
	return holdsDocument(head) || opensLongBatch(head) || detectExport(head) != nil || newestFirst(head)
}

// opensLongBatch reports whether all of head is the start of one object, with an array of objects or rows in it.
func opensLongBatch(head []byte) bool {
	head = bytes.TrimLeft(head, space+noise)
	return opensLongObject(head) && bytes.IndexByte(head, '\n') < 0 && arrayOfRecords.Match(head)
}

var arrayOfRecords = regexp.MustCompile(`": ?\[ ?[{\[]`)

func opensLongObject(text []byte) bool {
	return len(text) >= lookahead && opensObject(bytes.TrimLeft(text, noise)) && bytes.IndexByte(text[:lookahead], '\n') < 0
}

// holdsDocument reports whether head holds a top-level array of objects, or an object spread over several lines.
func holdsDocument(head []byte) bool {
	afterText := false
	for len(head) > 0 {
		if _, ok := opensDocument(head, afterText); ok {
			return true
		}
		line, rest, _ := bytes.Cut(head, []byte{'\n'})
		afterText = afterText || !isBlank(line)
		head = rest
	}
	return false
}

// opensDocument reports whether the line at the start of text opens a document,
// and how much noise stands before it. An indented line after other text opens
// none: it is more likely a part of that text, such as a dumped payload.
func opensDocument(text []byte, afterText bool) (skip int, ok bool) {
	text = text[:min(len(text), lookahead)]
	rest := bytes.TrimLeft(text, noise)
	skip = len(text) - len(rest)
	if !afterText {
		rest = bytes.TrimLeft(rest, " \t")
	}
	return skip, opensArray(rest) || opensSpreadObject(rest)
}

// opensArray tells `[{"`, in any spacing, and a lone `[]` from text such as `[INFO]` or `[{pool}]`.
func opensArray(text []byte) bool {
	rest, ok := bytes.CutPrefix(text, []byte{'['})
	if !ok {
		return false
	}
	rest = bytes.TrimLeft(rest, space)
	if rest, ok := bytes.CutPrefix(rest, []byte{']'}); ok {
		line, _, _ := bytes.Cut(rest, []byte{'\n'})
		return isBlank(line)
	}
	return opensObject(rest)
}

func opensObject(text []byte) bool {
	rest, ok := bytes.CutPrefix(text, []byte{'{'})
	rest = bytes.TrimLeft(rest, space)
	return ok && len(rest) > 0 && (rest[0] == '"' || rest[0] == '}')
}

// opensSpreadObject tells an object that goes on in the next line from a line of
// JSONL that was cut off, after which another record starts in the first column.
func opensSpreadObject(text []byte) bool {
	if !opensObject(text) {
		return false
	}
	line, next, _ := bytes.Cut(text, []byte{'\n'})
	line = bytes.TrimRight(line, space)
	last := line[len(line)-1]
	if last != '{' && last != '[' && last != ',' {
		return false
	}
	next = bytes.TrimLeft(next, "\r\n")
	token := bytes.TrimLeft(next, space)
	if len(token) == 0 {
		return false
	}
	indented := len(token) < len(next)
	return token[0] == '"' || token[0] == '}' || token[0] == '{' && indented
}

func isBlank(line []byte) bool { return len(bytes.TrimLeft(line, space+noise)) == 0 }
