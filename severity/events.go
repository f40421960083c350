package severity

import (
	"cmp"
	"slices"
	"strings"

	"github.com/logtriage/logtriage/ingest"
	"github.com/logtriage/logtriage/severity/internal/onset"
	"github.com/logtriage/logtriage/severity/internal/words"
)

// mostEvents is more than a person reads; a ragged log has thousands.
const mostEvents = 100

// addEvents adds the start and the end of an episode, where the window shows them.
func (a *assessment) addEvents(e onset.Episode, sig *Signature, service string) {
	why := a.reasons(e)
	if !e.Opening {
		change := "rose"
		if e.Novel {
			change = "appeared"
		}
		a.Events = append(a.Events, Event{moment(e.From), change, sig, service, strings.Join(why, "; ")})
	}
	if e.Ongoing || e.Count.N < onset.MinRecords {
		return
	}
	change, detail := "fell", "back to "+words.Rate(e.Usual.Rate())+" after "+words.Seconds(e.Seconds())
	if e.Usual.N == 0 {
		change, detail = "stopped", "after "+words.Count(e.Count.N)+" in "+words.Seconds(e.Seconds())
	}
	if e.Opening {
		detail = why[0]
	}
	a.Events = append(a.Events, Event{moment(e.To - 1), change, sig, service, detail})
}

// tidyEvents keeps the events of the most severe signatures, and puts them in time order.
func (a *assessment) tidyEvents() {
	rank := make(map[*Signature]int, len(a.Signatures))
	for i, sig := range a.Signatures {
		rank[sig] = i + 1 // a service's events, with no signature, rank first
	}
	a.Events = slices.DeleteFunc(a.Events, func(e Event) bool {
		return e.Signature != nil && (!e.Signature.changed || e.Signature.Level < ingest.Warn && !a.levelless)
	})
	slices.SortStableFunc(a.Events, func(x, y Event) int { return cmp.Compare(rank[x.Signature], rank[y.Signature]) })
	if n := len(a.Events); n > mostEvents {
		a.Events = a.Events[:mostEvents]
		a.Notes = append(a.Notes, words.Count(float64(n-mostEvents))+" events of less severe signatures are not listed")
	}
	slices.SortStableFunc(a.Events, func(x, y Event) int { return x.Time.Compare(y.Time) })
}
