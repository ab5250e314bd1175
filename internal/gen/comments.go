package gen

import (
	"cmp"
	"go/ast"
	"go/doc/comment"
	"go/parser"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// comments finds the comment on a field, parameter, constant or type. It goes by
// file and line, which is all that a compiled package tells.
type comments struct {
	fset  *token.FileSet
	files map[string]map[place]*ast.CommentGroup
}

type place struct {
	line int
	name string
}

func (c *comments) of(obj types.Object) *ast.CommentGroup {
	at := c.fset.PositionFor(obj.Pos(), false)
	if c.files == nil {
		c.files = map[string]map[place]*ast.CommentGroup{}
	}
	if c.files[at.Filename] == nil {
		c.files[at.Filename] = index(at.Filename)
	}
	return c.files[at.Filename][place{at.Line, obj.Name()}]
}

func (c *comments) open(obj *types.TypeName) bool {
	doc := c.of(obj)
	return doc != nil && slices.ContainsFunc(doc.List, func(c *ast.Comment) bool { return c.Text == openMarker })
}

func index(filename string) map[place]*ast.CommentGroup {
	found, fset := map[place]*ast.CommentGroup{}, token.NewFileSet()
	file, err := parser.ParseFile(fset, filename, nil, parser.ParseComments|parser.SkipObjectResolution)
	if err != nil { // the standard library's files have no full path
		return found
	}
	line := func(p token.Pos) int { return fset.PositionFor(p, false).Line }
	add := func(doc *ast.CommentGroup, names ...*ast.Ident) {
		for _, name := range names {
			if doc != nil {
				found[place{line(name.Pos()), name.Name}] = doc
			}
		}
	}
	ast.Inspect(file, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.Field:
			add(cmp.Or(n.Doc, n.Comment), n.Names...)
		case *ast.GenDecl:
			for _, spec := range n.Specs {
				if v, ok := spec.(*ast.ValueSpec); ok {
					add(cmp.Or(v.Doc, v.Comment), v.Names...)
				} else if t, ok := spec.(*ast.TypeSpec); ok {
					add(cmp.Or(t.Doc, n.Doc), t.Name)
				}
			}
		case *ast.FuncDecl: // the parser attaches no comments to parameters
			params := n.Type.Params
			for _, group := range file.Comments {
				if group.Pos() < params.Opening || group.End() > params.Closing {
					continue
				}
				next, _ := slices.BinarySearchFunc(params.List, group.Pos(), func(f *ast.Field, p token.Pos) int { return cmp.Compare(f.Pos(), p) })
				if next > 0 && line(params.List[next-1].End()) == line(group.Pos()) {
					add(group, params.List[next-1].Names...)
				} else if next < len(params.List) {
					add(group, params.List[next].Names...)
				}
			}
		}
		return true
	})
	return found
}

// prose returns a Go comment as text for a model: without its line breaks, and with
// the names of tools in place of links to their functions.
func (g *generator) prose(text string) string {
	for _, t := range g.tools {
		text = strings.NewReplacer("["+t.goName()+"]", t.name, "[*"+t.goName()+"]", t.name).Replace(text)
	}
	parser := comment.Parser{LookupSym: func(recv, name string) bool { return g.pkg.Types.Scope().Lookup(cmp.Or(recv, name)) != nil }}
	printer := comment.Printer{TextWidth: -1}
	return strings.TrimSpace(strings.ReplaceAll(string(printer.Text(parser.Parse(text))), "\n  - ", "\n- "))
}

// about returns the comment on obj as a phrase, without the Go name that starts it.
func (g *generator) about(obj types.Object) string {
	return withoutName(g.prose(g.comments.of(obj).Text()), obj.Name())
}

// withoutName turns "City is the town" into "the town", and "Lookup reads" into
// "reads". A name that is not followed by a verb stays, as in "City to check".
func withoutName(text, name string) string {
	rest, ok := strings.CutPrefix(text, name)
	if m := afterName.FindStringSubmatch(rest); ok && m != nil && !notVerbs[m[2]] {
		return strings.TrimSpace(rest[len(m[1]):])
	}
	return text
}

