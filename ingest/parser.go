package ingest

import (
	"bytes"
	"fmt"
	"strings"
	"time"

	"github.com/bytedance/sonic"
)

// chunkPadding is how many readable bytes must follow a chunk, so that it can be read a vector at a time.
const chunkPadding = 64

// lineCounts says what became of a chunk's lines, apart from the records.
type lineCounts struct {
	blank, malformed, fast int64
	malformedAt            []int64 // the first few
}

// A parser turns chunks into records. Each worker has its own.
type parser struct {
	counts lineCounts
	rest   []byte
	line   int64
	record Record
}

func newParser(Options) *parser { return &parser{} }

// reset starts on a chunk of whole records that ends in a newline and is followed by chunkPadding readable bytes.
func (p *parser) reset(chunk []byte, firstLine int64) {
	p.rest, p.line, p.counts = chunk, firstLine-1, lineCounts{}
}

// next returns the next record, or nil at the chunk's end.
func (p *parser) next() *Record {
	for len(p.rest) > 0 {
		var line []byte
		line, p.rest, _ = bytes.Cut(p.rest, []byte("\n"))
		p.line++
		if line = bytes.TrimSpace(line); len(line) == 0 {
			p.counts.blank++
			continue
		}
		r := &p.record
		*r = Record{Time: NoTime, Level: Info, Raw: line, Line: p.line}
		if line[0] != '{' {
			r.Text, r.Message = true, line
			return r
		}
		if sonic.Unmarshal(line, &r.fields) != nil {
			if p.counts.malformed++; p.counts.malformed <= 5 {
				p.counts.malformedAt = append(p.counts.malformedAt, p.line)
			}
			continue
		}
		r.Service, r.Class, r.Trace = r.first("service"), r.first("error_class"), r.first("trace_id")
		r.Message = r.first("message", "msg")
		if l, err := ParseLevel(string(r.first("level"))); err == nil {
			r.Level = l
		}
		if t, err := time.Parse(time.RFC3339, string(r.first("ts", "time"))); err == nil {
			r.Time = t.UnixNano()
		}
		return r
	}
	return nil
}

func (p *parser) roles() []RoleUse { return nil }

// startsRecord reports whether a record begins at line, whatever came before previous.
func startsRecord(_, _ []byte) bool { return true }

func (r *Record) first(keys ...string) []byte {
	for _, k := range keys {
		if v := r.fields[k]; v != nil {
			return fmt.Append(nil, v)
		}
	}
	return nil
}

// A Key names a field to look up in records.
type Key struct{ path string }

// NewKey returns the key for a bare name or a dotted path.
func NewKey(path string) *Key { return &Key{strings.ToLower(path)} }

// Lookup returns the text of the scalar that k names.
func (r *Record) Lookup(k *Key) ([]byte, bool) {
	v := r.first(k.path)
	return v, v != nil
}

// Details is what a record holds beyond its roles.
type Details struct {
	Message  string
	Fields   []Field
	Duration float64 // milliseconds; negative if none
}

// A Describer reads single records in full.
type Describer struct{ p *parser }

// NewDescriber returns a Describer for records that were read with opts.
func NewDescriber(opts Options) *Describer { return &Describer{newParser(opts)} }

// Describe reads a Record's Raw again.
func (d *Describer) Describe(raw []byte) Details {
	d.p.reset(raw, 1)
	r, out := d.p.next(), Details{Duration: -1}
	if r == nil {
		return out
	}
	out.Message = string(r.Message)
	if ms, ok := r.fields["duration_ms"].(float64); ok {
		out.Duration = ms
	}
	for _, k := range []string{"host", "pod", "tenant", "version"} {
		if v := r.first(k); v != nil {
			out.Fields = append(out.Fields, Field{k, string(v)})
		}
	}
	return out
}
