package aggregate

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/logtriage/logtriage/aggregate/internal/wire"
	"github.com/logtriage/logtriage/ingest"
	"github.com/logtriage/logtriage/ingest/redact"
	"github.com/logtriage/logtriage/signature"
)

// Save writes t as a snapshot, which Scan accepts in place of the logs that t
// was made from. The snapshot is redacted whatever the scan's options were.
// docs/snapshots.md describes the format.
func (t *Tally) Save(w io.Writer) error {
	return wire.WriteFrame(w, t.encode(signature.MaskerVersion))
}

// An encoder writes a snapshot's body. Each of its methods has a twin in load.go.
type encoder struct {
	wire.Encoder
	redacts bool // the tally still holds unredacted values
	cells   map[*cell]int
}

func (t *Tally) encode(masker int) []byte {
	e := &encoder{redacts: !t.redacted, cells: map[*cell]int{}}
	e.Len(masker)
	e.sources(t.sources)
	e.stats(t.stats)
	e.Int(t.filtered)
	for _, tab := range t.tables() {
		e.limits(tab)
	}
	leaves := t.sortedLeaves()
	e.Len(len(leaves))
	for _, l := range leaves {
		e.leaf(l)
	}
	e.instances(t.instances)
	e.traces(t.traces)
	e.traces(t.failures)
	e.breakdown(t.by)
	return e.Bytes()
}

func (e *encoder) sources(sources []*source) {
	e.Len(len(sources))
	for _, s := range slices.SortedFunc(slices.Values(sources), compareSources) {
		e.String(s.label)
		e.String(s.file)
		e.Int(s.first)
		e.Int(s.last)
		e.Int(s.records)
		e.Int(s.bytes)
		e.Word(s.head)
		e.String(s.filter.flags)
		e.Word(s.filter.values)
		e.Bool(s.zoneless)
		e.Int(s.offset)
	}
}

func (e *encoder) instances(t instanceTable) {
	e.Len(t.Len())
	for _, in := range t.All() {
		e.String(in.service)
		e.String(in.instance)
		e.String(in.node)
		e.Int(in.records)
		e.Int(in.errors)
		e.Len(len(in.versions))
		for _, v := range in.versions {
			e.String(v.name)
			e.stamp(v.first, 0)
		}
		e.series(in.activity.Series())
		for i := range in.activity.Slots {
			s := &in.activity.Slots[i]
			e.Int(s.Errors)
			e.Int(s.Requests)
			e.Int(s.Failed)
			for _, n := range s.Durations {
				e.Int(int64(n))
			}
		}
	}
}

func (e *encoder) stats(s ingest.Stats) {
	for _, n := range []int64{s.Files, s.Bytes, s.Lines, s.Blank, s.Malformed} {
		e.Int(n)
	}
	e.Len(len(s.MalformedAt))
	for _, p := range s.MalformedAt {
		e.place(p)
	}
	problems := s.Problems
	if s.Interrupted {
		problems = append(slices.Clip(problems), ingest.Problem{File: "a saved scan", Message: "it was interrupted"})
	}
	e.Len(len(problems))
	for _, p := range problems {
		e.String(p.File)
		e.String(p.Message)
	}
}

func (e *encoder) limits(t *table) {
	e.Len(t.detail.buckets)
	e.Len(t.detail.samples)
	var l limits
	if t.flood != nil {
		l = t.flood.limits
	}
	e.Len(l.classWeight)
	e.Len(l.leafServices)
}

func (e *encoder) leaf(l *leaf) {
	e.Int(int64(l.Level))
	e.String(l.Class)
	e.String(l.Template)
	e.Len(l.depth)
	e.Len(len(l.cells))
	for _, c := range l.sortedCells() {
		e.cells[c] = len(e.cells)
		e.String(c.service)
		e.Int(c.count)
		e.Int(c.text)
		e.stamp(c.earliest, 0)
		e.series(c.series)
		e.Len(len(c.samples))
		for _, p := range c.samples {
			e.Word(p.hash)
			e.sample(*p.sample, c.earliest.time)
		}
	}
}

func (e *encoder) place(p ingest.Place) {
	e.String(p.Label)
	e.String(p.File)
	e.Int(p.Line)
}

// stamp writes the time as a difference from base, which may wrap round.
func (e *encoder) stamp(at stamp, base int64) {
	e.Int(at.time - base)
	e.place(at.place())
}

func (e *encoder) series(s Series) {
	e.Int(s.Width)
	e.Len(len(s.Buckets))
	var last int64
	for _, b := range s.Buckets {
		e.Int(b.First - last)
		e.Int(b.Last - b.First)
		e.Int(b.Count)
		last = b.Last
	}
}

func (e *encoder) sample(s sample, base int64) {
	if e.redacts {
		s.details = new(*s.details)
		s.trace, s.details.Fields = slices.Clone(s.trace), slices.Clone(s.details.Fields)
		s.scrub(true)
	}
	e.Int(s.copies)
	e.stamp(s.at, base)
	e.String(string(s.trace))
	e.String(s.details.Message)
	e.Word(math.Float64bits(s.details.Duration))
	e.Len(len(s.details.Fields))
	for _, f := range s.details.Fields {
		e.String(f.Key)
		e.String(f.Value)
	}
	e.String(s.instance)
	e.Bool(s.atStart)
	e.Len(s.details.Status)
	for _, text := range s.texts() {
		e.String(*text)
	}
}

func (e *encoder) traces(s traceSample) {
	e.Len(s.Len())
	for hash, t := range s.All() {
		id := traceName(t.id)
		if strings.Contains(id, redact.Mark) && len(t.events) > 0 { // guesses could be checked against its hash
			hash = xxh3.HashString(fmt.Sprint(t.events[0].at.time, t.events[0].at.place()))
		}
		e.Word(hash)
		e.String(id)
		e.Len(len(t.events))
		var last int64
		for _, ev := range t.events {
			e.stamp(ev.at, last)
			e.Int(int64(math.Float32bits(ev.millis)))
			e.Len(e.cells[ev.cell.current()])
			last = ev.at.time
		}
	}
}

func (e *encoder) breakdown(b *breakdown) {
	if b == nil {
		e.String("")
		return
	}
	e.String(b.path)
	e.valueCount(b.all)
	e.valueCount(b.missing)
	values := b.forSaving()
	e.Len(values.Len())
	for hash, v := range values.All() {
		e.Word(hash)
		e.String(v.saved)
		e.valueCount(v.ValueCount)
	}
}

func (e *encoder) valueCount(v ValueCount) {
	e.Int(v.Records)
	e.Int(v.Errors)
}
