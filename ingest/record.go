// Package ingest turns bytes into records: it opens files and streams, cuts
// them into chunks for parallel workers, and finds each record's time, level,
// service, class and message, whichever logger wrote it.
package ingest

import (
	"math"

	"github.com/logtriage/logtriage/ingest/internal/parse"
)

// NoTime is the Time of a record that has none.
const NoTime = math.MinInt64

// A Record is one log entry. It and its slices point into a mapped file or a
// reused buffer, and are valid only until the visitor returns.
type Record struct {
	Time      int64 // Unix nanoseconds, or NoTime
	Level     Level
	Text      bool // plain text, not JSON
	Inherited bool // Time is that of the record before

	// Message includes a request's method, path and status, and the error's
	// text. Class has no package or namespace. Any of the four may be empty.
	Service, Class, Message, Trace []byte

	// Instance is the pod, container or process, Node the machine it ran on,
	// and Version that of its program. Any of them may be empty.
	Instance, Node, Version []byte
	// These say that the record named none, and that its file's path decides.
	ServiceFromPath, InstanceFromPath bool

	Route    []byte  // a request's method and path without the query, as "GET /orders/17"
	Status   int     // HTTP status, or 0
	Duration float64 // milliseconds; negative if none
	// StampedAtStart says that Time is when the request began, and so that it ended a Duration later.
	StampedAtStart bool

	// Raw is the record as written, without its last line ending. Where a line
	// holds many records, it is this one's object with what they all share.
	Raw []byte

	File string
	Line int64 // the record's first line, from 1

	source *parse.Parser // holds the rest of the record
	alone  bool          // its file has no name, for there is no other to tell it from
}

// Peer returns the other party that an error or a proxy's line names, as
// written: a host and port, a name, a socket's path or a proxy's backend. It is
// never the client. It is worked out on each call, and valid as long as the record.
func (r *Record) Peer() []byte {
	if r.source == nil {
		return nil
	}
	return r.source.Peer()
}
