// Package gen writes seeded, realistic logs whose right answers are known, for
// tests and benchmarks.
package gen

import (
	"cmp"
	"container/heap"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"
)

// Config says which log to write. The same Config gives the same bytes.
type Config struct {
	Seed uint64
	// Scenario is "plain" (the default: six steady hours, a fifth of the
	// records errors), "day" (24 such hours), "defining" (310,000 errors that bury a burst of 41),
	// "healthy", or one of Incidents.
	Scenario string
	// Records is exact, unless the incident alone needs more. Bytes, used if
	// Records is zero, is met within about 1%. With neither, the scenario
	// picks a size.
	Records, Bytes int64
	Interleaved    bool // four loggers with nested and optional keys, escapes and stack traces
	Meaningless    bool // every service, class and word is nonsense
}

// Truth is what a log holds.
type Truth struct {
	Records, Bytes int64
	Classes        map[string]int64 // records by error class
	Cause          *Cause           // nil if nothing went wrong
}

// A Cause is what started a generated incident.
type Cause struct {
	Service      string
	Phrase       string // words in its message; empty for silence and slowness
	Class        string // empty if it has none
	Field, Value string // where it is concentrated, if anywhere
	Onset        time.Time
}

// Is reports whether a service and a template, which is empty for a service as a whole, name the cause.
func (c *Cause) Is(service, template string) bool {
	return (c.Service == "" || c.Service == service) && strings.Contains(template, c.Phrase)
}

// Incidents returns the names of the scenarios in which something goes wrong,
// with names, times, sizes and background drawn from the seed.
func Incidents() []string {
	var names []string
	for _, s := range scenarios {
		if s.incident {
			names = append(names, s.name)
		}
	}
	return names
}

// Write writes a log in time order, one JSON object a line.
func Write(w io.Writer, c Config) (Truth, error) {
	name := cmp.Or(c.Scenario, "plain")
	i := slices.IndexFunc(scenarios, func(s scenario) bool { return s.name == name })
	if i < 0 {
		return Truth{}, fmt.Errorf("no scenario named %q: use plain, day, defining, healthy, %s",
			name, strings.Join(Incidents(), ", "))
	}
	if c.Records < 0 || c.Bytes < 0 {
		return Truth{}, fmt.Errorf("a size cannot be negative")
	}
	if c.Records == 0 && c.Bytes > 0 {
		c.Records = recordsIn(c)
	}
	world := newWorld(c)
	scenarios[i].stage(world)
	world.fit()
	return world.write(w)
}

// recordsIn measures a short log to find how many records make c.Bytes.
func recordsIn(c Config) int64 {
	const trialRecords = 20_000
	c.Records = trialRecords
	trial, _ := Write(io.Discard, c) // c is valid, and Discard does not fail
	return max(1, c.Bytes*trial.Records/trial.Bytes)
}

func (w *world) write(out io.Writer) (Truth, error) {
	const flushAt = 256 << 10
	truth := Truth{Classes: map[string]int64{}, Cause: w.cause}
	var due flowHeap
	for _, f := range w.flows {
		truth.Records += f.count
		if f.shape.class != "" && f.count > 0 && !f.panics {
			truth.Classes[f.shape.class] += f.count
		}
		if f.begin(w) {
			due = append(due, f)
		}
	}
	heap.Init(&due)
	enc := encoder{world: w}
	buf := make([]byte, 0, flushAt+4096)
	for len(due) > 0 {
		buf = enc.appendRecord(buf, due[0])
		if due[0].advance(w.rand) {
			heap.Fix(&due, 0)
		} else {
			heap.Pop(&due)
		}
		if len(buf) >= flushAt || len(due) == 0 {
			if _, err := out.Write(buf); err != nil {
				return Truth{}, err
			}
			truth.Bytes += int64(len(buf))
			buf = buf[:0]
		}
	}
	return truth, nil
}
