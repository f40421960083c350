package ingest

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/logtriage/logtriage/ingest/internal/decode"
	"github.com/logtriage/logtriage/ingest/redact"
	"github.com/logtriage/logtriage/ingest/source"
	"github.com/logtriage/logtriage/ingest/source/archive"
)

const (
	// maxDepth allows for a bundle of each site's archive of each host's archive.
	maxDepth = 3
	// maxInner is how much more than its own size the archives inside an archive may take of TMPDIR.
	maxInner = 2 << 30
	// lookShare is enough of an archive's allowance for the start of a member.
	lookShare = 0.001
)

// headSize is enough of a log's start to tell it from another log.
const headSize = 1 << 10

// A SourceRead identifies a log by its content.
type SourceRead struct {
	Name  string
	Bytes int64  // once decompressed
	Head  uint64 // a hash of its first lines, redacted: those that end within 1 KiB
}

func (s SourceRead) compare(t SourceRead) int {
	return cmp.Or(cmp.Compare(s.Name, t.Name), cmp.Compare(s.Bytes, t.Bytes), cmp.Compare(s.Head, t.Head))
}

// hashHead returns a SourceRead's Head, given the start of its text.
func hashHead(text []byte) uint64 {
	if lines := wholeLines(text[:min(len(text), headSize)]); len(lines) > 0 {
		text = lines
	} else {
		text, _, _ = bytes.Cut(text, []byte{'\n'})
	}
	clean, _ := redact.Text(string(text))
	return xxh3.HashString(clean[:min(len(clean), headSize)])
}

// Sources returns what Stats.Sources will hold, as far as the start of each file
// tells: Bytes is negative for a long one that is compressed, and pipes are left out.
func (in *Input) Sources(ctx context.Context) []SourceRead {
	in.survey(ctx)
	var all []SourceRead
	for _, l := range in.logs {
		if l.start != nil && l.copyOf == nil {
			all = append(all, SourceRead{l.Name, l.start.bytes, l.start.head})
		}
	}
	slices.SortFunc(all, SourceRead.compare)
	return all
}

// survey lists the streams and looks once at the start of each that is repeatable.
// It puts an archive's files in its place, finds the copies, and names the writers.
func (in *Input) survey(ctx context.Context) {
	if in.surveyed {
		return
	}
	var logs []*log
	listedBy := map[string]int{} // a stream that two sources list is read once
	for i, s := range in.sources {
		for _, stream := range s.Streams(ctx) {
			if by, listed := listedBy[stream.Name]; !listed || by == i {
				logs, listedBy[stream.Name] = append(logs, &log{Stream: stream}), i
			}
		}
	}
	found := make([][]*log, len(logs))
	eachLog(logs, func(i int, l *log) { found[i] = in.look(ctx, l) })
	in.logs = slices.Concat(found...)
	findCopies(ctx, in.logs)
	nameWriters(in.logs, nil)
	in.surveyed = ctx.Err() == nil
}

// look returns l, or the files in it.
func (in *Input) look(ctx context.Context, l *log) []*log {
	if !l.Repeatable {
		return []*log{l}
	}
	raw, err := l.Open(ctx)
	if err != nil {
		return []*log{failed(l.Name, err)}
	}
	size := l.Size
	if disk, ok := raw.(source.Disk); ok {
		_, size = disk.File()
	}
	l.start, err = startOf(raw, size, decode.Share{})
	_ = raw.Close() // the read proper reports a change
	if errors.Is(err, errArchive) {
		return in.unpack(ctx, l.Stream)
	}
	return []*log{l.checked()}
}

// checked refuses a path that leads on through a file that is no archive.
func (l *log) checked() *log {
	if only := l.Members.Only; len(only) > 0 {
		return failed(l.Name+"/"+only[0], fmt.Errorf("%s is neither a directory nor an archive", l.Name))
	}
	return l
}

// A start is what the start of a log tells.
type start struct {
	bytes    int64 // for its SourceRead
	head     uint64
	verbatim bool

	// These are of the text as it stands, secrets and all, so they never leave memory.
	size        int64 // negative if unknown
	short       bool  // the text ends within its head
	first, more xxh3.Uint128
}

func startOf(raw io.Reader, size int64, share decode.Share) (*start, error) {
	text := share.Open(raw)
	defer text.Close() //nolint:errcheck // cannot fail
	hole, err := asText(text)
	if err != nil {
		return nil, err
	}
	head := text.Head()
	s := &start{bytes: -1, size: -1, head: hashHead(head), verbatim: text.Verbatim(), short: len(head) < decode.HeadSize,
		first: xxh3.Hash128(head[:min(len(head), minCopy)]), more: xxh3.Hash128(head)}
	if s.short {
		s.bytes, s.size = text.Produced(), int64(len(head))
	} else if s.verbatim && size >= 0 {
		s.bytes, s.size = size, size-hole
	}
	return s, nil
}

// An unpacking finds the logs in one archive and in those inside it.
type unpacking struct {
	spools *spools
	size   int64 // of the outermost
	room   int64 // left for spools
}

// unpack returns the logs in an archive that is on a disk.
func (in *Input) unpack(ctx context.Context, s source.Stream) []*log {
	u := &unpacking{&in.spools, s.Size, s.Size + maxInner}
	return u.list(ctx, s, decode.Share{Archive: s.Size, Fraction: 1}, 1)
}

// A content is what a member turned out to be.
type content struct {
	start *start
	inner *spool // an archive, as it was packed
	err   error
}

func (u *unpacking) list(ctx context.Context, outer source.Stream, share decode.Share, depth int) (logs []*log) {
	members, err := archive.List(ctx, outer, share, func(s source.Stream, raw io.Reader) content { return u.look(s, raw, depth) })
	if err != nil {
		logs = append(logs, failed(outer.Name, err))
	}
	total := 1.0
	for _, m := range members {
		total += float64(m.Size)
	}
	for _, m := range members {
		// By size, so that one large log has enough; but no less than an even share, for one that is compressed.
		own := decode.Share{Archive: u.size, Fraction: share.Fraction * max(float64(m.Size)/total, 1/float64(len(members)))}
		switch c := m.Found; {
		case c.err != nil:
			logs = append(logs, failed(m.Name, c.err))
		case c.inner != nil:
			m.Open = c.inner.open
			logs = append(logs, u.list(ctx, m.Stream, own, depth+1)...)
		default:
			logs = append(logs, (&log{Stream: m.Stream, share: own, start: c.start}).checked())
		}
	}
	return logs
}

func (u *unpacking) look(s source.Stream, raw io.Reader, depth int) (c content) {
	recorded := &recorder{r: raw}
	start, err := startOf(recorded, s.Size, decode.Share{Archive: u.size, Fraction: lookShare})
	switch {
	case !errors.Is(err, errArchive):
		c.start = start
	case depth == maxDepth:
		c.err = errors.New("an archive inside too many others, skipped: unpack it first")
	default:
		c.inner = u.spools.create()
		c.err = recorded.keep(c.inner, u.room)
		u.room -= c.inner.size
	}
	return c
}
