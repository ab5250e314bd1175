package process

import (
	"os"
	"os/exec"
	"strconv"
	"syscall"
)

// isolate relies on taskkill, which finds a tree only while its root is alive.
func isolate(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
	cmd.Cancel = func() error {
		if err := cmd.Process.Signal(syscall.Signal(0)); err != syscall.EWINDOWS { //nolint:errorlint // returned as it is
			return os.ErrProcessDone // and its id may be another's by now
		}
		if exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(cmd.Process.Pid)).Run() != nil {
			return cmd.Process.Kill()
		}
		return nil
	}
}
