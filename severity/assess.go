package severity

import (
	"slices"
	"time"

	"github.com/logtriage/logtriage/aggregate"
	"github.com/logtriage/logtriage/severity/internal/change"
	"github.com/logtriage/logtriage/severity/internal/incident"
	"github.com/logtriage/logtriage/severity/internal/lexicon"
	"github.com/logtriage/logtriage/severity/internal/rank"
)

const (
	// shortSeconds and fewRecords are where finding no change stops meaning much.
	shortSeconds, fewRecords = 60, 20
	// mostCauses and mostChanges are as many as a person reads.
	mostCauses, mostChanges = 5, 50
)

// Assess reads the findings from a tally. baseline is a healthy period to compare
// with; if it is nil, the earlier records that the tally kept serve, if any.
// The tallies are not changed.
func Assess(t, baseline *aggregate.Tally) *Findings { return AssessUntil(t, baseline, time.Time{}) }

// AssessUntil is Assess for logs that are being followed, and are known to hold all that was written up to a time.
func AssessUntil(t, baseline *aggregate.Tally, until time.Time) *Findings {
	now, before := aggregate.Group(t, baseline)
	log := change.NewLog(now, before, until)
	f := &Findings{Period: now, Baseline: before, Zones: log.Map.Zones}
	changes := log.Changes()
	incidents := incident.Find(changes, log.Map.Span)

	signatures := f.describe(log, changes)
	if len(incidents) > 0 {
		teller{log, rank.New(log, changes), signatures}.tell(f, incidents)
	}
	f.Changes, f.Events, f.Map = actions(changes), events(changes, signatures), drawMap(log)
	f.grade(log, incidents)
	f.noteLimits(log)
	return f
}

// actions lists what was done to the system, without routine jobs, first starts, and the stop that is half of a restart.
func actions(changes []*Change) []*Change {
	const restartSeconds = 30
	list := slices.DeleteFunc(slices.Clone(changes), func(c *Change) bool {
		return c.Kind != Action || c.Routine && c.Act != lexicon.Started || c.Act == lexicon.Stopped && !c.Ongoing && c.Seconds() <= restartSeconds
	})
	if len(list) > mostChanges {
		list = slices.DeleteFunc(list, func(c *Change) bool { return c.Routine })
	}
	return list[max(0, len(list)-mostChanges):]
}

func drawMap(log *change.Log) []Part {
	parts := make([]Part, len(log.Map.Parts))
	for i, p := range log.Map.Parts {
		parts[i] = Part{Name: p.Name, Role: string(p.Role), Logged: p.Log != nil}
		for _, to := range p.Calls() {
			parts[i].Calls = append(parts[i].Calls, to.Name)
		}
	}
	return parts
}

func moment(second int64) time.Time { return time.Unix(second, 0).UTC() }

func (f *Findings) noteLimits(log *change.Log) {
	switch seconds := log.Map.Span.Seconds(); {
	case f.Period.Records == 0:
	case seconds == 0:
		f.Notes = append(f.Notes, NoTimes)
	case f.Incident != nil || log.Past != nil:
	case seconds < shortSeconds:
		f.Notes = append(f.Notes, ShortWindow)
	case f.Period.Records < fewRecords:
		f.Notes = append(f.Notes, FewRecords)
	}
	switch {
	case f.Baseline != nil && log.Past == nil:
		f.Notes = append(f.Notes, EmptyBaseline)
	case log.Past != nil && log.Past.Thin:
		f.Notes = append(f.Notes, ThinBaseline)
	}
}
