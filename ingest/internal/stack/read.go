package stack

import (
	"bytes"
	"slices"
)

// A Trace is what a text with a stack trace in it says.
type Trace struct {
	Found       bool
	Crash       bool   // a panic
	Head        []byte // what the program said before the trace
	Class, Text []byte // the class as written; either may be empty
	Cause       []byte // the line that states the innermost error, if that is another
}

// panicClass is the class of Go's and Rust's panics, which have no type.
var panicClass = []byte("panic")

// maxLinesBeforeFrames bounds the search for a trace in a long message.
const maxLinesBeforeFrames = 64

// leadIns announce an uncaught error and say nothing more.
var leadIns = [...]string{"Exception in thread ", "Unhandled exception", "Unhandled Exception", "Uncaught ", "PHP Fatal error", "Fatal error", "+ Exception Group"}

func hasLeadIn(line []byte) bool {
	return slices.ContainsFunc(leadIns[:], func(leadIn string) bool { return hasPrefix(line, leadIn) })
}

// Read looks for a stack trace in text.
func Read(text []byte) Trace {
	if bytes.IndexByte(text, '\n') < 0 && !isGoPanic(text) && !isRustPanic(text) && !bytes.HasSuffix(text, []byte(pythonOpening+":")) {
		return Trace{}
	}
	for at, n := 0, 0; at < len(text) && n < maxLinesBeforeFrames; n++ {
		line := lineAt(text, at)
		switch k := classify(line); {
		case bytes.HasSuffix(line, []byte(pythonOpening+":")):
			head := text[:at+len(line)-len(pythonOpening+":")]
			t := Trace{Found: true, Head: trimHead(head)}
			t.Class, t.Text = PythonException(text[at:])
			t.Cause = firstOfChain(text[at:])
			return t
		case isGoPanic(line):
			return Trace{Found: true, Crash: true, Head: trimHead(text[:at]), Class: panicClass, Text: line}
		case isRustPanic(line):
			return Trace{Found: true, Crash: true, Head: trimHead(text[:at]), Class: panicClass, Text: rustMessage(text[at:])}
		case hasPrefix(line, "** (") && bytes.Contains(line, []byte("Error) ")): // Elixir's
			class, said, _ := bytes.Cut(line[len("** ("):], []byte(") "))
			return Trace{Found: true, Head: trimHead(text[:at]), Class: class, Text: said}
		case n > 0 && k == goroutine:
			return Trace{Found: true, Class: panicClass, Text: lineAt(text, 0)}
		case n > 0 && (k == frame || k == cause):
			t := aboveFrames(text[:at])
			t.Cause = lastCause(text[nextLine(text, 0):], line)
			return t
		}
		at = nextLine(text, at)
	}
	return Trace{}
}

func lineAt(text []byte, at int) []byte {
	return bytes.TrimRight(text[at:nextLine(text, at)], "\r\n")
}

func nextLine(text []byte, at int) int {
	if n := bytes.IndexByte(text[at:], '\n'); n >= 0 {
		return at + n + 1
	}
	return len(text)
}

func trimHead(head []byte) []byte {
	if hasLeadIn(bytes.TrimLeft(head, " ")) || isNodeSource(lineAt(head, 0)) {
		return nil
	}
	return bytes.TrimRight(head, " \t\r\n:-")
}

// aboveFrames finds the error in the lines before a trace's first frame. A
// line that is the error wins over one that mentions it.
func aboveFrames(text []byte) Trace {
	for at := nextLine(text, 0); at < len(text); at = nextLine(text, at) {
		line := lineAt(text, at)
		trimmed := bytes.TrimLeft(line, " \t")
		if class, said := Headline(trimmed); class != nil && (len(trimmed) == len(line) || IsClass(class)) && !IsClass(firstName(text)) {
			return Trace{Found: true, Head: trimHead(text[:at]), Class: class, Text: said}
		}
	}
	for at := 0; at < len(text); at = nextLine(text, at) {
		if class, said := rubyHeadline(lineAt(text, at)); class != nil {
			return Trace{Found: true, Head: trimHead(text[:at]), Class: class, Text: said}
		}
	}
	first := lineAt(text, 0)
	if before, object, found := bytes.Cut(first, []byte(monologObject)); found {
		before, _, _ = bytes.Cut(before, []byte(`{"`))
		class, said := monologHeadline(object)
		return Trace{Found: true, Head: trimHead(before), Class: class, Text: said}
	}
	if before, class, said := embedded(first); class != nil {
		return Trace{Found: true, Head: trimHead(before), Class: class, Text: said}
	}
	if class, said := Headline(first); class != nil {
		return Trace{Found: true, Class: class, Text: said}
	}
	return Trace{Found: true, Head: first}
}

