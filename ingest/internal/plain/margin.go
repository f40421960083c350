package plain

import (
	"bytes"

	"github.com/logtriage/logtriage/ingest/internal/grade"
	"github.com/logtriage/logtriage/ingest/internal/stack"
	"github.com/logtriage/logtriage/ingest/internal/stamp"
)

// Split divides a line, in which h.Cut found message, into the margin that a
// logger would repeat on each line of a trace, and the text with its indent.
func (h *Header) Split(line, message []byte) stack.Line {
	l := stack.Line{Text: line, Level: h.Level, Dated: h.Time != stamp.None, Detail: h.Detail}
	if tag, _ := token(line); !h.Found() && isRequestTag(tag) {
		l.Margin, l.Text = tag, bytes.TrimPrefix(line[len(tag):], []byte(" "))
		return l
	}
	start := min(cap(line)-cap(message), len(line))
	if len(message) == 0 {
		start = len(line)
	}
	if !h.Found() || start == 0 || !l.Dated && !h.Detail && stack.IsPart(line) {
		l.Dated = false
		l.Whole = l.Level != grade.None && !stack.IsPart(line) || readsAsRecord(line)
		return l
	}
	line = line[:start+len(message)]
	margin := bytes.TrimRight(line[:start], " \t")
	if n := namesEnd(message, start-len(margin) > 1); n > 0 {
		margin = bytes.TrimRight(line[:start+n], " \t")
	}
	l.Margin, l.Text, l.Title = margin, line[min(len(margin)+1, len(line)):], h.isTitle(message)
	if len(margin) < len(line) && line[len(margin)] != ' ' && line[len(margin)] != '\t' {
		l.Text = line[len(margin):]
	}
	return l
}

// isRequestTag reports whether tok is the id in brackets that Rails puts before each line of a request: a UUID, or 8 to 32 of its digits.
func isRequestTag(tok []byte) bool {
	n := len(tok) - len("[]")
	return (n == len("6f1c0a52-0000-0000-0000-6f1c0a526f1c") || n%8 == 0 && n > 0 && n <= 32) && tok[0] == '[' && tok[n+1] == ']' &&
		len(bytes.Trim(tok[1:n+1], "0123456789abcdef-")) == 0 && (n > 32 || bytes.IndexByte(tok, '-') < 0)
}

// Untag leaves a text of several lines with a request's tag on its first alone, and drops the blank line that Rails starts an error with.
func Untag(text []byte) []byte {
	tag, rest := token(text)
	if !isRequestTag(tag) || bytes.IndexByte(rest, '\n') < 0 {
		return text
	}
	rest = bytes.TrimSpace(bytes.ReplaceAll(rest, append(append([]byte("\n"), tag...), ' '), []byte("\n")))
	return append(text[:len(tag)+1], rest...)
}

// namesEnd returns the length of the logger's name and the tags in brackets that message starts with.
func namesEnd(message []byte, padded bool) int {
	rest, named := message, false
	for len(rest) > 0 && rest[0] != ' ' && rest[0] != '\t' {
		tok, after := token(rest)
		if len(after) > 0 && after[0] == ' ' {
			after = after[1:]
		}
		if tok[0] != '[' || tok[len(tok)-1] != ']' {
			if named || nameEnd(tok) < len(tok) || stack.IsClass(tok) {
				break
			}
			// A plain word is a name only if what follows is plainly no sentence.
			if dotted := bytes.IndexByte(tok, '.') > 0; !dotted && (padded || len(tok) == len(rest) || len(after) > 0 && !stack.IsPart(after)) {
				break
			}
			named = true
		}
		rest = after
	}
	return len(message) - len(rest)
}

// isTitle reports whether the line is java.util.logging's first: a time, a class and a method.
func (h *Header) isTitle(message []byte) bool {
	if h.Level != grade.None || h.Time == stamp.None {
		return false
	}
	class, method := word(message)
	return len(method) > 0 && bytes.IndexByte(method, ' ') < 0 && len(stack.Short(class)) < len(class) && stack.IsCapitalised(class)
}

// readsAsRecord reports whether a line with no header is logfmt, or an access log's.
func readsAsRecord(line []byte) bool {
	if first, _ := word(line); bytes.IndexByte(first, '=') > 0 {
		return bytes.Contains(line, []byte("level=")) || bytes.Contains(line, []byte("msg=")) || hasPrefix(line, "time=") || hasPrefix(line, "ts=") || hasPrefix(line, "at=")
	}
	_, access := Access(line)
	return access || RequestLine(line).Method != nil || OddRequest(line) != nil
}
