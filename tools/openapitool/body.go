package openapitool

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"mime"
	"mime/multipart"
	"net/textproto"
	"path"
	"slices"
	"strings"

	"github.com/tenon/tenon/internal/jsontree"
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

// A body says how to send the "body" of a tool's input.
type body struct {
	kind      bodyKind
	mediaType string
	fields    map[string]*parameter // of a form, where they have a style of their own
	files     map[string]bool       // the fields of a multipart form that are files
}

func essence(mediaType string) string {
	mediaType, _, _ = strings.Cut(mediaType, ";")
	return strings.ToLower(strings.TrimSpace(mediaType))
}

func isJSON(mediaType string) bool {
	return strings.HasSuffix(essence(mediaType), "/json") || strings.HasSuffix(essence(mediaType), "+json")
}

func kindOf(mediaType string) bodyKind {
	switch t := essence(mediaType); {
	case isJSON(t) || t == "*/*":
		return jsonBody
	case t == "application/x-www-form-urlencoded":
		return formBody
	case t == "multipart/form-data":
		return multipartBody
	case strings.HasPrefix(t, "text/") || strings.HasSuffix(t, "xml") || strings.HasSuffix(t, "yaml") || strings.HasSuffix(t, "ndjson"):
		return textBody
	}
	return fileBody
}

// easiest returns the media type that suits a model best.
func easiest(mediaTypes []string) string {
	if len(mediaTypes) == 0 || slices.Contains(mediaTypes, "application/json") {
		return "application/json"
	}
	return slices.MinFunc(mediaTypes, func(a, b string) int { return int(kindOf(a) - kindOf(b)) })
}

// addBody sets e.body if the operation takes one, and returns its field.
func (e *endpoint) addBody(doc *document, op *operation, declared []*object) (field, error) {
	request, err := doc.resolve(op.Get("requestBody"))
	if err != nil {
		return field{}, err
	}
	request = cmp.Or(request, swaggerBody(op.inherit(doc, "consumes"), declared))
	content := request.Child("content")
	if content == nil || content.Len() == 0 {
		return field{}, nil
	}
	mediaType := easiest(content.Keys())
	b := &body{kind: kindOf(mediaType), mediaType: mediaType, fields: map[string]*parameter{}, files: map[string]bool{}}
	media, err := doc.resolve(content.Get(mediaType))
	if err != nil {
		return field{}, err
	}
	source := media.Child("schema")
	shape := doc.shape(source)
	if b.kind == jsonBody && isFile(shape) && !isJSON(mediaType) {
		b.kind = fileBody
	}
	switch b.kind {
	case formBody, multipartBody:
		for name, encoding := range media.Child("encoding").All() {
			b.fields[name] = newParameter(name, "formData", as[*object](encoding), doc.swagger)
		}
		if b.kind == multipartBody && shape.HasValue("properties") {
			source = b.markFiles(doc, shape)
		}
	case textBody:
		if shape.Scalar("type") != "string" || isFile(shape) {
			source = jsontree.New("type", "string", "description", "The text to send, as "+mediaType+".")
		}
	case fileBody:
		if strings.HasPrefix(essence(mediaType), "multipart/") {
			return field{}, fmt.Errorf("a body of type %s is not supported", mediaType)
		}
		source = fileSchema("The content to send, as "+mediaType+".", false)
	}
	if strings.Contains(mediaType, "*") {
		b.mediaType = cmp.Or(map[bodyKind]string{jsonBody: "application/json", textBody: "text/plain"}[b.kind], octetStream)
	}
	e.body = b
	description := clip(strings.TrimSpace(request.Scalar("description")), 2000)
	return field{key: bodyKey, description: description, schema: doc.schema(source, bodyKey), required: isTrue(request, "required")}, nil
}

const octetStream = "application/octet-stream"

// swaggerBody respells the body and formData parameters of Swagger 2 as a request body.
func swaggerBody(consumes []string, declared []*object) *object {
	properties, encoding := &object{}, &object{}
	var required []any
	mediaType := "application/x-www-form-urlencoded"
	if slices.Contains(consumes, "multipart/form-data") && !slices.Contains(consumes, mediaType) {
		mediaType = "multipart/form-data"
	}
	for _, p := range declared {
		switch name := p.Scalar("name"); p.Scalar("in") {
		case "body":
			request := p.Without("schema")
			request.Set("content", jsontree.New(easiest(consumes), jsontree.New("schema", parameterSchema(p))))
			return request
		case "formData":
			properties.Set(name, p.Without("required"))
			encoding.Set(name, p)
			if isTrue(p, "required") {
				required = append(required, name)
			}
			if isFile(p) || isFile(p.Child("items")) {
				mediaType = "multipart/form-data"
			}
		}
	}
	if properties.Len() == 0 {
		return nil
	}
	form := jsontree.New("type", "object", "properties", properties, "required", required, "additionalProperties", false)
	return jsontree.New("required", len(required) > 0, "content", jsontree.New(mediaType, jsontree.New("schema", form, "encoding", encoding)))
}

