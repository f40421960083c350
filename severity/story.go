package severity

import (
	"time"

	"github.com/logtriage/logtriage/ingest"
	"github.com/logtriage/logtriage/severity/internal/change"
	"github.com/logtriage/logtriage/severity/internal/lexicon"
)

// A Change is something that one part did and its reference does not.
type Change = change.Change

// The kinds of Change.
const (
	Errors      = change.Errors
	Crash       = change.Crash
	Silence     = change.Silence
	Slow        = change.Slow
	Surge       = change.Surge
	Climb       = change.Climb
	Action      = change.Action
	Path        = change.Path
	Unreachable = change.Unreachable
	Remark      = change.Remark
)

// A Symptom is what a Change's messages say went wrong.
type Symptom = lexicon.Symptom

// An Act is what an Action did.
type Act = lexicon.Act

// An Incident is all the harm that hangs together.
type Incident struct {
	Start, End time.Time // of the harm as a whole; zero without timestamps, and End while it goes on
	Standing   bool      // it was under way when the log began, so Start is only the first sign of it
	Ongoing    bool
	Worst      *Change // the harm that says most of what users saw

	// Failed of Requests were answered with a 5xx. Both are counted at one service, At:
	// the outermost that had failures. They are 0 if no service logs statuses.
	Failed, Requests int64
	At               string
	Estimated        bool     // the tally's buckets reach beyond the incident
	Routes           []string // of the failed requests, masked; the most frequent first

	Errors     int64        // the records of the harm at level error or fatal
	Services   []string     // those harmed
	On         []Focus      // the values on which the harm is concentrated
	Signatures []*Signature // those of the harm and of the first cause's chain
}

// A Cause is a hypothesis about what started an incident.
type Cause struct {
	ID       string // the same while the log grows
	Kind     string // "errors", "crash", "stopped", "unreachable", "slow", "surge", "change" or "path"
	Service  string // the part at fault, which may have no log
	Instance string // if its siblings are well, or it has none and its name says more than the service's
	Version  string // if it is that version's fault
	Lead     *Change
	After    string // the line that came before each of its crashes, if one did
	Separate bool   // it is the cause of another, lesser incident

	Signature  *Signature // nil if no record shows it, as for a silence
	Confidence Confidence
	Severity   Severity
	Why        []Reason     // beside Lead's own numbers
	Chain      []Step       // the root's own lines, then what followed, a step a service; never empty
	Evidence   ingest.Place // a record that shows it
	Trace      string       // an example from within the incident, or ""
	Onset      time.Time    // zero if it is not known
	Ongoing    bool
	Focus      *Focus
}

// A Reason is a link between a cause and something that it explains.
type Reason struct {
	Effect  *Change
	Address string  // by which the effect's errors name the part at fault, if they do
	Named   bool    // they point to it, by that address or by their words
	Lag     float64 // seconds from the cause to the effect; negative if their order is not known
	// Of so many sampled traces that hold the effect, the cause comes first in First.
	Traces, First int
}

// A Step is one link of a cause's chain.
type Step struct {
	*Change
	Time       time.Time // of Evidence, or of the change if no record shows it; zero if unknown
	Service    string
	Message    string         // a real line, redacted and not masked; "" if no record shows the change
	Details    []ingest.Field // of that line: what its kind of record has in common, and others lack
	Frame      string         // the first stack frame in the program's own code
	Records    int64
	Signatures []*Signature
	Evidence   ingest.Place
}
