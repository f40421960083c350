package verify

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/logtriage/logtriage/aggregate"
	"github.com/logtriage/logtriage/ingest/redact"
	"github.com/logtriage/logtriage/report/internal/verify/internal/prose"
	"github.com/logtriage/logtriage/severity"
)

// maxTemplates is how many of the most severe signatures are known by their
// template, beside the required ones. All are known by their id.
const maxTemplates = 500

// A subject is a class or a signature that a report can name.
type subject struct {
	class     string
	signature *aggregate.Signature // nil for a class as a whole
	count     int64
}

// A mention is a place where a statement names a subject. Signatures may share
// a template, so it can stand for several.
type mention struct {
	referent
	start, end int
	vague      bool // it could as well be an ordinary word or number
}

// A reading is what a gate makes of one report in prose.
type reading struct {
	*Gate
	required   []subject // most severe first
	known      []subject // what the matches' values index
	statements []prose.Statement
	mentions   [][]mention      // for each statement, in order
	named      []map[int]string // for each statement, its services by their first token
	referents  []referent       // what the claims' subjects index
	claims     []prose.Claim
	aliases    map[string]subject // classes of several words, by aliasKey
	services   prose.Phrases
	zones      []int // the offsets, in seconds, that a time which names no zone may have
	logs       func() *vocabulary

	records           map[subject]*records
	counted, disputed map[subject]bool // the report gives its right count; a wrong one
}

// CheckProse judges a report in text or Markdown. What a reader sees of it must
// hold no false figure, cite nothing that does not exist, give every class and
// every required signature with its count, and lead with a cause or a critical signature.
func (g *Gate) CheckProse(text string) Verdict {
	r := g.read(text)
	var f faults
	unchecked := r.checkFigures(&f)
	r.checkCitations(&f)
	present := r.checkOmissions(&f)
	r.checkLead(&f)
	v := newVerdict(f, present, len(r.required))
	v.Unchecked = unchecked
	return v
}

func (g *Gate) read(text string) *reading {
	r := &reading{
		Gate: g, logs: sync.OnceValue(g.vocabulary), aliases: map[string]subject{},
		records: map[subject]*records{}, counted: map[subject]bool{}, disputed: map[subject]bool{},
	}
	var classes, templates prose.Phrases
	for _, name := range g.classesBySeverity() {
		class := subject{class: name, count: g.counts.classes.counts[name]}
		if classes.Add(name, len(r.known)) {
			r.known, r.required = append(r.known, class), append(r.required, class)
		}
		if looksLikeClass(name) {
			r.aliases[strings.TrimSuffix(aliasKey(name), "s")] = class
		}
	}
	required := map[*severity.Signature]bool{}
	for _, s := range g.required {
		required[s] = true
	}
	for rank, s := range g.findings.Signatures {
		if required[s] {
			r.required = append(r.required, subjectOf(s.Signature))
		}
		if (rank < maxTemplates || required[s]) && templates.Add(s.Template, len(r.known)) {
			r.known = append(r.known, subjectOf(s.Signature))
		}
	}
	for i, s := range g.findings.Period.Services {
		r.services.Add(strings.ToLower(s.Name), i)
	}
	r.statements = prose.Parse(withoutControls(text), &classes, &templates)
	r.tieFigures()
	return r
}

// tieFigures finds the names in the statements, and the figures that are given for them.
func (r *reading) tieFigures() {
	names, services := make([][]prose.Name, len(r.statements)), make([][]bool, len(r.statements))
	r.named = make([]map[int]string, len(r.statements))
	for i, s := range r.statements {
		r.mentions = append(r.mentions, r.mentionsIn(s))
		names[i] = r.namesIn(i)
		services[i], r.named[i] = r.servicesIn(s)
	}
	r.claims = prose.Claims(r.statements, names, services)
	zones := prose.Zones(r.statements)
	maps.Copy(zones, r.counts.zones)
	r.zones = slices.Sorted(maps.Keys(zones))
}

func subjectOf(s *aggregate.Signature) subject { return subject{s.Class, s, s.Count} }

// withoutControls reads a report as a terminal shows it, without its colours and its concealed text.
func withoutControls(text string) string {
	if !strings.Contains(text, "\x1b") {
		return text
	}
	text = regexp.MustCompile(`(?s)\x1b\[(?:[0-2];)?8m.*?(?:\x1b\[(?:0|28)?m|$)`).ReplaceAllString(text, "")
	lines := strings.Split(strings.ReplaceAll(text, "\t", "  "), "\n")
	for i, line := range lines {
		lines[i] = redact.Printable(line)
	}
	return strings.Join(lines, "\n")
}

// classesBySeverity returns the second read's classes in the order of the findings.
func (g *Gate) classesBySeverity() []string {
	rank := map[string]int{}
	for i, s := range slices.Backward(g.findings.Signatures) {
		rank[s.Class] = i
	}
	names := slices.DeleteFunc(byCount(g.counts.classes.counts), func(name string) bool { return name == aggregate.Other })
	slices.SortStableFunc(names, func(a, b string) int { return cmp.Compare(rank[a], rank[b]) })
	return names
}

// minTemplateWords is the length from which a template is no chance phrase.
const minTemplateWords = 3

func (r *reading) mentionsIn(s prose.Statement) (mentions []mention) {
	add := func(m prose.Match, vague bool) {
		found := mention{start: m.Start, end: m.End, vague: vague}
		for _, value := range m.Values {
			found.subjects = append(found.subjects, r.known[value])
		}
		mentions = append(mentions, found)
	}
	inTemplate := make([]bool, len(s.Tokens))
	for _, m := range s.Templates {
		words := 0
		for i := m.Start; i < m.End; i++ {
			if inTemplate[i] = true; s.Tokens[i].IsWord() {
				words++
			}
		}
		add(m, words < minTemplateWords)
	}
	for _, m := range s.Classes {
		class := r.known[m.Values[0]].class
		add(m, inTemplate[m.Start] || strings.Trim(class, "0123456789") == "" || prose.IsPlainWord(class))
	}
	for i, t := range s.Tokens {
		if !isID(t.Text) {
			continue
		}
		if signature, _ := r.signature(strings.ToLower(t.Text)); signature != nil {
			mentions = append(mentions, mention{start: i, end: i + 1, referent: referent{subjects: []subject{subjectOf(signature)}, byID: true}})
		}
	}
	slices.SortStableFunc(mentions, func(a, b mention) int { return cmp.Compare(a.start, b.start) })
	return mentions
}

// checkOmissions returns how many required subjects stand with their count.
func (r *reading) checkOmissions(f *faults) (present int) {
	named := map[subject]bool{}
	for i, mentions := range r.mentions {
		for _, m := range mentions {
			for _, s := range m.subjects {
				// No figure is tied to what may be an ordinary word, so any beside it will do.
				named[s], r.counted[s] = true, r.counted[s] || m.vague && r.statements[i].HasCount(s.count)
			}
		}
	}
	for _, s := range r.required {
		switch {
		case r.counted[s]:
			present++
		case r.disputed[s]:
		case !named[s]:
			f.omit("missing %s: the logs have %d", s, s.count)
		default:
			f.omit("%s is named without its count: the logs have %d, which must stand beside the name", s, s.count)
		}
	}
	return present
}

func (s subject) String() string {
	if s.signature != nil {
		return describe(s.signature)
	}
	return "class " + s.class
}
