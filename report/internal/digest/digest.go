// Package digest arranges findings for a summary in any format: the totals
// that every format shows, and the choice of what to leave out when not
// everything fits.
package digest

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/logtriage/logtriage/aggregate"
	"github.com/logtriage/logtriage/ingest"
	"github.com/logtriage/logtriage/severity"
)

// A Request is what the reader of a summary asked for, and how the scan was run.
type Request struct {
	Budget    int           // hard limit in bytes; 0 for the format's default
	All       bool          // leave nothing out
	Bucket    time.Duration // of the timeline; 0 picks one
	Verified  *bool         // nil if the second read did not run
	Rechecked float64       // the share on which it agreed, if it read only a part
	Inputs    []string      // as given on the command line
	Flags     []Flag        // the filters and overrides in force
}

// A Flag is a command-line flag with the values it was given.
type Flag struct {
	Name       string
	Values     []string
	Repeatable bool
	ScanOnly   bool // show does not take it
}

// A Digest is findings with their totals. Every list is most important first.
type Digest struct {
	*severity.Findings
	Request

	Classes []Class
	Changed []*severity.Signature // those that differ from the baseline
	Levels  [ingest.Fatal + 1]int64
	Errors  aggregate.Series // of all records at level error or fatal

	// Needed are signatures that a format must list beside the classes' first ones.
	Needed []*severity.Signature

	// Lines are the incident's other distinct lines, beside its first cause's chain.
	Lines []Line
	// Notable are the signatures that are neither the incident's nor routine.
	Notable []*severity.Signature

	told       map[*severity.Signature]bool // see OfIncident
	news       []int                        // those of events that the incident's story does not tell
	changes    []*severity.Change           // most important first
	newChanges int                          // how many of those are neither repeats nor first starts
	counted    int64                        // the sum of the signatures' counts
	rank       map[*severity.Signature]int
	events     []int    // indexes into Events, most important first
	widths     []int64  // that the timeline can have, from the usual to the one asked for
	ids        []string // sorted
}

// A Class is the signatures that share an error class, at any level.
type Class struct {
	Name       string
	Count      int64
	PerMinute  float64
	Signatures int
	First      *severity.Signature // the most severe
}

// New digests f, which it shares and does not change.
func New(f *severity.Findings, r Request) *Digest {
	d := &Digest{Findings: f, Request: r, rank: make(map[*severity.Signature]int, len(f.Signatures))}
	classAt := map[string]int{}
	for i, s := range f.Signatures {
		d.rank[s] = i
		d.ids = append(d.ids, s.ID)
		d.counted += s.Count
		d.Levels[s.Level] += s.Count
		if s.Baseline != nil && s.Baseline.Change != "same" {
			d.Changed = append(d.Changed, s)
		}
		if s.Class == "" {
			continue
		}
		at, seen := classAt[s.Class]
		if !seen {
			at = len(d.Classes)
			classAt[s.Class] = at
			d.Classes = append(d.Classes, Class{Name: s.Class, First: s})
		}
		d.Classes[at].Count += s.Count
		d.Classes[at].PerMinute += s.PerMinute
		d.Classes[at].Signatures++
	}
	slices.Sort(d.ids)
	d.rankEvents()
	d.arrange()
	d.planTimeline()
	return d
}

// rankEvents orders events as their signatures are; a service's own events follow the causes'.
func (d *Digest) rankEvents() {
	rank := func(i int) int {
		if s := d.Events[i].Signature; s != nil {
			return d.rank[s]
		}
		return max(0, len(d.Causes)-1)
	}
	for i := range d.Events {
		d.events = append(d.events, i)
	}
	slices.SortStableFunc(d.events, func(a, b int) int { return cmp.Compare(rank(a), rank(b)) })
}

// ErrorCount is the number of records at level error or fatal.
func (d *Digest) ErrorCount() int64 { return d.Levels[ingest.Error] + d.Levels[ingest.Fatal] }

// Timed reports whether any record has a time.
func (d *Digest) Timed() bool { return !d.Period.To.IsZero() }

// ReadInFull reports whether every input was read to its end.
func (d *Digest) ReadInFull() bool {
	return len(d.Period.Stats.Problems) == 0 && !d.Period.Stats.Interrupted
}

// Flooded reports whether some classes are counted together under one name.
func (d *Digest) Flooded() bool {
	return slices.ContainsFunc(d.Classes, func(c Class) bool { return c.Name == aggregate.Other })
}

// AddsUp reports whether every record is counted in a signature.
func (d *Digest) AddsUp() bool { return d.counted == d.Period.Records }

// Complete reports whether a summary of sel accounts for every record and every class.
func (d *Digest) Complete(sel Selection) bool {
	return d.ReadInFull() && d.AddsUp() && d.Omitted(sel, Classes) == 0 && !d.Flooded()
}

// Span returns the times of a series' earliest and latest record, or zero times.
func Span(s aggregate.Series) (first, last time.Time) {
	if len(s.Buckets) == 0 {
		return first, last
	}
	return time.Unix(s.Buckets[0].First, 0).UTC(), time.Unix(s.Buckets[len(s.Buckets)-1].Last, 0).UTC()
}

// IsError reports whether a signature's level is error or fatal.
func IsError(s *severity.Signature) bool { return s.Level >= ingest.Error }

// Any unique prefix of this many digits or more stands for an id.
const shortestID = 6

// ShortID returns the shortest prefix that stands for the id of s.
func (d *Digest) ShortID(s *severity.Signature) string {
	at, _ := slices.BinarySearch(d.ids, s.ID)
	n := shortestID
	for _, i := range [...]int{at - 1, at + 1} {
		for i >= 0 && i < len(d.ids) && n < len(s.ID) && strings.HasPrefix(d.ids[i], s.ID[:n]) {
			n++
		}
	}
	return s.ID[:n]
}
