package severity

import (
	"cmp"
	"slices"

	"github.com/logtriage/logtriage/aggregate"
	"github.com/logtriage/logtriage/aggregate/parallel"
	"github.com/logtriage/logtriage/ingest"
	"github.com/logtriage/logtriage/severity/internal/change"
	"github.com/logtriage/logtriage/severity/internal/onset"
	"github.com/logtriage/logtriage/severity/internal/stat"
)

const (
	// burstParts makes a burst of an episode that is over within a quarter of the window.
	burstParts = 4
	// mostEvents is more than a person reads; a ragged log has thousands.
	mostEvents = 100
)

// signatureIndex leads from a signature to the findings about it.
type signatureIndex map[*aggregate.Signature]*Signature

// describe fills in the rates and trends of signatures and services.
func (f *Findings) describe(log *change.Log, changes []*Change) signatureIndex {
	now, window := f.Period, log.Map.Span
	f.Signatures = parallel.Map(now.Signatures, func(s *aggregate.Signature) *Signature {
		sig := describe(s, now)
		shape := log.Shape(s.Streams, s.Series, window)
		if sig.Trend, sig.Episode = trendOf(shape, window); sig.Episode != nil {
			sig.changed, sig.Ongoing = true, shape.Episodes[len(shape.Episodes)-1].Ongoing
		} else {
			sig.Every, sig.Bursts, sig.Ongoing = shape.Period, shape.Bursts, sig.Ongoing || shape.Period > 0
		}
		if log.Past != nil {
			sig.compare(log.Past)
		}
		return sig
	})
	f.Services = parallel.Map(now.Services, func(s *aggregate.Service) *Service {
		series := s.ErrorSeries
		if s.Errors == 0 {
			series = s.Series
		}
		trend, _ := trendOf(log.Shape(s.Streams, series, window), window)
		return &Service{Service: s, ErrorsPerMinute: perMinute(s.Errors, now), Trend: trend, Duration: percentiles(s.Streams)}
	})
	index := make(signatureIndex, len(f.Signatures))
	for _, sig := range f.Signatures {
		index[sig.Signature] = sig
	}
	// A signature that is too rare to show a change by itself may be part of an error that does.
	for _, c := range changes {
		if (c.Kind == Errors || c.Kind == Crash) && c.Evidence > 0 && c.Act == "" {
			for _, sig := range index.of(c) {
				sig.changeWith(c)
			}
		}
	}
	if log.Past != nil {
		f.findGone(log.Past)
	}
	return index
}

// of returns the signatures that have records within c, that of its example first.
func (x signatureIndex) of(c *Change) []*Signature {
	var found []*Signature
	if c.Stream != nil {
		found = append(found, x[c.Stream.Signature])
	}
	for _, s := range c.Streams {
		within := c.Unordered || len(s.Series.Buckets) == 0 || onset.NewCurve(s.Series).In(c.Span).N > 0
		if sig := x[s.Signature]; (c.Kind == Errors || c.Kind == Crash || c.Kind == Action) && within && !slices.Contains(found, sig) {
			found = append(found, sig)
		}
	}
	return found
}

func (s *Signature) changeWith(c *Change) {
	s.changed, s.Ongoing = true, c.Ongoing || s.Episode != nil && s.Ongoing
	switch {
	case s.Trend != Steady && s.Trend != Periodic, c.Standing && !c.Baseline:
	case c.Novel:
		s.Trend = New
	case c.Ongoing:
		s.Trend = Rising
	default:
		s.Trend = Burst
	}
}

// trendOf names a shape by its main episode: the first that is not dwarfed by another.
func trendOf(shape onset.Shape, window onset.Span) (Trend, *Episode) {
	const dwarfs = 10
	if len(shape.Episodes) == 0 && shape.Period > 0 {
		return Periodic, nil
	} else if len(shape.Episodes) == 0 {
		return Steady, nil
	}
	most := slices.MaxFunc(shape.Episodes, func(a, b Episode) int { return cmp.Compare(a.Evidence, b.Evidence) }).Evidence
	e := &shape.Episodes[slices.IndexFunc(shape.Episodes, func(e Episode) bool { return e.Novel && !e.Opening || dwarfs*e.Evidence >= most })]
	switch {
	case e.Opening && e.Novel:
		return Stopped, e
	case e.Opening:
		return Falling, e
	case e.Novel && e.Ongoing:
		return New, e
	case e.Ongoing:
		return Rising, e
	case e.Novel && burstParts*e.Seconds() > window.Seconds():
		return Stopped, e
	}
	return Burst, e
}

// The values of Comparison.Change.
const (
	changeNew  = "new"
	changeMore = "more"
	changeLess = "less"
	changeSame = "same"
)

func (s *Signature) compare(past *change.Past) {
	then := past.Signature(s.ID)
	if then == nil {
		s.Baseline = &Comparison{Change: changeNew}
		if s.Trend == Steady && float64(s.Count) > past.Volume { // the baseline was due at least one
			s.Trend = New
		}
		return
	}
	ratio := float64(s.Count) / float64(then.Count) / past.Volume
	s.Baseline = &Comparison{then.Count, perMinute(then.Count, past.Period), ratio, changeSame}
	if max(ratio, 1/ratio) >= onset.MinRatio && past.Differs(float64(s.Count), then.Streams) > stat.Threshold(1) {
		how, trend := changeMore, Rising
		if ratio < 1 {
			how, trend = changeLess, Falling
		}
		if s.Baseline.Change = how; s.Trend == Steady {
			s.Trend = trend
		}
	}
}

// findGone lists the signatures that the baseline leads one to expect and the input lacks.
func (f *Findings) findGone(past *change.Past) {
	ids := map[string]bool{}
	for _, sig := range f.Signatures {
		ids[sig.ID] = true
	}
	for _, sig := range past.Signatures {
		if !ids[sig.ID] && past.Absence(sig.Streams) > stat.Threshold(1) {
			f.Gone = append(f.Gone, sig)
		}
	}
	slices.SortStableFunc(f.Gone, func(x, y *aggregate.Signature) int { return cmp.Compare(y.Count, x.Count) })
}

// events lists where the surest errors and silences began and ended.
func events(changes []*Change, signatures signatureIndex) []Event {
	changes = slices.DeleteFunc(slices.Clone(changes), func(c *Change) bool {
		noticeable := c.Kind == Crash || c.Kind == Silence && !c.Routine || c.Kind == Errors && c.Level >= ingest.Warn && c.Count >= onset.MinRecords
		return !noticeable || c.Evidence <= 0 || c.Unordered || c.Members != nil || c.Seconds() == 0
	})
	slices.SortStableFunc(changes, func(a, b *Change) int { return cmp.Compare(b.Evidence, a.Evidence) })
	var all []Event
	for _, c := range changes[:min(len(changes), mostEvents/2)] {
		e := Event{Service: c.Part.Name, Of: c}
		if c.Stream != nil {
			e.Signature = signatures[c.Stream.Signature]
		}
		begins, ends := "rose", "fell"
		if c.Kind == Silence {
			begins, ends = "silent", "resumed"
		} else if c.Novel || c.Kind == Crash {
			begins, ends = "appeared", "stopped"
		}
		if e.Time, e.Change = moment(c.From), begins; !c.Standing {
			all = append(all, e)
		}
		if e.Time, e.Change = moment(c.To-1), ends; !c.Ongoing && (c.Count >= onset.MinRecords || c.Kind == Silence) {
			all = append(all, e)
		}
	}
	slices.SortStableFunc(all, func(a, b Event) int { return a.Time.Compare(b.Time) })
	return all
}
