package aggregate

import (
	"cmp"
	"math"
	"slices"

	"github.com/logtriage/logtriage/ingest"
)

// A logFile is a file on a labelled machine.
type logFile struct{ label, file string }

// A stamp is when and where a record was written.
type stamp struct {
	time int64
	line int64
	from *logFile
}

func (s stamp) place() ingest.Place {
	return ingest.Place{Label: s.from.label, File: s.from.file, Line: s.line}.At(s.time)
}

// compare orders stamps by time, untimed ones last, and then by place.
func (s stamp) compare(t stamp) int {
	if s.time != t.time {
		return cmp.Compare(s.time-1, t.time-1) // NoTime wraps round to the highest value
	}
	if s.from == t.from {
		return cmp.Compare(s.line, t.line)
	}
	return s.place().Compare(t.place())
}

// A cell counts the records of one leaf from one service.
type cell struct {
	// Each record touches these, so they share as few cache lines as they can.
	into  *cell  // set once this cell has been merged into another
	bar   uint64 // no record with a higher hash enters samples
	count int64

	// open is the bucket last counted into, which spans the Unix seconds from
	// openFrom up to openTo. Records mostly arrive in time order.
	open             *Bucket
	openFrom, openTo int64
	earliest         stamp

	series  Series
	samples []pick // lowest hash first
	detail  *detail
	leaf    *leaf
	service string // a name, or a pathService
	text    int64  // records that were plain text
}

// A detail says how much each cell of a table keeps.
type detail struct{ buckets, samples int }

func newCell(l *leaf, service string, d *detail) *cell {
	return &cell{leaf: l, service: service, detail: d, bar: math.MaxUint64}
}

// current returns the cell that now holds c's records.
func (c *cell) current() *cell {
	for c.into != nil {
		c = c.into
	}
	return c
}

// add counts one record.
func (c *cell) add(at stamp) {
	if c.count == 0 || at.time-1 <= c.earliest.time-1 && at.compare(c.earliest) < 0 {
		c.earliest = at
	}
	c.count++
	if at.time == ingest.NoTime {
		return
	}
	second := unixSecond(at.time)
	if second < c.openFrom || second >= c.openTo {
		c.openBucket(second)
	}
	b := c.open
	b.First, b.Last = min(b.First, second), max(b.Last, second)
	b.Count++
}

func unixSecond(nanoseconds int64) int64 {
	if nanoseconds < 0 {
		return (nanoseconds+1)/1e9 - 1
	}
	return nanoseconds / 1e9
}

// openBucket finds or makes the bucket for second.
func (c *cell) openBucket(second int64) {
	s := &c.series
	s.Width = max(s.Width, ladder[0])
	from := c.openTo
	if c.open == nil || second < from || second >= from+s.Width { // else it is the next one, which spares a division
		from = s.Start(second)
	}
	i := len(s.Buckets)
	if i > 0 && s.Buckets[i-1].Last >= from {
		i, _ = slices.BinarySearchFunc(s.Buckets, from, func(b Bucket, from int64) int { return cmp.Compare(b.Last, from) })
	}
	if i == len(s.Buckets) || s.Buckets[i].First >= from+s.Width {
		if len(s.Buckets) >= c.detail.buckets && s.widenOnce() {
			c.open = nil
			c.openBucket(second)
			return
		}
		if n := len(s.Buckets); n == cap(s.Buckets) && n >= 64 {
			s.Buckets = slices.Grow(s.Buckets, max(0, min(3*n, c.detail.buckets-n))) // in few steps, as each leaves garbage
		}
		s.Buckets = slices.Insert(s.Buckets, i, Bucket{First: second, Last: second})
	}
	c.open, c.openFrom, c.openTo = &s.Buckets[i], from, from+s.Width
}

// absorb moves all that src holds into c.
func (c *cell) absorb(src *cell) {
	if c.count == 0 || src.count > 0 && src.earliest.compare(c.earliest) < 0 {
		c.earliest = src.earliest
	}
	c.count += src.count
	c.text += src.text
	c.series = Sum(c.series, src.series)
	c.mergeSamples(src.samples)
	c.fit()
	*src = cell{into: c}
}

// fit cuts c down to what its table's detail allows. A series has the finest
// width at which it fits, which depends only on the records in it.
func (c *cell) fit() {
	for len(c.series.Buckets) > c.detail.buckets {
		if !c.series.widenOnce() {
			break
		}
	}
	c.open, c.openFrom, c.openTo = nil, 0, 0
	if n := c.detail.samples; len(c.samples) >= n {
		clear(c.samples[n:])
		c.samples = c.samples[:n]
		c.bar = c.samples[n-1].hash
	}
}
