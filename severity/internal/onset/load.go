package onset

import "github.com/logtriage/logtriage/severity/internal/stat"

const (
	// dailySwing is how many times busier the peak of a day may be than its trough, half a day away.
	dailySwing = 8
	halfDay    = 12 * 3600
	// nearSeconds is the longest stretch on either side of an edge: in an hour or two, load does not double.
	nearSeconds = 3600
)

// load returns how many times the usual rate the traffic in span accounts for.
//
// Routine records show the traffic. Errors show it too, but they also rise
// together in an outage, so they count only for what a day's drift could do:
// so much in so long, and no leaps.
func (s search) load(span Span, calm []Span) float64 {
	ratio := s.Traffic.Ratio(span, calm...)
	if s.Traffic.Routine && len(s.Traffic.witnesses) > 0 {
		return ratio
	}
	swing := 1 + (dailySwing-1)*min(1, float64(s.Window.Seconds())/halfDay)
	in, out := s.edge(span)
	if len(s.Traffic.witnesses) == 0 {
		if leaps(s.curve, in, out) {
			return 1
		}
		return swing
	}
	if s.Traffic.leaps(in, out) || s.Traffic.leaps(out, in) {
		return 1
	}
	return min(max(ratio, 1/swing), swing)
}

// edge returns the stretches just inside and outside the edge of span that the window shows.
func (s search) edge(span Span) (in, out Span) {
	near := min(max(s.Window.Seconds()/4, 1), nearSeconds)
	if span.From == s.Window.From {
		return Span{max(span.From, span.To-near), span.To}, Span{span.To, min(s.Window.To, span.To+near)}
	}
	return Span{span.From, min(span.To, span.From+near)}, Span{max(s.Window.From, span.From-near), span.From}
}

// leaps reports whether a curve is surely more than twice as busy in one span as in another.
func leaps(c Curve, high, low Span) bool {
	usual := c.In(low)
	usual.Exposure /= MinRatio
	return stat.Exceeds(c.In(high), usual) >= cutEvidence/2.0
}
