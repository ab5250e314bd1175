//go:build !race

package repotest

import (
	"errors"
	"fmt"
	"go/token"
	"go/types"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/yuin/goldmark/ast"
)

// A block of Go in the manual is a whole file, which must compile as it stands, or a
// fragment. A fragment is written for a reader: it can mix declarations and
// statements, leave out imports, write a body as { ... }, ignore results, and use
// names from earlier on its page or from testdata/given.go.
func TestCodeCompiles(t *testing.T) {
	w, blocks := load(t), 0
	for _, p := range manual(t) {
		if p.name == tutorial {
			continue // its files make one package, which TestTutorial compiles
		}
		n, err := w.compile(p, given(t, w))
		if blocks += n; err != nil {
			t.Error(err)
		}
	}
	if blocks == 0 {
		t.Error("found no Go in the manual")
	}
	t.Log(blocks, "blocks")
}

func TestBrokenCodeIsFound(t *testing.T) {
	w := load(t)
	for code, want := range map[string]string{
		"agent, err := tenon.Make(tenon.Config{})":          "x.md:2:21: undefined: tenon.Make",
		"func f() { ... }\n\ntenon.New(tenon.Config{X: 1})": "x.md:4:24: unknown field X",
		"res, err := agent.Run(17)":                         "not enough arguments",
		"package main\n\nfunc main() { fmt.Println() }":     "undefined: fmt",
		"if {": "missing condition",
	} {
		_, err := w.compile(newPage("x.md", []byte("```go\n"+code+"\n```\n")), given(t, w))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", code, err, want)
		}
	}
}

type names map[string]types.Object

func given(t *testing.T, w *world) names {
	t.Helper()
	source, err := os.ReadFile("testdata/given.go")
	if err != nil {
		t.Fatal(err)
	}
	pkg, known := types.NewPackage("manual", ""), names{}
	if _, err := typeCheck(pkg, "testdata/given.go", string(source), w, "missing function body"); err != nil {
		t.Fatal(err)
	}
	for _, name := range pkg.Scope().Names() {
		known[name] = pkg.Scope().Lookup(name)
	}
	return known
}

func (w *world) compile(p page, known names) (blocks int, err error) {
	for block := range nodes[*ast.FencedCodeBlock](p.root) {
		if string(block.Language(p.source)) != "go" {
			continue
		}
		blocks++
		code, line := string(block.Lines().Value(p.source)), p.lineAt(block.Info.Segment.Start)+1
		pkg := types.NewPackage("manual", "")
		var info *types.Info
		var failure error
		if wholeFile.MatchString(code) {
			info, failure = typeCheck(pkg, "", position(p.name, line)+code, w)
		} else {
			info, failure = w.compileFragment(pkg, p.name, line, code, known)
		}
		if err = errors.Join(err, failure); info != nil {
			known.learn(pkg, info)
		}
	}
	return blocks, err
}

var (
	wholeFile   = regexp.MustCompile(`(?m)^package \w+$`)
	declaration = regexp.MustCompile(`(?m)^(?:import|type|const|func) (?:\([^)\n]*\) )?(\w*).*?(?:[{(](?: *//.*)?\n(?s:.*?)\n[})])?$`)
	method      = regexp.MustCompile(`(?m)^func \((\w+ \*?(\w+))\) \w+\(`)
	selector    = regexp.MustCompile(`(?:^|[^.\w])([a-z]\w*)\.([A-Z]\w*)`)
)

func position(page string, line int) string { return fmt.Sprintf("//line %s:%d:1\n", page, line) }

// compileFragment puts the declarations at the top of a file, and the rest in a function.
func (w *world) compileFragment(pkg *types.Package, page string, line int, code string, known names) (*types.Info, error) {
	code, known = strings.ReplaceAll(code, "{ ... }", "{ panic(0) }"), maps.Clone(known)
	code = method.ReplaceAllStringFunc(code, func(start string) string {
		m := method.FindStringSubmatch(start)
		if strings.Contains(code, "type "+m[2]+" ") {
			return start
		}
		return "func _(" + m[1] + ", " // Go allows no method on a type from elsewhere
	})
	head := "package manual\n"
	for name, imported := range w.importsOf(code, known) {
		head += importLine(imported)
		delete(known, name)
	}
	for _, at := range declaration.FindAllStringSubmatchIndex(code, -1) {
		head += position(page, line+strings.Count(code[:at[0]], "\n")) + code[at[0]:at[1]] + "\n"
		delete(known, code[at[2]:at[3]])
	}
	body := declaration.ReplaceAllStringFunc(code, func(decl string) string { return strings.Repeat("\n", strings.Count(decl, "\n")) })
	for _, obj := range known {
		if v, ok := obj.(*types.Var); ok {
			obj = types.NewVar(token.NoPos, pkg, v.Name(), v.Type())
		}
		pkg.Scope().Insert(obj)
	}
	source := head + "func _() error {\n" + position(page, line) + body + "\nreturn nil\n}\n"
	return typeCheck(pkg, "", source, w, "and not used", "missing function body")
}

// importsOf returns the packages that code names and does not import. A variable
// that has a package's name, as client does, wins unless the package has the symbol.
func (w *world) importsOf(code string, known names) map[string]*types.Package {
	imports := map[string]*types.Package{}
	for _, m := range selector.FindAllStringSubmatch(code, -1) {
		for _, pkg := range w.roots {
			if pkg.Name() == m[1] && (known[m[1]] == nil || pkg.Scope().Lookup(m[2]) != nil) && !strings.Contains(code, `"`+pkg.Path()+`"`) {
				imports[m[1]] = pkg
			}
		}
	}
	return imports
}

// learn adds what a block declares, at its top or directly in a function.
func (known names) learn(pkg *types.Package, info *types.Info) {
	objects := slices.DeleteFunc(slices.Collect(maps.Values(info.Defs)), func(obj types.Object) bool {
		_, imported := obj.(*types.PkgName)
		if obj == nil || imported || obj.Parent() == nil || obj.Name() == "_" {
			return true
		}
		file := obj.Parent().Parent()
		return obj.Parent() != pkg.Scope() && (file == nil || file.Parent() != pkg.Scope())
	})
	slices.SortFunc(objects, func(a, b types.Object) int { return int(a.Pos() - b.Pos()) })
	for _, obj := range objects {
		known[obj.Name()] = obj
	}
}
