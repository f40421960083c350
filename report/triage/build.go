package triage

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/logtriage/logtriage/ingest"
	"github.com/logtriage/logtriage/ingest/buildlog"
	"github.com/logtriage/logtriage/report/packet"
	"github.com/logtriage/logtriage/severity/blame"
)

// Built is a build, judged.
type Built struct {
	Packet   *packet.Packet
	ExitCode *int // nil if it is not known
}

// Build runs a build or reads its log, and judges it. If it read only a part, it returns both that and the error.
func Build(ctx context.Context, c *BuildConfig) (*Built, error) {
	// First, so that a wrong path costs no build, and the build's own files are no part of the patch.
	b, err := c.prepare(ctx)
	if err != nil {
		return nil, err
	}
	defer b.close()
	if c.Run {
		err = b.run(ctx, c)
	} else {
		err = b.readSaved(ctx, c.Log)
	}
	if b.log == nil {
		return nil, err
	}
	return &Built{packet.New(blame.Assess(b.log, b.evidence), b.about), b.log.ExitCode}, err
}

// A buildJob gathers a build's log and the evidence to judge it by.
type buildJob struct {
	stdin    io.Reader
	tree     *os.Root // nil if the workspace is on another machine
	reading  buildlog.Options
	evidence blame.Evidence
	about    packet.Options
	log      *buildlog.Log // nil until some of it has been read
}

// prepare reads all but the build's own log.
func (c *BuildConfig) prepare(ctx context.Context) (*buildJob, error) {
	b := &buildJob{stdin: c.Stdin, about: packet.Options{Profile: c.Profile, Command: buildlog.HideSecrets(c.Command)}}
	b.reading = buildlog.Options{Command: c.Command, Workspace: c.Workspace, Environment: os.Environ()}
	if root, err := os.OpenRoot(c.Tree); err == nil {
		b.tree, b.reading.Tree, b.evidence.Tree = root, root.FS(), root.FS()
		if c.Workspace != "" {
			b.reading.Workspace, _ = filepath.Abs(c.Tree) // without one, the root is learnt from the log
		}
	}
	if err := b.readEvidence(ctx, c); err != nil {
		b.close()
		return nil, err
	}
	b.reading.ExitCode = c.ExitCode
	return b, nil
}

func (b *buildJob) close() {
	if b.tree != nil {
		_ = b.tree.Close() // it was only read
	}
}

func (b *buildJob) readEvidence(ctx context.Context, c *BuildConfig) (err error) {
	e := &b.evidence
	if e.Patch, err = b.readPatch(ctx, c); err != nil {
		return err
	}
	b.reading.Patch = e.Patch
	if e.Flaky, err = readNamed(ctx, c.Flaky, b.stdin, buildlog.ReadTestNames); err != nil {
		return err
	}
	if b.about.Previous, err = readNamed(ctx, c.Previous, b.stdin, packet.ReadPrevious); err != nil {
		return err
	}
	for _, name := range c.Reruns {
		rerun, err := b.readLog(ctx, name)
		if err != nil {
			return err
		}
		if rerun != nil {
			e.Reruns = append(e.Reruns, rerun)
		}
	}
	e.Baseline, err = b.readLog(ctx, c.Baseline)
	return err
}

// readPatch finds the change under test, or nil if it is not known.
func (b *buildJob) readPatch(ctx context.Context, c *BuildConfig) (*buildlog.Patch, error) {
	if c.Patch != "" || c.Base == "" && !c.Run {
		return readNamed(ctx, c.Patch, b.stdin, buildlog.ReadPatch)
	}
	patch, err := buildlog.GitPatch(ctx, c.Workspace, cmp.Or(c.Base, "HEAD"))
	switch {
	case c.Base == "" && err != nil: // not a git tree
		return nil, nil //nolint:nilerr // the user asked for no patch, so it is only unknown
	case errors.Is(err, buildlog.ErrNoMergeBase):
		b.about.Notes = append(b.about.Notes, "the patch is unknown, as this clone has no merge base with --base: "+
			"run git fetch --unshallow, or check out with fetch-depth: 0")
		return nil, nil
	case err != nil:
		return nil, fmt.Errorf("--base %s: %w", c.Base, err)
	}
	patch.Files = slices.DeleteFunc(patch.Files, func(file buildlog.ChangedFile) bool {
		return len(file.Hunks) == 0 && buildlog.IsArtifact(file.Path)
	})
	if c.Base == "" {
		if len(patch.Files) == 0 { // the change may well be committed
			return nil, nil
		}
		b.about.Notes = append(b.about.Notes, "the patch is the uncommitted change; give --base to include commits")
	}
	return patch, nil
}

// readNamed reads a file, or standard input. No name gives the zero value.
func readNamed[T any](ctx context.Context, name string, stdin io.Reader, read func(io.Reader) (T, error)) (value T, err error) {
	switch name {
	case "":
		return value, nil
	case ingest.Stdin:
		r, done := ingest.OpenFile(ctx, name, stdin)
		defer done()
		name = "standard input"
		value, err = read(r)
	default:
		var file *os.File
		if file, err = os.Open(name); err == nil {
			value, err = read(file)
			_ = file.Close() // it was only read
		}
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	if err != nil {
		err = fmt.Errorf("%s: %w", name, err)
	}
	return value, err
}

func (b *buildJob) readLog(ctx context.Context, name string) (*buildlog.Log, error) {
	return readNamed(ctx, name, b.stdin, func(r io.Reader) (*buildlog.Log, error) { return buildlog.Read(ctx, r, b.reading) })
}

// readSaved reads the build's log, or as much of it as can be read.
func (b *buildJob) readSaved(ctx context.Context, name string) (err error) {
	if b.log, err = b.readLog(ctx, name); b.log != nil {
		saved := buildlog.Artifact{Path: name, Size: b.log.Bytes, Whole: err == nil}
		if name == ingest.Stdin {
			saved.Path, saved.Whole = "stdin", false
		}
		b.about.Artifacts = []buildlog.Artifact{saved}
	}
	return err
}

// run runs the build, and again while it fails and has retries left. A run that
// was stopped is not repeated.
func (b *buildJob) run(ctx context.Context, c *BuildConfig) (err error) {
	if b.tree == nil {
		return fmt.Errorf("--workspace %s: not a directory that can be opened", c.Workspace)
	}
	cmd := buildlog.Command{Args: c.Command, Dir: c.Workspace, Timeout: c.Timeout, Artifacts: c.Artifacts}
	if cmd.Artifacts == "" {
		if cmd.Artifacts, err = os.MkdirTemp("", "logtriage-build-"); err != nil {
			return err
		}
		defer func() { _ = os.Remove(cmd.Artifacts) }() // goes only if the command never started
	}
	if err := cmd.CheckArtifacts(c.Retries); err != nil {
		return err
	}
	for ; ; cmd.Rerun++ {
		run, err := buildlog.Capture(ctx, cmd)
		if err != nil {
			return err
		}
		b.reading.ExitCode = &run.ExitCode
		log, err := b.readLog(context.WithoutCancel(ctx), run.Artifacts[0].Path)
		if cmd.Rerun == 0 {
			b.log, b.about.Artifacts = log, run.Artifacts
		} else if err == nil {
			b.evidence.Reruns, b.about.Artifacts = append(b.evidence.Reruns, log), append(b.about.Artifacts, run.Artifacts[0])
		}
		if err != nil || log.Passed || cmd.Rerun == c.Retries || run.ExitCode == buildlog.ExitTimeout || ctx.Err() != nil {
			return cmp.Or(err, ctx.Err())
		}
	}
}
