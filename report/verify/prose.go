package verify

import (
	"cmp"
	"slices"
	"strings"

	"github.com/logtriage/logtriage/aggregate"
	"github.com/logtriage/logtriage/ingest/redact"
	"github.com/logtriage/logtriage/report/verify/internal/prose"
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
	start    int
	subjects []subject
	vague    bool // it could as well be an ordinary word or number
}

// A reading is what a gate makes of one report in prose.
type reading struct {
	*Gate
	required   []subject // most severe first
	known      []subject // what the matches' values index
	statements []prose.Statement
	mentions   [][]mention // for each statement, in order
}

// CheckProse judges a report in text or Markdown. It must give every class and
// every required signature with its count, cite nothing that does not exist,
// and lead with a cause or a critical signature.
func (g *Gate) CheckProse(text string) Verdict {
	r := g.read(text)
	var f faults
	present := r.checkCounts(&f)
	r.checkCitations(&f)
	r.checkLead(&f)
	return newVerdict(distinct(f), present, len(r.required))
}

func (g *Gate) read(text string) *reading {
	r := &reading{Gate: g}
	var classes, templates prose.Phrases
	for _, name := range g.classesBySeverity() {
		class := subject{class: name, count: g.counts.classes.counts[name]}
		if classes.Add(name, len(r.known)) {
			r.known, r.required = append(r.known, class), append(r.required, class)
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
	r.statements = prose.Parse(withoutControls(text), &classes, &templates)
	for _, s := range r.statements {
		r.mentions = append(r.mentions, r.mentionsIn(s))
	}
	return r
}

func subjectOf(s *aggregate.Signature) subject { return subject{s.Class, s, s.Count} }

// withoutControls reads a report as a terminal shows it, without its colours.
func withoutControls(text string) string {
	if !strings.Contains(text, "\x1b") {
		return text
	}
	lines := strings.Split(strings.ReplaceAll(text, "\t", "  "), "\n")
	for i, line := range lines {
		lines[i] = redact.Printable(line)
	}
	return strings.Join(lines, "\n")
}

// classesBySeverity returns the recount's classes in the order of the findings.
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
		found := mention{start: m.Start, vague: vague}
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
		add(m, inTemplate[m.Start] || strings.Trim(r.known[m.Values[0]].class, "0123456789") == "")
	}
	for i, t := range s.Tokens {
		if !isID(t.Text) {
			continue
		}
		if signature, _ := r.signature(strings.ToLower(t.Text)); signature != nil {
			mentions = append(mentions, mention{start: i, subjects: []subject{subjectOf(signature)}})
		}
	}
	slices.SortStableFunc(mentions, func(a, b mention) int { return cmp.Compare(a.start, b.start) })
	return mentions
}

// checkCounts returns how many required subjects stand with their count.
func (r *reading) checkCounts(f *faults) (present int) {
	counted, named := map[subject]bool{}, map[subject]bool{}
	stated := map[subject]int64{} // the one number beside a subject, where there is just one
	for i, statement := range r.statements {
		counts := slices.Compact(slices.Sorted(slices.Values(statement.Counts)))
		for _, m := range r.mentions[i] {
			for _, s := range m.subjects {
				_, found := slices.BinarySearch(counts, s.count)
				named[s], counted[s] = true, counted[s] || found
				if len(counts) == 1 && stated[s] == 0 {
					stated[s] = counts[0]
				}
			}
		}
	}
	for _, s := range r.required {
		switch {
		case counted[s]:
			present++
		case !named[s]:
			f.add("missing %s: the logs have %d", s, s.count)
		case stated[s] != 0:
			f.wrongCount(s.String(), new(stated[s]), s.count)
		default:
			f.add("%s is named without its count: the logs have %d, which must be in the same sentence, list item or table row", s, s.count)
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
