//go:build unix

package procgroup

import (
	"context"
	"os/exec"
)

// Shell returns the command that has the shell run line.
func Shell(ctx context.Context, line string) *exec.Cmd {
	return exec.CommandContext(ctx, "/bin/sh", "-c", line)
}
