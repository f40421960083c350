package severity

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/logtriage/logtriage/ingest"
	"github.com/logtriage/logtriage/severity/internal/change"
	"github.com/logtriage/logtriage/severity/internal/focus"
	"github.com/logtriage/logtriage/severity/internal/incident"
	"github.com/logtriage/logtriage/severity/internal/lexicon"
	"github.com/logtriage/logtriage/severity/internal/rank"
	"github.com/logtriage/logtriage/severity/internal/topology"
)

const (
	// A cause has high confidence from this share of the harm, and medium from this. See docs/accuracy.md.
	highShare, mediumShare = 0.8, 0.5
	// rivalShare is the least of the harm for which another part is named.
	rivalShare = 0.02
	// explainedShare is how much of a change's blame must end at a cause for it to be in its chain.
	explainedShare = 0.35
	// mostReasons is enough to check a cause by.
	mostReasons = 3
)

// A teller turns a ranking into an incident and its causes.
type teller struct {
	log        *change.Log
	ranker     *rank.Ranker
	signatures signatureIndex
}

func (t teller) tell(f *Findings, incidents []*incident.Incident) {
	worst := incidents[0]
	candidates := t.ranker.Rank(worst)
	// Harm that has nothing to do with the cause does not move the incident's start or end.
	worst.Narrow(func(h incident.Harm) bool {
		return candidates[0].Explains[h.Change] >= explainedShare || !h.Standing && h.From >= candidates[0].Lead.From
	})
	for i, c := range candidates {
		if i == 0 || c.Share >= rivalShare && len(f.Causes) < mostCauses-min(len(incidents)-1, 2) {
			f.Causes = append(f.Causes, t.cause(c, worst, i == 0))
		}
	}
	for _, other := range incidents[1:min(len(incidents), mostCauses)] {
		c := t.cause(t.ranker.Rank(other)[0], other, false)
		if c.Separate = true; len(f.Causes) < mostCauses && !slices.ContainsFunc(f.Causes, func(known Cause) bool { return known.ID == c.ID }) {
			f.Causes = append(f.Causes, c)
		}
	}
	f.Incident = t.incident(worst, &f.Causes[0])
}

func (t teller) cause(candidate *rank.Candidate, in *incident.Incident, first bool) Cause {
	lead := candidate.Lead
	c := Cause{
		Kind: kindOf(lead), Service: lead.Part.Name, Instance: lead.Instance, Version: lead.Version, Lead: lead,
		Confidence: LowConfidence, Chain: t.chain(candidate, in), Ongoing: in.Ongoing,
	}
	if lead.Kind == Action && lead.Act != lexicon.Stopped {
		c.Instance = "" // that of its effects, since a rollout begins with one
	}
	for _, x := range t.ranker.Changes() { // a proxy may know who sent a flood
		if lead.Kind == Surge && (x.Kind == Surge || x.Kind == Errors && x.Instance == "" && x.Count > lead.Occasions/2) && candidate.Explains[x] >= explainedShare {
			lead.Focus = focus.Join(lead.Focus, x.Focus)
		}
	}
	c.locate()
	c.cite()
	if own := t.signatures.of(lead); lead.Kind == Errors && len(own) > 0 {
		c.Signature, c.Focus = own[0], cmp.Or(firstFocus(lead.Focus), c.Focus)
	}
	if log := lead.Part.Log; log != nil && c.Instance == "" && len(log.Instances) == 1 && !strings.Contains(log.Instances[0].Name, log.Name) {
		c.Instance = log.Instances[0].Name // it says where to look
	}
	if c.Evidence = lead.Place; !lead.Standing && !lead.Unordered && t.log.Map.Span.Seconds() > 0 {
		c.Onset = moment(lead.From)
	}
	c.ID = fmt.Sprintf("%012x", xxh3.HashString(fmt.Sprint(c.Kind, "\x00", c.Service, "\x00", c.Instance))>>16)
	c.Why = reasons(lead, c.Chain)
	if first && (in.To > t.log.Map.Span.From || in.To == 0) { // what was over before most logs began has little to be set against
		c.Confidence = t.confidence(candidate, c.Why)
	}
	return c
}

// locate takes from the root's other changes the instance and version that its lead does not show.
func (c *Cause) locate() {
	var crashed, several bool
	for _, step := range c.Chain {
		if step.Part != c.Lead.Part || step.Kind == Action || step.Kind == Remark {
			continue
		}
		c.Instance, c.Version = cmp.Or(c.Instance, step.Instance), cmp.Or(c.Version, step.Version)
		if step.Kind == Crash {
			crashed, several = true, several || step.Instance != "" && step.Instance != c.Instance
		}
	}
	if crashed {
		c.After = change.LastWords(c.Lead)
	}
	if several {
		c.Instance = ""
	}
}

