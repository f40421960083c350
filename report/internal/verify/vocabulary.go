package verify

import (
	"slices"
	"strings"

	"github.com/logtriage/logtriage/aggregate"
)

// A vocabulary is the words of the logs that could be taken for a false
// citation when a report quotes them: class-like words, hex ids, names of log
// files, and "line 41".
type vocabulary struct {
	words map[string]bool
	ids   []string // sorted
}

func (g *Gate) vocabulary() *vocabulary {
	v := &vocabulary{words: map[string]bool{}}
	v.learn(g.given)
	for _, p := range []*aggregate.Period{g.findings.Period, g.findings.Baseline} {
		if p != nil {
			v.learnPeriod(p)
		}
	}
	for _, c := range g.findings.Causes {
		v.learn(c.Trace)
	}
	slices.Sort(v.ids)
	return v
}

func (v *vocabulary) learnPeriod(p *aggregate.Period) {
	for _, s := range p.Services {
		v.learn(s.Name)
		v.words[aliasKey(s.Name)] = true // "LedgerDB" for ledger-db
		for _, in := range s.Instances {
			v.learn(in.Name + " " + in.Node)
		}
	}
	for _, t := range slices.Concat(p.Traces, p.Failures) {
		v.learn(t.ID)
	}
	if p.By != nil {
		for _, value := range p.By.Values {
			v.learn(value.Value)
		}
	}
	for _, s := range p.Signatures {
		v.learn(s.Class)
		v.learn(s.Template)
		for _, stream := range s.Streams {
			for _, sample := range stream.Samples {
				for _, text := range [...]string{sample.Message, sample.Trace, sample.Cause, sample.Frame, sample.Route, sample.Version} {
					v.learn(text)
				}
				for _, field := range sample.Fields {
					v.learn(field.Key)
					v.learn(field.Value)
				}
			}
		}
	}
}

func (v *vocabulary) learn(text string) {
	eachClassLike([]byte(text), func(word []byte) { v.words[string(word)] = true })
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return r >= 0x80 || r != '_' && !isAlphanumeric(byte(r)) }) {
		if looksLikeClass(word) {
			v.words[word] = true
		}
	}
	previous := ""
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return r >= 0x80 || !isAlphanumeric(byte(r)) }) {
		if isID(word[:min(len(word), fullID)]) {
			v.ids = append(v.ids, word)
		}
		if strings.EqualFold(previous, "line") {
			v.words["line "+word] = true
		}
		previous = word
	}
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune(` :"'`, r) }) {
		if isLogName(word) {
			v.words[baseName(word)] = true
		}
	}
}

// hasID reports whether a word in the logs starts with prefix.
func (v *vocabulary) hasID(prefix string) bool {
	i, _ := slices.BinarySearch(v.ids, prefix)
	return i < len(v.ids) && strings.HasPrefix(v.ids[i], prefix)
}
