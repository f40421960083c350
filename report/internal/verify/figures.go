package verify

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/logtriage/logtriage/ingest"
	"github.com/logtriage/logtriage/ingest/redact"
	"github.com/logtriage/logtriage/report/internal/verify/internal/prose"
)

// An outcome is what testing one figure came to. A figure has the best of those of its possible subjects.
type outcome uint8

const (
	wrong    outcome = iota
	untested         // it could be so, but the logs cannot confirm it
	right
)

func outcomeOf(isRight bool) outcome {
	if isRight {
		return right
	}
	return wrong
}

const (
	// aboutShare is how far off a figure may be after "about": 117 is about 100, and 244 is not about 300.
	aboutShare = 0.2
	// maxSentence is enough of an unchecked sentence to find it by.
	maxSentence = 400
)

// checkFigures tests every count, rate and clock time, and returns the sentences with a figure that it could not test.
func (r *reading) checkFigures(f *faults) (unchecked []string) {
	last := -1
	for _, c := range r.claims {
		if r.test(f, c) == untested && c.Statement != last {
			text, _ := redact.Text(redact.Printable(prose.Join(r.statements[c.Statement].Tokens)))
			unchecked, last = append(unchecked, redact.Clip(text, maxSentence)), c.Statement
		}
	}
	return distinct(unchecked)
}

func (r *reading) test(f *faults, c prose.Claim) outcome {
	if c.Kind == prose.Duration || c.Kind == prose.Measure {
		return untested
	}
	if c.Each && len(c.Subjects) > 1 {
		return r.testEach(f, c)
	}
	if result, ok := r.testIncident(f, c); ok {
		return result
	}
	if r.counts.classes.counts[r.statements[c.Statement].Tokens[c.Start].Text] > 0 {
		c.Sure = false // the number may be the class of that name
	}
	if s := r.statements[c.Statement]; s.IsItem() && len(s.Figures) == 1 && c.IsWhole() && c.End == len(s.Tokens) &&
		len(c.Subjects) == 1 && !c.Inherited && r.referents[c.Subjects[0]].byID && s.Tokens[max(0, c.Start-1)].Text == ")" {
		c.Sure = true // "9c41d7 (cache unreachable) 14"
	}
	if !c.Sure && c.Kind == prose.Number {
		r.credit(c)
	}
	if len(c.Subjects) == 0 || !c.Sure && c.OfRecords {
		return r.testAlone(f, c)
	}
	best := wrong
	var parts []*records
	for _, n := range c.Subjects {
		ref := r.referents[n]
		if ref.stranger != "" && !r.isInvented(ref.stranger) {
			best = max(best, untested)
		}
		for _, s := range ref.subjects {
			parts = append(parts, r.recordsOf(s, c)...)
		}
	}
	for _, p := range parts {
		best = max(best, r.testOn(p, c))
	}
	if c.Kind == prose.Number {
		best = r.settleCount(c, best)
	}
	switch {
	case best == right && c.Sure && c.Kind == prose.Number:
		r.credit(c)
	case best != right && r.isOfLine(c):
		return right
	case best == wrong && (!c.Sure || r.isQuoted(c)):
		return untested
	case best == wrong:
		return r.reject(f, c)
	}
	return best
}

// testEach tests a figure on each of its subjects alone, and gives the worst outcome.
func (r *reading) testEach(f *faults, c prose.Claim) outcome {
	worst := right
	for n := range slices.Chunk(c.Subjects, 1) {
		c.Subjects = n
		worst = min(worst, r.test(f, c))
	}
	return worst
}

func (r *reading) testOn(p *records, c prose.Claim) outcome {
	switch c.Kind {
	case prose.Rate:
		return r.testRate(p, c)
	case prose.Clock:
		return r.testClock(p, c)
	default:
		return r.testCount(p, c)
	}
}

