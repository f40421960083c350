package page

import (
	"cmp"
	"html/template"
	"slices"
	"strings"
	"time"

	"github.com/logtriage/logtriage/aggregate"
	"github.com/logtriage/logtriage/ingest"
	"github.com/logtriage/logtriage/ingest/redact"
	"github.com/logtriage/logtriage/report/internal/digest"
	"github.com/logtriage/logtriage/report/internal/story"
	"github.com/logtriage/logtriage/report/internal/words"
	"github.com/logtriage/logtriage/severity"
)

// What an opened signature shows: enough to see what varies, in about 3 KB.
const (
	shownServices = 8
	shownSamples  = 3
	shownFields   = 10
	messageBytes  = 400
	valueBytes    = 60
	// A template standing for a missing class in a sentence.
	nameWidth = 70
)

// A view is what assets/page.html shows of one selection.
type view struct {
	story.Story
	Policy template.HTMLAttr
	Style  template.CSS
	Script template.JS

	Warnings, Footnotes []string
	WhyNoCause          []string
	Causes              []cause
	Charts              template.HTML
	Events              []event
	Services            []*severity.Service
	HasDurations        bool
	Values              []aggregate.ValueCount
	OtherValues         aggregate.ValueCount
	Changes             []change
	Rows, ClassRows     template.HTML
	Listed, Closed      int // signatures, and those of them that do not open
}

// A name is a signature as a sentence mentions it.
type name struct {
	Text, ID string
	Linked   bool // the page lists it
}

type cause struct {
	severity.Cause
	Name            *name
	Course, Command string
	Chart           *smallChart
}

type event struct {
	severity.Event
	Name  *name
	Clock string
}

// A change is a signature before and after.
type change struct {
	Name                name
	Template, Kind      string
	Level               ingest.Level
	Before, Now         int64
	BeforeBar, NowBar   float64 // the two rates against the greater
	BeforeRate, NowRate string
}

func (p *page) view(sel digest.Selection) view {
	listed, _ := p.Listed(sel)
	v := view{
		Story: p.Story, Policy: policy(), Style: template.CSS(style), Script: template.JS(script),
		Warnings: p.Warnings(sel), WhyNoCause: p.WhyNoCause(sel),
		Charts: p.charts, Services: p.Services[:sel[digest.Services]],
		Rows: p.signatureRows(listed, sel[digest.Details]), ClassRows: p.classRows(sel[digest.Classes]),
		Listed: len(listed), Closed: max(0, len(listed)-sel[digest.Details]),
	}
	v.HasDurations = story.HasDurations(v.Services)
	v.Footnotes = slices.Concat(p.Account(sel, p.Omitted(sel, digest.Classes)), p.Caveats(sel))
	if p.Bucket > 0 && p.grid.Width > p.AskedWidth() {
		v.Footnotes = append(v.Footnotes, "Buckets were widened to "+words.Span(p.grid.Width)+" for the charts.")
	}
	nameOf := func(s *severity.Signature) *name {
		if s == nil {
			return nil
		}
		return &name{cmp.Or(s.Class, words.Clip(s.Template, nameWidth)), p.ShortID(s), slices.Contains(listed, s)}
	}
	for _, c := range p.Causes[:sel[digest.Causes]] {
		v.Causes = append(v.Causes, cause{c, nameOf(c.Signature), p.Course(c), p.ShowCause(c), p.causeChart(c)})
	}
	for _, e := range p.ListedEvents(sel) {
		v.Events = append(v.Events, event{e, nameOf(e.Signature), p.Clock(e.Time)})
	}
	if by := p.Period.By; by != nil {
		v.Values, v.OtherValues = by.Values[:sel[digest.Values]], p.OtherValues(sel)
	}
	for _, s := range p.Changed[:sel[digest.Changed]] {
		v.Changes = append(v.Changes, p.change(*nameOf(s), s.Signature, story.Change(s.Baseline), s.Baseline.Count, s.Count))
	}
	for _, s := range p.Gone[:sel[digest.Gone]] {
		v.Changes = append(v.Changes, p.change(name{}, s, "gone", s.Count, 0))
	}
	contrast(v.Changes)
	return v
}

// contrast shortens the changes' templates so that they still differ. One stands in for a missing class.
func contrast(changes []change) {
	templates := make([]string, len(changes))
	for i, c := range changes {
		templates[i] = c.Template
	}
	for i, template := range words.Contrast(templates, nameWidth) {
		c := &changes[i]
		if c.Template = words.Clip(template, nameWidth); c.Name.Text == "" {
			c.Name.Text, c.Template = c.Template, ""
		}
	}
}

