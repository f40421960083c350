package aggregate

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/logtriage/logtriage/aggregate/parallel"
	"github.com/logtriage/logtriage/ingest"
	"github.com/logtriage/logtriage/ingest/redact"
	"github.com/logtriage/logtriage/signature"
)

// Group reads out a tally and its baseline. Their leaves are grouped into
// families together, so one message has one signature in both periods.
//
// With a nil baseline, the records that Options.EarlierAsBaseline kept serve as
// one; before is nil if there are none. The tallies are not changed.
func Group(t, baseline *Tally) (now, before *Period) {
	var baselineLeaves []*leaf
	if baseline != nil {
		baselineLeaves = baseline.sortedLeaves()
	} else if t.earlier != nil {
		if baselineLeaves = t.earlier.sortedLeaves(); len(baselineLeaves) > 0 {
			baseline = t.earlier
		}
	}
	leaves := t.sortedLeaves()
	keys := make([]signature.Leaf, 0, len(leaves)+len(baselineLeaves))
	for _, l := range slices.Concat(leaves, baselineLeaves) {
		keys = append(keys, l.Leaf)
	}
	families := signature.Families(keys)

	now = readOut(t, newNames(t.sources), leaves, families[:len(leaves)])
	if baseline != nil {
		sources := baseline.sources
		if baseline == t.earlier {
			sources = t.sources
		}
		before = readOut(baseline, newNames(sources), baselineLeaves, families[len(leaves):])
	}
	return now, before
}

// A grouping is a Period under construction.
type grouping struct {
	*Period
	names *names
	// serviceCutoff is the highest hash of a service that no leaf counts among Other. Those above it are flooded.
	serviceCutoff uint64
	flooded       map[string]bool
	window        window
	streams       map[*cell]*Stream
	// unsampled are the streams whose samples are yet to be read out, each with its cells.
	unsampled []streamCells
}

type streamCells struct {
	*Stream
	cells []*cell
}

func readOut(t *Tally, n *names, leaves []*leaf, families []signature.Leaf) *Period {
	g := grouping{
		Period: &Period{Stats: t.stats, Filtered: t.filtered, tally: t, byLeaf: map[*leaf]*Signature{}},
		names:  n, serviceCutoff: lowestServiceCutoff(leaves), flooded: map[string]bool{}, streams: map[*cell]*Stream{},
	}
	g.count(t)

	members := map[signature.Leaf][]*leaf{}
	for i, l := range leaves {
		members[families[i]] = append(members[families[i]], l)
	}
	for family, leaves := range members {
		g.Signatures = append(g.Signatures, g.signature(family, leaves))
	}
	slices.SortFunc(g.Signatures, func(a, b *Signature) int {
		return cmp.Or(cmp.Compare(a.ID, b.ID), cmp.Compare(a.Template, b.Template))
	})
	var wg sync.WaitGroup
	wg.Go(func() { g.Traces, g.Failures = g.traces(t.traces), g.traces(t.failures) })
	wg.Go(func() {
		for _, redactions := range parallel.Map(g.unsampled, g.addSamples) {
			g.Redactions += redactions
		}
	})
	g.Services = g.services()
	g.addInstances(t.instances)
	wg.Wait()
	for _, s := range slices.SortedFunc(slices.Values(t.sources), compareSources) {
		g.Sources = append(g.Sources, Source{s.label, s.file, Name([]byte(n.byFile[s.file].Service)), s.records, s.first, s.last, s.zoneless, s.offset})
	}
	if t.by != nil {
		g.By = t.by.readOut()
	}
	g.Coarsened = g.coarsened(leaves)
	return g.Period
}

// count finds the window and the totals.
func (g *grouping) count(t *Tally) {
	var series []Series
	for c := range t.allCells {
		g.Records += c.count
		g.Text += c.text
		series = append(series, c.series)
	}
	all := Sum(series...)
	var timed bool
	if g.window, timed = findWindow(all); timed {
		g.From, g.To = time.Unix(g.window.from, 0).UTC(), time.Unix(g.window.to, 0).UTC()
	}
	g.Untimed = g.Records - all.total()
	g.OutOfWindow = all.total() - g.window.cut(all).total()
}

