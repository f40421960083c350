package tools

import (
	"math/bits"
	"slices"
)

const (
	// maxPassages can fill a packet's candidates even if some lie within the tail.
	maxPassages = 16
	// A passage loses a point each time its distance from the end grows by this many bits.
	distanceBits = 2
	// routine is how often a step must print a line for that to be its background.
	routine = 8
	// A passage within crowdLines of a chosen one is likely to tell of the same
	// failure, and loses crowdCost.
	crowdLines, crowdCost = 64, 2
	// firstBonus makes up for the distance of a step's first failure, which may have caused the rest.
	firstBonus = 2
	// lateCost puts a failure in the clean-up below any that the failed step stated outright nearby.
	lateCost = 3
)

// worthAt is a's score in a step that ends at line end.
func (a *anchor) worthAt(end int) int {
	worth := a.score - bits.Len(uint(max(end-a.latest, 0)/tailLines))/distanceBits
	if a.times >= routine {
		worth--
	}
	return worth
}

// settle fixes the worth, less a handicap, of the passages of a step that failed at line end.
func (p *passages) settle(end, handicap int) {
	for _, a := range p.current {
		a.worth = a.worthAt(end) - handicap
		p.failed = append(p.failed, a)
	}
}

// best turns the leading anchors into findings. After the likeliest, it prefers
// other places and other wordings to more of the same.
func (p *passages) best() []*Finding {
	var found []*Finding
	for left := p.failed; len(left) > 0 && len(found) < maxPassages; {
		a := slices.MaxFunc(left, func(a, b anchor) int { return a.worth - b.worth })
		f := Finding{Kind: Unknown, Standing: Passage, Tool: "unknown", Message: trim(a.line.Text), Stack: places(a.cited)}
		f.Emphatic, f.Late, f.anchor = a.score >= emphatic, a.late, a.line.No
		found = append(found, own(f, a.cited))
		left = slices.DeleteFunc(left, func(b anchor) bool { return b.shape == a.shape || a.late && b.late })
		for i := range left {
			b := &left[i]
			if max(b.line.No-a.line.No, a.line.No-b.line.No) < crowdLines {
				b.worth -= crowdCost
			}
			if b.first && len(found) == 1 {
				b.worth += firstBonus
			}
		}
	}
	return found
}
