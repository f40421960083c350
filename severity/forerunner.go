package severity

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/logtriage/logtriage/aggregate"
	"github.com/logtriage/logtriage/ingest"
	"github.com/logtriage/logtriage/severity/internal/focus"
	"github.com/logtriage/logtriage/severity/internal/onset"
	"github.com/logtriage/logtriage/severity/internal/words"
)

// How often chance may put a first record so close before an incident, for it to be mentioned or named the cause.
const (
	mentionChance = 0.05
	causeChance   = 0.01
)

// lookBack looks just before an incident for what is too faint to be a sign by
// itself. It reports whether the incident has a new leader that may have one too.
func (a *assessment) lookBack(in *incident) bool {
	leader := in.signs[0]
	if !leader.timed() || leader.span.From <= a.window.From {
		return false
	}
	earlier, routine, troubled := a.unsigned(leader.span.From)
	if a.opensTheLog(leader, earlier) {
		a.addOpeners(in, earlier)
		return false
	}
	if s, chance := a.nearest(leader, routine); chance <= mentionChance {
		mention(leader, s)
	}
	if s := a.forerunner(leader, troubled); s != nil {
		first := a.prepend(in, s, "none in the first "+words.Seconds(firstSecond(s)-a.window.From))
		first.evidence, first.novel = leader.evidence, true
		streams := []*aggregate.Stream{s}
		first.setFocus(a.fields.Of(streams, focus.All(streams)))
		return true
	}
	if s, chance := a.nearest(leader, troubled); chance <= mentionChance {
		mention(leader, s)
	}
	return false
}

// forerunner returns the stream whose first records explain the leader, or nil. One
// failure explains a known error's rise. A new error is its own explanation, unless a clump came first.
func (a *assessment) forerunner(leader *sign, troubled []*aggregate.Stream) *aggregate.Stream {
	if leader.Focus != nil {
		return nil
	}
	explains := func(s *aggregate.Stream) bool {
		return !leader.novel && leader.stream != nil && s.Signature.Level >= ingest.Error
	}
	clumps := slices.DeleteFunc(slices.Clone(troubled), func(s *aggregate.Stream) bool {
		n := a.firstRecords(s)
		return n < onset.MinRecords || 2*n < float64(s.Count)
	})
	if s, chance := a.nearest(leader, clumps); s != nil {
		// Where failures are retried, a clump may be only one.
		if n := a.firstRecords(s); chance <= mentionChance && explains(s) || chance/n <= mentionChance && !a.flurries.Usual(n, 0) {
			return s
		}
	}
	if s, chance := a.nearest(leader, troubled); chance <= causeChance && explains(s) {
		return s
	}
	return nil
}

// firstRecords counts the records of a stream's first few minutes.
func (a *assessment) firstRecords(s *aggregate.Stream) float64 {
	brief := min(minorSeconds, a.window.Seconds()/burstParts)
	return onset.NewCurve(s.Series).In(onset.Span{From: firstSecond(s), To: firstSecond(s) + brief}).N
}

// unsigned returns the streams without a sign that have logged by a second, and
// those, routine or not, that first log after the log has settled.
func (a *assessment) unsigned(second int64) (earlier, routine, troubled []*aggregate.Stream) {
	const settlingParts = 10 // in the first tenth of a window, everything is new
	signed := map[*aggregate.Stream]bool{}
	for _, s := range a.signs {
		signed[s.stream] = true
	}
	for _, s := range a.streams {
		if signed[s] || len(s.Series.Buckets) == 0 {
			continue
		}
		if firstSecond(s) <= second {
			earlier = append(earlier, s)
		}
		switch {
		case firstSecond(s) < a.window.From+a.window.Seconds()/settlingParts || a.past.stream(s) != nil:
		case s.Signature.Level < ingest.Warn:
			routine = append(routine, s)
		default:
			troubled = append(troubled, s)
		}
	}
	return earlier, routine, troubled
}

