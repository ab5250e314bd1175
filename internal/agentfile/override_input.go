package agentfile

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/jsontree"
	"github.com/tenon/tenon/internal/schema"
	"github.com/tenon/tenon/internal/toolname"
	"github.com/tenon/tenon/internal/yamlfile"
)

// An amendment is what an override says of one parameter.
type amendment struct {
	Description string `key:"description" doc:"What the model should put here, in place of the parameter's own description."`
	Type        string `key:"type" doc:"For a parameter that has none: string, integer, number, boolean, array or object."`
	Enum        *node  `key:"enum" doc:"The list of values that it, or each item of a list, can have."`
	Items       *node  `key:"items" doc:"JSON Schema keywords for a list's items, such as {type: string}."`
}

func (a *amendment) decode(l *loader, n *node, s setting) {
	if n.Shape != yamlfile.Scalar {
		l.decodeStruct(n, reflect.ValueOf(a).Elem(), setting{name: "the parameter " + s.name})
	} else if isTypeWord(n.Text) {
		a.Type, l.places[&a.Type] = strings.ToLower(n.Text), n.Position
	} else {
		l.decode(n, reflect.ValueOf(&a.Description).Elem(), setting{name: s.name})
	}
	if a.Type != "" {
		l.checkType(&a.Type)
	}
	if a.Enum != nil {
		l.Want(a.Enum, yamlfile.List, "enum")
	}
	if a.Items != nil && l.Want(a.Items, yamlfile.Mapping, "items") {
		l.checkKeywords(a.Items)
	}
}

func (*amendment) schema() object {
	return object{"anyOf": []object{structSchema(reflect.TypeFor[amendment]()), {"type": "string"}}}
}

// reviseInput gives d's tool a schema with the override's amendments, and without secrets.
func (l *loader) reviseInput(d *draft, o *override, at position) {
	if _, isAgent := d.source.(*agentSource); isAgent {
		if o.Input != nil {
			l.Fail(l.at(&o.Input), "a sub-agent takes only its task: say what that should hold in its description")
		}
		return
	}
	if o.Input == nil && !l.secrets.areIn(d.info.Name+string(d.info.InputSchema)) {
		return
	}
	tree, _ := jsontree.Parse(d.info.InputSchema) // the tool has compiled it
	root, isObject := tree.(*jsontree.Object)
	if !isObject {
		root = jsontree.New()
	}
	l.amendInput(d.info.Name, root, o.Input)
	l.secrets.maskSchema(root)
	d.setSchema(jsontree.Encode(root))
	if d.info.Err != nil {
		l.Fail(cmp.Or(l.places[&o.Input], at), "%s: %v", d.info.Name, d.info.Err)
	} else if l.secrets.areIn(d.info.Name + string(d.info.InputSchema)) {
		l.warn(at, "%s has a secret in its name or among the values that it takes, which the model must see: exclude it, unless that is no secret", d.info.Name)
	}
}

// setSchema replaces d's tool by one that differs only in its schema. A cap on its results
// is not carried over, as a source sets none but the file's own.
func (d *draft) setSchema(source []byte) {
	var handler tenon.Handler
	d.tool.With(tenon.Wrap(func(h tenon.Handler) tenon.Handler {
		handler = h
		return h
	}))
	var opts []tenon.Option
	keep := func(has bool, opt tenon.Option) {
		if has {
			opts = append(opts, opt)
		}
	}
	keep(isImported(d.source), tenon.Imported())
	keep(d.info.Idempotent, tenon.Idempotent())
	keep(d.info.ReadOnly, tenon.ReadOnly())
	keep(d.info.NeedsApproval, tenon.NeedsApproval())
	keep(d.info.Background, tenon.Background())
	keep(d.info.Timeout > 0, tenon.Timeout(d.info.Timeout))
	d.tool = tenon.Raw(tenon.Definition{Name: d.info.Name, Description: d.info.Description, InputSchema: source}, handler, opts...)
	d.info = d.tool.Info()
}

// isImported reports whether the source's schemas were written for some other consumer.
func isImported(s source) bool {
	switch s.(type) {
	case *openAPISource, *mcpSource:
		return true
	}
	return false
}

// amendInput changes the parameters in root, which is the schema of the named tool.
func (l *loader) amendInput(tool string, root *jsontree.Object, input table[amendment]) {
	amendedAs := map[*jsontree.Object]string{}
	for i := range input {
		path, at := input[i].Key, l.at(&input[i].Key)
		found := schema.Property(root, path)
		if len(found) == 0 {
			l.Fail(at, "%s has no parameter %q%s", tool, path, suggestPath(path, schema.Paths(root)))
		}
		for _, property := range found {
			if other, done := amendedAs[property]; done {
				l.Fail(at, "%s and %s share one definition in the schema: describe only one of them", other, path)
			}
			amendedAs[property] = path
			l.amend(root, property, &input[i].Value)
		}
	}
}

// suggestPath also knows a nested parameter by its last name.
func suggestPath(path string, paths []string) string {
	last := func(path string) string { return path[strings.LastIndex(path, ".")+1:] }
	if i := slices.IndexFunc(paths, func(p string) bool { return strings.EqualFold(last(p), last(path)) }); i >= 0 {
		return toolname.Suggest(paths[i], paths[i:i+1])
	}
	return toolname.Suggest(path, paths)
}

func (l *loader) amend(root, property *jsontree.Object, a *amendment) {
	if a.Description != "" {
		property.Set("description", strings.TrimSpace(a.Description))
	}
	if own := schema.TypeOf(root, property); own == "" && a.Type != "" {
		property.Set("type", a.Type)
	} else if a.Type != "" && a.Type != own {
		l.Fail(l.at(&a.Type), "this parameter is of type %s, and that cannot be changed", own)
	}
	valued := property // what an enum is about
	if isList := schema.TypeOf(root, property) == "array"; isList && cmp.Or(a.Items, a.Enum) != nil {
		valued = cmp.Or(property.Child("items"), jsontree.New())
		property.Set("items", valued)
	} else if a.Items != nil {
		l.Fail(a.Items.Position, "items is for a list, and this parameter is not one")
	}
	if a.Items != nil {
		items, _ := l.tree(a.Items).(*jsontree.Object)
		for keyword, value := range items.All() {
			valued.Set(keyword, value)
		}
	}
	if a.Enum != nil {
		valued.Set("enum", l.tree(typed(a.Enum, schema.TypeOf(root, valued))))
	}
}

func (l *loader) tree(n *node) any {
	v, err := jsontree.Parse(l.appendJSON(nil, n))
	if err != nil {
		l.Fail(n.Position, "%v", err)
	}
	return v
}
