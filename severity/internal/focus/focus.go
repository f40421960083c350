// Package focus finds the field value on which records are concentrated, from
// their samples.
package focus

import (
	"cmp"
	"slices"

	"github.com/logtriage/logtriage/aggregate"
	"github.com/logtriage/logtriage/ingest"
	"github.com/logtriage/logtriage/severity/internal/lexicon"
	"github.com/logtriage/logtriage/severity/internal/onset"
	"github.com/logtriage/logtriage/severity/internal/stat"
)

const (
	// leastLift is how much of the way from the others' share to all a focus must go.
	leastLift = 0.45
	// leastShare is the least that a value may hold of some records and yet hold most of their excess.
	leastShare = 0.15
	// leastPeers is the fewest samples that show what is usual.
	leastPeers = 10
	// usualFields is about how many values are tried for a focus, for the threshold.
	usualFields = 10
)

// A Focus is a value and its shares.
type Focus struct {
	ingest.Field
	Share, OtherShare float64
	Estimated         bool
	Excess            bool // Share is of the excess, and OtherShare of the same records at other times

	evidence float64
	varies   bool // among like records, as a tenant does and a version does not
}

// A Group is some sampled records.
type Group []*aggregate.Sample

// Split returns the samples of streams inside and outside a span.
func Split(streams []*aggregate.Stream, span onset.Span) (in, out Group) {
	for _, s := range streams {
		for i := range s.Samples {
			if sample := &s.Samples[i]; sample.Time != ingest.NoTime && span.Holds(sample.Time/1e9) {
				in = append(in, sample)
			} else {
				out = append(out, sample)
			}
		}
	}
	return in, out
}

// All returns every sample of streams.
func All(streams []*aggregate.Stream) Group {
	_, all := Split(streams, onset.Span{})
	return all
}

// Occasions counts the samples, and those of one trace once: a request that
// logs three times has not failed three times.
func (g Group) Occasions() int {
	n, seen := 0, map[string]bool{}
	for _, s := range g {
		if s.Trace == "" || !seen[s.Trace] {
			n, seen[s.Trace] = n+1, true
		}
	}
	return n
}

// common returns, in order, the fields that a share of the samples may have.
func (g Group) common(share float64) []ingest.Field {
	// A common value shows within the first few of an even spread of samples.
	const looks = 24
	counts := make(map[ingest.Field]int, 4*looks)
	step, looked := max(len(g)/looks, 1), 0
	for i := 0; i < len(g); i += step {
		looked++
		for _, f := range g[i].Fields {
			counts[f]++
		}
	}
	var fields []ingest.Field
	for f, n := range counts {
		if n >= 2 && float64(n) >= share*float64(looked)/3 && namesSomebody(f) {
			fields = append(fields, f)
		}
	}
	slices.SortFunc(fields, func(a, b ingest.Field) int { return cmp.Or(cmp.Compare(a.Key, b.Key), cmp.Compare(a.Value, b.Value)) })
	return fields
}

// has is slices.Contains, but looks at values first: those differ far more often than keys.
func has(s *aggregate.Sample, f ingest.Field) bool {
	for i := range s.Fields {
		if s.Fields[i].Value == f.Value && s.Fields[i].Key == f.Key {
			return true
		}
	}
	return false
}

// shares returns the share of the group that has each of fields. It goes over the samples once, as they lie far apart in memory.
func (g Group) shares(fields ...ingest.Field) []float64 {
	if len(fields) == 0 {
		return nil
	}
	shares, total := make([]float64, len(fields)), 0.0
	for _, sample := range g {
		total += sample.Weight
		for i, f := range fields {
			if has(sample, f) {
				shares[i] += sample.Weight
			}
		}
	}
	for i, hits := range shares {
		shares[i] = stat.Share{Hits: hits, Tries: total}.Rate()
	}
	return shares
}

func (g Group) estimated() bool {
	return slices.ContainsFunc(g, func(s *aggregate.Sample) bool { return s.Weight > 1 })
}

// evidence tests the group's share of a value against a usual share.
func (g Group) evidence(share float64, usual stat.Share) float64 {
	n := float64(g.Occasions())
	return stat.Share{Hits: share * n, Tries: n}.Above(usual) - stat.Threshold(usualFields)
}

