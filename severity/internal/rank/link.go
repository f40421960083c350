package rank

import (
	"slices"
	"strings"

	"github.com/logtriage/logtriage/ingest"
	"github.com/logtriage/logtriage/severity/internal/change"
	"github.com/logtriage/logtriage/severity/internal/lexicon"
	"github.com/logtriage/logtriage/severity/internal/topology"
)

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
	if x.Kind == change.Surge && y.Kind == change.Surge {
		if r.ownsFlood(y.Part, x.Part) {
			return sure
		}
		return 0
	}
	return r.across(y, x)
}

// ownsFlood reports whether a flood that reached two parts is p's: that of the app that gives way, or else of the first that it reaches.
func (r *ranking) ownsFlood(p, q *topology.Part) bool {
	if first := r.overloaded(p); first != r.overloaded(q) {
		return first
	}
	return p.Role != lexicon.Proxy && (q.Role == lexicon.Proxy || p.Depends(q) > q.Depends(p))
}

// across is link for changes of two parts.
func (r *ranking) across(y, x *change.Change) float64 {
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
	return max(down, y.Part.Depends(x.Part)*burdens(y, x), r.unmapped(y, x))
}

// unmapped is link where the map knows nothing: what was done a moment before may still be the cause, and so may a new error that came well before.
func (r *ranking) unmapped(y, x *change.Change) float64 {
	if y.Kind == change.Action {
		justBefore := x.Earliest-y.Latest < lagSeconds && y.Earliest <= x.Latest+1
		if justBefore && y.Act != lexicon.Stopped && !y.Routine && x.Kind != change.Slow && x.Kind != change.Crash {
			return fair / (1 + r.alongside[y])
		}
		return faint * faint
	}
	troubled := y.Novel && (y.Level >= ingest.Warn || y.Symptom.OfPeer()) && y.Symptom != lexicon.Rejected && y.Symptom != lexicon.Missing || y.Kind == change.Silence && !y.Routine
	if troubled && y.Began+skewSeconds < x.Began && len(x.Targets) == 0 && x.Kind != change.Unreachable && !y.Part.Reaches(x.Part) {
		return weak
	}
	return faint * faint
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
