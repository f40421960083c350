package severity

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/logtriage/logtriage/aggregate"
	"github.com/logtriage/logtriage/ingest"
	"github.com/logtriage/logtriage/severity/internal/incident"
	"github.com/logtriage/logtriage/severity/internal/lexicon"
	"github.com/logtriage/logtriage/severity/internal/rank"
	"github.com/logtriage/logtriage/severity/internal/topology"
)

const (
	// A chain has so many steps of the root, and so many in all.
	mostOwnSteps, mostSteps = 4, 9
	// clearEvidence is more than a warning or two have for being new.
	clearEvidence = 3
	// mostDetails is how many of a line's fields are shown with it.
	mostDetails = 2
)

// chain returns the root's own changes, and then for each other service the one that tells most.
func (t teller) chain(c *rank.Candidate, in *incident.Incident) []Step {
	lead := c.Lead
	harm := map[*Change]float64{}
	for _, h := range in.Harms {
		harm[h.Change] = h.Weight
	}
	var own, effects []*Change
	for _, x := range t.ranker.Changes() {
		during := x.To >= min(lead.From, in.From) && x.From <= in.To && (x.Standing == lead.Standing || harm[x] > 0 || !x.Standing)
		stray := x.Kind == Errors && x.Level < ingest.Error && x.Symptom == lexicon.None && (x.Evidence < clearEvidence || x.Began < lead.Earliest)
		replaced := x.Kind == Silence && lead.Kind == Action && x.Instance != "" && x.Instance != lead.Instance
		plain := harm[x] > 0 || x.Evidence > 0 && !x.Routine && !stray && !replaced && x.Symptom != lexicon.Abandoned && x.Symptom != lexicon.Missing && x.Kind != Action
		named := slices.ContainsFunc(x.Targets, func(t topology.Target) bool { return blames(t, lead) || t.Unnamed }) && !x.Standing
		switch {
		case x == lead && (x.Kind != Unreachable && x.Members == nil):
			own = append(own, x)
		case x.Kind == Unreachable || x.Members != nil:
		case slices.Contains(lead.Members, x) && lead.Kind != Unreachable:
			own = append(own, x)
		case c.Explains[x] < explainedShare && !slices.Contains(lead.Members, x):
		case !during && !slices.Contains(lead.Members, x):
		case x.Part == lead.Part && plain:
			own = append(own, x)
		case x.Part != lead.Part && (plain && (harm[x] > 0 || x.Kind == Errors && x.Symptom != lexicon.Rejected) || named || slices.Contains(lead.Members, x)):
			effects = append(effects, x)
		}
	}
	informative := func(a, b *Change) int {
		return cmp.Or(cmp.Compare(tells(b, lead), tells(a, lead)), cmp.Compare(harm[b], harm[a]), cmp.Compare(b.Count, a.Count))
	}
	slices.SortStableFunc(own, informative)
	slices.SortStableFunc(effects, informative)
	if len(own) > 1 { // its own failed requests and slowness say nothing that the rest does not
		own = append(own[:1], slices.DeleteFunc(own[1:], func(x *Change) bool { return tells(x, lead) == 0 && len(effects) > 0 })...)
	}
	own = slices.CompactFunc(own, func(a, b *Change) bool { // a supervisor tells of one crash in several ways
		return a.Kind == Crash && b.Kind == Crash && a.Stream.Service == b.Stream.Service && a.Stream.Service != a.Part.Name
	})
	own = own[:min(len(own), mostOwnSteps)]
	around := lead
	if i := slices.IndexFunc(own, func(x *Change) bool { return x.Kind == Crash }); i >= 0 && lead.Kind == Action {
		around = own[i]
	}
	own = append(own, t.log.Context(around, own, mostOwnSteps-len(own))...)
	slices.SortStableFunc(own, func(a, b *Change) int { return cmp.Compare(a.Began, b.Began) })
	seen := map[*topology.Part]bool{}
	effects = slices.DeleteFunc(effects, func(x *Change) (again bool) {
		again, seen[x.Part] = seen[x.Part], true
		return again && !(lead.Kind == Unreachable && x == lead.Members[0])
	})
	slices.SortStableFunc(effects, func(a, b *Change) int {
		if lead.Kind == Unreachable && (a == lead.Members[0]) != (b == lead.Members[0]) {
			return cmp.Compare(slices.Index(lead.Members[:1], b), slices.Index(lead.Members[:1], a))
		}
		return cmp.Or(cmp.Compare(t.callers(b.Part), t.callers(a.Part)), cmp.Compare(c.Steps[a]/c.Explains[a], c.Steps[b]/c.Explains[b]))
	})
	var steps []Step
	for _, x := range slices.Concat(own, effects) {
		if len(steps) < mostSteps {
			steps = append(steps, t.step(x))
		}
	}
	return steps
}

