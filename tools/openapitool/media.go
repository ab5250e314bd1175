package openapitool

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tenon/tenon/internal/jsontree"
	checker "github.com/tenon/tenon/internal/schema"
)

const (
	formType      = "application/x-www-form-urlencoded"
	multipartType = "multipart/form-data"
	octetStream   = "application/octet-stream"
)

// The kinds of body, the easiest for a model first.
type bodyKind int

const (
	jsonBody bodyKind = iota
	formBody
	multipartBody
	textBody
	fileBody
)

// A media is one way to write a body.
type media struct {
	kind      bodyKind
	mediaType string
	patch     bool // the type says what the body means
	sequence  bool // a list is written as JSON texts, one after another
	form      *form

	// These are set if the body has several media types.
	keys     []string
	compiled func() (*checker.Schema, error)
}

// A draft is a media with what the import needs to know of it.
type draft struct {
	*media
	declared *object // the document's schema, as a shape
	source   *object // the schema for the model
	flavour  flavour
	losses   []loss

	needsOnlyToken bool // so the model may leave the body out
}

func essence(mediaType string) string {
	mediaType, _, _ = strings.Cut(mediaType, ";")
	return strings.ToLower(strings.TrimSpace(mediaType))
}

func endsIn(mediaType string, suffixes ...string) bool {
	return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(essence(mediaType), suffix) })
}

func isJSON(mediaType string) bool { return endsIn(mediaType, "/json", "+json") }

func kindOf(mediaType string) bodyKind {
	switch t := essence(mediaType); {
	case isJSON(t) || t == "*/*":
		return jsonBody
	case t == formType:
		return formBody
	case t == multipartType:
		return multipartBody
	case strings.HasPrefix(t, "text/") || endsIn(t, "/xml", "+xml", "yaml", "ndjson"):
		return textBody
	}
	return fileBody
}

// byEase sorts media types by how well they suit a model. A strategic merge goes before
// a plain one, which would drop the other items of each list that it touches.
func byEase(mediaTypes []string) []string {
	rank := func(mediaType string) int {
		return cmp.Or(map[string]int{"application/json": -2, strategicPatch: -1}[mediaType], int(kindOf(mediaType)))
	}
	return slices.SortedStableFunc(slices.Values(mediaTypes), func(a, b string) int { return rank(a) - rank(b) })
}

// newDraft reads what a document says under one media type.
func (d *document) newDraft(mediaType string, v any) (*draft, error) {
	described, err := d.resolve(v)
	if err != nil {
		return nil, err
	}
	m := &draft{media: &media{kind: kindOf(mediaType), mediaType: mediaType}, source: described.Child("schema")}
	if items := described.Child("itemSchema"); items != nil {
		m.source = jsontree.New("allOf", []any{m.source}, "type", "array", "items", items)
	}
	m.declared = d.shape(m.source)
	isList := m.declared.Scalar("type") == "array"
	if strings.HasPrefix(essence(mediaType), "multipart/") && (m.kind != multipartBody || isList && !d.swagger) {
		return nil, fmt.Errorf("a body of type %s is not supported unless it is a form with named fields", mediaType)
	}
	if m.kind == jsonBody && isFile(m.declared) && !isJSON(mediaType) {
		m.kind = fileBody
	}
	structured := m.source
	switch m.kind {
	case formBody, multipartBody:
		m.readForm(d, described.Child("encoding"))
	case textBody:
		m.source = m.textSchema(d, m.source, mediaType)
	case fileBody:
		m.source = fileSchema("The content to send.", []string{mediaType}, false)
	}
	m.sequence = isList && endsIn(mediaType, "ndjson", "/jsonl", "jsonlines", "json-seq")
	if m.sequence || endsIn(mediaType, "yaml") && isStructured(m.declared) { // JSON is YAML too
		m.source = jsontree.New("anyOf", []any{structured, m.source.Without("contentSchema")})
	}
	if strings.Contains(mediaType, "*") && m.kind != fileBody {
		m.mediaType = cmp.Or(map[bodyKind]string{textBody: "text/plain"}[m.kind], "application/json")
	}
	return m, nil
}

func isStructured(shape *object) bool {
	types := texts(shape, "type")
	return slices.Contains(types, "object") || slices.Contains(types, "array") || len(types) == 0 && hasAny(shape, structure...)
}

// textSchema returns the schema of a string that holds a value of the given schema.
func (m *draft) textSchema(d *document, source *object, mediaType string) *object {
	shape := d.shape(source)
	if shape.Scalar("type") == "string" && !isFile(shape) {
		return source
	}
	description := "The text to send, as " + mediaType + "."
	if !isStructured(shape) {
		return jsontree.New("type", "string", "description", description)
	}
	if endsIn(mediaType, "xml") {
		m.flavour.xml = true
		if ref := source.Scalar("$ref"); ref != "" {
			description += fmt.Sprintf(" Its root element is %s.", cmp.Or(shape.Child("xml").Scalar("name"), refName(ref)))
		}
	}
	return jsontree.New("type", "string", "description", description, "contentSchema", source)
}

// addsNothingTo reports whether all that m can say can be said in an easier media type.
func (m *draft) addsNothingTo(easier *draft) bool {
	structured, fields := isStructured(m.declared), m.fields()
	switch {
	case essence(m.mediaType) == essence(easier.mediaType):
		return true
	case m.patch, m.form.hasFiles() && !m.namesNoFields():
		return false
	case m.kind >= textBody && structured: // another spelling of the same data, such as XML
		return isStructured(easier.declared)
	case m.kind == fileBody, m.kind == textBody && easier.kind == textBody:
		return false
	case m.declared.Len() == 0, encode(m.declared) == encode(easier.declared):
		return true
	}
	return len(fields) > 0 && containsAll(easier.fields(), fields)
}

// fields returns the names of the properties that a request can have.
func (m *draft) fields() []string {
	properties := m.declared.Child("properties")
	return slices.DeleteFunc(slices.Clone(properties.Keys()), func(name string) bool { return isTrue(properties.Child(name), "readOnly") })
}

func (m *media) encode(v any) (content, contentType string, err error) {
	fields, isObject := v.(*object)
	items, isList := v.([]any)
	switch {
	case m.kind == jsonBody:
		return encode(v), m.mediaType, nil
	case m.sequence && isList:
		return m.encodeSequence(items), m.mediaType, nil
	case m.kind == fileBody:
		return readFile(fields, []string{m.mediaType})
	case m.kind == textBody, m.kind == formBody && !isObject:
		return format(v), m.mediaType, nil
	case !isObject:
		return "", "", errors.New("the body is a form, and must be an object")
	case m.kind == multipartBody:
		return m.form.encodeParts(fields)
	}
	content, err = m.form.encodePairs(fields)
	return content, m.mediaType, err
}

func (m *media) encodeSequence(items []any) string {
	var b strings.Builder
	for _, item := range items {
		if endsIn(m.mediaType, "json-seq") {
			b.WriteString("\x1e")
		}
		b.WriteString(encode(item) + "\n")
	}
	return b.String()
}
