package aggregate

import (
	"cmp"
	"math"
	"math/bits"
	"slices"
	"sync"

	"github.com/logtriage/logtriage/ingest"
)

// DurationBins is the size of a Histogram: its last bin starts at 65 seconds.
const DurationBins = 18

// A Histogram counts durations. Bin 0 holds those under a millisecond, and bin n those under 2ⁿ.
type Histogram [DurationBins]uint32

// Add adds g to h.
func (h *Histogram) Add(g *Histogram) {
	for i, n := range g {
		h[i] += n
	}
}

// From counts the durations in bin and above.
func (h *Histogram) From(bin int) (n float64) {
	for _, count := range h[bin:] {
		n += float64(count)
	}
	return n
}

// Quantile estimates the duration, in milliseconds, below which a share q lies. It is 0 if h is empty.
func (h *Histogram) Quantile(q float64) float64 {
	left := q * h.From(0)
	for bin, count := range h {
		if n := float64(count); n > 0 && left <= n {
			return math.Exp2(float64(bin) - 1 + left/n)
		}
		left -= float64(count)
	}
	return 0
}

func binOf(millis float64) int {
	return min(bits.Len32(uint32(min(millis, math.MaxInt32))), DurationBins-1)
}

// A Slot is what an instance did in one interval.
type Slot struct {
	Bucket
	Errors int64 // records at level error or fatal
	// Requests are the records with an HTTP status. Of those, Failed have a 5xx.
	Requests, Failed int64
	Durations        Histogram
}

// Add adds t to s.
func (s *Slot) Add(t *Slot) {
	if s.Count == 0 {
		s.First, s.Last = t.First, t.Last
	}
	s.Bucket = Bucket{min(s.First, t.First), max(s.Last, t.Last), s.Count + t.Count}
	s.Errors += t.Errors
	s.Requests += t.Requests
	s.Failed += t.Failed
	s.Durations.Add(&t.Durations)
}

func (s *Slot) count(second int64, e *entry) {
	s.First, s.Last = min(s.First, second), max(s.Last, second)
	s.Count++
	if e.level >= ingest.Error {
		s.Errors++
	}
	if e.status > 0 {
		if s.Requests++; e.status >= 500 {
			s.Failed++
		}
	}
	if e.millis >= 0 {
		s.Durations[binOf(e.millis)]++
	}
}

// An Activity is a Series that also counts errors, requests and durations.
type Activity struct {
	Width int64
	Slots []Slot
}

// ActivityOf returns the records and durations of samples, which are in time order, by the second.
func ActivityOf(samples []Sample) Activity {
	a := Activity{Width: 1}
	for i := range samples {
		if s := &samples[i]; s.Time != ingest.NoTime {
			second := unixSecond(s.Time)
			slot := Slot{Bucket: Bucket{second, second, 1}}
			if s.Duration >= 0 {
				slot.Durations[binOf(s.Duration)] = 1
			}
			a.extend(&slot)
		}
	}
	return a
}

// Series returns the records of a.
func (a Activity) Series() Series {
	s := Series{Width: a.Width, Buckets: make([]Bucket, len(a.Slots))}
	for i := range a.Slots {
		s.Buckets[i] = a.Slots[i].Bucket
	}
	return s
}

// Between adds up the slots that reach into the Unix seconds from from up to to.
func (a Activity) Between(from, to int64) (sum Slot) {
	for i := a.index(from); i < len(a.Slots) && a.Slots[i].First < to; i++ {
		sum.Add(&a.Slots[i])
	}
	return sum
}

// Total adds up all slots.
func (a Activity) Total() Slot { return a.Between(math.MinInt64, math.MaxInt64) }

// index returns the first slot that ends at or after second.
func (a Activity) index(second int64) int {
	if n := len(a.Slots); n == 0 || a.Slots[n-1].Last < second {
		return n
	}
	i, _ := slices.BinarySearchFunc(a.Slots, second, func(s Slot, second int64) int { return cmp.Compare(s.Last, second) })
	return i
}

func (a Activity) start(second int64) int64 { return Series{Width: a.Width}.Start(second) }

// slotRoom lends the memory in which activities are added.
var slotRoom = sync.Pool{New: func() any { return new([]Slot) }}

// add adds b to a, at the finest width of the wider or above that takes at most so many slots.
func (a *Activity) add(b Activity, most int) {
	room := slotRoom.Get().(*[]Slot)
	defer slotRoom.Put(room)
	x, y := a.Slots, b.Slots
	sum := Activity{Width: max(a.Width, b.Width), Slots: (*room)[:0]}
	for len(x)+len(y) > 0 {
		if len(x) == 0 || len(y) > 0 && y[0].First < x[0].First {
			x, y = y, x
		}
		sum.extend(&x[0])
		x = x[1:]
	}
	sum.fit(most)
	*room, *a = sum.Slots, Activity{sum.Width, append(a.Slots[:0], sum.Slots...)}
}

// extend counts s, which starts no earlier than any slot before it, into a.
func (a *Activity) extend(s *Slot) {
	if n := len(a.Slots); n > 0 && s.First < a.start(a.Slots[n-1].First)+a.Width {
		a.Slots[n-1].Add(s)
	} else {
		a.Slots = append(a.Slots, *s)
	}
}

// fit widens a, in place, until it has at most so many slots or is as wide as can be.
func (a *Activity) fit(most int) {
	for next := slices.Index(ladder[:], a.Width) + 1; len(a.Slots) > most && next < len(ladder); next++ {
		narrow := a.Slots
		*a = Activity{Width: ladder[next], Slots: narrow[:0]}
		for i := range narrow {
			a.extend(&narrow[i])
		}
	}
}