func lowestServiceCutoff(leaves []*leaf) uint64 {
	cutoff := uint64(math.MaxUint64)
	for _, l := range leaves {
		cutoff = min(cutoff, l.serviceCutoff())
	}
	return cutoff
}

func (g *grouping) signature(family signature.Leaf, leaves []*leaf) *Signature {
	sig := &Signature{ID: family.ID(), Level: family.Level, Class: family.Class, Template: family.Template}
	g.Redactions += int64(strings.Count(sig.Template, redact.Mark))
	cutoff := lowestServiceCutoff(leaves)
	byService := map[string][]*cell{}
	var all []*cell
	for _, l := range leaves {
		g.byLeaf[l] = sig
		for _, c := range l.sortedCells() {
			service := g.names.service(serviceWithin(c.service, cutoff))
			g.flooded[service] = g.flooded[service] || serviceWithin(c.service, g.serviceCutoff) == Other
			byService[service] = append(byService[service], c)
			all = append(all, c)
		}
	}
	for _, service := range slices.Sorted(maps.Keys(byService)) {
		stream := g.stream(sig, service, byService[service])
		sig.Streams = append(sig.Streams, stream)
		sig.Count += stream.Count
	}
	sig.Series = sumStreams(sig.Streams, ingest.Debug)
	sig.Evidence = earliestOf(all).place()
	return sig
}

func earliestOf(cells []*cell) stamp {
	return slices.MinFunc(cells, func(a, b *cell) int { return a.earliest.compare(b.earliest) }).earliest
}

func (g *grouping) stream(sig *Signature, service string, cells []*cell) *Stream {
	earliest := earliestOf(cells)
	s := &Stream{Signature: sig, Service: service, Evidence: earliest.place(), Earliest: g.timeInWindow(earliest)}
	series := make([]Series, len(cells))
	for i, c := range cells {
		g.streams[c] = s
		s.Count += c.count
		series[i] = g.window.cut(c.series)
	}
	s.Series, g.unsampled = Sum(series...), append(g.unsampled, streamCells{s, cells})
	if s.Earliest == ingest.NoTime && len(s.Series.Buckets) > 0 {
		s.Earliest = s.Series.Buckets[0].First * 1e9
	}
	return s
}

func (g *grouping) timeInWindow(at stamp) int64 {
	if at.time == ingest.NoTime || !g.window.holds(unixSecond(at.time)) {
		return ingest.NoTime
	}
	return at.time
}

// A weighedSample is a sample on its way out, light enough to sort.
type weighedSample struct {
	*sample
	time   int64
	weight float64
	order  int // breaks the tie among records of one line
}

// addSamples reads out a stream's samples, earliest first, and counts the secrets removed from them.
func (g *grouping) addSamples(s streamCells) (redactions int64) {
	var from []weighedSample
	for _, c := range s.cells {
		var copies int64
		for _, p := range c.samples {
			copies += p.copies
		}
		s.Sampled = s.Sampled || copies < c.count
		from = slices.Grow(from, len(c.samples))
		for _, p := range c.samples {
			weight := float64(c.count) / float64(copies) * float64(p.copies)
			from = append(from, weighedSample{p.sample, g.timeInWindow(p.at), weight, len(from)})
		}
	}
	slices.SortFunc(from, func(a, b weighedSample) int {
		if a.time != b.time {
			return cmp.Compare(a.time, b.time)
		}
		return cmp.Or(a.at.place().Compare(b.at.place()), a.order-b.order)
	})
	s.Samples = make([]Sample, len(from))
	for i, p := range from {
		s.Samples[i] = Sample{
			Place: p.at.place(), Details: p.details, Instance: g.names.instance(p.instance),
			Time: p.time, AtStart: p.atStart, Trace: string(p.trace), Weight: p.weight,
		}
		redactions += int64(strings.Count(p.details.Message, redact.Mark))
		for _, f := range p.details.Fields {
			redactions += int64(strings.Count(f.Value, redact.Mark))
		}
	}
	return redactions
}

// sumStreams adds the series of the streams at level and above.
func sumStreams(streams []*Stream, level ingest.Level) Series {
	var series []Series
	for _, s := range streams {
		if s.Signature.Level >= level {
			series = append(series, s.Series)
		}
	}
	return Sum(series...)
}

