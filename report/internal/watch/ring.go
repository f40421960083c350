package watch

import (
	"bytes"
	"slices"

	"github.com/logtriage/logtriage/aggregate"
	"github.com/logtriage/logtriage/ingest"
)

// mostEpochs bounds the memory: a window's own, the one being filled, and one for the calm before a long incident.
const mostEpochs = aggregate.Epochs + 2

// A ring holds the window as epochs of the log's time, which expire whole. Times are Unix seconds.
type ring struct {
	opts           aggregate.Options
	window, length int64    // of all epochs together, and of one
	epochs         []*epoch // in order
	now            int64    // ingest.NoTime until a record has a time
	held           bool     // nothing expires
	last           *epoch   // that of the last record
}

// An epoch counts the records from from up to to, and those out of place that came meanwhile.
type epoch struct {
	*aggregate.Epoch
	from, to     int64
	lines, bytes int64
}

func newRing(opts aggregate.Options, window int64) *ring {
	return &ring{opts: opts, window: window, length: max((window+aggregate.Epochs-1)/aggregate.Epochs, 1), now: ingest.NoTime}
}

// remembers reports whether a second is late enough for the window.
func (g *ring) remembers(second int64) bool {
	return g.now == ingest.NoTime || second >= g.now-g.window || len(g.epochs) > 0 && second >= g.epochs[0].from
}

// add counts r in the epoch of a second that the ring remembers and has reached.
func (g *ring) add(r *ingest.Record, kept bool, second int64) {
	e := g.last
	if e == nil || second < e.from || second >= e.to {
		e = g.epochAt(second)
		g.last = e
	}
	e.Add(r, kept)
	e.lines += int64(bytes.Count(r.Raw, []byte{'\n'})) + 1
	e.bytes += int64(len(r.Raw)) + 1
}

func (g *ring) epochAt(second int64) *epoch {
	i := slices.IndexFunc(g.epochs, func(e *epoch) bool { return second < e.to })
	if i < 0 {
		i = len(g.epochs)
	} else if second >= g.epochs[i].from {
		return g.epochs[i]
	}
	e := &epoch{Epoch: aggregate.NewEpoch(g.opts), from: second, to: second + 1}
	if second != ingest.NoTime {
		e.from = floor(second, g.length)
		e.to = e.from + g.length
	}
	if i > 0 {
		e.from = max(e.from, g.epochs[i-1].to)
	}
	g.epochs = slices.Insert(g.epochs, i, e)
	return e
}

// advance moves the present on to now, if that is later.
func (g *ring) advance(now int64) {
	if now <= g.now {
		return
	}
	if g.now == ingest.NoTime && len(g.epochs) > 0 { // records without a time expire with the first that has one
		g.epochs[0].from = floor(now, g.length)
		g.epochs[0].to = g.epochs[0].from + g.length
	}
	g.now = now
	for !g.held && len(g.epochs) > 0 && g.epochs[0].to <= now-g.window {
		g.epochs, g.last = slices.Delete(g.epochs, 0, 1), nil
	}
	for len(g.epochs) > mostEpochs {
		first, next := g.epochs[0], g.epochs[1]
		first.Absorb(next.Epoch)
		first.to, first.lines, first.bytes = next.to, first.lines+next.lines, first.bytes+next.bytes
		g.epochs, g.last = slices.Delete(g.epochs, 1, 2), nil
	}
}

// split ends the present epoch early, so that what comes next has samples of its own.
func (g *ring) split() {
	if n := len(g.epochs); n > 0 && g.epochs[n-1].from < g.now {
		g.epochs[n-1].to = min(g.epochs[n-1].to, g.now)
	}
}

// tally adds up the epochs from a second on, or all with ingest.NoTime. It is valid until the next add.
func (g *ring) tally(since int64, stats ingest.Stats) *aggregate.Tally {
	var epochs []*aggregate.Epoch
	for _, e := range g.epochs {
		if e.to > since {
			epochs, stats.Lines, stats.Bytes = append(epochs, e.Epoch), stats.Lines+e.lines, stats.Bytes+e.bytes
		}
	}
	if len(epochs) == 0 {
		epochs = append(epochs, aggregate.NewEpoch(g.opts))
	}
	return aggregate.Window(epochs, since, stats)
}

// floor rounds n down to a multiple of step.
func floor(n, step int64) int64 { return n - (n%step+step)%step }

func secondOf(nanoseconds int64) int64 {
	if nanoseconds == ingest.NoTime {
		return ingest.NoTime
	}
	return nanoseconds / 1e9
}
