package openapitool_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"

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

// A value arrives as it was given in every place, or nothing is sent.
func FuzzArguments(f *testing.F) {
	const document = `openapi: 3.0.0
paths:
  /a/{p}/b:
    post:
      operationId: send
      parameters:
        - {name: p, in: path, schema: &text {type: string}}
        - {name: q, in: query, schema: {type: array, items: *text}}
        - {name: d, in: query, style: deepObject, schema: {type: object}}
        - {name: h, in: header, schema: *text}
        - {name: c, in: cookie, schema: *text}
      requestBody: {content: {MEDIA: {schema: {type: object, properties: {f: *text}}}}}
`
	var got *http.Request
	opts := &options{BaseURL: "http://api.invalid", Write: true, HTTPClient: &http.Client{Transport: inMemory(func(r *http.Request) { got = r })}}
	apis := map[bool]*openapitool.API{}
	for isMultipart, media := range map[bool]string{false: "application/x-www-form-urlencoded", true: "multipart/form-data"} {
		api, err := openapitool.Parse([]byte(strings.Replace(document, "MEDIA", media, 1)), opts)
		if err != nil {
			f.Fatal(err)
		}
		apis[isMultipart] = api
	}
	f.Add("a/b?c#d%2e", "k&=", "x&y=1+2; é\"\r\n--", false)
	f.Add("…", "]", "%zz\x00", true)
	f.Fuzz(func(t *testing.T, short, key, value string, isMultipart bool) {
		if !utf8.ValidString(short + " " + key + " " + value) {
			t.Skip("JSON cannot hold it")
		}
		input, _ := json.Marshal(map[string]any{
			"p": short, "h": short, "c": value, "q": []string{value, short}, "d": map[string]string{key: value}, "body": map[string]string{"f": value},
		})
		got = nil
		if result := call(t, apis[isMultipart], "send", string(input)); result.IsError != (got == nil) {
			t.Fatalf("got %+v, and the request %v", result, got)
		}
		if got == nil {
			return
		}
		wantQuery := url.Values{"q": {value, short}, "d[" + key + "]": {value}}
		segments := strings.Split(got.URL.EscapedPath(), "/")
		inPath, _ := url.PathUnescape(segments[2])
		if len(segments) != 4 || inPath != short || !reflect.DeepEqual(got.URL.Query(), wantQuery) {
			t.Errorf("the URL is %s", got.URL)
		}
		inCookie, _ := url.PathUnescape(strings.TrimPrefix(got.Header.Get("Cookie"), "c="))
		if got.Header.Get("H") != short || inCookie != value || len(got.Cookies()) != 1 {
			t.Errorf("the header is %q", got.Header)
		}
		if inBody := got.PostFormValue("f"); inBody != value || len(got.PostForm) != 1 {
			t.Errorf("the form is %q", got.PostForm)
		}
	})
}

// answering is a transport that opens no connection, and gives one response.
type answering struct{ *http.Response }

func (a *answering) RoundTrip(r *http.Request) (*http.Response, error) {
	a.Request = r
	return a.Response, nil
}

// Any response becomes a result of bounded size, without the token.
func FuzzResponse(f *testing.F) {
	const token, most = "s3cret/token", 500
	transport := new(answering)
	opts := &options{BaseURL: "http://api.invalid", Token: token, MaxResponse: most, HTTPClient: &http.Client{Transport: transport}}
	api, err := openapitool.Parse([]byte("openapi: 3.0.0\npaths: {/a: {get: {operationId: read}}}"), opts)
	if err != nil {
		f.Fatal(err)
	}
	f.Add(uint8(0), "application/json", `<?page=2>; rel="next"`, []byte(`{"a": "\u00733cret\/token", "a": 1e400}`))
	f.Add(uint8(0), "text/xml", "", []byte("<?xml version='1.0' encoding='ISO-8859-1'?><a>\xe9"+token+"</a>"))
	f.Add(uint8(201), "text/html; charset=utf-16", token, []byte("\xff\xfea\x00\x00\xd8"))
	f.Add(uint8(0), "image/png", "", []byte("\x89PNG\r\n\x1a\n"))
	f.Fuzz(func(t *testing.T, status uint8, contentType, link string, body []byte) {
		header := http.Header{"Content-Type": {contentType}, "Link": {link}}
		transport.Response = &http.Response{StatusCode: http.StatusOK + int(status), Header: header, Body: io.NopCloser(bytes.NewReader(body))}
		result := call(t, api, "read", "{}")
		text := result.Text()
		if strings.Contains(text, token) || strings.Contains(text, "runtime error") || !utf8.ValidString(text) || result.Unknown {
			t.Fatalf("got %+v", result)
		}
		if len(text) > 4*(most+len(contentType)+len(link)) || status >= 100 && !result.IsError {
			t.Fatalf("got %+v", result)
		}
	})
}
