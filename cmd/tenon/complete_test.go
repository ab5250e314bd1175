package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/tenon/tenon/tenontest"
)

func TestCompletesRunsAndCalls(t *testing.T) {
	r := newRunsRig(t, "", "640")
	call := r.converse("order-17", tenontest.Reply(tenontest.Call("refund", `{"cents":1}`))).Pending[0].ID
	absent := filepath.Join(t.TempDir(), "absent.db")
	for want, args := range map[string][]string{
		"order-17\n": {"runs", "show", "--store", r.location, ""},
		call + "\n":  {"runs", "approve", "--store", r.location, "order-17", ""},
		"waiting\n":  {"runs", "list", "--state", "w"},
		"":           {"runs", "show", "--store", absent, ""},
	} {
		var out strings.Builder
		root := rootCommand()
		root.SetArgs(append([]string{cobra.ShellCompRequestCmd}, args...))
		root.SetOut(&out)
		root.SetErr(t.Output())
		r.check(root.ExecuteContext(t.Context()))
		if out.String() != want+":4\n" {
			t.Errorf("%q: got %q", args, out.String())
		}
	}
	if _, err := os.Stat(absent); err == nil {
		t.Error("completion created a store")
	}
}
