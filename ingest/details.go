package ingest

import (
	"slices"

	"github.com/logtriage/logtriage/ingest/internal/grade"
	"github.com/logtriage/logtriage/ingest/internal/parse"
)

// maxDetailFields is more fields than anyone reads of one record.
const maxDetailFields = 64

// stackEnd is the bytes of a few frames. Both ends of a trace must fit in what a sample keeps of a text.
const stackEnd = 290

// A Field is a scalar value in a record, under its dotted path.
type Field struct{ Key, Value string }

// Details is what a record holds beyond what a scan reads of it.
type Details struct {
	Message  string
	Fields   []Field // the first 64 scalars that have no role, the envelope's too; no key comes twice
	Duration float64 // milliseconds; negative if none

	// These are as in a Record, but never taken from a file's path.
	Instance, Node, Version, Route, Peer string
	Status                               int

	Cause string // the class and text of the innermost cause
	Stack string // the two ends of its stack trace, where libraries show
	Frame string // the first stack frame in the program's own code: file, line and function
}

// A Describer reads single records in full. It serves one goroutine.
type Describer struct {
	parser *parse.Parser
	chunk  []byte

	// Values are gathered here, so that one allocation holds them all.
	text []byte
	keys []string
	ends []int
}

// NewDescriber returns a Describer for records that were read with opts.
func NewDescriber(opts Options) *Describer {
	config := opts.parseConfig()
	config.NoteRoles = true
	return &Describer{parser: parse.New(config)}
}

func (d *Describer) reset(raw []byte) {
	d.chunk = slices.Grow(append(append(d.chunk[:0], raw...), '\n'), chunkPadding)
	d.parser.Reset(d.chunk, 1)
}

// Time reads a Record's Raw again for its own time, or NoTime.
func (d *Describer) Time(raw []byte) int64 {
	d.reset(raw)
	if e, _ := d.parser.Next(); e != nil {
		return e.Time
	}
	return NoTime
}

// Stack reads a Record's Raw again for its stack trace, or other text of several lines.
func (d *Describer) Stack(raw []byte) string {
	d.reset(raw)
	if e, source := d.parser.Next(); e != nil {
		return string(source.Stack())
	}
	return ""
}

// Describe reads a Record's Raw again. The result does not point into raw.
func (d *Describer) Describe(raw []byte) Details {
	d.reset(raw)
	e, source := d.parser.Next()
	if e == nil {
		return Details{Duration: -1}
	}
	details := Details{
		Duration: e.Duration, Status: e.Status, Route: string(e.Route), Peer: string(source.Peer()),
		Instance: string(e.Instance), Node: string(e.Node), Version: string(e.Version),
	}
	details.Cause, details.Frame = source.Origin()
	if e.Level >= grade.Warn {
		if stack := source.Stack(); len(stack) > 2*stackEnd {
			details.Stack = string(stack[:stackEnd]) + "\n" + string(stack[len(stack)-stackEnd:])
		} else {
			details.Stack = string(stack)
		}
	}
	d.text, d.keys, d.ends = append(d.text[:0], e.Message...), d.keys[:0], d.ends[:0]
	for key, value := range source.Fields() {
		if slices.Contains(d.keys, key) {
			continue
		}
		d.text = append(d.text, value...)
		if d.keys, d.ends = append(d.keys, key), append(d.ends, len(d.text)); len(d.keys) == maxDetailFields {
			break
		}
	}
	text, start := string(d.text), len(e.Message)
	details.Message, details.Fields = text[:start], slices.Grow(details.Fields, len(d.keys))
	for i, end := range d.ends {
		details.Fields = append(details.Fields, Field{d.keys[i], text[start:end]})
		start = end
	}
	unkeyed := append(messageFields(details.Message), tenantField(details.Message)...)
	if e.Status > 0 && (e.Text || source.IsAccessLine()) {
		unkeyed = append(unkeyed, visitorFields(raw, e.Route)...)
	}
	for _, f := range unkeyed {
		if !slices.ContainsFunc(details.Fields, func(g Field) bool { return g.Key == f.Key }) {
			details.Fields = append(details.Fields, f)
		}
	}
	return details
}
