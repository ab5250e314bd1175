package openapitool

import (
	"cmp"
	"fmt"
	"mime/multipart"
	"net/textproto"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/tenon/tenon/internal/jsontree"
)

// A form says how to write the fields of a body, as pairs or as parts.
type form struct {
	encodings  map[string]encoding
	files      map[string]bool // the fields that can hold files
	otherFiles bool            // so can any field that the schema does not name

	token        string // the field for the caller's token, which the model does not give
	repeatsToken bool   // it is filled in
}

// An encoding is how one field is written: in a style like a query's, or else in a media type.
// By default a list is repeated, and an object is JSON.
type encoding struct {
	style      *parameter
	mediaTypes []string
	wholeList  bool // a list is one JSON text
}

func (f *form) hasFiles() bool { return f != nil && (len(f.files) > 0 || f.otherFiles) }

// readForm sets m.form, and respells the fields that the model cannot give as they are declared.
func (m *draft) readForm(d *document, encodings *object) {
	m.form = &form{encodings: map[string]encoding{}, files: map[string]bool{}}
	for name, v := range encodings.All() {
		m.form.encodings[name] = m.readEncoding(d, name, as[*object](v))
	}
	if m.kind == multipartBody && m.namesNoFields() {
		field := jsontree.New("anyOf", []any{fileSchema("A file.", nil, true), jsontree.New("description", "Any other value.")})
		m.source = jsontree.New("type", "object", "description", m.declared.Scalar("description"), "required", m.declared.List("required"), "additionalProperties", field)
		m.form.otherFiles = true
		return
	}
	m.source = m.respellFields(d, m.source, 0)
}

// namesNoFields reports whether a form's schema leaves its fields open, or describes only the file to upload.
func (m *draft) namesNoFields() bool {
	return m.declared.Child("properties").Len() == 0 && m.declared.Child("additionalProperties").Len() == 0 &&
		!hasAny(m.declared, "patternProperties", "oneOf", "anyOf")
}

func (m *draft) readEncoding(d *document, name string, source *object) encoding {
	var enc encoding
	if d.swagger || hasAny(source, "style", "explode", "allowReserved") {
		enc.style = newParameter(name, "formData", source, d.swagger)
	}
	for mediaType := range strings.SplitSeq(source.Scalar("contentType"), ",") {
		if mediaType = strings.TrimSpace(mediaType); strings.Contains(mediaType, "/") && !strings.ContainsAny(mediaType, "\r\n") {
			enc.mediaTypes = append(enc.mediaTypes, mediaType)
		}
	}
	// OpenAPI gives each item a part since 3.0.4 and 3.1.1, and a pair since 3.2. Before, it left that open.
	itemByItem := d.version >= "3.2" || m.kind == multipartBody && d.version >= "3.0.4" && d.version != "3.1.0"
	enc.wholeList = !itemByItem && slices.ContainsFunc(enc.mediaTypes, isJSON)
	if hasAny(source, "encoding", "prefixEncoding", "itemEncoding") {
		m.losses = append(m.losses, "a part of the form is not split into parts of its own")
	}
	for header := range source.Child("headers").All() {
		if m.kind == multipartBody && !containsFold([]string{"Content-Type", "Content-Disposition"}, header) {
			m.losses = append(m.losses, loss(fmt.Sprintf("a part of the form is sent without its header %s", header)))
		}
	}
	return enc
}

// maxChoiceDepth bounds the search for a form's fields and files among choices, which may be circular.
const maxChoiceDepth = 3

// respellFields returns a form's schema for the model. That is source itself if no field has to change.
func (m *draft) respellFields(d *document, source *object, depth int) *object {
	shape, changed := d.shape(source), false
	properties := shape.Child("properties")
	for name, v := range properties.All() {
		if field := m.respellField(d, name, as[*object](v), 0); field != nil {
			properties.Set(name, field)
			changed = true
		}
	}
	if others := d.shape(shape.Get("additionalProperties")); isFile(others) && m.kind == multipartBody {
		shape.Set("additionalProperties", fileSchema(others.Scalar("description"), nil, true))
		m.form.otherFiles, changed = true, true
	}
	inChoices := respellChoices(shape, depth, func(choice *object) *object { return m.respellFields(d, choice, depth+1) })
	if changed || inChoices {
		return shape
	}
	return source
}

// respellChoices replaces each choice of a shape for which respell gives another, and reports whether there was one.
func respellChoices(shape *object, depth int, respell func(*object) *object) (changed bool) {
	for _, keyword := range []string{"anyOf", "oneOf"} {
		choices := slices.Clone(shape.List(keyword))
		if len(choices) == 0 || depth >= maxChoiceDepth {
			continue
		}
		for i, v := range choices {
			if choice := respell(as[*object](v)); choice != nil && choice != v {
				choices[i], changed = choice, true
			}
		}
		shape.Set(keyword, choices)
	}
	return changed
}

