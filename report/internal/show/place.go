package show

import (
	"bytes"
	"fmt"

	"github.com/logtriage/logtriage/ingest"
)

// atPlace reports whether r holds one of the query's lines, and notes which.
func (s *selector) atPlace(r *ingest.Record) (holds bool) {
	for i, p := range s.query.Places {
		if r.Line <= p.Line && r.File == p.File && p.Line-r.Line <= int64(bytes.Count(r.Raw, []byte("\n"))) {
			holds, s.found[i] = true, true
		}
	}
	return holds
}

// pastPlaces reports whether no record after r can hold one of the query's lines.
func (s *selector) pastPlaces(r *ingest.Record) bool {
	for i, p := range s.query.Places {
		if r.File == p.File && r.Line <= p.Line || !s.found[i] {
			return false
		}
	}
	return len(s.query.Places) > 0
}

func (s *selector) missingPlace() error {
	for i, p := range s.query.Places {
		if !s.found[i] {
			return fmt.Errorf("no record at %s: that line is blank, malformed or past the end", p)
		}
	}
	return nil
}
