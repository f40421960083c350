package stack

import "bytes"

// MayContinue reports whether line could belong to the same record as the line
// before it. A Joiner is asked only about lines for which this holds, so where
// it does not, a file can be cut.
func MayContinue(previous, line []byte) bool {
	switch classify(line) {
	case blank:
		return classify(previous) != blank
	case other:
		return takesAnyLine(previous) || followsPythonFrame(previous) && endsPython(line) || mayGoOnSaying(previous, line)
	case headline:
		before := classify(previous)
		return before != headline && (before != frame || followsPythonFrame(previous))
	case traceback:
		return classify(previous) != headline
	case goCall:
		return classify(previous) != goCall
	}
	return true
}

// mayGoOnSaying reports whether line could be more of an error's text: its
// second line, or a sentence after a blank one.
func mayGoOnSaying(previous, line []byte) bool {
	if !isProse(line) {
		return false
	}
	k := classify(previous)
	return k == headline || k == cause || k == blank && line[len(line)-1] == '.'
}

func followsPythonFrame(previous []byte) bool {
	return isIndented(previous) && (classify(previous) == indented || bytes.Contains(previous, []byte(`File "`)))
}

// A Verdict says what becomes of a line.
type Verdict uint8

// The verdicts.
const (
	Stop Verdict = iota // the record ended with the last line taken
	Hold                // the line belongs only if a later one does
	Take                // the line belongs, and so do those held
)

type state uint8

const (
	inHead      state = iota // no sign of a trace yet
	inPreamble               // a crash is announced, and its error is to come
	inFrames                 // Java, .NET, Node, Ruby, PHP, Rust
	inGo                     // a panic's goroutines
	inPython                 // frames, with the exception still to come
	afterPython              // the exception has come
	inChain                  // between two Python traces
)

// maxHeld allows for a blank line, a headline and a few more lines of its text before the first frame.
const maxHeld = 8

// A Joiner decides which of the lines after a record's first belong to it.
type Joiner struct {
	state   state
	headed  bool // the first line has a logger's time or level, or names an error
	grave   bool // a logger wrote it as a warning or worse, so a trace that follows is its own
	named   bool // the first line is an error's headline
	anyLine bool
	held    int
}

// NewJoiner starts on a record with the given message.
func NewJoiner(message []byte, headed, grave bool) Joiner {
	j := Joiner{headed: headed, grave: grave}
	switch k := classify(message); {
	case k == traceback || bytes.HasSuffix(message, []byte(pythonOpening+":")):
		j.state = inPython
	case k == goroutine || isGoPanic(message) || bytes.Contains(message, []byte("panic serving")):
		j.state = inGo
	case isRustPanic(message):
		j.state, j.anyLine = inFrames, takesAnyLine(message)
	case isNodeSource(message):
		j.state, j.anyLine = inPreamble, true
	case hasPrefix(message, "Exception in thread ") && message[len(message)-1] == ':', hasPrefix(message, "Exception ignored "):
		j.state = inChain
	case k == headline:
		j.headed, j.named = true, true
	case hasPrefix(message, "Exception in thread "), hasPrefix(message, "Unhandled exception. "):
		j.headed, j.named = true, true
	}
	return j
}

// Step judges the next line.
func (j *Joiner) Step(line []byte) Verdict {
	verdict := j.judge(line)
	if j.anyLine = false; verdict != Hold {
		j.held = 0
	} else if j.held++; j.held > maxHeld {
		return Stop
	}
	return verdict
}

func (j *Joiner) judge(line []byte) Verdict {
	k := classify(line)
	switch {
	case k == blank:
		return Hold
	case j.anyLine:
		return Take
	}
	switch j.state {
	case inHead, inPreamble:
		return j.afterHead(k)
	case inFrames, inGo:
		return j.amongFrames(k)
	case inPython:
		if isIndented(line) {
			return Take
		}
		return j.enter(afterPython, j.held == 0 && endsPython(line))
	case afterPython:
		if k == indented && j.held == 0 {
			return Take
		}
		return j.enter(inChain, k == chain)
	}
	return j.enter(inPython, k == traceback)
}

func (j *Joiner) enter(s state, ok bool) Verdict {
	if !ok {
		return Stop
	}
	j.state = s
	return Take
}

func (j *Joiner) afterHead(k kind) Verdict {
	expectsTrace := j.grave && !j.named || j.state == inPreamble
	switch k {
	case frame, cause:
		return j.enter(inFrames, true)
	case traceback:
		return j.enter(inPython, j.grave)
	case goroutine:
		return j.enter(inGo, j.grave)
	case headline, goCall:
		if expectsTrace {
			// A second headline is another record's.
			j.grave, j.state = false, inHead
			return Hold
		}
	case other:
		if j.named || j.held > 0 && !j.grave {
			return Hold
		}
	case indented, trailer:
		if j.held > 0 && k == indented {
			return Hold
		}
		if j.state == inPreamble || j.headed && k == indented {
			return Take
		}
	}
	return Stop
}

func (j *Joiner) amongFrames(k kind) Verdict {
	switch k {
	case frame, cause, trailer:
		return Take
	case indented:
		if j.held > 0 {
			return Hold
		}
		return Take
	case goCall:
		if j.state == inGo && j.held == 0 {
			return Take
		}
		return Hold
	case other:
		return Hold
	case goroutine:
		return j.enter(inGo, j.state == inGo)
	}
	return Stop
}
