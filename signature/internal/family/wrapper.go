package family

import (
	"strings"

	"github.com/logtriage/logtriage/signature/internal/mask"
)

// unwrapped maps each template that prints a value inside its type, as in
// Some(<id>) or UUID('<str>'), to the same with the bare value, if that occurs too.
// So it does with a host that only its port gives away, as in cache:<num>.
func unwrapped(templates []string) map[string]string {
	bare := map[string]string{}
	var items []item
	for _, t := range templates {
		items, _ = split(items[:0], t)
		if i := wrapperIn(t, items); i >= 0 {
			closer := items[i+1].end + len(gapBefore(t, items, i+1))
			bare[t] = t[:items[i].start] + t[items[i+1].start:items[i+1].end] + t[closer:]
		} else if i := hostIn(t, items); i >= 0 {
			bare[t] = t[:items[i].start] + mask.Addr + t[items[i+1].end:]
		}
	}
	if len(bare) == 0 {
		return nil
	}
	keys := map[string]bool{}
	for _, t := range templates {
		keys[Key(t)] = true
	}
	for t, without := range bare {
		if !keys[Key(without)] {
			delete(bare, t)
		}
	}
	return bare
}

var wrappers = map[string]string{"(": ")", "[": "]", "('": "')", `("`: `")`}

// wrapperIn returns the first item that is a type's name around one placeholder, or -1.
func wrapperIn(template string, items []item) int {
	for i := 1; i+1 < len(items); i++ {
		if template[items[i].start]-'A' >= 26 || items[i+1].isWord() {
			continue
		}
		closer, ok := wrappers[gapBefore(template, items, i+1)]
		if ok && strings.HasPrefix(template[items[i+1].end:], closer) {
			return i
		}
	}
	return -1
}

// hostIn returns the first item that could be a host before its port, or -1.
func hostIn(template string, items []item) int {
	for i, it := range items {
		if it.isWord() && strings.HasPrefix(template[it.end:], ":"+mask.Num) && kindOfWord(template[it.start:it.end]) > kindNoun {
			return i
		}
	}
	return -1
}
