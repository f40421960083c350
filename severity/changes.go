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
	// crowdedRatio is the least rise of a total that confirms a rise on one value.
	crowdedRatio = 1.25
	// burstParts makes a burst of an episode that is over within a quarter of the window.
	burstParts = 4
)

// A change is an episode in some streams of one signature.
type change struct {
	onset.Episode
	streams []*aggregate.Stream
	width   int64 // of the buckets that it was found in
}

// findChanges tests every signature against its own rate: service by service,
// and then as a whole.
func (a *assessment) findChanges() {
	for _, sig := range a.Signatures {
		finder := a.finder(func(s *aggregate.Stream) bool { return s.Signature == sig.Signature })
		var changes []change
		var shape onset.Shape
		for i, stream := range sig.Streams {
			shape = finder.Find(stream.Series)
			changes = append(changes, a.changesIn(sig.Streams[i:i+1], stream.Series, shape)...)
		}
		if len(sig.Streams) > 1 && len(changes) == 0 {
			shape = finder.Find(sig.Series)
			changes = a.changesIn(sig.Streams, sig.Series, shape)
		}
		if len(changes) == 0 && shape.Bursts == 0 && sig.Level >= ingest.Warn {
			changes = a.faintChanges(sig, finder)
		}
		if len(changes) > 0 {
			a.report(sig, changes)
		} else {
			describeHabit(sig, shape)
		}
	}
}

// changesIn leaves out the episodes that only mirror a silence of their service.
func (a *assessment) changesIn(streams []*aggregate.Stream, series aggregate.Series, shape onset.Shape) []change {
	var changes []change
	for _, e := range shape.Episodes {
		if len(streams) > 1 || !a.mirrorsSilence(e, streams[0].Service) {
			changes = append(changes, change{e, streams, series.Width})
		}
	}
	return changes
}

// faintChanges finds what is too small for a test of rates: a crash, which needs
// no repeating, and a rise on one value of a field.
func (a *assessment) faintChanges(sig *Signature, finder onset.Finder) []change {
	var changes []change
	for i, stream := range sig.Streams {
		b := stream.Series.Buckets
		if len(b) == 0 {
			continue
		}
		span := onset.Span{From: b[0].First, To: b[len(b)-1].Last + 1}
		if sig.Level == ingest.Fatal && 2*span.Seconds() < a.window.Seconds() {
			e := finder.Test(stream.Series, span)
			e.Opening, e.Novel, e.Evidence = false, true, 0
			changes = append(changes, change{e, sig.Streams[i : i+1], 1})
		} else if span, ok := focus.Crowded(stream, a.window, a.bar); ok {
			lenient := finder
			lenient.Bar = 0 // the span was found by other evidence
			if e := lenient.Test(stream.Series, span); e.Evidence > 0 && e.Count.N >= crowdedRatio*e.Expected {
				doubt := a.window.Seconds() / int64(len(stream.Samples))
				changes = append(changes, change{e, sig.Streams[i : i+1], doubt})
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
	}
	return []string{
		fmt.Sprintf("%s times its usual rate from %s", words.Number(e.Count.Rate()/e.Usual.Rate()), a.clock(e.From)),
		fmt.Sprintf("%s: %s against %s", size, rate, usual),
	}
}

// changeSign adds the sign for a change, unless the baseline has the like.
func (a *assessment) changeSign(c change) *sign {
	stream := firstIn(c.streams, c.Span)
	if a.past != nil && a.past.hasTheLike(stream, c.Episode) {
		sig := a.of[stream.Signature]
		sig.Why = append(sig.Why, "the baseline has the like")
		return nil
	}
	s := a.streamSign(stream, c.Span, c.Count.N-c.Expected)
	s.Why, s.evidence = a.reasons(c.Episode), c.Evidence
	in, out := focus.Split(c.streams, c.Span)
	if c.Novel || c.Expected == 0 {
		s.points += novelPoints
	} else {
		s.points += risePoints(c.Count.N / c.Expected)
	}
	// The sample holds every record of a rare stream, and so every trace.
	occasions := int(c.Count.N)
	if !stream.Sampled {
		occasions = in.Occasions()
	}
	s.minor = occasions < leastOccasions && stream.Signature.Level < ingest.Fatal
	if c.Opening {
		// Programs grumble as they start, and warnings come and go.
		s.minor = s.minor || stream.Signature.Level < ingest.Error || c.Seconds() < min(minute, a.window.Seconds()/burstParts)
	} else {
		s.placeOnset(c)
	}
	f := focus.OfExcess(in, out, c.Expected/c.Count.N)
	if f == nil || c.Novel {
		f = a.fields.Of(c.streams, in)
	}
	s.setFocus(f)
	s.cite(in, f)
	return s
}

// placeOnset says how well the start of a change is known. A new signature began
// no later than its first record, and a few of its gaps before that at most;
// a rise is also blurred by the usual records around it.
func (s *sign) placeOnset(c change) {
	const gaps = 3 // a longer wait for the first record comes one time in twenty
	gap := float64(c.Seconds()) / max(c.Count.N-c.Expected, 1)
	first := float64(c.From)
	if c.Novel {
		if at := s.stream.Earliest; at != ingest.NoTime && at/1e9 == c.From {
			first = float64(at) / 1e9
		}
		s.setOnset(first-gap, (gaps-1)*gap, gap)
		return
	}
	blur := gaps * gap * c.Expected / max(c.Count.N-c.Expected, 1)
	s.setOnset(first+float64(c.width)/2, gaps*gap+blur+float64(c.width), 2*blur+float64(c.width))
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
