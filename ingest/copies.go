package ingest

import (
	"cmp"
	"context"
	"errors"
	"io"
	"math"
	"slices"
	"sync"

	"github.com/zeebo/xxh3"

	"github.com/logtriage/logtriage/ingest/internal/decode"
)

// minCopy is the least text that two logs do not have in common by chance.
const minCopy = 1 << 10

// A prefix is the first so many bytes of a text.
type prefix struct {
	size int64
	hash xxh3.Uint128
}

// findCopies marks each log whose whole text is the start of another's. It reads
// further only in logs that start alike, each at most twice however many they are.
func findCopies(ctx context.Context, logs []*log) {
	logs = slices.DeleteFunc(slices.Clone(logs), func(l *log) bool { return l.start == nil || l.start.short && l.start.size < minCopy })
	firsts, heads := map[xxh3.Uint128]int{}, map[xxh3.Uint128]int{}
	for _, l := range logs {
		firsts[l.start.first]++
		heads[l.start.more]++
	}
	logs = slices.DeleteFunc(logs, func(l *log) bool { return firsts[l.start.first] == 1 })

	unsized := slices.DeleteFunc(slices.Clone(logs), func(l *log) bool { return l.start.size >= 0 || heads[l.start.more] == 1 })
	eachLog(unsized, func(_ int, l *log) {
		l.readText(ctx, func(text *decode.Reader) { l.start.size, _ = io.Copy(io.Discard, text) })
	})

	// A short log may be a copy of any that shares its first bytes, and a long one only of one that shares its head.
	c := &comparison{holders: map[prefix]*log{}, wholes: map[*log]prefix{}}
	short, long := map[xxh3.Uint128][]int64{}, map[xxh3.Uint128][]int64{}
	for _, l := range logs {
		if s := l.start; s.short {
			short[s.first], c.holders[prefix{s.size, s.more}] = append(short[s.first], s.size), nil
		} else if heads[s.more] > 1 {
			long[s.more] = append(long[s.more], s.size)
		}
	}
	for _, sizes := range []map[xxh3.Uint128][]int64{short, long} {
		for key := range sizes {
			slices.Sort(sizes[key])
			if n := len(sizes[key]); n > 1 && sizes[key][0] >= decode.HeadSize {
				sizes[key] = sizes[key][:n-1] // the longest is no copy, unless of one as long
			}
			sizes[key] = slices.Compact(sizes[key])
		}
	}
	logs = slices.DeleteFunc(logs, func(l *log) bool { return len(short[l.start.first])+len(long[l.start.more]) == 0 })
	eachLog(logs, func(_ int, l *log) {
		l.readText(ctx, func(text *decode.Reader) { c.read(l, text, slices.Concat(short[l.start.first], long[l.start.more])) })
	})
	for l, whole := range c.wholes {
		if holder := c.holders[whole]; holder != l {
			l.copyOf = holder
		}
	}
}

// A comparison notes which logs start with which texts.
type comparison struct {
	mu      sync.Mutex
	holders map[prefix]*log // the best log that starts so
	wholes  map[*log]prefix
}

// read hashes l's text up to each of sizes.
func (c *comparison) read(l *log, text *decode.Reader, sizes []int64) {
	hash, done := xxh3.New(), int64(0)
	for _, size := range sizes {
		for done < size {
			block, _ := text.Peek(int(min(size-done, decode.HeadSize)))
			if len(block) == 0 {
				return
			}
			_, _ = hash.Write(block)
			_, _ = text.Discard(len(block)) // cannot fail: the block is buffered
			done += int64(len(block))
		}
		// A file that is still being compressed is a copy as far as it goes.
		_, err := text.Peek(1)
		c.note(l, prefix{size, hash.Sum128()}, errors.Is(err, io.EOF) || errors.Is(err, decode.ErrCutOff))
	}
}

func (c *comparison) note(l *log, p prefix, whole bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if holder, wanted := c.holders[p]; (wanted || p.size >= decode.HeadSize) && (holder == nil || l.compare(holder) < 0) {
		c.holders[p] = l
	}
	if whole {
		c.wholes[l] = p
	}
}

// compare puts first the log to keep: the longer, else the one that is not compressed, else that with the plainer name.
func (l *log) compare(m *log) int {
	size := func(l *log) int64 {
		if l.start.size < 0 {
			return math.MaxInt64
		}
		return l.start.size
	}
	packed := func(l *log) int {
		if l.start.verbatim {
			return 0
		}
		return 1
	}
	return cmp.Or(cmp.Compare(size(m), size(l)), packed(l)-packed(m), len(l.Name)-len(m.Name), cmp.Compare(l.Name, m.Name))
}
