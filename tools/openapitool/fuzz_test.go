package openapitool_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"strings"
	"testing"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/tools/openapitool"
)

// inMemory is a transport that opens no connection.
type inMemory func(*http.Request)

func (f inMemory) RoundTrip(r *http.Request) (*http.Response, error) {
	f(r)
	return httptest.NewRecorder().Result(), nil
}

func FuzzParse(f *testing.F) {
	for _, name := range []string{"awkward20.yaml", "awkward31.json"} {
		data, err := os.ReadFile("testdata/" + name)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(data, `{}`)
	}
	const head = "openapi: 3.0.0\npaths:\n  /a/{id}:\n    post:\n"
	f.Add([]byte(head+"      parameters: [{name: id, in: path, style: matrix, schema: {type: array, items: {enum: [1, x]}}}, {name: h, in: header, schema: {default: 1}}]\n"), `{"id":[1]}`)
	f.Add([]byte(head+"      parameters: [{name: q, in: query, style: deepObject, schema: &s {minimum: 1, exclusiveMinimum: true, pattern: ^a, nullable: true}}, {name: c, in: cookie, schema: *s}]\n"), `{"id":"a.b","q":{"a":[1e3]},"c":"a"}`)
	f.Add([]byte(head+"      requestBody: {content: {application/json: {schema: {$ref: '#/x'}}}}\nx: {allOf: [{$ref: '#/x'}], required: [a], properties: {a: {oneOf: [{$ref: '#/x'}, {maxLength: 2}]}}}\n"), `{"id":"1","body":{"a":"b"}}`)
	f.Add([]byte(head+"      requestBody: {content: {multipart/form-data: {schema: {properties: {f: {format: binary}}}}}}\n"), `{"id":"1","body":{"f":{"filename":"a","text":"b"}}}`)

	f.Fuzz(func(t *testing.T, document []byte, input string) {
		opts := &options{BaseURL: "http://api.invalid/v1", Token: "s3cret", Write: true, HTTPClient: &http.Client{Transport: inMemory(func(r *http.Request) {
			if r.URL.Host != "api.invalid" || !strings.HasPrefix(path.Clean(r.URL.Path)+"/", "/v1/") || r.Header.Get("Authorization") != "Bearer s3cret" {
				t.Errorf("%s %s left the base URL, or lost the token", r.Method, r.URL)
			}
		})}}
		api, err := openapitool.Parse(document, opts)
		if skipped := fmt.Sprint(err); err != nil || len(api.Skipped()) > 0 {
			if err == nil {
				skipped = fmt.Sprint(api.Skipped())
			}
			if strings.Contains(skipped, "the schema is not valid") {
				t.Fatalf("a malformed keyword cost an operation: %s", skipped)
			}
		}
		if err != nil {
			return
		}
		if _, err := tenon.New(tenon.Config{Tools: api.Tools()}); err != nil {
			t.Fatal(err)
		}
		again, err := openapitool.Parse(document, opts)
		if err != nil {
			t.Fatal(err)
		}
		for i, tool := range api.Tools() {
			if first, second := tool.Info().Sent, again.Tools()[i].Info().Sent; string(first) != string(second) {
				t.Errorf("two imports differ, which would break the prompt cache:\n%s\n%s", first, second)
			}
			if c, err := tool.Call(t.Context(), tenon.CallRequest{Input: []byte(input)}); err != nil || strings.Contains(c.Result.Text(), "runtime error") || c.Result.Unknown {
				t.Errorf("got %+v, %v", c.Result, err)
			}
		}
	})
}
