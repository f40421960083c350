package parse

import (
	"bytes"

	"github.com/logtriage/logtriage/ingest/internal/grade"
	"github.com/logtriage/logtriage/ingest/internal/layout"
	"github.com/logtriage/logtriage/ingest/internal/plain"
	"github.com/logtriage/logtriage/ingest/internal/role"
	"github.com/logtriage/logtriage/ingest/internal/stamp"
)

// resolveRequest reads a record's method, path and status. They join its message if it has all three, or no message.
func (p *Parser) resolveRequest(doc *layout.Doc, plan *role.Plan) {
	var r plain.Request
	status, path, method := -1, -1, -1
	for _, c := range plan.Of(role.Method) {
		if text := p.upper(doc.Text(c.Slot, &p.arena)); plain.IsMethod(text) {
			r.Method, method = text, c.Slot
			break
		}
	}
	for _, c := range plan.Of(role.Path) {
		if text := doc.Text(c.Slot, &p.arena); len(plain.PathOf(text)) > 0 {
			r.Target, path = text, c.Slot
			break
		}
	}
	for _, c := range plan.Of(role.RequestLine) {
		if line := plain.RequestLine(doc.Text(c.Slot, &p.arena)); line.Method != nil && (method < 0 || path < 0) {
			r.Method, r.Target, method, path = line.Method, line.Target, c.Slot, c.Slot
		}
	}
	if method < 0 && path >= 0 && len(p.Message) == 0 && plan.Roles.Has(role.Method) { // another verb, such as Kubernetes' watch
		if verb := p.upper(p.firstText(doc, plan, role.Method)); len(verb) > len("-") && bytes.IndexByte(verb, ' ') < 0 {
			r.Method, method = verb, plan.First(role.Method)
		}
	}
	for _, c := range plan.Of(role.Status) {
		text, _ := doc.Raw(c.Slot)
		if method >= 0 && path >= 0 && plain.IsStatus(text) || plain.IsKnownStatus(text) && (path >= 0 || c.Form != role.BesidePath) {
			r.Status, status = text, c.Slot
			p.note(role.Status, status)
			break
		}
	}
	if path < 0 || method < 0 && status < 0 {
		p.setStatus(r.Status, p.Level == grade.None)
		return
	}
	if method >= 0 {
		p.note(role.Method, method)
	}
	p.note(role.Path, path)
	if len(p.Message) == 0 {
		p.note(role.Message, path)
	} else if method < 0 || status < 0 {
		p.setRoute(r)
		p.setStatus(r.Status, true)
		return
	}
	p.applyRequest(r)
}

// upper returns a short word in capitals.
func (p *Parser) upper(word []byte) []byte {
	if len(word) == 0 || word[len(word)-1] < 'a' || len(word) > len("PROPFIND") {
		return word
	}
	out := p.arena.Alloc(len(word))
	for _, c := range word {
		out = append(out, c&^0x20)
	}
	return out
}

// readAccess reads a line of an access log, whose message is its request, and reports whether it is one.
func (p *Parser) readAccess(line, message []byte) bool {
	r, ok := plain.Access(message)
	if !ok {
		return false
	}
	if p.Time == stamp.None {
		p.Time = plain.AccessTime(line, p.times)
		p.noteText(role.Time, p.Time != stamp.None)
	}
	ms, atStart := plain.AccessDuration(message)
	p.setDuration(ms)
	p.served = message
	p.Message, p.worded, p.AtStart = nil, true, atStart && (!p.prefixed || p.Time != p.first.prefix.Time) && p.Time != p.wrapperTime
	p.applyRequest(r)
	return true
}

// IsAccessLine reports whether the entry, or what its wrapper holds, is a line of an access log in text.
func (p *Parser) IsAccessLine() bool {
	_, ok := plain.Access(p.served)
	return ok
}

// mayTellOfRequest is a quick test of a structured record's message: whether it
// ends in a duration that the record lacks, or starts with a method or a client's address.
func (p *Parser) mayTellOfRequest() bool {
	m := p.Message
	return len(m) > len("GET /") && (p.Duration < 0 && m[len(m)-1] == 's' || m[0]-'A' < 26 && m[1]-'A' < 26 || m[0]-'0' < 10)
}

// readWords takes from a message the request and the duration that the record's fields did not give.
func (p *Parser) readWords(message []byte) {
	if p.worded = true; p.Status == 0 {
		r, own := plain.Mentioned(message)
		if r.Method != nil && len(p.Route) == 0 {
			p.setRoute(r)
		}
		p.setStatus(r.Status, own || p.Level == grade.None)
	}
	if p.Duration < 0 {
		p.setDuration(plain.Duration(message, p.Status != 0))
		if p.Duration >= 0 {
			p.served = message
		}
	}
}

func (p *Parser) setDuration(ms float64) {
	if ms >= 0 && !p.pinned.Has(role.Duration) {
		p.Duration = ms
		p.noteText(role.Duration, true)
	}
}

func (p *Parser) setRoute(r plain.Request) {
	p.Route = p.arena.Join(r.Method, " ", plain.PathOf(r.Target))
}

// applyRequest sets the route and the status, and adds them to a message that does not have them.
func (p *Parser) applyRequest(r plain.Request) {
	path := plain.PathOf(r.Target)
	text := p.arena.Alloc(len(p.Message) + len(": ") + len(r.Method) + len(path) + len("  200"))
	if len(p.Message) > 0 {
		text = append(append(text, p.Message...), ": "...)
	}
	start := len(text)
	if text = append(text, r.Method...); len(r.Method) > 0 && len(path) > 0 {
		text = append(text, ' ')
	}
	text = append(text, path...)
	if p.Route = text[start:]; r.Status != nil {
		text = append(append(text, ' '), r.Status...)
		p.setStatus(r.Status, true)
	}
	if !bytes.Contains(p.Message, text[start:]) {
		p.Message = text
	}
}

// setStatus sets the status, if there is one. If it judges, it bears on the level too.
func (p *Parser) setStatus(status []byte, judges bool) {
	if status == nil {
		return
	}
	if p.Status = int(status[0]-'0')*100 + int(status[1]-'0')*10 + int(status[2]-'0'); !judges {
		return
	}
	switch status[0] {
	case '5':
		p.floor = max(p.floor, grade.Error)
	case '4':
		if p.unsaid == grade.None {
			p.unsaid = grade.Warn
		}
	}
}
