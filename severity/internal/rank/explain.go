package rank

import (
	"math"
	"slices"
	"strings"

	"github.com/logtriage/logtriage/ingest"
	"github.com/logtriage/logtriage/severity/internal/change"
	"github.com/logtriage/logtriage/severity/internal/lexicon"
	"github.com/logtriage/logtriage/severity/internal/topology"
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

// timing returns how much likelier the two onsets are if y causes x than by chance, and whether their ends agree.
func (r *ranking) timing(y, x *change.Change) float64 {
	switch {
	case y.Unordered != x.Unordered, r.log.Map.Span.Seconds() == 0, y.Kind != change.Action && y.Part.UnseenAt(x.From):
		return fair
	case y.To+longestLag < x.From:
		return 0
	case x.Standing && (y.Standing || y.Earliest <= x.Latest+lagSeconds):
		if y.Kind == change.Errors && (y.Count*sure < x.Count || y.Ongoing && !x.Ongoing && y.Routine) || y.Kind == change.Slow && 2*y.Seconds() < x.Seconds() {
			return faint // too few or too brief to be behind them, or not over when they are
		}
		return strong
	}
	skew := float64(skewSeconds)
	if y.Part == x.Part && x.Kind != change.Unreachable {
		skew = 0
	}
	doubt := (x.Latest - x.Earliest + y.Latest - y.Earliest) / 4
	lag, late := max(0, x.Earliest-y.Latest), max(0, y.Earliest-x.Latest-skew)
	lasting := y.Kind != change.Action || y.Act == lexicon.Stopped
	if lasting && float64(y.To) >= x.Earliest {
		lag /= buildUp
	}
	least := float64(lagSeconds)
	if !lasting {
		least = skewSeconds
	}
	odds := float64(r.log.Map.Span.Seconds()) / ((lag + doubt + least) * math.Log(longestLag/lagSeconds))
	odds = min(max(odds, fair/(1+lag/lagSeconds)), mostTiming) * math.Exp(-late/skewSeconds-lag/longestLag)
	if !lasting { // what an action breaks, it mostly breaks at once; a leak takes longer
		scale := max(3*lagSeconds, float64(r.log.Map.Span.Seconds())/apartSeconds)
		if loaded(x) {
			scale *= buildUp
		}
		odds *= math.Exp(-lag / scale)
	}
	if y.Standing { // it may have begun long before
		odds *= weak
	}
	if y.Kind == change.Slow && float64(y.To+lagSeconds) < x.Earliest {
		return 0 // what was slow leaves nothing behind
	}
	if y.Began > x.Began+skew { // only as far as the doubt about their onsets lets y come first
		odds *= min(max((x.Latest+skew-y.Earliest)/(4*doubt+2*skew+1), faint), 0.5)
	}
	// An effect that long outlasts its cause, or that ends long before it, fits less well.
	if slack := max(x.Seconds()/2, 3*lagSeconds); lasting && y.Kind != change.Crash && !(y.Symptom.Grave() && y.Count < change.LeastOccasions) && (y.To+slack < x.To || x.To+2*slack < y.To && y.Kind != change.Climb) {
		odds /= 2
	}
	return odds
}

// link returns how well the map and the two changes' kinds let y cause x.
func (r *ranking) link(y, x *change.Change) float64 {
	if x.Kind == change.Action {
		if y.Part == x.Part && y.Kind == change.Crash && (x.IsStart() || x.Act == lexicon.Stopped) {
			return sure * sure
		}
		return 0
	}
	if y.IsStart() && y.Routine {
		return 0 // everything follows a first start
	}
	if y.Part == x.Part {
		return within(y, x)
	}
	if x.Kind == change.Surge && y.Kind == change.Surge { // one flood, which belongs to the app that gives way, or else to the first that it reaches
		if a, b := r.overloaded(y.Part), r.overloaded(x.Part); a != b {
			return map[bool]float64{true: sure}[a]
		}
		if y.Part.Role != lexicon.Proxy && (x.Part.Role == lexicon.Proxy || y.Part.Depends(x.Part) > x.Part.Depends(y.Part)) {
			return sure
		}
		return 0
	}
	// Evidence from the records themselves outweighs the map.
	if x.Kind == change.Errors && y.Kind == change.Errors && y.Part.Depends(x.Part) < 1 {
		if share := x.Marks.After(y.Marks); share.Hits >= strong && 2*share.Hits > share.Tries || y.Symptom != lexicon.Denied && echoes(x, y) {
			return sure * fair
		}
	}
	named := slices.ContainsFunc(x.Targets, func(t topology.Target) bool {
		return t.Part == y.Part && (t.Instance == "" || y.Instance == "" || t.Instance == y.Instance)
	})
	if r.starved(y) && !named {
		return 0
	} else if r.starved(x) && y.Symptom == lexicon.Failed {
		return sure
	}
	caller := x
	if x.Part.Unnamed { // it may be y's part under another name
		caller = x.Members[0]
	}
	down := traitOf(caller).outward * caller.Part.Depends(y.Part) * reaches(y, caller)
	switch {
	case named:
		down = traitOf(x).outward * strong * reaches(y, x)
	case namesPeer(x):
		down *= faint
	case x.Symptom == lexicon.Unreachable && (y.Kind == change.Crash || y.Act == lexicon.Stopped) && y.Part != caller.Part && !y.Part.Reaches(caller.Part):
		down = max(down, strong) // nobody knows whom it called, and this one went away
	}
	// Where the map knows nothing, a new error that came well before may still be the cause.
	unmapped := faint * faint
	if ((y.Level >= ingest.Warn || y.Symptom.OfPeer()) && y.Kind != change.Action && y.Novel || y.Kind == change.Silence && !y.Routine) && y.Began+skewSeconds < x.Began && len(x.Targets) == 0 && x.Kind != change.Unreachable && y.Symptom != lexicon.Rejected && y.Symptom != lexicon.Missing && !y.Part.Reaches(x.Part) {
		unmapped = weak
	}
	if y.Kind == change.Action && y.Act != lexicon.Stopped && !y.Routine && x.Earliest-y.Latest < lagSeconds && y.Earliest <= x.Latest+1 && x.Kind != change.Slow && x.Kind != change.Crash {
		unmapped = fair / (1 + r.alongside[y]) // and so may what was done a moment before
	}
	return max(down, y.Part.Depends(x.Part)*burdens(y, x), unmapped)
}

// overloaded reports whether p is an app that says it has too much work.
func (r *ranking) overloaded(p *topology.Part) bool {
	return p.Role == lexicon.App && slices.ContainsFunc(r.changes, func(c *change.Change) bool {
		return c.Part == p && c.Kind == change.Errors && c.Symptom == lexicon.Saturated && isFault(c) && !namesPeer(c)
	})
}

// starved reports whether c is the silence of a part that nobody calls, such as a worker, while requests fail: they bring it no work.
func (r *ranking) starved(c *change.Change) bool {
	return c.Kind == change.Silence && c.Instance == "" && !c.Part.Serves() && slices.ContainsFunc(r.failing, func(f *change.Change) bool {
		return f.Earliest <= c.Latest+lagSeconds && f.To > c.From && !f.Routine
	})
}

// within is link for two changes of one part.
func within(y, x *change.Change) float64 {
	ty, tx := traitOf(y), traitOf(x)
	odds := float64(strong)
	switch {
	case y.Kind == change.Action && y.Act != lexicon.Stopped:
		odds = 2 * strong
	case y.Kind == change.Action && x.Kind == change.Crash:
		return 0 // a program that fails shuts itself down
	case (y.Act == lexicon.Stopped || y.Kind == change.Silence) && y.Instance != "" && x.Instance != y.Instance && x.Kind != change.Unreachable,
		y.Act == lexicon.Stopped && x.Kind == change.Errors && x.To > y.To+lagSeconds:
		odds = faint // its siblings only get more to do, and what outlasts a stop is not of its making
	case y.Kind == change.Errors && x.Symptom == lexicon.Unreachable && y.Symptom == x.Symptom && namesPeer(y) && !namesPeer(x):
		odds = sure
	case y.Kind == change.Surge, y.Kind == change.Climb:
		if !loaded(x) && !floods(y) {
			odds = weak
		}
	case x.Kind == change.Crash && x.Level < ingest.Warn && y.Level >= ingest.Warn && y.Example != nil && (y.Kind == change.Crash || y.Example.Stack != "" && y.Example.Route == "" && 2*y.Count > x.Count && y.Count < strong*x.Count):
		odds = sure // its starts only show that it died, and this says how
	case x.Kind == change.Silence && (y.Kind == change.Crash || y.Act == lexicon.Stopped || y.Symptom == lexicon.Exhausted):
		odds = sure
	case x.Kind == change.Surge: // its callers retry
		if y.Began > x.Began {
			return 0
		}
	case trips(y, x), y.Symptom == lexicon.Timeout && namesPeer(y) && loaded(x) && len(x.Targets) == 0:
		odds = sure
	case trips(x, y):
		return 0
	case ty.depth <= tx.depth:
		if odds = weak * fair; y.Began >= x.Began {
			return 0
		}
	}
	return odds
}

// namesPeer reports whether c's errors say for certain which part they are about.
func namesPeer(c *change.Change) bool {
	return slices.ContainsFunc(c.Targets, func(t topology.Target) bool { return !t.Guessed && !t.Unnamed })
}

// trips reports whether x is y's part stumbling on a call that failed: it follows at once, and about as often.
func trips(y, x *change.Change) bool {
	failedCall := (y.Kind == change.Errors && len(y.Targets) > 0 || y.Symptom == lexicon.SlowWork && x.Kind == change.Crash) && y.Symptom != lexicon.Relayed && y.Symptom != lexicon.Failed && y.Began <= x.Began
	return failedCall && (x.Kind == change.Errors && len(x.Targets) == 0 && x.Began-y.Began < 1 && 2*y.Count > x.Count || x.Kind == change.Crash && x.Began-y.Began < 2*lagSeconds)
}

// floods reports whether c is a surge so steep that it may break things in any way.
func floods(c *change.Change) bool {
	return c.Kind == change.Surge && c.Now >= sure*c.Usual && c.Occasions >= leastFlood
}

// loaded reports whether c is what too much work, or stuck work, looks like.
func loaded(c *change.Change) bool {
	return c.Kind == change.Slow || c.Kind == change.Climb || c.Stalls() || c.Symptom.OfLoad()
}

// reaches returns how well a change in a part that is called shows as x in its caller.
func reaches(y, x *change.Change) float64 {
	down := y.Kind == change.Crash || y.Kind == change.Silence || y.Act == lexicon.Stopped
	switch {
	case y.Kind == change.Surge, y.Symptom == lexicon.Abandoned, y.Symptom == lexicon.Missing, y.Symptom == lexicon.Rejected && x.Symptom != lexicon.Rejected:
		return faint
	case x.Kind == change.Silence:
		if y.Symptom.Grave() && y.Part.Role == lexicon.Store {
			return strong
		}
		return faint
	case y.Kind == change.Silence && (x.Kind == change.Crash || !x.Symptom.OfPeer() && !loaded(x) || x.Symptom == lexicon.Failed && x.Example.Status == 500):
		return weak // a part that nobody calls any more falls silent too
	case down && x.Symptom == lexicon.Relayed, down && y.Instance != "" && y.Kind != change.Crash && x.Symptom != lexicon.Unreachable && x.Symptom != lexicon.Timeout && x.Symptom != lexicon.Failed:
		return weak // what is down gives no answer, and its siblings give the right one
	case down:
		return fair
	case y.Kind == change.Action:
		return weak
	case x.Symptom == lexicon.Unreachable && y.Symptom != lexicon.Exhausted && y.Symptom != lexicon.Refused, loaded(x) != loaded(y) && x.Kind != change.Unreachable && x.Symptom != lexicon.Failed && x.Symptom != lexicon.Relayed && y.Symptom != lexicon.Exhausted:
		return weak
	}
	return fair
}

// burdens returns how well a change in a caller shows as x in what it calls.
func burdens(y, x *change.Change) float64 {
	switch {
	case y.Symptom == lexicon.Denied && x.Kind == change.Errors && (x.Symptom == lexicon.Denied || x.Level < ingest.Error):
		return strong
	case x.Kind == change.Surge: // retries
		if y.Kind == change.Action || len(x.Focus) > 0 && strings.Contains(strings.ToLower(x.Focus[0].Value), strings.ToLower(y.Part.Name)) {
			return strong
		}
		return weak
	case floods(y), loaded(x) && (y.Kind == change.Surge || y.Kind == change.Climb && y.Symptom == lexicon.Exhausted):
		return strong
	case y.Kind == change.Action && y.Act != lexicon.Stopped && (loaded(x) || x.Symptom == lexicon.Denied || x.Symptom == lexicon.Schema) && x.Part.Role == lexicon.Store:
		return strong
	}
	return faint
}

// echoes reports whether x's message repeats y's, as a client repeats a server's error.
func echoes(x, y *change.Change) bool {
	const least, most = 20, 40
	if x.Example == nil || y.Example == nil || len(y.Example.Message) < least || len(y.Example.Message) >= len(x.Example.Message) || y.Example.Route != "" || y.Symptom.OfPeer() {
		return false
	}
	text := strings.Trim(y.Example.Message, `"'. `)
	n := min(len(text), most)
	return strings.Contains(x.Example.Message[1:], text[:n]) || strings.Contains(x.Example.Message[1:], text[len(text)-n:])
}
