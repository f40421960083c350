package digest

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/logtriage/logtriage/aggregate"
	"github.com/logtriage/logtriage/report/internal/phrase"
	"github.com/logtriage/logtriage/severity"
)

// A Part is one of the lists that a summary may cut short.
type Part int

// The parts.
const (
	Causes     Part = iota // each brings its signature with it
	Classes                // names and counts
	Firsts                 // each class's most severe signature
	Needed                 // see Digest.Needed
	Signatures             // by rank, whatever their class
	Details                // listed signatures that have more than the essentials
	Services
	Events
	Values   // of the --by key
	Changed  // signatures that differ from the baseline
	Gone     // signatures that only the baseline has
	Problems // inputs not read in full
	Notes
	Incident  // one, if there is any
	Steps     // of the first cause's chain, beside the one that shows the cause itself
	Chains    // later causes that have their whole chain and all their reasons
	Lines     // see Digest.Lines
	Notable   // see Digest.Notable
	News      // events that the incident's story does not tell
	Changes   // what was done to the system
	Instances // services that have their instances
	Zoom      // steps from the timeline's usual bucket width to the one asked for
	parts
)

// A Selection says how many entries of each part a summary holds.
type Selection [parts]int

// A Step lets a part grow, up to a number of entries.
type Step struct {
	Part Part
	UpTo int
}

// Every is a Step's limit when there is none.
const Every = math.MaxInt

// The steps that the formats share, for the lists that tell the story.
var (
	// Heads takes the first few entries of each.
	Heads = []Step{{Problems, 3}, {Notes, 8}, {Values, 10}, {Causes, Every}, {Zoom, Every}, {Events, 8}, {Changed, 5}, {Gone, 3}}
	// Tails takes the rest of them.
	Tails = []Step{{Problems, Every}, {Notes, Every}, {Changes, Every}, {Events, Every}, {Values, Every}, {Changed, Every}, {Gone, Every}}
)

// Told is Heads for a format that tells the incident by its chain, and so needs none of the events that repeat it.
func (d *Digest) Told() []Step {
	return []Step{
		{Problems, 3}, {Notes, 8}, {Changes, min(d.newChanges, 3)}, {Lines, 6}, {Values, 10}, {Causes, Every}, {Zoom, Every},
		{Changes, min(d.newChanges, 8)}, {News, 6}, {Changed, 5}, {Gone, 3},
	}
}

// ErrBudget means that not even a summary with every list empty fits.
var ErrBudget = errors.New("the budget is too small")

// No entry of any part takes fewer bytes, which bounds how many are worth trying.
const leastEntryBytes = 4

// Total returns how many entries a part has.
func (d *Digest) Total(p Part) int {
	values := 0
	if by := d.Period.By; by != nil {
		values = len(by.Values)
	}
	incidents, steps := 0, 0
	if d.Incident != nil {
		incidents, steps = 1, len(d.Causes[0].Chain)-1
	}
	return Selection{
		Incident: incidents, Steps: steps, Chains: max(0, len(d.Causes)-1), Lines: len(d.Lines), Notable: len(d.Notable),
		News: len(d.news), Changes: len(d.Changes), Instances: len(d.Services),
		Causes: len(d.Causes), Classes: len(d.Classes), Firsts: len(d.Classes), Needed: len(d.Needed),
		Signatures: len(d.Signatures), Details: len(d.Signatures), Services: len(d.Services),
		Events: len(d.Events), Values: values, Changed: len(d.Changed), Gone: len(d.Gone),
		Problems: len(d.Period.Stats.Problems),
		Notes:    len(d.Notes) + len(d.Zones) + len(d.Period.Coarsened), Zoom: max(0, len(d.widths)-1),
	}[p]
}

// Omitted returns how many entries of a part sel leaves out.
func (d *Digest) Omitted(sel Selection, p Part) int { return d.Total(p) - sel[p] }

// Everything selects all there is.
func (d *Digest) Everything() (sel Selection) {
	for p := range parts {
		sel[p] = d.Total(p)
	}
	return sel
}

// Take returns sel after steps, whatever their size.
func (d *Digest) Take(sel Selection, steps []Step) Selection {
	for _, step := range steps {
		sel[step.Part] = max(sel[step.Part], min(step.UpTo, d.Total(step.Part)))
	}
	return sel
}

