package watch

import (
	"context"
	"time"

	"github.com/logtriage/logtriage/ingest"
	"github.com/logtriage/logtriage/report/internal/show"
)

// The last of strayParts of the records, if they lie beyond a gap of strayGap seconds, have a wrong clock.
const strayParts, strayGap = 100, 7 * 24 * 3600

// Replay reads finished logs in the order in which they were written, and gives the alerts that following them would have given.
func (w *Watcher) Replay(ctx context.Context, in *ingest.Input) (State, error) {
	next, shown := int64(ingest.NoTime), time.Now()
	stats, err := show.Replay(ctx, in, w.opts.Scan.Read, w.match, func(r *show.Replayed) {
		w.mu.Lock()
		defer w.mu.Unlock()
		second := secondOf(r.Written)
		if next == ingest.NoTime && second != ingest.NoTime {
			next = floor(second, tick) + tick
		}
		if w.records++; second == ingest.NoTime || second-next > strayGap && w.records > 1 && r.Left*strayParts < w.records {
			w.ring.add(&r.Record, r.Kept, w.ring.now)
			return
		}
		// A gap is lived through for as long as the window remembers what came before it.
		for until := next + w.ring.window; second >= next && ctx.Err() == nil; next += tick {
			if next > until {
				next = floor(second, tick)
			}
			if w.step(next, 0); time.Since(shown) >= pollEvery {
				w.show(next, true, false)
				shown = time.Now()
			}
		}
		w.now = second + 1
		w.ring.advance(second)
		if w.ring.add(&r.Record, r.Kept, second); r.Kept {
			w.pace.count(&r.Record)
		}
	})
	w.mu.Lock()
	defer w.mu.Unlock()
	if stats.Interrupted = ctx.Err() != nil; stats.Interrupted {
		err = nil
	}
	return w.end(stats, err == nil && ctx.Err() == nil), err
}
