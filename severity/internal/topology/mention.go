package topology

import (
	"slices"
	"strings"

	"github.com/logtriage/logtriage/severity/internal/lexicon"
)

const (
	// mostNameWords is the longest name that is looked for in a message.
	mostNameWords = 4
	// leastStem is the shortest word that stands for a name by being its start.
	leastStem = 5
)

// filler reports whether a word says nothing of which service a name means.
func filler(word string) bool {
	return word == "service" || word == "svc" || word == "server" || word == "srv" || word == "backend" || word == "prod"
}

// stem cuts the endings by which a name and a mention of it may differ.
func stem(word string) string {
	for _, ending := range []string{"service", "svc", "s", "ie", "y", "e"} {
		if rest, cut := strings.CutSuffix(word, ending); cut && len(rest) >= 2 {
			word = rest
		}
	}
	return word
}

// indexNames files each part under its name, less the words that most names have.
func (m *Map) indexNames() {
	const several = 4
	uses := map[string]int{}
	for _, p := range m.Parts {
		for _, w := range lexicon.Words(p.Name) {
			uses[w]++
		}
	}
	for _, p := range m.Parts {
		name, _, _ := strings.Cut(p.Name, "/")
		words := lexicon.Words(name)
		informative := slices.DeleteFunc(slices.Clone(words), func(w string) bool { return filler(w) || uses[w] >= several && 2*uses[w] > len(m.Parts) })
		if len(informative) == 0 {
			informative = words
		}
		// Of a pod's containers, the one named as the pod is stands for it.
		if _, own, nested := strings.Cut(p.Name, "/"); nested && own != name && (m.byName[name] != nil || m.byName[name+"/"+name] != nil) {
			continue
		}
		if p.key = stem(strings.Join(informative, "")); p.key != "" {
			m.byKey[p.key] = append(m.byKey[p.key], p)
			if whole := stem(strings.Join(words, "")); whole != p.key {
				m.byKey[whole] = append(m.byKey[whole], p)
			}
		}
	}
}

// named returns the parts that a host, a proxy's backend or a socket is named after.
func (m *Map) named(host string) []Target {
	var found []Target
	labels := strings.FieldsFunc(strings.ToLower(host), func(c rune) bool { return c == '/' || c == '@' || c == '.' && isName(host) })
	if !strings.Contains(host, "/") && len(labels) > 1 {
		labels = []string{labels[0], strings.ToLower(host)}
	}
	for _, p := range m.Logged() {
		for _, in := range p.Log.Instances {
			if slices.ContainsFunc(labels, func(l string) bool { return l != "" && (sameName(l, in.Name) || sameName(l, in.Node)) }) {
				found = append(found, Target{Part: p, Instance: in.Name})
				break
			}
		}
	}
	var byName []Target
	for _, label := range labels {
		words := slices.DeleteFunc(lexicon.Words(strings.TrimRight(label, "0123456789")), filler)
		parts := m.byKey[stem(strings.Join(lexicon.Words(label), ""))]
		if parts == nil {
			parts = m.byKey[stem(strings.Join(words, ""))]
		}
		for _, p := range parts {
			t := Target{Part: p}
			if i := slices.IndexFunc(found, func(t Target) bool { return t.Part == p }); i >= 0 {
				t = found[i]
			}
			if !slices.Contains(byName, t) {
				byName = append(byName, t)
			}
		}
	}
	if byName != nil {
		return byName
	}
	return found
}

// sameName reports whether two names differ only in case, punctuation and a folder before one.
func sameName(a, b string) bool {
	if a == "" || b == "" || a[len(a)-1] != b[len(b)-1]|0x20 {
		return false
	}
	return slices.ContainsFunc(strings.Split(b, "/"), func(b string) bool {
		return strings.Join(lexicon.Words(a), "") == strings.Join(lexicon.Words(b), "")
	})
}

// Mentioned returns the other part that a message names last, where errors that wrap others put the innermost.
func (m *Map) Mentioned(from *Part, r *Reading) []Target {
	words := slices.Concat(lexicon.Words(r.Sample.Frame), r.Words) // a client is named for what it calls
	if r.Symptom == lexicon.Failed {
		words = slices.DeleteFunc(lexicon.Words(r.Sample.Route), func(w string) bool { return w == "api" })
	}
	var found []*Part
	for i := 0; i < len(words); i++ {
		parts, n := m.mentionAt(words[i:])
		if len(parts) > 0 && parts[0] != from && parts[0].Role != lexicon.Supervisor && (from.Role == lexicon.Supervisor || !parts[0].program.Is(lexicon.Worker)) {
			found, i = parts, i+n-1
			if r.Symptom == lexicon.Failed || from.Role == lexicon.Supervisor { // a path, and a report on a unit, name it first
				break
			}
		}
	}
	var targets []Target
	for _, p := range found {
		t := Target{Part: p, Guessed: true}
		for _, in := range p.Log.Instances {
			if name := strings.Join(lexicon.Words(in.Name), " "); len(p.Log.Instances) > 1 && name != "" && strings.Contains(" "+strings.Join(words, " ")+" ", " "+name+" ") {
				t.Instance = in.Name
				break
			} else if from.Role == lexicon.Supervisor && len(p.Log.Instances) > 1 && in.Name == r.Sample.Instance { // it speaks of its own host
				t.Instance = in.Name
			}
		}
		targets = append(targets, t)
	}
	return targets
}

// mentionAt returns the parts whose name words start with, and how many words the name takes.
func (m *Map) mentionAt(words []string) ([]*Part, int) {
	for n := min(mostNameWords, len(words)); n > 0; n-- {
		if parts := m.byKey[stem(strings.Join(words[:n], ""))]; parts != nil {
			return parts, n
		}
	}
	if parts := m.byKey[stem(strings.TrimRight(words[0], "0123456789"))]; parts != nil {
		return parts, 1
	}
	if start := stem(words[0]); len(start) >= leastStem {
		var parts []*Part
		for _, p := range m.Logged() {
			if strings.HasPrefix(p.key, start) {
				parts = append(parts, p)
			}
		}
		if len(parts) == 1 {
			return parts, 1
		}
	}
	return nil, 0
}
