package ingest

import (
	"bytes"
	"io"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/logtriage/logtriage/ingest/internal/decode"
	"github.com/logtriage/logtriage/ingest/internal/pipe"
	"github.com/logtriage/logtriage/ingest/internal/window"
	"github.com/logtriage/logtriage/ingest/source"
)

const (
	// A log's last line is taken for a whole record after this much quiet. With a file's polling it stays under a second.
	lineWait = 400 * time.Millisecond
	// A record that looks unfinished, such as a stack trace, gets longer for the rest to come.
	traceWait = 3 * time.Second
	// maxWait bounds the delay of lines that keep coming and never surely start a record.
	maxWait = 10 * time.Second
	// arrivalSize is smaller than a file's chunk, as every log that is followed may hold one.
	arrivalSize = 64 << 10
)

// follow reads the followers' streams, each on a goroutine, and passes their chunks to the workers.
func (r *read) follow() error {
	defer close(r.arrivals)
	var group sync.WaitGroup
	named := map[string]*log{} // the last log of each name; guarded by r.mu
	found := func(streams ...source.Stream) {
		r.mu.Lock()
		defer r.mu.Unlock()
		logs := make([]*log, len(streams))
		for i, s := range streams {
			logs[i] = &log{Stream: s}
			named[s.Name] = logs[i]
		}
		// A new log can change the names of the others, as when the first stops being the only one.
		nameWriters(slices.AppendSeq(slices.Clip(logs), maps.Values(named)), r.in.logs)
		for _, l := range logs {
			group.Go(func() { r.followLog(l) })
		}
	}
	for _, follower := range r.in.followers {
		group.Go(func() { follower.Follow(r.ctx, found) })
	}
	group.Wait()
	return nil
}

func (r *read) followLog(l *log) {
	g := &growing{feed: feed{read: r, log: l}}
	g.raw = pipe.Follow(r.ctx, func() (io.ReadCloser, error) { return l.Open(r.ctx) }, g.idle)
	g.text = decode.OpenGrowing(g.raw)
	// What has not begun cannot be told from a log, and what cannot be opened is none.
	if _, g.end = g.text.Peek(1); g.end == nil {
		if _, g.end = g.startText(); g.end == nil {
			g.end = g.run()
		}
	}
	stats := g.close()
	r.mu.Lock()
	defer r.mu.Unlock()
	r.stats.add(stats)
	if len(stats.Problems) > 0 && r.in.warn != nil {
		r.in.warn(stats.Problems[0])
	}
}

// A growing feed cuts a log that is still being written. All records but the last
// go to the workers as soon as the log pauses, and the last once it has been quiet.
type growing struct {
	feed
	held     []byte
	searched int       // no record surely starts in held before the line at this offset
	skipping bool      // the rest of a line that is too long
	came     time.Time // the last bytes
	since    time.Time // the first whole line that is held
}

func (g *growing) run() error {
	block, text := make([]byte, decode.HeadSize), g.framed()
	for {
		n, err := text.Read(block) // may call idle
		g.add(block[:n])
		if err == io.EOF { //nolint:errorlint // as Read returns it
			g.send(len(g.held))
			return err
		} else if err != nil {
			g.send(len(wholeLines(g.held)))
			return err
		}
	}
}

func (g *growing) add(text []byte) {
	g.came = time.Now()
	if g.skipping {
		_, rest, ended := bytes.Cut(text, []byte{'\n'})
		text, g.skipping = rest, !ended
	}
	g.held = append(g.held, text...)
	if len(g.held) >= arrivalSize && bytes.IndexByte(text, '\n') >= 0 {
		g.sendFinished()
	}
	if len(g.held) > g.read.lineLimit {
		if g.send(len(wholeLines(g.held))); len(g.held) > g.read.lineLimit {
			g.held, g.skipping = nil, true
			g.deliver(g.chunk(nil, true))
		}
	}
}

// sendFinished sends the records that another has followed.
func (g *growing) sendFinished() {
	lines := wholeLines(g.held[g.searched:])
	if n := lastRecordStart(lines, false); n > 0 {
		g.send(g.searched + n)
	} else if len(lines) > arrivalSize { // until then, earlier lines may say whose a later one is
		last, _ := lastLine(lines)
		g.searched += last
	}
}

// idle is called when the log has paused, and returns when to call it again.
func (g *growing) idle() time.Duration {
	g.sendFinished()
	lines := wholeLines(g.held)
	if len(lines) == 0 {
		return 0
	}
	if g.since.IsZero() {
		g.since = g.came
	}
	wait := lineWait
	if start, line := lastLine(lines); start > 0 || bytes.HasSuffix(bytes.TrimSpace(line), []byte{':'}) {
		wait = traceWait
	}
	if left := min(wait-time.Since(g.came), maxWait-time.Since(g.since)); left > 0 {
		return left
	}
	g.send(len(lines))
	return 0
}

// send passes on the first n bytes that are held.
func (g *growing) send(n int) {
	if n == 0 {
		return
	}
	g.deliver(g.chunk(window.Padded(arrivalBuffers.get(), g.held[:n]), false))
	rest := g.held[n:]
	if cap(g.held) > 4*arrivalSize {
		g.held = nil
	}
	g.held, g.searched, g.since = append(g.held[:0], rest...), 0, time.Time{}
}

func (g *growing) deliver(c *chunk) {
	g.lines += c.count()
	g.read.arrivals <- c
}

// arrivalBuffers go from the logs that are followed to the workers, and back.
var arrivalBuffers bufferPool

type bufferPool struct{ pool sync.Pool }

func (p *bufferPool) get() []byte {
	if buf, ok := p.pool.Get().(*[]byte); ok {
		return *buf
	}
	return nil
}

func (p *bufferPool) put(buf []byte) {
	if cap(buf) <= window.Large {
		p.pool.Put(&buf)
	}
}
