package onset

import (
	"cmp"
	"math"
	"slices"

	"github.com/logtriage/logtriage/aggregate"
	"github.com/logtriage/logtriage/severity/internal/stat"
)

const (
	// MinRatio is the least change of rate worth a reader's attention.
	MinRatio = 2
	// MinRecords is the least that can make an episode.
	MinRecords = 3
	// faded is the share of an episode's rate below which it is over, whatever came before it.
	faded = 0.02
	// mostTested bounds the work on a ragged series.
	mostTested = 8
	// roomySeconds is long enough for a span to show retry bursts within it, and not be one itself.
	roomySeconds = 10 * RetrySeconds
)

// An Episode is a span in which a series ran above its usual rate.
type Episode struct {
	Span
	Count       stat.Count // within the span
	Usual       stat.Count // the calm that it is set against
	Expected    float64    // the records that the usual rate and the traffic explain
	ClusterSize float64    // the records that one failure writes; at least 1
	Evidence    float64    // beyond the threshold
	Doubt       Span       // the seconds at which it may have begun
	Novel       bool       // the series has no earlier record or, if it is an opening, no later one
	Opening     bool       // it was under way when the window began
	Ongoing     bool       // it was under way when the window ended
}

// A Shape is what a series did over the window.
type Shape struct {
	Episodes []Episode // in order
	Period   int64     // seconds between scheduled bursts; 0 if there are none
	Bursts   int       // how many scheduled or habitual bursts it has
}

// A Finder finds the shapes of series within one window.
type Finder struct {
	Window    Span
	Traffic   Traffic // apart from the series in question
	Threshold float64 // the evidence that an episode needs
	// ClusterSize is how many records traces show one request to write, if more than one: they are one piece of evidence.
	ClusterSize float64
}

// Find returns the shape of a series.
func (f Finder) Find(series aggregate.Series) Shape {
	segs := segments(series.Buckets, f.Window)
	plan := findSchedule(clusters(series.Buckets, f.Window), f.Window)
	if len(segs) == 1 {
		return Shape{Period: plan.period, Bursts: len(plan.beats)}
	}
	s := search{f, NewCurve(series), series.Width}
	raised := s.raised(segs)
	if plan.period == 0 {
		plan = findSchedule(raised, f.Window)
	}
	if plan.period == 0 {
		raised = s.bridge(raised)
	}
	shape := Shape{Period: plan.period, Bursts: len(plan.beats)}
	habit := plan.period > 0 || habitual(raised, f.Window)
	if habit && plan.period == 0 {
		shape.Bursts = len(raised)
	}
	// The bursts of a bursty series are part of its usual variability.
	// So are the retry bursts of one whose records come in clusters.
	var holes []Span
	clustered := len(raised) > 1 && s.curve.clusterSize([]Span{f.Window}, s.width, leastRetryBursts) > 1
	for _, r := range raised {
		if !clustered || r.N > retryRecords {
			holes = append(holes, r.Span)
		}
	}
	for _, r := range s.strongest(slices.DeleteFunc(raised, plan.covers)) {
		calm := f.Window.Without(r.Span)
		if !habit && slices.Contains(holes, r.Span) {
			calm = f.Window.Without(holes...)
		}
		if e := s.test(r.Span, calm); e.Evidence > 0 && e.Count.N >= MinRatio*e.Expected {
			shape.Episodes = append(shape.Episodes, e)
		}
	}
	return shape
}

// Test sets a given span of a series against the rest of the window.
func (f Finder) Test(series aggregate.Series, span Span) Episode {
	return search{f, NewCurve(series), series.Width}.test(span, f.Window.Without(span))
}

// habitual reports whether bursts come all through the window: the calm before
// the first is not much longer than the calms between them.
func habitual(bursts []segment, window Span) bool {
	var longest int64
	for i := 1; i < len(bursts); i++ {
		longest = max(longest, bursts[i].From-bursts[i-1].To)
	}
	return len(bursts) >= 3 && bursts[0].From-window.From < 2*longest
}

type search struct {
	Finder
	curve Curve
	width int64
}

// raised joins segments into the spans that stand above the calm around them.
func (s search) raised(segs []segment) []segment {
	const mostCalms = 16 // the latest tell the usual rate; all would make a ragged stream's search quadratic
	var found []segment
	var holes []Span
	i := s.opening(segs)
	if i > 0 {
		span := Span{s.Window.From, segs[i].From}
		found, holes = append(found, segment{span, s.curve.In(span)}), append(holes, span)
	}
	foot := i // where the present climb began
	for i++; i < len(segs); i++ {
		if segs[i].Rate() <= segs[i-1].Rate() {
			foot = i
			continue
		}
		calm := Span{s.Window.From, segs[i].From}.Without(holes...)
		calm = calm[max(0, len(calm)-mostCalms):]
		if segs[i].Rate() < MinRatio*segs[foot].Rate() || !s.above(segs[i], calm, MinRatio) {
			continue
		}
		run := segs[i]
		for i++; i < len(segs) && segs[i].Rate() > faded*run.Rate() && s.above(segs[i], calm, (1+MinRatio)/2.0); i++ {
			if segs[i].Rate() >= outsize*run.Rate() && s.test(run.Span, calm).Evidence < cutEvidence {
				run = segs[i] // a leap after a doubtful climb begins at the leap
				continue
			}
			run = run.join(segs[i])
		}
		found, holes, foot = append(found, run), append(holes, run.Span), i
	}
	return found
}

