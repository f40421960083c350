package watch

import (
	"slices"

	"github.com/logtriage/logtriage/aggregate"
	"github.com/logtriage/logtriage/severity"
)

const (
	// lookBack is the seconds in which harm that goes on must show.
	lookBack = 15
	// Harm persists while this share of its excess over the usual is left.
	leftShare = 0.25
)

// persists reports whether a harm still shows at now. It goes by the harm's own numbers,
// since a diagnosis can waver, or come to take a long incident for the usual state.
func persists(p *aggregate.Period, harm *severity.Change, now int64) bool {
	from := now - lookBack
	switch harm.Kind {
	case severity.Silence:
		return activity(p, harm).Between(harm.From+1, now+1).Count == 0 && !replaced(p, harm)
	case severity.Slow:
		recent := activity(p, harm).Between(from, now+1)
		share := min(harm.Count/max(harm.Total, 1), 1)
		return recent.Durations.From(0)*share >= severeCount && recent.Durations.Quantile(1-share/2) > harm.Usual+(harm.Now-harm.Usual)/2
	case severity.Errors:
		count, seconds := recentRecords(p, harm, from, now)
		return count >= severeCount && count/seconds > 2*harm.Usual && count/seconds > harm.Usual+leftShare*(harm.Now-harm.Usual)
	}
	return false
}

// severeCount is more than a stray or two.
const severeCount = 3

// recentRecords counts a harm's records in the buckets that reach from a second on, and the seconds that those span.
func recentRecords(p *aggregate.Period, harm *severity.Change, from, now int64) (count, seconds float64) {
	first := from
	if service := serviceOf(p, harm); service != nil {
		for _, s := range service.Streams {
			if !slices.ContainsFunc(harm.Streams, func(own *aggregate.Stream) bool { return own.Signature.ID == s.Signature.ID }) {
				continue
			}
			for _, b := range slices.Backward(s.Series.Buckets) {
				if b.Last < from {
					break
				}
				count, first = count+float64(b.Count), min(first, b.First)
			}
		}
	}
	return count, float64(now - first)
}

// replaced reports whether c is the end of an instance whose place a new one has taken, as pods do.
func replaced(p *aggregate.Period, c *severity.Change) bool {
	service := serviceOf(p, c)
	if service == nil || c.Instance == "" || c.Kind != severity.Silence {
		return false
	}
	return slices.ContainsFunc(service.Instances, func(in *aggregate.Instance) bool {
		return len(in.Activity.Slots) > 0 && in.Activity.Slots[0].First >= c.From
	})
}

func serviceOf(p *aggregate.Period, c *severity.Change) *aggregate.Service {
	if i := slices.IndexFunc(p.Services, func(s *aggregate.Service) bool { return s.Name == c.Part.Name }); i >= 0 {
		return p.Services[i]
	}
	return nil
}

// activity returns that of the instance, or else the service, which changed.
func activity(p *aggregate.Period, c *severity.Change) aggregate.Activity {
	service := serviceOf(p, c)
	if service == nil {
		return aggregate.Activity{}
	}
	for _, in := range service.Instances {
		if c.Instance != "" && in.Name == c.Instance {
			return in.Activity
		}
	}
	return service.Activity
}
