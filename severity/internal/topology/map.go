// Package topology draws the map of a system from its logs: its parts, the time
// that each part's log covers, and who calls whom.
package topology

import (
	"slices"
	"time"

	"github.com/logtriage/logtriage/aggregate"
	"github.com/logtriage/logtriage/aggregate/parallel"
	"github.com/logtriage/logtriage/ingest"
	"github.com/logtriage/logtriage/severity/internal/lexicon"
	"github.com/logtriage/logtriage/severity/internal/onset"
)

// mostParts bounds the work on a flood of services. Those with fewest records are left off the map.
const mostParts = 500

// A Part is a service. It may have no log, and be known only from its callers' errors.
type Part struct {
	Name     string
	Log      *aggregate.Service // nil if it has none
	Role     lexicon.Role
	Coverage onset.Span // when a lack of records means that nothing happened
	Unnamed  bool       // only its address is known, so it may be a part that has a log

	program      *lexicon.Program
	key          string              // its name as messages would mention it
	millis       float64             // its median duration; 0 if it logs none
	ips          map[string]string   // the instance at each address
	ports        map[string][]string // the instances that announced each port
	calls        []*Part
	called       bool // some part is seen to call it
	logsRequests bool
	reaches      map[*Part]bool // through any number of calls; filled on first use
}

// A Map is the parts of a system.
type Map struct {
	Parts []*Part    // those with a log come first
	Span  onset.Span // what most logs cover, without stray lines; empty if no record has a time
	Zones []ZoneDoubt
	// Followed says that the end of a log is no end of what is known of it.
	Followed bool

	byName    map[string]*Part
	byKey     map[string][]*Part
	addresses map[string][]Target // those that some error tied to a part
	readings  map[*aggregate.Stream]*Reading
}

// New draws the map of p, whose logs are known to be whole up to until, unless that is zero.
func New(p *aggregate.Period, until time.Time) *Map {
	m := &Map{
		byName: map[string]*Part{}, byKey: map[string][]*Part{}, addresses: map[string][]Target{},
		readings: map[*aggregate.Stream]*Reading{}, Zones: doubtZones(p.Sources),
	}
	services := slices.Clone(p.Services)
	if len(services) > mostParts {
		slices.SortStableFunc(services, func(a, b *aggregate.Service) int { return int(b.Errors - a.Errors + (b.Records-a.Records)/100) })
		services = services[:mostParts]
	}
	var streams []*aggregate.Stream
	for _, s := range services {
		streams = append(streams, s.Streams...)
	}
	for i, r := range parallel.Map(streams, func(s *aggregate.Stream) *Reading { return Read(s, s.Samples) }) {
		m.readings[streams[i]] = r
	}
	for _, s := range services {
		m.add(m.describe(s))
	}
	if p := m.byName[""]; p != nil && len(m.Parts) > 2 && p.Log.Records < busyRecords {
		p.Role = lexicon.Supervisor // a few lines beside those of named programs are from whatever runs them
	}
	m.indexNames()
	m.cover(p)
	for _, s := range p.Sources { // an empty log still shows that its program is there
		if program := lexicon.ProgramNamed(s.Service); s.Records == 0 && program != nil && program.Role == lexicon.Store {
			m.Unlogged(s.Service, program)
		}
	}
	if m.Followed = !until.IsZero(); m.Followed && m.Span.Seconds() > 0 {
		m.Span.To = max(m.Span.To, until.Unix())
		for _, part := range m.Parts {
			part.Coverage.To = m.Span.To
		}
	}
	m.followTraces(p.Traces)
	m.pairHosts()
	m.matchUpstreams()
	m.followPeers()
	return m
}

// Part returns the part of that name, or nil.
func (m *Map) Part(name string) *Part { return m.byName[name] }

// Logged returns the parts that have a log.
func (m *Map) Logged() []*Part {
	if i := slices.IndexFunc(m.Parts, func(p *Part) bool { return p.Log == nil }); i >= 0 {
		return m.Parts[:i]
	}
	return m.Parts
}

// Unlogged returns the part of that name, which it adds if the map lacks it.
func (m *Map) Unlogged(name string, program *lexicon.Program) *Part {
	if p := m.byName[name]; p != nil {
		return p
	}
	return m.add(&Part{Name: name, program: program, Coverage: m.Span})
}

func (m *Map) add(p *Part) *Part {
	if p.Role = lexicon.App; p.program != nil {
		p.Role = p.program.Role
	}
	m.Parts, m.byName[p.Name] = append(m.Parts, p), p
	return p
}

// describe reads what a service's own log says of it.
func (m *Map) describe(s *aggregate.Service) *Part {
	p := &Part{Name: s.Name, Log: s, ips: map[string]string{}, ports: map[string][]string{}}
	all := s.Activity.Total()
	p.millis, p.logsRequests = all.Durations.Quantile(0.5), all.Requests > 0
	named := lexicon.ProgramNamed(s.Name)
	for _, stream := range s.Streams {
		r := m.readings[stream]
		p.noteAddresses(stream.Samples)
		if logs := lexicon.ProgramThatLogs(r.Words); logs != nil && p.program == nil && (logs.Role == lexicon.Proxy || stream.Signature.Level < ingest.Error) {
			p.program = logs
		}
		if stream.Count <= mostAnnouncements && (r.Act == lexicon.Started || slices.Contains(r.Words, "port") && r.Symptom == lexicon.None) {
			p.noteAnnouncements(stream.Samples)
		}
	}
	// A program that serves HTTP is no store or worker for having one in its name, as a "cache-api" has.
	if named != nil && (p.program == nil || named.Name != "") && (named.Role != lexicon.Store && !named.Is(lexicon.Worker) || named.Name != "" || all.Requests == 0) {
		p.program = named
	}
	return p
}

// Reading returns what a stream's samples say.
func (m *Map) Reading(s *aggregate.Stream) *Reading { return m.readings[s] }

// UnseenAt reports whether p is an app whose log begins well after a time, as when only its last run was kept.
func (p *Part) UnseenAt(second int64) bool {
	if p.Log == nil || p.Role != lexicon.App || len(p.Log.Series.Buckets) == 0 || 2*p.Log.Errors > p.Log.Records {
		return false
	}
	b := p.Log.Series.Buckets
	return b[0].First-second > max(straySeconds/2, strayGaps*(b[len(b)-1].Last-b[0].First)/p.Log.Records)
}

// Pools reports whether p only passes its clients on to a store.
func (p *Part) Pools() bool { return p.program.Is(lexicon.Pooler) }

// Serves reports whether p answers requests, so that somebody would complain if it died.
func (p *Part) Serves() bool {
	return p.Role != lexicon.App || p.Log == nil || p.called || len(p.ports) > 0 || p.logsRequests
}
