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
	"iter"
	"math/bits"
	"slices"
	"strings"
)

// maxRounds bounds the work. A round can reveal the next variable word of a
// template, and few messages have more than three.
const maxRounds = 5

// Join returns, for each template, the template of its family. Those of
// failures are joined with more care: what varies there is often the cause.
func Join(templates []string, failures bool) []string {
	if len(templates) < 2 {
		return slices.Clone(templates)
	}
	s := newSet(templates)
	s.replace(unspacedNames(s.forms))
	s.replace(dumps(s.forms))
	var finder slotFinder
	for range maxRounds {
		changed := finder.generalise(s.forms, failures)
		if len(changed) == 0 {
			break
		}
		s.replace(changed)
	}
	s.replace(fullNames(s.forms))
	if !failures {
		s.replace(unwrapped(s.forms))
	}
	s.replace(representatives(s.forms))
	joined := make([]string, len(templates))
	for i, form := range s.formOf {
		joined[i] = s.forms[form]
	}
	return joined
}

// A set holds the different forms that templates have so far, so that work shrinks as they join.
type set struct {
	forms  []string
	formOf []int // by template
}

func newSet(templates []string) *set {
	s := &set{formOf: make([]int, len(templates))}
	seen := make(map[string]int, len(templates))
	for i, t := range templates {
		form, ok := seen[t]
		if !ok {
			form, seen[t] = len(s.forms), len(s.forms)
			s.forms = append(s.forms, t)
		}
		s.formOf[i] = form
	}
	return s
}

func (s *set) replace(with map[string]string) {
	if len(with) == 0 {
		return
	}
	for i, form := range s.forms {
		if other, ok := with[form]; ok {
			s.forms[i] = other
		}
	}
	next := newSet(s.forms)
	for i, form := range s.formOf {
		s.formOf[i] = next.formOf[form]
	}
	s.forms = next.forms
}

// representatives maps each template to the one that stands for all with its key.
func representatives(templates []string) map[string]string {
	chosen, best := map[string]string{}, map[string]reduced{}
	for _, t := range templates {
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
func (f *slotFinder) generalise(templates []string, failures bool) map[string]string {
	const usualSlots = 8 // in a template
	f.slots = slices.Grow(f.slots[:0], usualSlots*len(templates))
	for i, t := range templates {
		f.add(i, t)
	}
	edits := make([][]edit, len(templates))
	for slots := range linedUp(f.slots) {
		first := slots[0].text(templates)
		if !slices.ContainsFunc(slots, func(s slot) bool { return s.text(templates) != first }) {
			continue
		}
		c := newColumn(templates, slots, failures)
		for _, s := range slots {
			if p := c.placeholderFor(s.text(templates), s.kind); p != "" {
				edits[s.template] = append(edits[s.template], edit{s, p})
			}
		}
	}
	changed := map[string]string{}
	for i, list := range edits {
		if len(list) > 0 {
			changed[templates[i]] = apply(templates[i], list)
		}
	}
	return changed
}

// linedUp yields each group of two or more slots with the same surroundings.
// The slice is reused. Chaining through a hash table takes half the time of a sort.
func linedUp(slots []slot) iter.Seq[[]slot] {
	return func(yield func([]slot) bool) {
		heads := make([]int32, 2<<bits.Len(uint(len(slots)))) // one more than a slot's index, as in next
		next := make([]int32, len(slots))
		mask := uint64(len(heads) - 1)
		for i, s := range slots {
			at := s.around & mask
			for heads[at] != 0 && slots[heads[at]-1].around != s.around {
				at = (at + 1) & mask
			}
			next[i], heads[at] = heads[at], int32(i+1)
		}
		var group []slot
		for _, i := range heads {
			for group = group[:0]; i != 0; i = next[i-1] {
				group = append(group, slots[i-1])
			}
			if len(group) > 1 && !yield(group) {
				return
			}
		}
	}
}

func apply(template string, edits []edit) string {
	slices.SortFunc(edits, func(a, b edit) int {
		return cmp.Or(cmp.Compare(a.start, b.start), cmp.Compare(a.end, b.end), cmp.Compare(a.placeholder, b.placeholder))
	})
	var out strings.Builder
	out.Grow(len(template) + len(edits)*len(name))
	done := 0
	for _, e := range edits {
		if int(e.start) >= done {
			out.WriteString(template[done:e.start])
			out.WriteString(e.placeholder)
			done = int(e.end)
		}
	}
	out.WriteString(template[done:])
	return out.String()
}
