package aggregate

import (
	"math/bits"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/logtriage/logtriage/aggregate/internal/lowest"
	"github.com/logtriage/logtriage/ingest"
)

const (
	// maxInstances is more pods than one person's logs come from.
	maxInstances = 4096
	// The instances share so many slots, of 120 bytes each. 512 are a minute wide over eight hours.
	totalSlots, mostSlots, leastSlots = 32 << 10, 512, 16
	// maxVersions is more than one instance runs in one log.
	maxVersions = 8
)

// A writer is a service and one of its instances, as the tally keys them. Either may stand for a path.
type writer struct{ service, instance string }

func (w writer) hash() uint64 { return xxh3.HashStringSeed(w.instance, xxh3.HashString(w.service)) }

// An instance counts what one writer did over time.
type instance struct {
	hash uint64 // of writer; it changes if the instance is pushed out
	// open is the slot last counted into, which spans the Unix seconds from openFrom up to openTo.
	open             *Slot
	openFrom, openTo int64
	records, errors  int64

	writer
	activity Activity
	node     string    // the first by name, if its records name several
	versions []version // the first few by name
}

type version struct {
	name  string
	first stamp
}

// An instanceTable holds the instances whose names hash lowest.
type instanceTable struct{ *lowest.Set[instance] }

// slots is how many an instance may have. It falls as instances are added.
func (t instanceTable) slots() int {
	return min(max(totalSlots>>bits.Len(uint(max(t.Len(), 1)-1)), leastSlots), mostSlots)
}

// get returns the instance of w, or nil if the table is full of others.
func (t instanceTable) get(w writer) *instance {
	slots, hash := t.slots(), w.hash()
	in, isNew := t.Entry(hash)
	if isNew {
		*in = instance{hash: hash, writer: w}
	}
	if fewer := t.slots(); fewer < slots {
		for _, other := range t.All() {
			other.fit(fewer)
		}
	}
	return in
}

// merge adds a copy of src to its instance in t, and returns the width that this then has.
func (t instanceTable) merge(src *instance) (width int64) {
	in := t.get(src.writer)
	if in == nil {
		return src.activity.Width
	}
	in.merge(src, t.slots())
	return in.activity.Width
}

func (in *instance) merge(src *instance, slots int) {
	in.records += src.records
	in.errors += src.errors
	in.activity.add(src.activity, slots)
	in.open, in.openFrom, in.openTo = nil, 0, 0
	in.noteNode(src.node)
	for _, v := range src.versions {
		in.noteVersion(v)
	}
}

func (in *instance) fit(slots int) {
	in.activity.fit(slots)
	in.open, in.openFrom, in.openTo = nil, 0, 0
}

func (in *instance) add(e *entry, table instanceTable) {
	if in.records++; e.level >= ingest.Error {
		in.errors++
	}
	if e.at.time == ingest.NoTime {
		return
	}
	second := unixSecond(e.at.time)
	if second < in.openFrom || second >= in.openTo {
		in.openSlot(second, table.slots())
	}
	in.open.count(second, e)
}

// openSlot finds or makes the slot for second.
func (in *instance) openSlot(second int64, most int) {
	a := &in.activity
	a.Width = max(a.Width, ladder[0])
	from := a.start(second)
	i := a.index(from)
	if i == len(a.Slots) || a.Slots[i].First >= from+a.Width {
		a.Slots = slices.Insert(a.Slots, i, Slot{Bucket: Bucket{First: second, Last: second}})
		if len(a.Slots) > most {
			a.fit(most)
			from = a.start(second)
			i = a.index(from)
		}
	}
	in.open, in.openFrom, in.openTo = &a.Slots[i], from, from+a.Width
}

func (in *instance) noteNode(node string) {
	if node != "" && (in.node == "" || node < in.node) {
		in.node = node
	}
}

func (in *instance) noteVersion(v version) {
	i, known := slices.BinarySearchFunc(in.versions, v.name, func(v version, name string) int { return strings.Compare(v.name, name) })
	switch {
	case !known && i < maxVersions:
		in.versions = slices.Insert(in.versions[:min(len(in.versions), maxVersions-1)], i, v)
	case known && v.first.compare(in.versions[i].first) < 0:
		in.versions[i].first = v.first
	}
}
