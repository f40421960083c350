package severity

import (
	"fmt"
	"slices"

	"github.com/logtriage/logtriage/aggregate"
	"github.com/logtriage/logtriage/ingest"
	"github.com/logtriage/logtriage/severity/internal/focus"
	"github.com/logtriage/logtriage/severity/internal/onset"
	"github.com/logtriage/logtriage/severity/internal/words"
)

const (
	// leastOccasions is the fewest failures that make a cause with nothing after them.
	leastOccasions = 5
	// plainRatio is a rise beyond what rates wander by themselves. A smaller one
	// needs strong evidence, a focus or a sequel to be a cause.
	plainRatio = 5
	// crowdedRatio is the least rise of a total that confirms a rise on one value.
	crowdedRatio = 1.25
	// burstParts makes a burst of an episode that is over within a quarter of the window.
	burstParts = 4
)

// A change is an episode in some streams of one signature.
type change struct {
	onset.Episode
	streams []*aggregate.Stream
}

// A history is what a signature did: it changed, or else it has a shape that it keeps.
type history struct {
	changes []change
	shape   onset.Shape
}

func (a *assessment) findChanges() {
	histories := mapAll(a.Signatures, a.history)
	var troubled []aggregate.Series
	for i, sig := range a.Signatures {
		if sig.Level >= ingest.Warn && histories[i].shape.Period == 0 {
			troubled = append(troubled, sig.Series)
		}
	}
	a.flurries = onset.NewFlurries(troubled, a.window).Or(a.past.flurries())
	for i, sig := range a.Signatures {
		changes := slices.DeleteFunc(histories[i].changes, func(c change) bool {
			return sig.Level < ingest.Fatal && a.flurries.Usual(c.Count.N, c.Seconds())
		})
		if len(changes) > 0 {
			a.report(sig, changes)
		} else {
			describeHabit(sig, histories[i].shape)
		}
	}
}

// history tests a signature against its own rate: service by service, and then as a whole.
func (a *assessment) history(sig *Signature) (h history) {
	finder := a.finder(func(s *aggregate.Stream) bool { return s.Signature == sig.Signature })
	for i, stream := range sig.Streams {
		finder.Clump = a.clumps.OfStream(stream)
		h.shape = finder.Find(stream.Series)
		h.changes = append(h.changes, a.changesIn(sig.Streams[i:i+1], h.shape)...)
	}
	if len(sig.Streams) > 1 && len(h.changes) == 0 {
		h.shape = finder.Find(sig.Series)
		h.changes = a.changesIn(sig.Streams, h.shape)
	}
	if len(h.changes) == 0 && h.shape.Bursts == 0 && sig.Level >= ingest.Warn {
		h.changes = a.faintChanges(sig, finder)
	}
	return h
}

// changesIn leaves out the episodes that only mirror a silence of their service, and modest ones beside a plain one.
func (a *assessment) changesIn(streams []*aggregate.Stream, shape onset.Shape) []change {
	var changes []change
	plain := slices.ContainsFunc(shape.Episodes, func(e onset.Episode) bool { return !a.modest(e) })
	for _, e := range shape.Episodes {
		if plain && a.modest(e) && !e.Novel {
			continue
		}
		if len(streams) > 1 || !a.mirrorsSilence(e, streams[0].Service) {
			changes = append(changes, change{e, streams})
		}
	}
	return changes
}

// faintChanges finds what is too small to be cut out of its series: a crash, which
// needs no repeating, a few records close together, and a rise on one value of a field.
func (a *assessment) faintChanges(sig *Signature, finder onset.Finder) []change {
	var changes []change
	for i, stream := range sig.Streams {
		b := stream.Series.Buckets
		if len(b) == 0 {
			continue
		}
		span := onset.Span{From: b[0].First, To: b[len(b)-1].Last + 1}
		finder.Clump = a.clumps.OfStream(stream)
		if 2*span.Seconds() < a.window.Seconds() && (sig.Level == ingest.Fatal || stream.Count >= onset.MinRecords) {
			e := finder.Test(stream.Series, span)
			if sig.Level == ingest.Fatal {
				e.Opening, e.Novel, e.Evidence = false, true, max(e.Evidence, 0)
			}
			if e.Evidence >= 0 {
				changes = append(changes, change{e, sig.Streams[i : i+1]})
			}
		} else if span, ok := focus.Crowded(stream, a.window, a.bar); ok {
			lenient := finder
			lenient.Bar = 0 // the span was found by other evidence
			if e := lenient.Test(stream.Series, span); e.Evidence > 0 && e.Count.N >= crowdedRatio*e.Expected {
				doubt := a.window.Seconds() / int64(len(stream.Samples))
				e.Doubt = onset.Span{From: min(e.Doubt.From, span.From-doubt), To: max(e.Doubt.To, span.From+doubt)}
				changes = append(changes, change{e, sig.Streams[i : i+1]})
			}
		}
	}
	return changes
}

