package signature

import (
	"hash/maphash"

	"github.com/logtriage/logtriage/ingest"
	"github.com/logtriage/logtriage/signature/internal/mask"
	"github.com/logtriage/logtriage/signature/quickhash"
)

const (
	// A memo starts small enough for a core's cache, and grows to hold tens of thousands of kinds of message.
	minMemoSlots, maxMemoSlots = 1 << 10, 1 << 17
	// memoWays is how many slots a key may be in. If all are taken, it pushes one other key out.
	memoWays = 8
	// A skeleton is tried once masking it anew has cost about what a trial does. Many never come that often.
	sightingsToTry = 4
	// smallFactor is odd, and mixes lengths into a key.
	smallFactor = 0xa0761d6478bd642f
)

// A Memo remembers a function of a record's level, service, class and
// template, and finds the result again without masking the message. It serves one goroutine.
//
// It looks for the message's skeleton and, where that does not decide the template, for its shape.
// It keeps a randomly seeded 64-bit hash in place of each key: a new key has
// one chance in 10^14 of passing for a known one.
type Memo[V any] struct {
	compute func(r *ingest.Record, template []byte) V

	seed  maphash.Seed
	slots []memoSlot[V]
	used  int

	shape, skeleton, template []byte

	fetched uint64 // never read
}

type memoSlot[V any] struct {
	hash   uint64 // 0 in a free slot
	value  V
	state  slotState
	seen   uint8       // times, while untried
	wanted mask.Extent // of an undecided shape: what to look again with as written
}

type slotState uint8

const (
	decided   slotState = iota // the key decides the value
	undecided                  // it does not
	untried                    // that is not yet known
)

// NewMemo returns a Memo of compute, which must not keep its arguments.
func NewMemo[V any](compute func(r *ingest.Record, template []byte) V) *Memo[V] {
	return &Memo[V]{compute: compute, seed: maphash.MakeSeed(), slots: make([]memoSlot[V], minMemoSlots)}
}

// Of returns what compute returns for r and the result of [Mask] for its message.
func (m *Memo[V]) Of(r *ingest.Record) V {
	if len(r.Message) > mask.MaxShaped {
		m.template = mask.Append(m.template[:0], r.Message)
		return m.compute(r, m.template)
	}
	hash := uint64(m.Key(r))
	s := m.find(hash)
	if s.hash != hash {
		s = m.add(memoSlot[V]{hash: hash, state: untried})
	}
	if s.state == decided {
		return s.value
	}
	if m.shape = mask.Shape(m.shape, r.Message); s.state == undecided {
		return m.ofShape(r)
	}
	var exact mask.Extent
	m.template, exact = m.mask(r.Message)
	if s.seen++; s.seen < sightingsToTry {
		return m.compute(r, m.template)
	}
	s.value, s.state = m.compute(r, m.template), undecided
	if body := withoutStatus(r); (exact.To == 0 || int(exact.From) >= body) && mask.FitsSkeleton(m.skeleton, m.shape[body:], m.template) {
		s.state = decided
	}
	return s.value
}

// A Key stands for a record in one Memo.
type Key uint64

// Key returns the key of r. With [Memo.Fetch] and [Memo.Known] it splits Of into steps that can be taken for many records at once.
func (m *Memo[V]) Key(r *ingest.Record) Key {
	message := r.Message
	if len(message) > mask.MaxShaped {
		return 0
	}
	body, small := withoutStatus(r), uint64(1)<<28
	if body < len(message) {
		small |= uint64(message[body])<<48 | uint64(message[body+1])<<40 | uint64(message[body+2])<<32
	}
	m.skeleton = mask.Skeleton(m.skeleton, message[:body])
	return Key(m.key(r, m.skeleton, small))
}

// withoutStatus returns the length of r's message without the status that ends a request's, which is part of a key as it is written.
func withoutStatus(r *ingest.Record) int {
	m := r.Message
	if body := len(m) - len("200"); r.Status != 0 && body > 0 && m[body-1] == ' ' && max(m[body]-'0', m[body+1]-'0', m[body+2]-'0') < 10 {
		return body
	}
	return len(m)
}

// Fetch starts to bring a key's slot from memory. Calls in a row wait for it together.
func (m *Memo[V]) Fetch(key Key) { m.fetched += m.slots[uint64(key)>>32&uint64(len(m.slots)-1)].hash }

// Known returns what Of would for the key's record, if the key alone tells.
func (m *Memo[V]) Known(key Key) (value V, ok bool) {
	s := m.find(uint64(key))
	return s.value, key != 0 && s.hash == uint64(key) && s.state == decided
}

// key hashes a shape or a skeleton with r's names, and with a number that leaves the low bits free.
// A short text is hashed with its padding, so that no branch depends on its length.
func (m *Memo[V]) key(r *ingest.Record, text []byte, small uint64) uint64 {
	rest := quickhash.Add(uint64(r.Level)<<32, r.Service)
	if len(r.Class) > 0 {
		rest = quickhash.Add(rest, r.Class)
	}
	return maphash.Bytes(m.seed, text[:max(len(text), mask.Padding)]) + rest + (small|uint64(len(text)))*smallFactor | 1
}

// mask returns the template of the shape in hand, and how much of the message had to be put back in it.
func (m *Memo[V]) mask(message []byte) (template []byte, exact mask.Extent) {
	for {
		template, wanted := mask.AppendShape(m.template[:0], m.shape, exact)
		if wanted == exact {
			return template, exact
		}
		exact = wanted
		copy(m.shape[exact.From:exact.To], message[exact.From:])
	}
}

// ofShape is Of by the shape in hand.
func (m *Memo[V]) ofShape(r *ingest.Record) V {
	for exact := (mask.Extent{}); ; {
		hash := m.key(r, m.shape, uint64(exact.From)<<48|uint64(exact.To)<<32)
		s := m.find(hash)
		if s.hash != hash {
			learnt := memoSlot[V]{hash: hash, state: undecided}
			if m.template, learnt.wanted = mask.AppendShape(m.template[:0], m.shape, exact); learnt.wanted == exact {
				learnt.value, learnt.state = m.compute(r, m.template), decided
			}
			s = m.add(learnt)
		}
		if s.state == decided {
			return s.value
		}
		exact = s.wanted
		copy(m.shape[exact.From:exact.To], r.Message[exact.From:])
	}
}

// find returns the slot of a hash, or the one that it would take: a free one, or else one that is cheap to lose.
func (m *Memo[V]) find(hash uint64) *memoSlot[V] {
	last := uint64(len(m.slots) - 1)
	spare := &m.slots[(hash>>32+hash>>1%memoWays)&last]
	for way := range uint64(memoWays) {
		s := &m.slots[(hash>>32+way)&last]
		if s.hash == hash || s.hash == 0 {
			return s
		}
		if s.state == untried {
			spare = s
		}
	}
	return spare
}

// add stores a key that is not there, after doubling the slots if a third are taken and they may still grow.
func (m *Memo[V]) add(learnt memoSlot[V]) *memoSlot[V] {
	if m.used++; m.used > len(m.slots)/3 && len(m.slots) < maxMemoSlots {
		old := m.slots
		m.slots = make([]memoSlot[V], 2*len(old))
		clear(m.slots) // a new page that is read before it is written costs two faults, and stops the other cores
		for _, s := range old {
			if s.hash != 0 {
				*m.find(s.hash) = s
			}
		}
	}
	s := m.find(learnt.hash)
	*s = learnt
	return s
}
