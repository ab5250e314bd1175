package openapitool

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tenon/tenon/internal/jsontree"
)

// A family is a schema with a discriminator, and the subtypes that its values stand for.
type family struct {
	parent   *object
	property string
	keyword  string // under which the parent lists its subtypes, if it does
	fallback any    // the subtype for all other values
	subtypes []*subtype
	bySchema map[*object]*subtype
	losses   []loss
}

type subtype struct {
	written any     // as the document has it, usually a reference
	schema  *object // what that leads to
	name    string  // which is its value unless it is mapped
	mapped  []any
	choice  *object // the subtype with its value, as one of the parent's choices
}

// family returns nil for a schema without a discriminator.
func (d *document) family(parent *object) *family {
	discriminator := parent.Child("discriminator")
	property := cmp.Or(discriminator.Scalar("propertyName"), parent.Text("discriminator")) // Swagger 2 has only the name
	if property == "" || d.families[parent] != nil {
		return d.families[parent]
	}
	f := &family{parent: parent, property: property, bySchema: map[*object]*subtype{}}
	d.families[parent] = f
	members := d.descendants(parent)
	for _, keyword := range []string{"anyOf", "oneOf"} {
		if listed := parent.List(keyword); len(listed) > 0 {
			f.keyword, members = keyword, listed
		}
	}
	for _, v := range members {
		d.addSubtype(f, v)
	}
	for value, target := range discriminator.Child("mapping").All() {
		ref := d.schemaNamed(jsontree.Scalar(target), parent)
		// A mapping often outlives its schema, and is no reason to lose the operation or the value.
		if schema, _ := d.resolve(ref); schema == nil {
			f.losses = append(f.losses, loss(fmt.Sprintf("the subtype for %s %q takes any fields, since there is no schema %s", property, value, encode(target))))
			ref = jsontree.New("description", "The fields of this type are not known.")
		}
		sub := d.addSubtype(f, ref)
		sub.mapped = append(sub.mapped, value)
	}
	if name := discriminator.Scalar("defaultMapping"); name != "" {
		f.fallback = d.schemaNamed(name, parent)
	}
	return f
}

func (d *document) addSubtype(f *family, written any) *subtype {
	schema, _ := d.resolve(written)
	if known := f.bySchema[schema]; known != nil {
		return known
	}
	sub := &subtype{written: written, schema: schema}
	if ref := as[*object](written).Scalar("$ref"); ref != "" {
		sub.name = cmp.Or(schema.Scalar("x-ms-discriminator-value"), schema.Scalar("x-discriminator-value"), refName(ref))
	}
	f.subtypes, f.bySchema[schema] = append(f.subtypes, sub), sub
	return sub
}

// schemaNamed returns a reference for a mapping's target, which is a schema's name or a reference from parent's file.
func (d *document) schemaNamed(target string, parent *object) *object {
	if named := d.namedSchemas().Child(target); named != nil {
		return d.refTo(target)
	}
	ref := jsontree.New("$ref", target)
	ref.Source = parent.Source
	return ref
}

func (d *document) namedSchemas() *object {
	return cmp.Or(d.root.Child("components").Child("schemas"), d.root.Child("definitions"))
}

var pointerEscapes = strings.NewReplacer("~", "~0", "/", "~1", "%", "%25")

func (d *document) refTo(name string) *object {
	folder := "#/definitions/"
	if d.root.Child("components").Child("schemas") != nil {
		folder = "#/components/schemas/"
	}
	ref := jsontree.New("$ref", folder+pointerEscapes.Replace(name))
	ref.Source = d.root.Source
	return ref
}

// descendants returns a reference to each named schema that builds on parent, the nearest first.
func (d *document) descendants(parent *object) []any {
	if d.children == nil {
		d.indexChildren()
	}
	var found []any
	seen := map[*object]bool{parent: true}
	for queue := []*object{parent}; len(queue) > 0; queue = queue[1:] {
		for _, ref := range d.children[queue[0]] {
			if child, _ := d.resolve(ref); !seen[child] {
				seen[child] = true
				found, queue = append(found, ref), append(queue, child)
			}
		}
	}
	return found
}

func (d *document) indexChildren() {
	d.children = map[*object][]*object{}
	for name, named := range d.namedSchemas().All() {
		if strings.HasPrefix(as[*object](named).Scalar("$ref"), "#") { // only another name for a schema
			continue
		}
		ref := d.refTo(name)
		child, _ := d.resolve(ref)
		for _, v := range child.List("allOf") {
			if base, _ := d.resolve(v); base != nil {
				d.children[base] = append(d.children[base], ref)
			}
		}
	}
}

