package packet

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"strings"
	"sync"

	"github.com/logtriage/logtriage/ingest/buildlog"
	"github.com/logtriage/logtriage/severity/blame"
)

// An agent acts on the summary line, the strategies and the next actions. They
// are made of the words in this file and of names that pass plainName; no other
// text from the log reaches them.

var kinds = map[buildlog.Kind]struct{ noun, verb, strategy string }{
	buildlog.CompileError:         {"compile error", "Fix", "Correct the code so that it compiles; later errors may follow from the first."},
	buildlog.TypecheckError:       {"type error", "Fix", "Make the code and its types agree, without casts or suppressions."},
	buildlog.TestAssertionFailure: {"failed assertion", "Fix the code behind", "Compare the expected and actual values, and correct the code under test."},
	buildlog.TestRuntimeError:     {"runtime error", "Fix", "Start at the first frame in the project's own code, and remove the cause of the error."},
	buildlog.LintError:            {"lint error", "Fix", "Change the code to meet the rule."},
	buildlog.FormatError:          {"formatting error", "Run the project's formatter to fix", "Run the project's formatter on the files listed."},
	buildlog.DependencyError:      {"unresolved dependency", "Correct the manifest and its lockfile to fix", "Declare a version that exists and fits the others, and bring the lockfile in step."},
	buildlog.PluginError:          {"plugin or task failure", "Check the plugin's name, version and settings to fix", "Check the plugin's name, version and settings, and what its task was given."},
	buildlog.ModuleSelectionError: {"unknown module, task or script", "Make the command and the project agree on", "Compare the name in the command with those that the project defines."},
	buildlog.PolicyError:          {"broken rule", "Change the code or its dependencies to resolve", "Meet the rule: replace or upgrade the dependency, or add what is missing."},
	buildlog.Timeout:              {"timeout", "Run a narrower command to isolate", "Run the part that hung by itself before changing any code."},
	buildlog.InfrastructureError:  {"failure of the machine or the network", "Check the build's environment and run it again, for", "Repair the environment or wait for it, then run the build again. No code change is indicated."},
	buildlog.UnknownError:         {"unrecognised failure", "Read the log to identify", "Read the cited lines, or run the command with more verbose output."},
}

// hangs words each thing that a timeout can look like.
var hangs = map[string]struct{ looksLike, check string }{
	"deadlock":  {"it looks like a deadlock", "see which lock or channel it waits for"},
	"network":   {"it looks like a wait on the network", "check that the registry or server can be reached"},
	"resources": {"it looks like a lack of resources", "watch memory and disk"},
	"slow":      {"it was still running or sleeping", "see where the time goes"},
	"":          {"no sign of a deadlock, the network or a lack of resources", "use verbose output to see where it stops"},
}

var verdicts = map[blame.Verdict]string{
	blame.FailPatchRelated:   "The patch is the likely cause",
	blame.FailBaseline:       "The build fails without the patch too",
	blame.FailInfrastructure: "The cause lies outside the code",
	blame.FailPolicy:         "The build breaks a rule",
	blame.Inconclusive:       "The evidence does not say whose failure this is",
}

