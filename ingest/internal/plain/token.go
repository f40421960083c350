package plain

import (
	"bytes"
	"slices"
)

// maxBracketBytes is room for OpenStack's request, user and project.
const maxBracketBytes = 256

// TrimIndent returns text without its leading spaces and tabs.
func TrimIndent(text []byte) []byte {
	for len(text) > 0 && (text[0] == ' ' || text[0] == '\t') {
		text = text[1:]
	}
	return text
}

// token splits off a group in brackets, a bar, or the text up to a space or a bar.
func token(text []byte) (tok, rest []byte) {
	if len(text) == 0 {
		return nil, nil
	}
	if text[0] == '[' {
		if end := bytes.IndexByte(text[:min(len(text), maxBracketBytes)], ']'); end > 0 {
			return text[:end+1], text[end+1:]
		}
	}
	end := 1
	for text[0] != '|' && end < len(text) && text[end] != ' ' && text[end] != '\t' && text[end] != '|' {
		end++
	}
	return text[:end], text[end:]
}

func firstToken(text []byte) []byte {
	tok, _ := token(TrimIndent(text))
	return tok
}

func isSeparator(tok []byte) bool {
	switch string(tok) {
	case "-", "--", "---", "|", ":", ">", "::":
		return true
	}
	return false
}

// trimSeparator takes off a separator that a header left.
func trimSeparator(message []byte, headed bool) []byte {
	if tok, rest := token(message); headed && isSeparator(tok) {
		return TrimIndent(rest)
	}
	return message
}

func isUpper(word []byte) bool {
	for _, c := range word {
		if c-'A' >= 26 {
			return false
		}
	}
	return len(word) > 0
}

// isProse reports whether tok could be a word in a sentence, or is the start of data.
func isProse(tok []byte) bool {
	switch string(tok) {
	case "PHP", "npm", "D,", "I,", "W,", "E,", "F,":
		return false
	}
	if c := tok[0]; c == '"' || c == '{' || c >= 0x80 {
		return true
	}
	prose := isLetter(tok[0])
	for i := 1; i < len(tok); i++ {
		switch tok[i] {
		case '=':
			return true
		case '.', ':', '@', '[':
			prose = prose && i == len(tok)-1
		}
	}
	return prose
}

func isColonTag(tok []byte) bool { return len(tok) > 1 && tok[len(tok)-1] == ':' }

// isLogger reports whether tok is a qualified name and a colon, as in "shop::orders:" or nginx's "12#12:".
func isLogger(tok []byte) bool {
	name, ok := bytes.CutSuffix(tok, []byte(":"))
	return ok && len(name) > 0 && (isLetter(name[0]) && bytes.ContainsAny(name, ".:") || isDigit(name[0]) && bytes.IndexByte(name, '#') > 0)
}

// isOrigin reports whether tok, followed by after, says where a record came from: a
// thread or a request's tag, nginx's connection, Erlang's process, a column of its own, or a source line.
func isOrigin(tok, after []byte) bool {
	switch {
	case tok[0] == '[':
		return string(tok) == "[main]" || slices.ContainsFunc(tok, isDigit)
	case tok[0] == '*', tok[0] == '<' && tok[len(tok)-1] == '>':
		return len(tok) > 1 && isDigit(tok[1])
	case after[0] == '\t':
		return !hasPrefix(after, "\t{")
	}
	return bytes.Contains(tok, []byte(".go:"))
}
