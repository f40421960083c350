package parse

import (
	"iter"
	"slices"

	"github.com/logtriage/logtriage/ingest/internal/layout"
	"github.com/logtriage/logtriage/ingest/internal/role"
)

// TextKey stands for the key of a role that was read from a line's text.
const TextKey = "(text)"

// A Use says where the entry took a role from.
type Use struct {
	Role        role.Role
	layer, slot int // layer is -1 for text
}

func (p *Parser) note(r role.Role, slot int) {
	if p.config.NoteRoles {
		p.uses = append(p.uses, Use{r, p.layers - 1, slot})
	}
}

func (p *Parser) noteText(r role.Role, found bool) {
	if p.config.NoteRoles && found {
		p.uses = append(p.uses, Use{r, -1, 0})
	}
}

// Uses yields each role that the entry has, by the name users know, with the key that had the last word on it.
func (p *Parser) Uses() iter.Seq2[string, string] {
	return func(yield func(role, key string) bool) {
		for i, u := range p.uses {
			name, key := u.Role.String(), TextKey
			if slices.ContainsFunc(p.uses[i+1:], func(later Use) bool { return later.Role.String() == name }) {
				continue
			}
			if u.layer >= 0 {
				key = p.docs[u.layer].Layout.Paths[u.slot]
			}
			if !yield(name, key) {
				return
			}
		}
	}
}

// prefixKeys name what a text prefix holds.
var prefixKeys = []string{"stream", "pod", "container", "host"}

func (p *Parser) prefixValue(i int) []byte {
	prefix := &p.first.prefix
	return [...][]byte{prefix.Stream, prefix.Pod, prefix.Container, prefix.Host}[i]
}

// Lookup returns the entry's scalar under a key, from the innermost layer that has one.
func (p *Parser) Lookup(key string) ([]byte, bool) {
	for i := p.layers - 1; i >= 0; i-- {
		doc := &p.docs[i]
		if slot := doc.Layout.Find(key); slot >= 0 {
			if _, kind := doc.Raw(slot); kind <= layout.Escaped {
				return doc.Text(slot, &p.arena), true
			}
		}
	}
	if p.prefixed {
		if i := layout.Find(prefixKeys, key); i >= 0 && len(p.prefixValue(i)) > 0 {
			return p.prefixValue(i), true
		}
	}
	return nil, false
}

// Fields yields the entry's scalars that have no role, innermost layer first. It needs NoteRoles.
func (p *Parser) Fields() iter.Seq2[string, []byte] {
	return func(yield func(string, []byte) bool) {
		for i := p.layers - 1; i >= 0; i-- {
			doc := &p.docs[i]
			claimed := p.claimed(i)
			for slot, path := range doc.Layout.Paths {
				var value []byte
				switch raw, kind := doc.Raw(slot); {
				case claimed[slot]:
					continue
				case kind <= layout.Escaped:
					value = doc.Text(slot, &p.arena)
				case kind == layout.Array && len(firstString(raw))+len(`[""]`) == len(raw): // as Go writes an HTTP header
					value = p.arena.Unescape(firstString(raw))
				default:
					continue
				}
				if !yield(path, value) {
					return
				}
			}
		}
		for i, key := range prefixKeys {
			if p.prefixed && len(p.prefixValue(i)) > 0 && !yield(key, p.prefixValue(i)) {
				return
			}
		}
	}
}

// focusRoles say where a record ran. Their keys stay fields, as a request's do, since errors may gather on one value.
const focusRoles role.Set = 1<<role.Origin | 1<<role.Workload | writerRoles

// claimed marks the slots of a layer that have a role, or that repeat one.
func (p *Parser) claimed(layer int) []bool {
	l := p.docs[layer].Layout
	p.marks = append(p.marks[:0], make([]bool, len(l.Paths))...)
	plan := p.planOf(l)
	for _, r := range [...]role.Role{role.Time, role.Nanos, role.Class, role.Stack} {
		for _, c := range plan.Of(r) {
			p.marks[c.Slot] = true
		}
	}
	for _, c := range plan.Of(role.Level) {
		if c.Scale.Value(p.docs[layer].Text(c.Slot, &p.arena)) == p.Level {
			p.marks[c.Slot] = true
		}
	}
	for _, u := range p.uses {
		if u.layer == layer && !focusRoles.Has(u.Role) {
			p.marks[u.slot] = true
		}
	}
	for _, u := range p.uses {
		if u.layer == layer && role.Method <= u.Role && u.Role <= role.Status {
			p.marks[u.slot] = false
		}
	}
	return p.marks
}

// Alloc returns an empty slice with room for n bytes, which is valid as long as the entry.
func (p *Parser) Alloc(n int) []byte { return p.arena.Alloc(n)[:0:n] }
