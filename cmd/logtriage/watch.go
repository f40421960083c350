package main

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime/debug"
	"sync"

	"github.com/logtriage/logtriage/cmd/logtriage/internal/view"
	"github.com/logtriage/logtriage/ingest"
	"github.com/logtriage/logtriage/ingest/redact"
	"github.com/logtriage/logtriage/report/triage"
)

const watchHelp = `Follow logs, and say when an incident opens, when its cause changes, and when it is over.

Usage:
  logtriage watch [flags] [INPUT...]

On a terminal it shows a full-screen view, where ? lists the keys.
Elsewhere it prints a line an alert.

Examples:
  logtriage watch /var/log/app/
  kubectl logs -f deploy/checkout | logtriage watch
  logtriage watch --webhook "$SLACK_WEBHOOK" /var/log/app/ > alerts.log
  logtriage watch --json --exec 'jq -r .text | wall' /var/log/app/
  logtriage watch --replay --window 24h incident-logs/

Exit status: 0 done, 2 bad usage or an input not read in full, 130 interrupted.
`

// watchMemory makes the collector work harder before a long watch grows past this many bytes.
const watchMemory = 224 << 20

func runWatch(ctx context.Context, args []string, s streams) int {
	var watch triage.Watch
	config := new(triage.Config)
	fs := newFlagSet("watch", watchHelp)
	fs.add(watch.Options())
	format := fs.format("text", "json")
	fs.inputs(config)
	fs.Lookup("workers").Hidden = true // one reads, in order
	fs.checks = append(fs.checks, func() error { return watch.Check(config) })
	if status, done := fs.parse(args, s); done {
		return status
	}
	if config.Inputs = fs.Args(); len(config.Inputs) == 0 {
		if isTerminal(s.in) {
			return s.fail(triage.WithHint(errors.New("no input"), "name a log file or directory, or pipe logs in; see logtriage watch --help"))
		}
		config.Inputs = []string{ingest.Stdin}
	}
	config.Stdin, config.Args = s.in, fs.commandLine
	session, err := triage.New(*config)
	if err != nil {
		return fs.misused(err, s)
	}
	defer session.Close()
	if os.Getenv("GOMEMLIMIT") == "" {
		defer debug.SetMemoryLimit(debug.SetMemoryLimit(watchMemory))
	}

	s.err = &lockedWriter{to: s.err}
	watch.JSON = *format == "json"
	if !fs.Changed("format") && !watch.JSON && isCapableTerminal(s.out) {
		err = watchInView(ctx, session, watch, s)
	} else {
		watch.Out, watch.HookOutput, watch.Warn = s.out, s.err, s.say
		err = session.Watch(ctx, watch)
	}
	if failed, ok := errors.AsType[triage.OutputError](err); ok {
		return s.wrote(failed)
	} else if err != nil {
		return s.fail(err)
	}
	return readingStatus(ctx, session)
}

// watchInView shows the view until it is left, and then prints what would have been printed without it.
func watchInView(ctx context.Context, session *triage.Session, watch triage.Watch, s streams) error {
	var alerts, warnings bytes.Buffer
	later := streams{err: &lockedWriter{to: &warnings}}
	v := view.New(view.Options{Out: unguarded(s.out), Color: s.style("text").Color, SaveIn: saveFolder(session.Inputs())})
	watch.Out, watch.HookOutput, watch.Show = &alerts, io.Discard, v.Show
	watch.Warn = func(all ...triage.Warning) {
		for _, w := range all {
			later.say(w)
			v.Warn(redact.Printable(w.Text))
		}
	}
	err := v.Run(ctx, func(ctx context.Context) error { return session.Watch(ctx, watch) })
	_, _ = warnings.WriteTo(s.err) // there is nowhere left to report a failure of standard error
	_, outErr := alerts.WriteTo(s.out)
	return errors.Join(err, outErr)
}

// saveFolder returns the working folder, unless what is saved there would be read as a log.
func saveFolder(inputs []string) string {
	here, _ := filepath.Abs(".") // without one, nothing is below an input
	for _, input := range inputs {
		folder, _ := filepath.Abs(input)
		if below, err := filepath.Rel(folder, here); err == nil && filepath.IsLocal(below) {
			return os.TempDir()
		}
	}
	return "."
}

// A lockedWriter may be written to from several goroutines.
type lockedWriter struct {
	mu sync.Mutex
	to io.Writer
}

func (w *lockedWriter) Write(p []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.to.Write(p)
}