func firstName(text []byte) []byte { return text[:nameEnd(text)] }

// PythonException returns the exception that ends a Python trace, or the end of one from a frame on.
func PythonException(text []byte) (class, said []byte) {
	for at := nextLine(text, lastFrame(text)); at < len(text); at = nextLine(text, at) {
		line := lineAt(text, at)
		if member, grouped := bytes.CutPrefix(bytes.TrimLeft(line, " "), []byte("| ")); grouped {
			line = member
		}
		if endsPython(line) {
			return splitName(line)
		}
	}
	return nil, nil
}

// lastFrame returns where the last frame of a Python trace starts, or 0. One that is quoted inside a line does not count.
func lastFrame(text []byte) int {
	for {
		at := bytes.LastIndex(text, []byte(`File "`))
		if at < 0 {
			return 0
		}
		if text = bytes.TrimRight(text[:at], " \t|"); len(text) == 0 || text[len(text)-1] == '\n' {
			return at
		}
	}
}

func rustMessage(text []byte) []byte {
	first := lineAt(text, 0)
	if next := lineAt(text, nextLine(text, 0)); takesAnyLine(first) && len(next) > 0 {
		return next
	}
	_, said, _ := bytes.Cut(first, []byte(" panicked at "))
	return said
}

// Telling returns the part of a stack trace, still escaped as in JSON, that
// names its error, so that the frames need not be decoded. For Python, that is its end.
func Telling(escaped []byte) (part []byte, python bool) {
	if hasPrefix(escaped, pythonOpening) || hasPrefix(escaped, "  + Exception Group "+pythonOpening) {
		return escaped[lastPythonFrame(escaped):], true
	}
	return escaped[:escapedLineEnd(escaped, 0)], false
}

// lastPythonFrame returns where the last frame of an escaped trace starts, or 0.
func lastPythonFrame(escaped []byte) int {
	// Frames are mostly lower case, so a search back for the capital is quick.
	for end := len(escaped); end > 0; {
		if end = bytes.LastIndexByte(escaped[:end], 'F'); end >= 2 && hasPrefix(escaped[end-2:], `  File \"`) {
			return end - 2
		}
	}
	return 0
}

// headBytes is room for a message and its error. A shorter text is not worth abridging.
const headBytes = 1 << 10

// Ends returns the two ends of a long text, still escaped as in JSON, that are
// all that Read needs if it is a trace: up to its first frame and, for Python,
// from its last. Both are empty if no frame comes early, or the trace has a cause.
func Ends(escaped []byte) (head, tail []byte) {
	if len(escaped) < headBytes || HasCause(escaped) {
		return nil, nil
	}
	for at := 0; at < headBytes; {
		line := escaped[at:escapedLineEnd(escaped, at)]
		end := at + len(line)
		if text := bytes.TrimLeft(bytes.TrimPrefix(line, []byte(`\t`)), " "); len(text) < len(line) {
			if hasPrefix(text, `File \"`) {
				return escaped[:end], escaped[max(end, lastPythonFrame(escaped)):]
			}
			if hasPrefix(text, "at ") || hasPrefix(text, "from ") || hasPrefix(text, "/") {
				return escaped[:end], nil
			}
		}
		if at = end + len(`\n`); at >= len(escaped) {
			break
		}
	}
	return nil, nil
}

// escapedLineEnd returns where the line that starts at escaped[at] ends.
func escapedLineEnd(escaped []byte, at int) int {
	for ; ; at += 2 {
		n := bytes.IndexByte(escaped[at:], '\\')
		if at += n; n < 0 || at+1 >= len(escaped) {
			return len(escaped)
		}
		if escaped[at+1] == 'n' || escaped[at+1] == 'r' {
			return at
		}
	}
}

// FirstLine returns the error that the first line of a stack trace names, if it names one.
func FirstLine(line []byte) (class, said []byte) {
	if isGoPanic(line) {
		return panicClass, line
	}
	if hasPrefix(line, monologObject) {
		return monologHeadline(line[len(monologObject):])
	}
	line, _, _ = bytes.Cut(line, []byte("   at ")) // .NET's JSON console puts the frames on the same line
	// A bare name that is no class is the first frame of a Go trace.
	if class, said = Headline(line); len(class) < len(line) && class != nil || IsClass(class) {
		return class, said
	}
	return rubyHeadline(line)
}
