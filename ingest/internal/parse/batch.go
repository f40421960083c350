package parse

import (
	"bytes"
	"slices"

	"github.com/logtriage/logtriage/ingest/internal/grade"
	"github.com/logtriage/logtriage/ingest/internal/layout"
	"github.com/logtriage/logtriage/ingest/internal/role"
	"github.com/logtriage/logtriage/ingest/internal/stamp"
)

const (
	// maxBatchDepth is one more than OTLP's resources, scopes and records in an array.
	maxBatchDepth = 5
	// Past this size, the rest of a batch's records go without what the batch says of them all.
	maxBatchBytes = 96 << 20
)

// A batch is a line of many records. They are written out one a line, each
// with what the batch says of them all, for another parser to read.
type batch struct {
	open    bool
	yielded bool
	depth   int
	lines   []byte
	shared  []byte   // members, each after a comma
	columns [][]byte // the quoted names of the values in each row, if the batch is a table
	parser  *Parser
}

func (p *Parser) nextInBatch() (*Entry, *Parser) {
	b := &p.batch
	e, owner := b.parser.Next()
	if e != nil {
		e.Line, b.yielded = p.Line, true
		return e, owner
	}
	if b.open = false; !b.yielded {
		p.Counts.Blank += p.line - p.Line + 1
	}
	return nil, nil
}

// openBatch starts on the records in an object that says nothing itself, and reports whether it has any place for them.
func (p *Parser) openBatch(object []byte, doc *layout.Doc, plan *role.Plan) bool {
	if len(p.Class) > 0 || p.faulty || p.batch.depth == maxBatchDepth {
		return false
	}
	for _, c := range plan.Of(role.Batch) {
		array, kind := doc.Raw(c.Slot)
		if kind != layout.Array {
			continue
		}
		// An object with a time or level of its own is a record, unless what it holds are surely records.
		bare := p.Time == stamp.None && p.Level == grade.None
		inside := bytes.TrimSpace(layout.Inside(array))
		if p.readColumns(doc, plan, inside) || holdsRecords(inside) && (bare || p.isRecord(inside)) {
			p.share(object, doc, plan)
			return p.startBatch(inside)
		}
	}
	return false
}

// readColumns keeps the names of a table's columns, and reports whether values are its rows.
func (p *Parser) readColumns(doc *layout.Doc, plan *role.Plan, values []byte) bool {
	b := &p.batch
	if b.columns = b.columns[:0]; !plan.Roles.Has(role.Columns) || len(values) == 0 {
		return false
	}
	for row := range layout.Values(values) {
		if row[0] != '[' {
			return false
		}
	}
	columns, kind := doc.Raw(plan.First(role.Columns))
	if kind != layout.Array {
		return false
	}
	for name := range layout.Values(layout.Inside(columns)) {
		if name[0] == '{' {
			for key, value := range layout.Members(name) {
				if string(key) == `"name"` || string(key) == `"ColumnName"` {
					name = value
				}
			}
		}
		if name[0] != '"' {
			b.columns = b.columns[:0]
			return false
		}
		b.columns = append(b.columns, name)
	}
	return len(b.columns) > 0
}

// holdsRecords reports whether values are none, objects, or rows that start with a string or an object.
func holdsRecords(values []byte) bool {
	for v := range layout.Values(values) {
		if v[0] != '{' && (v[0] != '[' || !isRow(v)) {
			return false
		}
	}
	return true
}

func isRow(array []byte) bool {
	inside := bytes.TrimSpace(layout.Inside(array))
	return len(inside) > 0 && (inside[0] == '"' || inside[0] == '{')
}

// isRecord reports whether the first of values has a time and a message.
func (p *Parser) isRecord(values []byte) bool {
	for v := range layout.Values(values) {
		if v[0] == '[' {
			first, _, _ := bytes.Cut(v[1:], []byte(","))
			return p.times.Value(bytes.Trim(first, ` "`)) != stamp.None
		}
		plan := p.splitInner(v)
		return plan != nil && plan.Roles.Has(role.Time) && plan.Roles&(1<<role.Message|1<<role.Line) != 0
	}
	return false
}

