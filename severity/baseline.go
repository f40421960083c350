package severity

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/logtriage/logtriage/aggregate"
	"github.com/logtriage/logtriage/ingest"
	"github.com/logtriage/logtriage/severity/internal/focus"
	"github.com/logtriage/logtriage/severity/internal/onset"
	"github.com/logtriage/logtriage/severity/internal/stat"
	"github.com/logtriage/logtriage/severity/internal/words"
)

// The values of Comparison.Change.
const (
	changeNew  = "new"
	changeMore = "more"
	changeLess = "less"
	changeSame = "same"
)

// compare sets every signature and service against the baseline.
func (a *assessment) compare() {
	signs := map[*aggregate.Stream]*sign{}
	for _, s := range a.signs {
		signs[s.stream] = s
	}
	for _, sig := range a.Signatures {
		a.compareSignature(sig)
		if sig.Level < ingest.Warn {
			continue
		}
		for _, stream := range sig.Streams {
			a.compareStream(stream, signs[stream])
		}
	}
	a.findGone()
}

func (a *assessment) compareSignature(sig *Signature) {
	then := a.past.signatures[sig.ID]
	if then == nil {
		sig.Baseline = &Comparison{Change: changeNew}
		if sig.Trend == Steady && float64(sig.Count) > a.past.volume { // the baseline was due at least one
			sig.Trend = New
		}
		return
	}
	ratio := float64(sig.Count) / float64(then.Count) / a.past.volume
	sig.Baseline = &Comparison{then.Count, perMinute(then.Count, a.Baseline), ratio, changeSame}
	if max(ratio, 1/ratio) < onset.MinRatio {
		return
	}
	before := counted(then.Count, then.Series, a.past.window, 1)
	if stat.Differ(stat.Count{N: float64(sig.Count), Exposure: a.past.volume, Wander: before.Wander}, before) > stat.Bar(1) {
		change, trend := changeMore, Rising
		if ratio < 1 {
			change, trend = changeLess, Falling
		}
		if sig.Baseline.Change = change; sig.Trend == Steady {
			sig.Trend = trend
		}
	}
}

// compareStream adds what the baseline says to a stream's sign, and makes the
// sign if the stream is steady within the window but above the baseline.
func (a *assessment) compareStream(stream *aggregate.Stream, s *sign) {
	then, before := a.past.stream(stream), stat.Count{Exposure: 1}
	if e, ok := a.past.runUp(then, a.clumps.OfStream(stream)); ok && float64(stream.Count) >= onset.MinRatio*e.Usual.Rate()*float64(a.window.Seconds()) {
		a.addRunUp(stream, s, e)
		return
	}
	if then != nil {
		if float64(stream.Count) < onset.MinRatio*a.past.volume*float64(then.Count) {
			return
		}
		before = counted(then.Count, then.Series, a.past.window, 1)
	}
	expected := before.N * a.past.volume
	why := fmt.Sprintf("absent from the baseline (%s)", a.past.size())
	if then != nil {
		why = fmt.Sprintf("%s times as frequent as in the baseline (%s where %s were due)",
			words.Number(float64(stream.Count)/expected), words.Count(float64(stream.Count)), words.Number(expected))
	}
	if s != nil {
		s.because(0, "%s", why)
		return
	}
	span, evidence := a.aboveBaseline(stream, before)
	telling := evidence > 0 || a.suggestive(stream, then)
	if !telling && evidence < -hintEvidence {
		return
	}
	s = a.streamSign(stream, span, float64(stream.Count)-expected)
	s.Why, s.evidence = []string{why}, evidence
	s.hint, s.telling = evidence <= 0 && stream.Signature.Level < ingest.Fatal, telling
	if then == nil {
		s.points += novelPoints
		s.Why = append(s.Why, a.sizeOf(stream, span))
	} else {
		s.points += risePoints(float64(stream.Count) / expected)
	}
	if s.timed() {
		s.placeOnset(onset.Episode{Span: span, Count: stat.Count{N: float64(stream.Count)}, Novel: true})
		a.Events = append(a.Events, Event{s.Onset, "appeared", s.Signature, s.Service, why})
	}
	s.Ongoing, s.Signature.changed = s.Signature.Ongoing, s.Signature.changed || telling
	s.novel, s.findFocus = then == nil, func() { a.focusAgainstBaseline(s, then, expected) }
}

// addRunUp dates a stream's sign from an episode that began in the last of the
// baseline: the cut between the two periods fell inside the incident.
func (a *assessment) addRunUp(stream *aggregate.Stream, s *sign, e onset.Episode) {
	if s == nil {
		s = a.streamSign(stream, a.window, float64(stream.Count))
		s.Why, s.evidence = []string{a.sizeOf(stream, a.window)}, e.Evidence
		s.points += risePoints(e.Count.N / max(e.Expected, 0.1))
		s.Ongoing, s.Signature.changed = s.Signature.Ongoing, true
		s.findFocus = func() { a.focusAgainstBaseline(s, nil, 0) }
	}
	usual := "none"
	if !e.Novel {
		usual = words.Rate(e.Usual.Rate())
	}
	s.Why = slices.Insert(s.Why, 0, fmt.Sprintf("began at %s, before the window: %s against %s earlier",
		a.clock(e.From), words.Rate(e.Count.Rate()), usual))
	s.Onset, s.span.From, s.minor = moment(e.From), e.From, false
	s.placeOnset(e)
}

