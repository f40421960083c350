package buildlog

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/logtriage/logtriage/ingest/buildlog/internal/tools"
)

// ExitTimeout is the status of a command that was stopped for its time, as
// timeout(1) and [Capture] give it.
const ExitTimeout = 124

// lastWords is how many of a stopped run's last lines can say what it waited for.
const lastWords = 5

// maxGuesses is as many as a packet has room for.
const maxGuesses = 5

// guessLines is about as much of a log as a reader will go through on a guess.
const guessLines = 50

// longAfter is more lines than a build tool needs to wind down after an error.
const longAfter = 100

// looseTools are read from a single line that any script may print on its way, so
// their errors do not show that the run is understood.
var looseTools = []string{"cc", "ld", "make", "ci", "docker"}

// stoppedRuns are the exit statuses that shells give a meaning.
var stoppedRuns = map[int]string{
	126: "a command could not be executed",
	127: "a command was not found",
	130: "the run was interrupted",
	137: "the run was killed, as happens when memory runs out",
	143: "the run was terminated from outside",
}

func withStanding(findings []*tools.Finding, standing tools.Standing) []*tools.Finding {
	var with []*tools.Finding
	for _, f := range findings {
		if f.Standing == standing {
			with = append(with, f)
		}
	}
	return with
}

// choose picks the findings that explain a run which did not pass. Guesses are
// offered only where the tools' own errors leave a doubt.
func choose(r *tools.Result, exitCode *int) []*tools.Finding {
	found, signs := withStanding(r.Findings, tools.Reported), withStanding(r.Findings, tools.Sign)
	end := cmp.Or(r.Ending(), &tools.Finding{Kind: tools.Unknown, Standing: tools.Passage, Tool: "unknown"})
	end.Message = "no known tool reported an error; this is the end of the output"
	if len(end.Excerpt) == 0 {
		end.Message = "the command printed nothing"
	}
	status := 0
	if exitCode != nil {
		status = *exitCode
	}
	switch {
	case status == ExitTimeout && !has(found, tools.Timeout):
		end.Kind, end.Standing, end.Message, end.Task = tools.Timeout, tools.Reported, "the run was stopped at its time limit", r.Phase
		found = append(found, end)
	case stoppedRuns[status] != "" && len(found) == 0 && has(signs, tools.Infrastructure):
		signs[0].Standing = tools.Reported
		found = signs[:1]
	case stoppedRuns[status] != "" && (len(found) == 0 || status > 128 && !has(found, tools.Infrastructure)):
		end.Kind, end.Standing, end.Message = tools.Infrastructure, tools.Reported, fmt.Sprintf("exit status %d: %s", status, stoppedRuns[status])
		found = append(found, end)
	case len(found) == 0:
		shown := slices.Concat(signs, guesses(r.Passages, end, nil))
		if len(signs) == 0 && len(shown) > 0 && status != 0 {
			r.Classify(shown[0])
		}
		return widened(r, shown)
	}
	for _, f := range found {
		if f.Kind == tools.Timeout && f.Code == "" {
			f.Code = waitingFor(f)
		}
	}
	return append(found, doubts(r, found, end)...)
}

// doubts is the guesses that deserve a place after the tools' own errors.
func doubts(r *tools.Result, found []*tools.Finding, end *tools.Finding) []*tools.Finding {
	if len(end.Excerpt) == 0 {
		return nil
	}
	isLoose := !slices.ContainsFunc(found, func(f *tools.Finding) bool {
		return !slices.Contains(looseTools, f.Tool) && !tools.IsFormat(f.Tool) || f.System != ""
	})
	isOutlived := end.Kind == tools.Unknown && outlived(found, end)
	// A CI job may go on after a step fails, and one step's errors do not explain another.
	explained := map[int]bool{}
	for _, f := range found {
		explained[r.StepOf(f)] = true
	}
	passages := slices.DeleteFunc(slices.Clone(r.Passages), func(p *tools.Finding) bool {
		isDoubt := !explained[r.StepOf(p)] || isLoose && p.Emphatic || isOutlived && p.Start() > found[len(found)-1].End()
		return !isDoubt || p.Late && !isLoose
	})
	if !isOutlived && explained[r.StepOf(end)] {
		return distinct(passages, found)
	}
	return guesses(passages, end, found)
}

// outlived reports whether a run went on for so long after its errors that they
// may not be what ended it. A test runner does so as a matter of course.
func outlived(found []*tools.Finding, end *tools.Finding) bool {
	return !slices.ContainsFunc(found, func(f *tools.Finding) bool {
		return f.Test != "" || f.Package != "" || f.System != "" || f.Repeats > 0 || f.End()+longAfter > end.Start()
	})
}

func has(findings []*tools.Finding, kind tools.Kind) bool {
	return slices.ContainsFunc(findings, func(f *tools.Finding) bool { return f.Kind == kind })
}

// guesses puts the end of the output after the best passage, if that one is
// emphatic, and ahead of the others: most tools fail with their last words.
func guesses(passages []*tools.Finding, end *tools.Finding, found []*tools.Finding) []*tools.Finding {
	at := 0
	if len(passages) > 0 && passages[0].Absorb(end) {
		return distinct(passages, found)
	}
	if len(passages) > 0 && passages[0].Emphatic && !passages[0].Late {
		at = 1
	}
	return distinct(slices.Insert(slices.Clone(passages), at, end), found)
}

// widened gives the ending the lines that the other guesses leave unused: the
// fewer the clues, the more the last words matter.
func widened(r *tools.Result, shown []*tools.Finding) []*tools.Finding {
	spare := guessLines
	for _, f := range shown {
		if len(f.Excerpt) > 0 {
			spare -= f.End() - f.Start() + 1
		}
	}
	for _, f := range shown {
		if f.Ending && len(f.Excerpt) > 0 {
			r.Widen(f, spare, shown)
		}
	}
	return shown
}

// distinct is the first guesses that add to what is found, and to each other.
func distinct(ranked, found []*tools.Finding) []*tools.Finding {
	shown := slices.Clone(found)
	for _, f := range ranked {
		if len(shown) < len(found)+maxGuesses && f.Yield(shown) {
			shown = append(shown, f)
		}
	}
	return shown[len(found):]
}

// waitingFor says what a hang looks like, from the last lines before it.
func waitingFor(f *tools.Finding) string {
	for _, line := range slices.Backward(f.Excerpt[max(len(f.Excerpt)-lastWords, 0):]) {
		switch text := strings.ToLower(line.Text); {
		case containsAny(text, "deadlock", "waiting to lock", "waiting for file lock", "waiting for lock", "did not exit"):
			return "deadlock"
		case tools.IsExhaustion(text) || containsAny(text, "gc overhead", "heap space"):
			return "resources"
		case tools.IsNetwork(text) || containsAny(text, "downloading", "fetching", "http fetch", "pulling ", "connecting to", "retrying"):
			return "network"
		}
	}
	return ""
}

func containsAny(s string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(s, part) })
}
