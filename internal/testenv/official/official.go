// Package official reads the source of the official client, for the tests that fail
// when it names something that Tenon does not handle.
package official

import (
	"go/ast"
	"go/parser"
	"go/token"
	"strconv"
	"testing"

	"golang.org/x/tools/go/packages"
)

// Constants returns the values of the client's string constants, by the names of their types.
func Constants(t *testing.T) map[string][]string {
	t.Helper()
	loaded, err := packages.Load(&packages.Config{Mode: packages.NeedFiles}, "github.com/anthropics/anthropic-sdk-go/v2")
	if err != nil {
		t.Fatal(err)
	}
	constants := map[string][]string{}
	for _, name := range loaded[0].GoFiles {
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.SkipObjectResolution)
		if err != nil {
			t.Fatal(err)
		}
		for node := range ast.Preorder(file) {
			spec, ok := node.(*ast.ValueSpec)
			if !ok || len(spec.Values) != 1 {
				continue
			}
			typ, named := spec.Type.(*ast.Ident)
			literal, plain := spec.Values[0].(*ast.BasicLit)
			if named && plain && literal.Kind == token.STRING {
				value, _ := strconv.Unquote(literal.Value)
				constants[typ.Name] = append(constants[typ.Name], value)
			}
		}
	}
	return constants
}
