package openapicheck

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/getkin/kin-openapi/openapi2"
	"github.com/getkin/kin-openapi/openapi2conv"
	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
	"github.com/getkin/kin-openapi/routers/gorillamux"
	"go.yaml.in/yaml/v4"
)

func init() {
	openapi3filter.RegisterBodyDecoder("application/strategic-merge-patch+json", openapi3filter.JSONBodyDecoder)
	openapi3filter.RegisterBodyDecoder("application/apply-patch+yaml", openapi3filter.YamlBodyDecoder)
}

// A validator is a server that judges each request by one operation of a document.
type validator struct {
	url string
	doc *openapi3.T

	mu     sync.Mutex
	router routers.Router // which knows only the expected operation
	last   *verdict
}

// A verdict is the validator's opinion of one request.
type verdict struct {
	contentType string
	faults      []string
	absent      []string // the operation's parameters and its body's fields that the request lacks
}

func startValidator(t *testing.T, path string) *validator {
	doc, err := loadDocument(path)
	if err != nil {
		t.Fatal("the validator cannot read the document:", err)
	}
	v := &validator{doc: doc}
	const prefix = "/base" // without one, the tools would add the path of the document's server
	srv := httptest.NewServer(http.StripPrefix(prefix, v))
	t.Cleanup(srv.Close)
	v.url = srv.URL + prefix
	return v
}

func (v *validator) operations() (n int) {
	for _, item := range v.doc.Paths.Map() {
		n += len(item.Operations())
	}
	return n
}

// expect names the operation of the next requests, as in "GET /pets/{id}". A router for the
// whole document would not do, since published paths are often ambiguous.
func (v *validator) expect(t *testing.T, route string) {
	method, path, _ := strings.Cut(route, " ")
	declared := v.doc.Paths.Value(path)
	if declared == nil {
		t.Fatalf("the document has no path %s", path)
	}
	item := &openapi3.PathItem{Parameters: declared.Parameters}
	item.SetOperation(method, declared.GetOperation(method))
	one := *v.doc
	path, _, _ = strings.Cut(path, "#")
	one.Servers, one.Paths = nil, openapi3.NewPaths(openapi3.WithPath(path, item))
	router, err := gorillamux.NewRouter(&one)
	if err != nil {
		t.Fatal(err)
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	v.router = router
}

func (v *validator) ServeHTTP(_ http.ResponseWriter, r *http.Request) {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.last = judge(v.router, r)
}

// take returns the verdict on the last request, or nil if none has come since it was last called.
func (v *validator) take() (last *verdict) {
	v.mu.Lock()
	defer v.mu.Unlock()
	last, v.last = v.last, nil
	return last
}

func judge(router routers.Router, r *http.Request) *verdict {
	v := &verdict{contentType: r.Header.Get("Content-Type")}
	route, pathParams, err := router.FindRoute(r)
	if err != nil {
		v.faults = []string{fmt.Sprintf("%s: %v", r.RequestURI, err)}
		return v
	}
	for name, escaped := range pathParams { // as the router leaves them
		pathParams[name], _ = url.PathUnescape(escaped)
	}
	err = openapi3filter.ValidateRequest(r.Context(), &openapi3filter.RequestValidationInput{
		Request: r, PathParams: pathParams, Route: route,
		Options: &openapi3filter.Options{
			MultiError: true, SkipSettingDefaults: true, RejectWhenRequestBodyNotSpecified: true, KeepValidatedValue: true,
			AuthenticationFunc: openapi3filter.NoopAuthenticationFunc,
		},
	})
	faults, _ := errors.AsType[openapi3.MultiError](err)
	if faults == nil && err != nil {
		faults = append(faults, err)
	}
	for _, fault := range faults {
		line, _, _ := strings.Cut(fault.Error(), "\nSchema:")
		v.faults = append(v.faults, fmt.Sprintf("%.600s", line))
	}
	v.absent = append(absentParameters(route, r), absentFields(route, r)...)
	return v
}

func absentParameters(route *routers.Route, r *http.Request) (names []string) {
	for _, ref := range slices.Concat(route.PathItem.Parameters, route.Operation.Parameters) {
		p := ref.Value
		if p.Schema != nil && p.Schema.Value.Type.Is("object") || p.Style == "deepObject" { // which go under other names
			continue
		}
		if p.In == "query" && !r.URL.Query().Has(p.Name) || p.In == "header" && r.Header.Get(p.Name) == "" {
			names = append(names, p.Name)
		}
	}
	return names
}

func absentFields(route *routers.Route, r *http.Request) (names []string) {
	body, validated := r.Body.(interface{ ValidatedValue() any })
	if !validated {
		return nil
	}
	sent, isObject := body.ValidatedValue().(map[string]any)
	schema := route.Operation.RequestBody.Value.Content.Get(r.Header.Get("Content-Type")).Schema
	if !isObject || schema == nil {
		return nil
	}
	for _, part := range append(openapi3.SchemaRefs{schema}, schema.Value.AllOf...) {
		for name, property := range part.Value.Properties {
			if _, ok := sent[name]; !ok && !property.Value.ReadOnly {
				names = append(names, name)
			}
		}
	}
	slices.Sort(names)
	return names
}

func loadDocument(path string) (*openapi3.T, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	if !isSwagger.Match(data) {
		return openapi3.NewLoader().LoadFromData(data)
	}
	var tree map[string]any
	if json.Valid(data) {
		err = json.Unmarshal(data, &tree)
	} else {
		err = yaml.Unmarshal(data, &tree)
	}
	if err != nil {
		return nil, err
	}
	dropResponses(tree)
	if data, err = json.Marshal(tree); err != nil {
		return nil, err
	}
	var swagger openapi2.T
	if err := json.Unmarshal(data, &swagger); err != nil {
		return nil, err
	}
	return openapi2conv.ToV3(&swagger)
}

var isSwagger = regexp.MustCompile(`(?m)(^swagger|"swagger")\s*:\s*['"]?2`)

// dropResponses leaves a Swagger 2 document only what requests need. Slack's responses are not valid Swagger.
func dropResponses(doc map[string]any) {
	delete(doc, "responses")
	for _, item := range members(doc["paths"]) {
		for _, operation := range members(item) {
			delete(members(operation), "responses")
		}
	}
	definitions, used := members(doc["definitions"]), map[string]any{}
	var visit func(any)
	visit = func(v any) {
		ref, _ := members(v)["$ref"].(string)
		if name, ok := strings.CutPrefix(ref, "#/definitions/"); ok && used[name] == nil {
			used[name] = definitions[name]
			visit(used[name])
		}
		items, _ := v.([]any)
		for _, inner := range slices.AppendSeq(items, maps.Values(members(v))) {
			visit(inner)
		}
	}
	visit([]any{doc["paths"], doc["parameters"]})
	doc["definitions"] = used
}

func members(v any) map[string]any {
	m, _ := v.(map[string]any)
	return m
}
