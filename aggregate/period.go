package aggregate

import (
	"time"

	"github.com/logtriage/logtriage/ingest"
	"github.com/logtriage/logtriage/signature"
)

// A Period is a tally read out: its leaves grouped into signatures, and its
// window found. It is the same however the records were ordered or split.
// Names and templates in it are redacted and printable; samples are redacted
// unless the scan said otherwise. Treat it as read-only.
type Period struct {
	Stats       ingest.Stats
	Records     int64 // those that passed the filters
	Filtered    int64 // those that did not
	Text        int64 // of Records: plain text
	Untimed     int64 // of Records: with no time, their own or inherited
	OutOfWindow int64 // of Records: at a few isolated times, and in no Series
	Redactions  int64 // secrets removed from templates and samples

	// From and To are the times of the earliest and the latest record, cut
	// to the second. Both are zero if no record has a time.
	From, To time.Time

	Signatures []*Signature // by ID
	Services   []*Service   // by name; records that name none are under ""
	Sources    []Source     // by label and file

	// Traces is a uniform sample of the traces, with their earliest events.
	// Failures is one of the traces that hold an error, with only the errors.
	Traces, Failures []Trace

	By        *Breakdown // nil unless Options.By was set
	Coarsened []string   // what a flood made less exact, in words

	tally  *Tally
	byLeaf map[*leaf]*Signature
}

// SignatureOf returns the signature that r was counted in, or nil.
func (p *Period) SignatureOf(r *ingest.Record) *Signature {
	masked := signature.Mask(nil, r.Message)
	if sig := p.byLeaf[p.tally.find(leafOf(r.Level, r.Class, masked, nil))]; sig != nil {
		return sig
	}
	return p.byLeaf[p.tally.find(leafOf(r.Level, r.Class, masked, templateSecrets(r)))]
}

// A Signature is an error class and a message template at one level.
type Signature struct {
	ID              string
	Level           ingest.Level
	Class, Template string
	Count           int64
	Series          Series
	Evidence        ingest.Place // the earliest record
	Streams         []*Stream    // by service
}

// A Service is the part of a system that wrote a record. After a flood, Other
// may hold streams that still name their own service.
type Service struct {
	Name            string
	Records, Errors int64 // errors are records at level error or fatal
	Series          Series
	ErrorSeries     Series
	Streams         []*Stream // by signature ID

	Instances []*Instance // by name; records that name none are under ""
	Activity  Activity    // of them all
}

// An Instance is the pod, container, process or host that wrote some of a service's records.
type Instance struct {
	Name, Node      string
	Records, Errors int64
	Versions        []Version // in the order in which they appeared
	Activity        Activity
}

// A Version is a version of a program, with the earliest record that names it.
type Version struct {
	Name string
	Time int64 // Unix nanoseconds, or ingest.NoTime
	ingest.Place
}

// A Source is one log.
type Source struct {
	Label, File string
	Service     string // as its path names it
	Records     int64  // before any filter
	First, Last int64  // Unix nanoseconds, or ingest.NoTime
	// Zoneless says that its times name no zone, and were read as Offset seconds east of UTC.
	Zoneless bool
	Offset   int64
}

// A Stream is the records of one signature from one service.
type Stream struct {
	Signature *Signature
	Service   string
	Count     int64
	Series    Series
	Evidence  ingest.Place // the earliest record
	Earliest  int64        // its time in Unix nanoseconds, or ingest.NoTime
	Samples   []Sample     // by time
	Sampled   bool         // Samples is a part of the records, not all of them
}

// A Sample is a record picked by its hash, which is as good as at random.
type Sample struct {
	ingest.Place
	*ingest.Details
	Instance string // as in a Record
	Time     int64  // Unix nanoseconds, or ingest.NoTime
	AtStart  bool   // Time is when its request began, not when it ended
	Trace    string
	Weight   float64 // how many records it stands for; a stream's weights sum to its Count
}

// A Trace is the timed records that share a trace or request id, in time order.
type Trace struct {
	ID     string
	Events []Event
}

// An Event is one record of a trace.
type Event struct {
	ingest.Place
	Time     int64 // Unix nanoseconds
	Stream   *Stream
	Duration float64 // milliseconds; negative if the record has none
}

// A Breakdown counts records by the value of one key.
type Breakdown struct {
	Key     string
	Values  []ValueCount // most errors first, then most records
	Missing ValueCount   // the records without the key
	// Rest counts the records of the values that a flood pushed out. If it
	// has any, Distinct and Hit are estimates; the counts in Values stay exact.
	Rest          ValueCount
	Distinct, Hit int64 // values seen, and values with at least one error
}

// A ValueCount is how often one value of a key occurred.
type ValueCount struct {
	Value           string
	Records, Errors int64
}
