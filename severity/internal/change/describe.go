package change

import (
	"cmp"
	"maps"
	"slices"

	"github.com/logtriage/logtriage/aggregate"
	"github.com/logtriage/logtriage/aggregate/parallel"
	"github.com/logtriage/logtriage/ingest"
	"github.com/logtriage/logtriage/severity/internal/focus"
	"github.com/logtriage/logtriage/severity/internal/lexicon"
	"github.com/logtriage/logtriage/severity/internal/onset"
	"github.com/logtriage/logtriage/severity/internal/stat"
	"github.com/logtriage/logtriage/severity/internal/topology"
	"github.com/logtriage/logtriage/signature"
)

const (
	// An instance stands out if it is oddRatio times as affected as its siblings, with oddEvidence.
	oddRatio, oddEvidence = 3, 4
	// mostRead is how many samples of a change are read for its peers.
	mostRead = 32
)

// describe says who and what each change touched, from its samples.
func (l *Log) describe(changes []*Change) {
	changes = slices.DeleteFunc(slices.Clone(changes), func(c *Change) bool {
		return c.Kind != Errors && c.Kind != Surge && c.Kind != Slow || len(c.samples) == 0
	})
	for i, typical := range parallel.Map(changes, l.narrow) {
		l.exemplify(changes[i], typical) // one at a time, as it may add parts to the map
	}
}

// narrow finds the values, routes and instance that stand out in a change, and returns the samples that have them.
func (l *Log) narrow(c *Change) focus.Group {
	slices.SortStableFunc(c.samples, func(a, b *aggregate.Sample) int { return cmp.Compare(a.Time, b.Time) })
	if !c.Routine {
		if len(c.others) > 0 {
			c.Focus = focus.OfExcess(c.samples, c.others, c.Expected/c.Count)
		}
		if c.Kind == Errors && (c.Focus == nil || c.Novel) {
			c.Focus = l.Fields.Of(c.Streams, c.samples)
		}
	}
	if in := c.Part.Log.Instances; len(in) == 1 { // where it runs tells nothing if it runs nowhere else
		c.Focus = slices.DeleteFunc(c.Focus, func(f focus.Focus) bool {
			return f.Value == in[0].Node || f.Value == in[0].Name || lexicon.IsOwnAddress(f.Key)
		})
	}
	c.Routes = routesOf(c.samples)
	if c.Kind != Surge && len(c.Routes) > 0 && len(c.Focus) > 0 {
		c.Focus = focus.Beside(c.Focus, ofRoute(c))
	}
	if c.Kind == Errors {
		c.Instance = l.oddInstance(c)
	}
	typical := slices.DeleteFunc(slices.Clone(c.samples), func(s *aggregate.Sample) bool {
		return c.Instance != "" && s.Instance != c.Instance || len(c.Focus) > 0 && !slices.Contains(s.Fields, c.Focus[0].Field) ||
			c.Kind != Errors && len(c.Routes) > 0 && maskRoute(s.Route) != c.Routes[0]
	})
	if len(typical) == 0 {
		return c.samples
	}
	return typical
}

// exemplify takes the example, the symptom and the peers of a change from its typical samples.
func (l *Log) exemplify(c *Change, typical focus.Group) {
	c.cite(typical[0])
	if c.Kind == Errors {
		l.read(c, typical)
	}
	if c.Kind == Slow && c.Part.Role == lexicon.Proxy { // it only waits
		c.Targets = l.Map.Targets(c.Part, &topology.Reading{Sample: c.Example, Symptom: lexicon.Failed, Peers: topology.Read(c.Stream, spread(c.samples)).Peers})
	}
	c.Version = cmp.Or(c.Version, oddVersion(c, typical))
}

// read takes the example of some errors, their symptom and their peers from within the change.
func (l *Log) read(c *Change, typical focus.Group) {
	// The example has the commonest wording at the highest level, whatever its route.
	counts, wordings := map[string]int{}, map[*aggregate.Stream]string{}
	wording := func(s *aggregate.Stream) string {
		if _, known := wordings[s]; !known {
			wordings[s] = withoutRequest(s.Signature.Template)
		}
		return wordings[s]
	}
	var best *aggregate.Stream
	var bestText string
	for i := 0; i < len(typical); i += 1 + len(typical)/mostRead {
		c.cite(typical[i])
		text := wording(c.Stream)
		if counts[text]++; best == nil || cmp.Or(cmp.Compare(c.Stream.Signature.Level, best.Signature.Level), counts[text]-counts[bestText]) > 0 {
			best, bestText = c.Stream, text
		}
	}
	for _, s := range typical {
		if c.cite(s); c.Stream == best || c.Stream.Signature.Level == best.Signature.Level && wording(c.Stream) == bestText {
			break
		}
	}
	r := topology.Read(c.Stream, append([]aggregate.Sample{*c.Example}, spread(typical)[1:]...))
	if c.Symptom = r.Symptom; c.Symptom == lexicon.None && c.Level >= ingest.Error {
		c.Symptom = lexicon.Failure
	}
	if c.Symptom.OfPeer() || c.Symptom.OfStore() || c.Symptom == lexicon.SlowWork || c.Symptom == lexicon.Denied && c.Part.Role != lexicon.Proxy || c.Symptom == lexicon.Failure && (len(r.Peers) > 0 || r.Store() != nil || c.Level >= ingest.Error && c.Part.Role == lexicon.App) {
		c.Targets = l.Map.Targets(c.Part, r)
	}
	if c.Part.Log != nil {
		during := activityOf(c.Part, c.Instance).Between(c.From, c.To)
		c.Total = float64(cmp.Or(during.Requests, during.Count))
	}
	if c.Symptom == lexicon.Crash || c.Level == ingest.Fatal && (c.Part.Role != lexicon.Store || c.Symptom == lexicon.Exhausted) && l.dies(c) || l.endsLogs(c) || l.endsRuns(c) {
		l.crash(c, r)
	}
}

