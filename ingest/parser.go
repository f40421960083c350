package ingest

import (
	"sync"

	"github.com/logtriage/logtriage/ingest/internal/layout"
	"github.com/logtriage/logtriage/ingest/internal/parse"
)

// chunkPadding is how many readable bytes must follow a chunk, so that it can be read a vector at a time.
const chunkPadding = layout.Padding

// maxRoleKeys bounds the keys that --explain tells apart in a log of endless layouts.
const maxRoleKeys = 1000

// A parser turns chunks into records. Each worker has its own.
type parser struct {
	lines  *parse.Parser
	record Record
	uses   map[[2]string]int64 // records by role and key; nil unless explaining
}

func newParser(opts Options) *parser {
	p := &parser{lines: parse.New(opts.parseConfig())}
	if opts.Explain {
		p.uses = map[[2]string]int64{}
	}
	return p
}

func (o Options) parseConfig() parse.Config {
	o = o.withDefaults()
	return parse.Config{Fields: o.Fields, Zone: o.Zone, Now: o.Now, GeneralOnly: o.GeneralOnly, NoteRoles: o.Explain}
}

// reset starts on a chunk of whole records that ends in a newline and is followed by chunkPadding readable bytes.
func (p *parser) reset(chunk []byte, firstLine int64) { p.lines.Reset(chunk, firstLine) }

// next returns the next record, or nil at the chunk's end.
func (p *parser) next() *Record {
	e, source := p.lines.Next()
	if e == nil {
		return nil
	}
	r := &p.record
	r.Time, r.Level, r.Text, r.Inherited, r.Line = e.Time, Level(e.Level), e.Text, false, e.Line
	r.Service, r.Class, r.Message, r.Trace, r.Raw, r.source = e.Service, e.Class, e.Message, e.Trace, e.Raw, source
	r.Instance, r.Node, r.Version, r.ServiceFromPath, r.InstanceFromPath = e.Instance, e.Node, e.Version, false, false
	r.Route, r.Status, r.Duration, r.StampedAtStart = e.Route, e.Status, e.Duration, e.AtStart
	if p.uses != nil {
		p.countUses(source)
	}
	return r
}

func (p *parser) countUses(source *parse.Parser) {
	for role, key := range source.Uses() {
		if use := [2]string{role, key}; len(p.uses) < maxRoleKeys || p.uses[use] > 0 {
			p.uses[use]++
		}
	}
}

// roles returns, in no order, which keys have had which roles so far.
func (p *parser) roles() []RoleUse {
	var all []RoleUse
	for use, records := range p.uses {
		all = append(all, RoleUse{Role: use[0], Key: use[1], Records: records})
	}
	return all
}

// Cutters look for places to cut chunks. Those do not depend on any option, but a second read must not find them the fast way.
var fastCutters, generalCutters = newCutters(false), newCutters(true)

func newCutters(generalOnly bool) *sync.Pool {
	return &sync.Pool{New: func() any { return parse.New(Options{GeneralOnly: generalOnly}.parseConfig()) }}
}

// lastRecordStart returns the offset of the last of lines that surely starts a record, or 0. The first of them starts one.
func lastRecordStart(lines []byte, generalOnly bool) int {
	cutters := fastCutters
	if generalOnly {
		cutters = generalCutters
	}
	p := cutters.Get().(*parse.Parser)
	defer cutters.Put(p)
	return p.LastStart(lines)
}