func (g *grouping) services() []*Service {
	byName := map[string]*Service{}
	for _, sig := range g.Signatures {
		for _, stream := range sig.Streams {
			name := stream.Service
			if g.flooded[name] {
				name = Other
			}
			if byName[name] == nil {
				byName[name] = &Service{Name: name}
			}
			s := byName[name]
			s.Streams = append(s.Streams, stream)
			s.Records += stream.Count
			if sig.Level >= ingest.Error {
				s.Errors += stream.Count
			}
		}
	}
	return parallel.Map(slices.Sorted(maps.Keys(byName)), func(name string) *Service {
		s := byName[name]
		s.Series, s.ErrorSeries = sumStreams(s.Streams, ingest.Debug), sumStreams(s.Streams, ingest.Error)
		return s
	})
}

// addInstances names the instances, joins those of one name, and gives them to their services.
func (g *grouping) addInstances(table instanceTable) {
	byName := map[writer]*instance{}
	for _, in := range table.All() {
		w := writer{g.names.service(in.service), g.names.instance(in.instance)}
		if byName[w] == nil {
			byName[w] = &instance{}
		}
		byName[w].merge(in, math.MaxInt)
	}
	for _, w := range slices.SortedFunc(maps.Keys(byName), func(a, b writer) int { return cmp.Compare(a.instance, b.instance) }) {
		i, found := slices.BinarySearchFunc(g.Services, w.service, func(s *Service, name string) int { return cmp.Compare(s.Name, name) })
		if !found {
			continue
		}
		in, s := byName[w], g.Services[i]
		out := &Instance{Name: w.instance, Node: in.node, Records: in.records, Errors: in.errors, Activity: in.activity}
		out.Activity.Slots = slices.DeleteFunc(out.Activity.Slots, func(s Slot) bool { return !g.window.holds(s.First) })
		slices.SortStableFunc(in.versions, func(a, b version) int { return a.first.compare(b.first) })
		for _, v := range in.versions {
			out.Versions = append(out.Versions, Version{v.name, g.timeInWindow(v.first), v.first.place()})
		}
		s.Instances = append(s.Instances, out)
		s.Activity.add(out.Activity, math.MaxInt)
	}
}

func (g *grouping) traces(sample traceSample) []Trace {
	traces := make([]Trace, 0, sample.Len())
	for _, t := range sample.All() {
		events := make([]Event, 0, len(t.events))
		for _, e := range t.events {
			if g.timeInWindow(e.at) != ingest.NoTime {
				events = append(events, Event{Place: e.at.place(), Time: e.at.time, Stream: g.streams[e.cell.current()], Duration: float64(e.millis)})
			}
		}
		if len(events) > 0 {
			traces = append(traces, Trace{ID: traceName(t.id), Events: events})
		}
	}
	return traces
}

// coarsened says in words what a flood did.
func (g *grouping) coarsened(leaves []*leaf) []string {
	var blurred, otherClasses, otherServices int64
	for _, l := range leaves {
		for _, c := range l.cells {
			if l.Class == Other {
				otherClasses += c.count
			} else if l.depth < templateDepth {
				blurred += c.count
			}
		}
	}
	if i := slices.IndexFunc(g.Services, func(s *Service) bool { return s.Name == Other }); i >= 0 {
		otherServices = g.Services[i].Records
	}
	var notes []string
	note := func(records int64, format string) {
		if records > 0 {
			notes = append(notes, fmt.Sprintf(format, records))
		}
	}
	note(blurred, "too many distinct templates: %d records are under coarsened ones, with "+wildcard+" where they differ")
	note(otherClasses, "too many distinct classes: %d records are counted under the class "+Other)
	note(otherServices, "too many distinct services or templates: %d records are counted under the service "+Other)
	if g.tally.instances.Full() {
		unlisted := g.Records
		for _, in := range g.tally.instances.All() {
			unlisted -= in.records
		}
		note(unlisted, "too many distinct instances: those of %d records are not listed")
	}
	if g.By != nil {
		note(g.By.Rest.Records, "too many distinct --by values: those of %d records are not listed, and the number of values is an estimate")
	}
	return notes
}
