package buildlog

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"

	"github.com/logtriage/logtriage/ingest/redact"
)

// ErrNoMergeBase means that the branch's own changes cannot be told from the base's, as in a shallow clone.
var ErrNoMergeBase = errors.New("the clone has no merge base")

// GitPatch is what the working tree in dir has changed, committed or not, since
// it parted from the revision base.
func GitPatch(ctx context.Context, dir, base string) (*Patch, error) {
	if strings.HasPrefix(base, "-") {
		return nil, fmt.Errorf("%q is not a revision", base)
	}
	fork, err := forkPoint(ctx, dir, base)
	if err != nil {
		return nil, err
	}
	text, err := git(ctx, dir, "diff", "--no-color", "--no-ext-diff", "--no-textconv", "--relative", "--src-prefix=a/", "--dst-prefix=b/", fork, "--")
	if err != nil {
		return nil, err
	}
	patch, err := ReadPatch(bytes.NewReader(text))
	if err != nil {
		return nil, err
	}
	untracked, err := git(ctx, dir, "ls-files", "-z", "--others", "--exclude-standard")
	if err != nil {
		return nil, err
	}
	for name := range strings.SplitSeq(string(untracked), "\x00") {
		if name != "" {
			patch.Files = append(patch.Files, ChangedFile{Path: name})
		}
	}
	return patch, nil
}

// forkPoint is the last commit that HEAD shares with base.
func forkPoint(ctx context.Context, dir, base string) (string, error) {
	if fork, err := git(ctx, dir, "merge-base", base, "HEAD"); err == nil {
		return strings.TrimSpace(string(fork)), nil
	}
	commit, err := git(ctx, dir, "rev-list", "-1", base, "--")
	if err != nil {
		return "", err
	}
	// A shallow clone hides HEAD's parents from merge-base, but the commit still names them.
	head, err := git(ctx, dir, "cat-file", "commit", "HEAD")
	if headers, _, _ := strings.Cut(string(head), "\n\n"); len(commit) > 0 && strings.Contains(headers, "\nparent "+string(commit)) {
		return strings.TrimSpace(string(commit)), nil
	}
	return "", cmp.Or(err, ErrNoMergeBase)
}

func git(ctx context.Context, dir string, args ...string) ([]byte, error) {
	cmd := exec.CommandContext(ctx, "git", args...)
	cmd.Dir = dir
	out, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		complaint, _, _ := strings.Cut(string(exit.Stderr), "\n")
		return nil, fmt.Errorf("git %s: %s", args[0], redact.Printable(complaint))
	}
	return out, err
}
