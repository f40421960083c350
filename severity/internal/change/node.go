package change

import (
	"cmp"
	"maps"
	"slices"

	"github.com/logtriage/logtriage/aggregate"
	"github.com/logtriage/logtriage/severity/internal/lexicon"
)

// togetherSeconds is how far apart the programs on one machine may notice its failure.
const togetherSeconds = 10

// nodes finds the machines on which several parts changed at once while others went on.
func (l *Log) nodes(changes []*Change) []*Change {
	nodeOf := func(in *aggregate.Instance) string { return cmp.Or(in.Node, in.Name) }
	busy, onNode := map[string]int{}, map[string][]*Change{}
	for _, p := range l.Map.Logged() {
		for _, in := range p.Log.Instances {
			if in.Records >= leastSurge {
				busy[nodeOf(in)]++
			}
		}
	}
	for _, c := range changes {
		local := c.Kind == Silence || c.Kind == Slow || c.Kind == Crash || c.Symptom == lexicon.Exhausted || c.Kind == Errors && c.Instance != ""
		if !local || c.Part.Log == nil || c.Evidence <= 0 || c.Unordered {
			continue
		}
		for _, in := range c.Part.Log.Instances {
			if in.Name == c.Instance || len(c.Part.Log.Instances) == 1 {
				onNode[nodeOf(in)] = append(onNode[nodeOf(in)], c)
			}
		}
	}
	var found []*Change
	for _, node := range slices.Sorted(maps.Keys(onNode)) {
		best := together(onNode[node])
		if node == "" || len(best) < 2 || 2*len(best) <= busy[node] || len(busy) < 2 {
			continue
		}
		c := *slices.MinFunc(best, func(a, b *Change) int { return cmp.Compare(a.Began, b.Began) })
		c.Part, c.Instance, c.Version, c.Members, c.Targets, c.Routine = l.Map.Unlogged(node, nil), node, "", best, nil, false
		found = append(found, &c)
	}
	return found
}

// together returns the most changes of one machine that are alike, begin at once, and are each of another part.
func together(changes []*Change) (best []*Change) {
	for _, first := range changes {
		var alike []*Change
		for _, c := range changes {
			if c.Kind == first.Kind && c.Symptom == first.Symptom && c.Earliest <= first.Latest+togetherSeconds && c.Began >= first.Began &&
				!slices.ContainsFunc(alike, func(a *Change) bool { return a.Part == c.Part }) {
				alike = append(alike, c)
			}
		}
		// Only an instance whose siblings are well shows that the machine matters.
		if len(alike) > len(best) && slices.ContainsFunc(alike, func(c *Change) bool { return c.Instance != "" }) {
			best = alike
		}
	}
	return best
}