// namePattern admits paths and identifiers, but no sentence, URL or shell syntax.
var namePattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^[\pL\w@:.][\pL\w@+:./-]{0,159}$`)
})

// plainName is name if it is harmless in an instruction, or else "".
func plainName(name string) string {
	if !namePattern().MatchString(name) || strings.Contains(name, "://") || strings.Contains(name, "..") {
		return ""
	}
	return name
}

// plainTest is a test's function, without the free text of subtests and parameters.
func plainTest(d *buildlog.Diagnostic) string {
	if d.BuildSystem == "NODE" {
		return ""
	}
	name := strings.ReplaceAll(d.Test, " > ", ".")
	if i := strings.IndexAny(name, "/[("); i >= 0 {
		name = name[:i]
	}
	return plainName(name)
}

func plainPlace(p buildlog.Place) string {
	if file := plainName(p.File); file == "" || p.Line == 0 {
		return file
	}
	return fmt.Sprintf("%s:%d", p.File, p.Line)
}

// phrase names a candidate and cites it: "compile error at a.go:3 (build.log lines 2-2)".
func phrase(c *blame.Candidate, logName string) string {
	e := c.Errors[0]
	text := kinds[e.Kind].noun
	if name := plainTest(e.Diagnostic); name != "" {
		text += " in " + name
	} else if phase := cmp.Or(plainName(e.Task), plainName(e.Package)); e.Kind == buildlog.Timeout && phase != "" {
		text += " in " + phase
	}
	if place := plainPlace(e.Place); place != "" && (e.Certain || e.Origin.File == e.File) {
		text += " at " + place
	}
	if c.Count > 1 {
		text += fmt.Sprintf(", and %d more like it", c.Count-1)
	}
	first, last := e.Lines()
	return fmt.Sprintf("%s (%s)", text, source{cmp.Or(plainName(logName), "log"), first, last})
}

func summarise(a *blame.Assessment, logName string) string {
	if len(a.Candidates) == 0 {
		return "The build passed."
	}
	c := a.Candidates[0]
	lead := verdicts[a.Verdict]
	switch e := c.Errors[0]; {
	case c.Flaky:
		lead = "The failure looks flaky"
	case e.Kind == buildlog.Timeout:
		return fmt.Sprintf("%s: %s; %s.", lead, phrase(c, logName), hangs[e.Code].looksLike)
	case e.Kind == buildlog.UnknownError && !a.Log.Failed:
		return "The log shows neither success nor a known failure, and the exit status was not given."
	}
	return fmt.Sprintf("%s: %s.", lead, phrase(c, logName))
}

func strategy(c *blame.Candidate) string {
	switch e := c.Errors[0]; {
	case c.Flaky:
		return "Run it again, and report the flakiness to its owner. No change to the patch is indicated."
	case c.Verdict == blame.FailBaseline:
		return "Report it or repair it separately. No change to the patch is indicated."
	case c.Verdict == blame.FailInfrastructure && e.Kind == buildlog.DependencyError:
		return "The patch does not change this dependency: check the registry, its credentials and the baseline."
	case e.Kind == buildlog.PolicyError && e.Code == "coverage":
		return "Meet the rule: add tests for the code that lacks them."
	case e.Symbol != "" && e.Correlation == blame.DownstreamCallsite && e.Origin.Line > 0:
		return "Update every use to match the changed declaration, or restore the declaration."
	default:
		return kinds[e.Kind].strategy
	}
}

func nextActions(a *blame.Assessment, logName string) []string {
	var actions []string
	for i, c := range a.Candidates[:min(len(a.Candidates), maxActed)] {
		if i == 0 || c.Errors[0].Certain {
			actions = append(actions, actionsFor(c, logName, i == 0)...)
		}
	}
	switch {
	case a.Verdict == blame.FailPatchRelated || a.Verdict == blame.FailPolicy:
		actions = append(actions, "Then run the whole build again.")
	case a.Verdict == blame.Inconclusive && !a.Candidates[0].Flaky && a.Candidates[0].Errors[0].Kind != buildlog.Timeout:
		actions = append(actions, "To learn whose failure it is, give the patch (--patch) and a log from before it (--baseline).")
	}
	return actions
}

func actionsFor(c *blame.Candidate, logName string, leads bool) []string {
	e, what := c.Errors[0], phrase(c, logName)
	switch {
	case c.Flaky:
		return []string{fmt.Sprintf("Run the build again, and report the %s as flaky.", what)}
	case c.Verdict == blame.FailBaseline:
		return []string{fmt.Sprintf("Report the %s separately: it predates the patch.", what)}
	case e.Kind == buildlog.Timeout:
		return []string{fmt.Sprintf("%s the %s, and %s.", kinds[e.Kind].verb, what, hangs[e.Code].check)}
	case c.Verdict == blame.FailInfrastructure:
		return []string{fmt.Sprintf("%s the %s.", kinds[buildlog.InfrastructureError].verb, what)}
	case e.Kind == buildlog.PolicyError && e.Code == "coverage":
		return []string{fmt.Sprintf("Add tests to raise the coverage, for the %s.", what)}
	}
	actions := []string{fmt.Sprintf("%s the %s.", kinds[e.Kind].verb, what)}
	origin := plainPlace(e.Origin)
	if leads && origin != "" && e.Origin.File != e.File && c.Verdict == blame.FailPatchRelated && !isTestFile(e.Origin.File) {
		actions = append(actions, fmt.Sprintf("Start from the patch's change at %s.", origin))
	}
	return actions
}

func isTestFile(file string) bool { return strings.Contains(strings.ToLower(path.Base(file)), "test") }
