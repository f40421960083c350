package remote

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"time"
)

const (
	// parallel is how many ranges are fetched at once: enough to hide the delay, and polite to a shared server.
	parallel = 4
	// rangeBytes is what a range should come to. It fits in a pipe with a page to spare.
	rangeBytes = 4 << 20
	// maxGrowth limits how fast ranges widen over a quiet stretch.
	maxGrowth = 4
)

// An Entry is one record of a store.
type Entry struct {
	Time int64  // Unix nanoseconds, by the store's clock
	Line []byte // ends in its only newline
}

// An Emit takes a page, which is valid until it returns, and reports whether more are wanted.
type Emit func(page []Entry, last bool) (more bool)

// A Pager is a store that is asked for ranges of time.
type Pager struct {
	// Fetch emits the entries from one time up to, and not including, another. Both are multiples of Unit.
	Fetch func(ctx context.Context, from, to int64, emit Emit) error
	Unit  time.Duration
	// Sorted says that entries surely come in time order, so that a fetch can be dropped and taken up from a time.
	Sorted bool
}

func (p Pager) floor(t int64) int64 { return t - t%int64(p.Unit) }
func (p Pager) ceil(t int64) int64  { return p.floor(t + int64(p.Unit) - 1) }

// A span is a range of time, and once started, its fetch. No instant is in two
// spans, so the text does not depend on where they are cut.
type span struct {
	from, to int64
	text     *pipe

	// These may be read once text has ended.
	first, reached int64 // times of entries
	rest           int64 // where the fetch stopped
	bytes          int
}

// Copy writes the entries of a period in time order. It asks for all of it, and if that
// turns out to be much, cuts the rest into spans to suit and fetches several at once.
func (p Pager) Copy(ctx context.Context, w io.Writer, since, until time.Time) error {
	whole := &span{from: p.ceil(nanos(since)), to: p.ceil(nanos(until))}
	if whole.from >= whole.to {
		return nil
	}
	spans, width, copied := []*span{whole}, whole.to-whole.from, false
	defer func() {
		for _, s := range spans {
			if s.text != nil {
				_ = s.text.Close() // cannot fail
			}
		}
	}()
	for running := 0; len(spans) > 0; running-- {
		// A span that overflows pushes back those that have started, so they are counted too.
		for i := 0; i < min(len(spans), parallel) && (i == 0 || running < 2*parallel); i++ {
			s := spans[i]
			if s.text != nil {
				continue
			}
			if s.to-s.from > width {
				spans = slices.Insert(spans, i+1, &span{from: s.from + width, to: s.to})
				s.to = s.from + width
			}
			s.text = start(ctx, func(ctx context.Context, w io.Writer) error { return p.fetch(ctx, w, s, s == whole) })
			running++
		}
		s := spans[0]
		n, err := io.Copy(w, s.text)
		if copied = copied || n > 0; err != nil && copied && ctx.Err() == nil {
			return fmt.Errorf("not read from %s on: %w", Stamp(max(s.reached, s.from)), err)
		} else if err != nil {
			return err
		}
		_ = s.text.Close() // cannot fail
		if width = p.ceil(s.fittingWidth(whole.to - whole.from)); s.rest < s.to {
			spans[0] = &span{from: s.rest, to: s.to}
		} else {
			spans = spans[1:]
		}
	}
	return nil
}

// fittingWidth returns how wide a span would be nearly full, if the store goes on as in s.
func (s *span) fittingWidth(limit int64) int64 {
	covered := s.to - s.from
	if s.rest < s.to {
		covered = s.reached - s.first
	}
	scale := min(0.75*rangeBytes/float64(s.bytes+1), maxGrowth)
	return int64(max(1, min(float64(covered)*scale, float64(limit))))
}

func (p Pager) fetch(ctx context.Context, w io.Writer, s *span, whole bool) error {
	out := bufio.NewWriterSize(w, BlockSize)
	s.rest = s.to
	err := p.Fetch(ctx, s.from, s.to, func(page []Entry, last bool) bool {
		if len(page) == 0 {
			return true
		}
		if s.bytes == 0 {
			s.first = page[0].Time
		}
		for _, e := range page {
			s.bytes += len(e.Line)
		}
		s.reached = page[len(page)-1].Time
		switch cut := p.floor(s.reached); {
		case last:
		case !p.Sorted && whole: // the page only served to tell how wide a span should be
			s.rest, page = s.from, nil
		case p.Sorted && s.bytes >= rangeBytes && cut > page[0].Time:
			s.rest, page = cut, page[:slices.IndexFunc(page, func(e Entry) bool { return e.Time >= cut })]
		}
		for _, e := range page {
			_, _ = out.Write(e.Line) // Flush reports it
		}
		return s.rest == s.to
	})
	if flushed := out.Flush(); err == nil {
		return flushed
	}
	return err
}

// nanos is t.UnixNano, held to the years that every store takes.
func nanos(t time.Time) int64 {
	const earliest, latest = 1e8, 8e9 // seconds: Loki reads a shorter number as seconds
	if t.Unix() < earliest || t.Unix() > latest {
		return min(max(t.Unix(), earliest), latest) * int64(time.Second)
	}
	return t.UnixNano()
}

// Stamp writes a time for a message.
func Stamp(t int64) string { return time.Unix(0, t).UTC().Format(time.RFC3339Nano) }

// A Gap remembers that something was passed over, while the reading goes on. It is safe for concurrent use.
type Gap struct {
	mu    sync.Mutex
	first error
}

// Note says what was passed over.
func (g *Gap) Note(err error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.first == nil {
		g.first = err
	}
}

// Or returns err, or else what was noted since the last call.
func (g *Gap) Or(err error) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	if err == nil && g.first != nil {
		err = Skipped{g.first}
	}
	g.first = nil
	return err
}

// Skipped is the error of a read that came to its end, and passed over something on the way.
type Skipped struct{ error }

func (s Skipped) Unwrap() error { return s.error }

func isSkipped(err error) bool {
	_, skipped := errors.AsType[Skipped](err)
	return skipped
}
