package openapitool

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// A parameter is a value in a request's path, query, headers, cookies or form.
type parameter struct {
	name, in string
	key      string // in the tool's input, if the model gives it
	fixed    any
	token    bool // it repeats the caller's token

	style     string
	separator string // between the items of a list that is not exploded
	explode   bool
	json      bool   // the value is sent as JSON text
	greedy    bool   // it stands for several segments of the path
	reserved  string // the characters that are not escaped
	whole     *media // how it is written, if it is the whole query
}

func (p *parameter) idempotencyKey() bool {
	return p.in == "header" && strings.HasSuffix(strings.ToLower(p.name), "idempotency-key")
}

// forbiddenHeader matches the headers that say who is asking, where the request goes
// or what it does. The model sets none of them.
var forbiddenHeader = regexp.MustCompile(`(?i)^(accept|accept-encoding|authorization|connection|content-(length|type)|cookie|expect|forwarded|host|te|trailer|transfer-encoding|upgrade|proxy-.*|x-forwarded-.*|x-host|x-(original|rewrite)-url|x-(http-)?method(-override)?)$`)

// usualHeader matches those of them that a request has anyway, if it needs them.
var usualHeader = regexp.MustCompile(`(?i)^(accept|accept-encoding|authorization|content-(length|type)|host)$`)

// methodOverride is how many frameworks let a query change the method.
const methodOverride = "_method"

// written returns an operation's parameters, after those of its path.
func (d *document) written(op *operation) ([]*object, error) {
	var list []*object
	for _, v := range slices.Concat(op.item.List("parameters"), op.List("parameters")) {
		p, err := d.resolveDescribed(v)
		if err != nil {
			return nil, err
		}
		list = append(list, p)
	}
	return list, nil
}

// readParameters sets the path. It returns each parameter once, and one for each slot that the document forgot.
func (e *endpoint) readParameters(doc *document, op *operation) ([]*object, error) {
	written, err := doc.written(op)
	if err != nil {
		return nil, err
	}
	e.path, e.slots = parsePath(op.path, written)
	declared := &object{}
	for _, s := range e.slots {
		declared.Set("path "+s.name, s.undeclared())
	}
	for _, p := range written {
		name, in := p.Scalar("name"), p.Scalar("in")
		switch {
		case !slices.Contains([]string{"path", "query", "querystring", "header", "cookie", "body", "formData"}, in):
			return nil, fmt.Errorf("the parameter %q is in %q, which is not supported", name, in)
		case name == "" && in != "body" && !isTrue(p, "required"): // an empty row, in a document exported from a request editor
			e.lose("a parameter in the %s has no name, and is left out", in)
			continue
		case name == "" && in != "body":
			return nil, fmt.Errorf("a parameter in the %s has no name", in)
		case in == "header":
			name = strings.ToLower(name)
		case in == "path":
			name = parseSlot(name, nil).name
			p = with(p, "name", name)
		}
		if in == "path" && !declared.Has("path "+name) {
			e.lose("the path has no place for the parameter %q, which is left out", name)
			continue
		}
		declared.Set(in+" "+name, p)
	}
	var list []*object
	for _, p := range declared.All() {
		list = append(list, p.(*object))
	}
	return list, nil
}

// addParameters returns the fields for those parameters that the model gives.
func (e *endpoint) addParameters(doc *document, op *operation, declared []*object) ([]field, error) {
	var fields []field
	taken := map[string]bool{bodyKey: e.body != nil}
	e.reserved = slices.Concat([]string{methodOverride}, doc.keyNames("query"), doc.keyNames("cookie"),
		slices.Collect(maps.Keys(e.query)), slices.Collect(maps.Keys(e.opts.Fixed)))
	for _, source := range declared {
		p := newParameter(source.Scalar("name"), source.Scalar("in"), source, doc.swagger)
		if p.in == "body" || p.in == "formData" {
			continue
		}
		schema, err := e.parameterSchema(doc, p, source)
		if err != nil {
			return nil, err
		}
		if p.in == "query" || p.in == "cookie" {
			e.reserved = append(e.reserved, p.name)
		}
		if e.supply(doc, op, p, source) {
			continue
		}
		f := field{schema: doc.schema(schema, p.name), required: p.in == "path" || isTrue(source, "required")}
		f.description = e.clipped(source.Scalar("description"), maxProse)
		if !doc.swagger { // which has these in the schema
			f.description = join(" ", f.description, doc.notes(source))
		}
		for p.key = p.name; taken[p.key]; {
			p.key = p.in + "_" + p.key
		}
		if p.key != p.name {
			f.description = join(" ", fmt.Sprintf("The %s parameter %q.", p.in, p.name), f.description)
		}
		f.key, taken[p.key] = p.key, true
		// The server applies its own defaults, but an API's version is often a header that it needs.
		if p.in == "header" || f.required {
			f.fallback = doc.shape(schema).Get("default")
		}
		e.parameters, fields = append(e.parameters, p), append(fields, f)
	}
	return fields, nil
}

