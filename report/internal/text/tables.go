package text

import (
	"slices"
	"strings"

	"github.com/logtriage/logtriage/aggregate"
	"github.com/logtriage/logtriage/ingest/redact"
	"github.com/logtriage/logtriage/report/internal/digest"
	"github.com/logtriage/logtriage/report/internal/story"
	"github.com/logtriage/logtriage/report/internal/words"
	"github.com/logtriage/logtriage/severity"
)

const (
	sparkColumns = 10
	// Two lines hold most templates whole; --all gives as many as it takes.
	templateLines = 2
	barColumns    = 50
)

var severityInks = [...]ink{
	severity.Critical: boldRed, severity.High: red, severity.Medium: yellow, severity.Low: "", severity.Info: faint,
}

func (w writer) spark(s aggregate.Series) string {
	if !w.Color || !w.Timed() {
		return ""
	}
	return sparkline(w.Spread(s, sparkColumns))
}

// lines is how many a cell may take.
func (w writer) lines(usual int) int {
	if w.All {
		return unlimited
	}
	return usual
}

func (w writer) signatures(listed, folded []*severity.Signature) {
	if len(listed) == 0 {
		return
	}
	t := newTable("lllrrll", "SEVERITY", "ID", "LEVEL", "COUNT", "/MIN", "", "TREND")
	legend := false
	for _, s := range listed {
		trend := string(s.Trend)
		if story.Unfinished(s) {
			trend, legend = trend+"*", true
		}
		i := severityInks[s.Severity]
		t.add(cell{s.Severity.String(), i}, cell{w.ShortID(s), cyan}, cell{text: s.Level.String()},
			cell{text: words.Count(s.Count)}, cell{text: w.Rate(s.PerMinute)}, cell{w.spark(s.Series), i}, cell{text: trend})
	}
	// The templates need the room more than a column that says nothing.
	if !slices.ContainsFunc(listed, func(s *severity.Signature) bool { return !digest.IsError(s) || s.Level != listed[0].Level }) {
		t.drop("LEVEL")
	}
	w.dropRates(t)
	starts, width := w.columns(t)
	room := max(leastRoom, w.Width-width)
	w.line("")
	w.line(starts[0] + w.paint(faint, "CLASS AND TEMPLATE"))
	for i, template := range w.templates(listed, room) {
		// The class is never cut, and stays on the line that has its count.
		start, first := starts[i+1], room
		if class := listed[i].Class; class != "" {
			start, first = start+w.paint(bold, class)+gap, room-words.Width(class+gap)
		}
		for _, line := range words.Wrap(template, first, room, w.lines(templateLines)) {
			w.line(start + line)
			start = strings.Repeat(" ", width)
		}
	}
	if len(folded) > 0 {
		w.paragraph("", faint, story.Folded(folded))
	}
	if legend {
		w.line(w.paint(faint, "* still going on when the log ends"))
	}
}

// dropRates removes the columns that mean nothing where no record has a time.
func (w writer) dropRates(t *table) {
	if !w.Timed() {
		t.drop("/MIN", "ERRORS/MIN", "TREND")
	}
}

// templates returns the signatures' templates, with those of a class made to differ within their room.
func (w writer) templates(listed []*severity.Signature, room int) []string {
	templates := make([]string, len(listed))
	rows := map[string][]int{}
	for i, s := range listed {
		if templates[i] = s.Template; !w.All {
			templates[i] = words.Trim(s.Template, templateLines*room-room/4)
		}
		rows[s.Class] = append(rows[s.Class], i)
	}
	if w.All {
		return templates
	}
	for class, indexes := range rows {
		siblings := make([]string, len(indexes))
		for j, i := range indexes {
			siblings[j] = templates[i]
		}
		// Breaking at a space wastes up to a quarter of a line.
		sure := max(room, templateLines*room-words.Width(class+gap)-room/4)
		for j, template := range words.Contrast(siblings, sure) {
			if template == siblings[j] {
				template = words.Shorten(template, sure)
			}
			templates[indexes[j]] = template
		}
	}
	return templates
}

