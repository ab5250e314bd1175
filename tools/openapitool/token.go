package openapitool

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/tenon/tenon/internal/jsontree"
	checker "github.com/tenon/tenon/internal/schema"
)

// Some documents, such as Slack's, declare the caller's token as a parameter of each
// operation. Elsewhere a parameter of that name is data: a token to revoke, a webhook's
// secret, the next page. To mistake that for the caller's would send a credential where the
// model chose, so the name alone is never enough.

var (
	tokenName    = regexp.MustCompile(`(?i)^(x-)?((o?auth|access|api|bearer)[-_]?)?token$`)
	tokenMeaning = regexp.MustCompile(`(?i)\b(auth|authenticat\w+|authori[sz]ation|oauth\w*|bearer|access|api)\b`)
	tokenAsData  = regexp.MustCompile(`(?i)\bto (revoke|verify|validate|inspect|introspect|exchange|delete)\b`)
)

// hidesToken reports whether a parameter or a form's field asks for a token that the caller has set.
func (c *client) hidesToken(doc *document, op *operation, name, in string, source *object) bool {
	if in == "path" || !tokenName.MatchString(name) {
		return false
	}
	comesLater := c.opts.OAuth != nil || c.opts.HeadersFor != nil
	inTransport := c.opts.HTTPClient != nil && doc.takesBearer(op)
	isSet := c.tokenValue(name) != nil || comesLater || inTransport
	description := source.Scalar("description")
	unlikeAPage := in == "header" || name != "token" || isTrue(source, "required")
	saysSo := tokenMeaning.MatchString(description) || description == "" && unlikeAPage
	return isSet && saysSo && !tokenAsData.MatchString(description) && doc.isOnMostOperations(name)
}

// tokenValue returns what the caller set under a token's name, or else the bearer token, or nil.
func (c *client) tokenValue(name string) any {
	scheme, bearer, _ := strings.Cut(c.header.Get("Authorization"), " ")
	if strings.EqualFold(scheme, "basic") {
		bearer = ""
	}
	if value := cmp.Or(c.opts.Fixed[name], c.header.Get(name), c.query.Get(name), bearer); value != "" {
		return value
	}
	return nil
}

// repeatsToken reports whether a hidden parameter is filled in. Where the Authorization
// header will do, only a required one is, and none in a URL, which servers log.
func (d *document) repeatsToken(op *operation, in string, required bool) bool {
	return !d.takesBearer(op) || required && in != "query"
}

// takesBearer reports whether the document lets an operation be authorized with a bearer token.
func (d *document) takesBearer(op *operation) bool {
	requirements := d.root.List("security")
	if op.HasValue("security") {
		requirements = op.List("security")
	}
	for _, requirement := range requirements {
		for name := range as[*object](requirement).All() {
			scheme, _ := d.resolve(d.securitySchemes().Get(name))
			isOAuth := slices.Contains([]string{"oauth2", "openIdConnect"}, scheme.Scalar("type"))
			if isOAuth || strings.EqualFold(scheme.Scalar("scheme"), "bearer") || strings.EqualFold(scheme.Scalar("name"), "Authorization") {
				return true
			}
		}
	}
	return false
}

func (d *document) securitySchemes() *object {
	return cmp.Or(d.root.Child("components").Child("securitySchemes"), d.root.Child("securityDefinitions"))
}

// isOnMostOperations reports whether more than half of all operations have a parameter or a form's field of this name.
func (d *document) isOnMostOperations(name string) bool {
	if verdict, known := d.tokenNames[name]; known {
		return verdict
	}
	ops, _ := d.operations("")
	lacking := slices.DeleteFunc(slices.Clone(ops), func(op *operation) bool { return d.asksFor(op, name) })
	d.tokenNames[name] = 2*len(lacking) < len(ops)
	return d.tokenNames[name]
}

func (d *document) asksFor(op *operation, name string) bool {
	request, _ := d.resolve(op.Get("requestBody"))
	for _, mediaType := range []string{formType, multipartType} {
		if d.shape(request.Child("content").Child(mediaType).Get("schema")).Child("properties").Has(name) {
			return true
		}
	}
	return d.hasParameter(op, name, "header", "query", "cookie", "formData")
}

func (d *document) hasParameter(op *operation, name string, places ...string) bool {
	written, _ := d.written(op)
	return slices.ContainsFunc(written, func(p *object) bool {
		return strings.EqualFold(p.Scalar("name"), name) && slices.Contains(places, p.Scalar("in"))
	})
}

// hideTokenField takes the caller's token out of a form's schema. If a parameter carries
// that, a field of the same name is something else.
func (e *endpoint) hideTokenField(doc *document, op *operation, m *draft) {
	if m.form == nil {
		return
	}
	shape := doc.shape(m.source)
	for name, v := range shape.Child("properties").All() {
		if !e.hidesToken(doc, op, name, "formData", doc.shape(v)) || doc.hasParameter(op, name, "header", "query") {
			continue
		}
		required := shape.List("required")
		others := slices.DeleteFunc(slices.Clone(required), func(v any) bool { return v == name })
		m.source = with(with(shape, "properties", shape.Child("properties").Without(name)), "required", others)
		m.source = ignoring(m.source, name)
		m.needsOnlyToken = len(required) > 0 && len(others) == 0
		m.form.token, m.form.repeatsToken = name, doc.repeatsToken(op, "formData", len(others) < len(required))
		return
	}
}

// ignoring returns an object's schema that takes a hidden token's key without showing it.
// Stored conversations and programs were asked for the token, and still send one.
func ignoring(source *object, key string) *object {
	pattern := "^" + regexp.QuoteMeta(key) + "$"
	return with(source, "patternProperties", with(source.Child("patternProperties"), pattern, jsontree.New(checker.Unlisted, true)))
}

// setTokenField returns args with the caller's token in the body if its form repeats that, and with no other.
func (e *endpoint) setTokenField(m *media, args *object) *object {
	switch {
	case m.form == nil || m.form.token == "":
		return args
	case m.form.repeatsToken:
		return with(args, bodyKey, with(args.Child(bodyKey), m.form.token, e.tokenValue(m.form.token)))
	case args.Child(bodyKey).Has(m.form.token):
		return with(args, bodyKey, args.Child(bodyKey).Without(m.form.token))
	}
	return args
}
