package parse

import (
	"bytes"

	"github.com/logtriage/logtriage/ingest/internal/grade"
	"github.com/logtriage/logtriage/ingest/internal/layout"
	"github.com/logtriage/logtriage/ingest/internal/plain"
	"github.com/logtriage/logtriage/ingest/internal/role"
)

// resolveRequest adds a record's method, path and status to its message, if it has all three.
func (p *Parser) resolveRequest(doc *layout.Doc, plan *role.Plan) {
	var r plain.Request
	status, path, method := -1, -1, -1
	for _, c := range plan.Of(role.Status) {
		if text, _ := doc.Raw(c.Slot); plain.IsStatus(text) {
			r.Status, status = text, c.Slot
			break
		}
	}
	if status < 0 && len(p.Message) > 0 {
		return
	}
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
	if method < 0 || path < 0 {
		return
	}
	p.note(role.Method, method)
	p.note(role.Path, path)
	if status >= 0 {
		p.note(role.Status, status)
	}
	if len(p.Message) == 0 {
		p.note(role.Message, path)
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

func (p *Parser) applyRequest(r plain.Request) {
	path := plain.PathOf(r.Target)
	text := p.arena.Alloc(len(p.Message) + len(": ") + len(r.Method) + len(path) + len("  200"))
	if len(p.Message) > 0 {
		text = append(append(text, p.Message...), ": "...)
	}
	start := len(text)
	text = append(append(append(text, r.Method...), ' '), path...)
	if r.Status != nil {
		text = append(append(text, ' '), r.Status...)
		p.applyStatus(r.Status)
	}
	if !bytes.Contains(p.Message, text[start:]) {
		p.Message = text
	}
}

func (p *Parser) applyStatus(status []byte) {
	switch status[0] {
	case '5':
		p.floor = max(p.floor, grade.Error)
	case '4':
		if p.unsaid == grade.None {
			p.unsaid = grade.Warn
		}
	}
}
