package openapitool_test

import (
	"fmt"
	"testing"

	"github.com/tenon/tenon/internal/testenv"
	"github.com/tenon/tenon/tools/openapitool"
)

// withBody imports one operation, x, whose body has the given content.
func withBody(t *testing.T, version, method, content string) *openapitool.API {
	t.Helper()
	return parse(t, version, fmt.Sprintf("paths: {/x: {%s: {operationId: x, requestBody: {content: {%s}}}}}", method, content), options{})
}

func TestKubernetesWrites(t *testing.T) {
	api := load(t, testenv.Data(t, "openapi", "kubernetes.json"), options{
		BaseURL: serve(t, echo), Write: true, Include: []string{"*AppsV1NamespacedDeployment"}, Fixed: map[string]string{"namespace": "n", "name": "web"},
	})
	try(t, api, "patchAppsV1NamespacedDeployment",
		trial{`{"body":[{"op":"replace","path":"/spec/replicas","value":3}]}`, "Content-Type: application/json-patch+json", `[{"op":"replace"`},
		trial{`{"body":{"spec":{"replicas":3}}}`, "Content-Type: application/strategic-merge-patch+json"},
		trial{`{"content_type":"application/merge-patch+json","body":{"spec":{"paused":null}}}`, "Content-Type: application/merge-patch+json", `"paused":null`},
		trial{`{"content_type":"application/apply-patch+yaml","fieldManager":"me","body":{"kind":"Deployment"}}`, "Content-Type: application/apply-patch+yaml", `{"kind":"Deployment"}`},
		trial{`{"content_type":"application/apply-patch+yaml","body":"kind: Deployment"}`, "\nkind: Deployment\n"},
		trial{`{"content_type":"application/json-patch+json","body":{"spec":{}}}`, refused, "want array"},
		trial{`{"content_type":"application/merge-patch+json","body":[]}`, refused, "want object"},
		trial{`{"body":"kind: Deployment"}`, refused, "content_type"},
	)
	const manifest = `{"body":{"apiVersion":"apps/v1","kind":"Deployment","metadata":{"name":"web","creationTimestamp":null},"spec":{
		"selector":{"matchLabels":{"app":"web"}},"strategy":{"rollingUpdate":{"maxSurge":1,"maxUnavailable":"25%%"}},
		"template":{"spec":{"containers":[{"name":"web","resources":{"limits":{"cpu":0.5,"memory":"64Mi"}},"readinessProbe":{"httpGet":{"port":%s}}}]}}}}}`
	try(t, api, "createAppsV1NamespacedDeployment",
		trial{fmt.Sprintf(manifest, "8080"), "Content-Type: application/json", `"port":8080`, `"cpu":0.5`},
		trial{fmt.Sprintf(manifest, `"http"`), `"port":"http"`},
		trial{fmt.Sprintf(manifest, "true"), refused, "httpGet/port"}, // so even the deepest fields are known
	)
	try(t, api, "deleteAppsV1NamespacedDeployment",
		trial{`{}`, "DELETE ", "!Content-Type"},
		trial{`{"body":{"propagationPolicy":"Foreground"}}`, "Content-Type: application/json", "Foreground"},
	)
}

