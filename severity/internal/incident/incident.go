package incident

import (
	"cmp"
	"math"
	"slices"

	"github.com/logtriage/logtriage/aggregate"
	"github.com/logtriage/logtriage/severity/internal/change"
	"github.com/logtriage/logtriage/severity/internal/lexicon"
	"github.com/logtriage/logtriage/severity/internal/onset"
	"github.com/logtriage/logtriage/severity/internal/topology"
)

const (
	// Harm belongs to one incident across a pause of a twentieth of the log, within these many seconds.
	pauseParts, leastPause, longestPause = 20, 30, 15 * 60
	// firstWeight favours the first of several incidents, which may have led to the others.
	firstWeight = 2
)

// An Incident is harm that hangs together in time.
type Incident struct {
	onset.Span
	Standing, Ongoing bool
	Harms             []Harm // in the order in which they began
	weight            float64
}

// A Harm is a change that hurt, and how much.
type Harm struct {
	*change.Change
	Weight float64
}

// Find returns the incidents among changes, which are in order, the worst first.
func Find(changes []*change.Change, window onset.Span) []*Incident {
	pause := min(max(window.Seconds()/pauseParts, leastPause), longestPause)
	var all []*Incident
	for _, c := range changes {
		weight := harm(c, changes, window)
		if weight == 0 {
			continue
		}
		// A part whose log begins with its crash may have been crashing before.
		earlier := c.Kind == change.Crash && len(all) > 0 && all[len(all)-1].To > window.From && c.Part.UnseenAt(all[len(all)-1].To)
		if n := len(all); n == 0 || c.From > all[n-1].To+pause && !earlier && !all[n-1].comesBack(c, pause) {
			all = append(all, &Incident{})
		}
		in := all[len(all)-1]
		in.Harms, in.To = append(in.Harms, Harm{c, weight}), max(in.To, c.To)
	}
	for _, in := range all {
		in.weigh()
		in.settle(in.Harms)
	}
	if len(all) > 1 && all[0].Harms[0].Occasions >= 2*change.LeastOccasions {
		all[0].weight *= firstWeight
	}
	slices.SortStableFunc(all, func(a, b *Incident) int { return cmp.Compare(b.weight, a.weight) })
	return all
}

// comesBack reports whether c is one of the incident's errors again, after a few pauses at most.
func (in *Incident) comesBack(c *change.Change, pause int64) bool {
	const mostPauses = 3
	return c.Kind == change.Errors && c.From <= in.To+mostPauses*pause && slices.ContainsFunc(in.Harms, func(h Harm) bool { return slices.Equal(h.Streams, c.Streams) })
}

// weigh adds up the harm. One symptom of one part counts once, in however many wordings it comes, and slowness once on however many layers.
func (in *Incident) weigh() {
	type key struct {
		part    *topology.Part
		kind    change.Kind
		symptom lexicon.Symptom
	}
	keyOf := func(h Harm) key {
		if h.Kind == change.Slow {
			return key{kind: h.Kind}
		}
		return key{h.Part, h.Kind, h.Symptom}
	}
	sums, most := map[key]float64{}, map[key]float64{}
	for _, h := range in.Harms {
		k := keyOf(h)
		sums[k], most[k] = sums[k]+h.Weight, max(most[k], h.Weight)
	}
	for i, h := range in.Harms {
		k := keyOf(h)
		in.Harms[i].Weight *= (most[k] + math.Log(sums[k]/most[k])) / sums[k]
		in.weight += in.Harms[i].Weight
	}
}

// Narrow makes the incident's start, end and state those of the harms that keep accepts, if there are any.
func (in *Incident) Narrow(keep func(Harm) bool) {
	if kept := slices.DeleteFunc(slices.Clone(in.Harms), func(h Harm) bool { return !keep(h) }); len(kept) > 0 {
		in.settle(kept)
	}
}

func (in *Incident) settle(harms []Harm) {
	if ordered := slices.DeleteFunc(slices.Clone(harms), func(h Harm) bool { return h.Unordered }); len(ordered) > 0 {
		harms = ordered
	}
	in.Span, in.Standing, in.Ongoing = onset.Span{From: harms[0].From, To: harms[0].From}, harms[0].Standing, false
	var logEnd int64
	for _, h := range harms {
		logEnd = max(logEnd, h.Part.Coverage.To)
	}
	// Errors go on or end together: one that is sparse does not outlast the rest.
	var series []aggregate.Series
	var end int64
	for _, h := range harms {
		in.From = min(in.From, h.From)
		ongoing := h.Ongoing && max(h.Part.Coverage.To, h.To)+settleSeconds >= logEnd // else another log knows better
		if b := h.Series.Buckets; len(b) > 0 {
			in.To = max(in.To, b[len(b)-1].Last+1)
			if series = append(series, h.Series); ongoing {
				end = cmp.Or(min(end, h.Part.Coverage.To), h.Part.Coverage.To)
			}
		} else {
			in.To, in.Ongoing = max(in.To, h.To), in.Ongoing || ongoing
		}
	}
	in.Ongoing = in.Ongoing || end != 0 && change.GoesOn(aggregate.Sum(series...), end)
}
