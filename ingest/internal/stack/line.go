package stack

import (
	"bytes"
	"slices"

	"github.com/logtriage/logtriage/ingest/internal/grade"
)

// A kind is the part that a line could play in a stack trace.
type kind uint8

const (
	other kind = iota
	blank
	indented
	frame
	headline  // Class: text
	traceback // opens a Python trace
	chain     // joins two Python traces
	cause     // goes on with a trace, or shows that one has begun
	trailer   // goes on with a trace
	goroutine
	goCall
)

type opening struct {
	prefix string
	kind   kind
}

const pythonOpening = "Traceback (most recent call last)"

// openings are how the unindented lines of a trace start.
var openings = [...]opening{
	{pythonOpening, traceback},
	{"During handling of the above exception", chain},
	{"The above exception was the direct cause", chain},
	{"Caused by:", cause},
	{"Stack trace:", cause},
	{"[stacktrace]", cause},
	{"[previous exception] ", cause},
	{"stack backtrace:", cause},
	{"---> ", cause},
	{"--- End of ", trailer},
	{"Node.js v", trailer},
	{"note: run with `RUST_BACKTRACE", trailer},
	{"note: Some details are omitted", trailer},
	{"created by ", trailer},
	{"[signal ", trailer},
	{"PC=0x", trailer},
	{"exit status ", trailer},
	{"runtime stack:", trailer},
	{"...additional frames elided", trailer},
}

var openingsByByte = func() (all [256][]opening) {
	for _, o := range &openings {
		all[o.prefix[0]] = append(all[o.prefix[0]], o)
	}
	return all
}()

// frameOpenings are how frames start, after their indent.
var frameOpenings = [...]string{"at ", `File "`, "from ", "... "}

func hasPrefix(line []byte, prefix string) bool {
	return len(line) >= len(prefix) && string(line[:len(prefix)]) == prefix
}

func isIndented(line []byte) bool { return len(line) > 0 && (line[0] == ' ' || line[0] == '\t') }

func classify(line []byte) kind {
	if len(line) == 0 {
		return blank
	}
	if isIndented(line) {
		return classifyIndented(line)
	}
	if c := line[0]; c-'0' < 10 || c == '{' || c == '<' {
		return other
	}
	for _, o := range openingsByByte[line[0]] {
		if hasPrefix(line, o.prefix) {
			return o.kind
		}
	}
	switch {
	case hasPrefix(line, "goroutine ") && bytes.HasSuffix(line, []byte("]:")):
		return goroutine
	case len(line) > 3 && line[0] == '#' && line[1]-'0' < 10, isRubyFrame(line), isBareFrame(line):
		return frame
	case string(line) == "}", hasPrefix(line, `"}`), line[0] == '^':
		return trailer
	}
	// Most lines are sentences.
	if n := nameEnd(line); n+1 < len(line) && line[n] == ' ' && line[n+1] != '(' && line[n+1] != '[' {
		return other
	}
	if name, _ := splitName(line); name != nil && (IsCapitalised(name) && len(name) < len(line) || IsClass(name)) {
		return headline
	}
	if isGoCall(line) {
		return goCall
	}
	return other
}

func classifyIndented(line []byte) kind {
	text := unindented(line)
	if len(text) == 0 {
		return blank
	}
	for _, prefix := range &frameOpenings {
		if hasPrefix(text, prefix) {
			return frame
		}
	}
	if line[0] == '\t' && bytes.Contains(text, []byte(".go:")) {
		return frame
	}
	// Some loggers pad their own lines.
	word, _, _ := bytes.Cut(text, []byte(" "))
	dated := len(word) >= len("2006-01-02") && word[0]-'1' < 2 && (word[4] == '-' || word[4] == '/') && word[7] == word[4]
	if dated || grade.Word(word) != grade.None && word[1]-'A' < 26 {
		return other
	}
	return indented
}