func TestChoiceOfMediaType(t *testing.T) {
	const pet = "{schema: {type: object, required: [name], properties: {name: {type: string}, tag: {type: string}}}}"
	for name, tt := range map[string]struct {
		method, content string
		hasChoice       bool
		trials          []trial
	}{
		"one body in many spellings": {
			"post", fmt.Sprintf("application/xml: %s, application/x-www-form-urlencoded: %[1]s, application/ld+json: %[1]s, application/json: %[1]s, application/x-protobuf: %[1]s", pet), false,
			[]trial{{`{"body":{"name":"a"}}`, "Content-Type: application/json"}},
		},
		"JSON patch as another name for JSON": {
			"patch", fmt.Sprintf("application/json-patch+json: %s, application/json: %[1]s, 'application/*+json': %[1]s", pet), false,
			[]trial{{`{"body":{"name":"a"}}`, "Content-Type: application/json\r"}},
		},
		"JSON patch with an object's schema": {
			"patch", "application/json-patch+json: {schema: {type: object}}", false,
			[]trial{{`{"body":[{"op":"remove","path":"/a"}]}`, "json-patch"}, {`{"body":{"a":1}}`, refused}},
		},
		"merge patch with the resource's schema": {
			"patch", "application/merge-patch+json: " + pet, false,
			[]trial{{`{"body":{"name":"a","tag":null}}`, `"tag":null`}, {`{"body":{"name":null}}`, refused}},
		},
		"a file only in the form": {
			"post", "application/json: " + pet + ", multipart/form-data: {schema: {properties: {name: {type: string}, photo: {type: string, format: binary}}}}", true,
			[]trial{{`{"body":{"name":"a"}}`, "application/json"}, {`{"body":{"name":"a","photo":{"filename":"p","text":"x"}}}`, `filename="p"`}},
		},
		"versions": {
			"post", "application/vnd.v1+json: " + pet + ", application/vnd.v2+json: {schema: {properties: {title: {type: string}}}}", true,
			[]trial{{`{"body":{"name":"a"}}`, "vnd.v1"}, {`{"body":{"title":"a"}}`, "vnd.v2"}},
		},
		"kinds of text": {
			"post", "text/plain: {}, text/csv: {}", true,
			[]trial{{`{"body":"a"}`, "Content-Type: text/plain"}, {`{"body":"a","content_type":"text/csv"}`, "Content-Type: text/csv"}},
		},
		"kinds of file": {
			"put", "image/png: {}, image/jpeg: {}", true,
			[]trial{{`{"body":{"text":"a"}}`, "image/png"}, {`{"body":{"text":"a"},"content_type":"image/jpeg"}`, "image/jpeg"}},
		},
		"a range": {
			"put", "'image/*': {}", true,
			[]trial{
				{`{"body":{"text":"a","content_type":"image/gif"}}`, "Content-Type: image/gif"},
				{`{"body":{"text":"a"}}`, refused, "image/*"},
				{`{"body":{"text":"a","content_type":"text/html"}}`, refused},
				{`{"body":{"text":"a","content_type":"image/gif;\r\nX=1"}}`, refused},
			},
		},
		"lines": {
			"post", "application/jsonl: {itemSchema: {type: object}}", false,
			[]trial{{`{"body":[{"a":1},{}]}`, "\n{\"a\":1}\n{}\n"}, {`{"body":{"text":"{}"}}`, "\n{}\n"}},
		},
	} {
		t.Run(name, func(t *testing.T) {
			api := withBody(t, "3.2.0", tt.method, tt.content)
			has(t, schemaOf(t, api, "x"), map[bool]string{false: "!"}[tt.hasChoice]+`"content_type"`)
			offer(t, api)
			try(t, api, "x", tt.trials...)
		})
	}
}

func TestTheCallersContentType(t *testing.T) {
	const doc = `paths: {/x: {patch: {operationId: x, consumes: [application/json-patch+json, application/merge-patch+json, application/strategic-merge-patch+json],
  parameters: [{name: content_type, in: query}, {name: b, in: body, schema: {type: object}}]}}}`
	for set, sent := range map[string]string{"application/merge-patch+json": "application/merge-patch+json", "application/json": "application/strategic-merge-patch+json"} {
		try(t, parse(t, "2.0", doc, options{Headers: map[string]string{"Content-Type": set}}), "x",
			trial{`{"body":{},"content_type":"q"}`, "Content-Type: " + sent, "?content_type=q"},
			trial{`{"body":[],"body_content_type":"application/json-patch+json"}`, "Content-Type: application/json-patch+json"},
		)
	}
}

func TestMediaTypesAsParameters(t *testing.T) {
	const headers = "{name: Content-type, in: header, enum: [application/x-tar]}, {name: accept, in: header, default: application/vnd.v2+json}"
	swagger := parse(t, "2.0", "paths: {/x: {post: {operationId: x, parameters: [{name: b, in: body}, "+headers+"]}}}", options{})
	try(t, swagger, "x", trial{`{"body":{"text":"a"}}`, "Content-Type: application/x-tar", "Accept: application/vnd.v2+json"})
	ignoring := parse(t, "3.0.0", "paths: {/x: {post: {operationId: x, requestBody: {content: {text/csv: {}}}, parameters: ["+headers+"]}}}", options{})
	try(t, ignoring, "x", trial{`{"body":"a"}`, "Content-Type: text/csv", "!vnd.v2"})
}

