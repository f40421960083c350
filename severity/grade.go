package severity

import (
	"cmp"
	"slices"

	"github.com/logtriage/logtriage/ingest"
	"github.com/logtriage/logtriage/severity/internal/focus"
)

const (
	// handful is the most steady errors that are low; more are medium.
	handful = 9
	// A steady error is high if it is this share of the whole log, and so many records.
	floodShare, floodRecords = 0.5, 1000
	// mostFocused is how many signatures are searched for a focus; a summary shows fewer.
	mostFocused = 50
)

// grade gives each signature its severity, and puts signatures and services in order.
func (a *assessment) grade() {
	points := map[*Signature]float64{}
	for _, s := range slices.Backward(a.signs) { // so that a signature's weightiest sign is the last to speak
		if sig := s.Signature; sig != nil && !s.minor && (!s.hint || s.telling) {
			points[sig] = s.points
			sig.Why, sig.Focus = slices.Clone(s.Why), s.Focus
		}
	}
	for _, sig := range a.Signatures {
		sig.Severity = a.severity(sig, points[sig] > 0)
	}
	// Causes lead the list, so none is less severe than what stands below it.
	place := map[*Signature]int{}
	floor := Info
	for _, sig := range a.Signatures {
		floor = max(floor, sig.Severity)
	}
	firstError := slices.IndexFunc(a.Causes, func(c Cause) bool { return c.Signature != nil && c.Signature.Level >= ingest.Error })
	for i, c := range slices.Backward(a.Causes) {
		if sig := c.Signature; sig != nil {
			if i == firstError && a.Causes[0].Confidence != LowConfidence || sig.Level == ingest.Fatal {
				floor = Critical
			}
			sig.Severity, sig.Why, sig.Focus = max(sig.Severity, floor, Low), slices.Clone(c.Why), c.Focus
			place[sig] = mostCauses - i
			if sig.Baseline != nil && sig.Baseline.Change == changeNew {
				sig.changeTo(New)
			} else {
				sig.changeTo(Rising)
			}
		}
	}
	for i, c := range a.Causes {
		a.Causes[i].Severity = causeSeverity(c)
	}
	slices.SortStableFunc(a.Signatures, func(x, y *Signature) int {
		if order := cmp.Compare(y.Severity, x.Severity); order != 0 {
			return order
		}
		return cmp.Or(cmp.Compare(place[y], place[x]), comparePoints(points[x], points[y]),
			cmp.Compare(y.Level, x.Level), cmp.Compare(y.interest(), x.interest()), cmp.Compare(y.Count, x.Count))
	})
	a.findFoci()
	a.orderServices()
}

func causeSeverity(c Cause) Severity {
	switch {
	case c.Signature != nil:
		return c.Signature.Severity
	case c.Confidence == LowConfidence:
		return Medium
	}
	return High
}

// interest puts what changed, or fails first, before what is merely more frequent.
func (s *Signature) interest() int {
	if s.changed || s.failsFirst {
		return 1
	}
	return 0
}

// severity grades a signature apart from the causes.
func (a *assessment) severity(sig *Signature, signed bool) Severity {
	usual := sig.Trend == Periodic || sig.Baseline != nil && sig.Baseline.Change != changeNew && sig.Baseline.Change != changeMore
	flood := sig.Count >= floodRecords && float64(sig.Count) >= floodShare*float64(a.Period.Records)
	switch {
	case sig.Level < ingest.Warn:
		return Info
	case sig.Level == ingest.Warn && signed:
		return Medium
	case sig.Level == ingest.Warn:
		return Low
	case signed || !usual && (sig.Level == ingest.Fatal || flood):
		return High
	case sig.Count > handful || sig.Level == ingest.Fatal || sig.changed || sig.Trend == New:
		return Medium
	}
	return Low
}

// findFoci gives a focus to the severest signatures that have none from a change.
func (a *assessment) findFoci() {
	for _, sig := range a.Signatures[:min(len(a.Signatures), mostFocused)] {
		if sig.Focus == nil && sig.Level >= ingest.Warn {
			sig.Focus = exportFocus(a.fields.Of(sig.Streams, focus.All(sig.Streams)))
		}
	}
}

func (a *assessment) orderServices() {
	place, changed := map[string]int{}, map[string]int{}
	for i, c := range slices.Backward(a.Causes) {
		place[c.Service] = mostCauses - i
	}
	for _, s := range a.signs {
		if !s.minor && !s.hint {
			changed[s.Service] = 1
		}
	}
	slices.SortStableFunc(a.Services, func(x, y *Service) int {
		return cmp.Or(cmp.Compare(place[y.Name], place[x.Name]), cmp.Compare(changed[y.Name], changed[x.Name]),
			cmp.Compare(y.Errors, x.Errors), cmp.Compare(y.Records, x.Records))
	})
}
