// Package rank finds what explains an incident's harm.
//
// Each change either is a root or passes the blame on to changes that explain
// it, in proportion to the odds of each. A part's score is the harm that ends at it.
package rank

import (
	"cmp"
	"math"
	"slices"

	"github.com/logtriage/logtriage/severity/internal/change"
	"github.com/logtriage/logtriage/severity/internal/incident"
	"github.com/logtriage/logtriage/severity/internal/lexicon"
	"github.com/logtriage/logtriage/severity/internal/topology"
)

// mostSteps is more than any chain of causes has.
const mostSteps = 24

// A Candidate is a part that may be at fault.
type Candidate struct {
	Lead  *change.Change // the change at which most of its blame ends
	Share float64        // of the incident's harm
	// Explains gives, for each change, the share of its blame that ends at this part.
	Explains map[*change.Change]float64
	// Steps gives how many links lie between each of those and the part.
	Steps map[*change.Change]float64
}

type ranking struct {
	log     *change.Log
	changes []*change.Change
	root    []float64 // the chance that each is a root
	// lookalikes counts, for each change, those of its kind at other times. Among many, one is near any onset by chance.
	lookalikes map[*change.Change]float64
	alongside  map[*change.Change]float64 // and those of other parts at the same time, which are no likelier than it
	failing    []*change.Change           // those of failed requests
	edges      [][]edge                   // to the changes that explain each
}

type edge struct {
	to     int
	weight float64
}

// A Ranker ranks the causes of any incident among one log's changes.
type Ranker struct{ ranking }

// New weighs how each of changes explains each other.
func New(log *change.Log, changes []*change.Change) *Ranker {
	r := ranking{log: log, changes: slices.Clone(changes)}
	r.survey()
	blamed := r.addPeers()
	n := len(r.changes)
	odds, own := make([][]float64, n), mapOver(r.changes, own)
	for x := range odds {
		odds[x] = mapOver(r.changes, func(y *change.Change) float64 {
			return max(r.explains(y, r.changes[x]), blamed[[2]*change.Change{r.changes[x], y}])
		})
	}
	r.root, r.edges = make([]float64, n), make([][]edge, n)
	for x := range n {
		// Closeness in time has no direction, so of two that explain each other only the better way stays. Each part offers its best.
		best := map[*topology.Part]edge{}
		for y, w := range odds[x] {
			if part := r.changes[y].Part; w > best[part].weight && cmp.Or(cmp.Compare(w/own[x], odds[y][x]/own[y]), x-y) >= 0 {
				best[part] = edge{y, w}
			}
		}
		total := math.Pow(own[x], sharpness)
		for _, e := range best {
			r.edges[x] = append(r.edges[x], edge{e.to, math.Pow(e.weight, sharpness)})
		}
		slices.SortFunc(r.edges[x], func(a, b edge) int { return cmp.Or(cmp.Compare(b.weight, a.weight), a.to-b.to) })
		r.edges[x] = r.edges[x][:min(len(r.edges[x]), strong+1)]
		for _, e := range r.edges[x] {
			total += e.weight
		}
		for i := range r.edges[x] {
			r.edges[x][i].weight /= total
		}
		r.root[x] = math.Pow(own[x], sharpness) / total
	}
	return &Ranker{r}
}

// survey counts the changes that are like each, and lists those of failed requests.
func (r *ranking) survey() {
	r.lookalikes, r.alongside = map[*change.Change]float64{}, map[*change.Change]float64{}
	for _, a := range r.changes {
		if a.Symptom == lexicon.Failed {
			r.failing = append(r.failing, a)
		}
		last := math.Inf(-1)
		for _, b := range r.changes {
			alike := a.Kind == b.Kind && a.Act == b.Act && !b.Standing && (a.Kind != change.Errors && a.Kind != change.Crash || max(a.Count, b.Count) < 3 && a.Symptom.Grave() == b.Symptom.Grave() || a.Symptom == lexicon.None && b.Symptom == lexicon.None)
			if alike && a.Part != b.Part && math.Abs(a.Began-b.Began) <= lagSeconds {
				r.alongside[a]++
			}
			if alike && math.Abs(a.Began-b.Began) > apartSeconds && b.Began-last > apartSeconds {
				r.lookalikes[a], last = r.lookalikes[a]+1, b.Began
			}
		}
	}
}

func mapOver(changes []*change.Change, f func(*change.Change) float64) []float64 {
	values := make([]float64, len(changes))
	for i, c := range changes {
		values[i] = f(c)
	}
	return values
}

