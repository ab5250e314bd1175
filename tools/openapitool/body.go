package openapitool

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/tenon/tenon/internal/jsontree"
	checker "github.com/tenon/tenon/internal/schema"
)

const bodyKey = "body"

// A body says how to send the "body" of a tool's input.
type body struct {
	media   []*media // the easiest first; there are several only if they differ in what they can say
	typeKey string   // the key under which the model chooses among them
}

// addBody sets e.body if the operation takes one, and returns its field.
func (e *endpoint) addBody(doc *document, op *operation, declared []*object) (field, error) {
	request, err := doc.resolveDescribed(op.Get("requestBody"))
	if err != nil {
		return field{}, err
	}
	request = cmp.Or(request, e.swaggerBody(doc.swaggerTypes(op, "consumes", "Content-Type"), declared))
	if request.Child("content").Len() == 0 {
		return field{}, nil
	}
	drafts, err := e.chooseMedia(doc, op, request.Child("content"))
	if err != nil {
		return field{}, err
	}
	e.body = &body{}
	for _, m := range drafts {
		e.body.media = append(e.body.media, m.media)
		e.losses = append(e.losses, m.losses...)
	}
	f := field{key: bodyKey, schema: doc.schema(eitherSchema(drafts), bodyKey)}
	f.required = isTrue(request, "required") && !drafts[0].needsOnlyToken
	f.description = e.clipped(request.Scalar("description"), maxProse)
	for _, m := range drafts {
		f.flavour.xml = f.flavour.xml || m.flavour.xml
		f.flavour.mergePatch = f.flavour.mergePatch || m.flavour.mergePatch
		if len(drafts) > 1 {
			err = cmp.Or(err, m.addCheck(doc))
		}
	}
	return f, err
}

// chooseMedia returns the easiest media type, and each other that can say something more.
func (e *endpoint) chooseMedia(doc *document, op *operation, content *object) ([]*draft, error) {
	mediaTypes := byEase(content.Keys())
	// The caller may choose the flavour of JSON.
	if own := e.header.Get("Content-Type"); isJSON(own) && slices.Contains(mediaTypes, own) {
		mediaTypes = slices.Insert(slices.DeleteFunc(mediaTypes, func(t string) bool { return t == own }), 0, own)
	}
	var chosen []*draft
	var faults []error
	for _, mediaType := range mediaTypes {
		m, err := doc.newDraft(mediaType, content.Get(mediaType))
		if err != nil {
			declared := doc.shape(content.Child(mediaType).Get("schema"))
			saysTheSame := func(easier *draft) bool { return declared.Len() > 0 && encode(easier.declared) == encode(declared) }
			if !slices.ContainsFunc(chosen, saysTheSame) {
				faults = append(faults, err)
			}
			continue
		}
		if op.method == http.MethodPatch {
			m.readAsPatch(doc, content)
		}
		if !slices.ContainsFunc(chosen, m.addsNothingTo) {
			e.hideTokenField(doc, op, m)
			chosen = append(chosen, m)
		}
	}
	if len(chosen) == 0 {
		return nil, faults[0]
	}
	for _, err := range faults {
		e.lose("%v", err)
	}
	return chosen, nil
}

// eitherSchema returns the schema of a body that may have any of the media types.
func eitherSchema(drafts []*draft) *object {
	var sources []*object
	var types [][]string
	for _, m := range drafts {
		i := slices.IndexFunc(sources, func(source *object) bool { return encode(source) == encode(m.source) })
		if i < 0 {
			i, sources, types = len(sources), append(sources, m.source), append(types, nil)
		}
		types[i] = append(types[i], m.mediaType)
	}
	if len(sources) == 1 {
		return sources[0]
	}
	var choices []any
	for i, source := range sources {
		choices = append(choices, labelled(source, "As "+strings.Join(types[i], " or ")+"."))
	}
	return jsontree.New("anyOf", choices)
}

// addCheck lets a call learn whether its body fits this media type in particular.
func (m *draft) addCheck(doc *document) error {
	source, _, err := doc.inputSchema([]field{{key: bodyKey, schema: doc.schema(m.source, bodyKey), flavour: m.flavour}}, nil)
	m.keys = doc.shape(m.source).Child("properties").Keys()
	m.compiled = sync.OnceValues(func() (*checker.Schema, error) { return checker.Compile(source, true) })
	return err
}

func (m *media) check(v any) error {
	s, err := m.compiled()
	if err != nil {
		return err
	}
	return s.Validate(jsontree.Encode(jsontree.New(bodyKey, v)))
}

// typeField returns the field in which the model chooses the media type. Parameters have first claim on a key.
func (b *body) typeField(doc *document, others []field) field {
	b.typeKey = "content_type"
	for slices.ContainsFunc(others, func(f field) bool { return f.key == b.typeKey }) {
		b.typeKey = "body_" + b.typeKey
	}
	var types []any
	sentences := []string{"The media type of the body. The default is the first that the body fits."}
	for _, m := range b.media {
		types = append(types, m.mediaType)
		if meaning := patchMeanings[essence(m.mediaType)]; meaning != "" {
			sentences = append(sentences, meaning)
		}
	}
	source := jsontree.New("type", "string", "enum", types)
	return field{key: b.typeKey, description: join(" ", sentences...), schema: doc.schema(source, b.typeKey)}
}