// bridge joins raised spans across lulls, and runs the last on to the end of the
// window across one. Failures come in clusters, and a lull is not a recovery.
func (s search) bridge(raised []segment) []segment {
	var joined []segment
	for _, r := range raised {
		if n := len(joined) - 1; n >= 0 && s.lull(joined[n], r) {
			r.From, joined = joined[n].From, joined[:n]
		}
		joined = append(joined, segment{r.Span, s.curve.In(r.Span)})
	}
	if n := len(joined) - 1; n >= 0 && joined[n].From > s.Window.From && s.Window.To-joined[n].To <= s.curve.LongestGap(joined[n].Span) {
		joined[n].To = s.Window.To
	}
	return joined
}

// lull reports whether the time between two raised spans is a small part of the first.
// If the first is the start of the series, it may be a small part of both.
func (s search) lull(first, second segment) bool {
	const parts = 5
	gap := parts * (second.From - first.To)
	if s.curve.In(Span{s.Window.From, first.From}).N == 0 && first.From > s.Window.From {
		return gap <= first.Seconds()+second.Seconds()
	}
	return gap <= first.Seconds() && second.Rate() < outsize*first.Rate()
}

// opening returns how many segments at the start of the window are raised: those
// up to the clearest fall, if they stand above all that follows.
func (s search) opening(segs []segment) int {
	best, most := 0, 0.0
	for i := 1; i < len(segs); i++ {
		head, rest := Span{s.Window.From, segs[i].From}, Span{segs[i].From, s.Window.To}
		after := s.curve.In(rest)
		if MinRatio*segs[i-1].Rate() <= after.Rate() { // a mere dip is part of it
			break
		}
		before := s.curve.In(head)
		evidence := stat.Exceeds(before, after)
		if evidence > most && segs[0].Rate() >= MinRatio*segs[i].Rate() && before.Rate() >= MinRatio*after.Rate() &&
			s.above(segment{head, before}, []Span{rest}, MinRatio) {
			best, most = i, evidence
		}
	}
	return best
}

// above reports whether a segment has so many times the rate that the calm and the traffic explain.
func (s search) above(seg segment, calm []Span, times float64) bool {
	return seg.N > 0 && seg.Rate() >= times*s.curve.In(calm...).Rate()*s.load(seg.Span, calm)
}

// strongest keeps the raised spans that are worth testing, in order.
func (s search) strongest(raised []segment) []segment {
	raised = slices.DeleteFunc(raised, func(r segment) bool { return r.N < MinRecords })
	if len(raised) > mostTested {
		evidence := func(r segment) float64 { return stat.Exceeds(r.Count, s.curve.In(s.Window.Without(r.Span)...)) }
		slices.SortStableFunc(raised, func(a, b segment) int { return cmp.Compare(evidence(b), evidence(a)) })
		raised = raised[:mostTested]
		slices.SortFunc(raised, func(a, b segment) int { return cmp.Compare(a.From, b.From) })
	}
	return raised
}

// test sets span against calm.
func (s search) test(span Span, calm []Span) Episode {
	e := Episode{
		Span: span, Count: s.curve.In(span), Usual: s.curve.In(calm...),
		Opening: span.From == s.Window.From, Ongoing: span.To == s.Window.To,
	}
	if e.Opening {
		e.Novel = s.curve.In(Span{span.To, s.Window.To}).N == 0
	} else {
		e.Novel = s.curve.In(Span{s.Window.From, span.From}).N == 0
	}
	clusterSize := s.curve.clusterSize(calm, s.width, 1)
	e.ClusterSize = max(s.ClusterSize, clusterSize)
	if span.Seconds() >= roomySeconds {
		e.ClusterSize = max(e.ClusterSize, s.curve.clusterSize([]Span{span}, s.width, 2))
	}
	in, out := s.curve.dispersed(span, calm, s.width, clusterSize)
	in.Exposure *= s.load(span, calm)
	e.Expected = out.Rate() * in.Exposure
	// The first and the last record mark the edges, so one of them is not evidence.
	in.N--
	in, out = e.occasions(in), e.occasions(out)
	cost := stat.SearchCost(float64(s.Window.Seconds()), e.Count.Exposure, e.Opening || e.Ongoing)
	e.Evidence = stat.Exceeds(in, out) - cost - s.Threshold
	e.Doubt = s.doubt(e)
	return e
}

// occasions turns a count of records into one of the requests that wrote them.
func (e Episode) occasions(c stat.Count) stat.Count {
	c.N /= e.ClusterSize
	return c
}

// doubt returns the seconds that explain the records nearly as well as the
// episode's own start does: a likelihood interval.
func (s search) doubt(e Episode) Span {
	const nearly = 4 // in evidence: fifty times less likely
	high, low := e.Count.Rate(), max(e.Expected, 0.5)/e.Count.Exposure
	doubt := Span{e.From, e.From + 1}
	if high <= low {
		return e.Span
	}
	// gain is how much better the high rate explains a span than the low one.
	gain := func(span Span) float64 {
		c := s.curve.In(span)
		return (c.N*math.Log(high/low) - (high-low)*c.Exposure) / e.ClusterSize
	}
	for _, b := range s.curve.within(Span{s.Window.From, e.To}) {
		switch {
		case b.First < doubt.From && gain(Span{b.First, e.From}) > -nearly:
			doubt.From = b.First
		case b.First >= e.From && gain(Span{e.From, b.First}) < nearly:
			doubt.To = b.Last + 1
		}
	}
	// It may have begun some time before its first record.
	doubt.From = min(doubt.From, e.From-int64(nearly*e.ClusterSize/(high-low))) - (s.width - 1)
	return doubt
}
