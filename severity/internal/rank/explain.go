package rank

import (
	"slices"

	"github.com/logtriage/logtriage/ingest"
	"github.com/logtriage/logtriage/severity/internal/change"
	"github.com/logtriage/logtriage/severity/internal/lexicon"
)

// traitOf returns where a change points.
func traitOf(c *change.Change) trait {
	switch c.Kind {
	case change.Errors, change.Crash:
		t := traits[c.Symptom]
		switch {
		case c.Part.Role != lexicon.Store || c.Part.Pools() || len(c.Targets) > 0 || t.depth == 0:
			return t
		case c.Symptom == lexicon.Denied: // it speaks of a client
			return trait{weak, faint, t.depth}
		case c.OutOfConnections():
			return trait{fair, faint, t.depth}
		}
		return trait{strong, faint, t.depth} // a store speaks of itself
	case change.Slow:
		return trait{fair, strong, 1}
	case change.Unreachable:
		return trait{fair, weak, 0}
	case change.Surge:
		return trait{strong, weak, 5}
	case change.Climb:
		return trait{traits[c.Symptom].own, weak, traits[c.Symptom].depth + 1}
	case change.Action:
		return trait{sure, 0, 6}
	case change.Silence: // it may be waiting for what it calls
		return trait{fair, fair, 5}
	}
	return trait{strong, faint, 5}
}

// own returns the odds that nothing else explains c.
func own(c *change.Change) float64 {
	odds := traitOf(c).own
	switch {
	case c.Members != nil && c.Kind != change.Unreachable:
		return sure * strong
	case c.Kind == change.Errors && c.Instance != "", c.Kind == change.Slow && c.Instance != "":
		odds *= sure // its siblings call the same things, and are well
	case c.Kind == change.Errors && len(c.Focus) > 0:
		odds *= strong
	}
	if c.Kind == change.Errors && !c.Novel || c.Part.Role == lexicon.Proxy && c.Kind != change.Action {
		odds /= 2
	}
	return odds
}

// explains returns the odds that y brought x on.
func (r *ranking) explains(y, x *change.Change) float64 {
	if y == x || y.Kind == change.Unreachable {
		return 0
	}
	if slices.Contains(y.Members, x) || x.Act == lexicon.Stopped && y.Act == lexicon.Deployed && y.Part == x.Part && y.Instance == x.Instance && y.To == x.To {
		return mostTiming * sure
	}
	if y.Members != nil {
		return 0 // it acts through its members
	}
	odds := r.link(y, x) * r.timing(y, x) * y.Belief()
	if x.Kind == change.Errors && y.Kind == change.Errors && x.Novel && !y.Novel && !y.Routine && y.Expected > 1 {
		odds *= faint // a known error rises with a new one far more often than it brings one on
	}
	if y.Part != x.Part {
		odds /= 1 + r.lookalikes[y]
	}
	switch {
	case y.Kind != change.Errors || odds < faint*faint: // too little to matter
	case (x.Kind == change.Errors || x.Kind == change.Unreachable) && x.Accompanies(y):
		odds *= strong
	case y.Routine && !y.Symptom.Grave() && (y.Level < ingest.Error || y.Count*strong < x.Count): // every system has its noise
		odds *= weak
	}
	if y.Kind == change.Slow && y.Now < briefMillis && x.Kind != change.Slow && x.Level >= ingest.Error {
		odds *= faint
	}
	if isFault(y) && !x.Standing && y.Began+skewSeconds < x.Began {
		odds *= strong // a second fault seldom begins beside the first
	}
	if y.Routine && !x.Standing && y.Kind != change.Silence || y.Routine && y.Kind == change.Action {
		odds *= weak
	}
	return odds
}

// isFault reports whether c is beyond doubt something gone wrong.
func isFault(c *change.Change) bool {
	switch {
	case c.Routine, c.Kind == change.Action, c.Kind == change.Errors && c.Symptom == lexicon.None:
		return false
	case c.Kind == change.Surge:
		return c.Occasions >= leastFlood
	}
	return c.Evidence > strong || c.Symptom.Grave()
}
