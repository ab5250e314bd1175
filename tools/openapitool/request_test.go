package openapitool_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/tenon/tenon/tools/openapitool"
)

func TestRequests(t *testing.T) {
	url := serve(t, echo)
	apis := map[string]*openapitool.API{
		"3.0": depot(t, openapitool.Options{Variables: map[string]string{"host": strings.TrimPrefix(url, "http://")}}),
		"3.1": load(t, "testdata/awkward31.json", openapitool.Options{BaseURL: url, Write: true}),
		"2.0": load(t, "testdata/awkward20.yaml", openapitool.Options{BaseURL: url + "/", Write: true, Headers: map[string]string{"Content-Type": "application/json"}}),
	}
	for _, api := range apis {
		offer(t, api)
	}
	for _, tt := range []struct {
		version, tool, input string
		want                 []string
	}{
		{"3.0", "get_crates_by_id", `{"id":21000000}`, []string{"GET /v2/crates/21000000\n", "Api-Version: 2024-01-02"}},
		{"3.0", "get_crates_by_id", `{"id":2.1e7,"limit":9007199254740993}`, []string{"/21000000?limit=9007199254740993\n"}},
		{"3.0", "get_crates_by_id", `{"id":1e-7,"query_id":"a&b=c #é+"}`, []string{"/0.0000001?id=a%26b%3Dc%20%23%C3%A9%2B\n"}},
		{"3.0", "get_crates_by_id", `{"id":1,"filter_size":"007","Trace":"t","theme":"a; b=c"}`, []string{"?filter%5Bsize%5D=007\n", "Trace: t", "Cookie: theme=a%3B%20b%3Dc"}},
		{"3.0", "get_crates_by_id", `{"id":1,"filter_size":"3"}`, []string{"Error: ", "no"}},
		{"3.0", "crates_update", `{"id":1,"query_body":true,"body":{"id":2,"name":"n"}}`, []string{"PATCH /v2/crates/1?body=true\n" + `{"id":2,"name":"n"}` + "\n", "Idempotency-Key: "}},
		{"3.0", "crates_update", `{"id":1,"body":{"name":"n","state":null,"parent":null,"weight":3}}`, []string{`{"@weight":3,"name":"n","parent":null,"state":null}`}},
		{"3.0", "crates_update", `{"id":1,"body":{"name":"a","inner":[{"name":"b","parent":{"name":"c"}}]}}`, []string{"PATCH", `"parent":{"name":"c"}`}},
		{"3.0", "crates_update", `{"id":1,"body":{"name":"a","inner":[{"parent":null}]}}`, []string{"Error: ", "name"}},
		{"3.0", "crates_update", `{"id":1,"body":{"name":"a","created":"now"}}`, []string{"Error: ", "created"}},
		{"3.0", "crates_update", `{"id":1,"body":{"name":"a","id":0}}`, []string{"Error: "}},
		{"3.0", "search", `{"body":[{"kind":"Van","seats":2}]}`, []string{"\n" + `[{"kind":"Van","seats":2}]`, "Content-Type: application/vnd.depot+json"}},
		{"3.0", "search", `{"body":[{"kind":"Van"}]}`, []string{"Error: "}},
		{"3.0", "getFile", `{"dir":"a/b","name":"c?d","ext":"txt"}`, []string{"GET /v2/files/a%2Fb/c%3Fd.txt\n"}},
		{"3.0", "putFile", `{"path":"a/b c","body":{"base64":"aGk="}}`, []string{"PUT /v2/gr%C3%B6%C3%9Fe/a/b%20c?raw=1\nhi\n"}},
		{"3.0", "putFile", `{"path":"a","body":{}}`, []string{"nothing was sent", "base64"}},
		{"3.0", "addLabel", `{"body":{"a":[1,2],"meta":{"b":{"c":"d e"}}}}`, []string{"\na=1&a=2&meta%5Bb%5D%5Bc%5D=d%20e\n"}},
		{"3.0", "uploadLabels", `{"body":{"sheets":[{"filename":"a.csv","text":"x,y"}],"meta":{"n":1}}}`, []string{`name="sheets"; filename="a.csv"`, "x,y", "application/json\r\n\r\n" + `{"n":1}`}},
		{"3.1", "addNote", `{"body":{"due":null,"kind":"note","at":[1,2],"rank":5,"any":{},"ref":"r"}}`, []string{"POST /api/notes\n", `"$ref":"r"`}},
		{"3.1", "addNote", `{"body":{"kind":"memo","at":["a"],"rank":6}}`, []string{"Error: ", "kind", "at", "rank"}},
		{"3.1", "addNote", `{"body":{"rank":0}}`, []string{"Error: "}},
		{"2.0", "get_parcels", `{"csv":[1,2],"multi":["a","b"],"pipes":["c","d"]}`, []string{"GET /post/parcels?csv=1,2&multi=a&multi=b&pipes=c%7Cd\n"}},
		{"2.0", "send", `{"to":"q","body":{"to":"f","tags":["a","b"]}}`, []string{"?to=q\nto=f&tags=a,b\n", "x-www-form-urlencoded"}},
		{"2.0", "send", `{}`, []string{"Error: ", "body"}},
		{"2.0", "scan", `{"body":{"photo":{"filename":"p","text":"hi"},"note":"n"}}`, []string{`filename="p"`, `name="note"`, "multipart/form-data; boundary="}},
		{"2.0", "note", `{"body":"plain"}`, []string{"\nplain\n", "Content-Type: text/plain"}},
		{"2.0", "cancel", `{"body":[1,null]}`, []string{"DELETE /post/parcels\n[1,null]\n"}},
	} {
		t.Run(tt.tool, func(t *testing.T) {
			contains(t, call(t, apis[tt.version], tt.tool, tt.input).Text(), tt.want...)
		})
	}
}

