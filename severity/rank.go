package severity

import (
	"cmp"
	"math"
	"slices"

	"github.com/logtriage/logtriage/ingest"
	"github.com/logtriage/logtriage/severity/internal/words"
)

const (
	mostCauses = 5
	// mostSigns bounds the comparing of signs with each other.
	mostSigns = 100
	// mostForerunners is how many steps back from an incident's leader are tried.
	mostForerunners = 2
	// mostPerService leaves room among the causes for other services.
	mostPerService = 2

	// An effect shows within a quarter of an hour of its cause ending, and an hour of it beginning.
	lingerSeconds = 15 * minute
	reachSeconds  = 60 * minute
	// A minor sign must come this close before another to be taken for its start.
	minorSeconds = 5 * minute

	// strongEvidence, beyond the bar, puts a false alarm twenty thousand times further off.
	strongEvidence = 10
	// fairEvidence puts it a hundred and fifty times further off.
	fairEvidence = 5
)

// An incident is signs that follow each other closely, its leader first.
type incident struct {
	signs  []*sign
	points float64
}

// nameCauses groups the signs into incidents, and names as causes the sign that
// leads each, and then those that followed.
func (a *assessment) nameCauses() {
	signs := a.contenders()
	a.explainSilences(signs)
	incidents := chain(slices.DeleteFunc(slices.Clone(signs), func(s *sign) bool { return s.hint }))
	for _, in := range incidents {
		in.elect()
	}
	incidents = slices.DeleteFunc(incidents, func(in *incident) bool { return len(in.signs) == 0 })
	if i := slices.IndexFunc(incidents, func(in *incident) bool { return in.signs[0].timed() }); i >= 0 {
		incidents[i].points += firstPoints
	}
	slices.SortStableFunc(incidents, func(x, y *incident) int { return comparePoints(x.points, y.points) })
	for i := 0; len(incidents) > 0 && i < mostForerunners && a.lookBack(incidents[0]); {
		i++
	}

	var ranked []*sign
	for _, in := range incidents {
		for i, s := range in.signs {
			s.Confidence = a.confidence(s, i == 0, len(ranked) == 0)
			ranked = append(ranked, s)
		}
	}
	for _, s := range signs {
		if s.hint && (s.telling || len(ranked) > 0) {
			s.Confidence = LowConfidence
			ranked = append(ranked, s)
		}
	}
	a.pick(ranked)
}

// contenders sorts the signs by their points, and returns those that are worth
// comparing with each other: the weightiest, and the earliest of the rest.
func (a *assessment) contenders() []*sign {
	slices.SortStableFunc(a.signs, func(x, y *sign) int { return comparePoints(x.points, y.points) })
	n := min(len(a.signs), mostSigns)
	rest := slices.DeleteFunc(slices.Clone(a.signs[n:]), func(s *sign) bool { return !s.timed() || s.hint })
	slices.SortStableFunc(rest, func(x, y *sign) int { return cmp.Compare(x.began, y.began) })
	return slices.Concat(a.signs[:n], rest[:min(len(rest), mostSigns/4)])
}

// comparePoints puts more points first. It rounds, so that the last bit of a logarithm decides nothing.
func comparePoints(x, y float64) int { return cmp.Compare(math.Round(1e6*y), math.Round(1e6*x)) }

// chain groups signs into incidents, in order of time.
func chain(signs []*sign) []*incident {
	slices.SortStableFunc(signs, func(x, y *sign) int { return cmp.Compare(x.began, y.began) })
	var incidents []*incident
	for _, s := range signs {
		i := slices.IndexFunc(incidents, func(in *incident) bool { return slices.ContainsFunc(in.signs, s.couldFollow) })
		if i < 0 {
			i, incidents = len(incidents), append(incidents, new(incident))
		}
		incidents[i].signs = append(incidents[i].signs, s)
	}
	return incidents
}

func (s *sign) couldFollow(first *sign) bool {
	switch {
	case s.follows == first || first.follows == s:
		return true
	case first.minor:
		return s.earliest <= first.latest+minorSeconds && s.timed() == first.timed()
	case !first.timed():
		return s.earliest <= first.latest+lingerSeconds
	}
	return s.earliest <= min(float64(first.span.To)+lingerSeconds, first.latest+reachSeconds)
}

