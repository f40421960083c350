package summary

import (
	"time"

	"github.com/logtriage/logtriage/aggregate"
	"github.com/logtriage/logtriage/ingest"
	"github.com/logtriage/logtriage/report/internal/digest"
	"github.com/logtriage/logtriage/report/internal/phrase"
	"github.com/logtriage/logtriage/severity"
)

func (w writer) services() {
	for _, s := range w.d.Services[:w.sel[digest.Services]] {
		w.Key(s.Name).Object(func() {
			w.Key("records").Int(s.Records)
			w.Key("errors").Int(s.Errors)
			w.Key("errorsPerMinute").Float(s.ErrorsPerMinute)
			w.Key("trend").String(string(s.Trend))
			w.duration(s.Duration)
			w.series("series", s.Series)
			w.series("errorSeries", s.ErrorSeries)
		})
	}
}

func (w writer) causes() {
	for _, c := range w.d.Causes[:w.sel[digest.Causes]] {
		w.Object(func() {
			w.Key("id").String(c.ID)
			w.Key("kind").String(c.Kind)
			if c.Signature != nil {
				w.Key("signature").String(c.Signature.ID)
			}
			w.Key("service").String(c.Service)
			w.ifSet("instance", c.Instance)
			w.Key("summary").String(phrase.Summary(&c))
			w.Key("confidence").String(string(c.Confidence))
			w.Key("why").Strings(phrase.Why(&c))
			w.evidence(c.Evidence)
			w.ifSet("trace", c.Trace)
			w.ifKnown("onset", c.Onset)
			w.Key("ongoing").Bool(c.Ongoing)
			w.focus(c.Focus)
			w.Key("chain").Array(func() { w.chain(c.Chain) })
		})
	}
}

func (w writer) chain(steps []severity.Step) {
	for _, s := range steps {
		w.Object(func() {
			w.ifKnown("time", s.Time)
			w.Key("service").String(s.Service)
			w.Key("message").String(phrase.Line(s))
			w.Key("count").Int(s.Records)
			w.Key("signatures").Array(func() {
				for _, sig := range s.Signatures {
					w.String(sig.ID)
				}
			})
			w.evidence(s.Evidence)
		})
	}
}

func (w writer) incident() {
	in := w.d.Incident
	w.ifKnown("start", in.Start)
	w.ifKnown("end", in.End)
	w.Key("ongoing").Bool(in.Ongoing)
	w.Key("headline").String(phrase.Headline(in))
	w.Key("impact").Object(func() {
		w.ifAny("failed", in.Failed)
		w.ifAny("requests", in.Requests)
		w.ifTrue("estimated", in.Estimated)
		w.Key("services").Strings(in.Services)
	})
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
	w.Key("focus").Object(func() {
		w.Key("field").String(f.Field)
		w.Key("value").String(f.Value)
		w.Key("share").Float(f.Share)
		w.Key("otherShare").Float(f.OtherShare)
		w.ifTrue("estimated", f.Estimated)
	})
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
