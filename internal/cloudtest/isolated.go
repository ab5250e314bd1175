package cloudtest

import (
	"os"
	"testing"
)

// Isolated runs a command's tests without the developer's choice of cloud, which would
// send their requests to a real service. It is for testscript.Main, which calls Run in the
// test process alone, so the commands that a test starts still get the variables it sets.
type Isolated struct{ M *testing.M }

// Run runs the tests, and returns their exit status.
func (i Isolated) Run() int {
	os.Unsetenv("TENON_CLOUD")
	os.Unsetenv("PLANCHECK_CLOUD")
	return i.M.Run()
}
