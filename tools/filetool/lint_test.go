package filetool_test

import (
	"testing"

	"github.com/tenon/tenon/lint"
	"github.com/tenon/tenon/tools/filetool"
)

func TestLint(t *testing.T) {
	tools, err := filetool.New(t.TempDir(), &filetool.Options{Write: true})
	if err != nil {
		t.Fatal(err)
	}
	lint.Test(t, tools)
}
