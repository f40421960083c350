package buildlog

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/bytedance/sonic"

	"github.com/logtriage/logtriage/ingest/buildlog/internal/record"
)

const (
	exitInterrupted = 130
	// grace is the time that a command has to print its last words once it is told
	// to stop, and that its orphans have to close their output once it has ended.
	grace = 2 * time.Second
)

// A Command is a build to run.
type Command struct {
	Args      []string
	Dir       string        // the working directory; "" is the current one
	Timeout   time.Duration // 0 is none
	Artifacts string        // the directory to write to, which is created if need be
	Prefix    string        // starts the artifacts' names, to tell one run from another
}

// An Artifact is a file that holds a run's output or describes the run.
type Artifact struct {
	Path  string
	Size  int64 // before compression
	Whole bool  // false if output may be missing from it
}

// A Run is a command that has ended.
type Run struct {
	// ExitCode is the command's own, or 128 plus the signal that ended it, or
	// ExitTimeout, or 130 if the context was cancelled.
	ExitCode int
	// Artifacts lists the merged log, which [Read] reads, then standard output,
	// standard error and the description. None is redacted.
	Artifacts []Artifact
}

// description is the content of run.json.
type description struct {
	Argv        []string           `json:"argv"`
	Directory   string             `json:"directory"`
	Started     time.Time          `json:"started"`
	DurationMs  int64              `json:"durationMs"`
	TimeoutMs   int64              `json:"timeoutMs"`
	ExitCode    int                `json:"exitCode"`
	TimedOut    bool               `json:"timedOut"`
	Interrupted bool               `json:"interrupted"`
	Truncated   bool               `json:"truncated"`
	Environment record.Environment `json:"environment"`
}

// Capture runs a command with no input and stores its output, compressed and
// readable by the owner only. A timeout, or the end of ctx, ends its whole process
// group. An error means that the command did not start or its output was not stored.
func Capture(ctx context.Context, c Command) (*Run, error) {
	if len(c.Args) == 0 {
		return nil, errors.New("no command to run")
	}
	dir, err := filepath.Abs(c.Dir)
	if err != nil {
		return nil, err
	}
	output, err := record.NewOutput(c.Artifacts, c.Prefix)
	if err != nil {
		return nil, err
	}
	d := &description{Argv: c.Args, Directory: dir, TimeoutMs: c.Timeout.Milliseconds()}
	if err := errors.Join(d.run(ctx, c, output), output.Close()); err != nil {
		if d.Started.IsZero() {
			output.Remove()
		}
		return nil, err
	}
	run := &Run{ExitCode: d.ExitCode}
	for _, file := range output.Files() {
		run.Artifacts = append(run.Artifacts, Artifact{file.Path, file.Size, !d.Truncated})
	}
	d.Environment = record.Fingerprint(ctx, c.Args[0], dir)
	text, err := sonic.ConfigStd.MarshalIndent(d, "", "  ")
	if err != nil {
		return nil, err
	}
	name := filepath.Join(c.Artifacts, c.Prefix+"run.json")
	run.Artifacts = append(run.Artifacts, Artifact{name, int64(len(text) + 1), true})
	return run, record.WriteFile(name, append(text, '\n'))
}

// run runs the command to its end and notes how it went.
func (d *description) run(ctx context.Context, c Command, output *record.Output) error {
	limited, cancel := ctx, func() {}
	if c.Timeout > 0 {
		limited, cancel = context.WithTimeout(ctx, c.Timeout)
	}
	defer cancel()
	cmd := exec.CommandContext(limited, c.Args[0], c.Args[1:]...)
	cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = c.Dir, output.Stdout, output.Stderr, grace
	record.Isolate(cmd)
	stopped := false // Wait returns only after any call of Cancel has
	cmd.Cancel = func() error {
		stopped = true
		return record.StopGroup(cmd.Process)
	}
	if err := cmd.Start(); err != nil {
		return fmt.Errorf("cannot run %s: %w", c.Args[0], startError(err))
	}
	d.Started = time.Now().UTC()
	err := cmd.Wait()
	d.DurationMs = time.Since(d.Started).Milliseconds()
	if cmd.ProcessState == nil {
		return err
	}
	d.ExitCode, d.Truncated = record.ExitCode(cmd.ProcessState), !output.Drained()
	if stopped {
		record.KillGroup(cmd.Process)
		if d.ExitCode, d.TimedOut = ExitTimeout, true; ctx.Err() != nil {
			d.ExitCode, d.TimedOut, d.Interrupted = exitInterrupted, false, true
		}
	}
	return nil
}

// startError drops the wrappers that repeat the program's name.
func startError(err error) error {
	if lookup, ok := errors.AsType[*exec.Error](err); ok {
		return lookup.Err
	}
	if start, ok := errors.AsType[*os.PathError](err); ok && start.Op != "chdir" {
		return start.Err
	}
	return err
}
