package gen

import (
	"cmp"
	"fmt"
	"go/constant"
	"go/types"
	"iter"
	"reflect"
	"slices"
	"strings"
)

// openMarker on a type says that its constants are not all its values.
const openMarker = "//tenon:open"

func deref(t types.Type) types.Type {
	if p, ok := types.Unalias(t).(*types.Pointer); ok {
		t = p.Elem()
	}
	return types.Unalias(t)
}

func isNamed(t types.Type, path, name string) bool {
	named, ok := types.Unalias(t).(*types.Named)
	return ok && named.Obj().Pkg() != nil && named.Obj().Pkg().Path() == path && named.Obj().Name() == name
}

func isError(t types.Type) bool { return types.Identical(t, types.Universe.Lookup("error").Type()) }

// A direction is the start of the names of the methods that convert a type that way.
type direction string

const (
	decoding direction = "Unmarshal"
	encoding direction = "Marshal"
)

// custom reports whether t does its own conversion.
func (d direction) custom(t types.Type) bool {
	methods := types.NewMethodSet(types.NewPointer(t))
	return methods.Lookup(nil, string(d)+"JSON") != nil || methods.Lookup(nil, string(d)+"Text") != nil
}

// jsonFields yields the fields of s that encoding/json sees, with their tags.
func jsonFields(s *types.Struct) iter.Seq2[*types.Var, reflect.StructTag] {
	return func(yield func(*types.Var, reflect.StructTag) bool) {
		for i := range s.NumFields() {
			f, tag := s.Field(i), reflect.StructTag(s.Tag(i))
			_, isStruct := deref(f.Type()).Underlying().(*types.Struct)
			if (f.Exported() || f.Embedded() && isStruct) && tag.Get("json") != "-" && !yield(f, tag) {
				return
			}
		}
	}
}

// unsupported says why t cannot be converted, or returns "".
func unsupported(t types.Type, d direction, seen map[types.Type]bool) string {
	if t = types.Unalias(t); seen[t] || d.custom(t) {
		return ""
	}
	seen[t] = true
	name := types.TypeString(t, (*types.Package).Name)
	switch u := t.Underlying().(type) {
	case *types.Basic:
		if u.Kind() == types.Invalid {
			return "its type does not compile"
		} else if u.Info()&(types.IsBoolean|types.IsInteger|types.IsFloat|types.IsString) != 0 {
			return ""
		}
	case *types.Interface:
		if d == encoding && !isError(t) || u.Empty() {
			return ""
		}
	case *types.Struct:
		visible := false
		for f := range jsonFields(u) {
			if why := unsupported(f.Type(), d, seen); why != "" {
				return fmt.Sprintf("in field %s, %s", f.Name(), why)
			}
			visible = true
		}
		if !visible && u.NumFields() > 0 {
			return name + " has no field that JSON can see"
		}
		return ""
	case *types.Map:
		if key, ok := u.Key().Underlying().(*types.Basic); ok && key.Info()&(types.IsString|types.IsInteger) != 0 || d.custom(u.Key()) {
			return unsupported(u.Elem(), d, seen)
		}
	case *types.Chan:
	case interface{ Elem() types.Type }: // a pointer, slice or array
		return unsupported(u.Elem(), d, seen)
	}
	return name + " has no form in JSON"
}

// walk visits t and each type in its JSON once, outermost first.
func walk(t types.Type, seen *[]types.Type, visit func(types.Type)) {
	t = types.Unalias(t)
	if slices.ContainsFunc(*seen, func(other types.Type) bool { return types.Identical(t, other) }) {
		return
	}
	*seen = append(*seen, t)
	if visit(t); decoding.custom(t) {
		return
	}
	switch u := t.Underlying().(type) {
	case *types.Struct:
		for f := range jsonFields(u) {
			walk(f.Type(), seen, visit)
		}
	case interface{ Elem() types.Type }:
		walk(u.Elem(), seen, visit)
	}
}

// nameable reports whether the generated file can spell t.
func (g *generator) nameable(t types.Type) bool {
	switch t := types.Unalias(t).(type) {
	case *types.Named:
		obj := t.Obj()
		if obj.Pkg() != nil && obj.Pkg() != g.pkg.Types && (!obj.Exported() || !g.canImport(obj.Pkg().Path())) {
			return false
		}
		return !slices.ContainsFunc(slices.Collect(t.TypeArgs().Types()), func(arg types.Type) bool { return !g.nameable(arg) })
	case *types.Struct:
		return !slices.ContainsFunc(slices.Collect(t.Fields()), func(f *types.Var) bool {
			return !f.Exported() && f.Pkg() != g.pkg.Types || !g.nameable(f.Type())
		})
	case interface{ Elem() types.Type }:
		return g.nameable(t.Elem())
	}
	return true
}

func (g *generator) canImport(path string) bool {
	i := strings.LastIndex("/"+path+"/", "/internal/")
	return i < 0 || i > 0 && strings.HasPrefix(g.pkg.PkgPath+"/", path[:i])
}

// enum returns the constants of t in the order of the source, if they look like
// all its values. Those of time.Duration do not, nor do bit flags or a lone default.
func (g *generator) enum(t types.Type) []*types.Const {
	named, ok := types.Unalias(t).(*types.Named)
	basic, _ := t.Underlying().(*types.Basic)
	if !ok || basic == nil || basic.Info()&(types.IsString|types.IsInteger) == 0 || !g.nameable(t) || g.comments.open(named.Obj()) {
		return nil
	}
	if decoding.custom(t) && !encoding.custom(t) { // it is not known how a value is spelled
		return nil
	}
	var list []*types.Const
	scope := named.Obj().Pkg().Scope()
	for _, name := range scope.Names() {
		if c, ok := scope.Lookup(name).(*types.Const); ok && types.Identical(c.Type(), t) {
			list = append(list, c)
		}
	}
	if named.Obj().Pkg() != g.pkg.Types || slices.ContainsFunc(list, (*types.Const).Exported) {
		list = slices.DeleteFunc(list, func(c *types.Const) bool { return !c.Exported() }) // sentinels, such as a count
	}
	slices.SortStableFunc(list, func(a, b *types.Const) int {
		p, q := g.pkg.Fset.Position(a.Pos()), g.pkg.Fset.Position(b.Pos())
		return cmp.Or(cmp.Compare(p.Filename, q.Filename), cmp.Compare(p.Line, q.Line))
	})
	var numbers []int64
	seen := map[string]bool{}
	list = slices.DeleteFunc(list, func(c *types.Const) bool {
		value := c.Val().ExactString()
		if seen[value] {
			return true
		}
		if seen[value] = true; c.Val().Kind() == constant.Int {
			n, _ := constant.Int64Val(c.Val())
			numbers = append(numbers, n)
		}
		return false
	})
	if len(list) < 2 || numbers != nil && !decoding.custom(t) && slices.Max(numbers)-slices.Min(numbers) != int64(len(numbers)-1) {
		return nil
	}
	return list
}
