package gen

import (
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"
)

const marker = "//tenon:tool"

// A tool is a marked function.
type tool struct {
	decl    *ast.FuncDecl
	fn      *types.Func
	name    string   // for the model
	options []string // the names of those that take no argument
	timeout time.Duration

	context bool         // it takes one first
	params  []*types.Var // the others
	result  types.Type   // nil if it has none but an error
	fails   bool         // it returns an error last
	docs    map[string]paramDoc
}

var (
	options = map[string]string{
		"read_only": "ReadOnly", "idempotent": "Idempotent", "needs_approval": "NeedsApproval",
		"ends_run": "EndsRun", "strict": "Strict", "deferred": "Deferred",
	}
	markerLike = regexp.MustCompile(`^//(\s*tenon:tool(\s|$)|tenon:)`)
	legalName  = regexp.MustCompile(`^[a-zA-Z0-9_-]{1,128}$`)
	wordStart  = regexp.MustCompile(`([a-z\d])([A-Z])|([A-Z])([A-Z](?:[a-z]{2}|[a-rt-z]))`) // but not the s of IDs
)

// option returns the Go name of a setting, which can also be spelled as that is.
func option(setting string) string {
	for key, name := range options {
		if setting == key || strings.EqualFold(setting, name) {
			return name
		}
	}
	return ""
}

func snakeCase(name string) string {
	return strings.ToLower(wordStart.ReplaceAllString(name, "$1${3}_$2$4"))
}

func (g *generator) findTools(file *ast.File) {
	owners := map[*ast.CommentGroup]*ast.FuncDecl{}
	for _, decl := range file.Decls {
		if fn, ok := decl.(*ast.FuncDecl); ok {
			owners[fn.Doc] = fn
		}
	}
	for _, group := range file.Comments {
		for _, c := range group.List {
			switch words := strings.Fields(c.Text); {
			case !markerLike.MatchString(c.Text), c.Text == openMarker:
			case words[0] != marker:
				g.fail(c.Pos(), "write the marker as %s, with no space in it", marker)
			case owners[group] == nil:
				g.fail(c.Pos(), "%s must be in the doc comment of a function or method, with no blank line after it", marker)
			default:
				g.addTool(owners[group], c.Pos(), words[1:])
			}
		}
	}
}

func (g *generator) addTool(decl *ast.FuncDecl, at token.Pos, settings []string) {
	fn, ok := g.pkg.TypesInfo.Defs[decl.Name].(*types.Func)
	if !ok {
		g.fail(decl.Pos(), "%s is declared twice", decl.Name.Name)
		return
	}
	t := &tool{decl: decl, fn: fn, name: snakeCase(fn.Name())}
	for _, setting := range settings {
		switch key, value, _ := strings.Cut(setting, "="); {
		case key == "name":
			t.name = value
		case key == "timeout":
			if t.timeout, _ = time.ParseDuration(value); t.timeout <= 0 {
				g.fail(at, "%s is not a time such as timeout=30s", setting)
			}
		case option(setting) != "":
			t.options = append(t.options, option(setting))
		default:
			g.fail(at, "unknown setting %q; there are name=NAME, timeout=30s, %s", setting, strings.Join(slices.Sorted(maps.Keys(options)), ", "))
		}
	}
	if !legalName.MatchString(t.name) {
		g.fail(at, "the tool cannot be named %q: set name= to 1 to 128 ASCII letters, digits, '_' or '-'", t.name)
	}
	for _, other := range g.tools {
		if other.fn == fn {
			g.fail(at, "%s is marked twice", fn.Name())
		} else if other.name == t.name {
			g.fail(at, "%s is already the tool %q: give one another name, with name=", other.goName(), t.name)
		}
	}
	taken := g.pkg.Types.Scope().Lookup(t.constructor())
	if recv := fn.Signature().Recv(); recv != nil {
		taken, _, _ = types.LookupFieldOrMethod(recv.Type(), true, fn.Pkg(), t.constructor())
	}
	if taken != nil {
		g.fail(taken.Pos(), "%s is the name that the tool for %s needs: rename one of them", t.constructor(), fn.Name())
	}
	if g.readSignature(t) {
		g.tools = append(g.tools, t)
	}
}

