package openapitool

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/tenon/tenon/internal/jsontree"
)

// A parameter is a value in a request's path, query, headers, cookies or form.
type parameter struct {
	name, in string
	key      string // in the tool's input, if the model gives it
	fixed    any

	style     string
	separator string // between the items of a list that is not exploded
	explode   bool
	json      bool // the value is sent as JSON text
	greedy    bool // it stands for several segments of the path
}

func (p *parameter) idempotencyKey() bool {
	return p.in == "header" && strings.HasSuffix(strings.ToLower(p.name), "idempotency-key")
}

// forbiddenHeader matches the headers that say who is asking, where the request goes
// or what it does. The model sets none of them.
var forbiddenHeader = regexp.MustCompile(`(?i)^(accept|accept-encoding|authorization|connection|content-(length|type)|cookie|expect|forwarded|host|te|trailer|transfer-encoding|upgrade|proxy-.*|x-forwarded-.*|x-host|x-(original|rewrite)-url|x-(http-)?method(-override)?)$`)

// methodOverride is how many frameworks let a query change the method.
const methodOverride = "_method"

// parameters returns an operation's parameters with those of its path, and one for each
// slot in the path that the document forgot.
func (d *document) parameters(op *operation, path string) ([]*object, error) {
	declared := &object{}
	var slots []string
	for _, slot := range placeholder.FindAllString(path, -1) {
		slots = append(slots, slotName(slot))
		declared.Set("path "+slotName(slot), jsontree.New("name", slotName(slot), "in", "path", "schema", jsontree.New("type", "string")))
	}
	for _, v := range slices.Concat(op.item.List("parameters"), op.List("parameters")) {
		p, err := d.resolve(v)
		if err != nil {
			return nil, err
		}
		name, in := p.Scalar("name"), p.Scalar("in")
		switch {
		case !slices.Contains([]string{"path", "query", "header", "cookie", "body", "formData"}, in):
			return nil, fmt.Errorf("the parameter %q is in %q, which is not supported", name, in)
		case name == "" && in != "body":
			return nil, fmt.Errorf("a parameter in the %s has no name", in)
		case in == "header":
			name = strings.ToLower(name)
		case in == "path" && !slices.Contains(slots, slotName(name)):
			continue
		case in == "path":
			name = slotName(name)
		}
		declared.Set(in+" "+name, p)
	}
	var list []*object
	for _, p := range declared.All() {
		list = append(list, p.(*object))
	}
	return list, nil
}

func slotName(slot string) string { return strings.Trim(slot, "{}+*") }

// addParameters returns the fields for those parameters that the model gives.
func (e *endpoint) addParameters(doc *document, declared []*object) []field {
	var fields []field
	taken := map[string]bool{bodyKey: e.body != nil}
	e.reserved = slices.Concat([]string{methodOverride}, doc.keyNames("query"), doc.keyNames("cookie"),
		slices.Collect(maps.Keys(e.query)), slices.Collect(maps.Keys(e.opts.Fixed)))
	for _, source := range declared {
		p := newParameter(source.Scalar("name"), source.Scalar("in"), source, doc.swagger)
		if p.in == "body" || p.in == "formData" {
			continue
		}
		if p.in == "path" {
			p.name = slotName(p.name)
			p.greedy = isTrue(source, "allowReserved") || strings.Contains(e.path, "{+"+p.name+"}") || strings.Contains(e.path, "{"+p.name+"+}")
		}
		if p.in == "query" || p.in == "cookie" {
			e.reserved = append(e.reserved, p.name)
		}
		if name, ok := e.fixedName(p); ok {
			p.fixed = e.opts.Fixed[name]
		} else if e.isCredential(doc, p) || p.in == "header" && forbiddenHeader.MatchString(p.name) || p.name == methodOverride {
			continue
		}
		if e.parameters = append(e.parameters, p); p.fixed != nil || p.idempotencyKey() {
			continue
		}

		f := field{description: clip(strings.TrimSpace(source.Scalar("description")), 2000), required: p.in == "path" || isTrue(source, "required")}
		for p.key = p.name; taken[p.key]; p.key = p.in + "_" + p.key {
			f.description = join(" ", fmt.Sprintf("The %s parameter %q.", p.in, p.name), source.Scalar("description"))
		}
		f.key, taken[p.key] = p.key, true
		v := parameterSchema(source)
		f.schema = doc.schema(v, p.name)
		// The server applies its own defaults, but an API's version is often a header that it needs.
		if p.in == "header" || f.required {
			f.fallback = doc.shape(v).Get("default")
		}
		fields = append(fields, f)
	}
	return fields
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
	for _, v := range cmp.Or(d.root.Child("components").Child("securitySchemes"), d.root.Child("securityDefinitions")).All() {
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

func parameterSchema(p *object) any {
	for _, media := range p.Child("content").All() {
		return as[*object](media).Get("schema")
	}
	if p.HasValue("schema") {
		return p.Get("schema")
	}
	return p.Without("description", "required") // Swagger 2 has the keywords in the parameter itself
}

var separators = map[string]string{"spaceDelimited": " ", "pipeDelimited": "|", "ssv": " ", "tsv": "\t", "pipes": "|"}

// newParameter reads how a value is written from a parameter, or from a form's encoding.
func newParameter(name, in string, source *object, swagger bool) *parameter {
	p := &parameter{name: name, in: in, style: cmp.Or(source.Scalar("style"), "form")}
	if !source.HasValue("style") && (in == "path" || in == "header") {
		p.style = "simple"
	}
	p.explode = isTrue(source, "explode") || !source.HasValue("explode") && p.style == "form"
	p.separator = cmp.Or(separators[p.style], ",")
	if swagger {
		p.explode = source.Scalar("collectionFormat") == "multi"
		p.separator = cmp.Or(separators[source.Scalar("collectionFormat")], ",")
	}
	p.json = isJSON(source.Scalar("contentType"))
	for mediaType := range source.Child("content").All() {
		p.json = isJSON(mediaType)
	}
	return p
}
