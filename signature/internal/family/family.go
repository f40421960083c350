// Package family joins templates that differ only in plain words that are
// values, such as user names and regions.
//
// Each word of a template is a slot. Slots of different templates line up
// when all that is around them is the same, and the words found there decide
// whether the slot is a variable. Every decision is taken over the whole set,
// so the order of the templates cannot matter.
package family

import (
	"cmp"
	"slices"
	"strings"
)

// maxRounds bounds the work. A round can reveal the next variable word of a
// template, and few messages have more than three.
const maxRounds = 5

// Join returns, for each template, the template of its family. Those of
// failures are joined with more care: what varies there is often the cause.
func Join(templates []string, failures bool) []string {
	joined := slices.Clone(templates)
	if len(joined) < 2 {
		return joined
	}
	replace(joined, unspacedNames(distinct(joined)))
	for range maxRounds {
		changed := generalise(distinct(joined), failures)
		if len(changed) == 0 {
			break
		}
		replace(joined, changed)
	}
	if !failures {
		replace(joined, unwrapped(joined))
	}
	replace(joined, representatives(joined))
	return joined
}

func distinct(templates []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(templates)))
}

func replace(templates []string, with map[string]string) {
	for i, t := range templates {
		if other, ok := with[t]; ok {
			templates[i] = other
		}
	}
}

// representatives maps each template to the one that stands for all with its key.
func representatives(templates []string) map[string]string {
	chosen, best := map[string]string{}, map[string]reduced{}
	for _, t := range templates {
		if _, seen := chosen[t]; seen {
			continue
		}
		r := reduce(t)
		chosen[t] = r.key
		if other, ok := best[r.key]; !ok || compare(r, other) < 0 {
			best[r.key] = r
		}
	}
	for t, key := range chosen {
		chosen[t] = best[key].template
	}
	return chosen
}

// An edit puts a placeholder in a slot.
type edit struct {
	slot
	placeholder string
}

// generalise maps the templates that have a variable slot to their new form.
func generalise(templates []string, failures bool) map[string]string {
	var finder slotFinder
	for i, t := range templates {
		finder.add(i, t)
	}
	slots := finder.slots
	slices.SortFunc(slots, func(a, b slot) int { return cmp.Compare(a.around, b.around) })
	edits := map[int32][]edit{}
	for len(slots) > 0 {
		n := 1
		for n < len(slots) && slots[n].around == slots[0].around {
			n++
		}
		if n > 1 {
			c := newColumn(templates, slots[:n], failures)
			for _, s := range slots[:n] {
				if p := c.placeholderFor(s); p != "" {
					edits[s.template] = append(edits[s.template], edit{s, p})
				}
			}
		}
		slots = slots[n:]
	}
	changed := make(map[string]string, len(edits))
	for i, list := range edits {
		changed[templates[i]] = apply(templates[i], list)
	}
	return changed
}

func apply(template string, edits []edit) string {
	slices.SortFunc(edits, func(a, b edit) int {
		return cmp.Or(cmp.Compare(a.start, b.start), cmp.Compare(a.placeholder, b.placeholder))
	})
	var out strings.Builder
	done := 0
	for _, e := range edits {
		if int(e.start) >= done {
			out.WriteString(template[done:e.start])
			out.WriteString(e.placeholder)
			done = int(e.end)
		}
	}
	return out.String() + template[done:]
}
