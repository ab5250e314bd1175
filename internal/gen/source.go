package gen

import (
	"cmp"
	"fmt"
	"go/format"
	"go/types"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"
)

const tenonPath = "github.com/tenon/tenon"

// source returns the generated file.
func (g *generator) source() []byte {
	g.imports = map[string]string{}
	var body strings.Builder
	for _, t := range g.tools {
		body.WriteString(g.declare(t))
	}
	var groups [2]string // the standard library, and the rest
	for _, p := range slices.Sorted(maps.Keys(g.imports)) {
		line := strconv.Quote(p) + "\n"
		if g.imports[p] != path.Base(p) {
			line = g.imports[p] + " " + line
		}
		if first, _, _ := strings.Cut(p, "/"); strings.Contains(first, ".") {
			groups[1] += line
		} else {
			groups[0] += line
		}
	}
	src, err := format.Source(fmt.Appendf(nil, "%s\n\npackage %s\n\nimport (\n%s\n%s)\n%s", header, g.pkg.Name, groups[0], groups[1], &body))
	if err != nil {
		g.faults = append(g.faults, fmt.Errorf("%s: the generated code does not parse: %w", g.pkg.PkgPath, err))
	}
	return src
}

// use imports a package and returns its name, which is numbered if it is taken.
func (g *generator) use(path, name string) string {
	for n := 1; g.imports[path] == ""; n++ {
		candidate := name
		if n > 1 {
			candidate += strconv.Itoa(n)
		}
		if g.pkg.Types.Scope().Lookup(candidate) == nil && !slices.Contains(slices.Collect(maps.Values(g.imports)), candidate) {
			g.imports[path] = candidate
		}
	}
	return g.imports[path]
}

func (g *generator) qualifier(p *types.Package) string {
	if p == g.pkg.Types {
		return ""
	}
	return g.use(p.Path(), p.Name())
}

func (g *generator) spell(t types.Type) string { return types.TypeString(t, g.qualifier) }

// local returns a name for a variable that hides nothing the generated code needs.
func (g *generator) local(name string, taken ...string) string {
	for g.pkg.Types.Scope().Lookup(name) != nil || slices.Contains(slices.AppendSeq(taken, maps.Values(g.imports)), name) {
		name += "_"
	}
	return name
}

// declare returns the function or method that makes t, after any type that it needs.
func (g *generator) declare(t *tool) string {
	tenon := g.use(tenonPath, "tenon")
	description := g.description(t)
	input, inputDecl := g.input(t)
	options := g.options(t, tenon)
	result := "string"
	if t.result != nil {
		result = g.spell(t.result)
	}
	direct := t.context && t.takesStruct() && t.result != nil && t.fails
	context := ""
	if !direct {
		context = g.use("context", "context")
	}

	// Every import that t needs is known by now, so the variables can avoid them.
	receiver, self, handler := "", "", t.fn.Name()
	if recv := t.fn.Signature().Recv(); recv != nil {
		self = g.local(cmp.Or(strings.Trim(recv.Name(), "_"), "r"))
		receiver, handler = fmt.Sprintf("(%s %s) ", self, g.spell(recv.Type())), self+"."+handler
	}
	if !direct {
		ctx, in := g.local("ctx", self), g.local("in", self)
		body := t.call(handler, ctx, in)
		if !t.context {
			ctx = "_"
		}
		if len(t.params) == 0 {
			in = "_"
		}
		handler = fmt.Sprintf("func(%s %s.Context, %s %s) (%s, error) {\n%s\n}", ctx, context, in, input, result, body)
	}
	args := slices.Concat([]string{quote(description), handler}, options)
	return fmt.Sprintf("%s\n// %s returns [%s] as the tool %q.\nfunc %s%[2]s() *%[6]s.Tool {\nreturn %[6]s.Func(%[4]q,\n%[7]s,\n)\n}\n",
		inputDecl, t.constructor(), t.goName(), t.name, receiver, tenon, strings.Join(args, ",\n"))
}

// call returns the body of a handler that calls fn.
func (t *tool) call(fn, ctx, in string) string {
	var args []string
	if t.context {
		args = append(args, ctx)
	}
	for _, p := range t.params {
		switch {
		case t.takesStruct():
			args = append(args, in)
		case t.takesAddress(p):
			args = append(args, "&"+in+"."+fieldName(p))
		default:
			args = append(args, in+"."+fieldName(p))
		}
	}
	if t.fn.Signature().Variadic() {
		args[len(args)-1] += "..."
	}
	switch call := fn + "(" + strings.Join(args, ", ") + ")"; {
	case t.result != nil && t.fails:
		return "return " + call
	case t.result != nil:
		return "return " + call + ", nil"
	case t.fails:
		return `return "Done.", ` + call
	default:
		return call + "\n" + `return "Done.", nil`
	}
}

