package buildlog

import "github.com/logtriage/logtriage/ingest/buildlog/internal/tools"

// A Kind says what sort of failure a diagnostic is.
type Kind string

// The kinds. Their values are the packet's spellings.
const (
	CompileError         = Kind(tools.Compile)
	TypecheckError       = Kind(tools.Typecheck)
	TestAssertionFailure = Kind(tools.Assertion)
	TestRuntimeError     = Kind(tools.Runtime)
	LintError            = Kind(tools.Lint)
	FormatError          = Kind(tools.Format)
	DependencyError      = Kind(tools.Dependency)
	PluginError          = Kind(tools.Plugin)
	ModuleSelectionError = Kind(tools.Selection)
	PolicyError          = Kind(tools.Policy)
	Timeout              = Kind(tools.Timeout)
	InfrastructureError  = Kind(tools.Infrastructure)
	UnknownError         = Kind(tools.Unknown)
)

// A Line is a line of a log, normalised and redacted.
type Line struct {
	Number int // in the raw log, from 1
	Text   string
}

// A Place is a position in a source file. File is relative to the workspace if
// it lies in it; Line and Column are 0 if unknown.
type Place struct {
	File         string
	Line, Column int
}

// A Diagnostic is one error. All its text is redacted and printable, and is
// still untrusted. Fields that the log does not give are empty.
type Diagnostic struct {
	Kind        Kind
	Tool        string // such as "go test", "tsc" or "surefire"
	BuildSystem string // MAVEN, GRADLE, NODE, GO or GENERIC
	// Certain is false for a phrase or a passage that only looks like the cause.
	Certain bool
	// Count is 1, unless a flood of errors like this one was only counted.
	Count int

	Place
	Stack   []Place // the project's own frames, innermost first
	Module  string
	Package string
	Task    string // a Maven goal or a Gradle task; for a timeout, the phase that hung
	Suite   string // a test's class, file or top-level function
	Test    string
	Report  string // where the tool wrote its report
	Target  string // the arguments by which Cargo selects the test's package and binary

	// Code is the tool's error code or rule. For a timeout it is what the wait
	// looks like: "deadlock", "network", "resources", "slow" or "".
	Code             string
	Message          string
	Symbol           string   // the identifier that is missing or misused
	Subjects         []string // the dependencies, plugins or scripts concerned
	Expected, Actual string

	// Excerpt is the evidence. It is empty only if the log is.
	Excerpt []Line
	// Ending is true if Excerpt is the last lines of the run.
	Ending bool
}

// Lines is the range of the raw log that d cites, or 0, 0 for an empty log.
func (d *Diagnostic) Lines() (first, last int) {
	if len(d.Excerpt) == 0 {
		return 0, 0
	}
	return d.Excerpt[0].Number, d.Excerpt[len(d.Excerpt)-1].Number
}

// IsGuess reports whether d is a passage that no rule read. Its kind, if it has one, is a guess too.
func (d *Diagnostic) IsGuess() bool { return d.Tool == "unknown" || d.Kind == UnknownError }
