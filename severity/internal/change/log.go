package change

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/logtriage/logtriage/aggregate"
	"github.com/logtriage/logtriage/aggregate/parallel"
	"github.com/logtriage/logtriage/ingest"
	"github.com/logtriage/logtriage/severity/internal/focus"
	"github.com/logtriage/logtriage/severity/internal/lexicon"
	"github.com/logtriage/logtriage/severity/internal/onset"
	"github.com/logtriage/logtriage/severity/internal/stat"
	"github.com/logtriage/logtriage/severity/internal/topology"
	"github.com/logtriage/logtriage/severity/internal/traces"
)

const (
	// LeastSeconds is the shortest window in which one-second counts can show a change.
	LeastSeconds = 10
	// mostChanges bounds the work of ranking a flood. The least notable are dropped.
	mostChanges = 300
)

// A Log is a period, made ready for testing.
type Log struct {
	Now    *aggregate.Period
	Map    *topology.Map
	Past   *Past // nil without a baseline
	Fields *focus.Index

	acts        []*Change
	traffic     onset.Traffic
	clusters    traces.Clusters
	retryBursts onset.RetryBursts
	threshold   float64 // the evidence that a change in one stream needs
	strays      float64 // how many errors the log shows only a few times
	rarities    float64 // and how many warnings or other words of failure
}

// NewLog readies now, with before as its baseline unless that is nil or empty.
// The logs are known to be whole up to until, unless that is zero.
func NewLog(now, before *aggregate.Period, until time.Time) *Log {
	l := &Log{Now: now, Map: topology.New(now, until), Fields: focus.NewIndex(now), clusters: traces.NewClusters(now)}
	var streams []*aggregate.Stream
	tested := 0
	for _, sig := range now.Signatures {
		streams = append(streams, sig.Streams...)
		for _, s := range sig.Streams {
			if sig.Level >= ingest.Warn && s.Count >= onset.MinRecords {
				tested++
			}
		}
	}
	l.threshold, l.traffic = stat.Threshold(tested), onset.NewTraffic(streams, l.Map.Span)
	if before != nil && before.Records > 0 {
		l.Past = newPast(now, before, l.Map.Span)
	}
	return l
}

// Shape returns what the sum of some streams did within a window.
func (l *Log) Shape(streams []*aggregate.Stream, series aggregate.Series, window onset.Span) onset.Shape {
	if series = onset.Cut(series, window); window.Seconds() < LeastSeconds || len(series.Buckets) == 0 {
		return onset.Shape{}
	}
	return l.finder(streams, window).Find(series)
}

// finder returns a finder that does not take streams themselves as a measure of traffic.
func (l *Log) finder(streams []*aggregate.Stream, window onset.Span) onset.Finder {
	own := func(s *aggregate.Stream) bool { return slices.Contains(streams, s) }
	return onset.Finder{Window: window, Traffic: l.traffic.Apart(own), Threshold: l.threshold, ClusterSize: l.clusters.OfStream(streams[0])}
}

// Changes runs every detector, and returns what they found in the order in which it began.
func (l *Log) Changes() []*Change {
	all := l.troubles()
	for _, found := range parallel.Map(l.Map.Logged(), func(p *topology.Part) []*Change {
		if l.Map.Span.Seconds() < LeastSeconds {
			return nil
		}
		return slices.Concat(l.silences(p), l.slowdowns(p), l.surges(p), l.climbs(p))
	}) {
		all = append(all, found...)
	}
	l.acts = l.actions()
	all = slices.Concat(l.withoutMirrors(all), l.acts, l.paths(), l.vanished())
	if len(all) > mostChanges {
		slices.SortStableFunc(all, func(a, b *Change) int { return cmp.Compare(b.notability(), a.notability()) })
		all = all[:mostChanges]
	}
	l.describe(all)
	l.mark(all)
	all = append(all, l.nodes(all)...)
	slices.SortStableFunc(all, func(a, b *Change) int { return cmp.Compare(a.Began, b.Began) })
	return all
}

// notability is a rough measure by which the changes of a flood are cut down.
func (c *Change) notability() float64 {
	const plain = 3 // evidence beyond which it is size that matters
	n := min(c.Evidence, plain) + math.Log1p(c.Count)
	if c.Level >= ingest.Error {
		n += plain
	}
	if c.Symptom == lexicon.Crash {
		n += 2 * plain
	}
	return n
}

// mark notes the sampled traces in which each change's errors show.
func (l *Log) mark(changes []*Change) {
	of := map[*aggregate.Stream]bool{}
	for _, c := range changes {
		for _, s := range c.Streams {
			of[s] = of[s] || (c.Kind == Errors || c.Kind == Crash) && !c.Routine
		}
	}
	marks := traces.Of(l.Now, func(e *aggregate.Event) bool { return of[e.Stream] })
	for _, c := range changes {
		if c.Kind != Errors && c.Kind != Crash {
			continue
		}
		c.Marks = traces.Marks{}
		for _, s := range c.Streams {
			for _, m := range marks[s] {
				if c.Holds(m.Time / 1e9) {
					c.Marks.Add(m)
				}
			}
		}
	}
}

func seriesOf(streams []*aggregate.Stream) aggregate.Series {
	series := make([]aggregate.Series, len(streams))
	for i, s := range streams {
		series[i] = s.Series
	}
	return aggregate.Sum(series...)
}

func countOf(streams []*aggregate.Stream) (n float64) {
	for _, s := range streams {
		n += float64(s.Count)
	}
	return n
}
