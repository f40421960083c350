package focus

import (
	"slices"
	"strings"
	"sync"

	"github.com/logtriage/logtriage/aggregate"
	"github.com/logtriage/logtriage/ingest"
	"github.com/logtriage/logtriage/ingest/redact"
	"github.com/logtriage/logtriage/severity/internal/lexicon"
	"github.com/logtriage/logtriage/severity/internal/stat"
)

// An Index holds a period's sampled fields by key.
type Index struct {
	period  *aggregate.Period
	columns map[string]*column // built on first use
	build   sync.Once
}

// NewIndex returns an index of p.
func NewIndex(p *aggregate.Period) *Index { return &Index{period: p} }

// A column is the values of one key, stream by stream.
type column struct {
	key   string
	parts []part
	bound func() bool // sync.OnceValue of isBound
}

// A part is the values of one key in one stream's samples.
type part struct {
	stream *aggregate.Stream
	first  string
	mixed  bool // not every value is first
	n      float64
	weight float64
}

func (x *Index) column(key string) *column {
	x.build.Do(func() {
		x.columns = map[string]*column{}
		for _, sig := range x.period.Signatures {
			for _, stream := range sig.Streams {
				x.add(stream)
			}
		}
	})
	return x.columns[key]
}

func (x *Index) add(stream *aggregate.Stream) {
	var recent []*column // by position in the last sample, whose keys the next will most likely have
	for i := range stream.Samples {
		for j, f := range stream.Samples[i].Fields {
			if j == len(recent) {
				recent = append(recent, x.columnFor(f.Key))
			} else if recent[j].key != f.Key {
				recent[j] = x.columnFor(f.Key)
			}
			c := recent[j]
			if len(c.parts) == 0 || c.parts[len(c.parts)-1].stream != stream {
				c.parts = append(c.parts, part{stream: stream, first: f.Value})
			}
			p := &c.parts[len(c.parts)-1]
			p.mixed = p.mixed || f.Value != p.first
			p.n++
			p.weight += stream.Samples[i].Weight
		}
	}
}

func (x *Index) columnFor(key string) *column {
	c := x.columns[key]
	if c == nil {
		c = &column{key: key}
		c.bound = sync.OnceValue(c.isBound)
		x.columns[key] = c
	}
	return c
}

// isBound reports whether each of several services has values of its own, as it has
// hosts and has not tenants. Other services then show nothing of what is usual in one.
func (c *column) isBound() bool {
	const several = 3
	owners, services := map[string]string{}, map[string]bool{}
	for _, p := range c.parts {
		services[p.stream.Service] = true
		for i := range p.stream.Samples {
			for _, f := range p.stream.Samples[i].Fields {
				if f.Key != c.key {
					continue
				}
				if owner, known := owners[f.Value]; known && owner != p.stream.Service {
					return false
				}
				owners[f.Value] = p.stream.Service
			}
		}
	}
	return len(services) >= several
}

// peers returns the parts that a signature's streams are set against: the other
// records of their services or, if those are too few, all other records. It
// returns none if the key merely names the service or the line of code, and
// reports whether it varies among like records.
func (c *column) peers(own []*aggregate.Stream) (parts []part, varies bool) {
	near, all := []part(nil), make([]part, 0, len(c.parts))
	var nearSamples float64
	for _, p := range c.parts {
		if slices.ContainsFunc(own, func(s *aggregate.Stream) bool { return s.Signature == p.stream.Signature }) {
			continue
		}
		if all = append(all, p); slices.ContainsFunc(own, func(s *aggregate.Stream) bool { return s.Service == p.stream.Service }) {
			near, nearSamples = append(near, p), nearSamples+p.n
		}
	}
	varies = slices.ContainsFunc(all, func(p part) bool { return p.mixed })
	switch {
	case nearSamples >= leastPeers && (varies || agreeWithinServices(all)):
		return near, varies
	case varies && !c.bound():
		return all, true
	}
	return nil, false
}

// agreeWithinServices reports whether the streams of each service share one
// value, as they do a version and do not a source line.
func agreeWithinServices(parts []part) bool {
	values := map[string]string{}
	for _, p := range parts {
		if p.mixed {
			continue
		}
		if value, seen := values[p.stream.Service]; seen && value != p.first {
			return false
		}
		values[p.stream.Service] = p.first
	}
	return true
}

// shareOf returns the share of the records in parts that have field, over as many tries as there are samples.
func shareOf(field ingest.Field, parts []part) stat.Share {
	var hits, weight, n float64
	for _, p := range parts {
		weight, n = weight+p.weight, n+p.n
		if !p.mixed {
			if p.first == field.Value {
				hits += p.weight
			}
			continue
		}
		for i := range p.stream.Samples {
			if has(&p.stream.Samples[i], field) {
				hits += p.stream.Samples[i].Weight
			}
		}
	}
	if weight == 0 {
		return stat.Share{}
	}
	return stat.Share{Hits: n * hits / weight, Tries: n}
}

// namesSomebody reports whether a field could say who was hit. Redacted values all look
// alike, and a date or time of day is shared by whatever happens together.
func namesSomebody(f ingest.Field) bool {
	value := f.Value
	digits := func(from, to int) bool { return strings.Trim(value[from:to], "0123456789") == "" }
	date := len(value) >= 10 && value[4] == '-' && value[7] == '-' && digits(0, 4) && digits(5, 7) && digits(8, 10)
	clock := len(value) >= 5 && value[2] == ':' && digits(0, 2) && digits(3, 5) && strings.Count(value, ":") <= 2
	return value != "" && !date && !clock && !strings.Contains(value, redact.Mark) && !lexicon.TellsOutcome(f.Key)
}
