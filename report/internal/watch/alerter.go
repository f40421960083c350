package watch

import (
	"slices"
	"time"

	"github.com/logtriage/logtriage/aggregate"
	"github.com/logtriage/logtriage/ingest"
	"github.com/logtriage/logtriage/severity"
)

// These are in seconds.
const (
	// An incident must still be there after confirmAfter, and a new cause after changeAfter, which doubles with each update.
	confirmAfter, changeAfter, longestChangeAfter = tick, 2 * tick, 5 * 60
	// restartWithin is how long a process that was stopped may take to be back.
	restartWithin = 30
	// standingAfter is how much of a log shows that harm from its first line on is more than a system coming up.
	standingAfter = 60
	// closeAfter is the calm that ends an incident.
	closeAfter = 30
)

// Under fewFailures, harm may be that of a clean restart, and is worth no alert once it is over.
const fewFailures = 20

// An alerter turns a series of diagnoses into alerts: one for each incident. Times are Unix seconds.
type alerter struct {
	since int64 // harm before this has been dealt with, and is left out of the next diagnoses
	start int64 // harm that had ended by then is history

	suspected int64              // since when there has been an incident and no alert; 0 if there is none
	open      *severity.Findings // the last that had the cause told; nil unless an alert is open
	harm      *severity.Change   // the open incident's worst, when it last went on
	harmed    int64              // when harm was last seen

	rival      string // a claim that is not the one told
	rivalSince int64
	rivalWait  int64
}

// A check is one diagnosis.
type check struct {
	*severity.Findings
	now  int64
	late int64 // the seconds by which a log's lines may be delayed
	// whole says that nothing is gained by waiting: the logs have ended, or are those found at the start.
	whole bool
	// window diagnoses the whole window, with the incidents that have been dealt with.
	window func() *severity.Findings
}

// undecided reports whether the next check may well give an alert.
func (a *alerter) undecided() bool { return a.suspected != 0 || a.rival != "" }

// judge returns the alert that a check calls for, or nil.
func (a *alerter) judge(c check) *Alert {
	switch {
	case a.open != nil:
		return a.track(c)
	case c.Incident == nil || c.Incident.Start.IsZero():
		a.suspected = 0
		return nil
	case a.suspected == 0:
		a.suspected = c.now
	}
	in := c.Incident
	if !in.Ongoing && (in.End.Unix() < a.start || c.now-in.End.Unix() >= 2*closeAfter) {
		a.suspected, a.since = 0, in.End.Unix()+1 // or it would hide a lesser one that comes later
		return nil
	}
	if !a.confirmed(c) {
		return nil
	}
	a.suspected, a.harm, a.harmed, a.rivalWait = 0, in.Worst, c.now, changeAfter
	return a.tell(Opened, c)
}

// confirmed reports whether an incident has outlasted the harmless things that look like one at first.
func (a *alerter) confirmed(c check) bool {
	in := c.Incident
	age := c.now - in.Start.Unix()
	switch {
	case in.Standing && age < standingAfter:
		return false
	case in.Worst.Kind == severity.Silence && age < 2*c.late:
		return false
	case max(in.Failed, in.Errors) >= fewFailures:
	case awaitsRestart(c), !in.Ongoing && in.Worst.Kind != severity.Crash:
		return false
	}
	if c.now-a.suspected < confirmAfter && (!c.whole || !in.Ongoing) {
		return false
	}
	return a.since == ingest.NoTime || !scheduled(c.window(), in.Worst)
}

// scheduled reports whether a harm is one more of some bursts that keep a schedule, as a job's do.
func scheduled(window *severity.Findings, harm *severity.Change) bool {
	return harm.Kind == severity.Errors && !slices.ContainsFunc(harm.Streams, func(s *aggregate.Stream) bool {
		return !slices.ContainsFunc(window.Signatures, func(sig *severity.Signature) bool {
			return sig.ID == s.Signature.ID && sig.Every > 0 && sig.Episode == nil
		})
	})
}

// awaitsRestart reports whether something has just been stopped.
func awaitsRestart(c check) bool {
	return slices.ContainsFunc(c.Changes, func(change *severity.Change) bool {
		return change.Act == "stopped" && change.Ongoing && c.now-change.From < restartWithin
	})
}

// track follows the open incident. It closes only when neither the diagnosis nor the harm's own numbers say that it goes on.
func (a *alerter) track(c check) *Alert {
	in := c.Incident
	switch {
	case in != nil && in.Ongoing && !replaced(c.Period, c.Causes[0].Lead):
		a.harm, a.harmed = in.Worst, c.now
	case persists(c.Period, a.harm, c.now-c.late):
		a.harmed = c.now
	case in != nil && !in.Ongoing && !a.open.Incident.Start.After(in.End):
		if c.now-in.End.Unix() >= closeAfter+c.late && c.now-a.harmed >= closeAfter/2 {
			return a.close(c, in.End)
		}
	case c.now-a.harmed >= closeAfter+c.late:
		return a.close(c, moment(a.harmed))
	}
	if in == nil || claim(c.Findings) == claim(a.open) {
		if a.rival = ""; in != nil {
			a.open = c.Findings
		}
		return nil
	}
	if id := claim(c.Findings); id != a.rival {
		a.rival, a.rivalSince = id, c.now
	}
	if c.now-a.rivalSince < a.rivalWait && !c.whole {
		return nil
	}
	a.rivalWait = min(2*a.rivalWait, longestChangeAfter)
	return a.tell(Updated, c)
}

// claim tells apart the causes that are news to whoever was told another.
func claim(f *severity.Findings) string { return f.Causes[0].ID + string(f.Causes[0].Lead.Kind) }

func (a *alerter) tell(event Event, c check) *Alert {
	a.open, a.rival = c.Findings, ""
	return &Alert{event, moment(c.now), c.Findings}
}

// close gives the last word on the incident, with the cause that was told.
func (a *alerter) close(c check, end time.Time) *Alert {
	f := *a.open
	if c.Incident != nil && claim(c.Findings) == claim(&f) {
		f = *c.Findings
	}
	in, cause := *f.Incident, f.Causes[0]
	in.Ongoing, in.End, cause.Ongoing = false, end, false
	f.Incident, f.Causes = &in, []severity.Cause{cause}
	*a = alerter{since: end.Unix() + 1, start: a.start}
	return &Alert{Closed, moment(c.now), &f}
}

func moment(second int64) time.Time {
	if second == ingest.NoTime {
		return time.Time{}
	}
	return time.Unix(second, 0).UTC()
}
