// Package process starts programs that act for a model.
package process

import (
	"context"
	"os"
	"os/exec"
	"time"
)

// inherited is what programs need to find each other, their files and the locale.
var inherited = []string{
	"PATH", "HOME", "USER", "LOGNAME", "TMPDIR", "TZ", "LANG", "LC_ALL", "LC_CTYPE",
	"SYSTEMROOT", "SYSTEMDRIVE", "COMSPEC", "PATHEXT", "TEMP", "TMP", "USERNAME", "USERPROFILE", "APPDATA", "LOCALAPPDATA", "PROGRAMFILES",
}

// Command is like [exec.CommandContext], for a program that acts for a model. Its Env
// has only PATH, HOME, USER, LOGNAME, TMPDIR, TZ, LANG, LC_ALL, LC_CTYPE and their
// counterparts on Windows, and so no key. Its Cancel, which runs when ctx ends,
// also kills the processes that it started.
func Command(ctx context.Context, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Env = []string{} // nil would mean everything
	for _, name := range inherited {
		if value, ok := os.LookupEnv(name); ok {
			cmd.Env = append(cmd.Env, name+"="+value)
		}
	}
	cmd.WaitDelay = time.Second // a process left behind may hold the pipes open
	isolate(cmd)
	return cmd
}
