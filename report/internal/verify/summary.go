package verify

import (
	"slices"

	"github.com/logtriage/logtriage/aggregate"
	"github.com/logtriage/logtriage/ingest"
	"github.com/logtriage/logtriage/report"
)

// A document is the part of a JSON summary that can be checked. sonic matches
// its keys in any case.
type document struct {
	Schema  string
	Options report.Flags
	Input   struct{ Bytes, Lines, Malformed, Records, Filtered *int64 }

	Incident *statedIncident

	Levels, Classes map[string]int64
	Services        map[string]struct{ Records, Errors int64 }
	Signatures      []listedSignature
	Causes, Events  []struct {
		Signature string
		Evidence  ingest.Place
	}
	Omitted struct {
		Signatures, Services, Classes int
		Records                       int64
	}
}

type listedSignature struct {
	ID                     string
	Level, Class, Template *string
	Count                  int64
	Services               map[string]int64
	Evidence               ingest.Place
}

func (doc *document) claims() claims {
	in := doc.Input
	c := claims{
		records: in.Records, lines: in.Lines, malformed: in.Malformed, filtered: in.Filtered,
		levels: doc.Levels, classes: doc.Classes, omittedServices: doc.Omitted.Services,
	}
	if doc.Services != nil {
		c.services, c.serviceErrors = map[string]int64{}, map[string]int64{}
	}
	for name, s := range doc.Services {
		c.services[name], c.serviceErrors[name] = s.Records, s.Errors
	}
	return c
}

func (g *Gate) checkSummary(doc *document) Verdict {
	var f faults
	g.checkSize(&f, doc)
	g.counts.compare(&f, doc.claims())
	if n := doc.Omitted.Classes; n > 0 && len(f.omissions) > 0 {
		f.omit("the summary's budget left out %d classes: a larger --budget, or none, keeps them", n)
	}
	g.checkIncident(&f, doc.Incident)
	right := g.checkSignatures(&f, doc)
	for _, c := range slices.Concat(doc.Causes, doc.Events) {
		if _, exists := g.signature(c.Signature); c.Signature != "" && !exists && !doc.lists(c.Signature) {
			f.add("invented signature %s: a cause or event cites it, and the logs have none", safe(c.Signature))
		}
		g.checkEvidence(&f, c.Evidence)
	}

	present, required := 0, len(g.counts.classes.counts)
	for name, n := range g.counts.classes.counts {
		if doc.Classes[name] == n {
			present++
		}
	}
	for _, s := range g.required {
		if required++; right[s.Signature] {
			present++
		}
	}
	return newVerdict(f, present, required)
}

func (doc *document) lists(id string) bool {
	return slices.ContainsFunc(doc.Signatures, func(s listedSignature) bool { return s.ID == id })
}

// checkSize tells a log that changed from a summary that is wrong.
func (g *Gate) checkSize(f *faults, doc *document) {
	if doc.Input.Bytes == nil || doc.Input.Lines == nil {
		return
	}
	now := g.counts.stats
	switch bytes, lines := *doc.Input.Bytes, *doc.Input.Lines; {
	case now.Bytes > bytes && now.Lines > lines:
		f.add("the log has grown since the summary: it has %d lines now, and had %d", now.Lines, lines)
	case now.Bytes < bytes && now.Lines < lines:
		f.add("the log is shorter than the one summarised (rotated, or an input left out): it has %d lines, and had %d", now.Lines, lines)
	}
}

// checkSignatures returns the signatures that the summary lists with the right count.
func (g *Gate) checkSignatures(f *faults, doc *document) (right map[*aggregate.Signature]bool) {
	right = map[*aggregate.Signature]bool{}
	for _, listed := range doc.Signatures {
		s, _ := g.signature(listed.ID)
		if _, twice := right[s]; twice {
			f.add("%s is listed twice", describe(s))
			continue
		}
		if s == nil || len(listed.ID) < minID {
			f.add("invented signature %s%s: the logs have 0, not %d", safe(listed.ID), inBrackets(listed.Class), listed.Count)
			continue
		}
		right[s] = listed.Count == s.Count
		checkSignature(f, listed, s)
		g.checkEvidence(f, listed.Evidence)
	}
	if doc.Signatures == nil {
		return right
	}

	var unlisted []*aggregate.Signature
	var records int64
	for _, s := range g.findings.Signatures {
		if _, listed := right[s.Signature]; !listed {
			unlisted, records = append(unlisted, s.Signature), records+s.Count
		}
	}
	// The least severe are the ones that a budget may have left out.
	missing := len(unlisted) - max(0, doc.Omitted.Signatures)
	for _, s := range unlisted[:max(0, missing)] {
		f.omit("missing %s: the logs have %d", describe(s), s.Count)
	}
	if missing <= 0 {
		f.wrongCount("omitted signatures", new(int64(doc.Omitted.Signatures)), int64(len(unlisted)))
		f.wrongCount("omitted records", &doc.Omitted.Records, records)
	}
	return right
}

func checkSignature(f *faults, listed listedSignature, s *aggregate.Signature) {
	f.wrongCount(describe(s), &listed.Count, s.Count)
	for _, part := range []struct {
		name   string
		listed *string
		actual string
	}{{"class", listed.Class, s.Class}, {"level", listed.Level, s.Level.String()}, {"template", listed.Template, s.Template}} {
		if part.listed != nil && *part.listed != part.actual {
			f.add("wrong %s for signature %s: the logs have %q, not %q", part.name, s.ID, safe(part.actual), safe(*part.listed))
		}
	}
	counted := map[string]int64{}
	for _, stream := range s.Streams {
		counted[stream.Service] = stream.Count
	}
	for _, service := range byCount(listed.Services) {
		f.wrongCount(describe(s)+" in service "+serviceName(service), new(listed.Services[service]), counted[service])
	}
}

// checkEvidence passes over a file that is not among the inputs: logs are
// renamed and copied, and the counts show whether they are the same.
func (g *Gate) checkEvidence(f *faults, p ingest.Place) {
	if lines, known := g.linesOf(p.File); known && p.File != "" && (p.Line < 1 || p.Line > lines) {
		f.add("no such line %s:%d: the file has %d lines", safe(p.File), p.Line, lines)
	}
}

func inBrackets(class *string) string {
	if class == nil || *class == "" {
		return ""
	}
	return " (" + safe(*class) + ")"
}

// distinct drops the reasons that repeat an earlier one.
func distinct(reasons []string) []string {
	seen := map[string]bool{}
	return slices.DeleteFunc(reasons, func(reason string) bool {
		repeated := seen[reason]
		seen[reason] = true
		return repeated
	})
}
