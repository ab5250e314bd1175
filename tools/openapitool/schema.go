package openapitool

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/tenon/tenon/internal/jsontree"
)

// A schema is one of the document's schemas, respelled as JSON Schema for a request.
// Schemas form a graph that all operations share, and each is converted at most once,
// when an operation first needs it.
//
// Where the two languages differ the result takes more input, never less. The server
// has the last word, and a call that it would accept must not be refused here.
type schema struct {
	name   string // for $defs
	source *object

	keywords *object // with *schema values for its parts; nil until it is converted
	target   *schema // of its $ref
	parts    []*schema
	prose    string // the document's description, which may be shortened
	notes    string // keywords in words, which follow it
	xml      string // a note on how it is written in XML
	size     int    // about that of its JSON, without its parts and its prose
	losses   []loss
	err      error
}

// schema returns the node for a value that stands where a schema should.
func (d *document) schema(v any, name string) *schema {
	source := as[*object](v)
	if source == nil {
		return &schema{name: name}
	}
	if d.schemas[source] == nil {
		d.schemas[source] = &schema{name: name, source: source}
	}
	return d.schemas[source]
}

// part returns the node for a schema inside s.
func (d *document) part(s *schema, v any, name string) *schema {
	part := d.schema(v, name)
	s.parts = append(s.parts, part)
	return part
}

func (d *document) convert(s *schema) error {
	if s.keywords != nil {
		return s.err
	}
	s.keywords = &object{}
	src, err := d.flatten(s)
	if err != nil {
		s.err = err
		return err
	}
	if src.Scalar("$ref") != "" {
		s.err = d.putReference(s, src)
		src = src.Without("type")
	}
	src = respell(src, s.name)
	putValues(s.keywords, src)
	d.putProperties(s, src)
	d.putOtherProperties(s, src)
	d.putItems(s, src)
	d.putChoices(s, src)
	if src.Child("contentSchema") != nil {
		s.keywords.Set("contentSchema", d.part(s, src.Get("contentSchema"), s.name))
	}

	s.prose = strings.TrimSpace(cmp.Or(src.Scalar("description"), src.Scalar("title")))
	s.notes = join(" ", d.notes(src), enumNotes(src))
	s.noteUnchecked(src)
	if src.Child("xml") != nil {
		s.xml = note("xml", src.Get("xml"))
	}
	s.size += len(s.notes) + 20*s.keywords.Len() + len(encode(s.keywords.Get("enum")))
	return s.err
}

// putReference takes one step, since the target may be a reference with keywords of its own.
func (d *document) putReference(s *schema, src *object) error {
	if _, err := d.resolve(src); err != nil {
		return err
	}
	v, err := d.follow(src)
	target := d.part(s, v, refName(src.Scalar("$ref")))
	if isNullable(src) || slices.Contains(src.List("type"), "null") {
		s.keywords.Set("anyOf", []any{target, onlyNull()})
	} else {
		s.target = target
	}
	return err
}

func refName(ref string) string { return path.Base(strings.ReplaceAll(ref, "#", "/")) }

func onlyNull() *object { return jsontree.New("type", "null") }

// isHidden reports whether a property is one that only responses have, or is forbidden.
func (d *document) isHidden(property any) bool {
	return property == false || isTrue(d.shape(property), "readOnly")
}

// hides reports whether a schema, or one of its choices, has a hidden property of this name.
func (d *document) hides(src *object, name string) bool {
	hiddenIn := func(choice any) bool { return d.isHidden(d.shape(choice).Child("properties").Get(name)) }
	if own := src.Child("properties"); own.Has(name) {
		return d.isHidden(own.Get(name))
	}
	return slices.ContainsFunc(choicesOf(src), hiddenIn)
}

func choicesOf(src *object) []any { return slices.Concat(src.List("anyOf"), src.List("oneOf")) }

