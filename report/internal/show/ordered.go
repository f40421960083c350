package show

import (
	"encoding/binary"
	"math"

	"github.com/logtriage/logtriage/ingest"
)

// newSorter returns a sorter that holds what q's page needs.
func (q Query) newSorter(memory int) *sorter {
	s := &sorter{memory: memory, fromEnd: q.Tail}
	if q.Limit > 0 {
		s.keep = min(q.Offset, math.MaxInt32) + min(q.Limit, math.MaxInt32)
	}
	return s
}

// showGathered reads all the matches before it emits any, each with its neighbours,
// and returns their number. Those of a trace, a cause or a timeline come in time order.
func (s *selector) showGathered(emit func(Record) error) (int64, error) {
	excerpts := s.query.newSorter(sortMemory)
	defer excerpts.close()
	var (
		excerpt  []byte // a match and its neighbours
		time     int64
		hasMatch bool
	)
	finish := func() (err error) {
		if hasMatch {
			err = excerpts.add(time, excerpt)
			excerpt, hasMatch = excerpt[:0], false
		}
		return err
	}
	err := s.visitRange(0, math.MaxInt64, func(r *ingest.Record, p position) (err error) {
		if p != afterMatch {
			err = finish()
		}
		if p == atMatch {
			if hasMatch = true; s.query.inTimeOrder() {
				time = r.Time
			}
		}
		excerpt = appendRecord(excerpt, r, p)
		return err
	})
	if err == nil {
		err = finish()
	}
	if err != nil {
		return 0, err
	}
	from, to := s.query.page(excerpts.total)
	return excerpts.total, excerpts.each(from, to, func(data []byte) (err error) {
		for len(data) > 0 && err == nil {
			r, p := cutRecord(&data)
			err = emit(s.shown(&r, p != atMatch))
		}
		if err == nil {
			err = s.ctx.Err()
		}
		return err
	})
}

// appendRecord appends what is shown of r.
func appendRecord(data []byte, r *ingest.Record, p position) []byte {
	for _, n := range [...]int64{int64(p), r.Time, int64(r.Level), r.Line} {
		data = binary.AppendVarint(data, n)
	}
	for _, text := range [...][]byte{[]byte(r.File), r.Service, r.Class, r.Message, r.Raw} {
		data = append(binary.AppendVarint(data, int64(len(text))), text...)
	}
	return data
}

// cutRecord takes from data what appendRecord put there.
func cutRecord(data *[]byte) (r ingest.Record, p position) {
	number := func() int64 {
		n, size := binary.Varint(*data)
		*data = (*data)[size:]
		return n
	}
	text := func() []byte {
		n := number()
		text := (*data)[:n:n]
		*data = (*data)[n:]
		return text
	}
	p, r.Time, r.Level, r.Line = position(number()), number(), ingest.Level(number()), number()
	r.File, r.Service, r.Class, r.Message, r.Raw = string(text()), text(), text(), text(), text()
	return r, p
}
