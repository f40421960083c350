package buildlog

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/bytedance/sonic"

	"github.com/logtriage/logtriage/ingest/buildlog/internal/record"
	"github.com/logtriage/logtriage/ingest/buildlog/internal/secret"
	"github.com/logtriage/logtriage/ingest/procgroup"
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
	Rerun     int           // 0 for the first run; a later one has its number in its artifacts' names
}

// A Run is a command that has ended.
type Run struct {
	// ExitCode is the command's own, or 128 plus the signal that ended it, or
	// ExitTimeout, or 130 if the context was cancelled.
	ExitCode int
	// Artifacts lists the merged log, which [Read] reads, then standard output,
	// standard error and the description. They lack the values of secret
	// environment variables, and are otherwise not redacted.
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
	if err := os.MkdirAll(c.Artifacts, 0o700); err != nil {
		return nil, err
	}
	secrets, files, run := secret.In(os.Environ()), c.artifactFiles(), &Run{}
	d := &description{Argv: secrets.Hide(c.Args), Directory: dir, TimeoutMs: c.Timeout.Milliseconds()}
	err = writeTogether(files[:], nil, func(to []io.Writer) error {
		output, err := record.NewOutput([descriptionAt]io.Writer(to), secrets)
		if err != nil {
			return err
		}
		if err := errors.Join(d.run(ctx, c, output), output.Close()); err != nil {
			return err
		}
		for i, size := range output.Sizes() {
			run.Artifacts = append(run.Artifacts, Artifact{files[i].path, size, !d.Truncated})
		}
		d.Environment = record.Fingerprint(ctx, c.Args[0], dir)
		text, err := sonic.ConfigStd.MarshalIndent(d, "", "  ")
		if err != nil {
			return err
		}
		run.ExitCode, run.Artifacts = d.ExitCode, append(run.Artifacts, Artifact{files[descriptionAt].path, int64(len(text) + 1), true})
		_, err = to[descriptionAt].Write(append(text, '\n'))
		return err
	})
	if err != nil {
		return nil, err
	}
	return run, nil
}

// HideSecrets returns args without the values of this process's secret environment variables.
func HideSecrets(args []string) []string { return secret.In(os.Environ()).Hide(args) }

// run runs the command to its end and notes how it went.
func (d *description) run(ctx context.Context, c Command, output *record.Output) error {
	limited, cancel := ctx, func() {}
	if c.Timeout > 0 {
		limited, cancel = context.WithTimeout(ctx, c.Timeout)
	}
	defer cancel()
	cmd := exec.CommandContext(limited, c.Args[0], c.Args[1:]...)
	cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = c.Dir, output.Stdout, output.Stderr, grace
	d.Started = time.Now().UTC()
	stopped, err := procgroup.Run(cmd)
	d.DurationMs = time.Since(d.Started).Milliseconds()
	if cmd.ProcessState == nil {
		return fmt.Errorf("cannot run %s: %w", d.Argv[0], startError(err))
	}
	d.ExitCode, d.Truncated = procgroup.ExitCode(cmd.ProcessState), !output.Drained()
	if stopped {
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