func describeHabit(sig *Signature, shape onset.Shape) {
	switch {
	case shape.Period > 0:
		sig.Trend, sig.Ongoing = Periodic, true
		sig.Why = []string{fmt.Sprintf("repeats every %s (%d bursts)", words.Seconds(shape.Period), shape.Bursts)}
	case shape.Bursts > 0:
		sig.Why = []string{fmt.Sprintf("comes in bursts all through the window (%d of them)", shape.Bursts)}
	}
}

// report turns a signature's changes into its trend, events and signs.
func (a *assessment) report(sig *Signature, changes []change) {
	main := mainChange(changes)
	sig.Trend, sig.Why = a.trend(main.Episode), a.reasons(main.Episode)
	sig.Ongoing = slices.ContainsFunc(changes, func(c change) bool { return c.Ongoing })
	sig.changed = true
	if sig.Level < ingest.Warn {
		if a.levelless && main.Novel && !main.Opening && main.Evidence >= strongEvidence {
			a.addEvents(main.Episode, sig, firstIn(main.streams, main.Span).Service)
			a.changeSign(main)
		}
		return
	}
	for len(changes) > 0 {
		// A stream's episodes are one sign, which goes on if the last of them does.
		n := 1
		for n < len(changes) && changes[n].streams[0] == changes[0].streams[0] {
			n++
		}
		for _, c := range changes[:n] {
			a.addEvents(c.Episode, sig, firstIn(c.streams, c.Span).Service)
		}
		if s := a.changeSign(mainChange(changes[:n])); s != nil {
			s.Ongoing = changes[n-1].Ongoing
			if n > 1 {
				s.Why = append(s.Why, fmt.Sprintf("%d episodes in all, the last from %s", n, a.clock(changes[n-1].From)))
			}
		} else if len(sig.Streams) == 1 {
			sig.changed = false
		}
		changes = changes[n:]
	}
}

// mainChange returns the first change that is not dwarfed by another.
func mainChange(changes []change) change {
	const dwarfs = 10
	var most float64
	for _, c := range changes {
		most = max(most, c.Evidence)
	}
	return changes[slices.IndexFunc(changes, func(c change) bool { return c.Novel && !c.Opening || dwarfs*c.Evidence >= most })]
}

func (a *assessment) trend(e onset.Episode) Trend {
	brief := burstParts*e.Seconds() <= a.window.Seconds()
	switch {
	case e.Opening && e.Novel:
		return Stopped
	case e.Opening:
		return Falling
	case e.Novel && (e.Ongoing || e.Count.N < onset.MinRecords):
		return New
	case e.Ongoing:
		return Rising
	case e.Novel && !brief:
		return Stopped
	}
	return Burst
}

func (a *assessment) reasons(e onset.Episode) []string {
	rate, usual := words.Rate(e.Count.Rate()), words.Rate(e.Usual.Rate())
	size := fmt.Sprintf("%s in %s", words.Count(e.Count.N), words.Seconds(e.Seconds()))
	switch {
	case e.Opening && e.Novel:
		return []string{fmt.Sprintf("%s until %s, then none for %s", rate, a.clock(e.To-1), words.Seconds(a.window.To-e.To))}
	case e.Opening:
		return []string{fmt.Sprintf("%s until %s, then %s", rate, a.clock(e.To-1), usual)}
	case e.Novel && e.From == a.window.From:
		return []string{size + " from " + a.clock(e.From)}
	case e.Novel && e.Count.N < 2:
		return []string{"none in the first " + words.Seconds(e.From-a.window.From), "one at " + a.clock(e.From)}
	case e.Novel:
		return []string{"none in the first " + words.Seconds(e.From-a.window.From), size + " from " + a.clock(e.From)}
	case e.Usual.N == 0:
		return []string{size + " from " + a.clock(e.From)}
	case e.Count.Rate() < onset.MinRatio*e.Usual.Rate() && e.Count.N >= onset.MinRatio*e.Expected:
		return []string{fmt.Sprintf("%s from %s, where the traffic explains %s", size, a.clock(e.From), words.Count(e.Expected))}
	}
	return []string{
		fmt.Sprintf("%s times its usual rate from %s", words.Number(e.Count.Rate()/e.Usual.Rate()), a.clock(e.From)),
		fmt.Sprintf("%s: %s against %s", size, rate, usual),
	}
}

