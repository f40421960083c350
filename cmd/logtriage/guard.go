package main

import (
	"bytes"
	"io"
	"unicode"
	"unicode/utf8"
)

// A guard keeps what is printed from acting as a command to a CI runner, which
// reads every line that a step prints. GitHub's obeys "::name::" at the start of
// a line, blanks aside, and "##[name]" anywhere; Azure's obeys "##vso[name]".
type guard struct {
	to     io.Writer
	format string // of what passes through; "" is text

	line   lineStart
	recent [len("##vso")]byte // the last bytes written
}

// A lineStart says what a line has held so far.
type lineStart int

const (
	onlyBlanks lineStart = iota
	oneColon
	otherText
)

// disarmed holds what to write for the byte that would complete a command. In JSON
// and HTML it means the same. No line of JSON can start with a colon.
var disarmed = map[string]map[byte]string{
	"json": {'[': `\u005b`, ':': ":"},
	"html": {'[': "&#91;", ':': "&#58;"},
}

func (g *guard) Write(p []byte) (int, error) {
	if g.format == "github" { // its lines are commands, and hold log text only as their data
		return g.to.Write(p)
	}
	var changed []byte
	copied := 0
	for i := 0; i < len(p); i++ {
		if g.line == otherText {
			skip := bytes.IndexAny(p[i:], "\r\n[")
			if skip < 0 {
				break
			}
			i += skip
		}
		if g.completesCommand(p, i) {
			instead, ok := disarmed[g.format][p[i]]
			if !ok {
				instead = " " + string(p[i])
			}
			changed, copied = append(append(changed, p[copied:i]...), instead...), i+1
		}
	}
	g.recent = g.before(p, len(p))
	if changed == nil {
		return g.to.Write(p)
	}
	if _, err := g.to.Write(append(changed, p[copied:]...)); err != nil {
		return 0, err
	}
	return len(p), nil
}

// completesCommand follows the line up to p[i], and reports whether that byte would open a command.
func (g *guard) completesCommand(p []byte, i int) bool {
	was := g.line
	g.line = otherText
	switch b := p[i]; {
	case b == '\n' || b == '\r' || was == onlyBlanks && mayBeBlank(b):
		g.line = onlyBlanks
	case b == '[':
		before := g.before(p, i)
		return bytes.HasSuffix(before[:], []byte("##")) || string(before[:]) == "##vso"
	case b == ':' && was == onlyBlanks:
		g.line = oneColon
	case b == ':' && was == oneColon:
		// A line that is seen to end without a second "::", as with the address ::1, is no command.
		rest, _, ends := bytes.Cut(p[i+1:], []byte("\n"))
		return !ends || bytes.Contains(rest, []byte("::"))
	}
	return false
}

// mayBeBlank takes any byte of a wide character for a blank, since a write can end inside one.
func mayBeBlank(b byte) bool { return b >= utf8.RuneSelf || unicode.IsSpace(rune(b)) }

// before returns the last bytes before p[i], from earlier writes if need be.
func (g *guard) before(p []byte, i int) (last [len("##vso")]byte) {
	n := min(i, len(last))
	copy(last[:], g.recent[n:])
	copy(last[len(last)-n:], p[i-n:i])
	return last
}

// unguarded returns the stream behind w, for what is not text.
func unguarded(w io.Writer) io.Writer {
	if g, ok := w.(*guard); ok {
		return g.to
	}
	return w
}

// setFormat tells the guard on standard output what it is about to pass.
func (s streams) setFormat(format string) {
	if g, ok := s.out.(*guard); ok {
		g.format = format
	}
}

// writeWithin writes a result whose budget, unless it is 0, holds after the guard has lengthened it.
func (s streams) writeWithin(budget int, write func(w io.Writer, budget int) error) error {
	g, guarded := s.out.(*guard)
	if budget == 0 || !guarded {
		return write(s.out, budget)
	}
	for room := budget; ; {
		var plain, out bytes.Buffer
		if err := write(io.MultiWriter(&plain, &guard{to: &out, format: g.format}), room); err != nil {
			return err
		}
		if out.Len() <= budget {
			_, err := out.WriteTo(g.to)
			return err
		}
		room = max(1, plain.Len()*budget/out.Len())
	}
}