// input returns the type of t's input and, for separate parameters, its declaration.
func (g *generator) input(t *tool) (name, decl string) {
	if t.takesStruct() {
		return g.spell(t.params[0].Type()), ""
	} else if len(t.params) == 0 {
		return "struct{}", ""
	}
	name = t.receiver() + upperFirst(t.fn.Name()) + "Input"
	if first := len(string([]rune(name)[0])); !t.fn.Exported() {
		name = strings.ToLower(name[:first]) + name[first:]
	}
	if taken := g.pkg.Types.Scope().Lookup(name); taken != nil {
		g.fail(taken.Pos(), "%s is the name that the input of %s needs: rename one of them", name, t.fn.Name())
	}
	decl = fmt.Sprintf("\n// %s is the input of the tool %q.\ntype %[1]s struct {\n", name, t.name)
	for i, p := range t.params {
		key := p.Name()
		if t.docs[key].optional || t.fn.Signature().Variadic() && i == len(t.params)-1 {
			key += ",omitzero"
		}
		tag := fmt.Sprintf("json:%q", key)
		if text := g.withLegend(t.docs[p.Name()].text, p.Type()); text != "" {
			tag += fmt.Sprintf(" desc:%q", text)
		}
		if strconv.CanBackquote(tag) {
			tag = "`" + tag + "`"
		} else {
			tag = strconv.Quote(tag)
		}
		held := p.Type()
		if t.takesAddress(p) {
			held = deref(held)
		}
		decl += fmt.Sprintf("%s %s %s\n", fieldName(p), g.spell(held), tag)
	}
	return name, decl + "}\n"
}

// options returns the marker's settings, then what comments and constants say of
// the types in the input.
func (g *generator) options(t *tool, tenon string) (list []string) {
	for _, name := range t.options {
		list = append(list, tenon+"."+name+"()")
	}
	if t.timeout > 0 {
		n, unit := t.timeout, "Nanosecond"
		if n%time.Second == 0 {
			n, unit = n/time.Second, "Second"
		} else if n%time.Millisecond == 0 {
			n, unit = n/time.Millisecond, "Millisecond"
		}
		list = append(list, fmt.Sprintf("%s.Timeout(%d*%s.%s)", tenon, n, g.use("time", "time"), unit))
	}
	var seen []types.Type
	for _, p := range t.params {
		walk(p.Type(), &seen, func(t types.Type) {
			var names []string
			for _, c := range g.enum(t) {
				names = append(names, strings.TrimPrefix(g.qualifier(c.Pkg())+"."+c.Name(), "."))
			}
			if names != nil {
				list = append(list, fmt.Sprintf("%s.Enum(%s)", tenon, strings.Join(names, ", ")))
			}
			if entries := g.fields(t); entries != "" {
				list = append(list, fmt.Sprintf("%s.Fields[%s](map[string]string{\n%s})", tenon, g.spell(t), entries))
			}
		})
	}
	return list
}

// fields returns a line of a map literal for each field of t that has something to say.
func (g *generator) fields(t types.Type) (entries string) {
	s, ok := t.Underlying().(*types.Struct)
	if !ok || decoding.custom(t) || !g.nameable(t) {
		return ""
	}
	for f, tag := range jsonFields(s) {
		if text := g.withLegend(g.about(f), f.Type()); text != "" && tag.Get("desc") == "" {
			entries += fmt.Sprintf("%q: %s,\n", f.Name(), quote(text))
		}
	}
	return entries
}

// quote returns text as a Go expression, in lines that are short enough to read.
func quote(text string) string {
	const width = 80
	var lines []string
	line := ""
	for _, paragraph := range strings.SplitAfter(text, "\n") {
		for _, word := range strings.SplitAfter(paragraph, " ") {
			if line != "" && (len(line)+len(word) > width || strings.HasSuffix(line, "\n") && word != "\n") {
				lines, line = append(lines, strconv.Quote(line)), ""
			}
			line += word
		}
	}
	return strings.Join(append(lines, strconv.Quote(line)), " +\n")
}