// cite takes a focus and a signature from the root's changes, and a trace from any step.
func (c *Cause) cite() {
	for _, step := range c.Chain {
		own := step.Part == c.Lead.Part || slices.Contains(c.Lead.Members, step.Change)
		if own && c.Focus == nil {
			c.Focus = firstFocus(step.Focus)
		}
		graver := c.Signature == nil || c.Lead.Kind == Action && c.Signature.Level < ingest.Warn && step.Level >= ingest.Error
		if own && graver && len(step.Signatures) > 0 && step.Kind != Remark && step.Kind != Surge && step.Kind != Slow {
			c.Signature = step.Signatures[0]
		}
		if c.Trace == "" && step.Example != nil && step.Kind != Silence && step.Kind != Action {
			c.Trace = step.Example.Trace
		}
		if c.Trace == "" && len(step.Marks) > 0 {
			c.Trace = step.Marks.Earliest().Trace
		}
	}
}

func kindOf(c *Change) string {
	switch {
	case c.Stalls():
		return string(Slow)
	case c.Kind == Silence, c.Act == lexicon.Stopped:
		return "stopped"
	case c.Kind == Action:
		return "change"
	case c.Kind == Unreachable && c.Members[0].Kind == Slow, c.Kind != Crash && (c.Symptom == lexicon.SlowWork || c.Symptom == lexicon.Locked):
		return string(Slow)
	case c.Kind == Climb, c.Kind == Unreachable && c.Symptom != lexicon.Unreachable && c.Symptom != lexicon.Timeout:
		return string(Errors)
	}
	return string(c.Kind)
}

// confidence is the margin over the other parts, held down for the kinds of root that are often only the deepest victim in view.
func (t teller) confidence(c *rank.Candidate, why []Reason) Confidence {
	switch lead := c.Lead; {
	case c.Share < mediumShare, lead.Kind == Errors && (lead.Symptom.OfPeer() && lead.Instance == "" || lead.Symptom == lexicon.Rejected):
		return LowConfidence
	case c.Share < highShare, t.log.Past != nil && t.log.Past.Thin && lead.Standing, mayBeVictim(lead, why):
		return MediumConfidence
	}
	return HighConfidence
}

func mayBeVictim(lead *Change, why []Reason) bool {
	const stuckMillis = 1000
	singledOut := lead.Instance != "" || len(lead.Focus) > 0
	switch lead.Kind {
	case Errors: // its words do not say that the fault is its own
		vague := lead.Symptom == lexicon.Failure || lead.Symptom == lexicon.None || lead.Symptom == lexicon.Saturated
		return vague && !singledOut || lead.Occasions < change.LeastOccasions || lead.OutOfConnections()
	case Slow:
		return lead.Part.Role == lexicon.Proxy || !singledOut && lead.Now < stuckMillis
	case Silence: // it may only have run out of work
		return !singledOut && !slices.ContainsFunc(why, func(r Reason) bool { return r.Named })
	case Unreachable: // its callers may have a wrong address
		guessed := slices.ContainsFunc(lead.Members[0].Targets, func(t topology.Target) bool { return t.Guessed })
		return guessed || lead.Part.Log == nil && lead.Part.Role != lexicon.Store || lead.OutOfConnections()
	}
	return false
}

// reasons links a cause to the first steps of its chain.
func reasons(lead *Change, chain []Step) []Reason {
	var all []Reason
	for _, step := range chain {
		if step.Change == lead || step.Kind == Action || step.Kind == Remark || len(all) == mostReasons {
			continue
		}
		r := Reason{Effect: step.Change, Lag: step.Began - lead.Began}
		if lead.Standing || step.Standing || lead.Unordered != step.Unordered || lead.Kind == Unreachable {
			r.Lag = -1
		}
		for _, target := range step.Targets {
			if target.Part == lead.Part {
				r.Named, r.Address = true, target.Address
			}
		}
		if share := step.Marks.After(lead.Marks); lead.Kind != Unreachable && 2*share.Hits > share.Tries {
			r.First, r.Traces = int(share.Hits), int(share.Tries)
		}
		if r.Named || r.Lag >= 0 || r.Traces > 0 {
			all = append(all, r)
		}
	}
	return all
}
