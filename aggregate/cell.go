package aggregate

import (
	"cmp"
	"math"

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
	into     *cell  // set once this cell has been merged into another
	cutoff   uint64 // no record with a higher hash enters samples
	count    int64
	earliest stamp
	detail   *detail
	tape     tape // the records added since the series was last settled

	series  Series
	samples []pick        // lowest hash first
	pooled  *pooledHashes // once it has been looked up
	leaf    *leaf
	service string // a name, or a pathService
	text    int64  // records that were plain text
}

// A detail says how much each cell of a table keeps.
type detail struct{ buckets, samples int }

func newCell(l *leaf, service string, d *detail) *cell {
	return &cell{leaf: l, service: service, detail: d, cutoff: math.MaxUint64}
}

// current returns the cell that now holds c's records.
func (c *cell) current() *cell {
	for c.into != nil {
		c = c.into
	}
	return c
}

// fetch reads from each cache line that add will use.
func (c *cell) fetch() int64 { return c.current().count + c.tape.to + c.tape.width }

// add counts one record.
func (c *cell) add(at stamp) {
	if c.count == 0 || at.time-1 <= c.earliest.time-1 && at.compare(c.earliest) < 0 {
		c.earliest = at
	}
	c.count++
	if at.time != ingest.NoTime {
		c.tape.add(unixSecond(at.time), c.detail)
	}
}

func unixSecond(nanoseconds int64) int64 {
	if nanoseconds < 0 {
		return (nanoseconds+1)/1e9 - 1
	}
	return nanoseconds / 1e9
}

// settle moves the tape into the series.
func (c *cell) settle() {
	if c.tape.width > 0 {
		c.gather(nil, false)
	}
}

// absorb moves all that src holds into c.
func (c *cell) absorb(src *cell) {
	if c.count == 0 || src.count > 0 && src.earliest.compare(c.earliest) < 0 {
		c.earliest = src.earliest
	}
	c.count += src.count
	c.text += src.text
	c.gather(src, c.series.Width == 0 && src.series.Width == 0) // a scan is still going on, unless one is settled
	c.mergeSamples(src.samples)
	c.fit()
	*src = cell{into: c}
}

// fit cuts c down to what its table's detail allows. A series has the finest
// width at which it fits, which depends only on the records in it.
func (c *cell) fit() {
	c.series.fit(c.detail.buckets)
	if n := c.detail.samples; len(c.samples) >= n {
		clear(c.samples[n:])
		c.samples = c.samples[:n]
		c.cutoff = c.samples[n-1].hash
	}
}
