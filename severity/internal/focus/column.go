package focus

import (
	"slices"
	"strings"

	"github.com/logtriage/logtriage/aggregate"
	"github.com/logtriage/logtriage/ingest"
	"github.com/logtriage/logtriage/ingest/redact"
	"github.com/logtriage/logtriage/severity/internal/stat"
)

// An Index holds a period's sampled fields by key.
type Index struct {
	period  *aggregate.Period
	columns map[string]*column // built on first use
}

// NewIndex returns an index of p.
func NewIndex(p *aggregate.Period) *Index { return &Index{period: p} }

// A column is the values of one key, stream by stream.
type column struct {
	parts  []part
	owners map[string]string // by value, a service that has it; nil once two services share a value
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
	if x.columns == nil {
		x.columns = map[string]*column{}
		for _, sig := range x.period.Signatures {
			for _, stream := range sig.Streams {
				x.add(stream)
			}
		}
	}
	return x.columns[key]
}

func (x *Index) add(stream *aggregate.Stream) {
	for i := range stream.Samples {
		for _, f := range stream.Samples[i].Fields {
			c := x.columns[f.Key]
			if c == nil {
				c = &column{owners: map[string]string{}}
				x.columns[f.Key] = c
			}
			if len(c.parts) == 0 || c.parts[len(c.parts)-1].stream != stream {
				c.parts = append(c.parts, part{stream: stream, first: f.Value})
			}
			c.own(f.Value, stream.Service)
			p := &c.parts[len(c.parts)-1]
			p.mixed = p.mixed || f.Value != p.first
			p.n++
			p.weight += stream.Samples[i].Weight
		}
	}
}

func (c *column) own(value, service string) {
	if owner, known := c.owners[value]; known && owner != service {
		c.owners = nil
	} else if !known && c.owners != nil {
		c.owners[value] = service
	}
}

// bound reports whether each of several services has values of its own, as it
// has hosts and has not tenants. Another service then shows nothing of what is usual.
func (c *column) bound(others []part) bool {
	return c.owners != nil && slices.ContainsFunc(others, func(p part) bool { return p.stream.Service != others[0].stream.Service })
}

// peers returns the parts that a signature's streams are set against: the other
// records of their services or, if those are too few, all other records. It
// returns none if the key merely names the service or the line of code, and
// reports whether it varies among like records.
func (c *column) peers(own []*aggregate.Stream) (parts []part, varies bool) {
	var near, all []part
	var nearSamples float64
	for _, p := range c.parts {
		if p.stream.Signature == own[0].Signature {
			continue
		}
		all = append(all, p)
		_, same := slices.BinarySearchFunc(own, p.stream.Service, func(s *aggregate.Stream, name string) int {
			return strings.Compare(s.Service, name)
		})
		if same {
			near, nearSamples = append(near, p), nearSamples+p.n
		}
	}
	varies = oftenMixed(near) || oftenMixed(all)
	switch {
	case nearSamples >= leastPeers && (varies || agreeWithinServices(all)):
		return near, varies
	case varies && !c.bound(all):
		return all, true
	}
	return nil, false
}

// oftenMixed reports whether a key takes several values within a fair share of streams.
func oftenMixed(parts []part) bool {
	mixed, able := 0, 0
	for _, p := range parts {
		if p.n > 1 {
			able++
		}
		if p.mixed {
			mixed++
		}
	}
	return mixed > 0 && 3*mixed >= able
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
			if slices.Contains(p.stream.Samples[i].Fields, field) {
				hits += p.stream.Samples[i].Weight
			}
		}
	}
	if weight == 0 {
		return stat.Share{}
	}
	return stat.Share{Hits: n * hits / weight, Tries: n}
}

// telling reports whether a value could say who was hit. Redacted values all look
// alike, and a date or time of day is shared by whatever happens together.
func telling(value string) bool {
	digits := func(from, to int) bool { return strings.Trim(value[from:to], "0123456789") == "" }
	date := len(value) >= 10 && value[4] == '-' && value[7] == '-' && digits(0, 4) && digits(5, 7) && digits(8, 10)
	clock := len(value) >= 5 && value[2] == ':' && digits(0, 2) && digits(3, 5) && strings.Count(value, ":") <= 2
	return value != "" && !date && !clock && !strings.Contains(value, redact.Mark)
}
