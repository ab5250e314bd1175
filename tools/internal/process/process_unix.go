//go:build unix

package process

import (
	"os/exec"
	"syscall"
)

// isolate starts a session, which is a process group with no terminal: the program
// cannot prompt there, and does not get the user's Ctrl-C.
func isolate(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}
