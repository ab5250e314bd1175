//go:build !race

package repotest

import (
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"sync"
	"testing"

	"golang.org/x/tools/go/packages"
)

const (
	module = "github.com/tenon/tenon"
	top    = "../.."
)

var repo = os.DirFS(top)

// others are the packages, beside the public ones, that a fragment in the manual may
// use without importing them.
var others = []string{
	"context", "database/sql", "encoding/csv", "encoding/json", "errors", "flag", "fmt", "io", "log", "log/slog",
	"net/http", "os", "os/signal", "slices", "strings", "testing", "time",
	"github.com/anthropics/anthropic-sdk-go/v2",
	"github.com/anthropics/anthropic-sdk-go/v2/aws",
	"github.com/anthropics/anthropic-sdk-go/v2/bedrock",
	"github.com/anthropics/anthropic-sdk-go/v2/foundry",
	"github.com/anthropics/anthropic-sdk-go/v2/googlecloud",
	"github.com/anthropics/anthropic-sdk-go/v2/option",
	"github.com/anthropics/anthropic-sdk-go/v2/toolrunner",
	"github.com/anthropics/anthropic-sdk-go/v2/vertex",
	"github.com/jackc/pgx/v5/pgxpool",
	"go.temporal.io/sdk/client",
	"go.temporal.io/sdk/worker",
}

// A world is the public packages as they are now, and all that they and the others import.
type world struct {
	public []*types.Package
	roots  []*types.Package // the public ones and the others
	byPath map[string]*types.Package
}

func (w *world) Import(path string) (*types.Package, error) {
	if pkg := w.byPath[path]; pkg != nil {
		return pkg, nil
	}
	return nil, errors.New("it is not loaded: add it to others, in load_test.go")
}

// loadWorld reads the compiler's export data, so with a warm build cache it compiles nothing.
var loadWorld = sync.OnceValues(func() (*world, error) {
	public, err := publicPackages()
	if err != nil {
		return nil, err
	}
	config := &packages.Config{Dir: top, Mode: packages.NeedName | packages.NeedImports | packages.NeedDeps | packages.NeedTypes}
	loaded, err := packages.Load(config, slices.Concat(public, others)...)
	if err != nil {
		return nil, err
	}
	w := &world{byPath: map[string]*types.Package{}}
	for pkg := range packages.Postorder(loaded) {
		if len(pkg.Errors) > 0 {
			return nil, pkg.Errors[0]
		}
		w.byPath[pkg.PkgPath] = pkg.Types
	}
	for _, path := range slices.Concat(public, others) {
		w.roots = append(w.roots, w.byPath[path])
	}
	w.public = w.roots[:len(public)]
	return w, nil
})

func load(t *testing.T) *world {
	t.Helper()
	w, err := loadWorld()
	if err != nil {
		t.Fatal(err)
	}
	return w
}

func publicPackages() ([]string, error) { return packagesOutside("cmd", "examples", "internal") }

// packagesOutside returns the module's packages that are in no folder with one of the
// names. It walks the tree itself, so that the test cache sees a file change.
func packagesOutside(names ...string) (paths []string, err error) {
	names = append(names, "bench", "dist", "testdata")
	err = fs.WalkDir(repo, ".", func(name string, d fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case d.IsDir() && name != "." && (d.Name()[0] == '.' || slices.Contains(names, d.Name())):
			return fs.SkipDir
		case strings.HasSuffix(name, ".go") && !strings.HasSuffix(name, "_test.go"):
			paths = append(paths, path.Join(module, path.Dir(name)))
		}
		return nil
	})
	slices.Sort(paths)
	return slices.Compact(paths), err
}

// typeCheck checks one file into pkg, and returns each error that has none of the
// excused texts.
func typeCheck(pkg *types.Package, name, source string, importer types.Importer, excused ...string) (*types.Info, error) {
	fset := token.NewFileSet()
	file, err := parser.ParseFile(fset, name, source, parser.SkipObjectResolution)
	if err != nil {
		return nil, err
	}
	var errs []error
	config := &types.Config{Importer: importer, Error: func(err error) {
		if !slices.ContainsFunc(excused, func(text string) bool { return strings.Contains(err.Error(), text) }) {
			errs = append(errs, err)
		}
	}}
	info := &types.Info{Defs: map[*ast.Ident]types.Object{}}
	_ = types.NewChecker(config, fset, pkg, info).Files([]*ast.File{file}) // errs has it
	return info, errors.Join(errs...)
}

func importLine(pkg *types.Package) string { return fmt.Sprintf("import %q\n", pkg.Path()) }