func TestStyles(t *testing.T) {
	url := serve(t, echo)
	for _, tt := range []struct{ declared, scalar, list, object string }{
		{"in: path", "/x/a%2C", "/x/a,b", "/x/k,1,l,2"},
		{"in: path, explode: true", "/x/a%2C", "/x/a,b", "/x/k=1,l=2"},
		{"in: path, style: label", "/x/.a%2C", "/x/.a,b", "/x/.k,1,l,2"},
		{"in: path, style: label, explode: true", "/x/.a%2C", "/x/.a.b", "/x/.k=1.l=2"},
		{"in: path, style: matrix", "/x/;p=a%2C", "/x/;p=a,b", "/x/;p=k,1,l,2"},
		{"in: path, style: matrix, explode: true", "/x/;p=a%2C", "/x/;p=a;p=b", "/x/;k=1;l=2"},
		{"in: query", "?p=a%2C", "?p=a&p=b", "?k=1&l=2"},
		{"in: query, explode: false", "?p=a%2C", "?p=a,b", "?p=k,1,l,2"},
		{"in: query, style: spaceDelimited", "?p=a%2C", "?p=a%20b", "?p=k%201%20l%202"},
		{"in: query, style: pipeDelimited", "?p=a%2C", "?p=a%7Cb", "?p=k%7C1%7Cl%7C2"},
		{"in: query, style: deepObject", "?p=a%2C", "?p%5B0%5D=a&p%5B1%5D=b", "?p%5Bk%5D=1&p%5Bl%5D=2"},
		{"in: query, content: {application/json: {}}", "?p=%22a%2C%22", "?p=%5B%22a%22%2C%22b%22%5D", "?p=%7B%22k%22%3A1%2C%22l%22%3A2%7D"},
		{"in: header", "P: a,\r", "P: a,b\r", "P: k,1,l,2\r"},
		{"in: header, explode: true", "P: a,\r", "P: a,b\r", "P: k=1,l=2\r"},
	} {
		t.Run(tt.declared, func(t *testing.T) {
			path := "/x"
			if strings.Contains(tt.declared, "path") {
				path = "/x/{p}"
			}
			doc := fmt.Appendf(nil, `{openapi: 3.0.0, paths: {%q: {get: {operationId: x, parameters: [{name: p, %s}]}}}}`, path, tt.declared)
			api, err := openapitool.Parse(doc, &openapitool.Options{BaseURL: url})
			if err != nil {
				t.Fatal(err)
			}
			for value, want := range map[string]string{`"a,"`: tt.scalar, `["a","b"]`: tt.list, `{"k":1,"l":2}`: tt.object} {
				contains(t, call(t, api, "x", `{"p":`+value+`}`).Text(), want+"\n")
			}
		})
	}
}

func TestFixedParameters(t *testing.T) {
	api := depot(t, openapitool.Options{BaseURL: serve(t, echo), Fixed: map[string]string{"dir": "mine", "limit": "5"}})
	contains(t, call(t, api, "getFile", `{"name":"a","ext":"b"}`).Text(), "GET /files/mine/a.b\n")
	contains(t, call(t, api, "getFile", `{"dir":"theirs","name":"a","ext":"b"}`).Text(), "Error: ", "dir")
	contains(t, call(t, api, "get_crates_by_id", `{"id":1,"extra":{"limit":99}}`).Text(), "nothing was sent", "limit")
}

func TestFixedParametersHaveNoOtherSpelling(t *testing.T) {
	api, err := openapitool.Parse([]byte(`openapi: 3.1.0
paths:
  /{project}:
    get:
      operationId: a
      parameters: [{name: X-Tenant, in: header}, {name: more, in: query, schema: {type: object}}]
  /b:
    get: {operationId: b, parameters: [{name: x-tenant, in: header}]}
`), &openapitool.Options{BaseURL: serve(t, echo), Fixed: map[string]string{"project": "mine", "X-Tenant": "us"}})
	if err != nil {
		t.Fatal(err)
	}
	contains(t, call(t, api, "a", `{"more":{"project":"theirs"}}`).Text(), "nothing was sent")
	contains(t, call(t, api, "b", `{}`).Text(), "X-Tenant: us")
}

