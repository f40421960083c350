package severity

import (
	"cmp"
	"slices"

	"github.com/logtriage/logtriage/aggregate"
	"github.com/logtriage/logtriage/ingest"
	"github.com/logtriage/logtriage/severity/internal/incident"
	"github.com/logtriage/logtriage/severity/internal/lexicon"
	"github.com/logtriage/logtriage/severity/internal/topology"
)

// incident says whom an incident hurt, and how much.
func (t teller) incident(in *incident.Incident, cause *Cause) *Incident {
	out := &Incident{Standing: in.Standing, Ongoing: in.Ongoing}
	if t.log.Map.Span.Seconds() > 0 {
		if out.Start = moment(in.From); !in.Ongoing {
			out.End = moment(in.To - 1)
		}
	}
	harms := slices.DeleteFunc(slices.Clone(in.Harms), func(h incident.Harm) bool { return h.From < in.From && !h.Unordered })
	edge, edgeLoad := t.edge(in, harms)
	for _, h := range harms {
		if !slices.Contains(out.Services, h.Part.Name) {
			out.Services = append(out.Services, h.Part.Name)
		}
		if h.Level >= ingest.Error {
			out.Errors += int64(h.Count + 0.5)
		}
		if h.Kind == Errors || h.Kind == Crash {
			out.Signatures = append(out.Signatures, t.signatures.of(h.Change)...)
		}
	}
	for _, step := range cause.Chain {
		out.Signatures = append(out.Signatures, step.Signatures...)
	}
	seen := map[*Signature]bool{}
	out.Signatures = slices.DeleteFunc(out.Signatures, func(s *Signature) (again bool) {
		again, seen[s] = seen[s], true
		return again
	})
	// What users saw is failed requests at the edge, or else the cause's own harm, or else the weightiest.
	seenBy := func(h incident.Harm) int {
		switch {
		case h.Part == edge && h.Example != nil && h.Example.Status >= 500 && h.Kind == Errors:
			return 2
		case h.Change == cause.Lead:
			return 1
		}
		return 0
	}
	out.Worst = slices.MaxFunc(harms, func(a, b incident.Harm) int { return cmp.Or(seenBy(a)-seenBy(b), cmp.Compare(a.Weight, b.Weight)) }).Change
	if edge != nil {
		out.At, out.Failed, out.Requests = edge.Name, edgeLoad.Failed, edgeLoad.Requests
		out.Estimated = edgeLoad.First < in.From || edgeLoad.Last >= in.To
		for _, h := range harms {
			if h.Part == edge && h.Kind == Errors && (h.Symptom == lexicon.Failed || h.Example != nil && h.Example.Status >= 500) {
				out.Routes = append(out.Routes, slices.DeleteFunc(slices.Clone(h.Routes), func(r string) bool { return slices.Contains(out.Routes, r) })...)
			}
		}
	}
	for i := range out.Worst.Focus {
		out.On = append(out.On, *firstFocus(out.Worst.Focus[i:]))
	}
	return out
}

// edge returns the outermost part that failed requests, if any did, and its load during an incident.
// Each request passes it once, however many parts behind it log the failure.
func (t teller) edge(in *incident.Incident, harms []incident.Harm) (edge *topology.Part, load aggregate.Slot) {
	for _, h := range harms {
		if h.Part.Log == nil || h.Kind == Slow { // failures that did not rise are not the incident's
			continue
		}
		own := h.Part.Log.Activity.Between(in.From, in.To)
		if own.Failed > 0 && (edge == nil || cmp.Or(cmp.Compare(t.callers(edge), t.callers(h.Part)), cmp.Compare(own.Requests, load.Requests)) > 0) {
			edge, load = h.Part, own
		}
	}
	return edge, load
}
