package schema

import (
	"cmp"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/invopop/jsonschema"
)

// A field is a struct field as encoding/json sees it.
type field struct {
	reflect.StructField
	owner    reflect.Type // the struct that declares it
	key      string
	options  []string // of the json tag
	depth    int      // of embedding
	named    bool     // by the json tag
	indirect bool     // reached through an embedded pointer
}

// fields returns the fields that encoding/json decodes. Of several with one key
// the shallowest wins, then the one named by a tag; a tie hides them all.
func fields(t reflect.Type) []field {
	all := collect(t, nil, false)
	var visible []field
	for i, f := range all {
		hides := func(g field) bool {
			return g.key == f.key && (g.depth < f.depth || g.depth == f.depth && (g.named || !f.named))
		}
		if !slices.ContainsFunc(all[:i], hides) && !slices.ContainsFunc(all[i+1:], hides) && !f.tagged("-") {
			visible = append(visible, f)
		}
	}
	return visible
}

func collect(t reflect.Type, outer []reflect.Type, indirect bool) []field {
	if slices.Contains(outer, t) {
		return nil
	}
	var all []field
	for f := range t.Fields() {
		tag := strings.Split(f.Tag.Get("json"), ",")
		inner, pointer := f.Type, f.Type.Kind() == reflect.Pointer
		if pointer {
			inner = inner.Elem()
		}
		embedded := f.Anonymous && inner.Kind() == reflect.Struct
		switch {
		case f.Tag.Get("json") == "-", !f.IsExported() && (!embedded || pointer):
		case embedded && tag[0] == "":
			all = append(all, collect(inner, append(outer, t), indirect || pointer)...)
		default:
			all = append(all, field{f, t, cmp.Or(tag[0], f.Name), tag[1:], len(outer), tag[0] != "", indirect})
		}
	}
	return all
}

var tagPart = regexp.MustCompile(`(?:\\,|[^,])+`)

func (f field) keywords() []string { return tagPart.FindAllString(f.Tag.Get("jsonschema"), -1) }

func (f field) tagged(word string) bool { return slices.Contains(f.keywords(), word) }

func (f field) required() bool {
	return f.tagged("required") || f.Type.Kind() != reflect.Pointer && !f.indirect &&
		!slices.Contains(f.options, "omitempty") && !slices.Contains(f.options, "omitzero")
}

// standIns lets the jsonschema package read a field's tags without walking its type.
var standIns = map[string]reflect.Type{
	"string":  reflect.TypeFor[string](),
	"integer": reflect.TypeFor[int](),
	"number":  reflect.TypeFor[float64](),
	"boolean": reflect.TypeFor[bool](),
}

func standIn(s *jsonschema.Schema) reflect.Type {
	if s.Type == "array" && s.Items != nil {
		return reflect.SliceOf(standIn(s.Items))
	}
	return cmp.Or(standIns[s.Type], reflect.TypeFor[any]())
}

func readTag(t reflect.Type, tag string) *jsonschema.Schema {
	holder := reflect.StructOf([]reflect.StructField{{Name: "F", Type: t, Tag: reflect.StructTag(tag)}})
	s, _ := (&jsonschema.Reflector{Anonymous: true, DoNotReference: true}).ReflectFromType(holder).Properties.Get("F")
	return s
}

// annotate adds what the field's tags say to the schema of its type.
func (f field) annotate(s *jsonschema.Schema) error {
	if slices.Contains(f.options, "string") && standIns[s.Type] != nil {
		*s = jsonschema.Schema{Type: "string"}
	}
	t := standIn(s)
	var keywords []string
	for _, keyword := range f.keywords() {
		if keyword == "required" || keyword == "nullable" {
			continue
		}
		// That package skips what it cannot read, which would lose a limit or half a sentence.
		if reflect.DeepEqual(readTag(t, fmt.Sprintf("jsonschema:%q", keyword)), readTag(t, "")) {
			return fmt.Errorf("%q in its jsonschema tag means nothing for this type; a comma ends a keyword, so put descriptions in a desc tag", keyword)
		}
		keywords = append(keywords, keyword)
	}
	overlay(s, readTag(t, fmt.Sprintf("jsonschema:%q jsonschema_extras:%q", strings.Join(keywords, ","), f.Tag.Get("jsonschema_extras"))))
	s.Description = cmp.Or(f.Tag.Get("desc"), f.Tag.Get("jsonschema_description"), s.Description)
	return nil
}

// overlay copies the keywords that src sets to dst.
func overlay(dst, src *jsonschema.Schema) {
	if src.Items != nil && dst.Items != nil {
		items := *dst.Items
		overlay(&items, src.Items)
		src.Items = &items
	}
	to := reflect.ValueOf(dst).Elem()
	for f, v := range reflect.ValueOf(src).Elem().Fields() {
		if f.IsExported() && !v.IsZero() {
			to.FieldByIndex(f.Index).Set(v)
		}
	}
}
