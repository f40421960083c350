package page

import (
	"html/template"
	"slices"
	"strings"
	"time"

	"github.com/logtriage/logtriage/aggregate"
	"github.com/logtriage/logtriage/report/internal/digest"
	"github.com/logtriage/logtriage/report/internal/phrase"
	"github.com/logtriage/logtriage/report/internal/story"
	"github.com/logtriage/logtriage/report/internal/words"
	"github.com/logtriage/logtriage/severity"
)

// nameWidth is how much of a template stands for its signature in a sentence.
const nameWidth = 110

// A view is what assets/page.html shows of one selection.
type view struct {
	story.Story
	Policy template.HTMLAttr
	Style  template.CSS
	Script template.JS

	PageTitle, Source         string
	InputList                 string
	Minutes                   float64 // that rates are reckoned over, or 0
	Doubts, Limits, Footnotes []string
	First                     opening
	Causes                    []cause
	Usual                     []usual
	Impact, Map, Charts       template.HTML
	Timeline                  []entry
	Services                  []*severity.Service
	HasDurations              bool
	Values                    []aggregate.ValueCount
	OtherValues               aggregate.ValueCount
	Changes                   []change
	Filters                   []filter
	Rows, ClassRows           []template.HTML
	Listed, Closed            int // signatures, and those of them that do not open
	ListedClasses             int
}

// A name is a signature as a sentence mentions it.
type name struct {
	Text, ID string
	Linked   bool // the page lists it
}

// A usual is an error that is no incident.
type usual struct {
	*severity.Signature
	Name name
}

// An entry is a line of the timeline: an event, or something that was done to the system.
type entry struct {
	time                      time.Time
	Clock, Tone, What, Detail string
	Name                      *name
	Quote                     string
	Again                     bool // the line before has the same time
	Place                     place
}

func (p *page) view(sel digest.Selection) view {
	listed, _ := p.Listed(sel)
	v := view{
		Story: p.Story, Policy: policy(), Style: template.CSS(style), Script: template.JS(script),
		PageTitle: p.title(), Source: p.source(), InputList: p.inputs, First: p.first, Impact: p.impact, Map: p.system, Charts: p.charts,
		Timeline: p.timeline(sel, listed), Services: p.Services[:sel[digest.Services]], Filters: p.filtersFor(listed),
		Rows: p.signatureRows(listed, sel[digest.Details]), ClassRows: p.classRows(sel[digest.Classes]),
		Listed: len(listed), Closed: max(0, len(listed)-sel[digest.Details]), ListedClasses: sel[digest.Classes],
	}
	if len(listed) > 0 && listed[0].PerMinute > 0 {
		v.Minutes = float64(listed[0].Count) / listed[0].PerMinute
	}
	v.HasDurations = story.HasDurations(v.Services)
	v.Doubts, v.Limits = p.Warnings(sel), p.WhyNoCause(sel)
	v.Footnotes = slices.Concat(p.Account(sel, p.Omitted(sel, digest.Classes)), p.Caveats(sel))
	if p.Bucket > 0 && p.grid.Width > p.AskedWidth() {
		v.Footnotes = append(v.Footnotes, "Buckets were widened to "+words.Span(p.grid.Width)+" for the charts.")
	}
	for i := range sel[digest.Causes] {
		v.Causes = append(v.Causes, p.cause(&p.Causes[i], listed))
	}
	for _, s := range p.usual(listed) {
		v.Usual = append(v.Usual, usual{s, p.name(s, listed)})
	}
	if by := p.Period.By; by != nil {
		v.Values, v.OtherValues = by.Values[:sel[digest.Values]], p.OtherValues(sel)
	}
	for _, s := range p.Changed[:sel[digest.Changed]] {
		v.Changes = append(v.Changes, p.change(p.name(s, listed), s.Signature, story.Change(s.Baseline), s.Baseline.Count, s.Count))
	}
	for _, s := range p.Gone[:sel[digest.Gone]] {
		v.Changes = append(v.Changes, p.change(name{}, s, "gone", s.Count, 0))
	}
	contrast(v.Changes)
	return v
}

// name calls a signature by its words: a class alone may be as bare as "Error".
func (p *page) name(s *severity.Signature, listed []*severity.Signature) name {
	text := words.Clip(s.Template, nameWidth)
	if s.Class != "" && !strings.Contains(text, s.Class) {
		text = s.Class + ": " + text
	}
	return name{text, p.ShortID(s), slices.Contains(listed, s)}
}

func (p *page) timeline(sel digest.Selection, listed []*severity.Signature) []entry {
	var entries []entry
	for _, a := range first(p.actions(), sel[digest.Changes]).Items {
		entries = append(entries, entry{time: a.Time, Clock: a.Clock, Tone: "act", What: a.What, Quote: a.Detail, Place: a.Place})
	}
	for _, e := range p.ListedEvents(sel) {
		line := entry{time: e.Time, Clock: p.Clock(e.Time), What: phrase.Service(e.Service) + " " + story.Verb(e), Detail: phrase.Detail(e) + story.Alike(e)}
		if p.Incident != nil && slices.Contains([]string{"appeared", "rose", "silent"}, e.Change) {
			line.Tone = "harm"
		}
		if e.Signature != nil {
			line.What, line.Name, line.Detail = phrase.Service(e.Service), new(p.name(e.Signature, listed)), e.Change+": "+line.Detail
		}
		entries = append(entries, line)
	}
	slices.SortStableFunc(entries, func(a, b entry) int { return a.time.Compare(b.time) })
	for i := 1; i < len(entries); i++ {
		entries[i].Again = entries[i].Clock == entries[i-1].Clock
	}
	return entries
}

func (p *page) classRows(n int) []template.HTML {
	for _, c := range p.Classes[min(len(p.classes), n):n] {
		p.classes = append(p.classes, p.render("class", map[string]any{"Class": c, "Rate": p.Rate(c.PerMinute)}))
	}
	return p.classes[:n]
}
