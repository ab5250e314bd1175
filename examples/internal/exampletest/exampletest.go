// Package exampletest runs an example's main function against a scripted model.
package exampletest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tenon/tenon/lint"
	"github.com/tenon/tenon/tenontest"
)

// Run calls main with the given standard input and with the environment pointing
// at srv, and returns what it printed.
func Run(t *testing.T, srv *tenontest.Server, main func(), input string) string {
	t.Helper()
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "ANTHROPIC_") {
			t.Setenv(name, "") // restores it afterwards
			check(t, os.Unsetenv(name))
		}
	}
	t.Setenv("ANTHROPIC_BASE_URL", srv.URL)
	t.Setenv("ANTHROPIC_API_KEY", "dummy")

	dir := t.TempDir()
	check(t, os.WriteFile(filepath.Join(dir, "in"), []byte(input), 0o600))
	in, err := os.Open(filepath.Join(dir, "in"))
	check(t, err)
	defer in.Close()
	out, err := os.Create(filepath.Join(dir, "out"))
	check(t, err)
	defer out.Close()
	defer func(in, out *os.File) { os.Stdin, os.Stdout = in, out }(os.Stdin, os.Stdout)
	os.Stdin, os.Stdout = in, out

	main()
	printed, err := os.ReadFile(out.Name())
	check(t, err)
	return string(printed)
}

// Lint fails the test if the tools in the first request to srv are badly described.
func Lint(t *testing.T, srv *tenontest.Server) {
	t.Helper()
	tools, err := lint.Parse(srv.Requests()[0].Body)
	check(t, err)
	lint.Test(t, tools)
}

// Echo is a turn that answers with the results that it was sent, one a line.
func Echo() tenontest.Turn {
	return tenontest.Func(func(r *tenontest.Request) tenontest.Turn {
		var lines []string
		for _, result := range r.Results() {
			lines = append(lines, result.Name+": "+result.Text)
		}
		return tenontest.Say(strings.Join(lines, "\n"))
	})
}

// Contains reports each of parts that output lacks.
func Contains(t *testing.T, output string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(output, part) {
			t.Errorf("%q is not in:\n%s", part, output)
		}
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
