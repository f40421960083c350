package stack

import (
	"bytes"
	"regexp"
)

// lostLineEnd matches what collectors and encoders leave of a line end and the indent after it.
const lostLineEnd = `(?:\\r|\\n|\\t|[\s|\x{2028}]|#01[125])+`

var (
	// flatFrame matches a frame of Java, JavaScript, .NET, Ruby or PHP, or the start of Go's.
	flatFrame = regexp.MustCompile(lostLineEnd + `(?:at (?:(?:async |new )?[^\s()]+(?: \[as \w+\])? \([^\s()]+:\d+:\d+\)|[^\s()]+\.\w+:\d+:\d+|[\w$./<>]+\.[\w$<>]+\([^()]*\))` +
		"|from \\S+\\.rb:\\d+:in |Stack trace:" + lostLineEnd + `#0 |goroutine \d+ \[running\]:)`)
	// flatPythonEnd matches up to the exception that follows a Python trace's last frame.
	flatPythonEnd = regexp.MustCompile(`^.*?` + lostLineEnd + `((?:[a-z_]\w*\.)*[A-Z]\w*(?:: .*|$))`)
)

// minFlatBytes is less than any error with a frame after it.
const minFlatBytes = 40

// Unflatten returns a stack trace that was written on one line as lines that
// Read understands, without most of its frames, or nil if text is not such a
// trace. It writes them to a slice from alloc.
func Unflatten(text []byte, alloc func(n int) []byte) []byte {
	const pythonFrame, otherFrame = "\n  File \"\", line 1\n", "\n\tat a.B.c(B.java:1)"
	if len(text) < minFlatBytes || !mayHaveFrame(text) || bytes.IndexByte(text, '\n') >= 0 {
		return nil
	}
	out := alloc(len(text) + len(otherFrame))
	if start := bytes.Index(text, []byte(pythonOpening+":")); start >= 0 {
		last := bytes.LastIndex(text, []byte(`File "`))
		if last < start {
			return nil
		}
		end := flatPythonEnd.FindSubmatch(text[last:])
		if end == nil {
			return nil
		}
		return append(append(append(out, text[:start+len(pythonOpening+":")]...), pythonFrame...), bytes.TrimSuffix(end[1], []byte(`\n`))...)
	}
	frames := flatFrame.FindAllIndex(text, 2)
	// One frame after one space may be a sentence's own words.
	if len(frames) == 0 || len(frames) == 1 && hasPrefix(text[frames[0][0]:], " at ") {
		return nil
	}
	return append(append(out, text[:frames[0][0]]...), otherFrame...)
}

// otherFrameMarks are in the traces whose frames do not start with "at".
var otherFrameMarks = [...][]byte{[]byte(pythonOpening), []byte(".rb:"), []byte("#0 "), []byte("[running]")}

// mayHaveFrame is a quick test for the marks that all frames have.
func mayHaveFrame(text []byte) bool {
	if bytes.IndexByte(text, '(') < 0 { // only Ruby's frames, and some of JavaScript's, have none
		return bytes.IndexByte(text, '/') >= 0 && (bytes.Contains(text, []byte(":in ")) || hasScriptLine(text) && bytes.Contains(text, []byte("at ")))
	}
	for _, mark := range &otherFrameMarks {
		if bytes.Contains(text, mark) {
			return true
		}
	}
	for rest, found := text, true; found; {
		if _, rest, found = bytes.Cut(rest, []byte("at ")); found {
			word, after, _ := bytes.Cut(bytes.TrimPrefix(rest, []byte("async ")), []byte(" "))
			if hasPrefix(after, "(") && isPlace(after) || hasPrefix(after, "[as ") || bytes.IndexByte(word, '(') > 0 || bytes.Count(word, []byte(":")) > 1 && bytes.IndexByte(word, '/') >= 0 {
				return true
			}
		}
	}
	return false
}

// isPlace reports whether text may start with a file, a line and a column in brackets.
func isPlace(text []byte) bool {
	place, _, _ := bytes.Cut(text, []byte(")"))
	return bytes.Count(place, []byte(":")) > 1
}

// hasScriptLine reports whether text may name a line of a script, as app.js:12 does and https:// does not.
func hasScriptLine(text []byte) bool {
	for found := true; found; {
		if _, text, found = bytes.Cut(text, []byte("s:")); len(text) > 0 && text[0]-'0' < 10 {
			return true
		}
	}
	return false
}
