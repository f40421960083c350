package parse

import (
	"bytes"

	"github.com/logtriage/logtriage/ingest/internal/grade"
	"github.com/logtriage/logtriage/ingest/internal/layout"
	"github.com/logtriage/logtriage/ingest/internal/role"
	"github.com/logtriage/logtriage/ingest/internal/stack"
	"github.com/logtriage/logtriage/ingest/internal/stamp"
)

// applyPrefix takes what a runtime's prefix says of the record.
func (p *Parser) applyPrefix() {
	prefix := &p.first.prefix
	p.prefixed, p.Time, p.Level = true, prefix.Time, prefix.Level
	p.Service, p.Instance = prefix.Service, prefix.Pod
	if len(p.Instance) == 0 {
		p.Instance = prefix.Container
	}
	switch {
	case len(p.Service) == 0:
	case len(p.Instance) > 0:
		p.serviceRole = role.Workload
	default:
		p.serviceRole = role.Origin
	}
	if role.IsName(prefix.Host, role.AsIs) {
		p.Node = prefix.Host
	}
	p.wrapperTime, p.byRuntime = prefix.Time, len(prefix.Host) == 0 // syslog's stamp may lack a year, a zone or a fraction
	p.noteText(role.Time, p.Time != stamp.None)
	p.noteText(role.Level, p.Level != grade.None)
	p.noteText(role.Origin, len(p.Service) > 0)
	p.noteText(role.Instance, len(p.Instance) > 0)
	p.noteText(role.Node, len(p.Node) > 0)
}

// resolveLesserService takes the service from where the record ran, or from a program's or a logger's name.
func (p *Parser) resolveLesserService(doc *layout.Doc, plan *role.Plan, roles role.Set) {
	least := max(p.serviceRole, role.Logger)
	if least == role.Workload { // an inner layer may be speaking of some other container
		return
	}
	for r := role.Workload; r >= least; r-- {
		if !roles.Has(r) {
			continue
		}
		for _, c := range plan.Of(r) {
			if name := serviceName(doc.Text(c.Slot, &p.arena), r, c.Form); len(name) > 0 {
				p.Service, p.serviceRole = name, r
				p.note(r, c.Slot)
				return
			}
		}
	}
}

func serviceName(value []byte, r role.Role, form role.Form) []byte {
	switch {
	case r == role.Origin, r == role.Workload:
		return role.OriginName(value, form)
	case form == role.Unqualified && len(stack.Short(value)) < len(value):
		return nil
	case r == role.Logger && !role.NamesService(value), r == role.Name && (stack.IsClass(value) || string(value) == "Error"):
		return nil
	}
	return value
}

// ServiceIsLogger reports whether the entry's service is only its logger's name, for want of a better.
func (p *Parser) ServiceIsLogger() bool { return p.serviceRole == role.Logger }

// ServiceIsProgram reports whether the entry's service is the name that the program gave its logging.
func (p *Parser) ServiceIsProgram() bool { return p.serviceRole == role.Name }

// resolveWriter reads the instance, node and version. Of the first two an
// outer layer knows best, since a program in a container does not see its pod or machine.
func (p *Parser) resolveWriter(doc *layout.Doc, plan *role.Plan, roles role.Set) {
	if roles.Has(role.Instance) && (len(p.Instance) == 0 || plan.Pinned.Has(role.Instance)) {
		if name, slot := p.firstName(doc, plan, role.Instance); name != nil {
			p.Instance = bytes.TrimPrefix(name, []byte("/")) // as Docker writes a container's name
			p.note(role.Instance, slot)
		}
	}
	if roles.Has(role.Node) && len(p.Node) == 0 {
		switch name, slot := p.firstName(doc, plan, role.Node); {
		case name == nil, bytes.Equal(name, p.Instance):
		case !role.IsPodName(name):
			p.Node = name
			p.note(role.Node, slot)
		case len(p.Instance) == 0:
			p.Instance = name
			p.note(role.Instance, slot)
		}
	}
	if roles.Has(role.Version) {
		for _, c := range plan.Of(role.Version) {
			if version := doc.Text(c.Slot, &p.arena); role.IsVersion(version) {
				p.Version = version
				p.note(role.Version, c.Slot)
				break
			}
		}
	}
}

func (p *Parser) firstName(doc *layout.Doc, plan *role.Plan, r role.Role) (name []byte, slot int) {
	for _, c := range plan.Of(r) {
		if name := doc.Text(c.Slot, &p.arena); role.IsName(name, c.Form) {
			return name, c.Slot
		}
	}
	return nil, -1
}
