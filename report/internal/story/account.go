package story

import (
	"fmt"
	"slices"
	"strings"

	"github.com/logtriage/logtriage/aggregate"
	"github.com/logtriage/logtriage/ingest/redact"
	"github.com/logtriage/logtriage/report/internal/digest"
	"github.com/logtriage/logtriage/report/internal/phrase"
	"github.com/logtriage/logtriage/report/internal/words"
	"github.com/logtriage/logtriage/severity"
)

// Warnings lists why the figures cannot be taken as the whole truth. They go before everything else.
func (s Story) Warnings(sel digest.Selection) []string {
	var list []string
	stats := s.Period.Stats
	if stats.Interrupted {
		list = append(list, "Incomplete: interrupted, so this covers only what was read by then.")
	}
	for _, p := range stats.Problems[:sel[digest.Problems]] {
		list = append(list, redact.Printable("Incomplete: "+p.File+": "+p.Message))
	}
	if n := s.Omitted(sel, digest.Problems); n > 0 {
		list = append(list, "Incomplete: "+words.Of(len(stats.Problems), "input")+" could not be read in full.")
	}
	if s.Flooded() {
		list = append(list, "Incomplete: there are too many classes, so some are counted together as "+aggregate.Other+".")
	}
	if !s.AddsUp() {
		list = append(list, "Incomplete: the signatures' counts do not add up to the records read.")
	}
	if s.Verified != nil && !*s.Verified {
		list = append(list, "Not verified: a second read of the input disagrees with these counts.")
	}
	for _, z := range s.Zones {
		list = append(list, "Check the zone: "+phrase.Zone(z)+".")
	}
	return list
}

// WhyNoCause lists what limits the findings, if there is no cause. It goes right
// after NoCause, so that nobody takes that for an all-clear.
func (s Story) WhyNoCause(sel digest.Selection) []string {
	if len(s.Causes) > 0 {
		return nil
	}
	_, notes := s.notes(sel)
	return notes
}

// notes leaves out the doubts about zones, which are warnings.
func (s Story) notes(sel digest.Selection) (coarsened, notes []string) {
	coarsened, notes = s.ListedNotes(sel)
	return coarsened, notes[min(len(notes), len(s.Zones)):]
}

// Caveats lists what else a reader should know of the input and the findings.
func (s Story) Caveats(sel digest.Selection) []string {
	coarsened, notes := s.notes(sel)
	list, p := slices.Concat(coarsened, notes[len(s.WhyNoCause(sel)):]), s.Period
	untimed := p.Untimed
	if !s.Timed() {
		untimed = 0 // that none has a time is said elsewhere
	}
	var counts []string
	for _, c := range []struct {
		n          int64
		noun, what string
	}{
		{p.Stats.Malformed, "malformed line", " skipped"},
		{int64(len(p.Stats.Copies)), "copied file", " counted once"},
		{p.Filtered, "record", " filtered out"},
		{untimed, "record", " without a time"},
		{p.OutOfWindow, "record", " dated far outside the window"},
		{p.Redactions, "sensitive value", " redacted from templates and samples"},
	} {
		if c.n > 0 {
			counts = append(counts, words.Of(c.n, c.noun)+c.what)
		}
	}
	if len(counts) > 0 {
		list = append(list, strings.Join(counts, ", "))
	}
	return list
}

// omittedNouns names the entries of the parts whose drops are counted as they are.
var omittedNouns = []struct {
	part digest.Part
	noun string
}{
	{digest.Causes, "cause"}, {digest.Services, "service"}, {digest.Values, "value"},
	{digest.Changed, "baseline change"}, {digest.Gone, "vanished signature"}, {digest.Notes, "note"},
}

// Account says whether every class is there, whether the counts were checked, and what was left out.
func (s Story) Account(sel digest.Selection, omittedClasses int) []string {
	listed, _ := s.Listed(sel)
	return s.AccountFor(listed, sel, omittedClasses)
}

// AccountFor is Account for a report that shows, or stands for, just those signatures.
func (s Story) AccountFor(shown []*severity.Signature, sel digest.Selection, omittedClasses int) []string {
	var claims, left, sentences []string
	switch n := len(s.Classes); {
	case omittedClasses > 0:
		claims = append(claims, "incomplete: "+words.Count(n-omittedClasses)+" of "+words.Of(n, "class")+" shown")
	case n > 1 && !s.Flooded():
		claims = append(claims, "all "+words.Of(n, "class")+" shown")
	}
	switch {
	case s.Rechecked > 0:
		claims = append(claims, fmt.Sprintf("a second read of %g%% of the input agrees", 100*s.Rechecked))
	case s.Verified == nil:
		claims = append(claims, "counts not checked by a second read")
	case *s.Verified:
		claims = append(claims, "a second read of the input agrees with every count")
	}
	if len(claims) > 0 && s.Period.Records > 0 {
		sentences = append(sentences, Sentence(strings.Join(claims, "; ")))
	}
	if n := len(s.Signatures) - len(shown); n > 0 {
		left = append(left, words.Of(n, "signature")+" ("+words.Of(records(s.Signatures)-records(shown), "record")+")")
	}
	if n := len(s.Events) - len(s.ListedEvents(sel)); n > 0 {
		left = append(left, words.Of(n, "event"))
	}
	for _, o := range omittedNouns {
		if n := s.Omitted(sel, o.part); n > 0 {
			left = append(left, words.Of(n, o.noun))
		}
	}
	if len(left) > 0 {
		remedy := "--all shows everything"
		if s.Budget > 0 {
			remedy = "a larger --budget shows more"
		}
		sentences = append(sentences, "Left out: "+strings.Join(left, ", ")+"; "+remedy+".")
	}
	if slices.Contains(s.Inputs, stdin) && len(s.Signatures) > 0 {
		sentences = append(sentences, "To see the records, pipe the same logs in again.")
	}
	return sentences
}