func (p *page) change(n name, s *aggregate.Signature, kind string, before, now int64) change {
	n.Text = s.Class
	c := change{Name: n, Template: s.Template, Kind: kind, Level: s.Level, Before: before, Now: now}
	// The periods differ in length or, where that is unknown, in volume.
	then, since := p.Baseline.To.Sub(p.Baseline.From).Minutes(), p.Period.To.Sub(p.Period.From).Minutes()
	if then == 0 || since == 0 {
		then, since = float64(max(1, p.Baseline.Records)), float64(max(1, p.Period.Records))
	} else {
		c.BeforeRate, c.NowRate = words.Rate(float64(before)/then), words.Rate(float64(now)/since)
	}
	c.BeforeBar, c.NowBar = float64(before)/then, float64(now)/since
	most := max(c.BeforeBar, c.NowBar)
	c.BeforeBar, c.NowBar = c.BeforeBar/most, c.NowBar/most
	return c
}

func (p *page) classRows(n int) template.HTML {
	for _, c := range p.Classes[min(len(p.classes), n):n] {
		p.classes = append(p.classes, p.render("class", map[string]any{"Class": c, "Rate": p.Rate(c.PerMinute)}))
	}
	return join(p.classes[:n])
}

func (p *page) signatureRows(listed []*severity.Signature, detailed int) template.HTML {
	rows := make([]template.HTML, len(listed))
	for i, s := range listed {
		key := rowKey{s, i < detailed}
		if _, done := p.rows[key]; !done {
			p.rows[key] = p.render("signature", p.row(s, key.detailed))
		}
		rows[i] = p.rows[key]
	}
	return join(rows)
}

func join(fragments []template.HTML) template.HTML {
	var b strings.Builder
	for _, f := range fragments {
		b.WriteString(string(f))
	}
	return template.HTML(b.String())
}

// A row is a signature in the list.
type row struct {
	*severity.Signature
	ShortID, Rate string
	Details       *details // nil if the row does not open
}

type details struct {
	Chart               *smallChart
	Spark               string // a path
	Seen, Peak, Command string
	Streams             []*aggregate.Stream
	MoreServices        int
	Samples             []sample
}

type sample struct {
	Place          ingest.Place
	Clock, Message string
	Fields         []ingest.Field
}

func (p *page) row(s *severity.Signature, detailed bool) row {
	r := row{Signature: s, ShortID: p.ShortID(s), Rate: p.Rate(s.PerMinute)}
	if !detailed {
		return r
	}
	streams := slices.Clone(s.Streams)
	slices.SortStableFunc(streams, func(a, b *aggregate.Stream) int { return cmp.Compare(b.Count, a.Count) })
	shown := streams[:min(len(streams), shownServices)]
	r.Details = &details{Command: p.Show(s), Streams: shown, MoreServices: len(streams) - len(shown), Samples: p.samples(shown)}
	if first, last := digest.Span(s.Series); !first.IsZero() {
		r.Details.Seen, r.Details.Peak = p.Clock(first)+" to "+p.Clock(last), words.Rate(s.PeakPerMinute)
		r.Details.Chart, r.Details.Spark = p.smallChart(s.Series, "Records"), p.spark(s.Series)
	}
	return r
}

// samples picks a few records, spread over time.
func (p *page) samples(streams []*aggregate.Stream) []sample {
	var all []*aggregate.Sample
	for _, stream := range streams {
		for i := range stream.Samples {
			all = append(all, &stream.Samples[i])
		}
	}
	slices.SortStableFunc(all, func(a, b *aggregate.Sample) int { return cmp.Compare(a.Time, b.Time) })
	picked := make([]sample, min(len(all), shownSamples))
	for i := range picked {
		s := all[i*(len(all)-1)/max(1, len(picked)-1)]
		picked[i] = sample{Place: s.Place, Message: excerpt(s.Message, messageBytes)}
		if s.Time != ingest.NoTime {
			picked[i].Clock = p.Clock(time.Unix(0, s.Time))
		}
		if s.Trace != "" {
			picked[i].Fields = []ingest.Field{{Key: "trace", Value: excerpt(s.Trace, valueBytes)}}
		}
		for _, f := range s.Fields[:min(len(s.Fields), shownFields)] {
			picked[i].Fields = append(picked[i].Fields, ingest.Field{Key: excerpt(f.Key, valueBytes), Value: excerpt(f.Value, valueBytes)})
		}
	}
	return picked
}

func excerpt(s string, maxBytes int) string { return redact.Clip(redact.Printable(s), maxBytes) }
