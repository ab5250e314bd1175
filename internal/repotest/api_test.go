//go:build !race

package repotest

import (
	"flag"
	"go/types"
	"os"
	"strings"
	"testing"

	"golang.org/x/exp/apidiff"
	"golang.org/x/tools/txtar"
)

var update = flag.Bool("update-api", false, "add what is new to the listings in api/")

const baseline = top + "/api/go.txt"

func TestAPI(t *testing.T) {
	w := load(t)
	text, err := os.ReadFile(baseline)
	if err != nil && !*update {
		t.Fatal(err)
	}
	for _, change := range changes(t, txtar.Parse(text), w.public, w) {
		if !change.Compatible {
			t.Errorf("incompatible with api/go.txt: %s", change.Message)
		} else if !*update {
			t.Logf("not yet in api/go.txt: %s", change.Message)
		}
	}

	// What a listing cannot hold would go unguarded.
	next := listAll(t, w.public)
	for _, change := range changes(t, next, w.public, w) {
		t.Errorf("the listing differs from the code: %s", change.Message)
	}
	if *update && !t.Failed() {
		if err := os.WriteFile(baseline, txtar.Format(next), 0o666); err != nil {
			t.Fatal(err)
		}
	}
}

func listAll(t *testing.T, pkgs []*types.Package) *txtar.Archive {
	t.Helper()
	archive := &txtar.Archive{Comment: []byte("The public Go API, which every later release keeps. See docs/reference/compatibility.md.\n\n")}
	for _, pkg := range pkgs {
		source, err := list(pkg)
		if err != nil {
			t.Fatalf("listing %s: %v", pkg.Path(), err)
		}
		archive.Files = append(archive.Files, txtar.File{Name: pkg.Path(), Data: append(source, '\n')})
	}
	return archive
}

func changes(t *testing.T, archive *txtar.Archive, now []*types.Package, rest types.Importer) []apidiff.Change {
	t.Helper()
	importer, old := &listed{archive, rest, map[string]*types.Package{}}, &apidiff.Module{Path: module}
	for _, file := range archive.Files {
		pkg, err := importer.Import(file.Name)
		if err != nil {
			t.Fatalf("the listing does not compile; does the API expose an unexported type?\n%v", err)
		}
		old.Packages = append(old.Packages, pkg)
	}
	return apidiff.ModuleChanges(old, &apidiff.Module{Path: module, Packages: now}).Changes
}

func TestTheGuardTellsBreaksFromAdditions(t *testing.T) {
	const released = `package shop
		import "context"
		const Open = "open"
		type Order struct { ID string; Cents int; note string }
		type Store interface { Load(id string) Order }
		func (o *Order) Ship(ctx context.Context) error { return nil }
		func Find[T any](id string) (t T) { return }
		func Count() int { return 0 }`
	w := load(t)
	compile := func(t *testing.T, source string) []*types.Package {
		pkg := types.NewPackage(module, "")
		if _, err := typeCheck(pkg, "shop.go", source, w); err != nil {
			t.Fatal(err)
		}
		return []*types.Package{pkg}
	}
	archive := listAll(t, compile(t, released))
	for _, c := range []struct{ name, old, new, broken string }{
		{"a new function", "func Count", "func Sum() {}; func Count", ""},
		{"a new field", "Cents int;", "Cents, Tax int;", ""},
		{"another hidden field", "note string", "memo int", ""},
		{"a removed function", "func Count", "func count", "Count: removed"},
		{"a removed method", "Ship", "ship", "(*Order).Ship: removed"},
		{"a removed field", "Cents int;", "", "Order.Cents: removed"},
		{"a new parameter", "Count()", "Count(all ...bool)", "Count: changed from func() int to func(...bool) int"},
		{"a new result", "error { return nil", "(int, error) { return 0, nil", "(*Order).Ship: changed"},
		{"a narrower constraint", "T any", "T comparable", "Find: changed"},
		{"another value", `"open"`, `"new"`, "Open: value changed"},
		{"a wider interface", "Order }", "Order; Close() }", "Store.Close: added"},
		{"no longer comparable", "note string", "notes []string", "Order: old is comparable"},
	} {
		t.Run(c.name, func(t *testing.T) {
			var broken string
			for _, change := range changes(t, archive, compile(t, strings.Replace(released, c.old, c.new, 1)), w) {
				if !change.Compatible {
					broken += change.Message
				}
			}
			if !strings.HasPrefix(broken, c.broken) || c.broken == "" && broken != "" {
				t.Errorf("got %q, want %q", broken, c.broken)
			}
		})
	}
	if got := changes(t, archive, nil, w); len(got) != 1 || got[0].Compatible {
		t.Errorf("a removed package: %v", got)
	}
}
