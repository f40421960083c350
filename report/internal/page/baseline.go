package page

import (
	"github.com/logtriage/logtriage/aggregate"
	"github.com/logtriage/logtriage/ingest"
	"github.com/logtriage/logtriage/report/internal/words"
)

// A change is a signature before and after.
type change struct {
	Name                name
	Template, Kind      string
	Level               ingest.Level
	Before, Now         int64
	BeforeBar, NowBar   float64 // the two rates against the greater
	BeforeRate, NowRate string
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
