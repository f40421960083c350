package verify

import (
	"fmt"
	"maps"
	"slices"

	"github.com/logtriage/logtriage/aggregate"
	"github.com/logtriage/logtriage/ingest"
	"github.com/logtriage/logtriage/ingest/redact"
)

// claims are the figures of a tally or a summary that a second read can check.
// Those that a summary does not state are nil.
type claims struct {
	records, lines, malformed, filtered *int64

	levels, classes         map[string]int64
	services, serviceErrors map[string]int64
	omittedServices         int
}

// Check compares a scan of the same input and options with the second read, and
// returns a reason for each figure on which they differ.
func (c *Counts) Check(p *aggregate.Period) (reasons []string) {
	claimed := claims{
		records: &p.Records, lines: &p.Stats.Lines, malformed: &p.Stats.Malformed, filtered: &p.Filtered,
		levels: map[string]int64{}, classes: map[string]int64{}, services: map[string]int64{}, serviceErrors: map[string]int64{},
	}
	for _, s := range p.Signatures {
		claimed.levels[s.Level.String()] += s.Count
		if s.Class != "" {
			claimed.classes[s.Class] += s.Count
		}
	}
	for _, s := range p.Services {
		claimed.services[s.Name], claimed.serviceErrors[s.Name] = s.Records, s.Errors
	}
	var f faults
	c.compare(&f, claimed)
	return f.reasons()
}

// faults collects reasons.
type faults struct{ falsehoods, omissions []string }

// add notes a false claim.
func (f *faults) add(format string, args ...any) {
	f.falsehoods = append(f.falsehoods, fmt.Sprintf(format, args...))
}

// omit notes something that a report lacks.
func (f *faults) omit(format string, args ...any) {
	f.omissions = append(f.omissions, fmt.Sprintf(format, args...))
}

// reasons returns the false claims first: they mislead, where an omission only fails to inform.
func (f *faults) reasons() []string { return distinct(slices.Concat(f.falsehoods, f.omissions)) }

func (f *faults) wrongCount(what string, claimed *int64, counted int64) {
	if claimed != nil && *claimed != counted {
		f.add("wrong count for %s: the logs have %d, not %d", what, counted, *claimed)
	}
}

func (c *Counts) compare(f *faults, claimed claims) {
	for _, name := range byCount(c.classes.counts) {
		if n, ok := claimed.classes[name]; ok {
			f.wrongCount("class "+name, &n, c.classes.counts[name])
		} else {
			f.omit("missing class %s: the logs have %d", name, c.classes.counts[name])
		}
	}
	for _, name := range byCount(claimed.classes) {
		if _, ok := c.classes.counts[name]; !ok {
			f.add("invented class %s: the logs have 0, not %d", safe(name), claimed.classes[name])
		}
	}
	f.wrongCount("records", claimed.records, c.records)
	f.wrongCount("lines", claimed.lines, c.stats.Lines)
	f.wrongCount("malformed lines", claimed.malformed, c.stats.Malformed)
	f.wrongCount("filtered records", claimed.filtered, c.filtered)
	c.compareLevels(f, claimed.levels)
	c.compareServices(f, claimed)
}

func (c *Counts) compareLevels(f *faults, claimed map[string]int64) {
	if claimed == nil {
		return
	}
	counted := map[string]int64{}
	for level, n := range c.levels {
		counted[ingest.Level(level).String()] = n
	}
	all := maps.Clone(claimed)
	maps.Copy(all, counted)
	for _, level := range slices.Sorted(maps.Keys(all)) {
		f.wrongCount("level "+safe(level), new(claimed[level]), counted[level])
	}
}

func (c *Counts) compareServices(f *faults, claimed claims) {
	if claimed.services == nil {
		return
	}
	counted := c.services.counts
	// In a flood a tally moves a part of a service's records to Other, so that
	// its figure for a service is only a lower bound.
	_, coarse := claimed.services[aggregate.Other]
	coarse = coarse || c.services.flooded()
	for _, name := range byCount(claimed.services) {
		n, exists := counted[name]
		switch records := claimed.services[name]; {
		case coarse && (!exists || name == aggregate.Other || records <= n):
		case !exists:
			f.add("invented service %s: the logs have 0 records, not %d", serviceName(name), records)
		default:
			f.wrongCount("service "+serviceName(name), &records, n)
			f.wrongCount("errors of service "+serviceName(name), new(claimed.serviceErrors[name]), c.serviceErrors.counts[name])
		}
	}
	missing := slices.DeleteFunc(byCount(counted), func(name string) bool {
		_, listed := claimed.services[name]
		return listed
	})
	if coarse || len(missing) <= claimed.omittedServices {
		return
	}
	for _, name := range missing[:len(missing)-max(0, claimed.omittedServices)] {
		f.omit("missing service %s: the logs have %d records", serviceName(name), counted[name])
	}
}

func serviceName(name string) string {
	if name == "" {
		return "(unnamed)"
	}
	return safe(name)
}

// maxQuoted is enough of a name or template to know it by.
const maxQuoted = 200

// safe makes text from a report fit for one line of a verdict.
func safe(text string) string {
	text, _ = redact.Text(redact.Printable(text))
	return redact.Clip(text, maxQuoted)
}
