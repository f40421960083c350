package procgroup

import (
	"context"
	"os/exec"
	"syscall"
)

// Shell hands line to cmd.exe as typed: it does not read arguments the
// way that package exec quotes them.
func Shell(ctx context.Context, line string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "cmd.exe")
	cmd.SysProcAttr = &syscall.SysProcAttr{CmdLine: `cmd.exe /d /s /c "` + line + `"`}
	return cmd
}
