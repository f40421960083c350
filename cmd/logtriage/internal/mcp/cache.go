package mcp

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/dgraph-io/ristretto/v2"
	"golang.org/x/sync/singleflight"

	"github.com/logtriage/logtriage/aggregate"
	"github.com/logtriage/logtriage/ingest"
	"github.com/logtriage/logtriage/report/triage"
)

const (
	// maxCacheBytes holds a few scans of the largest size, or dozens of usual ones.
	maxCacheBytes = 256 << 20
	// cacheCounters is ten for each scan that fits, as ristretto advises.
	cacheCounters = 10 * maxCacheBytes / leastScanBytes

	// About what a scan keeps alive, in its tally and its period together.
	leastScanBytes = 1 << 20
	streamBytes    = 1 << 10
	bucketBytes    = 96
	sampleBytes    = 1 << 10
	eventBytes     = 128
)

// A scanCache keeps finished scans, and lets calls share one that is under way.
// Their inputs are regular files, so they hold nothing that needs closing.
type scanCache struct {
	finished *ristretto.Cache[string, *triage.Session]
	group    singleflight.Group

	mu      sync.Mutex
	flights map[string]*flight
}

// A flight is a scan under way. It stops when the last call that waits for it leaves.
type flight struct {
	ctx     context.Context
	stop    context.CancelFunc
	waiting int
}

func newScanCache() (*scanCache, error) {
	finished, err := ristretto.NewCache(&ristretto.Config[string, *triage.Session]{
		NumCounters: cacheCounters, MaxCost: maxCacheBytes, BufferItems: 64,
	})
	return &scanCache{finished: finished, flights: map[string]*flight{}}, err
}

func (c *scanCache) close() { c.finished.Close() }

// get runs a new session, or returns one that has scanned the same files as they are now.
func (c *scanCache) get(ctx context.Context, fresh *triage.Session) (*triage.Session, error) {
	key := scanKey(fresh)
	f := c.join(key)
	defer c.leave(key, f)
	outcome := c.group.DoChan(key, func() (_ any, err error) {
		defer recoverAs(&err)
		// A name, size and time can match those of a file that has been replaced.
		sameFile := func(a, b ingest.FileInfo) bool { return os.SameFile(a.Info, b.Info) }
		if s, ok := c.finished.Get(key); ok && slices.EqualFunc(s.Files(), fresh.Files(), sameFile) {
			return s, nil
		}
		return c.scan(f.ctx, fresh, key)
	})
	select {
	case result := <-outcome:
		s, _ := result.Val.(*triage.Session)
		return s, result.Err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (c *scanCache) join(key string) *flight {
	c.mu.Lock()
	defer c.mu.Unlock()
	f := c.flights[key]
	if f == nil {
		f = &flight{}
		f.ctx, f.stop = context.WithCancel(context.Background())
		c.flights[key] = f
	}
	f.waiting++
	return f
}

func (c *scanCache) leave(key string, f *flight) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if f.waiting--; f.waiting == 0 {
		f.stop()
		delete(c.flights, key)
		c.group.Forget(key) // a later call must not join a scan that is stopping
	}
}

func (c *scanCache) scan(ctx context.Context, s *triage.Session, key string) (*triage.Session, error) {
	if err := s.Run(ctx); err != nil || ctx.Err() != nil {
		return nil, cmp.Or(err, ctx.Err())
	}
	// What could not be read may be readable next time, with nothing in the key changed.
	if f := s.Findings(); len(s.Problems()) == 0 {
		c.finished.Set(key, s, leastScanBytes+footprint(f.Period)+footprint(f.Baseline))
		c.finished.Wait()
	}
	return s, nil
}

// scanKey names the settings that can change a result, and the state of each file.
func scanKey(s *triage.Session) string {
	var text strings.Builder
	fmt.Fprintf(&text, "%q %q", s.Inputs(), s.Flags())
	for _, f := range s.Files() {
		fmt.Fprintf(&text, " %q %d %d", f.Name, f.Info.Size(), f.Info.ModTime().UnixNano())
	}
	return text.String()
}

// footprint estimates the bytes behind a period, which may be nil.
func footprint(p *aggregate.Period) (bytes int64) {
	if p == nil {
		return 0
	}
	for _, s := range p.Signatures {
		for _, stream := range s.Streams {
			bytes += int64(streamBytes + len(stream.Series.Buckets)*bucketBytes + len(stream.Samples)*sampleBytes)
		}
	}
	for _, trace := range slices.Concat(p.Traces, p.Failures) {
		bytes += int64((1 + len(trace.Events)) * eventBytes)
	}
	if p.By != nil {
		bytes += int64(len(p.By.Values) * eventBytes)
	}
	return bytes
}
