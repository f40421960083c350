package frame

import (
	"bytes"
	"encoding/binary"
	"io"
	"regexp"
)

// A blocks reads a text with a line for each field, and a block of lines for each record.
type blocks struct {
	field *regexp.Regexp // matches a line up to its value, with the name as its group
	title *regexp.Regexp // matches the line that starts a block, with the time as its group; nil if blank lines part blocks

	first int64 // the block's first line
	key   string
	value []byte
	out   object
}

var (
	journalField = regexp.MustCompile(`^([A-Z_][A-Z0-9_]*)=`)
	journalName  = regexp.MustCompile(`^[A-Z_][A-Z0-9_]*$`)
	verboseField = regexp.MustCompile(`^    ([A-Z_][A-Z0-9_]*)=`)
	verboseTitle = regexp.MustCompile(`^(\w{3} \d{4}-\d\d-\d\d [\d:.]+ \S+) \[s=\w+;`)
	listField    = regexp.MustCompile(`^([A-Za-z]\w*) +:(?: |$)`)
)

// detectJournal knows journalctl's export and verbose formats.
func detectJournal(head []byte) export {
	head = bytes.TrimLeft(head, space)
	if bytes.HasPrefix(head, []byte("__CURSOR=")) || bytes.HasPrefix(head, []byte("__REALTIME_TIMESTAMP=")) {
		return &blocks{field: journalField}
	}
	if bytes.HasPrefix(head, []byte("-- ")) {
		_, head, _ = bytes.Cut(head, []byte{'\n'})
	}
	if verboseTitle.Match(head[:min(len(head), lookahead)]) {
		return &blocks{field: verboseField, title: verboseTitle}
	}
	return nil
}

// detectList knows PowerShell's Format-List.
func detectList(head []byte) export {
	if start := bytes.TrimLeft(head, space); listField.Match(start[:min(len(start), maxNameBytes)]) && yieldsRecord(head, &blocks{field: listField}) {
		return &blocks{field: listField}
	}
	return nil
}

func (b *blocks) step(r *Reader) bool {
	line, number := r.readLine()
	if len(b.out)+len(b.value)+len(line) > maxRecordBytes {
		b.flush(r)
	}
	if b.title != nil {
		if m := b.title.FindSubmatch(line); m != nil {
			b.flush(r)
			b.start("timestamp", m[1], number)
			return true
		}
	}
	switch m := b.field.FindSubmatch(line); {
	case m != nil:
		b.start(keyOf(string(m[1]), 0), line[len(m[0]):], number)
	case b.field == journalField && b.first > 0 && journalName.Match(line):
		b.start(string(line), nil, number)
		b.readBinary(r)
	case b.key != "" && len(line) > 0 && line[0] == ' ':
		b.value = append(append(b.value, '\n'), bytes.TrimLeft(line, " ")...)
	default:
		if b.flush(r); number > 0 {
			r.emit(line, number)
		}
	}
	return number > 0
}

func (b *blocks) start(key string, value []byte, number int64) {
	if b.key != "" {
		b.out.add(b.key, b.value)
	} else {
		b.first = number
	}
	b.key, b.value = key, append(b.value[:0], value...)
}

// readBinary reads a value that has a newline or a control character in it, and so follows its length.
func (b *blocks) readBinary(r *Reader) {
	const lengthBytes = 8
	length, err := r.in.Peek(lengthBytes)
	if err != nil || binary.LittleEndian.Uint64(length) > maxRecordBytes {
		return
	}
	raw, _ := io.ReadAll(io.LimitReader(r.in, lengthBytes+int64(binary.LittleEndian.Uint64(length))+1)) // the next read repeats any error
	r.newlines += int64(bytes.Count(raw, []byte{'\n'}))
	r.midLine = raw[len(raw)-1] != '\n'
	b.value = bytes.TrimSuffix(raw[lengthBytes:], []byte{'\n'})
}

func (b *blocks) flush(r *Reader) {
	if b.key != "" {
		b.out.add(b.key, b.value)
		r.emit(b.out.end(), b.first)
	}
	b.key, b.value, b.first = "", b.value[:0], 0
}
