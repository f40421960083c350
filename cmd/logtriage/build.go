package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/kballard/go-shellquote"

	"github.com/logtriage/logtriage/ingest"
	"github.com/logtriage/logtriage/ingest/outfile"
	"github.com/logtriage/logtriage/report/packet"
	"github.com/logtriage/logtriage/report/triage"
	"github.com/logtriage/logtriage/severity/blame"
)

const buildHelp = `Say what failed in a build, where, whether the patch caused it, and what to do next.

Usage:
  logtriage build [flags] [LOG]
  logtriage build [flags] -- CMD...

LOG is a saved log, plain or compressed, or - for standard input. CMD is run in the workspace, and
its whole output is kept under --artifacts. With no --patch or --base, its patch is git's
uncommitted change. The packet is redacted; the artifacts lose only the values of secret environment
variables.

Examples:
  logtriage build --base origin/main -- go test ./...
  logtriage build --json --timeout 10m --retries 2 --previous last.json -- npm test
  logtriage build --exit-code 1 --patch change.diff --baseline main.log build.log
  gh run view --log-failed | logtriage build

Exit status for a LOG: 0 PASS, 1 any other verdict, 2 bad usage or an input not read in full.
For a CMD: its own, 124 on a timeout, 2 if --artifacts would replace another program's file,
125 if logtriage itself fails. For both: 130 interrupted.
`

// exitOwnFault stands in for exitTrouble when that could be a command's own status.
const exitOwnFault = 125

// buildFlags is the flags of build.
type buildFlags struct {
	format             *string
	budget             int
	profile, workspace string

	patch, base, baseline, flaky, previous string
	reruns                                 []string

	exitCode *int
	command  []string

	runs      bool // there is a command after --
	timeout   time.Duration
	retries   int
	artifacts string

	models modelFlags
}

func (f *buildFlags) register(fs *flagSet) {
	f.format = fs.format("text", "json", "markdown", "github")
	parsedVar(fs, &f.budget, "budget", "print at most `SIZE` bytes (default 8KiB)", triage.ParseSize)
	fs.StringVar(&f.profile, "profile", "", "your `ID` for this check, given back as verifierProfileId")
	fs.StringVar(&f.workspace, "workspace", "", "the repository's root `DIR` during the build (default the working directory)")
	fs.StringVar(&f.patch, "patch", "", "the change under test is the unified diff in `FILE`")
	fs.StringVar(&f.base, "base", "", "the change under test is all that the workspace has done since git's `REF`")
	fs.StringVar(&f.baseline, "baseline", "", "the `LOG` of the same command before the change")
	fs.StringArrayVar(&f.reruns, "rerun", nil, "the `LOG` of the same command on the same code (repeatable)")
	fs.StringVar(&f.flaky, "flaky", "", "`FILE` names the tests known to be flaky, one a line")
	fs.StringVar(&f.previous, "previous", "", "say what changed since this `PACKET`, in JSON")
	parsedVar(fs, &f.exitCode, "exit-code", "the saved log's command exited with status `N`", parseExitCode)
	parsedVar(fs, &f.command, "command", "the saved log's command was `STRING`", parseCommand)
	parsedVar(fs, &f.timeout, "timeout", "end CMD and its process group after `DURATION`", triage.ParseDuration)
	parsedVar(fs, &f.retries, "retries", "rerun a failed CMD up to `N` times, to tell if it is flaky", triage.AtLeast(0))
	fs.StringVar(&f.artifacts, "artifacts", "", "keep CMD's output in `DIR` (default a new temporary directory)")
	f.models.register(fs)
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

func runBuild(ctx context.Context, args []string, s streams) int {
	var f buildFlags
	fs := newFlagSet("build", buildHelp)
	f.register(fs)
	trouble := func(status int) int {
		if status == exitTrouble && slices.Contains(args, "--") {
			return exitOwnFault
		}
		return status
	}
	if status, done := fs.parse(args, s); done {
		return trouble(status)
	}
	model, err := f.models.model()
	if err = cmp.Or(f.check(fs, s), err); err != nil {
		return trouble(fs.misused(err, s))
	}
	runs := fs.ArgsLenAtDash() >= 0
	if runs {
		f.runs, f.command, f.workspace = true, fs.Args(), cmp.Or(f.workspace, ".")
	}
	// First, so that a wrong path costs no build, and the build's own files are no part of the patch.
	b, err := f.prepare(ctx, cmp.Or(f.workspace, "."), s.in)
	if err != nil {
		return trouble(s.fail(err))
	}
	defer b.close()
	if runs {
		err = b.run(ctx, &f)
	} else {
		err = b.readSaved(ctx, cmp.Or(fs.Arg(0), ingest.Stdin))
	}
	status := exitOK
	if err != nil && !errors.Is(err, context.Canceled) {
		status = s.fail(err)
	}
	if errors.Is(err, outfile.ErrOtherKind) && b.log == nil {
		return status // as for any output of ours
	}
	if b.log != nil {
		status = max(status, f.write(ctx, b.packet(), model, s))
	}
	switch {
	case ctx.Err() != nil:
		return exitInterrupted
	case runs && status != exitTrouble:
		return *b.log.ExitCode
	}
	return trouble(status)
}

// check holds the flags and the operands to one of the two forms of the command.
func (f *buildFlags) check(fs *flagSet, s streams) error {
	runs, misplaced, purpose := fs.ArgsLenAtDash() >= 0, []string{"timeout", "retries", "artifacts"}, "a command after --"
	if runs {
		misplaced, purpose = []string{"exit-code", "command"}, "a saved log"
	}
	inputs := append([]string{f.patch, f.baseline, f.flaky, f.previous}, f.reruns...)
	if !runs {
		inputs = append(inputs, cmp.Or(fs.Arg(0), ingest.Stdin))
	}
	switch {
	case fs.ArgsLenAtDash() > 0:
		return errors.New("give a log or a command, not both")
	case runs && fs.NArg() == 0:
		return errors.New("no command after --")
	case !runs && fs.NArg() > 1:
		return triage.WithHint(errors.New("build reads one log"), "to run a command, put -- before it: logtriage build -- make test")
	case !runs && fs.NArg() == 0 && isTerminal(s.in):
		return errors.New("give a log, or a command after --")
	case f.patch != "" && f.base != "":
		return errors.New("--patch and --base cannot be used together")
	case len(slices.DeleteFunc(inputs, func(name string) bool { return name != ingest.Stdin })) > 1:
		return errors.New("only one input can be standard input")
	}
	if i := slices.IndexFunc(misplaced, fs.Changed); i >= 0 {
		return fmt.Errorf("--%s is only for %s", misplaced[i], purpose)
	}
	return nil
}

// write prints the packet, after the model pass if there is a model. A model that
// fails costs only what it would have added.
func (f *buildFlags) write(ctx context.Context, p *packet.Packet, model *triage.Model, s streams) int {
	if model != nil && ctx.Err() == nil {
		if err := p.Explain(ctx, model); err != nil {
			s.warn("%v", err)
		}
	}
	status := s.wrote(s.writeWithin(cmp.Or(f.budget, packet.DefaultBudget), func(w io.Writer, budget int) error {
		out, err := p.Render(packet.Format(*f.format), budget)
		if err == nil {
			_, err = w.Write(out)
		}
		return err
	}))
	if p.Verdict() != blame.Pass {
		return max(status, exitFinding)
	}
	return status
}
