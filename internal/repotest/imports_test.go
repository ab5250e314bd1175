//go:build !race

package repotest

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// Each heavy dependency is linked by exactly the public packages that exist for it.
func TestAProgramLinksOnlyWhatItImports(t *testing.T) {
	users := map[string][]string{
		"github.com/ncruces/go-sqlite3":          {"store/sqlite", "tools/sqltool"},
		"github.com/jackc/pgx":                   {"store/postgres", "tools/sqltool"},
		"github.com/modelcontextprotocol/go-sdk": {"tools/mcptool"},
		"go.temporal.io":                         {"fleet"},
		"google.golang.org":                      {"fleet"}, // gRPC, for Temporal
		"github.com/klippa-app/go-pdfium":        nil,
		"github.com/tetratelabs/wazero":          nil,
		"github.com/aws":                         nil,
		"cloud.google.com":                       nil,
		"github.com/Azure":                       nil,
		"github.com/spf13/cobra":                 nil,
	}
	public, err := publicPackages()
	if err != nil || !slices.Contains(public, module) {
		t.Fatal(public, err)
	}
	cmd := exec.CommandContext(t.Context(), "go", append([]string{"list", "-f", `{{.ImportPath}} {{join .Deps " "}}`}, public...)...)
	cmd.Stderr = t.Output()
	out, err := cmd.Output()
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(out)) {
		path, deps, _ := strings.Cut(line, " ")
		for heavy, allowed := range users {
			want := slices.Contains(allowed, strings.TrimPrefix(path, module+"/"))
			if got := strings.Contains(" "+deps, " "+heavy); got != want {
				t.Errorf("%s links %s: got %t, want %t", path, heavy, got, want)
			}
		}
	}
}

// The official client's vertex package would bring in gRPC, and much lengthen a first build.
func TestPlancheckReachesTheCloudsWithoutGRPC(t *testing.T) {
	cmd := exec.CommandContext(t.Context(), "go", "list", "-deps", module+"/cmd/plancheck")
	cmd.Stderr = t.Output()
	out, err := cmd.Output()
	if err != nil {
		t.Fatal(err)
	}
	if strings.Contains(string(out), "google.golang.org/grpc") {
		t.Error("plancheck links gRPC")
	}
}
