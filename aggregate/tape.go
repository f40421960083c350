package aggregate

import (
	"cmp"
	"encoding/binary"
	"slices"
	"sync"
)

// A tape is a series while it is being filled. It takes a few bytes a bucket, and only
// ever appends, so counting a record reads no memory but the tape's own. Records that come
// out of order make several buckets of one interval, which are joined when it is read.
type tape struct {
	// open is the bucket last counted into, which spans the Unix seconds from from up to to.
	open     Bucket
	from, to int64

	closed  []byte // of each bucket: its First less that of the one before, its span and its count
	last    int64  // the First of the last closed bucket
	buckets int    // closed
	width   int64
}

// add counts a record. The tape widens to stay within about twice the most buckets that d allows.
func (t *tape) add(second int64, d *detail) {
	if second < t.from || second >= t.to {
		t.turn(second, d.buckets)
	}
	t.open = Bucket{min(t.open.First, second), max(t.open.Last, second), t.open.Count + 1}
}

// fetch reads where turn will write.
func (t *tape) fetch() int64 {
	if n := len(t.closed); n > 0 {
		return int64(t.closed[n-1])
	}
	return 0
}

// turn closes the open bucket, and opens that of second.
func (t *tape) turn(second int64, most int) {
	if t.open.Count > 0 {
		t.write(t.open)
	}
	if t.open = (Bucket{First: second, Last: second}); t.buckets >= 2*most {
		t.rewrite(most)
	}
	t.width = max(t.width, ladder[0])
	t.from = Series{Width: t.width}.Start(second)
	t.to = t.from + t.width
}

func (t *tape) write(b Bucket) {
	closed := binary.AppendVarint(t.closed, b.First-t.last)
	t.closed = binary.AppendUvarint(binary.AppendUvarint(closed, uint64(b.Last-b.First)), uint64(b.Count))
	t.last = b.First
	t.buckets++
}

func (t *tape) rewrite(most int) {
	room := bucketRoom.Get().(*[]Bucket)
	defer bucketRoom.Put(room)
	t.fill(t.read(room, most))
}

// fill replaces the closed buckets.
func (t *tape) fill(s Series) {
	t.closed, t.last, t.buckets, t.width = t.closed[:0], 0, 0, s.Width
	for _, b := range s.Buckets {
		t.write(b)
	}
}

// bucketRoom lends the memory in which series are put together.
var bucketRoom = sync.Pool{New: func() any { return new([]Bucket) }}

// read returns the tape's series in room, at the finest width that takes at most so many buckets.
func (t *tape) read(room *[]Bucket, most int) Series {
	all, ordered := slices.Grow((*room)[:0], t.buckets+1), true
	var first int64
	for rest := t.closed; len(rest) > 0; {
		step, i := binary.Varint(rest)
		span, j := binary.Uvarint(rest[i:])
		count, k := binary.Uvarint(rest[i+j:])
		first, rest, ordered = first+step, rest[i+j+k:], ordered && step >= 0
		all = append(all, Bucket{first, first + int64(span), int64(count)})
	}
	if t.open.Count > 0 {
		all, ordered = append(all, t.open), ordered && t.open.First >= first
	}
	if *room = all; !ordered {
		slices.SortFunc(all, func(a, b Bucket) int { return cmp.Compare(a.First, b.First) })
	}
	s := Series{Width: t.width, Buckets: all[:0]}
	var end int64
	for _, b := range all {
		end = s.extend(b, end)
	}
	s.fit(most)
	return s
}

// gather adds the series and tapes of src, if any, to c's, at the finest width that its detail allows.
// The sum is on c's tape if packed, and otherwise in its series, with no memory to spare.
func (c *cell) gather(src *cell, packed bool) {
	var rooms [3]*[]Bucket // for the sum so far, the next one, and a tape
	for i := range rooms {
		rooms[i] = bucketRoom.Get().(*[]Bucket)
		defer bucketRoom.Put(rooms[i])
	}
	var sum Series
	add := func(s Series) {
		if s.Width > 0 {
			sum = addSparse(*rooms[1], sum, s)
			*rooms[1] = sum.Buckets
			rooms[0], rooms[1] = rooms[1], rooms[0]
		}
	}
	for _, part := range [...]*cell{c, src} {
		if part == nil {
			continue
		}
		if add(part.series); part.tape.width > 0 {
			add(part.tape.read(rooms[2], part.detail.buckets))
		}
	}
	sum.fit(c.detail.buckets)
	if c.series, c.tape = (Series{}), (tape{closed: c.tape.closed}); packed {
		c.tape.fill(sum)
	} else {
		c.series, c.tape = Series{sum.Width, append([]Bucket(nil), sum.Buckets...)}, tape{}
	}
}
