package aggregate

import (
	"sync"
	"sync/atomic"

	"github.com/logtriage/logtriage/ingest"
)

// maxOwnBytes is the most that the workers' own tallies take together. An ordinary log needs half of it.
var maxOwnBytes int64 = 96 << 20

const (
	// These are about what a cell with its names, a sample without its record, and an entry of a shard's index take.
	cellBytes, sampleBytes, indexedBytes = 900, 200, 100
	// weighAfter is the least growth after which a tally is weighed again.
	weighAfter = 1 << 20
	// handOverEvery is how many records pass between two looks at a worker's slots.
	handOverEvery = 1 << 12
)

// A common is a tally that workers take turns at. A worker gives up its own for it when theirs
// take too much memory, as when each has met the same tens of thousands of templates.
type common struct {
	workers  int
	ownBytes atomic.Int64
	mu       sync.Mutex
	*worker
}

func (c *common) add(r *ingest.Record, from *feed, kept bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.shardFor(kept).add(r, from)
}

// handOver moves what the instances of own did to the common tally, once they have an eighth of the slots
// that they may. Each goes on at the width that it needs there, which a worker's part of the log would not show.
func (c *common) handOver(own instanceTable) {
	slots := 0
	for _, in := range own.All() {
		slots += len(in.activity.Slots)
	}
	if slots <= own.Len()*own.slots()/8 {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, in := range own.All() {
		width := c.now.tally.instances.merge(in)
		in.records, in.errors, in.activity = 0, 0, Activity{width, in.activity.Slots[:0]}
		in.open, in.openFrom, in.openTo = nil, 0, 0
	}
}

// weigh finds what w's tally takes, and moves it to the common one if that brings the workers over their limit.
func (w *worker) weigh() {
	w.flush()
	was := w.bytes
	w.bytes = w.now.weigh()
	if w.earlier != nil {
		w.bytes += w.earlier.weigh()
	}
	if room := maxOwnBytes - w.common.ownBytes.Add(int64(w.bytes-was)); room >= 0 {
		// Weighing walks the whole tally, so a few workers far from the limit do it seldom.
		w.mayGrow = max(w.bytes/4, 2*int(room)/(w.common.workers*w.common.workers))
		return
	}
	w.common.ownBytes.Add(-int64(w.bytes))
	w.common.mu.Lock()
	defer w.common.mu.Unlock()
	w.common.now.tally.merge(w.now.tally)
	w.startTally()
	w.joined = true
}

func (s *shard) weigh() (bytes int) {
	for c := range s.tally.allCells {
		bytes += cellBytes
		for _, p := range c.samples {
			bytes += sampleBytes + cap(p.raw)
		}
	}
	s.grown = 0
	return bytes + len(s.index)*indexedBytes
}
