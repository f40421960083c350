package role

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/logtriage/logtriage/ingest/internal/grade"
	"github.com/logtriage/logtriage/ingest/internal/layout"
)

// A Plan says where one layout's roles may be.
type Plan struct {
	Roles  Set // those with candidates
	Pinned Set // those that the user has placed here

	// Carrier is the slot that holds another program's line, or -1. Overrides never change it.
	Carrier int
	Lists   []int // the slots of arrays to open, in order
	// InfoByDefault says that the logger leaves out the level when it is info.
	InfoByDefault bool
	// Docker says that the line ends in a newline unless it was split.
	Docker bool
	// Journal says that the record is journalctl's, which writes null for a long message.
	Journal bool
	// Runtime says that the time was taken as the line was written, and not when a collector got to it.
	Runtime bool

	// These are of the likeliest candidates.
	LevelScale grade.Scale
	TraceAsIs  bool
	firsts     [numRoles]uint16
	forms      [numRoles]Form

	// PinRank says, for each of Pinned, which of the user's paths is the first that this layout has.
	PinRank [numRoles]uint8

	starts     [numRoles + 1]uint16
	candidates []Candidate // by role, likeliest first
}

// Of returns a role's candidates, likeliest first.
func (p *Plan) Of(r Role) []Candidate { return p.candidates[p.starts[r]:p.starts[r+1]] }

// First returns the slot of the likeliest candidate for a role that has one.
func (p *Plan) First(r Role) int { return int(p.firsts[r]) }

// FirstForm returns the form of the likeliest candidate for a role that has one.
func (p *Plan) FirstForm(r Role) Form { return p.forms[r] }

// Leads reports whether slot is a role's likeliest candidate.
func (p *Plan) Leads(r Role, slot int) bool { return p.Roles.Has(r) && p.Of(r)[0].Slot == slot }

// maxCandidates is more keys for one role than any record has in earnest.
const maxCandidates = 16

// A match is a candidate with what ranks it.
type match struct {
	Candidate
	role             Role
	tier, depth, row int
}

// A planner holds the work on one plan.
type planner struct {
	*index
	keys    []string // folded; by slot
	bare    []string // the keys, and each again without its containers
	matches []match
}

// NewPlan works out the plan for a layout's paths. Overrides maps the names of roles to paths, the preferred first.
func NewPlan(paths []string, overrides map[string][]string) *Plan {
	b := planner{index: theIndex(), keys: make([]string, len(paths))}
	for slot, path := range paths {
		b.keys[slot] = fold(path)
		b.match(slot, b.keys[slot])
	}
	b.dropUnfit()
	p := &Plan{InfoByDefault: slices.Contains(b.keys, "@t"), Journal: b.hasAny(b.journal)}
	if p.Journal { // its keys come in another order in each entry, so the table's order breaks ties
		place := func(m match) int { return strings.Index(table[m.row].keys, b.keys[m.Slot]) }
		slices.SortStableFunc(b.matches, func(m, n match) int { return place(m) - place(n) })
	}
	b.fill(p)
	p.Carrier = b.carrier(p)
	p.Docker = len(b.keys) > 1 && b.keys[0] == "log" && b.keys[1] == "stream"
	p.Runtime = slices.Contains(b.keys, "stream") && slices.Contains(b.keys, "time") || b.hasAny(b.journal)
	for _, c := range p.Of(List) {
		p.Lists = append(p.Lists, c.Slot)
	}
	if slices.Contains(b.keys, "index") && slices.Contains(b.keys, "id") { // a hit of Elasticsearch's, whose fields are all arrays
		for slot, key := range b.keys {
			if strings.HasPrefix(key, "fields.") {
				p.Lists = append(p.Lists, slot)
			}
		}
	}
	slices.Sort(p.Lists)
	if len(overrides) > 0 {
		b.override(p, paths, overrides)
		b.fill(p)
	}
	return p
}

func (b *planner) match(slot int, key string) {
	for depth, ok := 0, true; ok; depth++ {
		b.bare = append(b.bare, key)
		for _, i := range b.rows[key] {
			if r := &table[i]; depth == 0 || !r.top {
				b.matches = append(b.matches, match{Candidate{slot, r.scale, r.form}, r.role, r.tier, depth, i})
			}
		}
		if object, _, nested := strings.Cut(key, "."); nested && b.errorObjects[object] {
			b.matches = append(b.matches, match{Candidate: Candidate{Slot: slot}, role: ErrorPart, depth: depth})
		}
		key, ok = b.inside(key)
	}
}

func (b *planner) hasAny(keys []string) bool {
	return slices.ContainsFunc(keys, b.hasAll)
}

// hasAll reports whether the layout has each of some keys that are joined by +.
func (b *planner) hasAll(keys string) bool {
	for key := range strings.SplitSeq(keys, "+") {
		if !slices.Contains(b.bare, key) {
			return false
		}
	}
	return true
}

