package triage

import (
	"cmp"
	"context"
	"regexp"
	"strconv"

	"github.com/logtriage/logtriage/ingest"
	"github.com/logtriage/logtriage/report/internal/show"
)

// defaultShown is about a screenful.
const defaultShown = 20

// A Record is one that a Query picked, ready to print.
type Record = show.Record

// A Query picks records to show.
type Query struct {
	show.Query
	limited bool // Limit was given
}

// Options returns the options that set q.
func (q *Query) Options() []Option {
	return []Option{
		TextOption(&q.Signature, "signature", "the signature's `ID`, or a unique prefix of six digits or more"),
		TextOption(&q.Class, "class", "the error class's `NAME`"),
		TextOption(&q.Cause, "cause", "the cause's `ID`, or a prefix of six digits or more; its chain's records come in time order"),
		TextOption(&q.Trace, "trace", "the trace or request `ID`; its records come in time order"),
		switchOption(&q.Timeline, "timeline", "merge all inputs in time order, one readable line a record"),
		parsedOption(&q.Limit, "limit", Integer, "show at most `N` records, or all with 0 (default 20; all of a trace or timeline)",
			func(text string) (int, error) {
				q.limited = true
				return AtLeast(0)(text)
			}),
		switchOption(&q.Tail, "tail", "show the last records instead of the first"),
		parsedOption(&q.Offset, "offset", Integer, "skip `N` records first", AtLeast(0)),
		parsedOption(&q.Context, "context", Integer, "also show `N` records before and after each", AtLeast(0)),
		switchOption(&q.Full, "full", "do not clip long values"),
	}
}

// TakePlaces adds to q each input that is FILE:LINE, as evidence is written, and not the name of a file.
// It returns the inputs to read. Those files lead, so that they are read under these names.
func (q *Query) TakePlaces(inputs []string, exists func(path string) bool) []string {
	var files, others []string
	for _, input := range inputs {
		m := regexp.MustCompile(`^(.+):(\d{1,18}):?$`).FindStringSubmatch(input)
		if m == nil || exists(input) {
			others = append(others, input)
			continue
		}
		line, _ := strconv.ParseInt(m[2], 10, 64) // it is a few digits
		files, q.Places = append(files, m[1]), append(q.Places, ingest.Place{File: m[1], Line: line})
	}
	return append(files, others...)
}

// AtMost holds q to so many records, with so many neighbours on each side.
func (q *Query) AtMost(records, neighbours int) {
	q.Limit, q.Context, q.limited = min(cmp.Or(q.limit(), records), records), min(q.Context, neighbours), true
}

func (q *Query) limit() int {
	if q.limited || q.Trace != "" || q.Timeline {
		return q.Limit
	}
	return cmp.Or(q.Limit, defaultShown)
}

// Show reads the inputs again and emits the records that q picks. It returns how
// many match, shown or not, and stops at the first error from emit.
func (s *Session) Show(ctx context.Context, q Query, emit func(Record) error) (matched int64, err error) {
	q.Limit = q.limit()
	err = s.reread(ctx, func() error {
		matched, err = show.Read(ctx, s.in, s.Findings(), s.opts, q.Query, emit)
		return cmp.Or(ctx.Err(), err)
	})
	return matched, err
}
