package severity

import (
	"cmp"
	"slices"

	"github.com/logtriage/logtriage/ingest"
	"github.com/logtriage/logtriage/severity/internal/incident"
	"github.com/logtriage/logtriage/severity/internal/lexicon"
	"github.com/logtriage/logtriage/severity/internal/rank"
	"github.com/logtriage/logtriage/severity/internal/topology"
)

const (
	// A chain has so many steps of the root, and so many in all.
	mostOwnSteps, mostSteps = 4, 9
	// clearEvidence is more than a warning or two have for being new.
	clearEvidence = 3
)

// chain returns the root's own changes, and then for each other service the one that tells most.
func (t teller) chain(c *rank.Candidate, in *incident.Incident) []Step {
	lead := c.Lead
	harm := map[*Change]float64{}
	for _, h := range in.Harms {
		harm[h.Change] = h.Weight
	}
	own, effects := t.related(c, in, harm)
	informative := func(a, b *Change) int {
		return cmp.Or(cmp.Compare(tells(b, lead), tells(a, lead)), cmp.Compare(harm[b], harm[a]), cmp.Compare(b.Count, a.Count))
	}
	slices.SortStableFunc(own, informative)
	slices.SortStableFunc(effects, informative)
	if len(own) > 1 { // its own failed requests and slowness say nothing that the rest does not
		own = append(own[:1], slices.DeleteFunc(own[1:], func(x *Change) bool { return tells(x, lead) == 0 && len(effects) > 0 })...)
	}
	own = slices.CompactFunc(own, func(a, b *Change) bool { // a supervisor tells of one crash in several ways
		return a.Kind == Crash && b.Kind == Crash && a.Stream != nil && b.Stream != nil && a.Stream.Service == b.Stream.Service && a.Stream.Service != a.Part.Name
	})
	own = own[:min(len(own), mostOwnSteps)]
	around := lead
	if i := slices.IndexFunc(own, func(x *Change) bool { return x.Kind == Crash }); i >= 0 && lead.Kind == Action {
		around = own[i]
	}
	own = append(own, t.log.Context(around, own, mostOwnSteps-len(own))...)
	slices.SortStableFunc(own, func(a, b *Change) int { return cmp.Compare(a.Began, b.Began) })
	seen := map[*topology.Part]bool{}
	effects = slices.DeleteFunc(effects, func(x *Change) (again bool) {
		again, seen[x.Part] = seen[x.Part], true
		return again && (lead.Kind != Unreachable || x != lead.Members[0])
	})
	slices.SortStableFunc(effects, func(a, b *Change) int {
		if lead.Kind == Unreachable && (a == lead.Members[0]) != (b == lead.Members[0]) {
			return cmp.Compare(slices.Index(lead.Members[:1], b), slices.Index(lead.Members[:1], a))
		}
		return cmp.Or(cmp.Compare(t.callers(b.Part), t.callers(a.Part)), cmp.Compare(c.Steps[a]/c.Explains[a], c.Steps[b]/c.Explains[b]))
	})
	var steps []Step
	for _, x := range slices.Concat(own, effects) {
		if len(steps) < mostSteps {
			steps = append(steps, t.step(x))
		}
	}
	return steps
}

// related returns the changes of a candidate's own part that belong to an incident, and those of other parts that it explains.
func (t teller) related(c *rank.Candidate, in *incident.Incident, harm map[*Change]float64) (own, effects []*Change) {
	lead := c.Lead
	for _, x := range t.ranker.Changes() {
		during := x.To >= min(lead.From, in.From) && x.From <= in.To && (x.Standing == lead.Standing || harm[x] > 0 || !x.Standing)
		stray := x.Kind == Errors && x.Level < ingest.Error && x.Symptom == lexicon.None && (x.Evidence < clearEvidence || x.Began < lead.Earliest)
		replaced := x.Kind == Silence && lead.Kind == Action && x.Instance != "" && x.Instance != lead.Instance
		plain := harm[x] > 0 || x.Evidence > 0 && !x.Routine && !stray && !replaced && x.Symptom != lexicon.Abandoned && x.Symptom != lexicon.Missing && x.Kind != Action
		named := slices.ContainsFunc(x.Targets, func(t topology.Target) bool { return blames(t, lead) || t.Unnamed }) && !x.Standing
		switch {
		case x == lead && (x.Kind != Unreachable && x.Members == nil):
			own = append(own, x)
		case x.Kind == Unreachable || x.Members != nil:
		case slices.Contains(lead.Members, x) && lead.Kind != Unreachable:
			own = append(own, x)
		case c.Explains[x] < explainedShare && !slices.Contains(lead.Members, x):
		case !during && !slices.Contains(lead.Members, x):
		case x.Part == lead.Part && plain:
			own = append(own, x)
		case x.Part != lead.Part && (plain && (harm[x] > 0 || x.Kind == Errors && x.Symptom != lexicon.Rejected) || named || slices.Contains(lead.Members, x)):
			effects = append(effects, x)
		}
	}
	return own, effects
}

// callers counts the parts that depend on p. The more there are, the nearer to the root of a failure it stands.
func (t teller) callers(p *topology.Part) (n float64) {
	for _, q := range t.log.Map.Logged() {
		if q != p {
			n += q.Depends(p) - p.Depends(q)
		}
	}
	return n
}

// blames reports whether a target is the part at fault, or one of the parts on a node that is.
func blames(t topology.Target, lead *Change) bool {
	return t.Part == lead.Part || lead.Kind != Unreachable && slices.ContainsFunc(lead.Members, func(m *Change) bool { return m.Part == t.Part })
}

// tells ranks a change by how much its line says of what went wrong.
func tells(c, lead *Change) int {
	switch {
	case c == lead:
		return 6
	case c.Kind == Slow, c.Symptom == lexicon.Failed, c.Symptom == lexicon.Rejected:
		return 0
	case c.Kind == Silence, c.Kind == Surge, c.Symptom == lexicon.None:
		return 1
	case slices.ContainsFunc(c.Targets, func(t topology.Target) bool { return blames(t, lead) }) && c.Symptom != lexicon.Relayed:
		return 5
	case c.Symptom == lexicon.Relayed:
		return 2
	case c.Symptom == lexicon.Failure:
		return 3
	}
	return 4
}
