package severity

import (
	"fmt"
	"slices"

	"github.com/logtriage/logtriage/aggregate"
	"github.com/logtriage/logtriage/severity/internal/duration"
	"github.com/logtriage/logtriage/severity/internal/focus"
	"github.com/logtriage/logtriage/severity/internal/stat"
	"github.com/logtriage/logtriage/severity/internal/words"
)

// A slowness is a slowdown of a service or, if only is not nil, of one signature in it.
type slowness struct {
	*duration.Slowdown
	only *aggregate.Signature
}

func (a *assessment) findSlowdowns() {
	if a.window.Seconds() < leastSeconds && a.past == nil {
		return
	}
	for i, slow := range mapAll(a.Services, a.slowness) {
		if slow.Slowdown != nil {
			a.addSlowdown(a.Services[i], slow.only, slow.Slowdown)
		}
	}
}

// slowness tests the durations of a service as a whole, and then of each of its signatures.
func (a *assessment) slowness(service *Service) (slow slowness) {
	if service.Duration == nil {
		return slow
	}
	bar := stat.Bar(len(a.streams))
	// A job's bursts are slow or fast together, which says nothing of the service.
	streams := slices.DeleteFunc(slices.Clone(service.Streams), func(s *aggregate.Stream) bool {
		return a.of[s.Signature].Trend == Periodic
	})
	slow.Slowdown = duration.Find(streams, a.past.stream, a.window, bar)
	for i := 0; slow.Slowdown == nil && len(streams) > 1 && i < len(streams); i++ {
		slow = slowness{duration.Find(streams[i:i+1], a.past.stream, a.window, bar), streams[i].Signature}
	}
	return slow
}

func (a *assessment) addSlowdown(service *Service, only *aggregate.Signature, slow *duration.Slowdown) {
	name, measure := words.Service(service.Name), "median"
	subject := name
	if only != nil {
		subject = words.Signature(only) + " in " + name
	}
	if slow.Tail {
		measure = "90th percentile"
	}
	var when string
	switch {
	case slow.From > a.window.From:
		when = "from about " + a.clock(slow.From)
	case slow.To < a.window.To:
		when = "until about " + a.clock(slow.To-1)
	default:
		when = "than in the baseline"
	}
	why := fmt.Sprintf("%s was %s times slower %s: %s duration %s against %s",
		subject, words.Number(slow.Factor), when, measure, words.Millis(slow.Millis), words.Millis(slow.Usual))
	s := a.addSign(&sign{
		Cause: Cause{Service: service.Name, Why: []string{why}, Evidence: slow.Slow[0].Place, Trace: words.Value(slow.Slow[0].Trace)},
		what:  "the slowdown of " + name, points: slowdownPoints, evidence: slow.Evidence,
	}, slow.Span)
	s.minor = slow.Factor < plainRatio && slow.Evidence < fairEvidence
	doubt := float64(slow.Doubt)
	s.setOnset(float64(slow.From)-doubt/3, doubt, doubt)
	s.setFocus(focus.OfExcess(slow.Slow, slow.Rest, 0))
	if s.timed() {
		a.Events = append(a.Events, Event{s.Onset, "rose", nil, service.Name, why})
	}
	if !s.Ongoing {
		a.Events = append(a.Events, Event{moment(slow.To - 1), "fell", nil, service.Name, measure + " duration back to " + words.Millis(slow.Usual)})
	}
}
