package verify

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/logtriage/logtriage/aggregate"
	"github.com/logtriage/logtriage/report/internal/verify/internal/prose"
	"github.com/logtriage/logtriage/severity"
)

const (
	// edgeSeconds is how far a writer may put an incident's start or end from ours: harm comes and goes by degrees.
	edgeSeconds = 30
	// estimateShare is how far off a count of requests may be when ours is an estimate.
	estimateShare = 0.1

	incidentWords = "incident outage"
	startWords    = "began begun started start starts onset since from between"
	endWords      = "ended end ends until till to and resolved recovered over"
	// fillers may stand between such a word and its time, or between a count of requests and "failed".
	fillers = ": at on around about was were is have has had been time * | -"
	// partWords narrow a count of failed requests to a part of them.
	partWords = "for with each per every first last more further another other only those these them tenant customer instance pod host"
)

// testIncident tests a figure that is given as the incident's start, end or failed requests. For any other, ok is false.
func (r *reading) testIncident(f *faults, c prose.Claim) (result outcome, ok bool) {
	in, s := r.findings.Incident, r.statements[c.Statement]
	if in == nil || len(c.Subjects) > 0 && !c.Inherited || r.isQuoted(c) {
		return wrong, false
	}
	failed, total := failedRequests(s)
	switch {
	case failed != nil && in.Failed > 0 && (c.Start == failed.Start || total != nil && c.Start == total.Start):
		return r.testFailed(f, c, *failed, total), true
	case c.Kind != prose.Clock || !r.canPlace(c.Figure):
	case failed != nil && in.Failed > 0 && agrees(*failed, float64(in.Failed), 0) && c.Start > failed.Start, isOfIncident(s, c.Figure):
		return r.testEdge(f, c)
	}
	return wrong, false
}

// wordsFrom returns the words of a statement from token i on, by steps of 1 or -1, without the fillers.
func wordsFrom(s prose.Statement, i, step, most int) (found []string) {
	for ; i >= 0 && i < len(s.Tokens) && len(found) < most; i += step {
		if !prose.In(fillers, s.Tokens[i].Text) {
			found = append(found, strings.ToLower(s.Tokens[i].Text))
		}
	}
	return append(found, make([]string, most-len(found))...)
}

// failedRequests finds "296 of 391 requests failed", "296 requests have failed", "296 failed requests" and "failed requests: 296".
func failedRequests(s prose.Statement) (failed, total *prose.Figure) {
	for i := range s.Figures {
		f := &s.Figures[i]
		after, before := wordsFrom(s, f.End, 1, 2), wordsFrom(s, f.Start-1, -1, 2)
		switch says := strings.Join(after, " "); {
		case !f.IsWhole():
		case says == "requests failed" || says == "failed requests" || says == "request failed":
			if i > 0 && s.Figures[i-1].IsWhole() && isOutOf(s.Tokens[s.Figures[i-1].End:f.Start]) {
				return &s.Figures[i-1], f
			}
			return f, nil
		case before[1] == "failed" && before[0] == "requests" && prose.In(": |", s.Tokens[f.Start-1].Text):
			if i+1 < len(s.Figures) && isOutOf(s.Tokens[f.End:s.Figures[i+1].Start]) {
				return f, &s.Figures[i+1]
			}
			return f, nil
		}
	}
	return nil, nil
}

func isOutOf(between []prose.Token) bool {
	return len(between) > 0 && !slices.ContainsFunc(between, func(t prose.Token) bool { return !prose.In("of out the /", t.Text) })
}

// isOfIncident reports whether a time is said of the incident itself, as in "the outage lasted from 02:26 to 02:40".
func isOfIncident(s prose.Statement, clock prose.Figure) bool {
	for i := clock.Start - 1; i >= 0; i-- {
		t := s.Tokens[i]
		inFigure := slices.ContainsFunc(s.Figures, func(f prose.Figure) bool { return f.Start <= i && i < f.End })
		switch {
		case prose.In(incidentWords, t.Text):
			return !prose.In("before after during into of", wordsFrom(s, i-1, -1, 2)[1])
		case t.IsWord() && !inFigure && !prose.In(startWords+" "+endWords+" "+fillers+" lasted ran it utc going still now", t.Text):
			return false
		}
	}
	return false
}