// spread returns a few of samples, from first to last.
func spread(samples focus.Group) (few []aggregate.Sample) {
	for i := 0; i < len(samples); i += 1 + len(samples)/mostRead {
		few = append(few, *samples[i])
	}
	return few
}

func activityOf(p *topology.Part, instance string) aggregate.Activity {
	if i := slices.IndexFunc(p.Log.Instances, func(in *aggregate.Instance) bool { return in.Name == instance }); i >= 0 && instance != "" {
		return p.Log.Instances[i].Activity
	}
	return p.Log.Activity
}

func maskRoute(route string) string { return string(signature.Mask(nil, []byte(route))) }

// ofRoute returns the sampled requests of a change's commonest route that came before it.
func ofRoute(c *Change) (usual focus.Group) {
	for _, s := range c.Part.Log.Streams {
		if first := &s.Samples[0]; first.Route != "" && maskRoute(first.Route) == c.Routes[0] {
			before, _ := focus.Split([]*aggregate.Stream{s}, onset.Span{From: c.Part.Coverage.From, To: c.From})
			usual = append(usual, before...)
		}
	}
	return usual
}

// routesOf returns the masked routes of samples, the most frequent first, without the rare ones.
func routesOf(samples focus.Group) []string {
	const leastShare = 0.02
	weights, total := map[string]float64{}, 0.0
	for _, s := range samples {
		if total += s.Weight; s.Route != "" {
			weights[maskRoute(s.Route)] += s.Weight
		}
	}
	maps.DeleteFunc(weights, func(_ string, w float64) bool { return w < leastShare*total })
	return slices.SortedFunc(maps.Keys(weights), func(a, b string) int { return cmp.Or(cmp.Compare(weights[b], weights[a]), cmp.Compare(a, b)) })
}

// oddInstance returns the instance that holds a change's errors while its siblings work.
func (l *Log) oddInstance(c *Change) string {
	threshold := float64(oddEvidence)
	if c.Routine { // there are many such, and nothing else singles this one out
		threshold = l.threshold
	}
	hits := map[string]float64{}
	for _, s := range c.samples {
		hits[s.Instance] += c.Count / float64(len(c.samples))
	}
	scale := min(1, float64(c.samples.Occasions())/c.Count)
	return oddOne(c.Part, threshold, func(in *aggregate.Instance) stat.Share {
		all := in.Activity.Between(c.From, c.To)
		return stat.Share{Hits: scale * hits[in.Name], Tries: scale * max(float64(all.Count), hits[in.Name])}
	})
}

// oddOne returns the one instance of p whose share stands out, or "".
func oddOne(p *topology.Part, threshold float64, shareOf func(*aggregate.Instance) stat.Share) string {
	var all, worst stat.Share
	var name string
	for _, in := range p.Log.Instances {
		s := shareOf(in)
		if all = all.Plus(s); s.Hits > worst.Hits {
			worst, name = s, in.Name
		}
	}
	if rest := all.Minus(worst); name != p.Name && worst.Hits > rest.Hits && worst.Rate() >= oddRatio*rest.Rate() && worst.Above(rest) >= threshold {
		return name
	}
	return ""
}

// oddVersion returns the version that all of samples have, if the part has run another.
func oddVersion(c *Change, samples focus.Group) string {
	version := samples[0].Version
	if c.Part.Log == nil || slices.ContainsFunc(samples, func(s *aggregate.Sample) bool { return s.Version != version }) {
		return ""
	}
	for _, in := range c.Part.Log.Instances {
		if slices.ContainsFunc(in.Versions, func(v aggregate.Version) bool { return v.Name != version }) {
			return version
		}
	}
	return ""
}

// Works reports whether a part is seen to do its usual work all through a change in another.
func (l *Log) Works(t topology.Target, c *Change) bool {
	if t.Log == nil || c.Kind == Slow || c.Symptom == lexicon.Timeout { // one that is slow goes on working
		return false
	}
	a := activityOf(t.Part, t.Instance)
	late, before := a.Between((c.From+c.To)/2, c.To), a.Between(t.Coverage.From, c.From)
	usual := float64(before.Count-before.Errors) / float64(max(c.From-t.Coverage.From, 1))
	good := float64(late.Count - late.Errors)
	return t.Role != lexicon.Store && good >= max(LeastOccasions, c.Occasions/4, usual*float64(c.Seconds())/4) && 10*late.Errors < late.Count
}
