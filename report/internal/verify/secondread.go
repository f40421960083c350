// Package verify checks a summary, or a report in prose, against the raw logs.
//
// Its second read reads the logs again through the general path and counts into
// plain maps. It shares the rules for roles with a scan, but not the fast path,
// the masker or the tally, so it can disagree with one.
package verify

import (
	"context"
	"maps"
	"regexp"
	"sync"
	"time"

	"github.com/logtriage/logtriage/aggregate"
	"github.com/logtriage/logtriage/ingest"
)

// Counts is what a second read found.
type Counts struct {
	stats             ingest.Stats
	records, filtered int64
	levels            [ingest.Fatal + 1]int64
	classes           *counter
	services          *counter
	serviceErrors     *counter
	lastLines         map[string]int64 // by file: where its last record starts
	zones             map[int]bool     // UTC, and the offsets in seconds at which the logs write their times
	classLike         *counter         // words in the raw records; nil unless a Gate needs them
}

// SecondRead reads in again and counts the records that pass opts.Filter. It fails
// if the options are invalid or ctx ends. An input that cannot be read in full
// shows in Stats.
func SecondRead(ctx context.Context, in *ingest.Input, opts aggregate.Options) (*Counts, error) {
	return secondRead(ctx, in, opts, false)
}

// Stats says what the second read read.
func (c *Counts) Stats() ingest.Stats { return c.stats }

func secondRead(ctx context.Context, in *ingest.Input, opts aggregate.Options, withWords bool) (*Counts, error) {
	if err := opts.Read.Validate(); err != nil {
		return nil, err
	}
	match, err := opts.Filter.Matcher()
	if err != nil {
		return nil, err
	}
	read := opts.Read
	read.GeneralOnly, read.Explain = true, false

	var parts []*Counts
	stats := in.Read(ctx, read, func() func(*ingest.Record) bool {
		part := newCounts(withWords)
		parts = append(parts, part)
		return func(r *ingest.Record) bool {
			part.add(r, match.Match(r))
			return true
		}
	})
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	total := newCounts(withWords)
	total.stats = stats
	for _, part := range parts {
		total.merge(part)
	}
	return total, nil
}

func newCounts(withWords bool) *Counts {
	c := &Counts{classes: newCounter(), services: newCounter(), serviceErrors: newCounter(), lastLines: map[string]int64{}, zones: map[int]bool{0: true}}
	if withWords {
		c.classLike = newCounter()
	}
	return c
}

func (c *Counts) add(r *ingest.Record, passes bool) {
	last := c.lastLines[r.File]
	if last == 0 && c.classLike != nil {
		c.noteZone(r.Raw)
	}
	c.lastLines[r.File] = max(last, r.Line)
	if !passes {
		c.filtered++
		return
	}
	c.records++
	c.levels[r.Level]++
	c.services.add(r.Service)
	if len(r.Class) > 0 {
		c.classes.add(r.Class)
	}
	if r.Level >= ingest.Error {
		c.serviceErrors.add(r.Service)
	}
	if c.classLike != nil && r.Level >= ingest.Warn {
		eachClassLike(r.Raw, c.classLike.add)
	}
}

var writtenZone = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\d:\d\d:\d\d[.,\d]* ?([+-]\d\d):?(\d\d)`) })

// noteZone learns a file's zone from one record: a writer may give times as the log does.
func (c *Counts) noteZone(raw []byte) {
	if m := writtenZone().FindSubmatch(raw); m != nil {
		if t, err := time.Parse("-0700", string(m[1])+string(m[2])); err == nil {
			_, offset := t.Zone()
			c.zones[offset] = true
		}
	}
}

func (c *Counts) merge(part *Counts) {
	maps.Copy(c.zones, part.zones)
	c.records += part.records
	c.filtered += part.filtered
	for level, n := range part.levels {
		c.levels[level] += n
	}
	for file, line := range part.lastLines {
		c.lastLines[file] = max(c.lastLines[file], line)
	}
	c.classes.merge(part.classes)
	c.services.merge(part.services)
	c.serviceErrors.merge(part.serviceErrors)
	if c.classLike != nil {
		c.classLike.merge(part.classLike)
	}
	delete(c.classes.counts, "") // a name of nothing but escape sequences is no class
}

// trailingLines counts the lines that follow the start of each file's last
// record: the rest of it, and blank or malformed ones. Any file may hold them.
func (c *Counts) trailingLines() int64 {
	trailing := c.stats.Lines
	for _, line := range c.lastLines {
		trailing -= line
	}
	return trailing
}
