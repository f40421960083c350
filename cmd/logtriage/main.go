// Command logtriage turns gigabytes of logs into a short, checkable summary of what went wrong.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"strings"
	"syscall"
	"time"
	_ "time/tzdata" // --tz must work on a machine with no zone files

	"github.com/logtriage/logtriage/report/triage"
)

// Exit statuses. Where several apply, the highest wins.
const (
	exitOK          = 0
	exitFinding     = 1
	exitTrouble     = 2 // bad usage, or an input not read in full
	exitInterrupted = 130
)

// readingStatus returns the exit status that the reading of the logs calls for.
func readingStatus(ctx context.Context, session *triage.Session) int {
	switch {
	case ctx.Err() != nil:
		return exitInterrupted
	case len(session.Problems()) > 0:
		return exitTrouble
	}
	return exitOK
}

// A second signal ends the process at once, unless it is only the first one
// again: timeout(1) signals both its child and the child's group.
const signalEcho = 500 * time.Millisecond

// A command is a function of its arguments and streams. It returns the exit status.
type command struct {
	name, summary string
	run           func(ctx context.Context, args []string, s streams) int
}

func commands() []command {
	return []command{
		{"scan", "summarise logs (the default command)", runScan},
		{"watch", "follow logs, and alert when an incident opens or closes", runWatch},
		{"show", "print the records behind a signature, class or trace", runShow},
		{"verify", "check a summary or a written report against the raw logs", runVerify},
		{"narrate", "have a model write the report, behind that check", runNarrate},
		{"build", "turn a failed build's log into a repair packet", runBuild},
		{"mcp", "serve these to an agent", runMCP},
	}
}

// The garbage between two collections may be a third of what is live, and of the ballast. That is
// never touched, so it takes no memory, and spares a small heap from being collected often.
// It comes in pieces, as the runtime clears the whole of one that overlaps memory used before.
const garbagePercent, ballastPieces, ballastPieceBytes = 33, 64, 1 << 20

func main() {
	debug.SetGCPercent(garbagePercent)
	var ballast [ballastPieces][]byte
	for i := range ballast {
		ballast[i] = make([]byte, ballastPieceBytes)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, func() { time.AfterFunc(signalEcho, stop) })
	// A closed pipe then fails the write instead of killing the process. Ignoring
	// the signal would do that too, but child processes would inherit it.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	status := run(ctx, os.Args[1:], streams{in: os.Stdin, out: os.Stdout, err: os.Stderr})
	runtime.KeepAlive(&ballast)
	os.Exit(status)
}

func run(ctx context.Context, args []string, s streams) int {
	s.out, s.err = &guard{to: s.out}, &guard{to: s.err}
	if len(args) > 0 && args[0] == "help" {
		args = append(args[1:len(args):len(args)], "--help")
	}
	if len(args) > 0 {
		if c := commandNamed(args[0]); c != nil {
			return c.run(ctx, args[1:], s)
		}
	}
	return runScan(ctx, args, s)
}

func commandNamed(name string) *command {
	for _, c := range commands() {
		if c.name == name {
			return &c
		}
	}
	return nil
}

func commandList() string {
	var list strings.Builder
	for _, c := range commands() {
		fmt.Fprintf(&list, "  %-9s %s\n", c.name, c.summary)
	}
	return list.String()
}

// version is the module's version, which the go command takes from the repository.
func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}

func versionLine() string {
	return fmt.Sprintf("logtriage %s %s %s/%s\n", version(), runtime.Version(), runtime.GOOS, runtime.GOARCH)
}
