// Package page writes the summary as one self-contained HTML file.
//
// Log text reaches the page only through html/template, and the content
// security policy admits nothing but the page's own style and script.
package page

import (
	"bufio"
	"cmp"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"strings"
	"sync"
	"time"

	"github.com/logtriage/logtriage/ingest/redact"
	"github.com/logtriage/logtriage/report/internal/digest"
	"github.com/logtriage/logtriage/report/internal/phrase"
	"github.com/logtriage/logtriage/report/internal/story"
	"github.com/logtriage/logtriage/report/internal/words"
	"github.com/logtriage/logtriage/severity"
)

var (
	//go:embed assets/page.html
	pageSource string
	//go:embed assets/incident.html
	incidentSource string
	//go:embed assets/parts.html
	partsSource string
	//go:embed assets/page.css
	style string
	//go:embed assets/page.js
	script string
)

const (
	// Under 2 MB however a ticket system counts them.
	defaultBudget = 1_950_000
	// No signature's row is shorter, nor are its details, which bounds how many are worth rendering.
	leastRowBytes, leastDetailBytes = 190, 1500
)

var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("page").Funcs(template.FuncMap{
		"count": words.Count[int64], "number": words.Count[int], "span": words.Span, "percent": percent,
		"window": story.Window, "service": story.Service, "share": story.Share,
		"change": story.Change, "unfinished": story.Unfinished, "key": story.Key,
		"durations": durations, "printable": redact.Printable, "history": phrase.History,
		"rounded": words.Percent,
	}).Parse(compact(pageSource + incidentSource + partsSource)))
})

// compact drops the templates' indentation and line breaks, which would be paid for in every row.
func compact(source string) string {
	var b strings.Builder
	for line := range strings.Lines(source) {
		b.WriteString(strings.TrimSpace(line))
	}
	return b.String()
}

// plan is the order in which the budget is spent.
func plan(budget int) []digest.Step {
	const firstRows = 100 // these open before any further signature is listed
	return []digest.Step{
		{Part: digest.Causes, UpTo: digest.Every},
		{Part: digest.Signatures, UpTo: 1},
		{Part: digest.Classes, UpTo: digest.Every},
		{Part: digest.Problems, UpTo: 20},
		{Part: digest.Notes, UpTo: 20},
		{Part: digest.Changes, UpTo: digest.Every},
		{Part: digest.Events, UpTo: 50},
		{Part: digest.Values, UpTo: 25},
		{Part: digest.Changed, UpTo: 10},
		{Part: digest.Gone, UpTo: 5},
		{Part: digest.Services, UpTo: 200},
		{Part: digest.Signatures, UpTo: firstRows},
		{Part: digest.Details, UpTo: firstRows},
		{Part: digest.Signatures, UpTo: budget / leastRowBytes},
		{Part: digest.Details, UpTo: budget / leastDetailBytes},
	}
}

// Write writes the page.
func Write(out *bufio.Writer, d *digest.Digest) error {
	p := newPage(d)
	sel, err := p.choose()
	if err = cmp.Or(p.err, err); err == nil {
		p.write(out, p.view(sel))
	}
	return cmp.Or(err, p.err)
}

// A page holds what does not depend on the selection, so that fitting renders it once.
type page struct {
	story.Story
	grid                   digest.Grid
	first                  opening
	inputs                 string
	impact, system, charts template.HTML
	filters                []filter
	filterValues           map[string]int // by service
	rows                   map[rowKey]template.HTML
	classes                []template.HTML
	err                    error // the first from a template
}

func newPage(d *digest.Digest) *page {
	p := &page{Story: story.Story{Digest: d}, rows: map[rowKey]template.HTML{}}
	p.grid = d.Grid(d.Resolution(), usualColumns)
	if d.Bucket > 0 {
		p.grid = d.Grid(max(d.Resolution(), d.AskedWidth()), maxColumns)
	}
	p.countFilters()
	p.first, p.inputs = p.opening(), p.inputList()
	p.impact, p.system = p.render("impact", p.impactChart()), p.render("map", p.diagram())
	if d.Timed() {
		p.charts = p.render("charts", map[string]any{"Errors": p.errorChart(), "Maps": p.heatMaps()})
	}
	return p
}

func (p *page) choose() (digest.Selection, error) {
	switch {
	case p.Budget > 0:
		return p.Fit(plan(p.Budget), p.size)
	case p.All:
		return p.Everything(), nil
	}
	steps := plan(defaultBudget)
	if whole := p.Take(digest.Selection{}, steps); len(p.Signatures) <= defaultBudget/leastDetailBytes && p.size(whole) <= defaultBudget {
		return whole, nil
	}
	return p.Grow(digest.Selection{}, steps, defaultBudget, p.size), nil
}

// render returns a template's output, which html/template has made safe.
func (p *page) render(name string, data any) template.HTML {
	var b strings.Builder
	p.err = cmp.Or(p.err, templates().ExecuteTemplate(&b, name, data))
	return template.HTML(b.String())
}

// size measures a selection. The rows are most of it, and are added up rather than written again.
func (p *page) size(sel digest.Selection) (n int) {
	v := p.view(sel)
	for _, rows := range [][]template.HTML{v.Rows, v.ClassRows} {
		for _, row := range rows {
			n += len(row)
		}
	}
	v.Rows, v.ClassRows = nil, nil
	return n + digest.Sizer(func(out *bufio.Writer, _ digest.Selection) { p.write(out, v) })(sel)
}

func (p *page) write(out *bufio.Writer, v view) {
	p.err = cmp.Or(p.err, templates().ExecuteTemplate(out, "page", v))
	fmt.Fprintln(out)
}

func policy() template.HTMLAttr {
	hash := func(source string) string {
		sum := sha256.Sum256([]byte(source))
		return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
	}
	return template.HTMLAttr(`content="default-src 'none'; style-src ` + hash(style) + "; script-src " + hash(script) +
		`; base-uri 'none'; form-action 'none'"`)
}

func percent(share float64) string { return fmt.Sprintf("%.2f%%", 100*share) }

func durations(p *severity.Percentiles) string {
	if p == nil {
		return ""
	}
	p50, p99 := story.Durations(p)
	return p50 + " / " + p99
}

// at returns how far through a grid a time is, from 0 to 1.
func at(g digest.Grid, t time.Time) float64 {
	return float64(t.Unix()-g.From) / float64(g.Width*int64(g.Len))
}