// dropUnfit drops the matches that lack the company they need, and keeps one match for a slot and role.
func (b *planner) dropUnfit() {
	message := slices.IndexFunc(b.matches, func(m match) bool { return m.role == Message })
	var checked, met [len(table)]bool
	kept := b.matches[:0]
	for i, m := range b.matches {
		if m.role != ErrorPart {
			if !checked[m.row] {
				checked[m.row], met[m.row] = true, (len(b.needs[m.row]) == 0 || b.hasAny(b.needs[m.row])) && !b.hasAny(b.unless[m.row])
			}
			if !met[m.row] {
				continue
			}
		}
		if m.Form == BeforeMessage && i > message {
			continue
		}
		if n := len(kept); n == 0 || kept[n-1].Slot != m.Slot || kept[n-1].role != m.role {
			kept = append(kept, m)
		}
	}
	b.matches = kept
}

func (b *planner) fill(p *Plan) {
	slices.SortStableFunc(b.matches, func(m, n match) int {
		return cmp.Or(int(m.role)-int(n.role), m.tier-n.tier, m.depth-n.depth, m.row-n.row)
	})
	p.Roles, p.candidates = 0, make([]Candidate, 0, len(b.matches))
	rest := b.matches
	for r := range numRoles {
		for n := 0; len(rest) > 0 && rest[0].role == r; n, rest = n+1, rest[1:] {
			if n < maxCandidates {
				p.candidates = append(p.candidates, rest[0].Candidate)
				p.Roles |= 1 << r
			}
		}
		if p.starts[r+1] = uint16(len(p.candidates)); p.Roles.Has(r) {
			p.firsts[r], p.forms[r] = uint16(p.Of(r)[0].Slot), p.Of(r)[0].Form
		}
	}
	if p.Roles.Has(Level) {
		p.LevelScale = p.Of(Level)[0].Scale
	}
	p.TraceAsIs = p.Roles.Has(Trace) && p.Of(Trace)[0].Form == AsIs
}

// carrier finds the slot of a wrapped line: a key that only ever holds one, or
// a message about which a collector knows little but the time.
func (b *planner) carrier(p *Plan) int {
	const (
		judgements = 1<<Class | 1<<Error | 1<<Stack | 1<<Method
		fewKeys    = 3 // a time, an id and the line
	)
	if !p.Roles.Has(Message) {
		if p.Roles.Has(Line) {
			return p.Of(Line)[0].Slot
		}
		return -1
	}
	// A level under a lesser key, such as Datadog's status, is the collector's guess.
	levelled := slices.ContainsFunc(b.matches, func(m match) bool { return m.role == Level && m.tier <= 0 })
	unjudged := p.Roles&judgements == 0 && !levelled && p.Roles.Has(Time) && !p.InfoByDefault
	if b.hasAny(b.journal) || unjudged && (len(b.keys) <= fewKeys && !p.Roles.Has(Service) && !p.Roles.Has(Level) || b.hasAny(b.exporters)) {
		return p.Of(Message)[0].Slot
	}
	return -1
}

// Overridable are the roles that a user can place.
var Overridable = [...]Role{Time, Level, Service, Instance, Class, Message, Error, Trace, Duration}

// OverridableNames returns the names of Overridable.
func OverridableNames() (all []string) {
	for _, r := range Overridable {
		all = append(all, r.String())
	}
	return all
}

// override gives each role that the user has placed in this layout those candidates alone.
func (b *planner) override(p *Plan, paths []string, overrides map[string][]string) {
	for _, r := range Overridable {
		var pins []match
		for rank, path := range overrides[r.String()] {
			slot := layout.Find(paths, path)
			if slot < 0 {
				if r == Error {
					b.adoptErrorObject(fold(path) + ".")
				}
				continue
			}
			if len(pins) == 0 {
				p.PinRank[r] = uint8(min(rank, math.MaxUint8))
			}
			pins = append(pins, match{Candidate: b.pinned(r, slot), role: r, tier: rank})
		}
		if len(pins) > 0 {
			b.matches = slices.DeleteFunc(b.matches, func(m match) bool { return m.role.String() == r.String() && m.role != Stack })
			b.matches = append(b.matches, pins...)
			p.Pinned |= 1 << r
		}
	}
}

// pinned returns the candidate for a slot that the user has given a role, with any scale or unit that its key implies.
func (b *planner) pinned(r Role, slot int) Candidate {
	c := Candidate{Slot: slot}
	if i := slices.IndexFunc(b.matches, func(m match) bool { return m.role == r && m.Slot == slot }); i >= 0 && r != Instance {
		c = b.matches[i].Candidate
	}
	if c.Scale == grade.Words {
		c.Scale = grade.Usual
	}
	return c
}

// adoptErrorObject reads the keys that start with prefix as the parts of an error, ahead of any others.
func (b *planner) adoptErrorObject(prefix string) {
	known := len(b.matches)
	for slot, key := range b.keys {
		if _, part, ok := strings.Cut("."+key, "."+prefix); ok {
			b.match(slot, "error."+part)
		}
	}
	for i := known; i < len(b.matches); i++ {
		b.matches[i].tier -= 2
	}
}
