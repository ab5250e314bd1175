package lint_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/tenon/tenon/internal/testenv"
	"github.com/tenon/tenon/lint"
)

// lintServers reads, compiles and checks the tools of public MCP servers.
func lintServers(t testing.TB) (count int, findings []lint.Finding) {
	dir := testenv.Data(t, "mcp-tools")
	top, _ := filepath.Glob(filepath.Join(dir, "*.json"))
	nested, _ := filepath.Glob(filepath.Join(dir, "*", "*.json"))
	for _, file := range append(top, nested...) {
		data, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		tools, err := lint.Parse(data)
		if err != nil {
			t.Fatal(err)
		}
		more, err := lint.Check(tools, nil)
		if err != nil {
			t.Fatal(err)
		}
		count, findings = count+len(tools), append(findings, more...)
	}
	return count, findings
}

func TestPublicServers(t *testing.T) {
	count, findings := lintServers(t)
	if count != 411 || len(findings) > count {
		t.Errorf("%d findings for %d tools; want 411 tools, and fewer findings", len(findings), count)
	}
	var got []string
	for _, f := range findings {
		got = append(got, f.Rule+":"+f.Place())
	}
	for entry, want := range map[string]bool{
		"invalid-definition:read_pdf":               true,
		"unknown-tool:label_write":                  true,
		"unknown-param:sequentialthinking":          true,
		"prose-enum:sub_issue_write.method":         true,
		"unknown-param:pull_request_read.after":     false, // it names a field of the result
		"param-description:geocode_address.address": false, // its docstring explains it
		"param-description:git_commit.message":      false, // its name explains it
		"param-description:add_shape.shape_type":    true,
		"thin-description:get-weibo-trending":       false, // in Chinese
	} {
		if slices.Contains(got, entry) != want {
			t.Errorf("%s: want %v", entry, want)
		}
	}
}

func BenchmarkPublicServers(b *testing.B) {
	for b.Loop() {
		lintServers(b)
	}
}