// respellField returns a field's schema with each file as an object that holds its content,
// and with text in place of data that Tenon cannot write. It returns nil if there is neither.
func (m *draft) respellField(d *document, name string, source *object, depth int) *object {
	shape, enc := d.shape(source), m.form.encodings[name]
	mediaTypes := enc.mediaTypes
	if mediaTypes == nil {
		mediaTypes = texts(shape, "contentMediaType")
	}
	file := func() *object {
		m.form.files[name] = true
		if enc.mediaTypes == nil && !slices.Equal(mediaTypes, []string{octetStream}) {
			enc.mediaTypes = mediaTypes
			m.form.encodings[name] = enc
		}
		return fileSchema(shape.Scalar("description"), enc.mediaTypes, true)
	}
	inParts := m.kind == multipartBody
	inOtherType := enc.style == nil && len(enc.mediaTypes) > 0 && !slices.ContainsFunc(enc.mediaTypes, carriesValues)
	switch {
	case isTrue(shape, "readOnly") || depth > maxChoiceDepth:
		return nil
	case inParts && isFile(shape):
		return file()
	case shape.Child("items") != nil:
		if items := m.respellField(d, name, shape.Child("items"), depth+1); items != nil {
			return with(shape, "items", items)
		}
	case respellChoices(shape, depth, func(choice *object) *object { return m.respellField(d, name, choice, depth+1) }):
		return shape
	case inOtherType && isStructured(shape) && kindOf(enc.mediaTypes[0]) == textBody:
		return m.textSchema(d, source, enc.mediaTypes[0])
	case inParts && isUntyped(shape) && (inOtherType || d.version >= "3.1"), // which is how 3.1 writes a file
		inParts && inOtherType && !shape.HasValue("contentEncoding"):
		return jsontree.New("anyOf", []any{file(), source})
	}
	return nil
}

// carriesValues reports whether a field of this media type is written from a JSON value.
func carriesValues(mediaType string) bool {
	return isJSON(mediaType) || essence(mediaType) == "text/plain"
}

func isUntyped(shape *object) bool { return shape.Without(annotations...).Len() == 0 }

// A part is one value of a form, ready to be written.
type part struct {
	pair
	filename, mediaType string
}

func (f *form) parts(fields *object) ([]part, error) {
	var parts []part
	for name, v := range fields.All() {
		more, err := f.fieldParts(name, v)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		parts = append(parts, more...)
	}
	return parts, nil
}

func (f *form) fieldParts(name string, v any) ([]part, error) {
	enc := f.encodings[name]
	items, isList := v.([]any)
	if !isList {
		items = []any{v}
	}
	isUpload := func(item any) bool { return (f.files[name] || f.otherFiles) && as[*object](item).Has("filename") }
	var parts []part
	switch {
	case slices.ContainsFunc(items, isUpload):
	case enc.style != nil:
		for _, p := range enc.style.pairs(v) {
			parts = append(parts, part{pair: p})
		}
		return parts, nil
	case enc.wholeList:
		items = []any{v}
	}
	for _, item := range items {
		if item == nil {
			continue
		}
		content, mediaType := enc.write(item)
		var filename string
		if isUpload(item) {
			var err error
			if content, mediaType, err = readFile(item.(*object), enc.mediaTypes); err != nil {
				return nil, err
			}
			filename = item.(*object).Scalar("filename")
		}
		parts = append(parts, part{pair{name: name, values: []string{content}}, filename, mediaType})
	}
	return parts, nil
}

// write returns the text of a value that is no file, and its media type unless that is plain text by default.
func (enc encoding) write(v any) (content, mediaType string) {
	if i := slices.IndexFunc(enc.mediaTypes, func(t string) bool { return !isRange(t) }); i >= 0 {
		mediaType = enc.mediaTypes[i]
	}
	text, isText := v.(string)
	switch {
	case as[*object](v) != nil || as[[]any](v) != nil:
		if i := slices.IndexFunc(enc.mediaTypes, isJSON); i >= 0 {
			mediaType = enc.mediaTypes[i]
		}
		return encode(v), cmp.Or(mediaType, "application/json")
	case isText && isJSON(mediaType) && !holdsJSON(text):
		return encode(v), mediaType
	}
	return format(v), mediaType
}

// holdsJSON reports whether a string is an object or a list that is already written.
func holdsJSON(text string) bool {
	v := jsontext.Value(text)
	return (v.Kind() == '{' || v.Kind() == '[') && v.IsValid()
}

func (f *form) encodePairs(fields *object) (string, error) {
	parts, err := f.parts(fields)
	var pairs []string
	for _, p := range parts {
		pairs = append(pairs, p.encoded())
	}
	return strings.Join(pairs, "&"), err
}

// partName escapes a field's name as browsers do.
var partName = strings.NewReplacer(`"`, "%22", `\`, "%5C", "\r", "%0D", "\n", "%0A")

func (f *form) encodeParts(fields *object) (content, contentType string, err error) {
	parts, err := f.parts(fields)
	if err != nil {
		return "", "", err
	}
	var buf strings.Builder
	w := multipart.NewWriter(&buf)
	for _, p := range parts {
		header := textproto.MIMEHeader{}
		header.Set("Content-Disposition", `form-data; name="`+partName.Replace(p.name)+`"`)
		if p.filename != "" {
			header.Set("Content-Disposition", multipart.FileContentDisposition(p.name, p.filename))
		}
		if p.mediaType != "" {
			header.Set("Content-Type", p.mediaType)
		}
		body, _ := w.CreatePart(header) // writing to memory cannot fail
		_, _ = body.Write([]byte(strings.Join(p.values, p.separator)))
	}
	err = w.Close()
	return buf.String(), w.FormDataContentType(), err
}
