// Package stack reads stack traces: which lines belong to one, and what error it reports.
package stack

import "bytes"

// classEndings make a name an error class wherever it stands.
var classEndings = [...]string{"Error", "Exception", "Timeout", "Failed", "Failure", "Fault", "Throwable", "Interrupt"}

var endsClass = func() (last [256]bool) {
	for _, ending := range &classEndings {
		last[ending[len(ending)-1]] = true
	}
	return last
}()

// isNameByte reports whether c can be in the name of a class or its package.
func isNameByte(c byte) bool {
	return c|0x20-'a' < 26 || c-'0' < 10 || c == '_' || c == '$' || c == '.' || c == '\\'
}

// nameEnd returns the length of the qualified name that text starts with.
func nameEnd(text []byte) int {
	i := 0
	for i < len(text) {
		switch {
		case isNameByte(text[i]):
			i++
		case text[i] == ':' && i+2 < len(text) && text[i+1] == ':' && i > 0:
			i += 2
		default:
			return i
		}
	}
	return i
}

// separators marks the bytes that end a package or namespace.
var separators = [256]bool{'.': true, '\\': true, ':': true}

// Short returns a class without its package or namespace. A dotted code such as db.timeout is left whole.
func Short(class []byte) []byte {
	for i := len(class) - 2; i >= 0; i-- {
		if separators[class[i]] {
			if class[i+1]-'A' < 26 || class[0] == '*' || class[i+1] == '_' && i+2 < len(class) && class[i+2]-'A' < 26 {
				return class[i+1:]
			}
			break
		}
	}
	return class
}

// IsCapitalised reports whether name is a possibly qualified name in CamelCase.
func IsCapitalised(name []byte) bool {
	short := Short(name)
	if len(short) > 0 && short[0] == '_' { // private, in Python
		short = short[1:]
	}
	return len(short) > 1 && short[0]-'A' < 26 && nameEnd(name) == len(name) && bytes.ContainsAny(short, "aeiouy")
}

// IsClass reports whether name is a class by its ending, which must not be all of it.
func IsClass(name []byte) bool {
	if n := len(name); n == 0 || !endsClass[name[n-1]] {
		return false
	}
	for _, ending := range &classEndings {
		if n := len(name) - len(ending); n > 0 && name[n] == ending[0] && string(name[n:]) == ending {
			return IsCapitalised(name)
		}
	}
	return false
}

// Headline splits a line such as "java.io.IOException: disk full" into the
// class, as written, and its text. Any name in CamelCase will do.
func Headline(line []byte) (class, text []byte) {
	class, text = splitName(line)
	if class == nil || !IsCapitalised(class) {
		return nil, nil
	}
	return class, text
}

// splitName splits a line that is a name alone, or a name and a colon. A code
// may stand between them, as in "Error [ERR_X]: text" and "SqlException (0x80): text".
// Rails writes "Class (text):".
func splitName(line []byte) (name, text []byte) {
	n := nameEnd(line)
	rest := line[n:]
	if said, ok := bytes.CutSuffix(rest, []byte("):")); ok && n > 0 && hasPrefix(said, " (") {
		return line[:n], said[len(" ("):]
	}
	if len(rest) > 2 && rest[0] == ' ' && (rest[1] == '[' || rest[1] == '(') {
		if end := bytes.IndexAny(rest, "])"); end > 0 && bytes.HasPrefix(rest[end+1:], []byte(":")) {
			rest = rest[end+1:]
		}
	}
	if n == 0 || len(rest) > 0 && (rest[0] != ':' || len(rest) > 1 && rest[1] != ' ') {
		return nil, nil
	}
	return line[:n], bytes.TrimSpace(rest[min(1, len(rest)):])
}

// maxWordsBeforeClass bounds the search for a class inside a line.
const maxWordsBeforeClass = 40

// embedded finds an error in the middle of a line, as in `Exception in thread "main" a.BadException: text`.
func embedded(line []byte) (before, class, text []byte) {
	for at, words := 0, 0; words < maxWordsBeforeClass; words++ {
		if class, text = Headline(line[at:]); IsClass(class) || string(class) == "Error" || string(class) == "Exception" {
			return line[:at], class, text
		}
		space := bytes.IndexByte(line[at:], ' ')
		if space < 0 {
			break
		}
		at += space + 1
	}
	return nil, nil, nil
}

// rubyHeadline splits "app.rb:3:in 'charge': text (Class)".
func rubyHeadline(line []byte) (class, text []byte) {
	_, rest, found := bytes.Cut(line, []byte("': "))
	open := bytes.LastIndex(rest, []byte(" ("))
	if !found || open < 0 || rest[len(rest)-1] != ')' || !IsCapitalised(rest[open+2:len(rest)-1]) {
		return nil, nil
	}
	return rest[open+2 : len(rest)-1], rest[:open]
}

// monologObject starts an exception as Monolog's line format prints it.
const monologObject = "[object] ("

// monologHeadline splits what follows that: "Class(code: 0): text at file:3)".
func monologHeadline(object []byte) (class, text []byte) {
	_, text, found := bytes.Cut(object, []byte("): "))
	if class = object[:nameEnd(object)]; !found || !IsCapitalised(class) {
		return nil, nil
	}
	if at := bytes.LastIndex(text, []byte(" at ")); at >= 0 {
		text = text[:at]
	}
	return class, text
}
