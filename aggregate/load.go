package aggregate

import (
	"math"
	"slices"
	"strings"

	"github.com/logtriage/logtriage/aggregate/internal/wire"
	"github.com/logtriage/logtriage/ingest"
	"github.com/logtriage/logtriage/signature"
)

const (
	// maxCount is far above any real count, and low enough that sums cannot overflow.
	maxCount  = 1 << 48
	maxStatus = 999
	// maxSecond bounds the Unix seconds that a record's time can fall in.
	maxSecond = math.MaxInt64/1_000_000_000 + 1
)

// A decoder reads a snapshot's body. It trusts nothing: whatever the bytes, it
// either fails or gives a tally whose invariants hold.
type decoder struct {
	*wire.Decoder
	tally   *Tally
	version int
	keeps   func(ingest.Level, string) bool
	remask  bool
	cells   []*cell // in the order written; nil where one was left out
	files   map[logFile]*logFile

	instanceKeys map[string]string // as written, and as names
}

// newDecoder reads the start of a body, as far as its sources if its format has them.
func newDecoder(body []byte, version int) *decoder {
	d := &decoder{Decoder: wire.NewDecoder(body), tally: newTally("", true), version: version, files: map[logFile]*logFile{}, instanceKeys: map[string]string{}}
	if d.remask = d.Int() != signature.MaskerVersion; version > 1 {
		d.sources()
	}
	return d
}

// decode returns the tally, with only the cells whose level and service key keeps accepts.
func (d *decoder) decode(keeps func(ingest.Level, string) bool) (*Tally, error) {
	t := d.tally
	d.keeps = keeps
	var scans []scanV1
	if d.version == 1 {
		scans = d.scansV1()
	}
	d.stats()
	t.filtered = d.count()
	for _, tab := range t.tables() {
		d.limits(tab)
	}
	d.each(d.leaf)
	if d.version > 1 {
		d.each(d.instance)
	}
	d.traces(t.traces)
	d.traces(t.failures)
	d.breakdown()
	if err := d.Err(); err != nil {
		return nil, wire.Damaged(err)
	}
	if d.version == 1 {
		t.migrateV1(scans)
	}
	if t.instances.Len() == 0 { // format 1 has none, and they are not counted by level
		for c := range t.allCells {
			t.instances.merge(instanceOfCell(c))
		}
	}
	return t, nil
}

// each reads a list by calling item, until it ends or the decoder fails.
func (d *decoder) each(item func()) {
	for n := d.Len(); n > 0 && d.OK(); n-- {
		item()
	}
}

func (d *decoder) count() int64 { return d.Between(0, maxCount) }

func (d *decoder) sources() {
	d.each(func() {
		d.tally.sources = append(d.tally.sources, &source{
			logFile: logFile{d.String(), d.String()}, first: d.Int(), last: d.Int(), records: d.count(), bytes: d.count(), head: d.Word(),
			filter: filterID{d.String(), d.Word()}, zoneless: d.Bool(), offset: d.Between(-day, day),
		})
	})
}

func (d *decoder) instance() {
	in := &instance{writer: writer{serviceKey([]byte(d.String())), d.instanceKey()}, node: Name([]byte(d.String())), records: d.count()}
	in.errors = d.Between(0, in.records)
	d.each(func() { in.noteVersion(version{Name([]byte(d.String())), d.stamp(0)}) })
	series := d.series(in.records)
	in.activity = Activity{series.Width, make([]Slot, len(series.Buckets))}
	for i, b := range series.Buckets {
		s := &in.activity.Slots[i]
		*s = Slot{Bucket: b, Errors: d.Between(0, b.Count), Requests: d.Between(0, b.Count)}
		s.Failed = d.Between(0, s.Requests)
		for bin := range s.Durations {
			s.Durations[bin] = uint32(d.Between(0, math.MaxUint32))
		}
	}
	if d.OK() && d.keeps(ingest.Debug, in.service) {
		d.tally.instances.merge(in)
	}
}

func (d *decoder) instanceKey() string {
	key := d.String()
	if !strings.HasPrefix(key, pathMark) {
		if d.instanceKeys[key] == "" {
			d.instanceKeys[key] = Name([]byte(key))
		}
		return d.instanceKeys[key]
	}
	return key
}

func (d *decoder) stats() {
	s := ingest.Stats{Files: d.count(), Bytes: d.count(), Lines: d.count(), Blank: d.count(), Malformed: d.count()}
	d.each(func() { s.MalformedAt = append(s.MalformedAt, d.place()) })
	d.each(func() { s.Problems = append(s.Problems, ingest.Problem{File: d.String(), Message: d.String()}) })
	d.tally.addStats(s)
}