// share keeps the members of object that hold no batch.
func (p *Parser) share(object []byte, doc *layout.Doc, plan *role.Plan) {
	b := &p.batch
	b.shared = b.shared[:0]
	for key, value := range layout.Members(object) {
		holds := func(c role.Candidate) bool {
			array, kind := doc.Raw(c.Slot)
			return kind == layout.Array && bytes.Contains(value, array)
		}
		if !slices.ContainsFunc(plan.Of(role.Batch), holds) && !slices.ContainsFunc(plan.Of(role.Columns), holds) {
			b.shared = append(append(append(append(b.shared, ','), key...), ':'), value...)
		}
	}
}

// openArray starts on a line that is an array of objects, and reports whether text is one.
func (p *Parser) openArray(text []byte) bool {
	if len(text) == 0 || text[0] != '[' || p.batch.depth == maxBatchDepth {
		return false
	}
	text = bytes.TrimSpace(text)
	inside := bytes.TrimSpace(layout.Inside(text))
	if len(inside) == 0 || inside[0] != '{' || !layout.Valid(text) || !holdsRecords(inside) {
		return false
	}
	p.batch.shared = p.batch.shared[:0]
	return p.startBatch(inside)
}

// readBroken reads a line that is not one object: it is several set end to end, or malformed. It makes no entry itself.
func (p *Parser) readBroken(text []byte) bool {
	n := 0
	for v := range layout.Values(text) {
		if n++; v[0] != '{' || !layout.Valid(v) {
			n = 0
			break
		}
	}
	if n < 2 || p.batch.depth == maxBatchDepth {
		p.countMalformed()
		return false
	}
	p.batch.shared = p.batch.shared[:0]
	p.startBatch(text)
	return false
}

func (p *Parser) startBatch(values []byte) bool {
	b := &p.batch
	b.lines = b.lines[:0]
	for v := range layout.Values(values) {
		if len(b.lines) > maxBatchBytes {
			b.shared = b.shared[:0]
		}
		b.write(v)
	}
	if b.parser == nil {
		b.parser = &Parser{config: p.config, reader: p.reader, times: p.times, batch: batch{depth: b.depth + 1}}
	}
	b.lines = b.parser.oldestFirst(b.lines)
	size := len(b.lines)
	b.lines = append(b.lines, make([]byte, layout.Padding)...)
	b.parser.Reset(b.lines[:size], 1)
	b.open, b.yielded, b.columns = true, false, b.columns[:0]
	return true
}

// write adds a line for an object, a table's row, a row of Logs Insights' fields, or Loki's [time, line].
func (b *batch) write(value []byte) {
	inside := bytes.TrimSpace(layout.Inside(value))
	b.lines = append(b.lines, '{')
	out, shared := b.lines, b.shared
	switch {
	case value[0] == '{':
		if out = append(out, inside...); len(inside) == 0 && len(shared) > 0 {
			shared = shared[1:]
		}
	case len(b.columns) > 0:
		n := 0
		for v := range layout.Values(inside) {
			if n < len(b.columns) {
				out = append(append(append(append(out, b.columns[n]...), ':'), v...), ',')
			}
			n++
		}
		if out = bytes.TrimSuffix(out, []byte(",")); n == 0 && len(shared) > 0 {
			shared = shared[1:]
		}
	case inside[0] == '{':
		out = append(append(out, `"fields":`...), value...)
	default:
		keys := [...]string{`"timestamp":`, `,"line":`, `,"metadata":`}
		n := 0
		for v := range layout.Values(inside) {
			out = append(append(out, keys[n]...), v...)
			if n++; n == len(keys) {
				break
			}
		}
	}
	out = append(append(out, shared...), "}\n"...)
	b.lines = out
}
