//go:build !race

package repotest

import (
	"errors"
	"fmt"
	"go/format"
	"go/types"
	"maps"
	"slices"
	"strings"

	"golang.org/x/tools/txtar"
)

// A listing is a package's exported API as Go declarations with no bodies. People
// can read and compare it, and the type checker can read it back for apidiff.
type listing struct {
	strings.Builder
	pkg     *types.Package
	imports map[string]bool
}

func list(pkg *types.Package) ([]byte, error) {
	l := &listing{pkg: pkg, imports: map[string]bool{}}
	var named []*types.TypeName
	for _, name := range pkg.Scope().Names() {
		switch obj := pkg.Scope().Lookup(name); obj := obj.(type) {
		case *types.TypeName:
			if obj.Exported() {
				named = append(named, obj)
			}
		default:
			if obj.Exported() {
				l.value(obj)
			}
		}
	}
	for _, obj := range named {
		l.typeName(obj)
	}
	head := "package " + pkg.Name() + "\n\n"
	for _, line := range slices.Sorted(maps.Keys(l.imports)) {
		head += line
	}
	return format.Source([]byte(head + "\n" + l.String()))
}

func (l *listing) qualify(pkg *types.Package) string {
	if pkg == l.pkg {
		return ""
	}
	l.imports[importLine(pkg)] = true
	return pkg.Name()
}

func (l *listing) spell(t types.Type) string { return types.TypeString(t, l.qualify) }

func (l *listing) signature(f *types.Func) string {
	return f.Name() + strings.TrimPrefix(l.spell(f.Signature()), "func")
}

func (l *listing) value(obj types.Object) {
	switch obj := obj.(type) {
	case *types.Const:
		typ := l.spell(obj.Type())
		if strings.HasPrefix(typ, "untyped ") {
			typ = ""
		}
		fmt.Fprintf(l, "const %s %s = %s\n", obj.Name(), typ, obj.Val().ExactString())
	case *types.Var:
		fmt.Fprintf(l, "var %s %s\n", obj.Name(), l.spell(obj.Type()))
	case *types.Func:
		fmt.Fprintf(l, "func %s\n", l.signature(obj))
	}
}

func (l *listing) typeName(obj *types.TypeName) {
	if alias, ok := obj.Type().(*types.Alias); ok {
		fmt.Fprintf(l, "\ntype %s = %s\n", l.spell(alias), l.spell(alias.Rhs()))
		return
	}
	fmt.Fprintf(l, "\ntype %s ", l.spell(obj.Type()))
	if s, ok := obj.Type().Underlying().(*types.Struct); ok {
		l.fields(s)
	} else {
		fmt.Fprintln(l, l.spell(obj.Type().Underlying()))
	}
	if types.IsInterface(obj.Type()) {
		return
	}
	// Method sets, unlike declarations, include what embedded fields bring.
	onValue := types.NewMethodSet(obj.Type())
	for method := range types.NewMethodSet(types.NewPointer(obj.Type())).Methods() {
		receiver := obj.Name()
		if onValue.Lookup(l.pkg, method.Obj().Name()) == nil {
			receiver = "*" + receiver
		}
		if method.Obj().Exported() {
			fmt.Fprintf(l, "func (%s) %s\n", receiver, l.signature(method.Obj().(*types.Func)))
		}
	}
}

func (l *listing) fields(s *types.Struct) {
	l.WriteString("struct {\n")
	var hidden []*types.Var
	for i := range s.NumFields() {
		switch f := s.Field(i); {
		case !f.Exported():
			hidden = append(hidden, f)
			continue
		case f.Embedded():
			l.WriteString(l.spell(f.Type()))
		default:
			l.WriteString(f.Name() + " " + l.spell(f.Type()))
		}
		if tag := s.Tag(i); tag != "" {
			fmt.Fprintf(l, " %#q", tag)
		}
		l.WriteString("\n")
	}
	if slices.ContainsFunc(hidden, func(f *types.Var) bool { return !types.Comparable(f.Type()) }) {
		l.WriteString("_ func() // unexported fields, not comparable\n")
	} else if len(hidden) > 0 {
		l.WriteString("_ struct{} // unexported fields\n")
	}
	l.WriteString("}\n")
}

// A listed API imports the packages of an archive of listings, and leaves those of
// other modules to rest.
type listed struct {
	archive *txtar.Archive
	rest    types.Importer
	done    map[string]*types.Package
}

func (l *listed) Import(path string) (*types.Package, error) {
	i := slices.IndexFunc(l.archive.Files, func(f txtar.File) bool { return f.Name == path })
	if i < 0 && strings.Contains(path+"/", "/internal/") {
		return nil, errors.New("the API must not expose an internal package")
	} else if i < 0 {
		return l.rest.Import(path)
	}
	if l.done[path] == nil {
		pkg := types.NewPackage(path, "")
		if _, err := typeCheck(pkg, path, string(l.archive.Files[i].Data), l, "missing function body"); err != nil {
			return nil, err
		}
		l.done[path] = pkg
	}
	return l.done[path], nil
}