// putProperties leaves out those that are hidden.
func (d *document) putProperties(s *schema, src *object) {
	properties := &object{}
	var required []any
	for name, v := range src.Child("properties").All() {
		if d.isHidden(v) {
			continue
		}
		properties.Set(name, d.part(s, v, name))
		s.size += len(name)
		if as[*object](v).Get("required") == true {
			required = append(required, name)
		}
	}
	if properties.Len() > 0 {
		s.keywords.Set("properties", properties)
	}
	for _, name := range texts(src, "required") {
		if src.List("required") != nil && !d.hides(src, name) {
			required = append(required, name)
		}
	}
	if len(required) > 0 {
		s.keywords.Set("required", distinct(required))
	}
}

// putOtherProperties says which keys an object takes besides those that it names.
func (d *document) putOtherProperties(s *schema, src *object) {
	patterns := src.Child("patternProperties")
	if slices.ContainsFunc(patterns.Keys(), func(pattern string) bool { _, err := regexp.Compile(pattern); return err != nil }) {
		return
	}
	if patterns.Len() > 0 {
		parts := &object{}
		for pattern, v := range patterns.All() {
			parts.Set(pattern, d.part(s, v, s.name+"_value"))
		}
		s.keywords.Set("patternProperties", parts)
	}
	hasMore := hasAny(src, "oneOf", "anyOf", "allOf", "dependencies")
	if others := src.Child("additionalProperties"); others != nil {
		s.keywords.Set("additionalProperties", d.part(s, others, s.name+"_value"))
	} else if !hasMore && (src.Get("additionalProperties") == false || src.Get("unevaluatedProperties") == false) {
		s.keywords.Set("additionalProperties", false)
	}
}

func (d *document) putItems(s *schema, src *object) {
	first, rest := src.List("prefixItems"), src.Get("items")
	if list, isList := rest.([]any); isList { // the older spelling
		first, rest = list, src.Get("additionalItems")
	}
	if len(first) > 0 {
		s.keywords.Set("prefixItems", d.parts(s, first))
	}
	if as[*object](rest) != nil {
		s.keywords.Set("items", d.part(s, rest, s.name+"_item"))
	} else if rest == false {
		s.keywords.Set("items", false)
	}
}

func (d *document) parts(s *schema, list []any) []any {
	var parts []any
	for _, v := range list {
		parts = append(parts, d.part(s, v, s.name))
	}
	return parts
}

// putChoices takes a flattened schema, which has at most one list of choices, and under
// allOf what could not be merged.
func (d *document) putChoices(s *schema, src *object) {
	if choices := choicesOf(src); len(choices) > 0 {
		var parts []any
		for _, choice := range choices {
			parts = append(parts, d.part(s, d.withoutHidden(choice, src), s.name))
		}
		if isNullable(src) {
			parts = append(parts, onlyNull())
		}
		// Published choices often overlap, and oneOf would then refuse what fits two of them.
		// Choices that only name keys are meant to exclude each other.
		if len(src.List("oneOf")) > 0 && !isNullable(src) && !slices.ContainsFunc(choices, saysMoreThanRequired) {
			s.keywords.Set("oneOf", parts)
		} else {
			s.keywords.Set("anyOf", parts)
		}
	}
	var rest []any
	for _, v := range src.List("allOf") {
		rest = append(rest, with(as[*object](v), "nullable", isNullable(src)))
	}
	if len(rest) > 0 {
		s.keywords.Set("allOf", d.parts(s, rest))
	}
}

// withoutHidden returns a choice that does not require a property which its parent hides.
func (d *document) withoutHidden(choice any, parent *object) any {
	hidden := &object{}
	for _, name := range texts(d.shape(choice), "required") {
		if property := parent.Child("properties").Get(name); d.isHidden(property) {
			hidden.Set(name, property)
		}
	}
	if hidden.Len() == 0 {
		return choice
	}
	return jsontree.New("allOf", []any{choice}, "properties", hidden)
}

func saysMoreThanRequired(v any) bool {
	choice := as[*object](v).Without(annotations...)
	return choice.Len() != 1 || len(choice.List("required")) == 0
}