// clump returns how many records one failure of a stream writes, as traces or the times in either period show it.
func (a *assessment) clump(stream *aggregate.Stream) float64 {
	per := max(a.clumps.OfStream(stream), onset.Clump(stream.Series, a.window))
	if then := a.past.stream(stream); then != nil {
		per = max(per, onset.Clump(then.Series, a.past.window))
	}
	return per
}

// suggestive reports whether a stream that the baseline lacks is a cause, of low
// confidence, though short of the bar. A crash is. So are several errors, if chance
// would seldom leave them all out of the baseline, or if it is too thin to prove anything.
func (a *assessment) suggestive(stream, then *aggregate.Stream) bool {
	level, n := stream.Signature.Level, float64(stream.Count)/a.clump(stream)
	switch {
	case then != nil || level < ingest.Error:
		return false
	case level == ingest.Fatal:
		return true
	case a.flurries.Usual(float64(stream.Count), 0):
		return false
	case a.past.thin:
		return n >= 2*leastOccasions && n > a.past.volume
	}
	chance := math.Pow(a.past.volume/(a.past.volume+1), n)
	return n >= onset.MinRecords && chance*float64(1+a.past.rare) <= mentionChance
}

// aboveBaseline returns the span in which a stream most surely exceeds the
// baseline, and the evidence beyond the bar. The span is the window, or runs from
// the stream's first record, when the time before it counts as more baseline.
func (a *assessment) aboveBaseline(stream *aggregate.Stream, before stat.Count) (onset.Span, float64) {
	now := stat.Count{N: float64(stream.Count), Exposure: a.past.volume, Wander: before.Wander}
	per := a.clump(stream)
	now.N, before.N = now.N/per, before.N/per
	if now.N < leastOccasions {
		return a.window, -a.bar
	}
	if a.periodic(stream) { // a short baseline may fall between its bursts
		now.Wander = max(now.Wander, onset.Whole(stream.Series, a.window).Wander)
		before.Wander = now.Wander * max(1, a.past.volume)
	}
	whole := stat.Exceeds(now, before)
	if b := stream.Series.Buckets; len(b) > 0 && b[0].First > a.window.From {
		span := onset.Span{From: b[0].First, To: a.window.To}
		now.Exposure *= float64(span.Seconds()) / float64(a.window.Seconds())
		before.Exposure += a.past.volume - now.Exposure
		if part := stat.Exceeds(now, before) - 2*stat.SearchCost(1, 0, true); part > whole {
			return span, part - a.bar
		}
	}
	return a.window, whole - a.bar
}

func (a *assessment) sizeOf(stream *aggregate.Stream, span onset.Span) string {
	count := words.Count(float64(stream.Count))
	switch {
	case span.Seconds() <= 1:
		return count + " now"
	case span.From > a.window.From:
		return count + " from " + a.clock(span.From)
	}
	return count + " in " + words.Seconds(span.Seconds()-1)
}

func (a *assessment) focusAgainstBaseline(s *sign, then *aggregate.Stream, expected float64) {
	streams := []*aggregate.Stream{s.stream}
	var f *focus.Focus
	if then != nil {
		f = focus.OfExcess(focus.All(streams), focus.All([]*aggregate.Stream{then}), expected/float64(s.stream.Count))
	}
	if f == nil {
		f = a.fields.Of(streams, focus.All(streams))
	}
	s.setFocus(f)
}

// findGone lists the signatures, and adds signs for the services, that the
// baseline leads one to expect and the input lacks.
func (a *assessment) findGone() {
	ids, names := map[string]bool{}, map[string]bool{}
	for _, sig := range a.Signatures {
		ids[sig.ID] = true
	}
	for _, service := range a.Services {
		names[service.Name] = true
	}
	for _, sig := range a.Baseline.Signatures {
		if !ids[sig.ID] && a.absence(sig.Count, sig.Series) > stat.Bar(1) {
			a.Gone = append(a.Gone, sig)
		}
	}
	slices.SortStableFunc(a.Gone, func(x, y *aggregate.Signature) int { return cmp.Compare(y.Count, x.Count) })

	// If most services are missing, the input is a part of the system, not a silence in it.
	missing := slices.DeleteFunc(slices.Clone(a.Baseline.Services), func(s *aggregate.Service) bool { return names[s.Name] })
	if a.Period.Records == 0 || 2*len(missing) > len(a.Baseline.Services) {
		return
	}
	for _, service := range missing {
		evidence := a.absence(service.Records, service.Series) - stat.Bar(len(a.Baseline.Services))
		if evidence > 0 && service.Name != "" && service.Name != aggregate.Other && missed(service, onset.Episode{Ongoing: true}) {
			name := words.Service(service.Name)
			why := fmt.Sprintf("no records from %s; the baseline has %s", name, words.Count(float64(service.Records)))
			a.addSign(&sign{
				Cause: Cause{Service: service.Name, Why: []string{why}, Evidence: service.Streams[0].Evidence},
				what:  "the silence of " + name, points: silencePoints, evidence: evidence,
			}, a.window)
		}
	}
}

// absence returns the evidence that it is no chance to find none of what the baseline has so many of.
func (a *assessment) absence(count int64, series aggregate.Series) float64 {
	before := counted(count, series, a.past.window, 1)
	return stat.Differ(stat.Count{Exposure: a.past.volume, Wander: before.Wander / min(1, a.past.volume)}, before)
}