func isFile(s *object) bool {
	return s.Scalar("type") == "file" || s.Scalar("format") == "binary" || s.HasValue("contentMediaType") && !s.HasValue("contentEncoding")
}

// markFiles returns a form's schema with each file as an object that holds its content.
func (b *body) markFiles(doc *document, form *object) *object {
	properties := form.Child("properties").Without()
	for name, v := range form.Child("properties").All() {
		switch shape := doc.shape(v); {
		case isTrue(shape, "readOnly"):
		case isFile(shape):
			b.files[name] = true
			properties.Set(name, fileSchema(shape.Scalar("description"), true))
		case isFile(doc.shape(shape.Get("items"))):
			b.files[name] = true
			properties.Set(name, jsontree.New("type", "array", "description", shape.Scalar("description"), "items", fileSchema("", true)))
		}
	}
	form.Set("properties", properties)
	return form
}

// fileSchema has the model write a file's content. It can never name one on this machine.
func fileSchema(description string, named bool) *object {
	properties := jsontree.New(
		"text", jsontree.New("type", "string", "description", "The content, if it is text."),
		"base64", jsontree.New("type", "string", "description", "The content in base64, if it is not."),
	)
	s := jsontree.New("type", "object", "description", description, "properties", properties, "additionalProperties", false)
	if named {
		properties.Set("filename", jsontree.New("type", "string", "pattern", `^[^/\\\x00-\x1f]+$`))
		s.Set("required", []any{"filename"})
	}
	return s
}

func fileContent(file *object) (string, error) {
	if file.HasValue("text") == file.HasValue("base64") {
		return "", errors.New(`a file needs either "text" or "base64"`)
	}
	data, err := base64.StdEncoding.DecodeString(file.Scalar("base64"))
	return file.Scalar("text") + string(data), err
}

func (b *body) encode(v any) (content, contentType string, err error) {
	form, isForm := v.(*object)
	switch {
	case b.kind == jsonBody:
		return encode(v), b.mediaType, nil
	case b.kind == fileBody:
		content, err = fileContent(form)
		return content, b.mediaType, err
	case b.kind == textBody, b.kind == formBody && !isForm:
		return format(v), b.mediaType, nil
	case !isForm:
		return "", "", errors.New("the body is a form, and must be an object")
	case b.kind == multipartBody:
		return b.encodeParts(form)
	}
	var pairs []string
	for name, v := range form.All() {
		for _, pair := range b.field(name, v).pairs(v) {
			pairs = append(pairs, pair.encoded())
		}
	}
	return strings.Join(pairs, "&"), b.mediaType, nil
}

// field returns how to write a field of a form. By default a list is repeated, and an
// object is JSON.
func (b *body) field(name string, v any) *parameter {
	return cmp.Or(b.fields[name], &parameter{name: name, explode: true, json: as[*object](v) != nil})
}

// partName escapes a field's name as browsers do.
var partName = strings.NewReplacer(`"`, "%22", `\`, "%5C", "\r", "%0D", "\n", "%0A")

func (b *body) encodeParts(form *object) (content, contentType string, err error) {
	var buf strings.Builder
	w := multipart.NewWriter(&buf)
	add := func(disposition, mediaType, content string) {
		header := textproto.MIMEHeader{"Content-Disposition": {disposition}}
		if mediaType != "" {
			header.Set("Content-Type", mediaType)
		}
		part, _ := w.CreatePart(header) // writing to memory cannot fail
		_, _ = part.Write([]byte(content))
	}
	for name, v := range form.All() {
		if b.files[name] {
			files, isList := v.([]any)
			if !isList {
				files = []any{v}
			}
			for _, file := range files {
				content, err := fileContent(as[*object](file))
				if err != nil {
					return "", "", fmt.Errorf("%s: %w", name, err)
				}
				filename := as[*object](file).Scalar("filename")
				add(multipart.FileContentDisposition(name, filename), cmp.Or(mime.TypeByExtension(path.Ext(filename)), octetStream), content)
			}
			continue
		}
		p, mediaType := b.field(name, v), ""
		if p.json {
			mediaType = "application/json"
		}
		for _, pair := range p.pairs(v) {
			add(`form-data; name="`+partName.Replace(pair.name)+`"`, mediaType, strings.Join(pair.values, pair.separator))
		}
	}
	err = w.Close()
	return buf.String(), w.FormDataContentType(), err
}
