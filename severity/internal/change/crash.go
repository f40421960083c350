package change

import (
	"slices"

	"github.com/logtriage/logtriage/aggregate"
	"github.com/logtriage/logtriage/ingest"
	"github.com/logtriage/logtriage/severity/internal/lexicon"
	"github.com/logtriage/logtriage/severity/internal/stat"
	"github.com/logtriage/logtriage/severity/internal/topology"
)

// dies reports whether the instance that wrote a change's example logs nothing for a while after it.
func (l *Log) dies(c *Change) bool {
	at := c.Example.Time / 1e9
	return c.Example.Time == ingest.NoTime || activityOf(c.Part, c.Example.Instance).Between(at+2, at+2+quietSeconds).Count == 0
}

// endsLogs reports whether a change's stack traces are the last thing in their logs: in several, or in that of an instance that never worked.
func (l *Log) endsLogs(c *Change) bool {
	ended := map[string]int{}
	for i := 0; i < len(l.Now.Sources) && len(c.samples) <= mostRead; i++ {
		log := &l.Now.Sources[i]
		if j := slices.IndexFunc(c.samples, func(s *aggregate.Sample) bool {
			return log.Last == s.Time && log.File == s.File && log.Label == s.Label && s.Stack != "" && s.Time != ingest.NoTime && s.Route == ""
		}); j >= 0 {
			ended[c.samples[j].Instance]++
		}
	}
	return c.Level >= ingest.Error && slices.ContainsFunc(c.Part.Log.Instances, func(in *aggregate.Instance) bool {
		stillborn := in.Records-in.Errors < LeastOccasions && c.Part.Log.Records > in.Records+leastSurge && in.Name != c.Part.Name
		return ended[in.Name] > 1 || ended[in.Name] > 0 && stillborn
	})
}

// endsRuns reports whether most of a change's stack traces are the last thing that an instance says before it starts again.
func (l *Log) endsRuns(c *Change) bool {
	const longestBackOff = 5 * 60
	var last stat.Share
	for i := 0; i < len(c.samples) && i < mostRead && c.Level >= ingest.Error; i++ {
		s, at := c.samples[i], c.samples[i].Time/1e9
		last = last.Plus(stat.Try(s.Stack != "" && s.Status == 0 && slices.ContainsFunc(l.acts, func(a *Change) bool {
			return a.Part == c.Part && a.IsStart() && (a.Instance == s.Instance || a.Instance == "") && a.Began > seconds(s.Time) && a.From < at+longestBackOff &&
				activityOf(c.Part, s.Instance).Between(at+1, a.From-1).Count == 0
		})))
	}
	return last.Rate() >= 0.5
}

// crash makes c a crash, of the part that it names if a supervisor reports it.
func (l *Log) crash(c *Change, r *topology.Reading) {
	c.Kind, c.Evidence, c.Routine = Crash, max(c.Evidence, oddEvidence), false
	if float64(c.From-c.Part.Coverage.From)*c.Count > 2*float64(c.Seconds()) { // crashes are too few to be late by chance
		c.Standing, c.Novel, c.Earliest = false, c.Expected == 0, max(c.Earliest, c.Began-1)
	}
	if c.Symptom == lexicon.Failure || c.Symptom == lexicon.Bug {
		c.Symptom = lexicon.Crash
	}
	if c.Part.Role == lexicon.Supervisor {
		if named := l.Map.Mentioned(c.Part, r); len(named) == 1 {
			c.Part, c.Instance = named[0].Part, named[0].Instance
		}
	} else if len(c.Part.Log.Instances) > 1 && !slices.ContainsFunc(c.samples, func(s *aggregate.Sample) bool { return s.Instance != c.Example.Instance }) {
		c.Instance = c.Example.Instance
	}
	if c.Part.Log.Records >= LeastOccasions && activityOf(c.Part, c.Instance).Between(c.To+1, l.Map.Span.To).Count == 0 && c.Part.Name != "" {
		c.To, c.Ongoing, c.Series = max(c.To, l.Map.Span.To), true, aggregate.Series{}
	}
}
