// Package tools reads the output of build tools. Each tool has a file, which
// gives rules to the table in rules.go; one pass over a log tries them all.
package tools

import (
	"slices"

	"github.com/logtriage/logtriage/ingest/buildlog/internal/lines"
)

// A Kind says what sort of failure a finding is.
type Kind string

// The kinds, as the packet spells them.
const (
	Compile        Kind = "COMPILE_ERROR"
	Typecheck      Kind = "TYPECHECK_ERROR"
	Assertion      Kind = "TEST_ASSERTION_FAILURE"
	Runtime        Kind = "TEST_RUNTIME_ERROR"
	Lint           Kind = "LINT_ERROR"
	Format         Kind = "FORMAT_ERROR"
	Dependency     Kind = "DEPENDENCY_RESOLUTION_ERROR"
	Plugin         Kind = "PLUGIN_ERROR"
	Selection      Kind = "MODULE_SELECTION_ERROR"
	Policy         Kind = "POLICY_ERROR"
	Timeout        Kind = "TIMEOUT"
	Infrastructure Kind = "INFRASTRUCTURE_ERROR"
	Unknown        Kind = "UNKNOWN_ERROR"
)

// A Standing says how directly a finding explains the failure. Lower is better.
type Standing uint8

// The standings.
const (
	Reported Standing = iota // a tool's own error
	Sign                     // a telling phrase, which a healthy run may print too
	Passage                  // text that looks like an error
	Warning                  // a warning, or an error that a passing test printed
)

// A Frame is a place in source code, as the log spells it.
type Frame struct {
	File         string
	Line, Column int
	Package      string // a Go import path or a JVM package, if File is a bare name
}

// A Finding is one thing that a tool reported. Its text is not yet redacted.
type Finding struct {
	Kind     Kind
	Standing Standing
	Tool     string
	System   string // MAVEN or GRADLE if the tool ran under one

	Frame          // where
	Stack  []Frame // the project's own frames, innermost first
	Module string  // a Maven module or a Gradle project
	Dir    string  // the module's directory, if the log gives it
	Task   string
	Suite  string // a test's class or file
	Test   string
	Report string // where the tool wrote its report
	Target string // the arguments by which Cargo selects the test's package and binary

	Code     string // an error code or a rule's name
	Message  string
	Subjects []string // the dependencies, plugins or scripts that it is about

	Excerpt  []lines.Line // the lines that it cites; never empty
	Repeats  int          // further findings like it, of which only the count was kept
	Ending   bool         // Excerpt is the last lines of the run
	Late     bool         // a passage from the clean-up after the failure
	Emphatic bool         // a passage that says outright that something failed

	admitted Standing // the one whose limit it counts against
	anchor   int      // the line that a passage is about
}

// Start is the first line that f cites.
func (f *Finding) Start() int { return f.Excerpt[0].No }

// End is the last line that f cites.
func (f *Finding) End() int { return f.Excerpt[len(f.Excerpt)-1].No }

// Yield takes from the ends of a guess the lines that others cite, and reports
// whether it still has something to add.
func (f *Finding) Yield(others []*Finding) bool {
	if len(f.Excerpt) == 0 {
		return true
	}
	if isCited(f.anchor, others) {
		return false
	}
	spent := func(l lines.Line) bool { return l.Text == "" || isCited(l.No, others) }
	rest := f.Excerpt
	for len(rest) > 0 && spent(rest[0]) {
		rest = rest[1:]
	}
	for len(rest) > 0 && spent(rest[len(rest)-1]) {
		rest = rest[:len(rest)-1]
	}
	if len(rest) == 0 {
		return len(others) == 0
	}
	f.Excerpt = rest
	return true
}

func isCited(no int, by []*Finding) bool {
	return slices.ContainsFunc(by, func(f *Finding) bool { return len(f.Excerpt) > 0 && f.Start() <= no && no <= f.End() })
}

// A Result is all that one pass learnt from a log.
type Result struct {
	Findings []*Finding
	Passages []*Finding // the likeliest failing passages that no rule read, best first
	Dropped  int        // findings past the limit that are counted nowhere else

	Tail      []lines.Line // the end of the first CI step that failed, or else of the log
	stepEnds  []int        // the last lines of the first few steps that failed
	command   string       // of that step, or else of the run, in lower case
	Phase     string       // the last task, goal or test to start before that
	ExitCode  int          // as a CI service or make reported it; 0 if none did
	Failed    bool         // some wrapper or summary line says that the build failed
	Succeeded bool         // the log ends with a tool's word of success, and nothing before it looks like a failure

	Roots      []string // directories that tools named as the project's
	GoPackages []string

	Lines, Clipped, Keys int
	Bytes                int64
}
