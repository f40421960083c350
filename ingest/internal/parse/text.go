package parse

import (
	"bytes"

	"github.com/logtriage/logtriage/ingest/internal/grade"
	"github.com/logtriage/logtriage/ingest/internal/layout"
	"github.com/logtriage/logtriage/ingest/internal/plain"
	"github.com/logtriage/logtriage/ingest/internal/role"
	"github.com/logtriage/logtriage/ingest/internal/stack"
	"github.com/logtriage/logtriage/ingest/internal/stamp"
)

// readText reads a program's line of text, and the lines that go on from it.
func (p *Parser) readText(line []byte, w *walk) {
	h, message := *p.headerOf(&p.first), p.first.message
	if p.first.partial {
		message = h.Cut(line, p.times)
	}
	whole := p.continuation(message, &h, w)
	if whole == nil {
		whole = message
	}
	p.applyHeader(&h)
	outer := p.Level
	pinned := p.Message
	if t := stack.Read(whole); t.Found {
		p.readMessage(line, p.lead(t.Head), &h)
		p.applyTrace(t)
		// What a runtime says of a whole stream does not make a trace on it harmless.
		if t.Crash {
			p.floor = grade.Fatal
		} else if h.Level == grade.None && p.Level == outer {
			p.floor = grade.Error
		}
	} else {
		p.readMessage(line, p.lead(whole), &h)
		p.judgeWords(&h)
	}
	if p.pinned.Has(role.Message) && len(pinned) > 0 {
		p.Message = pinned
	}
}

// judgeWords raises a record whose words tell of a failure, if its logger had no way to say so.
func (p *Parser) judgeWords(h *plain.Header) {
	switch {
	case h.Capped:
		p.floor = max(p.floor, plain.Trouble(p.Message))
	case p.Level == grade.None && p.Status == 0 && !h.Detail:
		p.unsaid = max(p.unsaid, plain.Trouble(p.Message))
	}
}

// lead returns the first line of text, and the second too if the first only introduces it.
func (p *Parser) lead(text []byte) []byte {
	first, rest, found := bytes.Cut(text, []byte("\n"))
	if n := len(first); found && (n == 0 || first[n-1] == ']' && bytes.IndexByte(first, ' ') < 0 || first[n-1] == ':') {
		second, _, _ := bytes.Cut(bytes.TrimSpace(rest), []byte("\n"))
		return p.arena.Join(first, " ", second)
	}
	return first
}

func (p *Parser) applyHeader(h *plain.Header) {
	if h.Time != stamp.None && !p.pinned.Has(role.Time) && (!h.Guessed || p.Time == stamp.None) {
		p.Time = h.Time
		p.noteText(role.Time, true)
	}
	if h.Level != grade.None && !p.pinned.Has(role.Level) {
		p.Level = h.Level
		p.noteText(role.Level, true)
	}
	if len(h.Trace) > 0 && len(p.Trace) == 0 {
		p.Trace = h.Trace
		p.noteText(role.Trace, true)
	}
	if len(p.Service) == 0 && role.NamesService(h.Logger) {
		p.Service, p.serviceRole = h.Logger, role.Logger
		p.noteText(role.Logger, true)
	}
}

// badRequest stands for a request line that is none. Its bytes are a stranger's, and differ each time.
var badRequest = []byte("unreadable request, status")

// readMessage reads what follows a line's header: a request, an object, pairs or just words.
func (p *Parser) readMessage(line, message []byte, h *plain.Header) {
	if message = bytes.TrimSpace(message); h.Level >= grade.Warn {
		message = plain.TrimContext(message)
	}
	if len(message) > 2 && message[0] == '[' && message[1] == '"' && h.Level != grade.None { // TiDB's and TiKV's ["words"] [key=value]
		if words, pairs, found := bytes.Cut(message[2:], []byte(`"]`)); found && bytes.IndexByte(words, '"') < 0 {
			message = p.arena.Join(words, "", pairs)
		}
	}
	p.Message = message
	p.noteText(role.Message, len(message) > 0)
	if len(message) == 0 || p.readTrailingObject(message, h) {
		p.readWords(p.Message)
		return
	}
	if p.readAccess(line, message) {
		return
	}
	if status := plain.OddRequest(message); status != nil {
		if p.Time == stamp.None {
			p.Time = plain.AccessTime(line, p.times)
		}
		p.Message, p.worded = p.arena.Join(badRequest, " ", status), true
		p.setStatus(status, true)
		return
	}
	if class, _ := stack.Headline(message); stack.IsClass(class) {
		p.applyClass(class)
		p.noteText(role.Class, true)
	}
	if bytes.IndexByte(message, '=') > 0 && p.layers < maxLayers {
		p.readPairs(message, h)
	}
	p.readWords(p.Message)
}

// readTrailingObject reads a message that ends in a JSON object: a record
// after a prefix, or the fields that a console logger puts after its words.
func (p *Parser) readTrailingObject(message []byte, h *plain.Header) bool {
	message = bytes.TrimSuffix(message, []byte(" []")) // Monolog's empty extra
	if len(message) == 0 || message[len(message)-1] != '}' {
		return false
	}
	at := bytes.Index(message, []byte(`{"`))
	if at < 0 {
		return false
	}
	words := bytes.TrimSpace(message[:at])
	if len(words) == 0 {
		return p.readInner(message, false)
	}
	plan := p.splitInner(message[at:])
	if plan == nil {
		return false
	}
	if h.Level == grade.None && plan.Roles.Has(role.Message) && plan.Roles&(1<<role.Level|1<<role.Time) != 0 {
		p.Text = false
		p.resolve(plan)
		return true
	}
	p.Message = words
	p.resolveFields(plan)
	return true
}

// readPairs reads logfmt, or the pairs that end a message.
func (p *Parser) readPairs(message []byte, h *plain.Header) {
	doc := &p.docs[p.layers]
	at, pairs := p.reader.Logfmt(message, doc)
	if pairs == 0 {
		return
	}
	plan, words := p.planOf(doc.Layout), bytes.TrimSpace(message[:at])
	const structure = 1<<role.Message | 1<<role.Level | 1<<role.Time
	if len(words) == 0 || h.Level == grade.None && plan.Roles&structure == structure {
		p.Message = nil
		if p.resolve(plan); len(p.Message) == 0 && len(p.errorText) == 0 {
			p.Message = p.unclaimedPairs(message, doc, plan)
		}
		return
	}
	// Pairs after words stay in the message, since they may be what tells two
	// messages apart, unless the logger has marked where the words end.
	p.resolveFields(plan)
	if n := len(words); n > 2 && words[0] == '"' && words[n-1] == '"' {
		p.Message = words[1 : n-1]
	} else if len(p.errorText) > 0 {
		p.Message = words
	}
}

// unclaimedPairs is the message of logfmt that has none: its pairs, but for the time and the level.
func (p *Parser) unclaimedPairs(line []byte, doc *layout.Doc, plan *role.Plan) []byte {
	if plan.Roles&(1<<role.Time|1<<role.Level) == 0 {
		return line
	}
	out := p.arena.Alloc(len(line))
	for slot, key := range doc.Layout.Paths {
		if plan.Leads(role.Time, slot) && p.Time != stamp.None || plan.Leads(role.Level, slot) && p.Level != grade.None {
			continue
		}
		if len(out) > 0 {
			out = append(out, ' ')
		}
		value, _ := doc.Raw(slot)
		out = append(append(append(out, key...), '='), value...)
	}
	return out
}
