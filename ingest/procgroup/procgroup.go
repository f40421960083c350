// Package procgroup runs a command in a process group of its own, so that
// stopping it ends a whole pipeline or build and not only its first process.
package procgroup

import "os/exec"

// Run is cmd.Run for a command made by [exec.CommandContext]. When the context ends,
// the group is asked to stop, and is killed once its leader has ended or cmd.WaitDelay
// has passed. Run reports whether that happened.
func Run(cmd *exec.Cmd) (stopped bool, err error) {
	isolate(cmd)
	cmd.Cancel = func() error {
		stopped = true // Wait returns only after any call of Cancel has
		return stop(cmd.Process)
	}
	if err = cmd.Run(); stopped {
		kill(cmd.Process)
	}
	return stopped, err
}
