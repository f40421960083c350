package verify

import (
	"maps"
	"math"
	"slices"
	"sort"
	"strings"

	"github.com/logtriage/logtriage/aggregate"
	"github.com/logtriage/logtriage/report/internal/verify/internal/prose"
)

// records are those of a class or a signature, in all services or in one.
type records struct {
	count    int64
	series   aggregate.Series
	before   []int64 // before[i] is the count of the buckets before the i-th
	streams  []*aggregate.Stream
	changes  []int64 // the Unix seconds at which the findings have them change
	services map[string]*records
}

func newRecords(streams []*aggregate.Stream, changes []int64) *records {
	p := &records{streams: streams, changes: changes, before: []int64{0}, services: map[string]*records{}}
	var all []aggregate.Series
	for _, s := range streams {
		p.count, all = p.count+s.Count, append(all, s.Series)
	}
	p.series = aggregate.Sum(all...)
	if len(p.series.Buckets) == 0 {
		p.series.Width = 0
	}
	for i, b := range p.series.Buckets {
		p.before = append(p.before, p.before[i]+b.Count)
	}
	return p
}

// wholeOf returns all the records of a subject.
func (r *reading) wholeOf(s subject) *records {
	if p := r.records[s]; p != nil {
		return p
	}
	signatures := r.byClass[s.class]
	if s.signature != nil {
		signatures = []*aggregate.Signature{s.signature}
	}
	var streams []*aggregate.Stream
	var changes []int64
	for _, signature := range signatures {
		streams, changes = append(streams, signature.Streams...), append(changes, r.changes[signature]...)
	}
	p := newRecords(streams, changes)
	p.count, r.records[s] = s.count, p // a class's count is the second read's
	return p
}

// in returns the part of p that a service wrote.
func (p *records) in(service string) *records {
	if p.services[service] == nil {
		p.services[service] = newRecords(slices.DeleteFunc(slices.Clone(p.streams), func(s *aggregate.Stream) bool { return s.Service != service }), p.changes)
	}
	return p.services[service]
}

// recordsOf returns what a claim may mean by a subject: all its records, or those of a service named beside it.
func (r *reading) recordsOf(s subject, c prose.Claim) []*records {
	whole := r.wholeOf(s)
	parts := []*records{whole}
	named := slices.Collect(maps.Values(r.named[c.Statement]))
	if c.Inherited {
		named = slices.AppendSeq(named, maps.Values(r.named[r.statements[c.Statement].Context()]))
	}
	for _, service := range named {
		if p := whole.in(service); p.count > 0 || c.Value == 0 {
			parts = append(parts, p)
		}
	}
	return parts
}

// hasStatus reports whether number is a part of what the records say, as the 503 of "returned 503" is.
func (p *records) hasStatus(number string) bool {
	return len(number) > 2 && slices.ContainsFunc(p.streams, func(s *aggregate.Stream) bool {
		if hasWord(s.Signature.Template, number) {
			return true
		}
		for _, sample := range s.Samples[:min(len(s.Samples), 1)] {
			for _, field := range sample.Fields {
				if key := strings.ToLower(field.Key); field.Value == number && (strings.Contains(key, "status") || strings.Contains(key, "code")) {
					return true
				}
			}
		}
		return false
	})
}

// span returns the Unix seconds of the first and the last record. There must be one with a time.
func (p *records) span() (first, last int64) {
	return p.series.Buckets[0].First, p.series.Buckets[len(p.series.Buckets)-1].Last
}

// within bounds the count from one second to another, both included: a bucket may lie across either.
func (p *records) within(from, to int64) (least, most float64) {
	b := p.series.Buckets
	count := func(starts, ends func(i int) bool) float64 {
		return float64(max(0, p.before[sort.Search(len(b), ends)]-p.before[sort.Search(len(b), starts)]))
	}
	return count(func(i int) bool { return b[i].First >= from }, func(i int) bool { return b[i].Last > to }),
		count(func(i int) bool { return b[i].Last >= from }, func(i int) bool { return b[i].First > to })
}

// inAny bounds the count in any stretch of about that length between the first record and the last.
func (p *records) inAny(length prose.Figure) (least, most float64) {
	if length.Value == 0 {
		return 0, float64(p.count)
	}
	slack := max(length.Step/2, length.Value*aboutShare/2)
	short, long := int64(length.Value-slack), int64(length.Value+slack)
	first, last := p.span()
	if least = float64(p.before[len(p.before)-1]); short >= last-first {
		return least, float64(p.count)
	}
	for _, b := range p.series.Buckets {
		_, n := p.within(b.First, b.Last+long)
		most = max(most, n)
		from := min(b.Last+1, last-short)
		n, _ = p.within(from, from+short)
		least = min(least, n)
	}
	n, _ := p.within(first, first+short)
	return min(least, n), most
}

// peak bounds the count in the busiest stretch of some seconds, from one second to another.
// The least is that of the clock's own minutes, and the most that of any.
func (p *records) peak(seconds, from, to int64) (least, most float64) {
	aligned := map[int64]float64{}
	for _, b := range p.series.Buckets {
		if b.Last < from || b.First > to {
			continue
		}
		n, _ := p.within(b.First, b.First+seconds-1)
		aligned[b.First/seconds] += float64(b.Count) * math.Min(1, float64(seconds)/float64(p.series.Width))
		least, most = max(least, aligned[b.First/seconds]), max(most, n, float64(b.Count))
	}
	return least, max(least, most)
}
