package change

import (
	"github.com/logtriage/logtriage/aggregate"
	"github.com/logtriage/logtriage/ingest"
	"github.com/logtriage/logtriage/severity/internal/traces"
)

// paths finds where traces leave the baseline's steps, or lose time on them. That shows a service that logs no error.
func (l *Log) paths() []*Change {
	if l.Past == nil {
		return nil
	}
	var found []*Change
	add := func(a traces.Anomaly, c *Change) {
		if c.Part = l.Map.Part(a.Service); a.Evidence <= 0 || c.Part == nil {
			return
		}
		c.Evidence, c.Count, c.Total, c.Occasions, c.Marks, c.Baseline = a.Evidence, a.Now.Hits, a.Now.Tries, a.Now.Hits, a.Marks, true
		c.during(a.Span, l.Map.Span)
		c.Earliest, c.Place = c.Began-quietGaps*float64(c.Seconds())/c.Count, a.Marks.Earliest().Place
		found = append(found, c)
	}
	g := traces.NewGraph(l.Now, l.Past.Period, l.Map.Span)
	for _, d := range g.Departures() {
		if min(d.After.Signature.Level, d.Missing.Signature.Level) < ingest.Info {
			continue // which debug lines a request writes depends on caches and settings
		}
		add(d.Anomaly, &Change{Kind: Path, Now: d.Now.Rate(), Usual: d.Then.Rate(), Streams: []*aggregate.Stream{d.After, d.Missing}})
	}
	for _, d := range g.Delays() {
		if d.Usual < stuckMillis && d.Now.Hits >= LeastOccasions { // longer steps are those of a session or a job
			add(d.Anomaly, &Change{Kind: Slow, Now: d.Millis, Usual: d.Usual, Routine: d.Slight})
		}
	}
	return found
}
