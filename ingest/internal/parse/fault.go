package parse

import (
	"bytes"

	"github.com/logtriage/logtriage/ingest/internal/grade"
	"github.com/logtriage/logtriage/ingest/internal/layout"
	"github.com/logtriage/logtriage/ingest/internal/role"
	"github.com/logtriage/logtriage/ingest/internal/stack"
)

// resolveError reads a record's error: its text, and its class if no key has given that.
func (p *Parser) resolveError(doc *layout.Doc, plan *role.Plan, roles role.Set) {
	if roles.Has(role.Error) {
		p.resolveErrorText(doc, plan)
	}
	// A serialised JavaScript error often has only Error for its type, or its name.
	if roles.Has(role.Stack) && (len(p.Class) == 0 || len(p.errorText) == 0 || string(p.Class) == "Error") {
		p.resolveStack(doc, plan)
	}
	if roles.Has(role.Stack) {
		if raw, kind := doc.Raw(plan.First(role.Stack)); kind == layout.Escaped && stack.HasCause(raw) {
			p.applyCause(stack.Read(p.arena.Unescape(raw)).Cause)
		}
	}
	if roles.Has(role.Cause) {
		p.applyCause(p.firstPresent(doc, plan, role.Cause))
	}
	if roles.Has(role.MaybeClass) && len(p.Class) == 0 {
		p.resolveMaybeClass(doc, plan)
	}
	if p.Level != grade.None || p.faulty {
		return
	}
	for _, c := range plan.Of(role.ErrorPart) {
		if value, _ := doc.Raw(c.Slot); !role.Absent(value) {
			p.faulty = true
		}
	}
}

func (p *Parser) resolveErrorText(doc *layout.Doc, plan *role.Plan) {
	for _, c := range plan.Of(role.Error) {
		_, kind := doc.Raw(c.Slot)
		text := doc.Text(c.Slot, &p.arena)
		if role.Absent(text) || c.Form == role.Worded && text[0]|0x20-'a' >= 26 {
			continue
		}
		if p.faulty = true; string(text) == "true" {
			continue
		}
		p.note(role.Error, c.Slot)
		if kind == layout.Escaped && bytes.IndexByte(text, '\n') >= 0 {
			if t := stack.Read(text); t.Found {
				t.Text = p.arena.Join(t.Head, ": ", t.Text)
				p.applyTrace(t)
				return
			}
		}
		if class, said := stack.Headline(text); stack.IsClass(class) && (len(p.Class) == 0 || bytes.Equal(p.Class, stack.Short(class))) {
			p.applyClass(class)
			p.note(role.Class, c.Slot)
			text = said
		}
		p.errorText = bytes.TrimSpace(text)
		return
	}
}

// resolveStack reads the one line of a stack trace that names the error.
func (p *Parser) resolveStack(doc *layout.Doc, plan *role.Plan) {
	for _, c := range plan.Of(role.Stack) {
		raw, kind := doc.Raw(c.Slot)
		if kind > layout.Escaped || role.Absent(raw) {
			continue
		}
		line, python := stack.Telling(raw)
		if kind == layout.Escaped && bytes.IndexByte(line, '\\') >= 0 {
			line = p.arena.Unescape(line)
		}
		var class, said []byte
		if python {
			class, said = stack.PythonException(line)
		} else if class, said = stack.FirstLine(line); class == nil && c.Form == role.OrError && string(line) != "true" {
			said = line
		}
		if p.faulty = true; class == nil && said == nil {
			continue
		}
		if class != nil && (len(p.Class) == 0 || string(p.Class) == "Error") {
			p.applyClass(class)
			p.note(role.Class, c.Slot)
		}
		if len(p.errorText) == 0 {
			p.errorText = said
			p.note(role.Error, c.Slot)
		}
		return
	}
}

// resolveMaybeClass reads keys such as class and type, which have other uses too.
func (p *Parser) resolveMaybeClass(doc *layout.Doc, plan *role.Plan) {
	for _, c := range plan.Of(role.MaybeClass) {
		name := doc.Text(c.Slot, &p.arena)
		ok := stack.IsClass(name)
		switch {
		case ok, c.Form == role.Suffixed:
		case c.Form == role.Capitalised:
			ok = p.Level >= grade.Error && stack.IsCapitalised(name) && grade.Word(name) == grade.None
		default:
			// A qualified name here is the class that logged.
			ok = (p.Level == grade.None || p.Level >= grade.Warn) && !role.Absent(name) && len(stack.Short(name)) == len(name)
		}
		if ok {
			p.applyClass(name)
			p.note(role.Class, c.Slot)
			return
		}
	}
}

// resolveOutcome reads a word that says the work failed, in a record that has no level to say so.
func (p *Parser) resolveOutcome(doc *layout.Doc, plan *role.Plan) {
	for _, c := range plan.Of(role.Outcome) {
		if word := doc.Text(c.Slot, &p.arena); role.Failed(word, c.Form) && p.unsaid != grade.Info {
			if p.faulty = true; len(p.errorText)+len(p.Class) == 0 && c.Form != role.Truth {
				p.errorText = word
			}
			return
		}
	}
}

// readFlatTraces takes out of the message and the error's text any stack trace that has lost its line ends.
func (p *Parser) readFlatTraces() {
	if len(p.errorText) > 0 {
		if t := stack.Read(stack.Unflatten(p.errorText, p.Alloc)); t.Found {
			t.Text = p.arena.Join(t.Head, ": ", t.Text)
			p.errorText = nil
			p.applyTrace(t)
		}
	}
	if lines := stack.Unflatten(p.Message, p.Alloc); lines != nil {
		if message := p.Message; !p.splitTrace(lines) {
			p.Message = message
		}
	}
}

func (p *Parser) applyClass(class []byte) {
	if !p.pinned.Has(role.Class) {
		p.Class = stack.Short(class)
	}
}

func (p *Parser) applyTrace(t stack.Trace) {
	p.faulty = true
	if len(p.Class) == 0 && len(t.Class) > 0 {
		p.applyClass(t.Class)
		p.noteText(role.Class, true)
	}
	if len(t.Text) > 0 {
		p.errorText = t.Text
	}
	p.applyCause(t.Cause)
}

// maxWrapperWords leaves room in a template for the cause after a wrapper's text.
const maxWrapperWords = 24

// applyCause adds the innermost error to the text of one that wraps it, since causes that differ need different repairs.
func (p *Parser) applyCause(stated []byte) {
	class, said := stack.Headline(stated)
	if class == nil {
		said = stated
	}
	cause := p.arena.Join(stack.Short(class), ": ", said)
	if len(cause) == 0 || len(said) > 0 && bytes.Contains(p.errorText, said) || len(said) == 0 && bytes.Contains(p.errorText, cause) {
		return
	}
	for at, words := 0, 0; at < len(p.errorText); at++ {
		if p.errorText[at] == ' ' {
			if words++; words == maxWrapperWords {
				p.errorText = p.errorText[:at]
			}
		}
	}
	p.errorText = p.arena.Join(p.errorText, "; caused by ", cause)
}
