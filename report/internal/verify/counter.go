package verify

import (
	"cmp"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/logtriage/logtriage/aggregate"
)

// maxRawBytes bounds the names that a counter holds as they were written.
const maxRawBytes = 1 << 20

// A counter counts names in bounded memory. Past aggregate.MaxClasses of them
// it keeps those with the lowest hashes, as a tally does, and counts the rest as
// aggregate.Other. A name that is pushed out can never be among the lowest
// again, so the counts that remain are exact.
type counter struct {
	raw      map[string]*int64 // not yet redacted: that is done once a name, not once a record
	rawBytes int
	counts   map[string]int64 // complete only after merge
}

func newCounter() *counter {
	return &counter{raw: map[string]*int64{}, counts: map[string]int64{}}
}

func (c *counter) add(raw []byte) {
	if n := c.raw[string(raw)]; n != nil {
		*n++
		return
	}
	const entryBytes = 64
	c.raw[string(raw)] = new(int64(1))
	if c.rawBytes += len(raw) + entryBytes; c.rawBytes > maxRawBytes {
		c.flush()
	}
}

func (c *counter) flush() {
	for raw, n := range c.raw {
		c.counts[aggregate.Name([]byte(raw))] += *n
	}
	clear(c.raw)
	c.rawBytes = 0
	c.trim()
}

func (c *counter) merge(part *counter) {
	part.flush()
	for name, n := range part.counts {
		c.counts[name] += n
	}
	c.trim()
}

func (c *counter) trim() {
	if len(c.counts) <= aggregate.MaxClasses {
		return
	}
	type ranked struct {
		hash uint64
		name string
	}
	names := make([]ranked, 0, len(c.counts))
	for name := range c.counts {
		if name != "" && name != aggregate.Other {
			names = append(names, ranked{xxh3.HashString(name), name})
		}
	}
	slices.SortFunc(names, func(a, b ranked) int {
		if a.hash != b.hash {
			return cmp.Compare(a.hash, b.hash)
		}
		return cmp.Compare(a.name, b.name)
	})
	for _, r := range names[min(len(names), aggregate.MaxClasses):] {
		c.counts[aggregate.Other] += c.counts[r.name]
		delete(c.counts, r.name)
	}
}

func (c *counter) flooded() bool { return c.counts[aggregate.Other] > 0 }

// byCount returns the names, most frequent first.
func byCount(counts map[string]int64) []string {
	names := make([]string, 0, len(counts))
	for name := range counts {
		names = append(names, name)
	}
	slices.SortFunc(names, func(a, b string) int { return cmp.Or(cmp.Compare(counts[b], counts[a]), cmp.Compare(a, b)) })
	return names
}