// isSubtype reports whether src, which wraps one reference, is a subtype that adds nothing to its parent.
func (d *document) isSubtype(src *object) bool {
	parent, _ := d.resolve(src.List("allOf")[0])
	f := d.family(parent)
	return f != nil && f.bySchema[src] != nil
}

// addFamily adds the subtypes that are still to choose from: all, or those that build on the one being merged.
func (m *merger) addFamily(f *family) {
	var chosen *subtype
	for _, sub := range f.subtypes {
		switch {
		case m.seen[sub.choice]:
			return
		case m.seen[sub.schema] && sub.schema != f.parent && (chosen == nil || m.doc.buildsOn(sub.schema, chosen.schema)):
			chosen = sub
		}
	}
	if fallback, _ := m.doc.resolve(f.fallback); m.seen[fallback] && chosen == nil {
		return
	}
	open := f.subtypes
	if chosen != nil {
		open = m.doc.subtypesUnder(f, chosen)
	} else {
		m.losses = append(m.losses, f.losses...)
	}
	var choices []any
	for _, sub := range open {
		if sub.schema != f.parent {
			choices = append(choices, m.doc.choice(f, sub))
		}
	}
	switch {
	case len(choices) == 0 && chosen != nil:
		m.add("properties", m.doc.valueOf(f, chosen))
		return
	case len(choices) == 0:
		return
	case f.fallback != nil && chosen == nil:
		choices = append(choices, labelled(f.fallback, fmt.Sprintf("If %q is absent or has another value.", f.property)))
	case f.keyword == "" || chosen != nil || f.bySchema[f.parent] != nil:
		choices = append(choices, m.doc.plainChoice(f, cmp.Or(chosen, f.bySchema[f.parent])))
	}
	m.addChoices("anyOf", choices)
}

func (d *document) subtypesUnder(f *family, sub *subtype) []*subtype {
	var found []*subtype
	for _, ref := range d.descendants(sub.schema) {
		if schema, _ := d.resolve(ref); f.bySchema[schema] != nil {
			found = append(found, f.bySchema[schema])
		}
	}
	return found
}

func (d *document) buildsOn(child, parent *object) bool {
	return slices.ContainsFunc(d.descendants(parent), func(ref any) bool { schema, _ := d.resolve(ref); return schema == child })
}

// choice returns a subtype with the value that selects it. Only a mapped value is
// enforced, since many documents misname the schemas that stand for values.
func (d *document) choice(f *family, sub *subtype) *object {
	if sub.choice != nil {
		return sub.choice
	}
	sub.choice = jsontree.New("allOf", []any{sub.written}) // set first, since the shape below comes back to it
	declared := d.shape(sub.choice).Child("properties").Get(f.property)
	if declared != nil && f.fallback == nil { // a server cannot apply a subtype's default before it knows the subtype
		sub.choice.Set("required", []any{f.property})
	}
	own := d.shape(declared)
	switch {
	case own.Has("const") || len(own.List("enum")) == 1:
	case len(sub.mapped) > 0:
		sub.choice.Set("properties", jsontree.New(f.property, jsontree.New("enum", sub.mapped)))
	case sub.name != "":
		sub.choice.Set("properties", jsontree.New(f.property, sub.valueInWords()))
	}
	return sub.choice
}

func (sub *subtype) valueInWords() *object {
	value := any(sub.name)
	if len(sub.mapped) > 0 {
		value = sub.mapped[0]
	}
	return jsontree.New("description", fmt.Sprintf("For this type, %s.", encode(value)))
}

// valueOf returns properties that tell a subtype's value, or none if its schema does so itself.
func (d *document) valueOf(f *family, sub *subtype) *object {
	if !d.choice(f, sub).Has("properties") {
		return nil
	}
	return jsontree.New(f.property, sub.valueInWords())
}

// plainChoice is for a value of none of the subtypes, which a parent that does not list them allows.
func (d *document) plainChoice(f *family, own *subtype) *object {
	if own == nil {
		return jsontree.New("description", fmt.Sprintf("Any other value of %q adds no fields.", f.property))
	}
	return jsontree.New("description", "None of its subtypes.", "properties", d.valueOf(f, own))
}