// choose returns the media type in which to send the body of args.
func (b *body) choose(args *object) (*media, error) {
	if len(b.media) == 1 || !args.Has(bodyKey) {
		return b.media[0], nil
	}
	v, named := args.Get(bodyKey), args.Text(b.typeKey)
	var fitting []*media
	var faults []error
	for _, m := range b.media {
		// Any string would fit, such as JSON that was meant for another type.
		textAmongOthers := m.kind == textBody && b.media[0].kind != textBody
		if named != m.mediaType && (named != "" || textAmongOthers) {
			continue
		}
		if err := m.check(v); err != nil {
			faults = append(faults, fmt.Errorf("as %s, %w", m.mediaType, err))
		} else {
			fitting = append(fitting, m)
		}
	}
	if len(fitting) == 0 {
		return nil, fmt.Errorf("change the body or %s: %w", b.typeKey, errors.Join(faults...))
	}
	// Most schemas let unknown keys through, so one that names them all is the better fit.
	i := slices.IndexFunc(fitting, func(m *media) bool { return containsAll(m.keys, as[*object](v).Keys()) })
	return fitting[max(i, 0)], nil
}

func containsAll(list, wanted []string) bool {
	return !slices.ContainsFunc(wanted, func(s string) bool { return !slices.Contains(list, s) })
}

// encodeBody returns a request's body and its type, which is empty if there is none.
func (e *endpoint) encodeBody(args *object) (content, contentType string, err error) {
	if e.body == nil {
		return "", "", nil
	}
	m, err := e.body.choose(args)
	if err != nil {
		return "", "", err
	}
	if args = e.setTokenField(m, args); !args.Has(bodyKey) {
		return "", "", nil
	}
	content, contentType, err = m.encode(args.Get(bodyKey))
	// The caller may choose the flavour of JSON, but a form or one of several patches cannot go under another type.
	if m.kind == jsonBody && (len(e.body.media) == 1 || !m.patch && !args.Has(e.body.typeKey)) {
		contentType = cmp.Or(e.header.Get("Content-Type"), contentType)
	}
	return content, contentType, err
}

// swaggerTypes returns the media types that a Swagger 2 operation consumes or produces.
// A parameter for the header says it more exactly. OpenAPI 3 has such parameters ignored.
func (d *document) swaggerTypes(op *operation, keyword, header string) []string {
	written, _ := d.written(op)
	for _, p := range slices.Backward(written) {
		if !d.swagger || p.Scalar("in") != "header" || !strings.EqualFold(p.Scalar("name"), header) {
			continue
		}
		types := slices.Concat(texts(p, "default"), texts(p, "enum"))
		if types = slices.DeleteFunc(types, func(t string) bool { return !strings.Contains(t, "/") }); len(types) > 0 {
			return types
		}
	}
	return op.inherit(d, keyword)
}

// swaggerBody respells the body and formData parameters of Swagger 2 as a request body.
func (e *endpoint) swaggerBody(consumes []string, declared []*object) *object {
	in := func(place string) []*object {
		return slices.DeleteFunc(slices.Clone(declared), func(p *object) bool { return p.Scalar("in") != place })
	}
	bodies, fields := in("body"), in("formData")
	if len(bodies) == 0 {
		return swaggerForm(consumes, fields)
	}
	if len(bodies)+len(fields) > 1 {
		e.lose("the document gives more than one body, and only the first can be sent")
	}
	if len(consumes) == 0 {
		consumes = []string{"application/json"}
	}
	content := &object{}
	for _, mediaType := range consumes {
		content.Set(mediaType, jsontree.New("schema", swaggerSchema(bodies[0])))
	}
	return with(bodies[0], "content", content)
}

func swaggerForm(consumes []string, fields []*object) *object {
	if len(fields) == 0 {
		return nil
	}
	properties, encoding := &object{}, &object{}
	var required []any
	mediaType := formType
	if slices.ContainsFunc(consumes, func(t string) bool { return essence(t) == multipartType }) && !slices.Contains(consumes, formType) {
		mediaType = multipartType
	}
	for _, p := range fields {
		name := p.Scalar("name")
		properties.Set(name, p.Without("required"))
		encoding.Set(name, p)
		if isTrue(p, "required") {
			required = append(required, name)
		}
		if isFile(p) || isFile(p.Child("items")) {
			mediaType = multipartType
		}
	}
	form := jsontree.New("type", "object", "properties", properties, "required", required, "additionalProperties", false)
	return jsontree.New("required", len(required) > 0, "content", jsontree.New(mediaType, jsontree.New("schema", form, "encoding", encoding)))
}
