package parse

import (
	"bytes"

	"github.com/logtriage/logtriage/ingest/internal/grade"
	"github.com/logtriage/logtriage/ingest/internal/layout"
	"github.com/logtriage/logtriage/ingest/internal/role"
	"github.com/logtriage/logtriage/ingest/internal/stack"
	"github.com/logtriage/logtriage/ingest/internal/stamp"
)

// The roles that most records lack, and that one test can rule out.
const (
	lesserServices = 1<<role.Workload | 1<<role.Name | 1<<role.Origin | 1<<role.Logger
	errorRoles     = 1<<role.MaybeClass | 1<<role.Error | 1<<role.Stack | 1<<role.ErrorPart
	requestRoles   = 1<<role.Method | 1<<role.RequestLine
	writerRoles    = 1<<role.Instance | 1<<role.Node | 1<<role.Version
)

// resolve reads all the roles of the next layer.
func (p *Parser) resolve(plan *role.Plan) { p.resolveRoles(plan, plan.Roles) }

// resolveFields reads the next layer as the fields of a record whose header and message are known.
func (p *Parser) resolveFields(plan *role.Plan) {
	const own = 1<<role.Time | 1<<role.Level | 1<<role.Message | 1<<role.Line | lesserServices
	p.resolveRoles(plan, plan.Roles&^own|plan.Pinned)
}

func (p *Parser) resolveRoles(plan *role.Plan, roles role.Set) {
	doc := &p.docs[p.layers]
	if p.pinned&plan.Pinned != 0 {
		p.unpinOutranked(plan)
	}
	p.layers++
	roles &^= p.pinned
	if roles.Has(role.Time) {
		p.resolveTime(doc, plan)
	}
	if roles.Has(role.Level) {
		p.resolveLevel(doc, plan)
	} else if plan.InfoByDefault {
		p.unsaid = grade.Info
	}
	if roles.Has(role.Service) {
		if service := p.firstPresent(doc, plan, role.Service); service != nil {
			p.Service, p.serviceRole = service, role.Service
		}
	}
	if roles&lesserServices != 0 && p.serviceRole != role.Service {
		p.resolveLesserService(doc, plan, roles)
	}
	if roles&writerRoles != 0 {
		p.resolveWriter(doc, plan, roles)
	}
	if roles.Has(role.Duration) {
		p.resolveDuration(doc, plan)
	}
	if roles.Has(role.Trace) {
		p.resolveTrace(doc, plan)
	}
	if roles.Has(role.Class) {
		if class := p.firstPresent(doc, plan, role.Class); !role.Absent(class) {
			p.Class = stack.Short(class)
		}
	}
	if roles&(1<<role.Message|1<<role.Line) != 0 {
		p.resolveMessage(doc, plan)
	}
	if roles&errorRoles != 0 {
		p.resolveError(doc, plan, roles)
	}
	if roles.Has(role.Outcome) && p.Level == grade.None {
		p.resolveOutcome(doc, plan)
	}
	if roles&(requestRoles|1<<role.Status) != 0 {
		p.resolveRequest(doc, plan)
	}
	p.pinned |= plan.Pinned
}

// unpinOutranked lets the next layer set the roles for which it has a path that the user put first.
func (p *Parser) unpinOutranked(plan *role.Plan) {
	for _, r := range role.Overridable {
		first := plan.Pinned.Has(r)
		for i := range p.layers {
			outer := p.planOf(p.docs[i].Layout)
			first = first && (!outer.Pinned.Has(r) || plan.PinRank[r] < outer.PinRank[r])
		}
		if first {
			p.pinned &^= 1 << r
		}
	}
}

func (p *Parser) resolveDuration(doc *layout.Doc, plan *role.Plan) {
	for _, c := range plan.Of(role.Duration) {
		if ms := role.Milliseconds(doc.Text(c.Slot, &p.arena), c.Form); ms >= 0 {
			p.Duration = ms
			p.note(role.Duration, c.Slot)
			return
		}
	}
}

// firstPresent returns the value of a role's first candidate that is not empty, or nil.
func (p *Parser) firstPresent(doc *layout.Doc, plan *role.Plan, r role.Role) []byte {
	for _, c := range plan.Of(r) {
		if text := doc.Text(c.Slot, &p.arena); len(text) > 0 {
			p.note(r, c.Slot)
			return text
		}
	}
	return nil
}

func (p *Parser) resolveTime(doc *layout.Doc, plan *role.Plan) {
	for _, c := range plan.Of(role.Time) {
		t := p.times.Value(doc.Text(c.Slot, &p.arena))
		if t == stamp.None {
			continue
		}
		if plan.Roles.Has(role.Zone) {
			if zoned := p.times.Value(p.arena.Join(doc.Text(c.Slot, &p.arena), " ", p.firstText(doc, plan, role.Zone))); zoned != stamp.None {
				t = zoned
			}
		}
		if plan.Roles.Has(role.Nanos) {
			t = stamp.AddNanos(t, p.firstText(doc, plan, role.Nanos))
		}
		p.Time, p.AtStart = t, c.Form == role.AtStart
		p.note(role.Time, c.Slot)
		return
	}
	p.resolveDateAndClock(doc, plan)
}

