// Package severity turns a tally into findings: what changed and when, how much
// each signature matters, and what is likely to have started it.
//
// Volume is not severity. What counts is change, order and focus, and every
// claim comes with reasons that quote their numbers. Where the log shows no
// change there is no cause.
package severity

import (
	"time"

	"github.com/logtriage/logtriage/aggregate"
	"github.com/logtriage/logtriage/ingest"
)

// Findings is what a tally shows. Its strings are printable, but reasons and
// details quote names and values from the log: they are untrusted text.
type Findings struct {
	Period   *aggregate.Period
	Baseline *aggregate.Period // nil if there was none

	Signatures []*Signature           // every one: the causes' first, then the most severe
	Services   []*Service             // every one, most notable first
	Gone       []*aggregate.Signature // expected from the baseline and absent, most frequent first

	Causes []Cause  // at most five, likeliest first; none when nothing changed
	Events []Event  // the changes that matter, in time order
	Notes  []string // what limits these findings, such as a lack of timestamps
}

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
	Why           []string     // how it changed, if it did
	Baseline      *Comparison  // nil without a baseline

	changed    bool // it differs from its own past or the baseline
	failsFirst bool // it is the first error of most traces in which it and another service fail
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

// A Cause is a hypothesis about what started the trouble.
type Cause struct {
	Signature  *Signature // nil if the sign is a service's silence, slowness or traces
	Service    string
	Confidence Confidence
	Severity   Severity     // its signature's; without one, high, or medium if the confidence is low
	Why        []string     // never empty; without a Signature, the first says what happened
	Evidence   ingest.Place // a record that shows it
	Trace      string       // an example, or ""
	Onset      time.Time    // zero if it is not known
	Ongoing    bool
	Focus      *Focus
}

// An Event is a change at a point in time.
type Event struct {
	Time      time.Time
	Change    string     // "appeared", "rose", "fell", "stopped", "silent" or "resumed"
	Signature *Signature // nil if the change is in a service as a whole
	Service   string
	Detail    string // the change in words, with its numbers
}
