package show

import (
	"cmp"

	"github.com/logtriage/logtriage/ingest"
)

// maxContext is many screens of neighbours, and bounds the memory they take.
const maxContext = 1000

// A position says whether a record is a match, or a neighbour on which side of one.
type position int

const (
	beforeMatch position = iota
	atMatch
	afterMatch
)

// visitRange visits the matches numbered from up to to, and their neighbours.
func (s *selector) visitRange(from, to int64, visit func(*ingest.Record, position) error) error {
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
	show := func(r *ingest.Record, p position) {
		if err == nil {
			err = visit(r, p)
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
			before.drain(func(r *ingest.Record) { show(r, beforeMatch) })
			show(r, atMatch)
			after = s.query.Context
		case after > 0:
			show(r, afterMatch)
			after--
		default:
			before.keep(r)
		}
		return err == nil && (n < to && !s.pastPlaces(r) || after > 0)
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