// addPeers adds a change for each part that errors name, and returns the odds that it explains them.
// A failure to reach a peer counts against the peer, whether or not it logs anything.
func (r *ranking) addPeers() map[[2]*change.Change]float64 {
	odds := map[[2]*change.Change]float64{}
	var peers []*change.Change
	for _, x := range r.changes {
		for _, t := range x.Targets {
			i := slices.IndexFunc(peers, func(p *change.Change) bool {
				return p.Part == t.Part && p.Instance == t.Instance && p.Unordered == x.Unordered && p.Standing == x.Standing && x.From <= p.To+lagSeconds
			})
			if i < 0 {
				p := *x
				p.Kind, p.Part, p.Instance, p.Version, p.Focus, p.Targets, p.Routine = change.Unreachable, t.Part, t.Instance, "", nil, nil, false
				i, peers = len(peers), append(peers, &p)
			}
			p := peers[i]
			p.Members, p.To, p.Ongoing = append(p.Members, x), max(p.To, x.To), p.Ongoing || x.Ongoing
			w := traitOf(x).outward * 2 / float64(len(x.Targets))
			switch {
			case r.log.Works(t, x) || x.Instance != "" && t.Instance == "": // others reach it
				w *= faint
			case t.Guessed && t.Address == "" && t.Role == lexicon.Store: // it is only quiet
				w *= weak * weak * float64(len(x.Targets))
			case t.Guessed || t.Unnamed:
				w *= weak
			}
			odds[[2]*change.Change{x, p}] = w
		}
	}
	for pair := range odds {
		if members := pair[1].Members; slices.ContainsFunc(members, func(m *change.Change) bool { return m.Part != members[0].Part }) {
			odds[pair] *= strong // several callers do not go wrong alike
		}
	}
	r.changes = append(r.changes, peers...)
	return odds
}

// flow returns where the blame for change x ends, and how many steps it takes to leave for there.
func (r *ranking) flow(x int) (ends, steps []float64) {
	n := len(r.changes)
	ends, steps = make([]float64, n), make([]float64, n)
	here, next := make([]float64, n), make([]float64, n)
	here[x] = 1
	for step := range mostSteps {
		for i, share := range here {
			if share < 1e-6 {
				continue
			}
			ends[i] += share * r.root[i]
			steps[i] += share * r.root[i] * float64(step)
			for _, e := range r.edges[i] {
				next[e.to] += share * e.weight
			}
		}
		here, next = next, here
		clear(next)
	}
	for i, share := range here { // blame that goes round in a circle stays there
		ends[i] += share
	}
	return ends, steps
}

// Rank returns the parts that may have caused an incident, the likeliest first.
func (r *Ranker) Rank(in *incident.Incident) []*Candidate {
	weights := map[*change.Change]float64{}
	var total float64
	for _, h := range in.Harms {
		weights[h.Change], total = h.Weight, total+h.Weight
	}
	var all []*Candidate
	byPart := map[*topology.Part]*Candidate{}
	scores := make([]float64, len(r.changes))
	for x, c := range r.changes {
		ends, steps := r.flow(x)
		for i, share := range ends {
			if share == 0 {
				continue
			}
			if r.changes[i].Part.Unnamed { // an address that no part is known for may as well be wrong
				i = slices.Index(r.changes, r.changes[i].Members[0])
			}
			part := r.changes[i].Part
			if byPart[part] == nil {
				byPart[part] = &Candidate{Explains: map[*change.Change]float64{}, Steps: map[*change.Change]float64{}}
				all = append(all, byPart[part])
			}
			byPart[part].Explains[c] += share
			byPart[part].Steps[c] += steps[i]
			byPart[part].Share += share * weights[c] / total
			scores[i] += share * weights[c]
		}
	}
	leading := map[*Candidate]float64{}
	for i, c := range r.changes {
		if candidate := byPart[c.Part]; candidate != nil && scores[i] > leading[candidate] {
			candidate.Lead, leading[candidate] = c, scores[i]
		}
	}
	all = slices.DeleteFunc(all, func(c *Candidate) bool { return c.Lead == nil })
	slices.SortStableFunc(all, func(a, b *Candidate) int { return cmp.Compare(b.Share, a.Share) })
	return all
}

// Changes returns the changes that were ranked, with those inferred for peers.
func (r *Ranker) Changes() []*change.Change { return r.changes }
