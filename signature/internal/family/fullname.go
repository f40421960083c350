package family

import "strings"

// maxNameWords is room for a name such as "ana de souza".
const maxNameWords = 3

// fullNames maps each template with a few name-like words, just where a family has its name, to that family.
func fullNames(templates []string) map[string]string {
	families, openings := map[string]bool{}, map[string]bool{}
	for _, t := range templates {
		for at := 0; strings.Contains(t[at:], name); at += len(name) {
			at += strings.Index(t[at:], name)
			families[t], openings[t[:at]] = true, true
		}
	}
	if len(families) == 0 {
		return nil
	}
	joined := map[string]string{}
	var items []item
	for _, t := range templates {
		items, _ = split(items[:0], t)
		for i, first := range items {
			if !openings[t[:first.start]] || !isNamePart(t[first.start:first.end], first) {
				continue
			}
			for last := i + 1; last < min(len(items), i+maxNameWords) && gapBefore(t, items, last) == " "; last++ {
				if !isNamePart(t[items[last].start:items[last].end], items[last]) {
					break
				}
				if family := t[:first.start] + name + t[items[last].end:]; families[family] {
					joined[t] = family
				}
			}
		}
	}
	return joined
}

func isNamePart(word string, it item) bool {
	if !it.isWord() {
		return word == name
	}
	switch word {
	case "de", "da", "di", "du", "la", "le", "al", "el", "van", "von", "der", "bin":
		return true
	}
	k := kindOfWord(word)
	return k == kindKnown || k == kindName
}
