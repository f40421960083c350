//go:build unix

package procgroup

import (
	"os"
	"os/exec"
	"syscall"
)

// isolate makes cmd the leader of a process group of its own.
func isolate(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} }

// stop asks every process in leader's group to end.
func stop(leader *os.Process) error { return syscall.Kill(-leader.Pid, syscall.SIGTERM) }

// kill ends whatever is left of the group.
func kill(leader *os.Process) {
	_ = syscall.Kill(-leader.Pid, syscall.SIGKILL) // fails if nothing is left
}

// ExitCode is a process's status as a shell gives it.
func ExitCode(state *os.ProcessState) int {
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return 128 + int(status.Signal())
	}
	return state.ExitCode()
}
