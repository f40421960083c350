// Package ingest turns bytes into records: it opens files and streams, cuts
// them into chunks for parallel workers, and finds each record's time, level,
// service, class and message, whichever logger wrote it.
package ingest

import "math"

// NoTime is the Time of a record that has none.
const NoTime = math.MinInt64

// A Record is one log entry. It and its slices point into a mapped file or a
// reused buffer, and are valid only until the visitor returns.
type Record struct {
	Time      int64 // Unix nanoseconds, or NoTime
	Level     Level
	Text      bool // plain text, not JSON
	Inherited bool // Time is that of the record before

	Service, Class, Message, Trace []byte

	Raw  []byte // the record as written, without its line ending
	File string
	Line int64 // the record's first line, from 1

	fields map[string]any
}

// A Field is a scalar value in a record, under its dotted path.
type Field struct{ Key, Value string }