func TestA401SaysIfThereWereNoCredentials(t *testing.T) {
	const document = "openapi: 3.0.0\ncomponents: {securitySchemes: {k: {in: header, name: X-Key}}}\npaths: {/a: {get: {}}}"
	url := serve(t, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusUnauthorized) })
	for token, want := range map[string]string{"": "\nNo credentials are set up for this API. Its document names a key, X-Key, in the header.", "expired": ""} {
		api, err := openapitool.Parse([]byte(document), &options{BaseURL: url, Token: token})
		if err != nil {
			t.Fatal(err)
		}
		if got := call(t, api, "get_a", "").Text(); got != "Error: HTTP 401 Unauthorized"+want {
			t.Errorf("got %q", got)
		}
	}
}

func TestReservedCharactersAndCookies(t *testing.T) {
	const awkward = `"/a:b?c,d&e=f+g#h[i] %2F%é"`
	for _, tt := range []struct{ declared, value, want string }{
		{"in: query, allowReserved: true", awkward, "?p=/a:b?c,d%26e%3Df%2Bg%23h%5Bi%5D%20%2F%25%C3%A9\n"},
		{"in: query, allowReserved: true", `{"a/b":"c/d"}`, "?a%2Fb=c/d\n"},
		{"in: query, allowReserved: true, style: deepObject", `{"a":"c/d"}`, "?p%5Ba%5D=c/d\n"},
		{"in: header, allowReserved: true", `"a b%"`, "P: a b%\r"},
		{"in: cookie", `["a b","c"]`, "Cookie: p=a%20b; p=c\r"},
		{"in: cookie", `{"k":1,"l":"="}`, "Cookie: k=1; l=%3D\r"},
		{"in: cookie, explode: false", `["a","b"]`, "Cookie: p=a,b\r"},
		{"in: cookie, allowReserved: true", `"a+/=;b"`, "Cookie: p=a+/=%3Bb\r"},
		{"in: cookie, style: cookie", `"a%20+/="`, "Cookie: p=a%20+/=\r"},
		{"in: cookie, style: cookie", `["a","b"]`, "Cookie: p=a; p=b\r"},
		{"in: cookie, style: cookie", `{"k":1,"l":2}`, "Cookie: k=1; l=2\r"},
		{"in: cookie, style: cookie", `"a; admin=1"`, refused},
		{"in: cookie, style: cookie", `{"admin=1; k":1}`, refused},
		{"in: cookie, style: cookie", `"a\nb"`, refused},
		{"in: querystring, content: {application/x-www-form-urlencoded: {}}", `{"a":"b c","d":[1,2]}`, "/x?a=b%20c&d=1&d=2\n"},
		{"in: querystring, content: {application/x-www-form-urlencoded: {}}", `{"_method":"DELETE"}`, refused},
		{"in: querystring, content: {application/x-www-form-urlencoded: {}}", `"a=b c#d"`, "/x?a=b%20c%23d\n"},
		{"in: querystring, content: {application/x-www-form-urlencoded: {}}", `"a=1&%5Fmethod=DELETE"`, refused},
		{"in: querystring, content: {application/json: {}}", `{"a":"&"}`, "/x?%7B%22a%22%3A%22%26%22%7D\n"},
	} {
		t.Run(tt.declared, func(t *testing.T) {
			api := parse(t, "3.2.0", "paths: {/x: {get: {operationId: x, parameters: [{name: p, "+tt.declared+"}]}}}", options{})
			try(t, api, "x", trial{`{"p":` + tt.value + `}`, tt.want})
		})
	}
}

func TestKeysThatTheAPIRefuses(t *testing.T) {
	api := parse(t, "3.0.0", `paths: {/x: {get: {operationId: x, parameters: [
  {name: Sent, in: query}, {name: Sent<, in: query, schema: {type: string}}, {name: Sent>=, in: query}, {name: 名前, in: query}]}}}`, options{})
	has(t, string(find(t, api, "x").Info().Sent), `"Sent_lt":{"type":"string","description":"(sent as \"Sent<\")"}`, `"Sent_gte"`, `名前`, "!Sent_2")
	try(t, api, "x",
		trial{`{"Sent_lt":"a","Sent_gte":"b"}`, "?Sent%3C=a&Sent%3E%3D=b\n"},
		trial{`{"Sent_2":"a","Sent_3":"b"}`, "?Sent%3C=a&Sent%3E%3D=b\n"}, // as stored conversations know them
		trial{`{"Sent_lt":1}`, refused, "/Sent_lt"},
	)
}
