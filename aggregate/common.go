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
)

// A common is a tally that workers take turns at. A worker gives up its own for it when theirs
// take too much memory, as when each has met the same tens of thousands of templates.
type common struct {
	ownBytes atomic.Int64
	mu       sync.Mutex
	*worker
}

func (c *common) add(r *ingest.Record, from *feed, kept bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.shardFor(kept).add(r, from)
}

// weigh finds what w's tally takes, and moves it to the common one if that brings the workers over their limit.
func (w *worker) weigh() {
	was := w.bytes
	w.bytes = w.now.weigh()
	if w.earlier != nil {
		w.bytes += w.earlier.weigh()
	}
	if w.common.ownBytes.Add(int64(w.bytes-was)) <= maxOwnBytes {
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
