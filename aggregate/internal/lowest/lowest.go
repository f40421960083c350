// Package lowest keeps the entries with the lowest hashes. That set is the same
// in whatever order entries arrive, and an entry in it has never been pushed
// out, so whatever was counted in the entry is exact, also after a merge.
package lowest

import (
	"iter"
	"maps"
	"math"
	"slices"
)

// A Set holds a value for each of the lowest hashes offered to it.
type Set[V any] struct {
	limit   int
	cutoff  uint64   // no hash above it is admitted
	heap    []uint64 // the hashes held, highest first
	entries map[uint64]*V
}

// New returns a Set that holds at most limit entries.
func New[V any](limit int) *Set[V] {
	return &Set[V]{limit: limit, cutoff: math.MaxUint64, entries: map[uint64]*V{}}
}

// Admits reports whether Entry would return a value for hash.
func (s *Set[V]) Admits(hash uint64) bool { return hash <= s.cutoff }

// Entry returns the value for hash, or nil if the hash is too high. If isNew,
// the caller must set the value: in a full set it is the one that was pushed
// out, as it was, so that its memory can be used again.
func (s *Set[V]) Entry(hash uint64) (v *V, isNew bool) {
	if !s.Admits(hash) {
		return nil, false
	}
	if v := s.entries[hash]; v != nil {
		return v, false
	}
	if len(s.heap) < s.limit {
		v = new(V)
		s.push(hash)
	} else {
		v = s.entries[s.heap[0]]
		delete(s.entries, s.heap[0])
		s.replaceHighest(hash)
	}
	s.entries[hash] = v
	if s.Full() {
		s.cutoff = s.heap[0]
	}
	return v, true
}

// Len returns the number of entries held.
func (s *Set[V]) Len() int { return len(s.heap) }

// Full reports whether a new entry would push another out.
func (s *Set[V]) Full() bool { return len(s.heap) == s.limit }

// Share estimates which share of all the distinct hashes offered is held.
func (s *Set[V]) Share() float64 { return float64(s.cutoff) / math.MaxUint64 }

// All yields the entries, lowest hash first.
func (s *Set[V]) All() iter.Seq2[uint64, *V] {
	return func(yield func(uint64, *V) bool) {
		for _, hash := range slices.Sorted(maps.Keys(s.entries)) {
			if !yield(hash, s.entries[hash]) {
				return
			}
		}
	}
}

func (s *Set[V]) push(hash uint64) {
	i := len(s.heap)
	s.heap = append(s.heap, hash)
	for ; i > 0 && s.heap[(i-1)/2] < hash; i = (i - 1) / 2 {
		s.heap[i] = s.heap[(i-1)/2]
	}
	s.heap[i] = hash
}

func (s *Set[V]) replaceHighest(hash uint64) {
	i := 0
	for child := 1; child < len(s.heap); child = 2*i + 1 {
		if child+1 < len(s.heap) && s.heap[child+1] > s.heap[child] {
			child++
		}
		if s.heap[child] < hash {
			break
		}
		s.heap[i], i = s.heap[child], child
	}
	s.heap[i] = hash
}
