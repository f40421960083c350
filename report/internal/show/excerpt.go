package show

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/logtriage/logtriage/ingest"
)

const (
	// maxContext is many screens of neighbours, and bounds the memory they take.
	maxContext = 1000
	// maxTraceShown bounds the records of one trace, which are sorted in memory.
	maxTraceShown = 100_000
)

// showRange emits the matches numbered from up to to, and their neighbours.
func (s *selector) showRange(from, to int64, emit func(Record) error) error {
	if from == to {
		return nil
	}
	var (
		n     int64 // matches so far
		after int   // neighbours still owed to the last match
		file  string
		err   error
	)
	before := lookback{records: make([]ingest.Record, s.query.Context)}
	show := func(r *ingest.Record, isContext bool) {
		if err == nil {
			err = emit(s.shown(r, isContext))
		}
	}
	readErr := s.read(func(r *ingest.Record) bool {
		if r.File != file {
			file, after, before.held = r.File, 0, 0
		}
		picked := s.picks(r)
		if picked {
			n++
		}
		switch {
		case picked && n > from && n <= to:
			before.drain(func(r *ingest.Record) { show(r, true) })
			show(r, false)
			after = s.query.Context
		case after > 0:
			show(r, true)
			after--
		default:
			before.keep(r)
		}
		return err == nil && (n < to || after > 0)
	})
	return cmp.Or(err, readErr)
}

// A lookback holds copies of the last few records.
type lookback struct {
	records    []ingest.Record // a ring
	next, held int
}

func (l *lookback) keep(r *ingest.Record) {
	if len(l.records) == 0 {
		return
	}
	c := &l.records[l.next]
	*c = ingest.Record{
		Time: r.Time, Level: r.Level, File: r.File, Line: r.Line,
		Service: append(c.Service[:0], r.Service...), Class: append(c.Class[:0], r.Class...),
		Message: append(c.Message[:0], r.Message...), Raw: append(c.Raw[:0], r.Raw...),
	}
	l.next, l.held = (l.next+1)%len(l.records), min(l.held+1, len(l.records))
}

func (l *lookback) drain(visit func(*ingest.Record)) {
	for ; l.held > 0; l.held-- {
		visit(&l.records[(l.next-l.held+len(l.records))%len(l.records)])
	}
}

// An excerpt is one match with the neighbours that were read around it.
type excerpt struct {
	time    int64
	records []Record
}

// showTrace emits a trace's records in time order, and returns their number.
func (s *selector) showTrace(emit func(Record) error) (int64, error) {
	var records []Record
	err := s.showRange(0, math.MaxInt64, func(r Record) error {
		if len(records) == maxTraceShown {
			return fmt.Errorf("the trace has more than %d records to show: narrow it with a filter", maxTraceShown)
		}
		records = append(records, r)
		return nil
	})
	if err != nil {
		return 0, err
	}
	excerpts := splitExcerpts(records, s.query.Context)
	slices.SortStableFunc(excerpts, func(a, b excerpt) int { return cmp.Compare(a.time, b.time) })
	from, to := s.query.page(int64(len(excerpts)))
	for _, e := range excerpts[from:to] {
		for _, r := range e.records {
			if err := emit(r); err != nil {
				return 0, err
			}
		}
	}
	return int64(len(excerpts)), nil
}

// splitExcerpts gives each match the neighbours after it, and those before it
// that the match before did not take.
func splitExcerpts(records []Record, context int) []excerpt {
	var excerpts []excerpt
	start := 0
	for i, match := range records {
		if match.IsContext {
			continue
		}
		end := i + 1
		for end < len(records) && end <= i+context && records[end].IsContext && records[end].File == match.File {
			end++
		}
		excerpts = append(excerpts, excerpt{match.Time, records[start:end]})
		start = end
	}
	return excerpts
}
