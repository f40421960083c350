package severity

import (
	"cmp"
	"slices"

	"github.com/logtriage/logtriage/aggregate"
	"github.com/logtriage/logtriage/aggregate/parallel"
	"github.com/logtriage/logtriage/ingest"
	"github.com/logtriage/logtriage/ingest/redact"
	"github.com/logtriage/logtriage/severity/internal/change"
	"github.com/logtriage/logtriage/severity/internal/focus"
	"github.com/logtriage/logtriage/severity/internal/incident"
	"github.com/logtriage/logtriage/severity/internal/lexicon"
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
func (f *Findings) grade(log *change.Log, incidents []*incident.Incident) {
	harmful, harmed := map[*aggregate.Signature]bool{}, map[string]int{}
	for _, in := range incidents {
		for _, h := range in.Harms {
			harmed[h.Part.Name] = 1
			for _, s := range h.Streams {
				harmful[s.Signature] = harmful[s.Signature] || h.Kind == Errors || h.Kind == Crash
			}
		}
	}
	floor := Info
	for _, sig := range f.Signatures {
		sig.Severity = f.severity(log, sig, harmful[sig.Signature])
		floor = max(floor, sig.Severity)
	}
	// The first cause's chain leads the list, so its signature is no less severe than what stands below it.
	place, places := map[*Signature]int{}, map[string]int{}
	for i, c := range slices.Backward(f.Causes) {
		places[c.Service] = mostCauses - i
		for j, step := range slices.Backward(c.Chain) {
			for _, sig := range step.Signatures[:min(len(step.Signatures), 1)] {
				place[sig] = (mostCauses-i)*mostEvents - j
			}
		}
		if f.Causes[i].Severity = Medium; i == 0 || c.Separate {
			f.Causes[i].Severity = High
		}
		if sig := c.Signature; sig != nil && i == 0 {
			if sig.Severity = max(floor, High); c.Confidence != LowConfidence || sig.Level == ingest.Fatal {
				sig.Severity = Critical
			}
			f.Causes[i].Severity, place[sig] = sig.Severity, mostCauses*mostEvents+1
			sig.Focus = cmp.Or(c.Focus, sig.Focus)
		}
	}
	slices.SortStableFunc(f.Signatures, func(x, y *Signature) int {
		if order := cmp.Compare(y.Severity, x.Severity); order != 0 {
			return order
		}
		return cmp.Or(cmp.Compare(place[y], place[x]), cmp.Compare(y.Level, x.Level), cmp.Compare(y.interest(), x.interest()), cmp.Compare(y.Count, x.Count))
	})
	parallel.Each(min(len(f.Signatures), mostFocused), func(i int) {
		if sig := f.Signatures[i]; sig.Focus == nil && sig.Level >= ingest.Warn {
			sig.Focus = firstFocus(log.Fields.Of(sig.Streams, focus.All(sig.Streams)))
		}
	})
	slices.SortStableFunc(f.Services, func(x, y *Service) int {
		return cmp.Or(cmp.Compare(places[y.Name], places[x.Name]), cmp.Compare(harmed[y.Name], harmed[x.Name]),
			cmp.Compare(y.Errors, x.Errors), cmp.Compare(y.Records, x.Records))
	})
}

// interest puts what changed before what is merely more frequent.
func (s *Signature) interest() int {
	if s.changed {
		return 1
	}
	return 0
}

// severity grades a signature apart from the causes.
func (f *Findings) severity(log *change.Log, sig *Signature, harmful bool) Severity {
	usual := sig.Trend == Periodic || sig.Baseline != nil && sig.Baseline.Change != changeNew && sig.Baseline.Change != changeMore
	flood := sig.Count >= floodRecords && float64(sig.Count) >= floodShare*float64(f.Period.Records)
	// A store calls the end of one session fatal, and a web framework the end of one request.
	dies := sig.Level == ingest.Fatal && slices.ContainsFunc(sig.Streams, func(s *aggregate.Stream) bool {
		part := log.Map.Part(s.Service)
		return part == nil || part.Role != lexicon.Store && log.Map.Reading(s).Symptom != lexicon.Missing
	})
	switch {
	case sig.Level < ingest.Error && harmful:
		return Medium
	case sig.Level < ingest.Warn:
		return Info
	case sig.Level == ingest.Warn && sig.changed:
		return Medium
	case sig.Level == ingest.Warn:
		return Low
	case harmful || !usual && (dies || flood):
		return High
	case sig.Count > handful || sig.Level == ingest.Fatal || sig.changed || sig.Trend == New:
		return Medium
	}
	return Low
}

func firstFocus(found []focus.Focus) *Focus {
	if len(found) == 0 {
		return nil
	}
	f := found[0]
	return &Focus{redact.Printable(f.Key), redact.Printable(f.Value), f.Share, f.OtherShare, f.Estimated}
}
