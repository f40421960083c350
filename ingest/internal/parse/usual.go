package parse

import (
	"github.com/logtriage/logtriage/ingest/internal/grade"
	"github.com/logtriage/logtriage/ingest/internal/layout"
	"github.com/logtriage/logtriage/ingest/internal/role"
	"github.com/logtriage/logtriage/ingest/internal/stack"
	"github.com/logtriage/logtriage/ingest/internal/stamp"
)

// resolveUsual is a shortcut for a record's only layer. It reads each common
// role whose likeliest candidate has a value that needs no decoding, and
// returns the roles that are left for the full rules.
//
//nolint:gocognit // one flat step a role; a call for each would cost every record
func (p *Parser) resolveUsual(doc *layout.Doc, plan *role.Plan) role.Set {
	const unread = 1<<role.Path | 1<<role.Peer | 1<<role.PeerPort | 1<<role.Partial | 1<<role.LastPart | 1<<role.Source | 1<<role.List
	left := plan.Roles &^ unread
	if left&(1<<role.Time|1<<role.Nanos|1<<role.Zone) == 1<<role.Time && plan.FirstForm(role.Time) == role.AsIs {
		if p.Time = p.times.Value(doc.Plain(plan.First(role.Time))); p.Time != stamp.None {
			left &^= 1 << role.Time
		}
	}
	if left.Has(role.Level) {
		if p.Level = p.levels.Value(plan.LevelScale, doc.Plain(plan.First(role.Level))); p.Level != grade.None {
			left &^= 1 << role.Level
		}
	}
	if left.Has(role.Service) {
		if service := doc.Plain(plan.First(role.Service)); len(service) > 0 {
			p.Service, p.serviceRole = service, role.Service
			left &^= 1<<role.Service | lesserServices
		}
	}
	if left.Has(role.Instance) && plan.FirstForm(role.Instance) == role.AsIs {
		if name := doc.Plain(plan.First(role.Instance)); len(name) >= len("a-1") && name[0] != '/' {
			p.Instance = name
			left &^= 1 << role.Instance
		}
	}
	if left&(1<<role.Node|1<<role.Instance) == 1<<role.Node && plan.FirstForm(role.Node) == role.AsIs {
		if node := doc.Plain(plan.First(role.Node)); len(node) > len("-") && !role.IsPodName(node) && string(node) != string(p.Instance) {
			p.Node = node
			left &^= 1 << role.Node
		}
	}
	if left.Has(role.Version) {
		if version := doc.Plain(plan.First(role.Version)); len(version) > 2 && version[1] == '.' {
			p.Version = version
			left &^= 1 << role.Version
		}
	}
	if left.Has(role.Duration) {
		value, form := doc.Plain(plan.First(role.Duration)), plan.FirstForm(role.Duration)
		if ms := role.Whole(value); ms >= 0 && (form == role.Millis || form == role.AsIs) {
			p.Duration = float64(ms)
		} else {
			p.Duration = role.Milliseconds(value, form)
		}
		if p.Duration >= 0 {
			left &^= 1 << role.Duration
		}
	}
	if left.Has(role.Trace) {
		if id := doc.Plain(plan.First(role.Trace)); plan.TraceAsIs && role.IsBareTraceID(id) {
			p.Trace = id
			left &^= 1 << role.Trace
		}
	}
	if left.Has(role.Class) {
		if class := doc.Plain(plan.First(role.Class)); !role.Absent(class) {
			p.Class = stack.Short(class)
			left &^= 1 << role.Class
		}
	}
	if left.Has(role.Message) {
		if message := doc.Plain(plan.First(role.Message)); len(message) > 0 {
			p.Message = message
			left &^= 1<<role.Message | 1<<role.Line
		}
	}
	return left
}
