// Package severity turns a tally into findings: whether there is an incident,
// what is likely to have caused it, and how much each signature matters.
//
// It draws a map of the system, finds what changed, takes the changes that did
// harm for the incident, and ranks the parts by the harm that they explain.
// Findings are values; package report puts them into words.
package severity

import (
	"time"

	"github.com/logtriage/logtriage/aggregate"
	"github.com/logtriage/logtriage/severity/internal/onset"
	"github.com/logtriage/logtriage/severity/internal/topology"
)

// Findings is what a tally shows. Its strings come from the log, and are untrusted text.
type Findings struct {
	Period   *aggregate.Period
	Baseline *aggregate.Period // nil if there was none

	Incident *Incident // the worst; nil if nothing was harmed
	Causes   []Cause   // at most five, likeliest first; none without an incident
	Changes  []*Change // what was done to the system, in time order
	Events   []Event   // where errors and silences began and ended, in time order
	Map      []Part    // those with a log, and those that errors name

	Signatures []*Signature           // every one: the causes' first, then the most severe
	Services   []*Service             // every one, most notable first
	Gone       []*aggregate.Signature // expected from the baseline and absent, most frequent first

	Zones []ZoneDoubt // logs that seem to be in another zone, and are not ordered against the rest
	Notes []Note      // what else limits these findings
}

// A Part is a service on the system's map.
type Part struct {
	Name   string
	Role   string   // "proxy", "app", "store" or "supervisor"
	Logged bool     // if not, it is known only from its callers' errors
	Calls  []string // the parts that it is seen to call
}

// A Note is something that limits the findings.
type Note string

// The notes.
const (
	NoTimes       Note = "no times"
	ShortWindow   Note = "short window"
	FewRecords    Note = "few records"
	EmptyBaseline Note = "empty baseline"
	ThinBaseline  Note = "thin baseline"
)

// A ZoneDoubt names logs whose times line up with the others' only in another zone.
type ZoneDoubt = topology.ZoneDoubt

// An Episode is a span in which a count ran above its usual rate.
type Episode = onset.Episode

// A Signature is the findings about one signature.
type Signature struct {
	*aggregate.Signature
	Severity      Severity
	Trend         Trend
	PerMinute     float64      // over the whole window; 0 without timestamps
	PeakPerMinute float64      // in its busiest minute
	Ongoing       bool         // it had not ended when the window did
	Focus         *Focus       // nil if it is not concentrated on any value
	Duration      *Percentiles // nil if its records carry none
	Episode       *Episode     // its main change within the window, if it had one
	Bursts        int          // how many it has, if it comes in bursts all through the window
	Every         int64        // the seconds between those, if they keep a schedule
	Baseline      *Comparison  // nil without a baseline

	changed bool // it differs from its own past or the baseline
}

// A Service is the findings about one service.
type Service struct {
	*aggregate.Service
	ErrorsPerMinute float64
	Trend           Trend        // of its errors or, if it has none, of its records
	Duration        *Percentiles // nil if its records carry none
}

// A Focus is a field value on which records are concentrated.
type Focus struct {
	Field, Value string
	Share        float64 // of these records (for a rise, of the excess), 0 to 1
	OtherShare   float64 // of the other records that have the field
	Estimated    bool    // Share comes from a sample
}

// Percentiles describes durations, in milliseconds.
type Percentiles struct {
	P50, P99  float64
	Estimated bool // they come from a sample
}

// A Comparison sets a signature against the baseline.
type Comparison struct {
	Count     int64   // in the baseline
	PerMinute float64 // in the baseline
	Ratio     float64 // now to then, allowing for length and volume; 0 if Count is
	Change    string  // "new", "more", "less" or "same"
}

// An Event is a change at a point in time.
type Event struct {
	Time      time.Time
	Change    string     // "appeared", "rose", "fell", "stopped", "silent" or "resumed"
	Signature *Signature // nil if the change is in a service as a whole
	Service   string
	Of        *Change // the change that begins or ends here
}
