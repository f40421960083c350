// Package frame rewrites exports as one record a line, and remembers where each
// record stood: JSON arrays and pretty-printed or huge objects, tables, YAML, blocks
// of fields, and logs that are newest first. Other lines pass through.
package frame

import (
	"bufio"
	"bytes"
)

type state uint8

const (
	atLineStart   state = iota // outside any document
	inText                     // in a line that passes through
	betweenValues              // in an array, or after a value on its line
	inValue
)

// A Reader yields the framed text. Of JSON it holds no more than a buffer's worth, however long a line or a value is.
type Reader struct {
	in  *bufio.Reader
	err error // why in ended

	out  []byte
	sent int // of out

	state     state
	arrays    int  // top-level arrays now open
	afterText bool // a line of text has passed since the last document
	margin    margin
	value     value
	divider   divider
	long      bool // an object on one long line is a document too

	export export  // nil for JSON
	line   []byte  // the last that export read
	done   bool    // export has emitted all
	inner  *Reader // yields in, if its order is being turned

	newlines int64 // read from in
	midLine  bool  // the last byte read was no newline
	framed   int64 // lines begun in out
	taken    int64 // lines handed to Take
	lines    LineMap
}

// NewReader frames the text of in, whose format it tells from what in has buffered.
func NewReader(in *bufio.Reader) *Reader {
	head, _ := in.Peek(in.Buffered()) // cannot fail
	r := &Reader{in: bufio.NewReaderSize(in, 2*lookahead), export: detectExport(head), long: opensLongBatch(head)}
	if newestFirst(rewrite(head, detectExport(head))) {
		return &Reader{in: bufio.NewReader(r), export: &reverser{}, inner: r}
	}
	return r
}

func (r *Reader) Read(p []byte) (int, error) {
	for r.sent == len(r.out) {
		r.out, r.sent = r.out[:0], 0
		if r.export != nil {
			if r.done {
				return 0, r.err
			}
			r.done = !r.export.step(r)
			continue
		}
		text := r.peek()
		if len(text) == 0 {
			return 0, r.err
		}
		r.consume(text[:r.step(text)])
	}
	n := copy(p, r.out[r.sent:])
	r.sent += n
	return n, nil
}

// Take returns the map for the next n framed lines, and forgets those before them.
func (r *Reader) Take(n int64) LineMap {
	r.lines = r.lines[max(r.lines.after(r.taken+1)-1, 0):]
	r.taken += n
	return r.lines
}

// Lines returns how many lines of the original have been read.
func (r *Reader) Lines() int64 {
	if r.inner != nil {
		return r.inner.Lines()
	}
	if r.midLine {
		return r.newlines + 1
	}
	return r.newlines
}

// peek returns what is buffered: the lookahead at least, unless the input ends sooner.
func (r *Reader) peek() []byte {
	if r.err == nil {
		_, r.err = r.in.Peek(lookahead)
	}
	text, _ := r.in.Peek(r.in.Buffered()) // cannot fail
	return text
}

func (r *Reader) consume(text []byte) {
	if len(text) == 0 {
		return
	}
	r.newlines += int64(bytes.Count(text, []byte{'\n'}))
	r.midLine = text[len(text)-1] != '\n'
	_, _ = r.in.Discard(len(text)) // cannot fail: text is buffered
}

// step consumes some of text, or changes the state, and returns how much it consumed.
func (r *Reader) step(text []byte) int {
	switch r.state {
	case atLineStart:
		return r.startLine(text)
	case inText:
		return r.copyText(text)
	case betweenValues:
		return r.seekValue(text)
	default:
		return r.copyValue(text)
	}
}

// begin starts a framed line, at the line of the original now being read.
func (r *Reader) begin(s state) {
	r.state = s
	r.number(r.newlines + 1)
}

// number notes where in the original the next framed line stands.
func (r *Reader) number(original int64) {
	r.framed++
	if r.lines[max(len(r.lines)-1, 0):].Original(r.framed) != original {
		r.lines = append(r.lines, anchor{r.framed, original})
	}
}

func (r *Reader) startLine(text []byte) int {
	skip, ok := opensDocument(text, r.afterText)
	if !ok && (!r.long || !opensLongObject(text)) {
		r.begin(inText)
		return 0
	}
	r.state, r.afterText, r.margin = betweenValues, false, margin{open: true}
	return skip
}

func (r *Reader) copyText(text []byte) int {
	if i := bytes.IndexByte(text, '\n'); i >= 0 {
		text = text[:i+1]
		r.endLine()
	}
	r.afterText = r.afterText || !isBlank(text)
	r.out = append(r.out, text...)
	return len(text)
}

func (r *Reader) endLine() {
	r.state, r.margin = betweenValues, margin{open: true}
	if r.arrays == 0 {
		r.state = atLineStart
	}
}

// seekValue passes over one piece of what lies between values, or starts the next value.
func (r *Reader) seekValue(text []byte) int {
	text = text[:min(len(text), lookahead)]
	switch c := text[0]; {
	case c == '\n':
		r.endLine()
	case r.margin.advance(c) || c == ',':
	case c == ']' && r.arrays > 0:
		r.arrays--
	case opensArray(text):
		r.arrays++
	case c == '{' || r.arrays > 0 && (c == '[' || c == '"'):
		r.value = value{indent: r.margin.width}
		r.divider.reset()
		r.begin(inValue)
		return 0
	default:
		return r.copyStray(text)
	}
	return 1
}

// copyStray passes on what is neither an object nor a string: a bare element such as null, or text.
func (r *Reader) copyStray(text []byte) int {
	n := 0
	for n < len(text) && isBare(text[n]) {
		n++
	}
	rest := bytes.TrimLeft(text[n:], space)
	if r.arrays == 0 || n == 0 || len(rest) == 0 || rest[0] != ',' && rest[0] != ']' {
		r.begin(inText)
		return 0
	}
	r.begin(betweenValues)
	r.out = append(append(r.out, text[:n]...), '\n')
	return n
}

func (r *Reader) copyValue(text []byte) (n int) {
	var ended bool
	if r.out, n, ended = r.value.copy(r.out, text, &r.margin, &r.divider); ended {
		r.out, r.state = append(r.out, '\n'), betweenValues
	} else if r.divider.divided && r.divider.size == 0 && n > 0 && text[n-1] == ',' {
		r.number(r.newlines + 1 + int64(bytes.Count(text[:n], []byte{'\n'})))
	}
	return n
}