// readSignature reports whether t's signature is one that a tool can have.
func (g *generator) readSignature(t *tool) bool {
	sig, before := t.fn.Signature(), len(g.faults)
	if sig.TypeParams().Len()+sig.RecvTypeParams().Len() > 0 {
		g.fail(t.decl.Pos(), "%s is generic: mark a function that calls it with the types filled in", t.fn.Name())
		return false
	}
	t.params = slices.Collect(sig.Params().Variables())
	if t.context = len(t.params) > 0 && isNamed(t.params[0].Type(), "context", "Context"); t.context {
		t.params = t.params[1:]
	}
	fields := map[string]bool{}
	for _, p := range t.params {
		switch why := unsupported(p.Type(), decoding, map[types.Type]bool{}); {
		case isNamed(p.Type(), "context", "Context"):
			g.fail(p.Pos(), "the context must be the first parameter of %s", t.fn.Name())
		case why != "":
			g.fail(p.Pos(), "a model cannot supply parameter %s of %s: %s; keep it in a receiver, or mark a wrapper", p.Name(), t.fn.Name(), why)
		case t.takesStruct():
		case !legalName.MatchString(p.Name()) || strings.HasPrefix(p.Name(), "_") || fields[fieldName(p)]:
			g.fail(p.Pos(), "each parameter of %s needs a name of its own that starts with an ASCII letter, for the model to read", t.fn.Name())
		}
		fields[fieldName(p)] = true
	}

	results := slices.Collect(sig.Results().Variables())
	if t.fails = len(results) > 0 && isError(results[len(results)-1].Type()); t.fails {
		results = results[:len(results)-1]
	}
	if len(results) > 1 {
		g.fail(results[0].Pos(), "%s must return one value, an error, or both in that order: put several values in a struct", t.fn.Name())
	} else if len(results) == 1 {
		t.result = results[0].Type()
		if why := unsupported(t.result, encoding, map[types.Type]bool{}); why != "" {
			g.fail(results[0].Pos(), "the result of %s cannot be sent to a model: %s; mark a wrapper that returns another type", t.fn.Name(), why)
		}
	}
	return len(g.faults) == before
}

// takesStruct reports whether the one parameter is itself the whole input.
func (t *tool) takesStruct() bool {
	if len(t.params) != 1 {
		return false
	}
	in := deref(t.params[0].Type())
	_, ok := in.Underlying().(*types.Struct)
	return ok && !decoding.custom(in)
}

func (t *tool) constructor() string { return t.fn.Name() + "Tool" }

// receiver returns the name of a method's type, and "" for a function.
func (t *tool) receiver() string {
	if recv := t.fn.Signature().Recv(); recv != nil {
		if named, ok := deref(recv.Type()).(*types.Named); ok {
			return named.Obj().Name()
		}
	}
	return ""
}

// goName returns the name that a doc link would use.
func (t *tool) goName() string { return strings.TrimPrefix(t.receiver()+"."+t.fn.Name(), ".") }

// takesAddress reports whether p is a pointer only because its type is always used so,
// as *big.Int is. The input then holds the value, so that the function gets no nil.
func (t *tool) takesAddress(p *types.Var) bool {
	pointer, ok := types.Unalias(p.Type()).(*types.Pointer)
	return ok && !t.docs[p.Name()].optional && decoding.custom(pointer.Elem()) && types.NewMethodSet(pointer.Elem()).Len() == 0
}

func fieldName(p *types.Var) string {
	if name := p.Name(); name == "id" || name == "url" {
		return strings.ToUpper(name)
	}
	return upperFirst(p.Name())
}
