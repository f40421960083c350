package tools

import (
	"cmp"
	"slices"
	"strings"

	"github.com/logtriage/logtriage/ingest/buildlog/internal/lines"
)

// steps follows a CI job from step to step, so that the errors which a passing
// step printed are not taken for the failure.
type steps struct {
	firstFinding int  // index of the current step's first finding
	failed       bool // some step has failed
	endedAt      int  // the line at which the latest one did
	phase        string
	command      string   // the first line of the current step's script
	wrapper      *Finding // a runner's report of a failure, which any tool's own error under it replaces
	headed       bool     // the log has the settings that GitHub Actions lists under a step's name
}

// maxSteps is how many failed steps are told apart: as many as a packet has room for.
const maxSteps = 5

// closingLines allows for an action's line on its duration, after its error.
const closingLines = 2

var (
	stepEnds = []string{
		`The command "`, "Process completed with exit code ", "ERROR: Job failed: ", "Exited with code ",
		"ERROR: script returned exit code ", "Bash exited with code ", "Error: Process completed with exit code ",
	}
	stepStatus = lazy(`(?:exited with|exit code|exit status|Exited with code)(?: code)? '?(\d+)'?(?:\.| during .*)?$`)
)

// stallNotices are how CI services say that they stopped a job for its time.
var stallNotices = []string{
	"^No output has been received in the last", "^The job exceeded the maximum time limit",
	"has exceeded the maximum execution time", "^Too long with no output", "^ERROR: Job failed: execution took longer",
	"^Build timed out (after", "^Timeout has been exceeded", "' has timed out after",
}

func stepRules() []rule {
	ends := make([]string, len(stepEnds))
	for i, prefix := range stepEnds {
		ends[i] = "^" + prefix
	}
	return []rule{
		{stallNotices, (*scan).stall},
		{append(ends, `" exited with `), (*scan).stepEnd},
		{[]string{"^$ "}, (*scan).prompt},
		{[]string{"^##[group]Run ", "^Post job cleanup.", "^Cleaning up orphan processes"}, (*scan).stepStart},
	}
}

func isStepEnd(raw string) bool {
	return raw != "" && raw[0] >= 'B' && raw[0] <= 'T' && hasPrefix(raw, stepEnds...)
}

func (s *scan) stall(text string) int {
	if strings.Contains(text, "has timed out after") && !hasPrefix(text, "The action") {
		return 0
	}
	if !s.steps.failed {
		s.report(Finding{Kind: Timeout, Tool: "ci", Message: text, Task: cmp.Or(s.golang.running, s.steps.phase), Ending: true}, -tailLines/2, 1)
	}
	s.failStep(1)
	return 1
}

func (s *scan) stepEnd(text string) int {
	status := stepStatus.first(text)
	switch {
	case status == "":
		return 0
	case number(status) == 0:
		s.passages.current = nil // not even as clean-up
		s.passStep()
	default:
		if !s.steps.failed {
			s.result.ExitCode = number(status)
		}
		s.failStep(1)
	}
	return 1
}

// stepStart ends the step before it, as GitHub Actions remarks only on failure.
// An action, unlike a script, fails with no status: just an error among its last words.
func (s *scan) stepStart(text string) int {
	title, isRun := strings.CutPrefix(text, "##[group]Run ")
	heading := 1
	if isRun {
		if heading = s.stepHeading(title); heading == 0 {
			return 1
		}
	}
	s.outcome.jobEnded = !isRun
	if slices.ContainsFunc(s.span(-closingLines, 0), func(l lines.Line) bool { return l.Flagged && l.No > s.steps.endedAt }) {
		s.failStep(0)
	}
	s.passStep()
	s.steps.command = ownText(strings.ToLower(title))
	s.golang.listing = contains(s.joined(0, heading), "gofmt", "goimports", "gofumpt", "go fmt")
	return heading
}

// stepHeading measures the runner's "Run" group, which quotes the step's script and is none
// of its output. It is 0 for a group that a script has opened around its own output.
func (s *scan) stepHeading(title string) int {
	// The line that ends a group is dropped, and leaves a gap in the numbers.
	inGroup := func(k int) bool {
		return s.has(k) && s.window[s.at+k].No == s.window[s.at].No+k && !hasPrefix(s.raw(k), "##[group]")
	}
	end, hasSettings := 1, false
	for ; end < lookAhead && inGroup(end); end++ {
		hasSettings = hasSettings || hasPrefix(s.raw(end), "shell: ") || end == 1 && (s.raw(end) == "with:" || s.raw(end) == "env:")
	}
	isClosed := end < lookAhead && s.has(end) && s.window[s.at+end].No > s.window[s.at].No+end
	s.steps.headed = s.steps.headed || hasSettings
	switch isAction := !strings.Contains(title, " ") && contains(title, "@", "/.github/"); {
	case hasSettings && isClosed:
		return end
	case hasSettings || isAction:
		return 1
	// In a log without the settings, only a group that closes around some output is a script's.
	case !s.steps.headed && (end == 1 || !isClosed || s.line(1) == title):
		return 1
	}
	return 0
}

// prompt ends the step before a command that Travis CI has timed. It stops at
// once if a step of the set-up fails, and remarks on none that passes.
func (s *scan) prompt(string) int {
	if s.window[s.at].Timed {
		s.passStep()
	}
	return 0
}

// passStep forgets what a step that ended well has printed.
func (s *scan) passStep() {
	s.forget(s.steps.firstFinding)
	if s.steps.failed && len(s.passages.failed) < maxSteps*maxAnchors {
		s.passages.closeCleanUp()
	}
	s.steps.phase, s.passages.current, s.passages.signLines, s.passages.covered = "", nil, nil, 0
	s.jvm, s.golang, s.pytest, s.cargo, s.outcome.troubleAt = jvmState{}, goState{}, pytestState{}, cargoState{}, 0
}

// failStep closes a step that failed, and whose output ends before offset end.
func (s *scan) failStep(end int) {
	if !s.steps.failed {
		s.keepTail(end)
	}
	s.steps.failed, s.result.Failed, s.steps.endedAt = true, true, s.window[s.at].No
	s.steps.firstFinding = len(s.result.Findings)
	s.closePassages()
	if len(s.result.stepEnds) < maxSteps {
		s.result.stepEnds = append(s.result.stepEnds, s.steps.endedAt)
	}
}

// StepOf counts the CI steps that had failed before the one that printed f.
func (r *Result) StepOf(f *Finding) int {
	step, _ := slices.BinarySearch(r.stepEnds, f.Start())
	return step
}

// keepTail keeps the lines before offset end as the end of the failed run.
func (s *scan) keepTail(end int) {
	s.result.Tail = ownLines(trimBlank(s.span(-lookBehind, end)), lookBehind+1, lookBehind*maxText)
	s.result.command = cmp.Or(s.steps.command, s.command)
	s.result.Phase = ownText(cmp.Or(s.golang.running, s.steps.phase))
}

// finish settles the last step. After a failed one it is only the clean-up.
func (s *scan) finish() {
	s.result.Succeeded = s.succeeded()
	if s.steps.failed {
		s.passStep()
	} else {
		s.keepTail(0)
		s.closePassages()
	}
	s.result.Passages = s.passages.best()
}