// supply reports whether p is not for the model to give. It adds p if it gets its value elsewhere.
func (e *endpoint) supply(doc *document, op *operation, p *parameter, source *object) bool {
	required := isTrue(source, "required")
	name, isFixed := e.fixedName(p)
	switch {
	case isFixed:
		p.fixed = e.opts.Fixed[name]
	case e.isCredential(doc, p):
		return true
	case p.in == "header" && forbiddenHeader.MatchString(p.name), p.name == methodOverride:
		if required && !usualHeader.MatchString(p.name) {
			e.lose("the model may not set the required parameter %q: give it a fixed value", p.name)
		}
		return true
	case e.hidesToken(doc, op, p.name, p.in, source):
		e.ignored = append(e.ignored, p.name)
		p.token = doc.repeatsToken(op, p.in, required)
		if !p.token {
			return true
		}
	case !p.idempotencyKey():
		return false
	}
	e.parameters = append(e.parameters, p)
	return true
}

// fixedName returns p's key in [Options.Fixed]. A header's name has no case.
func (c *client) fixedName(p *parameter) (string, bool) {
	for _, name := range slices.Sorted(maps.Keys(c.opts.Fixed)) {
		if name == p.name || p.in == "header" && strings.EqualFold(name, p.name) {
			return name, true
		}
	}
	return "", false
}

// isCredential reports whether the caller supplies a parameter, or should.
func (c *client) isCredential(doc *document, p *parameter) bool {
	if p.in == "header" && c.header.Get(p.name) != "" || p.in == "query" && c.query.Has(p.name) ||
		p.in == "cookie" && strings.Contains("; "+c.header.Get("Cookie"), "; "+p.name+"=") {
		return true
	}
	return containsFold(doc.keyNames(p.in), p.name)
}

// keyNames returns the names of the API keys that go in one part of a request.
func (d *document) keyNames(in string) (names []string) {
	for _, v := range d.securitySchemes().All() {
		if scheme, _ := d.resolve(v); scheme.Scalar("in") == in {
			names = append(names, scheme.Scalar("name"))
		}
	}
	return names
}

func (d *document) wantedKey() string {
	for _, in := range []string{"header", "query"} {
		if names := d.keyNames(in); len(names) > 0 {
			return fmt.Sprintf(" Its document names a key, %.100s, in the %s.", names[0], in)
		}
	}
	return ""
}

// parameterSchema returns the schema of a parameter's value, and completes p where that decides how it is written.
func (e *endpoint) parameterSchema(doc *document, p *parameter, source *object) (any, error) {
	schema := swaggerSchema(source)
	for mediaType, v := range source.Child("content").All() {
		m, err := doc.newDraft(mediaType, v)
		if err != nil {
			return nil, err
		}
		switch {
		case p.in == "querystring":
			p.whole = m.media
		case m.kind != jsonBody:
			m.source = m.textSchema(doc, m.declared, mediaType)
		}
		schema = m.source
	}
	if p.in == "path" {
		schema = e.fitSlot(doc, p, source, schema)
	}
	return schema, nil
}

// swaggerSchema returns a parameter's schema. Swagger 2 has the keywords in the parameter itself, except for a body.
func swaggerSchema(p *object) any {
	if p.HasValue("schema") {
		return p.Get("schema")
	}
	return p.Without("description", "required")
}

var separators = map[string]string{"spaceDelimited": " ", "pipeDelimited": "|", "ssv": " ", "tsv": "\t", "pipes": "|"}

// newParameter reads how a value is written from a parameter, or from a form's encoding.
func newParameter(name, in string, source *object, swagger bool) *parameter {
	p := &parameter{name: name, in: in, style: cmp.Or(source.Scalar("style"), "form")}
	if !source.HasValue("style") && (in == "path" || in == "header") {
		p.style = "simple"
	}
	p.explode = isTrue(source, "explode") || !source.HasValue("explode") && (p.style == "form" || p.style == "cookie")
	if isTrue(source, "allowReserved") {
		p.reserved = allowedReserved[in]
	}
	p.separator = cmp.Or(separators[p.style], ",")
	if swagger {
		p.explode = source.Scalar("collectionFormat") == "multi"
		p.separator = cmp.Or(separators[source.Scalar("collectionFormat")], ",")
	}
	for mediaType := range source.Child("content").All() {
		p.json = isJSON(mediaType)
	}
	return p
}
