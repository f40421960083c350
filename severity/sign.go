package severity

import (
	"fmt"
	"math"

	"github.com/logtriage/logtriage/aggregate"
	"github.com/logtriage/logtriage/ingest"
	"github.com/logtriage/logtriage/severity/internal/focus"
	"github.com/logtriage/logtriage/severity/internal/onset"
	"github.com/logtriage/logtriage/severity/internal/traces"
	"github.com/logtriage/logtriage/severity/internal/words"
)

// Points weigh signs against each other where their order in time does not
// decide. A tenfold count is worth less than anything else here.
const (
	warnPoints  = 0.5
	errorPoints = 2
	fatalPoints = 3

	novelPoints   = 2 // for a signature not seen before; a rise earns up to as much
	focusPoints   = 1.5
	tenfoldPoints = 0.25

	silencePoints      = 6 // above the new errors that it brings on its callers
	slowdownPoints     = 3.5
	firstFailurePoints = 1
	leadPoints         = 1.5
	firstPoints        = 1 // for the first change in the window
)

// hintEvidence is how far short of the bar a sign may fall and be a hint: a false one in every few logs.
const hintEvidence = 5

// A sign is a change that could be a cause.
type sign struct {
	Cause
	stream *aggregate.Stream // nil if it concerns a service as a whole
	what   string            // how the reasons of other signs name it

	span onset.Span
	// It began between earliest and latest, in Unix seconds, and likeliest at began.
	earliest, began, latest float64

	points   float64
	evidence float64 // beyond the bar; negative for a sign that is only suggestive
	support  int     // how many kinds of evidence agree with the change itself
	minor    bool    // too small to be a cause unless something follows it
	hint     bool    // short of the bar, or of little weight: it is named only after the other signs
	telling  bool    // a hint that is named though no other sign is

	novel bool // its stream has no earlier record

	findFocus func() // put off, for it is costly and a flood has thousands of signs

	marks   traces.Marks // where it shows in traces
	follows *sign        // the sign that traces show it to come after
}

func (a *assessment) addSign(s *sign, span onset.Span) *sign {
	s.span, s.Ongoing = span, span.To >= a.window.To && span.Seconds() > 0
	s.setOnset(float64(span.From), 0, 0)
	if span.From > a.window.From {
		s.Onset = moment(span.From)
	}
	a.signs = append(a.signs, s)
	return s
}

// streamSign adds a sign for so many records of a stream beyond the usual.
func (a *assessment) streamSign(stream *aggregate.Stream, span onset.Span, excess float64) *sign {
	s := &sign{
		Cause:  Cause{Signature: a.of[stream.Signature], Service: stream.Service, Evidence: stream.Evidence},
		stream: stream, what: words.Stream(stream),
		points: tenfoldPoints * math.Log10(max(excess, 1)),
	}
	s.points += [...]float64{ingest.Warn: warnPoints, ingest.Error: errorPoints, ingest.Fatal: fatalPoints}[stream.Signature.Level]
	return a.addSign(s, span)
}

func (s *sign) setOnset(began, before, after float64) {
	s.earliest, s.began, s.latest = began-before, began, began+after
}

// timed reports whether the sign began within the window.
func (s *sign) timed() bool { return !s.Onset.IsZero() }

// because adds a reason that rests on a further kind of evidence.
func (s *sign) because(points float64, format string, args ...any) {
	s.Why = append(s.Why, fmt.Sprintf(format, args...))
	s.points += points
	s.support++
}

// risePoints approaches novelPoints as a ratio grows to a hundred.
func risePoints(ratio float64) float64 { return min(math.Log10(ratio), 0.9*novelPoints) }

func (s *sign) setFocus(f *focus.Focus) {
	if f == nil {
		return
	}
	s.Focus = exportFocus(f)
	s.because(focusPoints, "%s", focusReason(f))
}

func exportFocus(f *focus.Focus) *Focus {
	if f == nil {
		return nil
	}
	return &Focus{words.Text(f.Key), words.Value(f.Value), f.Share, f.OtherShare, f.Estimated}
}

func focusReason(f *focus.Focus) string {
	share, others := words.Percent(f.Share), "other records"
	switch {
	case f.Share == 1 && !f.Estimated:
		share = "all"
	case f.Estimated:
		share = "about " + share
	}
	if f.Excess {
		share, others = share+" of the excess", "the rest"
	}
	return fmt.Sprintf("%s on %s=%s (%s of %s)", share, words.Text(f.Key), words.Text(f.Value), words.Percent(f.OtherShare), others)
}

// focusSigns looks for the focus of each sign that may become a cause.
func (a *assessment) focusSigns() {
	for _, s := range a.contenders() {
		if s.findFocus != nil {
			s.findFocus()
		}
	}
}

// changeTo marks a signature as changed by something that its own series did not show.
func (s *Signature) changeTo(trend Trend) {
	if s.changed = true; s.Trend == Steady {
		s.Trend = trend
	}
}
