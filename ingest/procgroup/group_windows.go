package procgroup

import (
	"os"
	"os/exec"
	"strconv"
	"syscall"
)

// isolate makes cmd the leader of a process group of its own.
func isolate(cmd *exec.Cmd) {
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = &syscall.SysProcAttr{}
	}
	cmd.SysProcAttr.CreationFlags |= syscall.CREATE_NEW_PROCESS_GROUP
}

// stop ends leader and its descendants, which can be found only while it lives.
func stop(leader *os.Process) error {
	return exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(leader.Pid)).Run()
}

// kill has nothing to do, as stop does not ask.
func kill(*os.Process) {}

// ExitCode is a process's status.
func ExitCode(state *os.ProcessState) int { return state.ExitCode() }
