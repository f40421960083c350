package ingest

import (
	"cmp"
	"strconv"

	"github.com/logtriage/logtriage/ingest/source"
)

// A Place is where a record stands in the raw logs.
type Place struct {
	Label string // names the machine or source; often empty
	File  string
	Line  int64 // from 1
	// Stamp is the record's time if File is a store's stream, whose lines are numbered from where the read began. Otherwise it is 0.
	Stamp int64
}

// At returns p as the place of a record with that time.
func (p Place) At(time int64) Place {
	if scheme, _ := source.Cut(p.File); scheme != "" && time != NoTime {
		p.Stamp = time
	}
	return p
}

// String returns file:line, after the label if there is one.
func (p Place) String() string {
	s := p.File + ":" + strconv.FormatInt(p.Line, 10)
	if p.Label != "" {
		return p.Label + ":" + s
	}
	return s
}

// Compare orders places by label, file and line.
func (p Place) Compare(q Place) int {
	return cmp.Or(cmp.Compare(p.Label, q.Label), cmp.Compare(p.File, q.File), cmp.Compare(p.Line, q.Line))
}
