package onset

import "github.com/logtriage/logtriage/severity/internal/stat"

const (
	// dailySwing is how many times busier the peak of a day may be than its trough, half a day away.
	dailySwing = 8
	halfDay    = 12 * 3600
	// nearSeconds is the longest stretch on either side of an edge: in an hour or two, load does not double.
	nearSeconds = 3600
	// sureLeap is evidence that holds though the records come in clusters.
	sureLeap = 3 * cutEvidence
)

// load returns how many times the usual rate the traffic in span accounts for.
//
// Routine records show the traffic. Errors show it too, but they also rise
// together in an outage, so they count only for what a day's drift could do:
// so much in so long, and no leaps.
func (s search) load(span Span, calm []Span) float64 {
	if s.Traffic.Routine && len(s.Traffic.witnesses) > 0 {
		return s.Traffic.Ratio(span, calm...)
	}
	swing := 1 + (dailySwing-1)*min(1, float64(s.Window.Seconds())/halfDay)
	in, out := s.edge(span, calm)
	if len(s.Traffic.witnesses) == 0 {
		if leaps(s.curve, in, out) {
			return 1
		}
		return swing
	}
	if s.Traffic.leaps(in, out) || s.Traffic.leaps(out, in) {
		return 1
	}
	// The errors of a few minutes may dip by chance, so those around them are heard too.
	ratio := s.Traffic.Ratio(span, calm...)
	if short := s.near() - span.Seconds(); short > 0 {
		span = Span{max(s.Window.From, span.From-short/2), min(s.Window.To, span.To+short/2)}
		ratio = max(ratio, s.Traffic.Ratio(span, calm...))
	}
	switch busiest := s.Traffic.witnesses[0]; {
	case leap(s.curve, in, out) >= sureLeap: // it leapt alone, so it did not drift
		ratio = min(ratio, 1)
	case !leaps(s.curve, in, out) && !leaps(busiest.curve, in, out): // it crept, and may have done so with the load
		ratio = max(ratio, busiest.utmost(span, calm))
	}
	least := 1 / swing
	if s.curve.In(calm...).Exposure < float64(s.near()) { // too short to show that the load was higher then
		least = 1
	}
	return min(max(ratio, least), swing)
}

// near returns the length of a stretch in which load does not double.
func (s search) near() int64 { return min(max(s.Window.Seconds()/4, 1), nearSeconds) }

// edge returns the stretches just inside and outside the edge of span that the window shows.
// After a lull or a ripple in a rise, the outside is the calm before the rise.
func (s search) edge(span Span, calm []Span) (in, out Span) {
	near := s.near()
	if span.From == s.Window.From {
		return Span{max(span.From, span.To-near), span.To}, Span{span.To, min(s.Window.To, span.To+near)}
	}
	foot := span.From
	for _, c := range calm {
		if c.To <= span.From && 2*c.Seconds() >= near {
			foot = c.To
		}
	}
	return Span{span.From, min(span.To, span.From+near)}, Span{max(s.Window.From, foot-near), foot}
}

// leap returns the evidence that a curve is more than twice as busy in one span as in another.
func leap(c Curve, high, low Span) float64 {
	usual := c.In(low)
	usual.Exposure /= MinRatio
	return stat.Exceeds(c.In(high), usual)
}

func leaps(c Curve, high, low Span) bool { return leap(c, high, low) >= cutEvidence/2.0 }
