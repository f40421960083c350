// Package incident decides which changes harmed somebody, and joins those into
// incidents. With no harm there is no incident, whatever else changed.
package incident

import (
	"math"
	"net/http"
	"slices"

	"github.com/logtriage/logtriage/ingest"
	"github.com/logtriage/logtriage/severity/internal/change"
	"github.com/logtriage/logtriage/severity/internal/lexicon"
	"github.com/logtriage/logtriage/severity/internal/onset"
)

const (
	// failingShare of a service's requests is an outage even if it was so all along.
	failingShare = 0.05
	// A slowdown hurts from so many times the usual, so many milliseconds more, and for so many seconds.
	slowFactor, slowMillis, slowSeconds = 3, 25, 15
	// Under noticeableMillis, it must last longSeconds or be of one route alone: a busy machine does as much now and then.
	noticeableMillis, longSeconds = 250, 5 * 60
	// From painfulMillis, a slow request weighs as a failed one.
	painfulMillis = 1500
	// A process takes up to settleSeconds to be back in service after it starts.
	settleSeconds = 15
	// deadWeight is the harm of a crash or a dead instance, as that of some twenty failures.
	deadWeight = 3
	// overWeight makes harm that has ended count for less than harm that goes on.
	overWeight = 0.5
)

// harm returns how much a change hurt: 0 if not at all, and otherwise about the logarithm of its failures.
func harm(c *change.Change, all []*change.Change, window onset.Span) float64 {
	weight := math.Log1p(max(c.Occasions, 1))
	hurts := c.Evidence > 0 && c.Members == nil
	switch c.Kind {
	case change.Errors:
		hurts = c.Routine && standing(c, all) || hurts && failures(c)
	case change.Crash:
		if weight += deadWeight; c.Ongoing { // it has not come back, or keeps dying
			weight += deadWeight
		}
	case change.Silence:
		weight, hurts = deadWeight, hurts && dead(c, all)
	case change.Slow:
		hurts = hurts && !c.Routine && (c.Marks != nil || slow(c))
		weight *= min(max(c.Now/painfulMillis, overWeight), 1)
	case change.Path:
	default:
		hurts = false
	}
	if c.Symptom == lexicon.Failed || c.Symptom == lexicon.Rejected || c.Kind == change.Slow || c.Kind == change.Errors && c.Level < ingest.Warn { // these repeat, layer by layer, what errors say once
		weight /= 2
	}
	switch {
	case !hurts || planned(c, all, window):
		return 0
	case c.To <= window.From && window.Seconds() > 0: // it was over before the other logs began
		return overWeight * overWeight * overWeight * weight
	case !c.Ongoing || c.To+max(2*settleSeconds, window.Seconds()/4) < window.To:
		return overWeight * weight
	}
	return weight
}

// failures reports whether errors that changed are enough, and of a kind, to have hurt.
func failures(c *change.Change) bool {
	switch {
	case c.Symptom == lexicon.Missing, c.Symptom == lexicon.Abandoned && c.Level < ingest.Error, c.Symptom == lexicon.SlowWork && c.Level < ingest.Error:
		return false
	case c.Symptom == lexicon.Rejected: // a crawler's 404s come on top of the traffic, and a lock-out's 401s replace it
		before := c.Part.Log.Activity.Between(c.Part.Coverage.From, c.From)
		usual := float64(before.Requests) / float64(max(c.From-c.Part.Coverage.From, 1)) * float64(c.Seconds())
		excess := c.Count - c.Expected
		lost := max(excess/2, 3*math.Sqrt(usual))
		if c.Novel && len(c.Focus) == 0 && c.Example.Status != http.StatusNotFound {
			lost = math.Inf(-1) // a new refusal of many clients
		}
		return c.Occasions >= 2*change.LeastOccasions && excess >= 2*failingShare*c.Total && usual-(c.Total-excess) > lost
	case c.Level < ingest.Error && c.Symptom != lexicon.Failed:
		return c.Symptom != lexicon.None && c.Occasions >= 2*change.LeastOccasions || c.Symptom == lexicon.Unreachable && c.Occasions >= change.LeastOccasions
	}
	// A baseline is healthy by the user's word, so what it lacks counts at once.
	return c.Occasions >= 2*change.LeastOccasions || c.Novel && (c.Occasions >= change.LeastOccasions || c.Baseline)
}

