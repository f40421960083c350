package verify

import (
	"slices"
	"strings"

	"github.com/logtriage/logtriage/report/internal/digest"
	"github.com/logtriage/logtriage/report/internal/phrase"
	"github.com/logtriage/logtriage/report/internal/verify/internal/prose"
	"github.com/logtriage/logtriage/severity"
)

const (
	// quotedTokens beside a figure, as a real line has them, make it a part of that line and no claim.
	quotedTokens = 3
	// So many bytes from the start of a real line tell which one a statement quotes.
	openingBytes = 12
)

// quotations are the lines that a summary gives for an incident, with their messages squeezed.
type quotations []digest.Line

// squeeze makes text comparable however it is spaced, wrapped or capitalised.
func squeeze(text string) string { return strings.ToLower(strings.Join(strings.Fields(text), "")) }

func quotationsOf(f *severity.Findings) (q quotations) {
	q = digest.New(f, digest.Request{}).Lines
	for _, c := range f.Causes {
		for _, step := range c.Chain {
			q = append(q, digest.LineOf(step))
		}
		// Its reasons count within the incident, and not over all of a signature.
		for _, why := range phrase.Why(&c) {
			q = append(q, digest.Line{Message: why, Measured: true})
		}
	}
	for _, e := range f.Events {
		q = append(q, digest.Line{Message: phrase.Detail(e), Measured: true})
	}
	for _, c := range f.Changes {
		q = append(q, digest.ChangeLine(c))
	}
	for i, l := range q {
		q[i].Message = squeeze(l.Message + l.Fields + " " + l.Frame)
	}
	return q
}

// isQuoted reports whether a figure stands among the words that it has in a real line, or in our own account of a change.
func (r *reading) isQuoted(c prose.Claim) bool {
	tokens := r.statements[c.Statement].Tokens
	for from := max(0, c.Start-quotedTokens); from <= c.Start; from++ {
		to := min(len(tokens), from+c.End-c.Start+quotedTokens)
		around := squeeze(prose.Join(tokens[from:to]))
		if to-from > c.End-c.Start && slices.ContainsFunc(r.quotations, func(l digest.Line) bool { return strings.Contains(l.Message, around) }) {
			return true
		}
	}
	return false
}

// isOfLine reports whether a figure is the count or the time of a step whose line the statement quotes.
// A step's count may span several signatures, and only the incident.
func (r *reading) isOfLine(c prose.Claim) bool {
	tokens := r.statements[c.Statement].Tokens
	near := squeeze(prose.Join(tokens[max(0, c.Start-maxOpeningTokens):min(len(tokens), c.End+maxOpeningTokens)]))
	return slices.ContainsFunc(r.quotations, func(l digest.Line) bool {
		text := withoutClass(l)
		switch {
		case text == "" || !strings.Contains(near, text[:min(len(text), openingBytes)]) && !strings.Contains(near, innermost(text)), r.isOfOthers(c, l):
			return false
		case c.Kind == prose.Clock:
			return !l.Time.IsZero() && slices.Contains(r.instants(c.Figure), l.Time.Unix())
		}
		return l.Count > 0 && c.Is(l.Count)
	})
}

// withoutClass returns what a line says beyond its class: to name that is not to quote the line.
func withoutClass(l digest.Line) string {
	for _, s := range l.Signatures {
		if _, rest, found := strings.Cut(l.Message, squeeze(s.Class)+":"); found && s.Class != "" && rest != "" {
			return rest
		}
	}
	return l.Message
}

// isOfOthers reports whether a figure stands right beside the name of a class that has no part in a line.
func (r *reading) isOfOthers(c prose.Claim, l digest.Line) bool {
	if !c.Sure || !c.Direct || len(c.Subjects) != 1 || l.Measured {
		return false
	}
	ref := r.referents[c.Subjects[0]]
	return !ref.alias && len(ref.subjects) > 0 && ref.subjects[0].class != "" && !slices.ContainsFunc(ref.subjects, func(s subject) bool {
		return strings.Contains(l.Message, squeeze(s.class)) ||
			slices.ContainsFunc(l.Signatures, func(of *severity.Signature) bool { return of.Class == s.class })
	})
}

// innermost returns the start of the last clause of a squeezed line that is long enough to know it by.
func innermost(line string) string {
	for _, clause := range slices.Backward(strings.Split(line, ":")) {
		if len(clause) >= openingBytes {
			return clause[:openingBytes]
		}
	}
	return line
}
