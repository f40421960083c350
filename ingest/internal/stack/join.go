package stack

import (
	"bytes"

	"github.com/logtriage/logtriage/ingest/internal/grade"
)

// A Line is a line of a program's output, split where its logger's header ends.
type Line struct {
	Margin []byte // the header, if there is one
	Text   []byte // the rest, with its indent
	Level  grade.Level
	Dated  bool
	Detail bool // the logger says that this is more of the record before
	Title  bool // the logger puts the level and the message on the next line
	Whole  bool // there is no header, yet it reads as a record
}

const (
	// Reach is how many lines below a dated line may belong to it for lack of a header of their own.
	Reach = 100
	// errorReach is the same for an error's headline or frame. It is short so that a log full of errors can still be cut.
	errorReach = 12
)

// Follows reports whether l could belong to the same record as the line before it.
// A Joiner is asked only about lines that follow or are reached, so elsewhere a file can be cut.
func (l *Line) Follows(previous *Line) bool {
	if l.Detail || previous.Title {
		return true
	}
	if l.Margin == nil {
		return mayContinue(previous.Text, l.Text)
	}
	switch k := classify(unindented(l.Text)); k {
	case other:
		return false
	case blank, headline, goCall:
		return k != classify(unindented(previous.Text))
	}
	return true
}

// Reaches reports whether later, so many lines below l, could belong to the same record.
func (l *Line) Reaches(later *Line, distance int) bool {
	if distance > Reach {
		return false
	}
	if later.Margin == nil {
		k := classify(later.Text)
		if k == traceback || k == headline && namesError(later.Text) {
			return l.Margin != nil && (l.leads() || distance == 1)
		}
		return !later.Whole && (k == other || k == blank || k == headline || k == goCall) && (l.leads() || distance <= errorReach && l.IsOfError())
	}
	if l.Dated && !later.Dated {
		return true
	}
	same := l.Dated && bytes.Equal(l.Margin, later.Margin)
	if indent(later.Text) > indent(l.Text) {
		return same || distance <= errorReach && l.IsOfError()
	}
	return distance <= errorReach && l.Margin != nil && l.IsOfError() && (same || classify(unindented(l.Text)) != headline && isIndented(later.Text))
}

// leads reports whether l is surely a logger's, so that the lines below it with no header may be its own.
func (l *Line) leads() bool { return l.Dated || l.Margin != nil && announces(l.Text) }

// IsPart reports whether text is indented, or looks like some part of a trace.
func IsPart(text []byte) bool {
	k := classify(text)
	return k != other && k != goCall && (k != headline || namesError(text))
}

// IsOfError reports whether l is an error's headline or one of its frames.
func (l *Line) IsOfError() bool {
	k := classify(unindented(l.Text))
	return k == headline || k == frame || k == cause || k == goCall && l.Margin != nil
}

func indent(text []byte) int { return len(text) - len(unindented(text)) }

