package parse

import (
	"bytes"
	"iter"

	"github.com/logtriage/logtriage/ingest/internal/grade"
	"github.com/logtriage/logtriage/ingest/internal/layout"
	"github.com/logtriage/logtriage/ingest/internal/peer"
	"github.com/logtriage/logtriage/ingest/internal/plain"
	"github.com/logtriage/logtriage/ingest/internal/role"
	"github.com/logtriage/logtriage/ingest/internal/stack"
)

// maxPeerBytes is room for the longest DNS name and a port.
const maxPeerBytes = 264

// Peer returns the other party that the entry names: a proxy's upstream, or whom an error is about.
func (p *Parser) Peer() []byte {
	if found := p.peerField(role.AsIs); found != nil {
		return found
	}
	if found := peer.Of(plain.Upstream(p.served)); found != nil {
		return found
	}
	if p.Level < grade.Warn && !p.faulty && !peer.Failed(p.Message) {
		return nil
	}
	if found := p.peerField(role.OnFailure); found != nil {
		return found
	}
	buf := p.Alloc(maxPeerBytes)
	if found := peer.In(p.Message, buf); found != nil {
		return found
	}
	for trace := range p.traces() {
		for line := range stack.Errors(trace) {
			if found := peer.In(line, buf); found != nil {
				return found
			}
		}
	}
	return p.peerField(role.Addressed)
}

// peerField returns the peer in the first field of a form that has one, innermost layer first.
func (p *Parser) peerField(form role.Form) []byte {
	for i := p.layers - 1; i >= 0; i-- {
		doc := &p.docs[i]
		plan := p.planOf(doc.Layout)
		for _, c := range plan.Of(role.Peer) {
			if c.Form != form {
				continue
			}
			value := doc.Text(c.Slot, &p.arena)
			if role.Absent(value) || form == role.Addressed && !peer.IsAddress(value) {
				continue
			}
			if port := p.firstText(doc, plan, role.PeerPort); form != role.AsIs && len(port) > 0 && peer.LacksPort(value) {
				return peer.Join(p.Alloc(maxPeerBytes), value, port)
			}
			if found := peer.Of(value); found != nil {
				return found
			}
		}
	}
	return nil
}

// traces yields the entry's texts of several lines, any of which may be a stack trace.
func (p *Parser) traces() iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for i := p.layers - 1; i >= 0; i-- {
			doc := &p.docs[i]
			plan := p.planOf(doc.Layout)
			for _, r := range [...]role.Role{role.Stack, role.Error, role.Message, role.Line} {
				for _, c := range plan.Of(r) {
					raw, kind := doc.Raw(c.Slot)
					if kind == layout.Escaped && raw[0] != '{' && bytes.Contains(bytes.TrimSuffix(raw, []byte(`\n`)), []byte(`\n`)) && !yield(p.arena.Unescape(raw)) {
						return
					}
				}
			}
		}
		if p.line > p.Line {
			yield(p.joined)
		}
	}
}

// Origin returns the innermost cause of the entry's error, and the first frame of the program's own code.
func (p *Parser) Origin() (cause, frame string) {
	for trace := range p.traces() {
		if cause, frame = stack.Innermost(trace), stack.OwnFrame(trace); cause != "" || frame != "" {
			break
		}
	}
	if cause == "" && len(p.errorText) > 0 {
		if cause = string(p.errorText); !bytes.HasPrefix(p.errorText, p.Class) {
			cause = string(p.Class) + ": " + cause
		}
	}
	return cause, frame
}