var (
	afterName = regexp.MustCompile(`^(?:( is | are |: )| (\pL+s)\b)`)
	notVerbs  = map[string]bool{"as": true, "its": true, "this": true, "address": true, "status": true, "plus": true, "across": true, "dans": true, "des": true, "les": true}

	// paramItem is a line such as "- limit (optional): the most to return".
	paramItem    = regexp.MustCompile(`^\s*(?:- )?(\w+)( \(optional\))?: +(.+)`)
	paramHeading = regexp.MustCompile(`(?i)^(parameters|params|arguments|args):$`)
	blankLines   = regexp.MustCompile(`\n{3,}`)
)

type paramDoc struct {
	text     string
	optional bool
}

// readDocs moves to t.docs what a doc comment lists for each parameter, and returns
// its other lines.
func (g *generator) readDocs(t *tool) (kept []string) {
	t.docs = map[string]paramDoc{}
	if !t.takesStruct() {
		for _, p := range t.params {
			text, optional := strings.CutPrefix(g.about(p), "optional: ")
			t.docs[p.Name()] = paramDoc{text, optional}
		}
	}
	var strays []string
	listed := false
	for line := range strings.SplitSeq(g.prose(t.decl.Doc.Text()), "\n") {
		if m := paramItem.FindStringSubmatch(line); m != nil {
			if _, ok := t.docs[m[1]]; ok {
				t.docs[m[1]], listed = paramDoc{m[3], m[2] != ""}, true
				continue
			} else if t.context && m[1] == t.fn.Signature().Params().At(0).Name() {
				continue
			} else if strings.HasPrefix(line, "- ") {
				strays = append(strays, m[1])
			}
		}
		if !paramHeading.MatchString(line) || len(t.docs) == 0 {
			kept = append(kept, line)
		}
	}
	for _, p := range t.params {
		if listed && len(strays) > 0 && t.docs[p.Name()].text == "" {
			g.fail(p.Pos(), "the doc comment of %s lists %s, which is no parameter, and not %s: correct the name, or describe %[3]s too", t.fn.Name(), strays[0], p.Name())
		}
	}
	return kept
}

// description returns what a function's doc comment says of the tool, and sets t.docs.
func (g *generator) description(t *tool) string {
	text := strings.TrimSpace(blankLines.ReplaceAllString(strings.Join(g.readDocs(t), "\n"), "\n\n"))
	if text == "" || text == t.fn.Name() {
		g.fail(t.decl.Pos(), "%s needs a doc comment: it is all that the model has to choose the tool by", t.fn.Name())
	}
	if short := withoutName(text, t.fn.Name()); short != text {
		text = upperFirst(short)
	} else if !singleWord.MatchString(t.fn.Name()) || !t.fn.Exported() { // "Search the web" can stay
		text = upperFirst(strings.TrimPrefix(text, t.fn.Name()+" "))
	}
	if t.result != nil && isNamed(t.result, "time", "Duration") {
		text += "\n\nThe result is in nanoseconds."
	}
	return text
}

var singleWord = regexp.MustCompile(`^\p{Lu}\p{Ll}*$`)

// withLegend adds to a parameter's description what its schema cannot say: the
// meaning of each constant, or the unit of a duration.
func (g *generator) withLegend(text string, t types.Type) string {
	for range 3 { // as in []*T
		if list, ok := t.Underlying().(interface{ Elem() types.Type }); ok {
			t = list.Elem()
		}
	}
	var notes []string
	for _, c := range g.enum(t) {
		about := strings.TrimSuffix(g.about(c), ".")
		switch value := c.Val().ExactString(); {
		case decoding.custom(t): // its spelling is known only when the program runs
			if about != "" {
				notes = append(notes, c.Name()+": "+about)
			}
		case about != "" || !strings.HasPrefix(value, `"`):
			notes = append(notes, strings.Trim(value, `"`)+": "+cmp.Or(about, c.Name()))
		}
	}
	if isNamed(t, "time", "Duration") {
		notes = []string{"in nanoseconds"}
	}
	if text = upperFirst(text); notes == nil {
		return text
	} else if text == "" {
		return strings.Join(notes, "; ")
	}
	return strings.TrimSuffix(text, ".") + " (" + strings.Join(notes, "; ") + ")"
}

func upperFirst(s string) string {
	r, n := utf8.DecodeRuneInString(s)
	if n == 0 {
		return s
	}
	return string(unicode.ToUpper(r)) + s[n:]
}