// Grow takes steps in order, each as far as the limit in bytes allows.
// It measures a number of selections logarithmic in the limit.
func (d *Digest) Grow(sel Selection, steps []Step, limit int, size func(Selection) int) Selection {
	for _, step := range steps {
		fits := func(n int) bool {
			trial := sel
			trial[step.Part] = n
			return size(trial) <= limit
		}
		good, most := sel[step.Part], min(step.UpTo, d.Total(step.Part), limit/leastEntryBytes)
		switch {
		case most <= good:
		case fits(most):
			good = most
		case fits(good + 1):
			good = lastFit(good+1, most, fits)
		}
		sel[step.Part] = good
	}
	return sel
}

// lastFit bisects between a number that fits and one that does not.
func lastFit(good, bad int, fits func(int) bool) int {
	for bad-good > 1 {
		if mid := (good + bad) / 2; fits(mid) {
			good = mid
		} else {
			bad = mid
		}
	}
	return good
}

// FitsWhole reports whether sel fits. It is worth asking before Grow: saying what
// was left out takes room too, so a whole summary can be smaller than a cut one.
func (d *Digest) FitsWhole(sel Selection, limit int, size func(Selection) int) bool {
	return slices.Max(sel[:]) <= limit/leastEntryBytes && size(sel) <= limit
}

// Sizer returns a function that measures what write makes of a selection.
func Sizer(write func(*bufio.Writer, Selection)) func(Selection) int {
	var n byteCount
	out := bufio.NewWriter(&n)
	return func(sel Selection) int {
		n = 0
		write(out, sel)
		_ = out.Flush() // counting cannot fail
		return int(n)
	}
}

type byteCount int

func (n *byteCount) Write(p []byte) (int, error) {
	*n += byteCount(len(p))
	return len(p), nil
}

// Fit grows an empty selection within the requested budget.
func (d *Digest) Fit(steps []Step, size func(Selection) int) (Selection, error) {
	if whole := d.Take(Selection{}, steps); d.FitsWhole(whole, d.Budget, size) {
		return whole, nil
	}
	if least := size(Selection{}); least > d.Budget {
		return Selection{}, fmt.Errorf("%w: the barest summary takes %d bytes, and %d are allowed", ErrBudget, least, d.Budget)
	}
	return d.Grow(Selection{}, steps, d.Budget, size), nil
}

// Listed returns the signatures in sel by rank, and how many records the others hold.
func (d *Digest) Listed(sel Selection) (listed []*severity.Signature, omittedRecords int64) {
	var further []*severity.Signature
	add := func(s *severity.Signature) {
		if s != nil && d.rank[s] >= sel[Signatures] {
			further = append(further, s)
		}
	}
	for _, c := range d.Causes[:sel[Causes]] {
		add(c.Signature)
	}
	for _, c := range d.Classes[:sel[Firsts]] {
		add(c.First)
	}
	for _, s := range slices.Concat(d.Needed[:sel[Needed]], d.Notable[:sel[Notable]]) {
		add(s)
	}
	slices.SortFunc(further, func(a, b *severity.Signature) int { return cmp.Compare(d.rank[a], d.rank[b]) })
	listed = slices.Concat(d.Signatures[:sel[Signatures]], slices.Compact(further))
	omittedRecords = d.counted
	for _, s := range listed {
		omittedRecords -= s.Count
	}
	return listed, omittedRecords
}

// ListedEvents returns the events in sel, in time order.
func (d *Digest) ListedEvents(sel Selection) []severity.Event {
	events := make([]severity.Event, 0, sel[Events])
	for _, i := range slices.Compact(slices.Sorted(slices.Values(slices.Concat(d.events[:sel[Events]], d.news[:sel[News]])))) {
		events = append(events, d.Events[i])
	}
	return events
}

// ListedNotes returns the notes in sel: what a flood made less exact, and what limits the findings.
func (d *Digest) ListedNotes(sel Selection) (coarsened, notes []string) {
	n := min(sel[Notes], len(d.Period.Coarsened))
	return d.Period.Coarsened[:n], phrase.Notes(d.Findings)[:sel[Notes]-n]
}

// OtherValues adds up the records that have the --by key with a value not in sel.
func (d *Digest) OtherValues(sel Selection) aggregate.ValueCount {
	sum := d.Period.By.Rest
	for _, v := range d.Period.By.Values[sel[Values]:] {
		sum.Records += v.Records
		sum.Errors += v.Errors
	}
	return sum
}
