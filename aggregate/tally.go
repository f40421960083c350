// Package aggregate turns records into a tally: exact counts by leaf, service
// and time, with samples of records and traces. Tallies merge associatively
// and commutatively, so the result depends on neither the number of workers
// nor how the input was split among snapshots.
package aggregate

import (
	"cmp"
	"maps"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/logtriage/logtriage/aggregate/internal/lowest"
	"github.com/logtriage/logtriage/aggregate/parallel"
	"github.com/logtriage/logtriage/ingest"
	"github.com/logtriage/logtriage/signature"
)

// maxMalformedAt is how many malformed lines a tally can point to.
const maxMalformedAt = 5

// A Tally is all that is kept of a scan. Its size follows the number of
// signatures, not the size of the input. Group reads it out.
type Tally struct {
	problems, routine *table // warn and above; the rest
	classes           *lowest.Set[string]
	instances         instanceTable
	traces, failures  traceSample
	by                *breakdown // nil unless asked for

	stats    ingest.Stats
	filtered int64
	sources  []*source

	earlier      *Tally // the records before Since, if asked for
	redacted     bool   // samples and values are; templates and names always
	hasSnapshots bool
	warnings     []string
}

func newTally(by string, redacts bool) *Tally {
	t := &Tally{
		problems:  newTable(&problemBudget),
		routine:   newTable(&routineBudget),
		classes:   lowest.New[string](MaxClasses),
		instances: instanceTable{lowest.New[instance](maxInstances)},
		traces:    newTraceSample(maxTraceEvents),
		failures:  newTraceSample(maxFailureEvents),
		redacted:  redacts,
	}
	if by != "" {
		t.by = newBreakdown(by, redacts)
	}
	return t
}

// Stats says what was read, for the scans inside snapshots too.
func (t *Tally) Stats() ingest.Stats { return t.stats }

// Warnings returns what the user should know of the scan, such as a snapshot
// that was saved with a filter.
func (t *Tally) Warnings() []string { return t.warnings }

// HasSnapshots reports whether any input was a snapshot, whose raw records
// cannot be read again.
func (t *Tally) HasSnapshots() bool { return t.hasSnapshots }

func (t *Tally) tables() []*table { return []*table{t.problems, t.routine} }

func (t *Tally) tableFor(level ingest.Level) *table {
	if level >= ingest.Warn {
		return t.problems
	}
	return t.routine
}

// cell returns the cell that counts key's records from service.
func (t *Tally) cell(key signature.Leaf, depth int, service string) *cell {
	if !t.keepsClass(key.Class) {
		key.Class = Other
	}
	return t.tableFor(key.Level).cell(key, depth, service)
}

// keepsClass reports whether class is counted under its own name, and makes room if so.
func (t *Tally) keepsClass(class string) bool {
	if class == "" || class == Other {
		return true
	}
	full := t.classes.Full()
	name, isNew := t.classes.Entry(xxh3.HashString(class))
	if name != nil && !isNew {
		return true
	}
	if full {
		// Dropping classes frees cells, so how many there would have been can
		// no longer be told. The tightest limits are right for any number.
		for _, tab := range t.tables() {
			tab.startFlood()
			tab.flood.tighten(tightest)
			if isNew {
				tab.flood.dropClass(*name)
			}
		}
	}
	if isNew {
		*name = class
	}
	return isNew
}

// find returns the leaf that counted key, or nil.
func (t *Tally) find(key signature.Leaf) *leaf {
	tab := t.tableFor(key.Level)
	if l := tab.find(key); l != nil {
		return l
	}
	key.Class = Other
	return tab.find(key)
}

// sortedLeaves returns every leaf, in an order that depends only on their names.
func (t *Tally) sortedLeaves() []*leaf {
	leaves := slices.AppendSeq(slices.Collect(t.problems.allLeaves()), t.routine.allLeaves())
	slices.SortFunc(leaves, compareLeaves)
	return leaves
}

func (t *Tally) allCells(yield func(*cell) bool) {
	for _, tab := range t.tables() {
		for c := range tab.allCells {
			if !yield(c) {
				return
			}
		}
	}
}

func (t *Tally) fit() {
	for _, tab := range t.tables() {
		if tab.fit(); tab.flood != nil && t.classes.Len() > manyClasses {
			tab.setDetail(amongManyClasses)
		}
	}
}

// Merge returns the tally of all that tallies hold, as if it had been scanned at
// once. There must be at least one. They are not changed, and may be merged again.
func Merge(tallies ...*Tally) *Tally {
	sum := newTally("", tallies[0].redacted)
	if by := tallies[0].by; by != nil {
		sum.by = newBreakdown(by.path, by.redacts)
	}
	for _, t := range tallies {
		sum.merge(t)
	}
	sum.joinSources()
	return sum
}

// merge adds src to t. The result is the tally of the two inputs scanned together, whichever is t.
func (t *Tally) merge(src *Tally) {
	t.problems.match(src.problems)
	t.routine.match(src.routine)
	into := map[*cell]*cell{}
	for c := range src.allCells {
		into[c] = t.cell(c.leaf.Leaf, c.leaf.depth, c.service)
	}
	parts := map[*cell][]*cell{}
	for c, sum := range into {
		parts[sum.current()] = append(parts[sum.current()], c)
	}
	sums := slices.Collect(maps.Keys(parts))
	parallel.Each(len(sums), func(i int) {
		for _, c := range parts[sums[i]] {
			sums[i].absorb(new(*c))
		}
	})
	t.fit()
	for _, in := range src.instances.All() {
		t.instances.merge(in)
	}
	t.traces.merge(src.traces, into)
	t.failures.merge(src.failures, into)
	if t.by != nil && src.by != nil {
		t.by.merge(src.by)
	}
	if t.earlier != nil && src.earlier != nil {
		t.earlier.merge(src.earlier)
	}
	t.filtered += src.filtered
	t.sources = append(t.sources, src.sources...)
	t.addStats(src.stats)
}

// joinSources makes one source of the parts of a log that were counted apart.
func (t *Tally) joinSources() {
	byFile := map[logFile]*source{}
	parts := t.sources
	t.sources = nil
	for _, part := range parts {
		if s := byFile[part.logFile]; s != nil {
			s.join(part)
		} else {
			s := *part
			byFile[s.logFile], t.sources = &s, append(t.sources, &s)
		}
	}
}

func (t *Tally) addStats(add ingest.Stats) {
	s := &t.stats
	s.Files += add.Files
	s.Bytes += add.Bytes
	s.Lines += add.Lines
	s.Blank += add.Blank
	s.Malformed += add.Malformed
	s.FastPath += add.FastPath
	s.Interrupted = s.Interrupted || add.Interrupted
	s.Roles = append(s.Roles, add.Roles...)
	s.Copies = append(s.Copies, add.Copies...)
	s.Misread = append(s.Misread, add.Misread...)

	s.MalformedAt = append(s.MalformedAt, add.MalformedAt...)
	slices.SortFunc(s.MalformedAt, ingest.Place.Compare)
	s.MalformedAt = s.MalformedAt[:min(len(s.MalformedAt), maxMalformedAt)]
	s.Problems = append(s.Problems, add.Problems...)
	slices.SortFunc(s.Problems, func(a, b ingest.Problem) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Message, b.Message))
	})
}