// callers counts the parts that depend on p. The more there are, the nearer to the root of a failure it stands.
func (t teller) callers(p *topology.Part) (n float64) {
	for _, q := range t.log.Map.Logged() {
		if q != p {
			n += q.Depends(p) - p.Depends(q)
		}
	}
	return n
}

// blames reports whether a target is the part at fault, or one of the parts on a node that is.
func blames(t topology.Target, lead *Change) bool {
	return t.Part == lead.Part || lead.Kind != Unreachable && slices.ContainsFunc(lead.Members, func(m *Change) bool { return m.Part == t.Part })
}

// tells ranks a change by how much its line says of what went wrong.
func tells(c, lead *Change) int {
	switch {
	case c == lead:
		return 6
	case c.Kind == Slow, c.Symptom == lexicon.Failed, c.Symptom == lexicon.Rejected:
		return 0
	case c.Kind == Silence, c.Kind == Surge, c.Symptom == lexicon.None:
		return 1
	case slices.ContainsFunc(c.Targets, func(t topology.Target) bool { return blames(t, lead) }) && c.Symptom != lexicon.Relayed:
		return 5
	case c.Symptom == lexicon.Relayed:
		return 2
	case c.Symptom == lexicon.Failure:
		return 3
	}
	return 4
}

func (t teller) step(c *Change) Step {
	s := Step{Change: c, Service: c.Part.Name, Records: int64(c.Count + 0.5), Signatures: t.signatures.of(c), Evidence: c.Place}
	if t.log.Map.Span.Seconds() > 0 {
		s.Time = moment(c.From)
	}
	x := c.Example
	if x == nil || c.Kind == Silence {
		return s
	}
	if x.Time != ingest.NoTime {
		s.Time = time.Unix(0, x.Time).UTC()
	}
	s.Message, s.Frame = x.Message, x.Frame
	// A record's message lacks its class, and may lack its innermost cause.
	if class, text, _ := strings.Cut(x.Cause, ": "); !strings.Contains(s.Message, cmp.Or(text, class)) {
		s.Message += ": " + x.Cause
	} else if before, after, _ := strings.Cut(s.Message, text); text != "" && class != "Error" && !strings.Contains(s.Message, class) {
		s.Message = strings.Replace(before, "Uncaught: ", "Uncaught ", 1) + x.Cause + after
	}
	s.Message = qualified(s.Message, x.Stack)
	if c.Kind != Slow && c.Kind != Surge && c.Symptom != lexicon.Failed {
		s.Details = details(c, x)
	}
	return s
}

// headline finds an exception with its package in a stack trace.
var headline = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^\s*(?:Caused by: )?((?:\w+\.)+)([A-Z]\w+: )(.+)$`)
})

// qualified gives the exceptions in a message their whole names, which say whose they are.
func qualified(message, stack string) string {
	for _, found := range headline().FindAllStringSubmatch(stack, -1) {
		pkg, class, text := found[1], found[2], strings.TrimSpace(found[3])
		if before, after, ok := strings.Cut(message, text); ok && !strings.HasSuffix(before, "."+class) {
			message = strings.TrimSuffix(before, class) + pkg + class + text + after
		}
	}
	return message
}

// details returns the fields of x that the rest of its change has too, that say more than its message, and that the part's other records lack.
func details(c *Change, x *aggregate.Sample) []ingest.Field {
	var found []ingest.Field
	for _, f := range x.Fields {
		has := func(s *aggregate.Sample) bool { return slices.Contains(s.Fields, f) }
		samples := c.Samples()
		_, err := strconv.ParseFloat(f.Value, 64)
		if err == nil && f.Key != c.Gauge || f.Value == "" || f.Value == "true" || f.Value == "false" || strings.Contains(x.Message, f.Value) ||
			len(samples) > 2 && !has(samples[len(samples)/2]) && !has(samples[len(samples)-1]) {
			continue
		}
		common := c.Stream == nil || slices.ContainsFunc(c.Part.Log.Streams, func(s *aggregate.Stream) bool {
			return s.Signature.Level < ingest.Warn && !slices.Contains(c.Streams, s) && s.Samples[0].Time/1e9 < c.From-1 && slices.ContainsFunc(s.Samples[0].Fields, func(g ingest.Field) bool { return g.Key == f.Key })
		})
		if !common && lexicon.Explains(f.Key) > 0 {
			found = append(found, f)
		}
	}
	slices.SortStableFunc(found, func(a, b ingest.Field) int { return lexicon.Explains(b.Key) - lexicon.Explains(a.Key) })
	return found[:min(len(found), mostDetails)]
}