func TestXMLBodyShowsItsFields(t *testing.T) {
	api := parse(t, "3.0.0", `
paths: {/x: {post: {operationId: x, requestBody: {content: {application/xml: {schema: {$ref: '#/Pet'}}}}}}}
Pet: {xml: {name: pet}, properties: {id: {type: integer, xml: {attribute: true}}}}`, options{})
	has(t, schemaOf(t, api, "x"), "root element is pet", `"id"`, "attribute")
	offer(t, api)
	try(t, api, "x", trial{`{"body":"<pet id=\"1\"/>"}`, "\n<pet id=\"1\"/>\n"})
}

func TestPartsOfAForm(t *testing.T) {
	const binary, file = "{type: string, format: binary}", `{"filename":"a.png","text":"x"}`
	part := func(mediaType, content string) string {
		return "Content-Type: " + mediaType + "\r\n\r\n" + content + "\r\n"
	}
	for _, tt := range []struct{ version, schema, encoding, value, want string }{
		{"3.0.3", binary, "", file, part("image/png", "x")},
		{"3.0.3", binary, "contentType: application/pdf", file, part("application/pdf", "x")},
		{"3.0.3", binary, "contentType: 'image/jpeg, image/png'", file, part("image/png", "x")},
		{"3.0.3", binary, "contentType: 'image/*'", `{"filename":"a","text":"x","content_type":"image/gif"}`, part("image/gif", "x")},
		{"3.0.3", binary, "contentType: 'image/*'", `{"filename":"a","text":"x"}`, refused},
		{"3.1.0", "{type: string, contentMediaType: text/csv}", "", file, part("text/csv", "x")},
		{"3.1.0", "{}", "", file, `filename="a.png"`},
		{"3.1.0", "{}", "", `"plain"`, "name=\"p\"\r\n\r\nplain"},
		{"3.0.3", "{type: string}", "contentType: image/png", file, part("image/png", "x")},
		{"3.1.0", "{anyOf: [" + binary + ", {type: 'null'}]}", "", file, `filename="a.png"`},
		{"3.1.0", "{oneOf: [" + binary + ", {type: array, items: " + binary + "}]}", "", "[" + file + "]", `filename="a.png"`},
		{"3.0.3", "{type: string}", "contentType: text/html", `"<b>"`, part("text/html", "<b>")},
		{"3.0.3", "{type: string}", "contentType: application/json", `"a"`, part("application/json", `"a"`)},
		{"3.0.3", "{type: string}", "contentType: application/json", `"{}"`, part("application/json", "{}")},
		{"3.0.3", "{type: object}", "contentType: application/vnd.a+json", `{"k":1}`, part("application/vnd.a+json", `{"k":1}`)},
		{"3.0.3", "{type: object}", "contentType: application/xml", `"<k/>"`, part("application/xml", "<k/>")},
		{"3.0.3", "{type: object}", "contentType: application/json, explode: true", `{"k":"a b"}`, "name=\"k\"\r\n\r\na b"},
		{"3.0.3", "{type: array}", "", `[{"k":1},{"k":2}]`, part("application/json", `{"k":2}`)},
		{"3.0.3", "{type: array}", "contentType: application/json", `[1,2]`, part("application/json", "[1,2]")},
		{"3.1.1", "{type: array}", "contentType: application/json", `[1,2]`, part("application/json", "2")},
	} {
		t.Run(tt.schema+tt.encoding, func(t *testing.T) {
			api := withBody(t, tt.version, "post", fmt.Sprintf("multipart/form-data: {schema: {properties: {p: %s}}, encoding: {p: {%s}}}", tt.schema, tt.encoding))
			try(t, api, "x", trial{`{"body":{"p":` + tt.value + `}}`, tt.want})
		})
	}
	for _, form := range []string{"{oneOf: [{properties: {p: " + binary + "}}, {required: [url]}]}", "{additionalProperties: " + binary + "}", "{}", "{type: object}", binary} {
		try(t, withBody(t, "3.0.3", "post", "multipart/form-data: {schema: "+form+"}"), "x", trial{`{"body":{"p":` + file + `}}`, part("image/png", "x")})
	}
	pairs := withBody(t, "3.1.0", "post", "application/x-www-form-urlencoded: {encoding: {a: {allowReserved: true}, b: {contentType: text/plain}}}")
	try(t, pairs, "x", trial{`{"body":{"a":"/&","b":{"k":1}}}`, "\na=/%26&b=%7B%22k%22%3A1%7D\n"})
}
