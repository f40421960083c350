package verify

import (
	"cmp"
	"slices"
	"strings"

	"github.com/logtriage/logtriage/aggregate"
	"github.com/logtriage/logtriage/report/internal/digest"
	"github.com/logtriage/logtriage/report/internal/phrase"
	"github.com/logtriage/logtriage/report/internal/verify/internal/prose"
	"github.com/logtriage/logtriage/severity"
)

// leadPlaces is how many classes or signatures make up a report's opening.
const leadPlaces = 3

// leads are what a report may open with.
type leads struct {
	first      *aggregate.Signature
	signatures map[*aggregate.Signature]bool
	classes    map[string]bool
	services   []string // of the causes that are no error, such as a stop or a silence
	clauses    []string // of the causes' own lines, squeezed
}

func findLeads(f *severity.Findings) leads {
	l := leads{signatures: map[*aggregate.Signature]bool{}, classes: map[string]bool{}}
	add := func(s *severity.Signature) {
		if l.first == nil {
			l.first = s.Signature
		}
		l.signatures[s.Signature], l.classes[s.Class] = true, true
	}
	for _, c := range f.Causes {
		if c.Signature != nil {
			add(c.Signature)
		}
		if c.Service != "" && (c.Signature == nil || c.Lead.Kind != severity.Errors) {
			l.services = append(l.services, cmp.Or(c.Instance, c.Service), c.Service)
		}
		l.clauses = append(l.clauses, squeeze(phrase.Summary(&c)))
		for clause := range strings.SplitSeq(c.Chain[digest.LeadOf(&c)].Message, ": ") {
			if len(strings.Fields(clause)) >= minTemplateWords {
				l.clauses = append(l.clauses, squeeze(clause))
			}
		}
	}
	for _, s := range f.Signatures {
		if s.Severity == severity.Critical {
			add(s)
		}
	}
	return l
}

func (l leads) has(s subject) bool {
	if s.signature != nil {
		return l.signatures[s.signature]
	}
	return l.classes[s.class]
}

func (r *reading) checkLead(f *faults) {
	l := findLeads(r.findings)
	switch {
	case l.first == nil && len(l.services) == 0 || r.opensWith(l):
	case l.first == nil:
		f.omit("buried lead: %s, which must be named before three classes or signatures are", phrase.Summary(&r.findings.Causes[0]))
	default:
		f.omit("buried lead: %s, with %d records, should lead: it must be among the first three classes or signatures named",
			describe(l.first), l.first.Count)
	}
}

// opensWith reports whether a lead is among the subjects that are named first.
func (r *reading) opensWith(l leads) bool {
	var opening []subject
	for i, statement := range r.statements {
		for _, m := range r.mentions[i] {
			if l.toldIn(statement.Tokens[:m.start]) {
				return true
			}
			subjects := resolve(m, r.mentions[i])
			isLead := slices.ContainsFunc(subjects, l.has)
			if m.vague && !isLead && !statement.HasCount(subjects[0].count) {
				continue
			}
			if !absorb(opening, subjects) {
				if opening = append(opening, subjects[0]); len(opening) > leadPlaces {
					return false
				}
			}
			if isLead {
				return true
			}
		}
		if l.toldIn(statement.Tokens) {
			return true
		}
	}
	return false
}

// toldIn reports whether tokens quote a cause's line or summary, or name a service whose stop, silence or slowness is a cause.
func (l leads) toldIn(tokens []prose.Token) bool {
	text := prose.Join(tokens[:min(len(tokens), maxOpeningTokens)])
	squeezed, text := squeeze(text), strings.ToLower(text)
	return slices.ContainsFunc(l.services, func(service string) bool { return hasWord(text, strings.ToLower(service)) }) ||
		slices.ContainsFunc(l.clauses, func(clause string) bool { return strings.Contains(squeezed, clause) })
}

// maxOpeningTokens is how far into one statement a service can still be said to lead.
const maxOpeningTokens = 200

// resolve narrows a template that several signatures share to those whose class
// or id stands nearby.
func resolve(m mention, all []mention) []subject {
	const nearby = 16
	if len(m.subjects) == 1 {
		return m.subjects
	}
	for _, other := range all[:min(len(all), nearby)] {
		if len(other.subjects) > 1 {
			continue
		}
		if i := slices.IndexFunc(m.subjects, other.subjects[0].overlaps); i >= 0 {
			return m.subjects[i : i+1]
		}
	}
	return m.subjects
}

// overlaps reports whether s and t are one signature, or a class and a signature of it.
func (s subject) overlaps(t subject) bool {
	if s.signature != nil && t.signature != nil {
		return s.signature == t.signature
	}
	return s.class == t.class
}

// absorb reports whether a mention only repeats a subject of the opening. A
// class then becomes the signature that spells it out.
func absorb(opening, subjects []subject) bool {
	for _, s := range subjects {
		if i := slices.IndexFunc(opening, s.overlaps); i >= 0 {
			if s.signature != nil {
				opening[i] = s
			}
			return true
		}
	}
	return false
}

// hasWord reports whether word is in text, and not as a part of a longer name.
func hasWord(text, word string) bool {
	joins := func(i int) bool { return 0 <= i && i < len(text) && (isAlphanumeric(text[i]) || text[i] == '-') }
	for from := 0; ; from++ {
		n := strings.Index(text[from:], word)
		if n < 0 {
			return false
		}
		if from += n; !joins(from-1) && !joins(from+len(word)) {
			return true
		}
	}
}
