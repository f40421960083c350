// Package change finds what changed in a system's logs. Each detector sets a
// part against whichever reference there is: a baseline, the earlier part of its
// own log, or its sibling instances. All emit one type, and none says what caused what.
package change

import (
	"math"
	"slices"

	"github.com/logtriage/logtriage/aggregate"
	"github.com/logtriage/logtriage/ingest"
	"github.com/logtriage/logtriage/severity/internal/focus"
	"github.com/logtriage/logtriage/severity/internal/lexicon"
	"github.com/logtriage/logtriage/severity/internal/onset"
	"github.com/logtriage/logtriage/severity/internal/topology"
	"github.com/logtriage/logtriage/severity/internal/traces"
)

// A Kind is a way in which a part can change.
type Kind string

// The kinds, with what Usual and Now measure.
const (
	Errors      Kind = "errors"      // one underlying error is new or more frequent; records a second
	Crash       Kind = "crash"       // a process died, or keeps restarting
	Silence     Kind = "silence"     // a part stopped logging; records a second
	Slow        Kind = "slow"        // requests take longer; milliseconds
	Surge       Kind = "surge"       // more requests come; requests a second
	Climb       Kind = "climb"       // a number in a routine message climbs; that number
	Action      Kind = "action"      // something was done to the system
	Path        Kind = "path"        // traces leave their usual steps; the share that do
	Remark      Kind = "remark"      // a line that a part at fault wrote only as things went wrong
	Unreachable Kind = "unreachable" // a part is blamed by its callers' errors alone
)

// A Change is something that one part did and its reference does not.
type Change struct {
	Kind     Kind
	Part     *topology.Part
	Instance string // if its siblings are not affected
	Version  string // if the part runs others too, or has just been given it
	Symptom  lexicon.Symptom
	Act      lexicon.Act
	Level    ingest.Level

	onset.Span
	// It began between Earliest and Latest, in Unix seconds, and likeliest at Began.
	Earliest, Began, Latest float64
	Standing                bool // it was under way when the part's log began
	Ongoing                 bool // it was under way when the part's log ended
	Unordered               bool // its log's zone is in doubt, so its times cannot be set against others
	Novel                   bool // the reference has nothing like it
	Baseline                bool // the reference includes a baseline
	Unheard                 bool // it is a silence in logs that are being followed, and no part that serves is left to tell of harm
	Routine                 bool // it is a steady error, a job that runs often, or a first start

	Evidence   float64 // a log-likelihood ratio, less what chance gives among so many tests
	Count      float64 // the records in it
	Expected   float64 // those that the reference explains
	Occasions  float64 // those beyond that, with the retries of one failure counted once
	Total      float64 // all requests of the subject meanwhile or, if it logs none, its records
	Usual, Now float64
	Gauge      string // the name of the number that climbs

	Series  aggregate.Series // of errors or crashes that the reference does not explain; else empty
	Streams []*aggregate.Stream
	Stream  *aggregate.Stream // of Example, or nil
	Example *aggregate.Sample // a record that shows it, or nil
	Place   ingest.Place
	Routes  []string      // masked; the most frequent first
	Focus   []focus.Focus // the surest first
	Targets []topology.Target
	Members []*Change // of a change to a whole node, or the errors that make a part Unreachable
	Marks   traces.Marks

	samples focus.Group // within the span
	others  focus.Group // of the same streams at other times
}

// Samples returns the sampled records within c, in time order.
func (c *Change) Samples() []*aggregate.Sample { return c.samples }

// Belief is the chance that c is no accident.
func (c *Change) Belief() float64 { return 1 / (1 + math.Exp(-c.Evidence)) }

// OutOfConnections reports whether c is a store's refusal of further clients, which one of them has mostly brought about.
func (c *Change) OutOfConnections() bool {
	return c.Symptom == lexicon.Refused && c.Example != nil && slices.ContainsFunc(lexicon.Words(c.Example.Message), func(w string) bool {
		return w == "connections" || w == "clients"
	})
}

// Accompanies reports whether c's records come in the very seconds of another's, which are too few for chance to do that.
func (c *Change) Accompanies(other *Change) bool {
	const mostBusy, leastShare = 0.6, 0.85
	b := other.Series.Buckets
	if other.Series.Width != 1 || len(c.samples) < LeastOccasions || float64(len(b)) > mostBusy*float64(other.Seconds()) {
		return false
	}
	step := 1 + len(c.samples)/mostRead
	spare := (1 - leastShare) * float64((len(c.samples)+step-1)/step)
	for i := 0; i < len(c.samples) && spare >= 0; i += step {
		second := c.samples[i].Time / 1e9
		if at := other.Series.Index(second); at == len(b) || b[at].First != second {
			spare--
		}
	}
	return spare >= 0
}

// during sets the span, and an onset at its start that is as unsure as its seconds are.
func (c *Change) during(span, coverage onset.Span) {
	c.Span, c.Standing, c.Ongoing = span, span.From <= coverage.From, span.To >= coverage.To
	c.Earliest, c.Began, c.Latest = float64(span.From), float64(span.From), float64(span.From)+1
}

// cite makes s the example.
func (c *Change) cite(s *aggregate.Sample) {
	c.Example, c.Place = s, s.Place
	for _, stream := range c.Streams {
		for i := range stream.Samples {
			if &stream.Samples[i] == s {
				c.Stream = stream
			}
		}
	}
}

func seconds(nanos int64) float64 { return float64(nanos) / 1e9 }
