package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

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
	triage.BuildConfig
	format *string
	models modelFlags
}

func runBuild(ctx context.Context, args []string, s streams) int {
	var f buildFlags
	fs := newFlagSet("build", buildHelp)
	f.format = fs.format("text", "json", "markdown", "github")
	fs.add(f.Options())
	fs.add(f.RunOptions())
	f.models.register(fs)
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
	if f.Tree, f.Stdin = cmp.Or(f.Workspace, "."), s.in; runs {
		f.Run, f.Command, f.Workspace = true, fs.Args(), f.Tree
	} else {
		f.Log = cmp.Or(fs.Arg(0), ingest.Stdin)
	}
	built, err := triage.Build(ctx, &f.BuildConfig)
	status := exitOK
	if err != nil && !errors.Is(err, context.Canceled) {
		status = s.fail(err)
	}
	if errors.Is(err, outfile.ErrOtherKind) && built == nil {
		return status // as for any output of ours
	}
	if built != nil {
		status = max(status, f.write(ctx, built.Packet, model, s))
	}
	switch {
	case ctx.Err() != nil:
		return exitInterrupted
	case runs && status != exitTrouble:
		return *built.ExitCode
	}
	return trouble(status)
}

// check holds the flags and the operands to one of the two forms of the command.
func (f *buildFlags) check(fs *flagSet, s streams) error {
	runs, misplaced, purpose := fs.ArgsLenAtDash() >= 0, []string{"timeout", "retries", "artifacts"}, "a command after --"
	if runs {
		misplaced, purpose = []string{"exit-code", "command"}, "a saved log"
	}
	inputs := append([]string{f.Patch, f.Baseline, f.Flaky, f.Previous}, f.Reruns...)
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
	case f.Patch != "" && f.Base != "":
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
	status := s.wrote(s.writeWithin(cmp.Or(f.Budget, packet.DefaultBudget), func(w io.Writer, budget int) error {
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