// mayContinue is Follows for a line with no header.
func mayContinue(previous, line []byte) bool {
	switch classify(line) {
	case blank:
		return classify(previous) != blank
	case other:
		return takesAnyLine(previous) || isPythonFrame(previous) || followsPythonFrame(previous) && endsPython(line) || mayGoOnSaying(previous, line)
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
	return isPythonFrame(previous) || isIndented(previous) && (classify(previous) == indented || bytes.Contains(previous, []byte(`File "`)))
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

// maxHeld allows for a headline and its text, such as a query, before the first frame.
const maxHeld = 32

// A Joiner decides which of the lines after a record's first belong to it.
type Joiner struct {
	state    state
	head     *Line
	headed   bool // the first line has a logger's time or level, or names an error
	grave    bool // a logger wrote it as a warning or worse, so a trace that follows is its own
	named    bool // the first line is an error's headline
	open     bool // the text so far has announced more, or has gone on once already
	anyLine  bool
	source   bool // the line before was a Python frame that has lost its indent
	margined bool // the trace has a header on every line
	margin   []byte
	held     int
}

// NewJoiner starts on a record whose first line is head, with the given message.
func NewJoiner(head *Line, message []byte) Joiner {
	j := Joiner{head: head, headed: head.Dated || head.Level != grade.None, grave: head.Level >= grade.Warn, open: announces(message)}
	switch k := classify(message); {
	case k == traceback || bytes.HasSuffix(message, []byte(pythonOpening+":")):
		j.state = inPython
	case k == goroutine || isGoPanic(message):
		j.state = inGo
	case isRustPanic(message):
		j.state, j.anyLine = inFrames, takesAnyLine(message)
	case isNodeSource(message):
		j.state, j.anyLine = inPreamble, true
	case hasPrefix(message, "Exception in thread ") && message[len(message)-1] == ':', hasPrefix(message, "Exception ignored "):
		j.state = inChain
	case k == headline && (!j.headed || namesError(message)):
		j.headed, j.named = true, true
	case hasPrefix(message, "Exception in thread "), hasPrefix(message, "Unhandled exception. "):
		j.headed, j.named = true, true
	}
	return j
}

// Opens reports whether a message announces more, or starts a trace, whatever its level.
func Opens(message []byte) bool {
	if announces(message) {
		return true
	}
	k := classify(message)
	return k != other && k != goCall || isGoPanic(message) || isRustPanic(message) || hasLeadIn(message) || isNodeSource(message)
}

// Expects reports whether more lines are likely, and so worth seeking among other writers' or behind a header.
func (j *Joiner) Expects() bool {
	return j.grave || j.named || j.open || j.held > 0 || j.state != inHead
}

// Announced reports whether the record has said that more is to come, or has gone on already.
func (j *Joiner) Announced() bool { return j.open }

// announces reports whether text ends as if there were more to come.
func announces(text []byte) bool {
	if len(text) == 0 {
		return true
	}
	switch text[len(text)-1] {
	case ':', ',', '{', '[', '(', '\\', '=':
		return true
	}
	return false
}

// namesError tells a headline from a label and its value, such as "Detail: text".
func namesError(line []byte) bool {
	name := firstName(line)
	return IsClass(name) || string(name) == "Error" || string(name) == "Exception" || len(Short(name)) < len(name)
}

// Step judges the next line. It returns the line's text without any padding that the header leaves.
func (j *Joiner) Step(l *Line) (Verdict, []byte) {
	verdict, text := Stop, l.Text
	switch {
	case l.Detail:
		if j.head.Level != grade.None {
			verdict = Take
		}
	case l.Margin == nil:
		verdict = j.judge(text, l.Whole)
	case j.head.Dated && !l.Dated && l.Level != grade.None && (j.state == inFrames || j.state == inHead && j.held > 0 && !j.grave):
		verdict = Hold // an error's text may quote another program's
	case l.Level == j.head.Level, j.head.Level >= grade.Warn && l.Level != grade.Info:
		text = text[min(indent(text), indent(j.head.Text)):]
		verdict = j.judgeBehind(l, text)
	}
	if j.anyLine = false; verdict != Hold {
		j.held = 0
	} else if j.held++; j.held > maxHeld {
		return Stop, nil
	}
	return verdict, text
}

// judgeBehind judges a line with a header, which is a record unless it is plainly part of a trace.
func (j *Joiner) judgeBehind(l *Line, text []byte) Verdict {
	k, bare := classify(text), classify(unindented(text))
	repeats := l.Dated && bytes.Equal(l.Margin, j.margin)
	j.margin = l.Margin
	switch {
	case j.state == afterPython && j.margined && repeats && k != chain && k != traceback:
		// An error's text may go on, up to a header with nothing after it.
		if k == blank {
			return Take
		}
		return Hold
	case k == blank && j.state == inHead && j.held == 0 && !j.grave:
		return Stop
	case j.state == inHead && k == indented && bare != frame:
		return j.enter(inHead, j.held == 0 && l.Dated && bytes.Equal(l.Margin, j.head.Margin))
	case k == other && (!repeats || j.held == 0) && !j.source:
		return Stop
	case k == frame && j.state == inHead && bare != frame:
		return Stop
	case k == indented && (j.state == inFrames || j.state == afterPython) && !repeats && !isIndented(text[1:]) && text[0] == ' ':
		return Stop // a level's padding
	case k == traceback && j.state == inHead:
		j.grave = true // the same logger wrote it, whatever the level
	case k == headline && j.state == inHead && !namesError(text):
		if j.held == 0 && !j.named {
			return Stop
		}
	}
	j.margined = true
	return j.judge(text, true)
}

// judge judges a line's text, which if whole is never mere words that go on from the line before.
func (j *Joiner) judge(line []byte, whole bool) Verdict {
	k := classify(line)
	switch {
	case k == blank:
		return Hold
	case j.anyLine:
		return Take
	}
	if (j.state == inHead || j.state == afterPython) && !whole && j.goesOn(line, k) {
		j.open = true
		return Take
	}
	switch j.state {
	case inHead, inPreamble:
		return j.afterHead(line, k)
	case inFrames, inGo:
		return j.amongFrames(line, k)
	case inPython:
		source := j.source && k != headline
		if j.source = isPythonFrame(line); isIndented(line) || source || j.source || k == trailer || line[0] == '~' {
			return Take
		}
		j.open = announces(line)
		return j.enter(afterPython, j.held == 0 && endsPython(line))
	case afterPython:
		if k == indented && j.held == 0 {
			return Take
		}
		return j.enter(inChain, k == chain)
	}
	return j.enter(inPython, k == traceback)
}

// goesOn reports whether an unindented line that is no part of a trace is more of the message.
// A sentence may be a print of its own, so it needs a message that is open or grave.
func (j *Joiner) goesOn(line []byte, k kind) bool {
	if k != other && k != goCall && (k != headline || namesError(line)) || isGoPanic(line) || isRustPanic(line) || isNodeSource(line) || hasLeadIn(line) {
		return false
	}
	if j.state == afterPython {
		return j.held == 0 && (j.open || isFragment(line) || j.head.Dated && j.head.Level >= grade.Warn)
	}
	if !j.head.leads() || k == goCall && j.grave || j.margined && j.held > 0 {
		return false
	}
	return j.open && (j.held == 0 || j.grave || isFragment(line)) || j.held == 0 && (j.grave || isFragment(line))
}

// isFragment reports whether line starts as no message would: with a sign, or with a keyword in capitals.
func isFragment(line []byte) bool {
	word := firstName(line)
	if len(word) == 0 {
		return bytes.IndexByte([]byte(`<>(){]}"'|+`), line[0]) >= 0 || hasPrefix(line, "[SQL: ") || hasPrefix(line, "[parameters: ")
	}
	switch string(word) {
	case "SELECT", "INSERT", "UPDATE", "WITH", "FROM", "WHERE", "JOIN", "LEFT", "INNER", "VALUES", "SET", "AND", "OR", "ORDER", "GROUP", "LIMIT",
		"select", "from", "where", "DETAIL", "HINT", "LINE", "CONTEXT", "Detail", "Hint":
		return true
	}
	return hasPrefix(line, "DELETE FROM ")
}

func (j *Joiner) enter(s state, ok bool) Verdict {
	if !ok {
		return Stop
	}
	j.state = s
	return Take
}

func (j *Joiner) afterHead(line []byte, k kind) Verdict {
	if k == headline && !namesError(line) && (j.named || j.held > 0 && !j.grave) {
		k = other
	}
	expectsTrace := j.grave && !j.named || j.state == inPreamble
	switch k {
	case frame, cause:
		return j.enter(inFrames, true)
	case traceback:
		return j.enter(inPython, j.grave)
	case goroutine:
		return j.enter(inGo, j.grave || bytes.Contains(j.head.Text, []byte("panic")))
	case headline, goCall:
		if expectsTrace {
			// A second headline is another record's.
			j.grave, j.state = false, inHead
			return Hold
		}
	case other:
		if (j.named || j.held > 0 && !j.grave) && !hasLeadIn(line) {
			return Hold
		}
	case indented, trailer:
		if j.held > 0 && k == indented {
			return Hold
		}
		if j.state == inPreamble || j.headed && (k == indented || j.open) {
			return Take
		}
	}
	return Stop
}

func (j *Joiner) amongFrames(line []byte, k kind) Verdict {
	if k == headline && !namesError(line) {
		k = other
	} else if hasLeadIn(line) {
		return Stop
	}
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
