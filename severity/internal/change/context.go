package change

import (
	"cmp"
	"maps"
	"slices"

	"github.com/logtriage/logtriage/aggregate"
	"github.com/logtriage/logtriage/ingest"
	"github.com/logtriage/logtriage/severity/internal/lexicon"
	"github.com/logtriage/logtriage/severity/internal/onset"
)

const (
	// remarkSeconds is how near to a change a line must first appear to be about it.
	remarkSeconds = 5
	// mostRemarks keeps a banner from filling a chain.
	mostRemarks = 2
)

// LastWords returns the routine line that comes just before nearly each of a change's records, and seldom otherwise, or "".
func LastWords(c *Change) string {
	const leastShare = 0.8
	if c.Part.Log == nil || len(c.samples) < loopStarts || len(c.samples) > mostRead {
		return ""
	}
	before, all := map[string]float64{}, map[string]float64{}
	for _, stream := range c.Part.Log.Streams {
		for i := 0; i < len(stream.Samples) && stream.Signature.Level < ingest.Error && stream.Samples[0].Status == 0; i++ {
			x := &stream.Samples[i]
			if all[x.Message] += x.Weight; slices.ContainsFunc(c.samples, func(s *aggregate.Sample) bool {
				return s.Instance == x.Instance && x.Time <= s.Time && s.Time-x.Time <= 1e9
			}) {
				before[x.Message]++
			}
		}
	}
	for _, line := range slices.Sorted(maps.Keys(before)) {
		if words := lexicon.Words(line); before[line] >= leastShare*max(all[line], c.Count) && lexicon.ActOf(words, c.Part.Name) == "" && lexicon.SymptomOf(words) != lexicon.Crash {
			return line
		}
	}
	return ""
}

// Context returns up to most lines that lead's part first wrote as lead began, and that shown lacks.
// No table has to know their words: a rare line at any level may be the explanation.
func (l *Log) Context(lead *Change, shown []*Change, most int) []*Change {
	if lead.Part.Log == nil || lead.Kind == Surge || lead.Kind == Action && lead.Act != lexicon.Other && lead.Act != lexicon.Configured {
		return nil
	}
	var found []*Change
	for _, s := range lead.Part.Log.Streams {
		r, x := l.Map.Reading(s), &s.Samples[0]
		untimed := s.Earliest == ingest.NoTime && lead.Kind == Crash
		fresh := s.Earliest != ingest.NoTime && !lead.Standing && seconds(s.Earliest) >= lead.Earliest-remarkSeconds && seconds(s.Earliest) <= lead.Latest+remarkSeconds
		elsewhere := lead.Instance != "" && x.Instance != lead.Instance || lead.Kind == Silence && (s.Signature.Level < ingest.Warn || seconds(s.Earliest) > lead.Latest)
		if !untimed && !fresh || elsewhere || r.Act == lexicon.Started || x.Status > 0 || s.Signature.Level == ingest.Debug || r.Symptom == lexicon.Abandoned || len(l.Past.streams([]*aggregate.Stream{s})) > 0 ||
			slices.ContainsFunc(shown, func(c *Change) bool { return c.Stream == s || c.Kind == Errors && slices.Contains(c.Streams, s) }) {
			continue
		}
		found = append(found, &Change{
			Kind: Remark, Part: lead.Part, Level: s.Signature.Level, Symptom: r.Symptom, Count: float64(s.Count), Novel: true,
			Span: onset.Span{From: lead.From, To: lead.From + 1}, Began: max(lead.Began-remarkSeconds, seconds(s.Earliest)),
			Streams: []*aggregate.Stream{s}, Stream: s, Example: x, Place: x.Place,
		})
	}
	slices.SortStableFunc(found, func(a, b *Change) int {
		return cmp.Or(cmp.Compare(b.Level, a.Level), cmp.Compare(min(len(b.Symptom), 1), min(len(a.Symptom), 1)), cmp.Compare(b.Count, a.Count), a.Place.Compare(b.Place))
	})
	return found[:max(0, min(len(found), most, mostRemarks))]
}