func firstSecond(s *aggregate.Stream) int64 { return s.Series.Buckets[0].First }

// nearest returns the stream that first logged last before the leader began, and
// how often chance would put one of the streams so close. The chance is 1 if none is close.
func (a *assessment) nearest(leader *sign, streams []*aggregate.Stream) (nearest *aggregate.Stream, chance float64) {
	least := minorSeconds + min(leader.span.From-int64(leader.earliest), minorSeconds) // a sparse change shows late
	for _, s := range streams {
		if lead := leader.span.From - firstSecond(s); lead >= 0 && lead < least {
			nearest, least = s, lead
		}
	}
	if nearest == nil {
		return nil, 1
	}
	return nearest, float64(len(streams)) * float64(least+1) / float64(a.window.Seconds())
}

func mention(leader *sign, s *aggregate.Stream) {
	leader.Why = append(leader.Why, fmt.Sprintf("began %s after the first %s",
		words.Seconds(leader.span.From-firstSecond(s)), words.Stream(s)))
}

// opensTheLog reports whether a log of errors begins with its incident: all that
// comes before a new, loud error is a few records of quieter ones.
func (a *assessment) opensTheLog(leader *sign, earlier []*aggregate.Stream) bool {
	const mostOpeners = 3
	before := onset.Span{From: a.window.From, To: leader.span.From}
	parts := int64(burstParts)
	if slices.ContainsFunc(earlier, a.startsLate) { // the steps of a cascade show
		parts = 2
	}
	if !leader.novel || leader.Focus != nil || a.past != nil || len(earlier) == 0 || len(earlier) > mostOpeners ||
		before.Seconds() > min(minorSeconds, a.window.Seconds()/parts) {
		return false
	}
	return !slices.ContainsFunc(earlier, func(s *aggregate.Stream) bool {
		return s.Signature.Level < ingest.Warn || s.Count < leastOccasions || s.Count >= leader.stream.Count ||
			onset.NewCurve(s.Series).In(before).N > fewRecords
	})
}

// startsLate reports whether a stream's first record comes later than its rate would have it.
func (a *assessment) startsLate(s *aggregate.Stream) bool {
	const gaps = 5 // a longer wait comes less than once in a hundred
	return (firstSecond(s)-a.window.From)*s.Count > gaps*a.window.Seconds()
}

func (a *assessment) addOpeners(in *incident, openers []*aggregate.Stream) {
	slices.SortStableFunc(openers, func(x, y *aggregate.Stream) int { return cmp.Compare(y.Earliest, x.Earliest) })
	for _, s := range openers {
		a.prepend(in, s, "there from the start of the log, which shows no calm before it")
	}
}

// prepend makes a stream the leader of an incident, from its first record on.
func (a *assessment) prepend(in *incident, stream *aggregate.Stream, why string) *sign {
	b, next := stream.Series.Buckets, in.signs[0]
	s := a.streamSign(stream, onset.Span{From: b[0].First, To: b[len(b)-1].Last + 1}, float64(stream.Count))
	s.Onset, s.Ongoing = moment(s.span.From), s.Signature.Ongoing && stream.Count >= onset.MinRecords
	s.Why = []string{why, a.size(float64(stream.Count), s.span)}
	a.Events = append(a.Events, Event{s.Onset, "appeared", s.Signature, s.Service, s.Why[1]})
	s.Why = append(s.Why, lag(s, next)+" before "+next.what)
	next.Why = append(next.Why, "began "+lag(s, next)+" after "+s.what)
	s.Signature.changeTo(New)
	in.signs = slices.Insert(in.signs, 0, s)
	return s
}

// size spells so many records in a span.
func (a *assessment) size(n float64, span onset.Span) string {
	if n < 2 {
		return "one at " + a.clock(span.From)
	}
	return fmt.Sprintf("%s in %s from %s", words.Count(n), words.Seconds(span.Seconds()), a.clock(span.From))
}
