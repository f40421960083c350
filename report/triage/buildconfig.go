package triage

import (
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/kballard/go-shellquote"
)

// A BuildConfig names a build, and the evidence to judge it by. Of its files, one may be "-", which reads Stdin.
type BuildConfig struct {
	Log      string // the build's saved log
	Run      bool   // run Command, and read no saved log
	Command  []string
	ExitCode *int
	Stdin    io.Reader

	// Workspace is the repository's root during the build, and Tree is where its files can be read now, if anywhere.
	Workspace, Tree string

	Patch, Base, Baseline, Flaky, Previous string
	Reruns                                 []string

	Profile string
	Budget  int

	Timeout   time.Duration
	Retries   int
	Artifacts string
}

// Options returns the settings that run no program.
func (c *BuildConfig) Options() []Option {
	return []Option{
		parsedOption(&c.Budget, "budget", Integer, "print at most `SIZE` bytes (default 8KiB)", ParseSize),
		TextOption(&c.Profile, "profile", "your `ID` for this check, given back as verifierProfileId"),
		TextOption(&c.Workspace, "workspace", "the repository's root `DIR` during the build (default the working directory)"),
		TextOption(&c.Patch, "patch", "the change under test is the unified diff in `FILE`"),
		TextOption(&c.Baseline, "baseline", "the `LOG` of the same command before the change"),
		ListOption(&c.Reruns, "rerun", "the `LOG` of the same command on the same code"),
		TextOption(&c.Flaky, "flaky", "`FILE` names the tests known to be flaky, one a line"),
		TextOption(&c.Previous, "previous", "say what changed since this `PACKET`, in JSON"),
		parsedOption(&c.ExitCode, "exit-code", Integer, "the saved log's command exited with status `N`", parseExitCode),
		parsedOption(&c.Command, "command", Text, "the saved log's command was `STRING`", parseCommand),
	}
}

// RunOptions returns the settings for running git or the build itself.
func (c *BuildConfig) RunOptions() []Option {
	return []Option{
		TextOption(&c.Base, "base", "the change under test is all that the workspace has done since git's `REF`"),
		parsedOption(&c.Timeout, "timeout", Text, "end CMD and its process group after `DURATION`", ParseDuration),
		parsedOption(&c.Retries, "retries", Integer, "rerun a failed CMD up to `N` times, to tell if it is flaky", AtLeast(0)),
		TextOption(&c.Artifacts, "artifacts", "keep CMD's output in `DIR` (default a new temporary directory)"),
	}
}

// parseExitCode takes any whole number, as Windows has large and negative statuses.
func parseExitCode(text string) (*int, error) {
	n, err := strconv.Atoi(text)
	if err != nil {
		return nil, errors.New("use a whole number")
	}
	return &n, nil
}

// parseCommand reads a command line as arguments, or as a script if it needs a shell.
func parseCommand(text string) ([]string, error) {
	args, err := shellquote.Split(text)
	if err != nil {
		return nil, errors.New("close its quotes")
	}
	if len(args) > 0 && strings.Contains(args[0], "=") || strings.ContainsAny(text, "\n`") || strings.Contains(text, "$(") ||
		slices.ContainsFunc(args, isShellSyntax) {
		return []string{"sh", "-c", text}, nil
	}
	return args, nil
}

func isShellSyntax(word string) bool {
	return word == "&&" || word == "||" || word == "|" || strings.HasSuffix(word, ";") ||
		strings.IndexAny(strings.TrimLeft(word, "12"), "<>$") == 0
}