// classes gives the total of each class that no row above gave, and returns how many it had to leave out.
func (w writer) classes(listed []*severity.Signature) (omitted int) {
	shown := make(map[*severity.Signature]bool, len(listed))
	for _, s := range listed {
		shown[s] = true
	}
	t := newTable("rrr", "COUNT", "/MIN", "SIGNATURES")
	names := []string{w.paint(faint, "CLASS")}
	for i, c := range w.Classes {
		switch {
		case c.Signatures == 1 && shown[c.First]:
		case i >= w.sel[digest.Classes]:
			omitted++
		default:
			t.add(cell{text: words.Count(c.Count)}, cell{text: w.Rate(c.PerMinute)}, cell{text: words.Count(c.Signatures)})
			names = append(names, c.Name)
		}
	}
	if len(names) > 1 {
		w.heading("Class totals not given above")
		w.dropRates(t)
		starts, _ := w.columns(t)
		for i, name := range names {
			w.line("  " + starts[i] + name)
		}
	}
	return omitted
}

func (w writer) services() {
	services := w.Services[:w.sel[digest.Services]]
	timed := story.HasDurations(services)
	if len(services) == 0 || w.NamedServices() == 0 && !timed {
		return
	}
	t := newTable("rrrllrr", "RECORDS", "ERRORS", "ERRORS/MIN", "", "TREND", "", "", "SERVICE")
	if timed {
		t.rows[0][5].text, t.rows[0][6].text = "P50", "P99"
	}
	for _, s := range services {
		series := s.ErrorSeries
		if s.Errors == 0 {
			series = s.Series // as its trend is
		}
		p50, p99 := story.Durations(s.Duration)
		t.add(cell{text: words.Count(s.Records)}, cell{text: words.Count(s.Errors)}, cell{text: w.Rate(s.ErrorsPerMinute)},
			cell{text: w.spark(series)}, cell{text: string(s.Trend)}, cell{text: p50}, cell{text: p99}, cell{text: story.Service(s.Name)})
	}
	w.heading("Services")
	w.dropRates(t)
	w.table(t, w.lines(templateLines))
}

func (w writer) breakdown() {
	by := w.Period.By
	if by == nil {
		return
	}
	w.heading("By " + story.Key(by) + ": " + w.Hit())
	t := newTable("rr", "RECORDS", "ERRORS", "VALUE")
	add := func(v aggregate.ValueCount, value cell) {
		t.add(cell{text: words.Count(v.Records)}, cell{text: words.Count(v.Errors)}, value)
	}
	for _, v := range by.Values[:w.sel[digest.Values]] {
		add(v, cell{text: redact.Printable(v.Value)})
	}
	if len(t.rows) == 1 {
		return
	}
	if others := w.OtherValues(w.sel); others.Records > 0 {
		add(others, cell{"(all others)", faint})
	}
	w.table(t, w.lines(templateLines))
}

func (w writer) baseline() {
	if w.Baseline == nil || w.Period.Records == 0 {
		return
	}
	w.heading("Against the baseline (" + w.BaselineSize() + ")")
	t := newTable("llrr", "CHANGE", "ID", "BEFORE", "NOW", "CLASS AND TEMPLATE")
	about := func(s *aggregate.Signature) cell { return cell{text: strings.TrimSpace(s.Class + gap + s.Template)} }
	for _, s := range w.Changed[:w.sel[digest.Changed]] {
		t.add(cell{story.Change(s.Baseline), yellow}, cell{w.ShortID(s), cyan},
			cell{text: words.Count(s.Baseline.Count)}, cell{text: words.Count(s.Count)}, about(s.Signature))
	}
	for _, s := range w.Gone[:w.sel[digest.Gone]] {
		t.add(cell{"gone", yellow}, cell{}, cell{text: words.Count(s.Count)}, cell{text: "0"}, about(s))
	}
	switch {
	case len(t.rows) > 1:
		if !w.All {
			w.contrast(t)
		}
		w.table(t, w.lines(1))
	case len(w.Changed)+len(w.Gone) == 0:
		w.line("  No signature differs from it.")
	}
}

// histogram shows errors over time, for a reader who asked for a bucket width.
func (w writer) histogram() {
	grid := w.Timeline(w.sel)
	counts := grid.Counts(w.Errors)
	if w.Bucket <= 0 || len(w.Errors.Buckets) == 0 {
		return
	}
	w.heading("Errors per " + words.Span(grid.Width))
	if note := w.BucketNote(grid); note != "" {
		w.paragraph("  ", faint, note)
	}
	t, most := newTable("lr"), slices.Max(counts)
	for i, n := range counts {
		if n > 0 {
			bar := strings.Repeat("#", int((n*barColumns+most-1)/most))
			t.add(cell{text: w.Clock(grid.Start(i))}, cell{text: words.Count(n)}, cell{bar, red})
		}
	}
	w.table(t, 1)
}
