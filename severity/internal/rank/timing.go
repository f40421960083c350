package rank

import (
	"math"

	"github.com/logtriage/logtriage/severity/internal/change"
	"github.com/logtriage/logtriage/severity/internal/lexicon"
)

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
