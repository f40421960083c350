// Package buildlog turns the output of a build into diagnostics. It captures a
// command's output, reads a log in one pass with bounded memory, and reads the
// patch that the build was given.
package buildlog

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"io/fs"
	"strings"

	"github.com/logtriage/logtriage/ingest"
	"github.com/logtriage/logtriage/ingest/buildlog/internal/paths"
	"github.com/logtriage/logtriage/ingest/buildlog/internal/secret"
	"github.com/logtriage/logtriage/ingest/buildlog/internal/tools"
)

// Options is what is known of a run besides its log. All of it is optional.
type Options struct {
	Command   []string
	ExitCode  *int
	Workspace string // the repository's absolute path during the run
	Tree      fs.FS  // the repository's files
	Patch     *Patch
	// Environment holds NAME=value entries. The values of the secret ones are hidden.
	Environment []string
}

// A Log is what a run's output says.
type Log struct {
	// Passed is true for an exit status of 0 or, if the status is unknown, for a
	// log that ends in success and shows no failure.
	Passed bool
	// Failed is true if the status or a tool says so. A log may be neither.
	Failed bool
	// ExitCode is the one given or the one that the log states, or nil.
	ExitCode *int
	// Diagnostics holds the tools' errors in the log's order and, if none explains
	// the run's end, the likeliest passages, best first. It is empty only if Passed.
	Diagnostics []*Diagnostic
	// Tail is the end of the run that failed.
	Tail []Line
	// Notes says what was cut, skipped or overruled.
	Notes []string

	Lines      int
	Bytes      int64 // after decompression
	Dropped    int   // errors past the limit that no Count includes
	Redactions int   // secrets removed from the text that was kept
}

// Read reads a log, plain or compressed, to its end. If it fails part of the way
// through, it returns what it has read along with the error.
func Read(ctx context.Context, r io.Reader, opts Options) (*Log, error) {
	text, err := ingest.OpenText(r)
	if err != nil {
		return nil, err
	}
	defer func() { _ = text.Close() }()
	result, err := tools.Parse(ctx, secret.In(opts.Environment).Reader(text), strings.Join(opts.Command, " "))

	log := &Log{ExitCode: opts.ExitCode, Lines: result.Lines, Bytes: result.Bytes, Dropped: result.Dropped}
	if log.ExitCode == nil && result.ExitCode != 0 {
		log.ExitCode = &result.ExitCode
	}
	log.settle(result, err == nil)
	if !log.Passed {
		c := &cleaner{paths: newResolver(result, opts), command: opts.Command, redactions: result.Keys}
		for _, f := range choose(result, log.ExitCode) {
			log.Diagnostics = append(log.Diagnostics, c.diagnostic(f))
		}
		log.Redactions = c.redactions
		log.Tail = c.excerpt(result.Tail)
	}
	if result.Clipped > 0 {
		log.Notes = append(log.Notes, fmt.Sprintf("overlong lines of which only the start was read: %d", result.Clipped))
	}
	if err != nil {
		log.Notes = append(log.Notes, fmt.Sprintf("the log is truncated: reading stopped after line %d", result.Lines))
	}
	return log, err
}

// settle decides whether the run passed. An exit status is the last word.
func (l *Log) settle(r *tools.Result, readInFull bool) {
	reported := withStanding(r.Findings, tools.Reported)
	if l.ExitCode != nil {
		l.Passed, l.Failed = *l.ExitCode == 0, *l.ExitCode != 0
		if l.Passed && r.Failed && len(reported) > 0 {
			l.Notes = append(l.Notes, fmt.Sprintf("the exit status is 0, but line %d reports a failure: does a pipe hide the status?", reported[0].Start()))
		}
		return
	}
	l.Failed = r.Failed || len(reported) > 0
	l.Passed = !l.Failed && readInFull && r.Succeeded && len(withStanding(r.Findings, tools.Sign)) == 0
	if !l.Failed {
		l.Notes = append(l.Notes, "the exit status is unknown, so the verdict rests on the log alone")
	}
}

func newResolver(result *tools.Result, opts Options) *paths.Resolver {
	r := &paths.Resolver{Tree: opts.Tree, GoPackages: result.GoPackages}
	if opts.Workspace != "" {
		r.Roots = append(r.Roots, opts.Workspace)
	}
	if opts.Patch != nil {
		for _, file := range opts.Patch.Files {
			r.Changed = append(r.Changed, file.Path)
		}
	}
	for _, f := range append(withStanding(result.Findings, tools.Reported), result.Passages...) {
		r.Learn(cmp.Or(f.Report, f.File))
		for _, frame := range f.Stack {
			r.Learn(frame.File)
		}
	}
	for _, root := range result.Roots {
		r.Learn(root + "/")
	}
	r.Roots = append(r.Roots, result.Roots...)
	return r
}
