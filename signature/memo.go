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

	shape, skeleton [mask.ShapeRoom]byte
	template        []byte

	// Of the record asked about: its key, that key without the message, and the message's length without a status.
	hash, rest uint64
	body       int
	fetched    uint64 // never read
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
	m.Ask(r)
	return m.Answer(r)
}

// Ask is the first half of Of. It starts to fetch r's slot, which is seldom in a near cache.
func (m *Memo[V]) Ask(r *ingest.Record) {
	message := r.Message
	if len(message) > mask.MaxShaped {
		return
	}
	mask.Shape(&m.shape, message)
	rest := quickhash.Add(uint64(r.Level)<<32, r.Service)
	if len(r.Class) > 0 {
		rest = quickhash.Add(rest, r.Class)
	}
	// A request's status ends its message, and is part of the key as it is written.
	body, small := len(message), uint64(1)<<28
	if r.Status != 0 && body > len("200") && string(m.shape[body-len(" 200"):body]) == " 444" {
		body -= len("200")
		small |= uint64(message[body])<<48 | uint64(message[body+1])<<40 | uint64(message[body+2])<<32
	}
	size := mask.Skeleton(&m.skeleton, &m.shape, body)
	m.hash = maphash.Bytes(m.seed, m.skeleton[:max(size, mask.MinPadded)]) + rest + (small|uint64(size))*smallFactor | 1
	m.rest, m.body, m.fetched = rest, body, m.slots[m.hash>>32&uint64(len(m.slots)-1)].hash
}

// Answer is the second half of Of, for the record that was last asked about.
func (m *Memo[V]) Answer(r *ingest.Record) V {
	message, hash, body := r.Message, m.hash, m.body
	if len(message) > mask.MaxShaped {
		m.template = mask.Append(m.template[:0], message)
		return m.compute(r, m.template)
	}
	s := m.find(hash)
	switch {
	case s.hash != hash:
		s = m.add(memoSlot[V]{hash: hash, state: untried})
	case s.state == decided:
		return s.value
	case s.state == undecided:
		return m.ofShape(r, m.shape[:max(len(message), mask.MinPadded)], m.rest)
	}
	var exact mask.Extent
	m.template, exact = m.mask(message)
	if s.seen++; s.seen < sightingsToTry {
		return m.compute(r, m.template)
	}
	s.value, s.state = m.compute(r, m.template), undecided
	if (exact.To == 0 || int(exact.From) >= body) && mask.FitsSkeleton(m.shape[:body], m.shape[body:len(message)], m.template) {
		s.state = decided
	}
	return s.value
}

// mask returns the template of the shape in hand, and how much of the message had to be put back in it.
func (m *Memo[V]) mask(message []byte) (template []byte, exact mask.Extent) {
	for {
		template, wanted := mask.AppendShape(m.template[:0], m.shape[:len(message)], exact)
		if wanted == exact {
			return template, exact
		}
		exact = wanted
		copy(m.shape[exact.From:exact.To], message[exact.From:])
	}
}

// ofShape is Of by the shape in hand. Rest is the hash of the rest of the key.
func (m *Memo[V]) ofShape(r *ingest.Record, padded []byte, rest uint64) V {
	for exact := (mask.Extent{}); ; {
		hash := maphash.Bytes(m.seed, padded) + rest + (uint64(len(r.Message))<<16|uint64(exact.From)<<8|uint64(exact.To))*smallFactor | 1
		s := m.find(hash)
		if s.hash != hash {
			learnt := memoSlot[V]{hash: hash, state: undecided}
			if m.template, learnt.wanted = mask.AppendShape(m.template[:0], m.shape[:len(r.Message)], exact); learnt.wanted == exact {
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
