// Package aggregate turns records into a tally: exact counts by leaf, service
// and time, with samples of records and traces. Tallies merge associatively
// and commutatively, so the result depends on neither the number of workers
// nor how the input was split among snapshots.
package aggregate

import (
	"cmp"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/logtriage/logtriage/aggregate/internal/lowest"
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
	traces, failures  traceSample
	by                *breakdown // nil unless asked for

	stats    ingest.Stats
	filtered int64
	scans    []scanID // those that the tally holds

	earlier      *Tally // the records before Since, if asked for
	redacted     bool   // samples and values are; templates and names always
	hasSnapshots bool
	warnings     []string
}

func newTally(by string, redacts bool) *Tally {
	t := &Tally{
		problems: newTable(&problemBudget),
		routine:  newTable(&routineBudget),
		classes:  lowest.New[string](MaxClasses),
		traces:   newTraceSample(maxTraceEvents),
		failures: newTraceSample(maxFailureEvents),
		redacted: redacts,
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
	t.problems.fit()
	t.routine.fit()
}

// merge moves src into t and leaves src unusable. The result is the tally of
// the two inputs scanned together, whichever is t.
func (t *Tally) merge(src *Tally) {
	t.problems.match(src.problems)
	t.routine.match(src.routine)
	for c := range src.allCells {
		t.cell(c.leaf.Leaf, c.leaf.depth, c.service).absorb(c)
	}
	t.fit()
	t.traces.merge(src.traces)
	t.failures.merge(src.failures)
	if t.by != nil && src.by != nil {
		t.by.merge(src.by)
	}
	if t.earlier != nil && src.earlier != nil {
		t.earlier.merge(src.earlier)
	}
	t.filtered += src.filtered
	t.scans = append(t.scans, src.scans...)
	t.addStats(src.stats)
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

	s.MalformedAt = append(s.MalformedAt, add.MalformedAt...)
	slices.SortFunc(s.MalformedAt, ingest.Place.Compare)
	s.MalformedAt = s.MalformedAt[:min(len(s.MalformedAt), maxMalformedAt)]
	s.Problems = append(s.Problems, add.Problems...)
	slices.SortFunc(s.Problems, func(a, b ingest.Problem) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Message, b.Message))
	})
}
