package signature

import (
	"hash/maphash"

	"github.com/logtriage/logtriage/ingest"
	"github.com/logtriage/logtriage/signature/internal/mask"
)

// A memo starts small enough for a core's cache, and grows to hold the
// shapes of some thousands of kinds of message. Half its slots stay free.
const minMemoSlots, maxMemoSlots = 1 << 10, 1 << 16

// A Memo remembers a function of a record's level, service, class and
// template, and finds the result again without masking the message. It serves one goroutine.
//
// It keeps a randomly seeded 64-bit hash in place of each key: a new key has
// one chance in 10^14 of passing for a known one.
type Memo[V any] struct {
	compute func(r *ingest.Record, template []byte) V

	seed  maphash.Seed
	slots []memoSlot[V]
	used  int
	// wanted says, for each odd hash, how much of the message to look again with as written.
	wanted map[uint64]mask.Extent

	shape    [mask.ShapeRoom]byte
	template []byte
}

type memoSlot[V any] struct {
	hash  uint64 // 0 in a free slot; odd where the result depends on a stand-in
	value V
}

// NewMemo returns a Memo of compute, which must not keep its arguments.
func NewMemo[V any](compute func(r *ingest.Record, template []byte) V) *Memo[V] {
	return &Memo[V]{compute: compute, seed: maphash.MakeSeed(), slots: make([]memoSlot[V], minMemoSlots), wanted: map[uint64]mask.Extent{}}
}

// Of returns what compute returns for r and the result of [Mask] for its message.
func (m *Memo[V]) Of(r *ingest.Record) V {
	if len(r.Message) > mask.MaxShaped {
		m.template = mask.Append(m.template[:0], r.Message)
		return m.compute(r, m.template)
	}
	// Odd constants, one for each part of the key.
	const service, class, small = 0x9e3779b97f4a7c15, 0xd6e8feb86659fd93, 0xa0761d6478bd642f
	padded := mask.Shape(&m.shape, r.Message)
	rest := maphash.Bytes(m.seed, r.Service)*service + (uint64(r.Level)<<24|uint64(len(r.Message))<<16)*small
	if len(r.Class) > 0 {
		rest += maphash.Bytes(m.seed, r.Class) * class
	}
	for exact := (mask.Extent{}); ; {
		hash := (maphash.Bytes(m.seed, padded)+rest+(uint64(exact.From)<<8|uint64(exact.To))*small)&^1 | 2
		s := m.find(hash)
		if s.hash == 0 {
			s = m.learn(hash, r, exact)
		}
		if s.hash == hash {
			return s.value
		}
		exact = m.wanted[hash]
		copy(m.shape[exact.From:exact.To], r.Message[exact.From:])
	}
}

// find returns the slot of a hash, or the free one that it would take.
func (m *Memo[V]) find(hash uint64) *memoSlot[V] {
	for i := hash >> 32; ; i++ {
		if s := &m.slots[i&uint64(len(m.slots)-1)]; s.hash^hash <= 1 || s.hash == 0 {
			return s
		}
	}
}

// makeRoom doubles the slots, or forgets everything if they are at their limit.
func (m *Memo[V]) makeRoom() {
	old := m.slots
	if len(old) == maxMemoSlots {
		clear(m.slots)
		clear(m.wanted)
		m.used = 0
		return
	}
	m.slots = make([]memoSlot[V], 2*len(old))
	for _, s := range old {
		if s.hash != 0 {
			*m.find(s.hash) = s
		}
	}
}

// learn adds the shape in hand.
func (m *Memo[V]) learn(hash uint64, r *ingest.Record, exact mask.Extent) *memoSlot[V] {
	if m.used == len(m.slots)/2 {
		m.makeRoom()
	}
	m.used++
	learnt := memoSlot[V]{hash: hash}
	var wanted mask.Extent
	if m.template, wanted = mask.AppendShape(m.template[:0], m.shape[:len(r.Message)], exact); wanted == exact {
		learnt.value = m.compute(r, m.template)
	} else {
		learnt.hash, m.wanted[hash] = hash|1, wanted
	}
	s := m.find(hash)
	*s = learnt
	return s
}