// standing reports whether errors that never changed are a fault that was there before the log began.
func standing(c *change.Change, all []*change.Change) bool {
	if c.Occasions < 2*change.LeastOccasions || c.Level < ingest.Warn && c.Symptom != lexicon.Failed {
		return false
	}
	// A share is of the whole system's requests, as far as its failing parts show them, unless siblings show what is usual.
	var errors float64
	total := c.Total
	for _, other := range all {
		if other.Symptom == lexicon.Failed && other.Standing && c.Instance == "" {
			total = max(total, other.Total)
		}
		if other.Kind == change.Errors && other.Level >= c.Level && other.Symptom != lexicon.Failed && other.Symptom != lexicon.Rejected {
			errors += other.Count
		}
	}
	failing := c.Example != nil && c.Example.Status >= 500 || c.Instance != "" && (c.Level >= ingest.Error || c.Symptom != lexicon.None && c.Count >= 4*failingShare*total)
	return failing && c.Count >= failingShare*total || c.Symptom == lexicon.Exhausted || c.Symptom == lexicon.Refused ||
		c.Symptom == lexicon.Unreachable && (len(c.Targets) > 0 && !c.Targets[0].Guessed || c.Count >= 0.8*errors)
}

func slow(c *change.Change) bool {
	warmUp := c.Standing && !c.Ongoing && c.Seconds() < change.StartupSeconds
	return c.Now >= slowFactor*c.Usual && c.Now-c.Usual >= slowMillis && c.Seconds() >= slowSeconds && c.Occasions >= 2*change.LeastOccasions && !warmUp &&
		(c.Now >= painfulMillis || c.Now >= noticeableMillis && (c.Ongoing || c.Seconds() >= 2*slowSeconds) || c.Seconds() >= longSeconds || c.Novel && c.Seconds() >= 2*slowSeconds)
}

// dead reports whether a silence is a part that died, and not one that was retired or whose log was cut short.
func dead(c *change.Change, all []*change.Change) bool {
	near := func(other *change.Change) bool {
		return other.Latest >= c.Earliest-settleSeconds && other.Earliest <= c.Latest+settleSeconds
	}
	stopped := slices.ContainsFunc(all, func(a *change.Change) bool {
		return a.Act == lexicon.Stopped && a.Part == c.Part && (a.Instance == c.Instance || a.Instance == "" || c.Instance == "") && near(a)
	})
	missed := slices.ContainsFunc(all, func(e *change.Change) bool {
		return e.Kind == change.Errors && (e.Symptom == lexicon.Unreachable || e.Symptom == lexicon.Timeout) && !e.Standing && e.Part != c.Part && near(e) &&
			(e.Count >= onset.MinRecords || e.Part.Role == lexicon.Proxy) && e.Part.Depends(c.Part) > c.Part.Depends(e.Part)
	})
	lastWords := slices.ContainsFunc(all, func(e *change.Change) bool {
		return e.Kind == change.Errors && e.Part == c.Part && e.Novel && e.Example != nil && e.Example.Stack != "" && c.Example != nil && e.Place == c.Place
	})
	switch {
	case lastWords:
		return true
	case c.Instance != "":
		return !stopped && (missed || !c.Ongoing && !c.Part.Serves() && !c.Routine && c.Evidence > 3*change.LeastOccasions)
	case c.Part.Serves() && c.Part.Log != nil && !c.Unheard: // its callers' errors are the harm, if there is any
		return false
	}
	return !c.Routine && (!stopped || c.Ongoing)
}

// planned reports whether c is only the noise of a system coming up, or of a few requests caught by a restart.
func planned(c *change.Change, all []*change.Change, log onset.Span) bool {
	if c.Kind != change.Errors && c.Kind != change.Crash && c.Kind != change.Slow || c.Baseline && c.Occasions < change.LeastOccasions && c.Symptom == lexicon.Bug {
		return false
	}
	var excused float64
	var windows []onset.Span
	for _, a := range all {
		switch {
		case a.IsStart() && a.Routine && (!c.Ongoing || c.To+settleSeconds < log.To) && c.Seconds() <= change.StartupSeconds && a.From <= c.To+2 && c.From <= a.From+change.StartupSeconds/2 &&
			(a.Part == c.Part || c.Symptom.OfPeer() && startedBy(c.From, all) && c.To <= a.To+2*settleSeconds):
			return true
		case a.Act == lexicon.Stopped && (!a.Ongoing || a.Instance != ""), a.IsStart() && !a.Routine:
			window := onset.Span{From: a.From - 2, To: min(a.To, a.From+2*settleSeconds) + settleSeconds/3}
			if window.From < c.To && c.From < window.To {
				windows, excused = append(windows, window), excused+change.LeastOccasions
			}
		}
	}
	if c.Kind != change.Errors || !c.Symptom.OfPeer() || len(windows) == 0 {
		return false
	}
	outside := 0.0
	for _, s := range c.Streams {
		outside += onset.NewCurve(s.Series).In(c.Without(windows...)...).N
	}
	return c.Count-c.Expected <= excused && outside-c.Expected < onset.MinRecords
}

// startedBy reports whether some program first started by a time: the log holds the system's start-up.
func startedBy(second int64, all []*change.Change) bool {
	return slices.ContainsFunc(all, func(a *change.Change) bool { return a.IsStart() && a.Routine && a.From <= second+settleSeconds/3 })
}