func (r *reading) testEdge(f *faults, c prose.Claim) (result outcome, ok bool) {
	in, s := r.findings.Incident, r.statements[c.Statement]
	said, word := safe(prose.Join(s.Tokens[c.Start:c.End])), wordsFrom(s, c.Start-1, -1, 1)[0]
	instants := r.instants(c.Figure)
	reaches := func(from, to time.Time) bool {
		return slices.ContainsFunc(instants, func(t int64) bool {
			early, late := meant(c.Figure, t)
			return early <= to.Unix()+edgeSeconds && late >= from.Unix()-edgeSeconds
		})
	}
	switch onset := r.findings.Causes[0].Onset; {
	case prose.In(startWords, word):
		if reaches(in.Start, in.Start) || !onset.IsZero() && reaches(onset, onset) {
			return right, true
		}
		if in.Standing && (len(instants) == 0 || reaches(time.Unix(0, 0), in.Start)) {
			return untested, true // before the logs begin
		}
		f.add("wrong start of the incident: the logs have %s UTC, not %s", in.Start.Format(time.DateTime), said)
	case !prose.In(endWords, word):
		return wrong, false
	case in.Ongoing:
		if last := r.findings.Period.To; len(instants) == 0 || reaches(last, last.Add(time.Hour)) {
			return untested, true // after the logs end
		}
		f.add("wrong end of the incident: it is still going on when the logs end at %s UTC, and not over at %s", r.findings.Period.To.UTC().Format(time.DateTime), said)
	case reaches(in.End, in.End):
		return right, true
	default:
		f.add("wrong end of the incident: the logs have %s UTC, not %s", in.End.Format(time.DateTime), said)
	}
	return wrong, true
}

// testFailed tests c, which is failed or total, at the service where the incident counts them and at any that the statement names.
func (r *reading) testFailed(f *faults, c prose.Claim, failed prose.Figure, total *prose.Figure) outcome {
	in, slack := r.findings.Incident, 0.0
	if in.Estimated {
		slack = estimateShare
	}
	loads := []aggregate.Slot{{Failed: in.Failed, Requests: in.Requests}}
	named := slices.Collect(maps.Values(r.named[c.Statement]))
	for _, s := range r.findings.Period.Services {
		if s.Name == in.At || slices.Contains(named, s.Name) {
			during := s.Activity.Between(in.Start.Unix(), endOf(in))
			loads = append(loads, during, s.Activity.Total(), aggregate.Slot{Failed: during.Failed, Requests: s.Activity.Total().Requests})
		}
	}
	if slices.ContainsFunc(loads, func(l aggregate.Slot) bool {
		return agrees(failed, float64(l.Failed), slack) && (total == nil || agrees(*total, float64(l.Requests), slack))
	}) {
		return right
	}
	ofAll := total != nil && agrees(*total, float64(in.Requests), 0)
	if !ofAll && failed.Value <= float64(in.Failed) && r.narrows(c.Statement, failed) {
		return untested
	}
	said := safe(prose.Join(r.statements[c.Statement].Tokens[failed.Start:cmp.Or(total, &failed).End]))
	f.add("wrong count of failed requests: the logs have %d of %d in the incident, not %s", in.Failed, in.Requests, said)
	return wrong
}

func endOf(in *severity.Incident) int64 {
	if in.End.IsZero() {
		return math.MaxInt64
	}
	return in.End.Unix() + 1
}

// narrows reports whether a statement may count only a part of the failed requests: those of a route, a tenant or a shorter time.
func (r *reading) narrows(statement int, failed prose.Figure) bool {
	in, s := r.findings.Incident, r.statements[statement]
	isEdge := func(t int64) bool {
		return min(time.Unix(t, 0).Sub(in.Start).Abs(), time.Unix(t, 0).Sub(in.End).Abs()) < time.Minute
	}
	return slices.ContainsFunc(s.Tokens, func(t prose.Token) bool {
		return prose.In(partWords, t.Text) || t.Text == "=" || t.Text == "/" && len(in.Routes) != 1
	}) || slices.ContainsFunc(s.Figures, func(f prose.Figure) bool {
		return f.Kind == prose.Duration || f.Kind == prose.Clock && !slices.ContainsFunc(r.instants(f), isEdge)
	}) || failed.Hedge == prose.AtLeast
}

// A statedIncident is what a JSON summary says of the incident.
type statedIncident struct {
	Start, End string
	Ongoing    *bool
	Impact     struct{ Failed, Requests *int64 }
}

// checkIncident passes a summary that states none, as those of the first release do.
func (g *Gate) checkIncident(f *faults, stated *statedIncident) {
	in := g.findings.Incident
	switch {
	case stated == nil:
		return
	case in == nil:
		f.add("invented incident: the logs show none")
		return
	}
	for _, edge := range []struct {
		name, stated string
		found        time.Time
	}{{"start", stated.Start, in.Start}, {"end", stated.End, in.End}} {
		if t, err := time.Parse(time.RFC3339, edge.stated); edge.stated != "" && (err != nil || t.Sub(edge.found).Abs() > edgeSeconds*time.Second) {
			found := "none"
			if !edge.found.IsZero() {
				found = edge.found.Format(time.RFC3339)
			}
			f.add("wrong %s of the incident: the logs have %s, not %s", edge.name, found, safe(edge.stated))
		}
	}
	if stated.Ongoing != nil && *stated.Ongoing != in.Ongoing {
		f.add("wrong state of the incident: ongoing is %v, not %v", in.Ongoing, *stated.Ongoing)
	}
	f.wrongCount("the incident's failed requests", stated.Impact.Failed, in.Failed)
	f.wrongCount("the incident's requests", stated.Impact.Requests, in.Requests)
}