// resolveDateAndClock reads a time whose date and time of day have a key each.
func (p *Parser) resolveDateAndClock(doc *layout.Doc, plan *role.Plan) {
	keys := plan.Of(role.Time)
	if len(keys) < 2 {
		return
	}
	clock, date := doc.Text(keys[0].Slot, &p.arena), doc.Text(keys[1].Slot, &p.arena)
	if t := p.times.Value(p.arena.Join(date, " ", clock)); t != stamp.None {
		p.Time = t
		p.note(role.Time, keys[0].Slot)
	}
}

func (p *Parser) resolveLevel(doc *layout.Doc, plan *role.Plan) {
	for _, c := range plan.Of(role.Level) {
		level := p.levels.Value(c.Scale, doc.Text(c.Slot, &p.arena))
		if list, kind := doc.Raw(c.Slot); c.Form == role.Listed && kind == layout.Array {
			for word := range layout.Values(layout.Inside(list)) {
				level = max(level, grade.Word(layout.Inside(word)))
			}
		}
		if level != grade.None {
			p.Level = level
			p.note(role.Level, c.Slot)
			return
		}
	}
}

func (p *Parser) resolveTrace(doc *layout.Doc, plan *role.Plan) {
	for _, c := range plan.Of(role.Trace) {
		if id := role.TraceID(doc.Text(c.Slot, &p.arena), c.Form); len(id) > 0 {
			p.Trace = id
			p.note(role.Trace, c.Slot)
			return
		}
	}
}

// withheld is the message of a record whose text journalctl left out, as it does past 4 KiB.
var withheld = []byte("(text withheld by journalctl: export with --all)")

func (p *Parser) resolveMessage(doc *layout.Doc, plan *role.Plan) {
	if p.layers == 1 && plan.Carrier >= 0 && p.first.doc == doc && p.first.shape == envelope && !plan.Pinned.Has(role.Message) {
		p.note(role.Message, plan.Carrier) // the caller has it, decoded
		return
	}
	for _, c := range plan.Of(role.Message) {
		text, kind := doc.Raw(c.Slot)
		if kind == layout.Array {
			text, kind = firstString(text), layout.Escaped
		}
		if kind == layout.Null && plan.Journal {
			text = withheld
		}
		if len(text) == 0 {
			continue
		}
		p.Message = text
		p.note(role.Message, c.Slot)
		if kind == layout.Escaped {
			p.decodeMessage(text)
		}
		return
	}
	if line := p.firstPresent(doc, plan, role.Line); line != nil {
		p.Message = bytes.TrimRight(line, "\r\n")
	}
}

// firstString returns the string, still escaped, that an array starts with, as a logger's arguments do.
func firstString(array []byte) []byte {
	for value := range layout.Values(layout.Inside(array)) {
		if value[0] == '"' {
			return layout.Inside(value)
		}
		break
	}
	return nil
}

// decodeMessage unescapes a message, and takes any stack trace out of it. The middle of a long trace is never decoded.
func (p *Parser) decodeMessage(escaped []byte) {
	if head, tail := stack.Ends(escaped); head != nil {
		if p.splitTrace(p.arena.Unescape(p.arena.Join(head, `\n`, tail))) {
			return
		}
	}
	p.splitTrace(p.arena.Unescape(escaped))
}

// splitTrace sets the message to text without its stack trace, and reports whether it had one.
func (p *Parser) splitTrace(text []byte) bool {
	if p.Message = bytes.Trim(text, "\r\n"); bytes.IndexByte(p.Message, '\n') < 0 || p.Message[0] == '{' {
		return false
	}
	t := stack.Read(p.Message)
	if t.Found {
		p.Message = t.Head
		p.applyTrace(t)
	}
	return t.Found
}

// splitInner splits text into the next layer. It returns nil if text is no JSON object, or there are too many layers.
func (p *Parser) splitInner(text []byte) *role.Plan {
	if text = bytes.TrimSpace(text); p.layers == maxLayers || len(text) == 0 || text[len(text)-1] != '}' {
		return nil
	}
	if !layout.IsLine(text) {
		text = p.arena.Line(text)
	}
	doc := &p.docs[p.layers]
	ok, fast := p.split(text, doc)
	if !ok {
		return nil
	}
	p.general = p.general || !fast
	return p.plan(doc)
}

// readInner reads text as a record inside the one in hand, and reports whether
// it is one. If wary, an object must say something to count as a record.
func (p *Parser) readInner(text []byte, wary bool) bool {
	const telling = 1<<role.Message | 1<<role.Line | 1<<role.Class | 1<<role.Error | 1<<role.Stack | requestRoles
	plan := p.splitInner(text)
	if plan == nil || wary && plan.Roles&telling == 0 {
		return false
	}
	outer, pinned := p.Message, p.pinned.Has(role.Message) && !wary
	p.pinned &^= 1 << role.Message
	if p.Message, p.Text = nil, false; p.wrapperTime == stamp.None && p.layers > 0 {
		p.wrapperTime = p.Time
	}
	p.resolve(plan)
	switch {
	case pinned:
		p.Message = outer
	case len(p.Message) > 0 && p.Message[0] == '{':
		p.readInner(p.Message, true)
	case len(p.Message) == 0 && len(p.errorText) == 0:
		p.Message = text
	}
	return true
}
