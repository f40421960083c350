package main

import (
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
	"github.com/logtriage/logtriage/report"
	"github.com/logtriage/logtriage/report/verify"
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

// A sharedScan is a finished scan, which calls may use side by side. Its inputs
// are regular files, so it holds nothing that needs closing.
type sharedScan struct {
	*triage
	files   []ingest.FileInfo // as they were before the scan, the baseline's included
	reading chan struct{}     // a lock on the Input, which allows one read at a time
	checker *verify.Gate      // made on first use, under that lock
}

// reread runs read with the Input to itself.
func (s *sharedScan) reread(ctx context.Context, read func() error) error {
	select {
	case s.reading <- struct{}{}:
		defer func() { <-s.reading }()
		return read()
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (s *sharedScan) sharedGate(ctx context.Context) (gate *verify.Gate, err error) {
	err = s.reread(ctx, func() (err error) {
		if gate = s.checker; gate == nil {
			gate, err = s.gate(ctx)
		}
		if err == nil && len(gate.Counts().Stats().Problems) == 0 {
			s.checker = gate
		}
		return err
	})
	return gate, err
}

// A scanCache keeps finished scans, and lets calls share one that is under way.
type scanCache struct {
	finished *ristretto.Cache[string, *sharedScan]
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
	finished, err := ristretto.NewCache(&ristretto.Config[string, *sharedScan]{
		NumCounters: cacheCounters, MaxCost: maxCacheBytes, BufferItems: 64,
	})
	return &scanCache{finished: finished, flights: map[string]*flight{}}, err
}

func (c *scanCache) close() { c.finished.Close() }

// get returns the scan of j's files as they are now.
func (c *scanCache) get(ctx context.Context, j *job) (*sharedScan, error) {
	key, files := scanKey(j)
	f := c.join(key)
	defer c.leave(key, f)
	outcome := c.group.DoChan(key, func() (_ any, err error) {
		defer recoverAs(&err)
		// A name, size and time can match those of a file that has been replaced.
		sameFile := func(a, b ingest.FileInfo) bool { return os.SameFile(a.Info, b.Info) }
		if s, ok := c.finished.Get(key); ok && slices.EqualFunc(s.files, files, sameFile) {
			return s, nil
		}
		return c.scan(f.ctx, j, key, files)
	})
	select {
	case result := <-outcome:
		s, _ := result.Val.(*sharedScan)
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

func (c *scanCache) scan(ctx context.Context, j *job, key string, files []ingest.FileInfo) (*sharedScan, error) {
	t, err := j.scan(ctx)
	if err != nil {
		return nil, err
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	s := &sharedScan{triage: t, files: files, reading: make(chan struct{}, 1)}
	f := t.assess()
	// What could not be read may be readable next time, with nothing in the key changed.
	if len(t.problems()) == 0 {
		c.finished.Set(key, s, leastScanBytes+footprint(f.Period)+footprint(f.Baseline))
		c.finished.Wait()
	}
	return s, nil
}

// scanKey names the options that can change a result, and the state of each file.
func scanKey(j *job) (key string, files []ingest.FileInfo) {
	var text strings.Builder
	fmt.Fprintf(&text, "%q %q", j.inputs, report.FlagsOf(j.opts, j.baselines))
	files = slices.Concat(ingest.Open(j.inputs, j.open).Files(), ingest.Open(j.baselines, j.open).Files())
	for _, f := range files {
		fmt.Fprintf(&text, " %q %d %d", f.Name, f.Info.Size(), f.Info.ModTime().UnixNano())
	}
	return text.String(), files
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