func (d *decoder) limits(t *table) {
	least := amongManyClasses
	t.setDetail(detail{int(d.Between(int64(least.buckets), maxCount)), int(d.Between(int64(least.samples), maxCount))})
	if l := (limits{int(d.count()), int(d.count())}); l != (limits{}) {
		if d.Require(l.classWeight >= tightest.classWeight && l.leafServices >= tightest.leafServices); d.OK() {
			t.startFlood()
			t.flood.tighten(l)
		}
	}
}

func (d *decoder) leaf() {
	level, class, template := ingest.Level(d.Between(0, int64(ingest.Fatal))), []byte(d.String()), []byte(d.String())
	depth := int(d.Between(classDepth, templateDepth))
	if d.remask && depth == templateDepth {
		template = signature.Mask(nil, template)
	}
	key := leafOf(level, class, template, nil)
	d.each(func() {
		service, c := serviceKey([]byte(d.String())), d.cell()
		if !d.OK() {
			return
		}
		if !d.keeps(level, service) {
			d.tally.filtered += c.count
			d.cells = append(d.cells, nil)
			return
		}
		d.tally.cell(key, depth, service).absorb(c)
		d.cells = append(d.cells, c)
	})
}

func (d *decoder) cell() *cell {
	c := &cell{count: d.Between(1, maxCount)}
	c.text, c.earliest = d.Between(0, c.count), d.stamp(0)
	c.series = d.series(c.count)
	unsampled := c.count
	d.each(func() {
		p := pick{d.Word(), d.sample(c.earliest.time, unsampled)}
		d.Require(len(c.samples) == 0 || p.hash >= c.samples[len(c.samples)-1].hash)
		c.samples = append(c.samples, p)
		unsampled -= p.copies
	})
	d.Require(len(c.samples) > 0)
	return c
}

func (d *decoder) place() ingest.Place {
	return ingest.Place{Label: d.String(), File: d.String(), Line: d.count()}
}

func (d *decoder) stamp(base int64) stamp {
	time, p := base+d.Int(), d.place()
	from := d.files[logFile{p.Label, p.File}]
	if from == nil {
		from = &logFile{p.Label, p.File}
		d.files[*from] = from
	}
	return stamp{time: time, line: p.Line, from: from}
}

// series reads a series of at most the given number of records.
func (d *decoder) series(records int64) Series {
	s := Series{Width: d.Int()}
	var last int64
	d.each(func() {
		b := Bucket{First: last + d.Between(-maxSecond, 2*maxSecond)}
		b.Last, b.Count = b.First+d.Between(0, 2*maxSecond), d.Between(1, records)
		if d.Require(s.Width > 0 && b.Last <= maxSecond); d.OK() {
			start := s.Start(b.First)
			d.Require(b.Last-start < s.Width && (len(s.Buckets) == 0 || start > last))
		}
		s.Buckets = append(s.Buckets, b)
		last, records = b.Last, records-b.Count
	})
	d.Require(s.Width == 0 || slices.Contains(ladder[:], s.Width))
	return s
}

func (d *decoder) sample(base, maxCopies int64) *sample {
	s := &sample{copies: d.Between(1, maxCopies), at: d.stamp(base), trace: []byte(d.String())}
	s.details = &ingest.Details{Message: d.String(), Duration: math.Float64frombits(d.Word())}
	d.Require(!math.IsNaN(s.details.Duration) && !math.IsInf(s.details.Duration, 0))
	d.each(func() {
		s.details.Fields = append(s.details.Fields, ingest.Field{Key: d.String(), Value: d.String()})
	})
	if d.version > 1 {
		s.instance, s.atStart, s.details.Status = d.instanceKey(), d.Bool(), int(d.Between(0, maxStatus))
		for _, text := range s.texts() {
			*text = d.String()
		}
	}
	return s
}

func (d *decoder) traces(s traceSample) {
	d.each(func() {
		hash, id := d.Word(), []byte(d.String())
		var last int64
		d.each(func() {
			e := event{at: d.stamp(last), millis: -1}
			if d.version == 1 {
				d.Word() // a hash of the record
			} else {
				e.millis = math.Float32frombits(uint32(d.Between(0, math.MaxUint32)))
			}
			if i := d.Between(0, int64(len(d.cells)-1)); d.OK() && d.cells[i] != nil {
				e.cell = d.cells[i]
				s.add(hash, id, e)
			}
			last = e.at.time
		})
	})
}

func (d *decoder) breakdown() {
	path := d.String()
	if path == "" {
		return
	}
	b := newBreakdown(path, true)
	b.all, b.missing = d.valueCount(""), d.valueCount("")
	d.each(func() {
		hash, value := d.Word(), d.String()
		b.addValue(hash, byValue{ValueCount: d.valueCount(value), saved: value})
	})
	d.tally.by = b
}

func (d *decoder) valueCount(value string) ValueCount {
	v := ValueCount{Value: value, Records: d.count()}
	v.Errors = d.Between(0, v.Records)
	return v
}
