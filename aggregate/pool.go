package aggregate

import (
	"math"
	"slices"
	"sync"

	"github.com/logtriage/logtriage/ingest"
	"github.com/logtriage/logtriage/signature"
)

// A samplePool holds the lowest hashes that all the workers of a scan have met for each cell
// of one table, so that together they keep about one set of samples and not one each.
//
// It only tells a worker early what the merge would throw out, so no result depends on it.
// A worker comes to it only with a record that would enter its own samples.
type samplePool struct {
	budget *budget

	mu      sync.Mutex
	cells   map[pooledKey]*pooledHashes
	samples int // for each cell, as in a detail
	held    int
}

type pooledKey struct {
	signature.Leaf
	service string
}

// pooledHashes is in order, lowest first.
type pooledHashes []uint64

// placeOf is like that of a cell.
func (h pooledHashes) placeOf(hash uint64) int {
	if len(h) == 0 || hash > h[len(h)-1] {
		return len(h)
	}
	i := int(float64(hash) / (float64(h[len(h)-1]) + 1) * float64(len(h)-1))
	for i > 0 && h[i-1] >= hash {
		i--
	}
	for h[i] < hash {
		i++
	}
	return i
}

func newSamplePool(b *budget) *samplePool {
	return &samplePool{budget: b, cells: map[pooledKey]*pooledHashes{}, samples: b.finest.samples}
}

// hashesOf returns the pool's entry for a cell of a table that is not flooded.
func (p *samplePool) hashesOf(c *cell) *pooledHashes {
	p.mu.Lock()
	defer p.mu.Unlock()
	key := pooledKey{c.leaf.Leaf, c.service}
	if p.cells[key] == nil {
		p.cells[key] = new(pooledHashes)
	}
	return p.cells[key]
}

// add counts a record's hash into h. It returns the highest hash that can end among the cell's
// samples, and the most samples that any cell can end with.
func (p *samplePool) add(h *pooledHashes, hash uint64) (threshold uint64, samples int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if i := h.placeOf(hash); i < p.samples {
		if len(*h) < p.samples {
			p.held++
		}
		*h = slices.Insert((*h)[:min(len(*h), p.samples-1)], i, hash)
	}
	for p.held > p.budget.total.samples && p.samples > p.budget.coarsest.samples {
		p.samples, p.held = p.samples/2, 0
		for _, other := range p.cells {
			*other = (*other)[:min(len(*other), p.samples)]
			p.held += len(*other)
		}
	}
	if len(*h) < p.samples {
		return math.MaxUint64, p.samples
	}
	return (*h)[p.samples-1], p.samples
}

// admits reports whether a record with this hash can end among c's samples, and drops those that cannot.
func (s *shard) admits(c *cell, level ingest.Level, hash uint64) bool {
	tab, pool := s.tally.tableFor(level), s.routinePool
	if tab == s.tally.problems {
		pool = s.problemPool
	}
	if pool == nil || tab.flood != nil {
		return true
	}
	if c.pooled == nil {
		c.pooled = pool.hashesOf(c)
	}
	threshold, samples := pool.add(c.pooled, hash)
	tab.setDetail(detail{tab.detail.buckets, samples})
	c.cutoff = min(c.cutoff, threshold)
	for n := len(c.samples) - 1; n >= 0 && c.samples[n].hash > c.cutoff; n-- {
		s.reader.recycle(c.samples[n].sample)
		c.samples[n], c.samples = pick{}, c.samples[:n]
	}
	return hash <= c.cutoff
}
