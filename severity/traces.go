package severity

import (
	"fmt"
	"math"
	"slices"

	"github.com/logtriage/logtriage/aggregate"
	"github.com/logtriage/logtriage/severity/internal/stat"
	"github.com/logtriage/logtriage/severity/internal/traces"
	"github.com/logtriage/logtriage/severity/internal/words"
)

const (
	// anomalyPoints puts a change in traces that just clears the bar level with a modest rise in errors.
	anomalyPoints = 3
	// mostly is the share of traces in which one thing must come before another to be called first.
	mostly = 0.6
	// leastTraces is the fewest in which an order is not a coincidence.
	leastTraces = 3
)

// followTraces adds the signs that only traces show, and then lets traces say
// which signs follow from others.
func (a *assessment) followTraces() {
	if a.past != nil && len(a.Period.Traces) > 0 {
		graph := traces.NewGraph(a.Period, a.Baseline, a.window)
		for _, d := range graph.Departures() {
			a.addDeparture(d)
		}
		for _, d := range graph.Delays() {
			a.addDelay(d)
		}
	}
	a.markSigns()
	a.creditFirstFailures()
	signs := a.contenders()
	for _, s := range signs {
		s.findPrecursor(signs)
	}
}

func (a *assessment) addAnomaly(an traces.Anomaly, what, why string) *sign {
	if an.Evidence < -hintEvidence {
		return nil
	}
	example := an.Marks.Earliest()
	s := a.addSign(&sign{
		Cause: Cause{Service: an.Service, Why: []string{why}, Evidence: example.Place, Trace: example.Trace},
		what:  what + words.Service(an.Service), evidence: an.Evidence, marks: an.Marks,
		points: anomalyPoints + math.Log10(1+max(an.Evidence, 0)), hint: an.Evidence <= 0,
	}, an.Span)
	gap := float64(an.Seconds()) / an.Now.Hits
	s.setOnset(float64(an.From)-gap, 2*gap, gap+1)
	if s.timed() {
		s.Why[0] += ", from " + a.clock(an.From)
	}
	return s
}

func (a *assessment) addDeparture(d traces.Departure) {
	verb, last := "leave their usual sequence", "after "+words.Stream(d.After)
	if d.Ends {
		verb = "end early"
	}
	why := fmt.Sprintf("%s of %s traces %s %s (baseline: %s of %s), without %s",
		words.Count(d.Now.Hits), words.Count(d.Now.Tries), verb, last, words.Count(d.Then.Hits), words.Count(d.Then.Tries),
		words.Stream(d.Missing))
	s := a.addAnomaly(d.Anomaly, "traces going astray in ", why)
	if s != nil && !s.hint && d.Suspect != "" {
		d.Service, d.Evidence = d.Suspect, 0
		a.addAnomaly(d.Anomaly, "traces going astray in ", why)
	}
}

func (a *assessment) addDelay(d traces.Delay) {
	step := "a step within it"
	if d.From != d.To {
		step = "the step from " + words.Service(d.From) + " to " + words.Service(d.To)
	}
	s := a.addAnomaly(d.Anomaly, "the delay in ", fmt.Sprintf("traces lose time at %s: %s took %s against %s in the baseline, in %s of %s traces",
		words.Service(d.Service), step, words.Millis(d.Millis), words.Millis(d.Usual), words.Count(d.Now.Hits), words.Count(d.Now.Tries)))
	if s == nil {
		return
	}
	s.hint, s.telling = s.hint || d.Slight, !s.hint
	if d.Steps > 1 {
		s.because(0, "%d different steps into, within or out of it are slow", d.Steps)
	}
	if s.timed() && !s.hint {
		a.Events = append(a.Events, Event{s.Onset, "rose", nil, d.Service, s.Why[0]})
	}
}

// markSigns finds the traces in which the signs of streams show.
func (a *assessment) markSigns() {
	signs := map[*aggregate.Stream]*sign{}
	for _, s := range a.signs {
		if s.stream != nil {
			signs[s.stream] = s
		}
	}
	if len(signs) == 0 {
		return
	}
	marks := traces.Of(a.Period, func(e *aggregate.Event) bool {
		return signs[e.Stream] != nil && signs[e.Stream].span.Holds(e.Time/1e9)
	})
	for stream, ms := range marks {
		signs[stream].marks, signs[stream].Trace = ms, ms.Earliest().Trace
	}
}

// creditFirstFailures tells of the signatures that are the first error in traces
// where several services fail, whether or not they changed.
func (a *assessment) creditFirstFailures() {
	shares := traces.FirstToFail(a.Period.Failures)
	reason := func(stream *aggregate.Stream) (string, bool) {
		share := shares[stream]
		if share.Hits < leastTraces || share.Rate() < mostly {
			return "", false
		}
		return fmt.Sprintf("first error in %s of %s failing traces", words.Percent(share.Rate()), words.Count(share.Tries)), true
	}
	for _, s := range a.signs {
		if why, ok := reason(s.stream); ok {
			s.because(firstFailurePoints, "%s", why)
		}
	}
	var most float64
	for _, sig := range a.Signatures {
		for _, stream := range sig.Streams {
			if why, ok := reason(stream); ok {
				sig.Why, sig.failsFirst = append(sig.Why, why), true
				if hits := shares[stream].Hits; hits > most {
					a.origin, most = words.Stream(stream)+": "+why, hits
				}
				break
			}
		}
	}
}

// findPrecursor demotes a sign that, in most of its traces, comes after another sign.
func (s *sign) findPrecursor(signs []*sign) {
	var best *sign
	var most stat.Share
	for _, other := range signs {
		if other == s || other.hint && !s.hint || len(other.marks) == 0 {
			continue
		}
		if share := s.marks.After(other.marks); share.Hits >= leastTraces && share.Rate() >= mostly && share.Hits > most.Hits {
			best, most = other, share
		}
	}
	if best == nil {
		return
	}
	s.follows = best
	s.Why = append(slices.Clip(s.Why), fmt.Sprintf("comes after %s in %s of its %s traces",
		best.what, words.Percent(most.Rate()), words.Count(most.Tries)))
}