// credit notes the subjects whose exact count c gives.
func (r *reading) credit(c prose.Claim) {
	if c.Inherited && !c.Sure && !r.statements[c.Statement].IsItem() {
		return
	}
	for _, n := range c.Subjects {
		for _, s := range r.referents[n].subjects {
			r.counted[s] = r.counted[s] || c.Is(s.count) && !r.referents[n].alias
		}
	}
}

// reject says why a figure is false of the likeliest of its subjects.
func (r *reading) reject(f *faults, c prose.Claim) outcome {
	ref, said := r.referents[c.Subjects[0]], safe(prose.Join(r.statements[c.Statement].Tokens[c.Start:c.End]))
	if ref.stranger != "" {
		if c.Kind != prose.Number || c.Value == 0 || !c.Direct && !c.OfRecords {
			return untested
		}
		f.invented(ref.stranger)
		return wrong
	}
	s := ref.subjects[0]
	if i := slices.IndexFunc(ref.subjects, func(s subject) bool { return s.signature == nil }); i >= 0 && !ref.byID {
		s = ref.subjects[i]
	}
	whole := r.wholeOf(s)
	switch service, elsewhere := r.misplaced(c); {
	case c.Kind == prose.Rate:
		f.add("wrong rate for %s: the logs have %s, not %s", s, r.describeRates(whole), describeRate(c, said))
	case c.Kind == prose.Clock:
		f.add("wrong time for %s: %s, and do not %s at %s", s, r.describeTimes(whole), cmp.Or(timeVerbs[c.Role], "occur"), said)
	case c.Together:
		f.add("wrong count for %s and the others listed with it: they do not add up to %s", s, said)
	case elsewhere:
		f.add("wrong count for %s in service %s: the logs have 0, not %s", s, serviceName(service), said)
	case c.Is(s.count) || c.Value < float64(s.count) && (c.From != nil || c.To != nil || c.Within != nil):
		f.add("wrong count for %s in the time given: %s, and have %d in all, not %s then", s, r.describeTimes(whole), s.count, said)
	default:
		f.add("wrong count for %s: the logs have %d, not %s", s, s.count, strings.ReplaceAll(said, ",", ""))
	}
	for _, s := range ref.subjects {
		r.disputed[s] = r.disputed[s] || c.Kind == prose.Number
	}
	return wrong
}

// testAlone tests a figure that is given for no class against the logs as a whole.
func (r *reading) testAlone(f *faults, c prose.Claim) outcome {
	said := safe(prose.Join(r.statements[c.Statement].Tokens[c.Start:c.End]))
	switch {
	case c.Kind == prose.Number && r.isTotal(c), r.isOfLine(c):
		return right
	case r.isQuoted(c), !c.OfRecords || r.findings.Baseline != nil:
	case c.Kind == prose.Number && c.Hedge != prose.AtMost && c.Value > float64(r.counts.stats.Lines+r.counts.records) && !agrees(c.Figure, float64(r.counts.records), 0):
		f.add("wrong count: the logs have %d records in all, not %s", r.counts.records, said)
		return wrong
	case c.Kind == prose.Clock && r.timed() && !c.Time.Unknown && len(r.instants(c.Figure)) == 0:
		f.add("wrong time: the logs run from %s, which leaves out %s", r.describeSpan(r.window()), said)
		return wrong
	}
	return untested
}

// agrees reports whether a figure stands for a true value, given its hedge, its last digit and a further share of slack.
func agrees(f prose.Figure, truth, slack float64) bool {
	switch f.Hedge {
	case prose.AtLeast:
		return truth >= f.Value*(1-slack)
	case prose.AtMost:
		return truth <= f.Value*(1+slack)
	case prose.About:
		slack = aboutShare
	case prose.Exact:
	}
	return math.Abs(f.Value-truth) <= max(slack*truth, f.Step/2)
}

// fits reports whether a figure stands for some value from least to most.
func fits(f prose.Figure, least, most, slack float64) bool {
	return agrees(f, min(max(f.Value, least), most), slack)
}