// isGoCall reports whether line could be a function in a Go trace, with or without its arguments.
func isGoCall(line []byte) bool {
	name, _, hasSpace := bytes.Cut(line, []byte(" "))
	if hasSpace && (line[len(line)-1] != ')' || bytes.IndexByte(name, '(') < 0) {
		return false
	}
	return line[0]|0x20-'a' < 26 && (bytes.IndexByte(name, '.') > 0 || hasPrefix(name, "panic("))
}

func isGoPanic(line []byte) bool {
	if hasPrefix(line, "SIG") {
		return slices.ContainsFunc(goSignals[:], func(signal string) bool { return hasPrefix(line, signal) })
	}
	return hasPrefix(line, "panic: ") || hasPrefix(line, "fatal error: ")
}

// goSignals are how Go's runtime reports the signals that make it dump its goroutines.
var goSignals = [...]string{"SIGSEGV: segmentation violation", "SIGABRT: abort", "SIGQUIT: quit", "SIGBUS: bus error", "SIGILL: illegal instruction"}

// isRubyFrame reports whether line is a frame as Rails prints one: "app/cart.rb:3:in 'add'".
func isRubyFrame(line []byte) bool {
	return line[len(line)-1] == '\'' && bytes.Contains(line, []byte(".rb:")) && bytes.Contains(line, []byte(":in ")) &&
		!bytes.Contains(line, []byte("': "))
}

// isBareFrame reports whether text is surely a frame, even if its indent has been stripped.
func isBareFrame(text []byte) bool {
	if place, ok := bytes.CutPrefix(text, []byte("at ")); ok {
		name, _, _ := bytes.Cut(place, []byte(" "))
		call := bytes.IndexByte(name, '(') > 0 && bytes.IndexByte(name, '.') > 0
		return call || len(name) > 0 && !isDigit(name[0]) && endsInLine(bytes.TrimSuffix(place, []byte(")")))
	}
	return isPythonFrame(text) || hasPrefix(text, "... ") && (bytes.HasSuffix(text, []byte(" more")) || bytes.HasSuffix(text, []byte(" omitted")))
}

func isPythonFrame(text []byte) bool {
	return hasPrefix(text, `File "`) && bytes.Contains(text, []byte(`", line `))
}

// endsInLine reports whether text ends as a place in a script does: "/a.js:3:7".
func endsInLine(text []byte) bool {
	file := bytes.TrimRight(text, "0123456789:")
	return bytes.Count(text[len(file):], []byte(":")) == 2 && bytes.ContainsAny(file, `/\`)
}

func isDigit(c byte) bool { return c-'0' < 10 }

func unindented(line []byte) []byte {
	for isIndented(line) {
		line = line[1:]
	}
	return line
}

// isProse reports whether line could be more of an error's text: it starts with a word that no logger or runtime starts with.
func isProse(line []byte) bool {
	word := line[:nameEnd(line)]
	return line[0]|0x20-'a' < 26 && grade.Word(word) == grade.None && !bytes.ContainsAny(word, "0123456789") &&
		!hasPrefix(line[len(word):], "=") && !hasLeadIn(line)
}

func isRustPanic(line []byte) bool {
	return hasPrefix(line, "thread '") && bytes.Contains(line, []byte(" panicked at "))
}

// isNodeSource reports whether line is the file:line that Node prints above an uncaught error's source.
func isNodeSource(line []byte) bool {
	file := bytes.TrimRight(line, "0123456789")
	if len(file) == len(line) || bytes.IndexByte(file, ' ') >= 0 {
		return false
	}
	return bytes.HasSuffix(file, []byte("js:")) || bytes.HasSuffix(file, []byte(".ts:")) || hasPrefix(file, "node:")
}

// takesAnyLine reports whether the line after this one is part of its trace, whatever it says.
func takesAnyLine(line []byte) bool {
	return isRustPanic(line) && line[len(line)-1] == ':' || isNodeSource(line)
}

// endsPython reports whether line, coming after a Python trace's frames, is its exception.
func endsPython(line []byte) bool {
	name, _ := splitName(line)
	return IsCapitalised(name) || bytes.IndexByte(name, '.') > 0 && name[0]-'a' < 26
}
