package show

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/logtriage/logtriage/aggregate"
	"github.com/logtriage/logtriage/ingest"
	"github.com/logtriage/logtriage/severity"
)

// lastWordsSeconds is how much of a part's log is shown before it fell silent.
const lastWordsSeconds = 3

// A stretch is the records of one step of a cause's chain.
type stretch struct {
	service, instance string              // instance is "" for all of them
	streams           []*aggregate.Stream // nil for all that the service wrote
	from, to          int64               // Unix seconds; to is not included
	evidence          ingest.Place
}

// chainOf returns the stretches of the cause whose id starts with prefix.
func chainOf(f *severity.Findings, prefix string) ([]stretch, error) {
	if len(prefix) < minIDPrefix {
		return nil, fmt.Errorf("the cause id %q is too short: give at least %d of its digits", prefix, minIDPrefix)
	}
	var ids []string
	for _, c := range f.Causes {
		if ids = append(ids, c.ID); !strings.HasPrefix(c.ID, strings.ToLower(prefix)) {
			continue
		}
		var chain []stretch
		for _, step := range c.Chain {
			chain = append(chain, stretchOf(step))
		}
		return chain, nil
	}
	known := "these logs show no cause"
	if ids != nil {
		known = "these logs have " + strings.Join(ids, ", ")
	}
	return nil, fmt.Errorf("no cause has the id %q, and %s: give the same inputs and flags as the scan that printed it", prefix, known)
}

func stretchOf(step severity.Step) stretch {
	s := stretch{service: step.Service, streams: append([]*aggregate.Stream{}, step.Streams...), from: step.From, to: step.To, evidence: step.Evidence}
	if step.Kind == severity.Silence {
		s.instance, s.streams, s.from = step.Instance, nil, step.From-lastWordsSeconds
	} else if step.Unordered { // its span is in the other logs' time
		s.from, s.to = math.MinInt64, math.MaxInt64
	}
	return s
}

// inChain reports whether r is one of the records of the query's cause.
func (s *selector) inChain(r *ingest.Record) bool {
	var signature *aggregate.Signature
	for _, step := range s.chain {
		switch second := r.Time / 1e9; {
		case r.Line == step.evidence.Line && r.File == step.evidence.File:
			return true
		case r.Time != ingest.NoTime && (second < step.from || second >= step.to):
		case step.streams == nil:
			if r.Time != ingest.NoTime && aggregate.Name(r.Service) == step.service && (step.instance == "" || aggregate.Name(r.Instance) == step.instance) {
				return true
			}
		case slices.ContainsFunc(step.streams, func(t *aggregate.Stream) bool { return t.Signature.Level == r.Level }):
			if signature == nil {
				signature = s.period.SignatureOf(r)
			}
			if slices.ContainsFunc(step.streams, func(t *aggregate.Stream) bool {
				return t.Signature == signature && t.Service == aggregate.Name(r.Service)
			}) {
				return true
			}
		}
	}
	return false
}
