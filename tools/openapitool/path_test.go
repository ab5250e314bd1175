package openapitool_test

import (
	"fmt"
	"testing"
)

func TestAValueThatSpansSegments(t *testing.T) {
	for _, tt := range []struct {
		slot, declared string
		bounded        bool // by a pattern
	}{
		{"{name}", "schema: {type: string, pattern: 'sites/[^/]+'}", true},
		{"{name}", `schema: {type: string, pattern: '^(sites|plots)\/[^\/]+$'}`, true},
		{"{name}", "schema: {type: string, pattern: '^[^/]+/[^/]+$'}", true},
		{"{name}", `schema: {type: string, pattern: '\A(?P<kind>sites)/[^/]+\z'}`, true},
		{"{name}", "schema: {type: string, pattern: '^(-|sites/[^/]+)$'}", true},
		{"{name}", "schema: {type: string, pattern: '^sites/(?!-)[^/]+$'}", true},
		{"{name}", "schema: {type: string, pattern: '^[^/]+(/[^/]+)*$'}", false},
		{"{name}", "schema: {type: string, pattern: '^sites/'}", false},
		{"{name=sites/*}", "required: true", true},
		{"{name...}", "required: true", false},
		{"{name=**}", "required: true", false},
		{"{+name}", "required: true", false},
		{"{name+}", "required: true", false},
		{"{*name}", "required: true", false},
		{"{name:path}", "required: true", false},
		{"{name}", "allowReserved: true", false},
		{"{name}", "x-ms-skip-url-encoding: true", false},
		{"{name}", "x-reservedExpansion: true", false},
		{"{name}", "x-multi-segment: true", false},
	} {
		t.Run(tt.slot+tt.declared, func(t *testing.T) {
			api := parse(t, "3.0.0", fmt.Sprintf("paths: {'/v1/%s:view': {get: {operationId: x, parameters: [{name: name, in: path, %s}]}}}", tt.slot, tt.declared), options{})
			try(t, api, "x", trial{`{"name":"sites/7"}`, "GET /v1/sites/7:view\n"}, trial{`{"name":"sites/a b?c#d"}`, "/v1/sites/a%20b%3Fc%23d:view\n"})
			for _, climbing := range []string{"sites/..", "sites/.", "sites/../../admin", "sites/%2e%2e", `sites/..\\x`, "sites/..;", "../sites/7", "sites/%252e%252e"} {
				try(t, api, "x", trial{`{"name":"` + climbing + `"}`, refused})
			}
			if tt.bounded {
				try(t, api, "x", trial{`{"name":"sites/7/keys/1"}`, refused}, trial{`{"name":"keys/1/sites/7"}`, refused})
			}
		})
	}
}

func TestOtherSlashesAreEscaped(t *testing.T) {
	for pattern, value := range map[string]string{`^arn:aws:iam::\d+:role/[^/]+$`: "arn:aws:iam::1:role/a", `^[\d.]+/\d+$`: "10.0.0.0/8", `^[\w/]+$`: "a/b", ".+": "a/b"} {
		api := parse(t, "2.0", "paths: {'/{id}': {get: {operationId: x, parameters: [{name: id, in: path, type: string, pattern: '"+pattern+"'}]}}}", options{})
		try(t, api, "x", trial{`{"id":"` + value + `"}`, "%2F"})
	}
}

func TestAFrameworksSlotInventsNoParameter(t *testing.T) {
	for _, path := range []string{"/a/{id:[0-9]{3}}", "/a/{id?}", "/a/{id:int?}", "/a/{{id}}", "/a/:id", "/a/{id}{?q,r}"} {
		t.Run(path, func(t *testing.T) {
			api := parse(t, "3.0.0", "paths: {'"+path+"': {get: {operationId: x, parameters: [{name: id, in: path}, {name: q, in: query}]}}}", options{})
			try(t, api, "x", trial{`{"id":"123","q":"z"}`, "GET /a/123?q=z\n"}, trial{`{"id":".."}`, refused})
		})
	}
	api := parse(t, "3.0.0", "paths: {'/:verb/{id}:id/{n:[0-9]{3}}': {get: {operationId: x, parameters: [{name: id, in: path}]}}}", options{})
	try(t, api, "x", trial{`{"id":"7","n":"123"}`, "GET /:verb/7:id/123\n"})
}

func TestReservedCharactersInAPath(t *testing.T) {
	const doc = "paths: {'/{id}': {get: {operationId: x, parameters: [{name: id, in: path, allowReserved: true}]}}}"
	for version, want := range map[string]string{"3.1.0": "GET /a:b/c%2Fd%3F\n", "3.2.0": "GET /a:b%2Fc%2Fd%3F\n"} {
		try(t, parse(t, version, doc, options{}), "x", trial{`{"id":"a:b/c%2Fd?"}`, want})
	}
}

func TestGooglesResourceNames(t *testing.T) {
	api := parse(t, "3.0.0", "servers: [{url: 'https://things.googleapis.com/'}]\npaths: {'/v1beta/{parent}/things/{id}': {get: {operationId: x}}}", options{})
	try(t, api, "x", trial{`{"parent":"projects/p","id":"a/b"}`, "GET /v1beta/projects/p/things/a%2Fb\n"})
}

func TestMoreOperations(t *testing.T) {
	api := parse(t, "3.2.0", `
paths:
  /a:
    $ref: '#/shared'
    put: {}
    additionalOperations: {COPY: {}, Purge: {}, PROPFIND: {}, TRACK: {}, connect: {}, 'NO WAY': {}}
x-ms-paths:
  /a?op=lock: {post: {operationId: lock, parameters: [{name: op, in: query, required: true, schema: {default: lock}}]}}
shared: {query: {}}
`, options{})
	has(t, fmt.Sprint(names(api), api.Skipped()), "[query_a put_a copy_a purge_a propfind_a lock]", "TRACK would show", "opens a tunnel", "not an HTTP method")
	try(t, api, "copy_a", trial{`{}`, "COPY /a\n"})
	try(t, api, "purge_a", trial{`{}`, "Purge /a\n"})
	try(t, api, "lock", trial{`{}`, "POST /a?op=lock\n"})
	if find(t, api, "copy_a").Info().ReadOnly || !find(t, api, "propfind_a").Info().ReadOnly {
		t.Error("COPY must count as a write, and PROPFIND as a read")
	}
}
