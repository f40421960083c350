// Package role knows which keys may hold a record's time, level, message and
// the rest. A Plan lists the candidates in one layout; it depends on nothing
// but the layout's keys and the user's overrides.
package role

import (
	"strings"
	"sync"

	"github.com/logtriage/logtriage/ingest/internal/grade"
)

// A Role is what a value may mean to its record.
type Role uint8

// The roles.
const (
	Time  Role = iota
	Nanos      // to add to a Time in whole seconds
	Zone       // of a Time that names none
	Level

	// These name the service. The later wins.
	Logger
	Origin // a unit, a process or a log group
	Name
	Workload // a container or pod, as its runtime names it
	Service

	Instance
	Node
	Version

	Class
	MaybeClass // a class only if the value looks like one
	Message
	Line // another program's whole line
	Error
	Stack
	Cause     // the text of an error inside the Error
	ErrorPart // anything in an error object
	Outcome   // a word that says whether the work succeeded
	Trace
	Method
	Path
	RequestLine
	Status
	Duration
	Peer
	PeerPort
	Partial  // marks a line that the runtime split
	LastPart // marks the end of such a line
	Source   // tells apart the streams that share a file
	List     // an array that may hold roles
	Columns  // the names of the values in a Batch's rows
	Batch    // an array of records
	numRoles
)

// names are the roles as users know them.
var names = [numRoles]string{
	Time: "time", Nanos: "time", Zone: "time", Level: "level", Logger: "service", Origin: "service", Name: "service", Workload: "service", Service: "service",
	Class: "class", MaybeClass: "class", Message: "message", Line: "message", Error: "error", Stack: "error", Cause: "error", Trace: "trace",
	Method: "method", Path: "path", RequestLine: "path", Status: "status", Duration: "duration",
	Instance: "instance", Node: "node", Version: "version",
}

func (r Role) String() string { return names[r] }

// A Set holds roles.
type Set uint64

// Has reports whether r is in s.
func (s Set) Has(r Role) bool { return s&(1<<r) != 0 }

// A Form says how to read a candidate's value.
type Form uint8

// The forms.
const (
	AsIs Form = iota

	Container // an Origin's name needs trimming
	Replica
	Pod
	Unit
	Group

	BeforeMessage // counts only where the logger wrote it, ahead of the message
	Unqualified   // must not be a class in its package
	Suffixed      // must end like a class, as in Error
	Capitalised   // must be in CamelCase, on an error
	Worded        // must not be a number
	OrError       // a stack trace, or else the error's text
	Listed        // a level among the words of an array
	Located       // a trace id inside a longer name
	Truth         // an Outcome that is true or false
	AtStart       // the time at which a request began
	Undotted      // a machine's name, unless it looks like a site's
	BesidePath    // a status only in a record that has a path
	OnFailure     // a peer only in a record of a failure
	Addressed     // as OnFailure, and must be a URL, an address or a dotted name

	Seconds
	Millis
	Micros
	Nanoseconds
	SecondsIfFraction
)

// A Candidate is a slot that may have a role.
type Candidate struct {
	Slot  int
	Scale grade.Scale
	Form  Form
}

// An index is the table, by key.
type index struct {
	rows                     map[string][]int
	needs, unless            [len(table)][]string
	containers, errorObjects map[string]bool
	exporters, journal       []string
}

var theIndex = sync.OnceValue(func() *index {
	x := &index{
		rows:       map[string][]int{},
		containers: wordSet(containers), errorObjects: wordSet(errorObjects),
		exporters: strings.Fields(exporters), journal: strings.Fields(journal),
	}
	for i, r := range &table {
		x.needs[i], x.unless[i] = strings.Fields(r.needs), strings.Fields(r.unless)
		for key := range strings.FieldsSeq(r.keys) {
			for parent := range strings.FieldsSeq(r.under) {
				x.rows[parent+"."+key] = append(x.rows[parent+"."+key], i)
			}
			part, starred := strings.CutPrefix(key, "*")
			if !starred {
				x.rows[key] = append(x.rows[key], i)
				continue
			}
			for object := range x.errorObjects {
				x.rows[object+part] = append(x.rows[object+part], i)
			}
		}
	}
	return x
})

func wordSet(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

// fold spells a path as the table does.
func fold(path string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '_' || r == '-':
			return -1
		case 'A' <= r && r <= 'Z':
			return r + 'a' - 'A'
		}
		return r
	}, path)
}

// inside returns key without the container that it starts with, if it starts with one.
func (x *index) inside(key string) (string, bool) {
	for i := range len(key) {
		if key[i] == '.' && x.containers[key[:i]] {
			return key[i+1:], true
		}
	}
	return "", false
}
