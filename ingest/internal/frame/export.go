package frame

import (
	"bufio"
	"bytes"
	"io"
	"sync"
	"time"

	"github.com/logtriage/logtriage/ingest/internal/parse"
	"github.com/logtriage/logtriage/ingest/internal/role"
)

const (
	// maxRecordBytes is the most that is held of one row or block. A longer one passes through as text.
	maxRecordBytes = 16 << 20
	// maxLineBytes is past the reader's limit on a line, so that a line cut here is still refused there.
	maxLineBytes = 64<<20 + 1
)

// An export rewrites a text that is not JSON, or not in order. What holds no record, such as a header row, becomes a blank line.
type export interface {
	// step reads at least one line of r and emits what is complete. It reports false once it has emitted all.
	step(r *Reader) bool
}

// exports each return a reader of their format if head starts as that does, or else nil.
var exports = [...]func(head []byte) export{detectW3C, detectJournal, detectNotation, detectTable, detectList, detectYAML}

func detectExport(head []byte) export {
	if head = bytes.TrimLeft(head, noise); bytes.HasPrefix(head, []byte("{")) && !bytes.HasPrefix(head, []byte("{'")) {
		return nil
	}
	for _, detect := range exports {
		if e := detect(head); e != nil {
			return e
		}
	}
	return nil
}

// parsers answer questions about single lines. No answer that matters here depends on an option.
var parsers = sync.Pool{New: func() any { return parse.New(parse.Config{Zone: time.UTC, Now: time.Now(), GeneralOnly: true}) }}

func ask[T any](question func(*parse.Parser) T) T {
	p := parsers.Get().(*parse.Parser)
	defer parsers.Put(p)
	return question(p)
}

func rolesOf(line []byte) role.Set {
	return ask(func(p *parse.Parser) role.Set { return p.Roles(line) })
}

// saysSomething are the roles of which a record needs one.
const saysSomething = 1<<role.Message | 1<<role.Line | 1<<role.Path | 1<<role.RequestLine

// rewrite returns what e, or with none the framing of JSON, makes of head.
func rewrite(head []byte, e export) []byte {
	text, _ := io.ReadAll(&Reader{in: bufio.NewReaderSize(bytes.NewReader(head), 2*lookahead), export: e}) // cannot fail
	return text
}

// yieldsRecord reports whether one of the first things that e makes of head is an object with a time and something to say.
func yieldsRecord(head []byte, e export) bool {
	const tries = 4 // past a title, or a record that is odd
	n := 0
	for line := range bytes.Lines(rewrite(head, e)) {
		if isBlank(line) {
			continue
		}
		if roles := rolesOf(line); roles.Has(role.Time) && roles&saysSomething != 0 {
			return true
		}
		if n++; n == tries {
			break
		}
	}
	return false
}

// readLine returns the next line without its ending, valid until the next call, and its number, which is 0 at the end.
func (r *Reader) readLine() (line []byte, number int64) {
	r.line = r.line[:0]
	for r.err == nil {
		part, err := r.in.ReadSlice('\n')
		r.line = append(r.line, part[:min(len(part), maxLineBytes-len(r.line))]...)
		if err == nil {
			r.newlines++
			return trimLine(r.line), r.newlines
		}
		if err != bufio.ErrBufferFull { //nolint:errorlint // bufio does not wrap it
			r.err = err
		}
	}
	if len(r.line) == 0 {
		return nil, 0
	}
	r.midLine = true
	return trimLine(r.line), r.newlines + 1
}

func trimLine(line []byte) []byte {
	return bytes.TrimPrefix(bytes.TrimRight(line, "\r\n"), []byte("\uFEFF"))
}

// emit adds lines that start at a line of the original.
func (r *Reader) emit(text []byte, original int64) {
	for line := range bytes.SplitSeq(text, []byte{'\n'}) {
		r.number(original)
		r.out = append(append(r.out, line...), '\n')
		original++
	}
}

// An object is a JSON object being written.
type object []byte

func (o *object) add(key string, value []byte) {
	mark := byte(',')
	if len(*o) == 0 {
		mark = '{'
	}
	*o = appendString(append(appendString(append(*o, mark), key), ':'), value)
}

// end returns the object, or nothing if it has no members, and starts the next.
func (o *object) end() []byte {
	if len(*o) == 0 {
		return nil
	}
	text := append(*o, '}')
	*o = text[:0]
	return text
}

// appendString quotes text for JSON. Unlike a library's encoder, it keeps bytes that are not UTF-8 for the parser to judge.
func appendString[T string | []byte](out []byte, text T) []byte {
	const hex = "0123456789abcdef"
	out = append(out, '"')
	for i := range len(text) {
		switch c := text[i]; {
		case c == '"' || c == '\\':
			out = append(out, '\\', c)
		case c == '\n':
			out = append(out, `\n`...)
		case c == '\t':
			out = append(out, `\t`...)
		case c < ' ':
			out = append(append(out, `\u00`...), hex[c>>4], hex[c&15])
		default:
			out = append(out, c)
		}
	}
	return append(out, '"')
}
