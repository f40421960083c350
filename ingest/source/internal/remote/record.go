package remote

import (
	"bytes"
	"encoding/json"
	"strings"
	"time"

	"github.com/bytedance/sonic"
)

// An Envelope wraps a program's lines as a log shipper would, with the store's time and who wrote them.
type Envelope []byte

// NewEnvelope returns the envelope for one stream of lines.
func NewEnvelope(stream string) Envelope { return Envelope(nil).With("stream", stream) }

// With adds a field, unless value is empty.
func (e Envelope) With(key, value string) Envelope {
	if value == "" {
		return e
	}
	e = AppendQuoted(append(e, ','), []byte(key))
	return AppendQuoted(append(e, ':'), []byte(value))
}

// WithObject adds inner's fields under key.
func (e Envelope) WithObject(key string, inner Envelope) Envelope {
	if len(inner) == 0 {
		return e
	}
	e = append(AppendQuoted(append(e, ','), []byte(key)), ':', '{')
	return append(append(e, inner[1:]...), '}')
}

// Append appends a record of e's fields alone.
func (e Envelope) Append(out []byte, t int64) []byte { return append(e.open(out, t), "}\n"...) }

// Wrap appends the record of a line, which is given as a JSON string.
func (e Envelope) Wrap(out []byte, t int64, quoted []byte) []byte {
	out = append(e.open(out, t), `,"log":`...)
	return append(append(out, quoted...), "}\n"...)
}

// WrapShipped is Wrap for a store that collectors write to. A line may then be a collector's own
// record of the program's line. That gains e's fields, and is not wrapped twice, so that stack traces still join.
func (e Envelope) WrapShipped(out []byte, t int64, quoted []byte) []byte {
	var record string
	if !bytes.HasPrefix(quoted, []byte(`"{`)) || !bytes.Contains(quoted, []byte(`\"log\":`)) || sonic.Unmarshal(quoted, &record) != nil {
		return e.Wrap(out, t, quoted)
	}
	var fields struct{ Log *string }
	if record = strings.TrimSpace(record); strings.Contains(record, "\n") || json.Unmarshal([]byte(record), &fields) != nil || fields.Log == nil {
		return e.Wrap(out, t, quoted)
	}
	end := len(out) + len(record) - 1
	out = e.Append(append(out, record[:len(record)-1]...), t)
	out[end] = ',' // of two equal keys, the reader takes the first
	return out
}

func (e Envelope) open(out []byte, t int64) []byte {
	out = time.Unix(0, t).UTC().AppendFormat(append(out, `{"time":"`...), time.RFC3339Nano)
	return append(append(out, '"'), e...)
}

// AppendQuoted appends text as a JSON string. Bytes that are not UTF-8 stay as they are, as they would in a file.
func AppendQuoted(out, text []byte) []byte {
	const hex = "0123456789abcdef"
	out = append(out, '"')
	from := 0
	for i, c := range text {
		if c >= ' ' && c != '"' && c != '\\' {
			continue
		}
		out, from = append(out, text[from:i]...), i+1
		switch {
		case c >= ' ':
			out = append(out, '\\', c)
		case c == '\t':
			out = append(out, `\t`...)
		default:
			out = append(out, '\\', 'u', '0', '0', hex[c>>4], hex[c&0xf])
		}
	}
	return append(append(out, text[from:]...), '"')
}

// Lines is a writer that passes on whole lines. A line that never ends is passed on in parts.
type Lines struct {
	Take func(lines []byte) error
	Rest []byte // has no newline yet
}

// maxHeld is more than the reader takes for one line, so it will report a line that is cut here.
const maxHeld = 128 << 20

func (l *Lines) Write(text []byte) (int, error) {
	end := bytes.LastIndexByte(text, '\n') + 1
	if end == 0 && len(l.Rest) > maxHeld {
		end = len(text)
	}
	if end > 0 {
		l.Rest = append(l.Rest, text[:end]...)
		if err := l.Take(l.Rest); err != nil {
			return 0, err
		}
		l.Rest = l.Rest[:0]
	}
	l.Rest = append(l.Rest, text[end:]...)
	return len(text), nil
}