// elect puts the incident's signs in order, and gives it its points. The leader is
// the weightiest of those that may have come first. An incident of minor signs is emptied.
func (in *incident) elect() {
	if !slices.ContainsFunc(in.signs, func(s *sign) bool { return !s.minor }) {
		in.signs = nil
		return
	}
	for i := range in.signs {
		rest := in.signs[i:]
		next := first(rest)
		s := rest[next]
		copy(rest[1:], rest[:next])
		rest[0] = s
		in.points = max(in.points, s.points)
	}
	leader := in.signs[0]
	var later []*sign
	for _, s := range in.signs[1:] {
		same := s.marks != nil && s.stream == nil && s.Service == leader.Service // the same trouble, as traces show it
		if !same && leader.timed() && s.began > leader.began && s.latest > leader.latest && s.span.From >= leader.span.From && !s.minor {
			later = append(later, s)
			s.Why = append(s.Why, "began "+lag(leader, s)+" after "+leader.what)
		}
	}
	if len(later) == 0 {
		return
	}
	in.points += leadPoints
	slices.SortStableFunc(later, func(x, y *sign) int { return x.Onset.Compare(y.Onset) })
	var others string
	switch more := len(later) - 1; {
	case more == 1:
		others = ", and " + lag(leader, later[1]) + " before " + later[1].what
	case more > 1:
		others = ", and before " + words.Count(float64(more)) + " more changes"
	}
	leader.because(0, "%s before %s%s", lag(leader, later[0]), later[0].what, others)
}

func lag(first, second *sign) string {
	if seconds := second.Onset.Unix() - first.Onset.Unix(); seconds > 0 {
		return words.Seconds(seconds)
	}
	return "under 1s"
}

// first returns the index of the sign to put first among signs, which are in order of time.
func first(signs []*sign) int {
	// Order counts only where it is sure: between signs that are sure themselves,
	// and that traces do not show to be effects.
	effect := func(s *sign) bool { return s.follows != nil && slices.Contains(signs, s.follows) }
	deadline, likeliest := math.Inf(1), math.Inf(1)
	soonest := int64(math.MaxInt64)
	for _, s := range signs {
		if s.timed() && s.evidence >= 0 && !effect(s) {
			deadline, likeliest = min(deadline, s.latest), min(likeliest, s.began)
			soonest = min(soonest, s.span.From)
		}
	}
	const earlierPoints = 1 // for being the likelier of two to have come first
	best, most := 0, math.Inf(-1)
	for i, s := range signs {
		points := s.points
		if s.began == likeliest {
			points += earlierPoints
		} else if !s.timed() { // whatever recovers first is nearer the repair
			points -= earlierPoints * float64(endsBefore(signs, s)) / float64(len(signs))
		}
		// A faint sign's start is vague, which must not let it lead what plainly came before it.
		faint := s.minor || s.timed() && s.stream != nil && s.evidence < fairEvidence && s.Signature.Level < ingest.Fatal
		if s.earliest <= deadline && !effect(s) && (!faint || s.timed() && s.span.From == soonest) && comparePoints(points, most) < 0 {
			best, most = i, points
		}
	}
	return best
}

// endsBefore counts the signs that were under way at the start and ended before s did.
func endsBefore(signs []*sign, s *sign) (n int) {
	for _, other := range signs {
		if !other.timed() && other.span.To < s.span.To {
			n++
		}
	}
	return n
}

// confidence is high for the first cause if its change is beyond doubt and two
// more kinds of evidence agree, and low for whatever has a likelier explanation.
func (a *assessment) confidence(s *sign, leads, first bool) Confidence {
	score := min(s.support, 2)
	if s.evidence >= strongEvidence {
		score++
	}
	if a.past != nil && a.past.thin {
		score--
	}
	switch {
	case !leads || score <= 0 || s.evidence < 0 || s.stream != nil && s.Signature.Level < ingest.Warn:
		return LowConfidence
	case score == 3 && first:
		return HighConfidence
	}
	return MediumConfidence
}

// pick takes the causes from ranked signs. A sign about a whole service that is
// already named adds its reason there.
func (a *assessment) pick(ranked []*sign) {
	const enoughReasons = 6
	told := map[[2]string]bool{}
	for _, s := range ranked {
		named := 0
		var earlier *Cause
		for i := range slices.Backward(a.Causes) {
			if a.Causes[i].Service == s.Service {
				named, earlier = named+1, &a.Causes[i]
			}
		}
		switch {
		case earlier != nil && s.Signature == nil:
			if len(earlier.Why) < enoughReasons && !told[[2]string{s.Service, s.what}] {
				earlier.Why = append(earlier.Why, s.Why[0])
			}
			earlier.Trace = cmp.Or(earlier.Trace, s.Trace)
		case len(a.Causes) == mostCauses:
		case named < mostPerService || len(a.Services) <= mostPerService:
			a.Causes = append(a.Causes, s.Cause)
		}
		told[[2]string{s.Service, s.what}] = true
	}
	// No hypothesis is surer than a likelier one.
	order := []Confidence{LowConfidence, MediumConfidence, HighConfidence}
	for i := 1; i < len(a.Causes); i++ {
		a.Causes[i].Confidence = order[min(slices.Index(order, a.Causes[i].Confidence), slices.Index(order, a.Causes[i-1].Confidence))]
	}
}