// changeSign adds the sign for a change, unless the baseline has the like.
func (a *assessment) changeSign(c change) *sign {
	stream := firstIn(c.streams, c.Span)
	if a.past != nil && a.past.hasTheLike(stream, c.Episode, a.clumps.OfStream(stream)) {
		sig := a.of[stream.Signature]
		sig.Why = append(sig.Why, "the baseline has the like")
		return nil
	}
	s := a.streamSign(stream, c.Span, c.Count.N-c.Expected)
	s.Why, s.evidence = a.reasons(c.Episode), c.Evidence
	if c.Novel || c.Expected == 0 {
		s.points += novelPoints
	} else {
		s.points += risePoints(c.Count.N / c.Expected)
	}
	s.novel = c.Novel && !c.Opening
	few := a.few(c.Episode) && stream.Signature.Level < ingest.Fatal
	s.minor = few || a.modest(c.Episode)
	if c.Opening {
		// Programs grumble as they start, and warnings come and go.
		s.minor = s.minor || stream.Signature.Level < ingest.Error || c.Seconds() < min(minute, a.window.Seconds()/burstParts)
	} else {
		s.placeOnset(c.Episode)
	}
	s.findFocus = func() {
		in, out := focus.Split(c.streams, c.Span)
		f := focus.OfExcess(in, out, c.Expected/c.Count.N)
		if f != nil && !few && !c.Opening {
			s.minor = false
		}
		if f == nil || c.Novel {
			f = a.fields.Of(c.streams, in)
		}
		s.setFocus(f)
		s.cite(in, f)
	}
	return s
}

// few reports whether an episode could be a failure or two, with their retries.
func (a *assessment) few(e onset.Episode) bool {
	retried := !e.Novel && e.Seconds() <= minute && e.Count.N < 2*leastOccasions
	return retried || e.Count.N < leastOccasions*e.Clump || a.flurries.Usual(e.Count.N, 0)
}

// modest reports whether an episode could be the wandering of a rate. The smaller
// the rise, the more evidence it needs; and so does one that may be the time of day.
func (a *assessment) modest(e onset.Episode) bool {
	const slowSeconds = 3 * 60 * minute // long enough for the time of day to tell
	slow := e.Seconds() > slowSeconds || burstParts*(a.window.Seconds()-e.Seconds()) < a.window.Seconds()
	return slow && e.Evidence < strongEvidence || e.Evidence < strongEvidence*(plainRatio-e.Count.N/max(e.Expected, 0.1))
}

// placeOnset says how well the start of a change is known. A new signature began
// no later than its first record, and a few of its gaps before that at most.
func (s *sign) placeOnset(e onset.Episode) {
	if !e.Novel {
		s.earliest, s.latest = float64(e.Doubt.From), float64(e.Doubt.To)
		s.began = (float64(e.From) + s.latest) / 2
		return
	}
	const gaps = 3 // a longer wait for the first record comes one time in twenty
	gap, first := float64(e.Seconds())/max(e.Count.N, 1), float64(e.From)
	if at := s.stream.Earliest; at != ingest.NoTime && at/1e9 == e.From {
		first = float64(at) / 1e9
	}
	s.setOnset(first-gap, (gaps-1)*gap, gap)
}

// cite points a sign at the first sample that shows it, if the stream's first record does not.
func (s *sign) cite(samples focus.Group, f *focus.Focus) {
	if s.stream != nil && s.stream.Earliest/1e9 >= s.span.From && s.stream.Earliest != ingest.NoTime {
		return
	}
	for _, sample := range samples {
		if f == nil || slices.Contains(sample.Fields, f.Field) {
			s.Evidence = sample.Place
			return
		}
	}
}

// firstIn returns the stream that has the first record in span.
func firstIn(streams []*aggregate.Stream, span onset.Span) *aggregate.Stream {
	best, first := streams[0], span.To
	if len(streams) == 1 {
		return best
	}
	for _, s := range streams {
		i := slices.IndexFunc(s.Series.Buckets, func(b aggregate.Bucket) bool { return b.Last >= span.From })
		if i >= 0 && s.Series.Buckets[i].First < first {
			best, first = s, s.Series.Buckets[i].First
		}
	}
	return best
}
