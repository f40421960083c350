package aggregate

import (
	"cmp"
	"maps"
	"path"
	"path/filepath"
	"slices"

	"github.com/logtriage/logtriage/ingest"
)

// headSize is how much of a log its head is a hash of.
const headSize = 1 << 10

// A source is one log that a tally holds.
type source struct {
	logFile
	// first and last are the Unix nanoseconds of its earliest and latest record, before any filter.
	first, last int64
	records     int64
	bytes       int64  // 0 if it is not known
	head        uint64 // a hash of its first lines, redacted; 0 if it is not known
	filter      filterID

	// The first timed record, at zoneLine, tells whether the log's times name their zone.
	// If not, they were read as offset seconds east of UTC.
	zoneLine, offset int64
	zoneless         bool
}

// A filterID tells apart the scans of one log that kept different records. The zero value kept all.
type filterID struct {
	flags  string // their names
	values uint64 // a hash of their values, redacted
}

func newSource(file logFile) *source {
	return &source{logFile: file, first: ingest.NoTime, last: ingest.NoTime}
}

// noteTime takes in the time of a record, which may be NoTime.
func (s *source) noteTime(t int64) {
	if t-1 < s.first-1 { // NoTime wraps round to the highest value
		s.first = t
	}
	s.last = max(s.last, t)
}

// join adds what another worker saw of the same log.
func (s *source) join(t *source) {
	s.noteTime(t.first)
	s.noteTime(t.last)
	s.records += t.records
	if t.zoneLine > 0 && (s.zoneLine == 0 || t.zoneLine < s.zoneLine) {
		s.zoneLine, s.offset, s.zoneless = t.zoneLine, t.offset, t.zoneless
	}
}

// A content is what two scans of one log agree on, however its path was spelled and whether or not it grew.
type content struct {
	start int64  // of its earliest record, within the quarter hour, since --tz may differ
	name  string // only of a log without times
}

func (s *source) content() content {
	const quarterHour = 15 * 60e9
	if s.first == ingest.NoTime {
		return content{name: s.baseName()}
	}
	return content{start: s.first % quarterHour}
}

func (s *source) baseName() string { return path.Base(filepath.ToSlash(s.file)) }

// overlaps reports whether s and t, which have one content, hold some of the same records.
// A scan with no label may be of any machine's log.
func (s *source) overlaps(t *source) bool {
	switch {
	case s.label != t.label && s.label != "" && t.label != "":
		return false
	case s.filter != t.filter && s.filter != filterID{} && t.filter != filterID{}:
		return false
	case s.head == 0 || t.head == 0 || min(s.bytes, t.bytes) < headSize && s.bytes != t.bytes: // a short head grows with its log
		return s.first == t.first && s.baseName() == t.baseName()
	}
	return s.head == t.head
}

// covers reports whether s, which overlaps t, holds all of its records.
func (s *source) covers(t *source) bool {
	return (s.filter == t.filter || s.filter == filterID{}) && s.records >= t.records && s.bytes >= t.bytes && (t.bytes > 0 || s.last >= t.last)
}

// HeldWhole names a log of t's of which other holds every record too, or returns "".
func (t *Tally) HeldWhole(other *Tally) string {
	index := map[content][]*source{}
	for _, s := range other.sources {
		index[s.content()] = append(index[s.content()], s)
	}
	for _, src := range t.sources {
		if src.bytes >= headSize && slices.ContainsFunc(index[src.content()], func(s *source) bool { return s.overlaps(src) && s.covers(src) }) {
			return src.file
		}
	}
	return ""
}

func compareSources(a, b *source) int {
	return cmp.Or(cmp.Compare(a.label, b.label), cmp.Compare(a.file, b.file), cmp.Compare(a.first, b.first), cmp.Compare(a.head, b.head),
		cmp.Compare(a.records, b.records), cmp.Compare(a.filter.flags, b.filter.flags), cmp.Compare(a.filter.values, b.filter.values))
}

// filterFlags names the filters in force. raw are those that only raw records can answer.
func filterFlags(f *ingest.Filter) (raw, tallied []string) {
	set := func(flags map[string]bool) []string {
		maps.DeleteFunc(flags, func(_ string, set bool) bool { return !set })
		return slices.Sorted(maps.Keys(flags))
	}
	return set(map[string]bool{
			"--since": !f.Since.IsZero(), "--until": !f.Until.IsZero(), "--where": len(f.Where) > 0, "--grep": len(f.Grep) > 0,
			"--instance": len(f.Instances) > 0,
		}),
		set(map[string]bool{"--level": f.Level > ingest.Debug, "--service": len(f.Services) > 0})
}
