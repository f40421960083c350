package record

import (
	"os"
	"os/exec"
	"strconv"
	"syscall"
)

// Isolate makes cmd the leader of a process group of its own.
func Isolate(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}

// StopGroup ends leader and its descendants, which can be found only while it lives.
func StopGroup(leader *os.Process) error {
	return exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(leader.Pid)).Run()
}

// KillGroup has nothing to do, as StopGroup does not ask.
func KillGroup(*os.Process) {}

// ExitCode is a process's status.
func ExitCode(state *os.ProcessState) int { return state.ExitCode() }
