//go:build !race

package repotest

import (
	"bytes"
	"go/token"
	"go/types"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// The official client's services return generic pages and streams, of well over a hundred
// types. The compiler builds every method of these again in each package that uses a type
// which can reach them, through fields and methods, exported or not. A function that is
// inlined passes on the types in its body. That is some five seconds of CPU on each edit.

const officialClient = "github.com/anthropics/anthropic-sdk-go/"

func TestOnlyConfigReachesTheOfficialClient(t *testing.T) {
	scope := load(t).byPath[module].Scope()
	for _, name := range scope.Names() {
		if !token.IsExported(name) {
			continue
		}
		path := pathToClient(name, scope.Lookup(name).Type())
		takesConfig := name == "Config" || name == "New"
		switch {
		case takesConfig && path == "":
			t.Errorf("no path was found from tenon.%s to the client, so the search is at fault", name)
		case !takesConfig && path != "":
			t.Errorf("a package that uses tenon.%s is slow to compile, because of this path:\n%s", name, path)
		}
	}
}

// A step is a type, and the way by which the search came to it.
type step struct {
	path string
	to   types.Type
}

// pathToClient returns a shortest way from a type to one of the official client's, or "".
func pathToClient(name string, from types.Type) string {
	seen := map[string]bool{}
	for queue := []step{{name, from}}; len(queue) > 0; queue = queue[1:] {
		path, typ := queue[0].path, types.Unalias(queue[0].to)
		if named, ok := typ.(*types.Named); ok {
			if seen[named.String()] {
				continue
			}
			seen[named.String()] = true
			path += " (" + types.TypeString(named, (*types.Package).Name) + ")"
			if pkg := named.Obj().Pkg(); pkg != nil && strings.HasPrefix(pkg.Path(), officialClient) {
				return path
			}
		}
		for _, next := range stepsFrom(typ) {
			queue = append(queue, step{path + next.path, next.to})
		}
	}
	return ""
}

// stepsFrom returns the types that the definition of typ names.
func stepsFrom(typ types.Type) (steps []step) {
	add := func(path string, to types.Type) { steps = append(steps, step{path, to}) }
	switch typ := typ.(type) {
	case *types.Named:
		add("", typ.Underlying())
		for arg := range typ.TypeArgs().Types() {
			add("\n\ttype argument", arg)
		}
		for method := range typ.Methods() {
			add("\n\tmethod "+method.Name(), method.Type())
		}
	case *types.Struct:
		for field := range typ.Fields() {
			add("\n\tfield "+field.Name(), field.Type())
		}
	case *types.Interface:
		for method := range typ.Methods() {
			add("\n\tmethod "+method.Name(), method.Type())
		}
	case *types.Signature:
		add("", typ.Params())
		add("", typ.Results())
	case *types.Tuple:
		for v := range typ.Variables() {
			add("", v.Type())
		}
	case *types.Map:
		add("", typ.Key())
		add("", typ.Elem())
	case interface{ Elem() types.Type }: // a pointer, slice, array or channel
		add("", typ.Elem())
	}
	return steps
}

// slowPackages are those that have reason to compile the official client's generic types.
var slowPackages = []string{
	// Their public API names the client or tenon.Config.
	".", "eval", "fleet", "managed", "tenontest",

	// It makes clients.
	"internal/cloud",

	// They build each tenon.Config of a command, so that its other packages need not.
	"internal/launch", "internal/plancheck/agents",

	// It hands a tenon.Config to the tests of other packages.
	"internal/scenario",
}

// This test reads what the compiler wrote, so it also sees what comes of inlining and of
// generic functions. It leaves out tests and examples, nearly all of which need a Config.
func TestFewPackagesCompileTheOfficialClientsTypes(t *testing.T) {
	all, err := packagesOutside("examples")
	if err != nil {
		t.Fatal(err)
	}
	args := []string{"list", "-export", "-f", "{{.ImportPath}} {{.Export}}"}
	cmd := exec.CommandContext(t.Context(), "go", append(args, all...)...)
	cmd.Stderr = t.Output()
	out, err := cmd.Output()
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(out)) {
		path, file, _ := strings.Cut(strings.TrimSpace(line), " ")
		compiled, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		folder := strings.TrimPrefix(strings.Replace(path, module, ".", 1), "./")
		slow := bytes.Contains(compiled, []byte("/packages/pagination.(*PageCursor["))
		allowed := slices.Contains(slowPackages, folder)
		switch {
		case slow && !allowed:
			t.Errorf("%s has become slow to compile: leave tenon.Config, tenontest.Server and the client to internal/launch or internal/plancheck/agents", folder)
		case allowed && !slow:
			t.Errorf("%s is quick to compile: take it out of slowPackages", folder)
		}
	}
}