func (r *reading) testCount(p *records, c prose.Claim) outcome {
	if !c.IsWhole() {
		return untested
	}
	total := float64(p.count)
	least, most := total, total
	switch {
	case !r.timed() || p.series.Width == 0:
		if c.Within != nil || c.From != nil || c.To != nil {
			least = 0
		}
	case c.Within != nil:
		least, most = p.inAny(*c.Within)
		if agrees(c.Figure, total, 0) {
			most = total // the length of time may be that of something else
		}
	case c.From != nil || c.To != nil:
		least, most = r.between(p, c.From, c.To)
	}
	if c.Part {
		least = 0
	}
	switch {
	case !fits(c.Figure, least, most, 0):
		return wrong
	case least == most || agrees(c.Figure, total, 0):
		return right
	}
	return untested
}

// settleCount weighs what else a count may be: a sum, a total of the logs, or a status that the subject's messages hold.
func (r *reading) settleCount(c prose.Claim, best outcome) outcome {
	if _, elsewhere := r.misplaced(c); elsewhere {
		return wrong
	}
	tokens := r.statements[c.Statement].Tokens
	countsTimes := c.End < len(tokens) && prose.In("times occurrences", tokens[c.End].Text)
	var sum int64
	for _, n := range c.Subjects {
		for i, s := range r.referents[n].subjects {
			if i == 0 {
				sum += s.count
			}
			if best == wrong && !countsTimes && r.wholeOf(s).hasStatus(strconv.Itoa(int(c.Value))) {
				best = untested
			}
		}
	}
	switch {
	case len(c.Subjects) > 1 && agrees(c.Figure, float64(sum), 0):
		return right
	case c.Together && best == right:
		return wrong
	case best == right, c.Direct && len(c.Subjects) == 1:
		return best
	case r.isTotal(c):
		return right
	case !c.Direct && (!c.Inherited || c.OfRecords) && r.isSumOfClasses(c):
		return untested
	}
	return best
}

// misplaced reports whether a count is given "in" a service that has none of its subject's records.
func (r *reading) misplaced(c prose.Claim) (service string, ok bool) {
	service, ok = r.named[c.Statement][c.Service-1]
	if !ok || !c.Direct || c.Value == 0 || c.Kind != prose.Number || len(r.findings.Period.Coarsened) > 0 {
		return "", false
	}
	for _, n := range c.Subjects {
		ref := r.referents[n]
		if ref.stranger != "" || slices.ContainsFunc(ref.subjects, func(s subject) bool { return r.wholeOf(s).in(service).count > 0 }) {
			return "", false
		}
	}
	return service, true
}

// isTotal reports whether a count is that of the logs' records or errors, or of a service named beside it.
func (r *reading) isTotal(c prose.Claim) bool {
	n := r.counts
	totals := append([]int64{n.records, n.stats.Lines, n.levels[ingest.Error] + n.levels[ingest.Fatal]}, n.levels[ingest.Info:]...)
	for service := range maps.Values(r.named[c.Statement]) {
		totals = append(totals, n.services.counts[service], n.serviceErrors.counts[service])
	}
	return slices.ContainsFunc(totals, func(total int64) bool { return total > 0 && agrees(c.Figure, float64(total), 0) })
}

// maxSummed is how many of the most severe classes a report may add up without naming them.
// With more, nearly every number would be some sum.
const maxSummed = 6

// isSumOfClasses reports whether a count could be that of several classes, as in "it caused 361 errors".
func (r *reading) isSumOfClasses(c prose.Claim) bool {
	top := r.required[:min(len(r.required), maxSummed)]
	for set := range 1 << len(top) {
		var sum int64
		for i, s := range top {
			sum += s.count * int64(set>>i&1)
		}
		if set&(set-1) != 0 && agrees(c.Figure, float64(sum), 0) {
			return true
		}
	}
	return false
}