func lifted(share, other float64) bool { return other < 1 && share-other >= leastLift*(1-other) }

// best returns the surest few of found, one for each key and value.
func best(found []Focus) []Focus {
	const most = 3
	slices.SortStableFunc(found, func(a, b Focus) int {
		if a.varies != b.varies && a.varies {
			return -1
		} else if a.varies != b.varies {
			return 1
		}
		return cmp.Compare(b.evidence, a.evidence)
	})
	var kept []Focus
	for _, f := range found {
		if f.evidence > 0 && len(kept) < most && !slices.ContainsFunc(kept, func(k Focus) bool { return k.Key == f.Key || k.Value == f.Value }) {
			kept = append(kept, f)
		}
	}
	return kept
}

// Beside drops the values that are as common among like records, as a route's only client is.
func Beside(found []Focus, like Group) []Focus {
	return slices.DeleteFunc(found, func(f Focus) bool { return len(like) >= leastPeers && !lifted(f.Share, like.shares(f.Field)[0]) })
}

// Join returns the surest of two lists.
func Join(a, b []Focus) []Focus { return best(slices.Concat(a, b)) }

// Of returns the values on which some samples of streams are concentrated, against the records of other signatures.
func (x *Index) Of(streams []*aggregate.Stream, g Group) []Focus {
	var found []Focus
	fields := g.common(leastLift)
	for i, share := range g.shares(fields...) {
		f := fields[i]
		if share < leastLift {
			continue
		}
		peers, varies := x.column(f.Key).peers(streams)
		usual := shareOf(f, peers)
		if len(x.column(f.Key).parts) <= len(streams) && share == 1 && lexicon.IsTenant(f.Key) {
			usual, varies = stat.Share{Tries: leastPeers}, true // no other record names one, but a service has several
		}
		if usual.Tries > 0 && lifted(share, usual.Rate()) {
			found = append(found, Focus{f, share, usual.Rate(), slices.ContainsFunc(streams, sampled), false, g.evidence(share, usual), varies})
		}
	}
	return best(found)
}

func sampled(s *aggregate.Stream) bool { return s.Sampled }

// OfExcess returns the values on which what g has beyond the usual records is concentrated. Those explain the given share of it.
func OfExcess(g, usual Group, explained float64) []Focus {
	if len(usual) < leastPeers || explained >= 1 {
		return nil
	}
	var found []Focus
	n := float64(len(usual))
	fields := g.common(max(leastShare, leastLift*(1-explained)))
	shares, others := g.shares(fields...), usual.shares(fields...)
	for i, f := range fields {
		share, other := shares[i], others[i]
		excess := min(1, (share-other*explained)/(1-explained))
		if share < leastShare || !lifted(excess, other) {
			continue
		}
		evidence := g.evidence(share, stat.Share{Hits: other * n, Tries: n})
		found = append(found, Focus{f, excess, other, explained > 0 || g.estimated(), true, evidence, true})
	}
	return best(found)
}

// Crowded returns a span in which one value took a larger share of a stream than
// at other times, by more than the threshold. Ten times the errors on one host of ten
// barely doubles their total, but shows plainly here.
func Crowded(stream *aggregate.Stream, window onset.Span, threshold float64) (span onset.Span, found bool) {
	g, _ := Split([]*aggregate.Stream{stream}, window)
	if len(g) < 4*leastPeers {
		return span, false
	}
	hits := make([]stat.Share, len(g))
	for _, f := range g.common(leastShare) {
		n := 0
		for i, s := range g {
			if hits[i] = stat.Try(has(s, f)); hits[i].Hits > 0 {
				n++
			}
		}
		if float64(n) < leastShare*float64(len(g)) {
			continue
		}
		run := stat.DensestRun(hits, stat.Share{})
		if run.Evidence <= threshold || run.From == 0 {
			continue
		}
		span, found, threshold = onset.Span{From: g[run.From].Time / 1e9, To: g[run.To-1].Time/1e9 + 1}, true, run.Evidence
		// The value may miss a few samples at the end and yet go on.
		const misses = 4
		if float64(len(g)-run.To)*run.In.Rate() < misses {
			span.To = window.To
		}
	}
	return span, found
}
