package aggregate

import (
	"slices"

	"github.com/logtriage/logtriage/aggregate/internal/lowest"
	"github.com/logtriage/logtriage/ingest"
)

// Epochs is how many epochs share the memory of one tally.
const Epochs = 4

// An Epoch counts a stretch of a log that is being watched. It stays open for records that come late.
type Epoch struct{ worker *worker }

// NewEpoch returns an empty Epoch. It applies no filter, and leaves out Options.By.
func NewEpoch(opts Options) *Epoch {
	opts.By = ""
	w := newWorker(&opts, nil, nil)
	for _, tab := range w.now.tally.tables() {
		share := *tab.budget
		share.total = detail{share.total.buckets / Epochs, share.total.samples / Epochs}
		tab.budget = &share
	}
	w.now.tally.traces.Set, w.now.tally.failures.Set = lowest.New[trace](maxTraces/Epochs), lowest.New[trace](maxTraces/Epochs)
	return &Epoch{w}
}

// Add counts r, or only that it did not pass the filter.
func (e *Epoch) Add(r *ingest.Record, kept bool) {
	if from := e.worker.feedOf(r); kept {
		e.worker.now.add(r, from)
	} else {
		e.worker.now.tally.filtered++
	}
}

// tally returns the epoch's tally, with every record that was added counted.
func (e *Epoch) tally() *Tally {
	e.worker.flush()
	return e.worker.now.tally
}

// Absorb adds other, which must not be used again, to e.
func (e *Epoch) Absorb(other *Epoch) {
	t := e.tally()
	t.merge(other.tally())
	t.joinSources()
	e.worker.feed = nil
	clear(e.worker.feeds) // their sources have been replaced
}

// Window returns the tally of one or more epochs. If since is not NoTime, it
// leaves out what came before that Unix second, to the nearest bucket.
//
// It shares samples with the epochs, so it is valid until the next Add. A Period read out of it stays valid.
func Window(epochs []*Epoch, since int64, stats ingest.Stats) *Tally {
	parts := make([]*Tally, len(epochs))
	for i, e := range epochs {
		part := *e.tally()
		if since != ingest.NoTime && slices.ContainsFunc(part.sources, func(s *source) bool { return unixSecond(s.first) < since }) {
			part = *part.since(since)
		}
		// An epoch's limit on buckets is for its own length. That on samples must hold for all, or the sample would lean.
		problems, routine := *part.problems, *part.routine
		problems.detail.buckets, routine.detail.buckets = problemBudget.finest.buckets, routineBudget.finest.buckets
		part.problems, part.routine = &problems, &routine
		parts[i] = &part
	}
	t := Merge(parts...)
	t.settle([]*sampleReader{epochs[0].worker.now.reader})
	stats.Files = int64(len(t.sources))
	t.addStats(stats)
	return t
}

// since returns what t holds from a second on.
func (t *Tally) since(second int64) *Tally {
	out := newTally("", t.redacted)
	out.problems.match(t.problems)
	out.routine.match(t.routine)
	into := map[*cell]*cell{}
	for c := range t.allCells {
		if part := c.since(second); part.count > 0 {
			into[c] = out.cell(c.leaf.Leaf, c.leaf.depth, c.service)
			into[c].absorb(&part)
		}
	}
	for _, in := range t.instances.All() {
		part := *in
		part.activity.Slots = slices.DeleteFunc(slices.Clone(in.activity.Slots), func(s Slot) bool { return s.First < second })
		total := part.activity.Total()
		if part.records, part.errors = total.Count, total.Errors; total.Count > 0 {
			out.instances.merge(&part)
		}
	}
	for to, from := range map[traceSample]traceSample{out.traces: t.traces, out.failures: t.failures} {
		for hash, trace := range from.All() {
			for _, e := range trace.events {
				if e.cell = into[e.cell.current()]; e.cell != nil && unixSecond(e.at.time) >= second {
					to.add(hash, trace.id, e)
				}
			}
		}
	}
	out.sources = t.sources
	return out
}

// since returns a copy of c without its records before a second. If no sample is that late, an earlier one stands for the rest.
func (c *cell) since(second int64) cell {
	part := *c
	part.settle()
	part.series.Buckets = slices.DeleteFunc(slices.Clone(part.series.Buckets), func(b Bucket) bool { return b.First < second })
	part.count = part.series.total()
	part.text = min(part.text, part.count)
	if part.count == c.count || len(c.samples) == 0 {
		return part
	}
	if part.samples = slices.DeleteFunc(slices.Clone(c.samples), func(p pick) bool { return unixSecond(p.at.time) < second }); len(part.samples) == 0 {
		part.samples = c.samples[:1]
	}
	part.earliest = slices.MinFunc(part.samples, func(a, b pick) int { return a.at.compare(b.at) }).at
	return part
}
