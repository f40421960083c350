package summary

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/logtriage/logtriage/aggregate"
	"github.com/logtriage/logtriage/ingest"
	"github.com/logtriage/logtriage/report/internal/digest"
	"github.com/logtriage/logtriage/report/internal/phrase"
	"github.com/logtriage/logtriage/severity"
)

// mostInstances is enough to set the worst against some siblings.
const mostInstances = 6

func (w writer) services() {
	for i, s := range w.d.Services[:w.sel[digest.Services]] {
		w.Key(s.Name).Object(func() {
			w.Key("records").Int(s.Records)
			w.Key("errors").Int(s.Errors)
			w.Key("errorsPerMinute").Float(s.ErrorsPerMinute)
			w.Key("trend").String(string(s.Trend))
			w.duration(s.Duration)
			if i < w.sel[digest.Instances] {
				w.instances(s)
			}
			w.series("series", s.Series)
			w.series("errorSeries", s.ErrorSeries)
		})
	}
}

func (w writer) instances(s *severity.Service) {
	// One instance, or records that name none, tell nothing apart.
	named := slices.DeleteFunc(slices.Clone(s.Instances), func(in *aggregate.Instance) bool { return in.Name == "" })
	if len(named) == 0 || len(named) == 1 && named[0].Name == s.Name {
		return
	}
	var omitted int
	if !w.d.All && len(named) > mostInstances {
		blamed := func(in *aggregate.Instance) int64 {
			if len(w.d.Causes) > 0 && w.d.Causes[0].Instance == in.Name {
				return math.MaxInt64
			}
			return in.Errors
		}
		slices.SortStableFunc(named, func(a, b *aggregate.Instance) int { return cmp.Compare(blamed(b), blamed(a)) })
		named, omitted = named[:mostInstances], len(named)-mostInstances
	}
	w.Key("instances").Object(func() {
		for _, in := range named {
			w.Key(in.Name).Object(func() {
				w.Key("records").Int(in.Records)
				w.Key("errors").Int(in.Errors)
				first, last := digest.Span(in.Activity.Series())
				w.ifKnown("first", first)
				w.ifKnown("last", last)
				if n := len(in.Versions); n > 0 {
					w.Key("version").String(in.Versions[n-1].Name)
				}
			})
		}
	})
	w.ifAny("omittedInstances", int64(omitted))
}

func (w writer) events() {
	for _, e := range w.d.ListedEvents(w.sel) {
		w.Object(func() {
			w.Key("time").Time(e.Time)
			w.Key("change").String(e.Change)
			if e.Signature != nil {
				w.Key("signature").String(e.Signature.ID)
			}
			w.ifSet("service", e.Service)
			w.ifSet("detail", phrase.Detail(e))
		})
	}
}

func (w writer) identity(s *aggregate.Signature) {
	w.Key("id").String(s.ID)
	w.Key("level").String(s.Level.String())
	w.Key("class").String(s.Class)
	w.Key("template").String(s.Template)
}

func (w writer) signature(s *severity.Signature, detailed bool) {
	w.identity(s.Signature)
	w.Key("severity").String(s.Severity.String())
	w.Key("count").Int(s.Count)
	w.Key("perMinute").Float(s.PerMinute)
	w.Key("trend").String(string(s.Trend))
	if !detailed {
		return
	}
	w.Key("peakPerMinute").Float(s.PeakPerMinute)
	w.Key("ongoing").Bool(s.Ongoing)
	first, last := digest.Span(s.Series)
	w.ifKnown("first", first)
	w.ifKnown("last", last)
	w.Key("services").Object(func() {
		for _, stream := range s.Streams {
			w.Key(stream.Service).Int(stream.Count)
		}
	})
	w.focus(s.Focus)
	w.duration(s.Duration)
	w.comparison(s.Baseline)
	w.ifListed("why", phrase.History(s))
	w.evidence(s.Evidence)
	w.series("series", s.Series)
}

func (w writer) focus(f *severity.Focus) {
	if f == nil {
		return
	}
	w.Key("focus").Object(func() { w.share(f) })
}

func (w writer) share(f *severity.Focus) {
	w.Key("field").String(f.Field)
	w.Key("value").String(f.Value)
	w.Key("share").Float(f.Share)
	w.Key("otherShare").Float(f.OtherShare)
	w.ifTrue("estimated", f.Estimated)
}

func (w writer) duration(p *severity.Percentiles) {
	if p == nil {
		return
	}
	w.Key("durationMs").Object(func() {
		w.Key("p50").Float(p.P50)
		w.Key("p99").Float(p.P99)
		w.ifTrue("estimated", p.Estimated)
	})
}

func (w writer) comparison(c *severity.Comparison) {
	if c == nil {
		return
	}
	w.Key("baseline").Object(func() {
		w.Key("change").String(c.Change)
		w.Key("count").Int(c.Count)
		if c.Count > 0 {
			w.Key("perMinute").Float(c.PerMinute)
			w.Key("ratio").Float(c.Ratio)
		}
	})
}

func (w writer) evidence(p ingest.Place) {
	if p == (ingest.Place{}) {
		return
	}
	w.Key("evidence").Object(func() {
		w.ifSet("label", p.Label)
		w.Key("file").String(p.File)
		w.Key("line").Int(p.Line)
		if p.Stamp != 0 {
			w.Key("time").Time(time.Unix(0, p.Stamp))
		}
	})
}

// series writes the buckets that hold records, at the timeline's width, if everything was asked for.
func (w writer) series(key string, s aggregate.Series) {
	if !w.d.All {
		return
	}
	s = s.Widen(w.grid.Width)
	w.Key(key).Array(func() {
		for _, b := range s.Buckets {
			w.Array(func() {
				w.Time(time.Unix(s.Start(b.First), 0))
				w.Int(b.Count)
			})
		}
	})
}

func (w writer) window(p *aggregate.Period) {
	w.ifKnown("from", p.From)
	w.ifKnown("to", p.To)
}

func (w writer) valueCounts(v aggregate.ValueCount) {
	w.Key("records").Int(v.Records)
	w.Key("errors").Int(v.Errors)
}

func (w writer) ifKnown(key string, t time.Time) {
	if !t.IsZero() {
		w.Key(key).Time(t)
	}
}
