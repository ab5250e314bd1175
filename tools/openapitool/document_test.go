package openapitool_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/tenon/tenon/tools/openapitool"
)

type options = openapitool.Options

func TestSelection(t *testing.T) {
	for _, tt := range []struct {
		opts options
		want string
	}{
		{options{}, "get_crates_by_id getFile"},
		{options{Tags: []string{"Crates"}, Prefix: "depot."}, "depot_get_crates_by_id"},
		{options{Tags: []string{"crates"}, Write: true, Exclude: []string{"DELETE *"}}, "get_crates_by_id crates_update"},
		{options{Tags: []string{"files"}, Include: []string{"crates/update"}, Write: true}, "crates_update getFile"},
		{options{Include: []string{"*File"}}, "getFile"},
		{options{Methods: []string{"put"}, Write: true}, "putFile uploadLabels"},
		{options{Include: []string{"search"}, Reads: []string{"POST /crates/search"}}, "search"},
	} {
		api := load(t, "testdata/awkward30.yaml", tt.opts)
		if got := strings.Join(names(api), " "); got != tt.want {
			t.Errorf("%+v chose %s, want %s", tt.opts, got, tt.want)
		}
		for _, tool := range api.Tools() {
			info := tool.Info()
			if info.ReadOnly != (strings.Contains(info.Name, "get") || info.Name == "search") {
				t.Errorf("%s: ReadOnly is %v", info.Name, info.ReadOnly)
			}
		}
	}
}

func TestBadOptions(t *testing.T) {
	for want, opts := range map[string]options{
		`no operation "getFiel"; did you mean "getFile"?`: {Include: []string{"getFiel"}},
		`no operation "deleteCrates"`:                     {Exclude: []string{"deleteCrates"}},
		`no tag "crate"`:                                  {Tags: []string{"crate"}},
		`"deleteCrate" can change data`:                   {Include: []string{"getFile", "deleteCrate"}},
		`"POST" can change data`:                          {Methods: []string{"GET", "POST"}},
		"leave no operation":                              {Tags: []string{"files"}, Exclude: []string{"getFile"}},
		"points to nothing":                               {Include: []string{"broken"}},
		`fixed parameter "ownr"`:                          {Fixed: map[string]string{"ownr": "me"}},
		`no variable "hots"`:                              {Variables: map[string]string{"hots": "x"}},
		"must have the form":                              {BaseURL: "depot.invalid/hunter2"},
		"must not hold a username":                        {BaseURL: "https://me:hunter2@depot.invalid"},
		"line break":                                      {Headers: map[string]string{"X-Key": "hunter2\r\nX: y"}},
		"given twice":                                     {Token: "hunter2", Password: "hunter2"},
	} {
		_, err := openapitool.Load(t.Context(), "testdata/awkward30.yaml", &opts)
		if contains(t, fmt.Sprint(err), want); strings.Contains(fmt.Sprint(err), "hunter2") {
			t.Errorf("the error shows a secret: %v", err)
		}
	}
}

func TestFaultsAreReportedAndTheRestWorks(t *testing.T) {
	api := depot(t, options{})
	contains(t, fmt.Sprint(api.Skipped()), `broken (GET /labels): $ref "#/components/parameters/Missing" points to nothing`, "circular (HEAD /labels): ", "leads only to itself")
	if len(api.Skipped()) != 2 || len(api.Tools()) != 8 {
		t.Errorf("imported %v and skipped %v", names(api), api.Skipped())
	}

	api, err := openapitool.Parse([]byte("openapi: 3.0.0\npaths:\n /a: {get: {}}\n /a: {head: {summary: caf\uFFFD}}"), nil)
	if err != nil {
		t.Fatal(err)
	}
	contains(t, fmt.Sprint(names(api), api.Skipped()), "[head_a] [/a: the document has it twice")

	api = load(t, "testdata/awkward20.yaml", options{})
	contains(t, fmt.Sprint(api.Warnings()), "set the base URL")
	contains(t, call(t, api, "get_parcels", `{}`).Text(), "Error: ", "set the base URL")
}

func TestBadDocuments(t *testing.T) {
	aliases := "a0: &a0 [x, x, x, x]\n"
	for i := range 30 {
		aliases += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d, *a%[2]d]\n", i+1, i)
	}
	for doc, want := range map[string]string{
		"":                                      "empty",
		"<!DOCTYPE html><html>":                 "web page",
		`{"info": {}}`:                          "not an OpenAPI document",
		"openapi: 4.0.0":                        `version "4.0.0"`,
		"openapi: 3.1.0\nwebhooks: {}":          "no operations",
		"{\"openapi\": \"3.0.0\",\n\"paths\":{": "line 2",
		"openapi: 3.0.0\npaths:\n\t/a: {}":      "line 3",
		"openapi: 3.0.0\n---\nopenapi: 3.0.0":   "second YAML document",
		"openapi: 3.0.0\ninfo: caf\xe9":         "save it as UTF-8",
		"a: &a [*a]":                            "inside its own anchor",
		aliases:                                 "aliases",
	} {
		_, err := openapitool.Parse([]byte(doc), nil)
		contains(t, fmt.Sprint(err), want)
	}
}

func TestADenseDocumentIsRefusedUnread(t *testing.T) {
	_, err := openapitool.Parse([]byte(`{"openapi":"3.0.0","x":[`+strings.Repeat("1,", 2<<20)+"1]}"), nil)
	contains(t, fmt.Sprint(err), "2 million")
}

// JSON with a comment or a comma too many is YAML, and the first release read it at any size.
func TestALargeDocumentInBracketsIsRead(t *testing.T) {
	doc := `{"openapi": "3.0.0", "x": [` + strings.Repeat(`{"a": 1, "b": 2},`, 55_000) + `], "paths": {"/a": {"get": {}},}}`
	api, err := openapitool.Parse([]byte(doc), &options{BaseURL: "http://127.0.0.1"})
	if err != nil || len(api.Tools()) != 1 {
		t.Error(err)
	}
}

// The limit on values is for the document, however many files it is spread over.
func TestAliasesCountTowardTheLimitOfAllFiles(t *testing.T) {
	dir := t.TempDir()
	repeats := func(item string, n int) string { return "[" + strings.Repeat(item+",", n) + "]" }
	// Each file has 1.5 million values.
	part := "type: string\nx-a: &a " + repeats("[]", 999) + "\nx-b: " + repeats("*a", 1500) + "\n#" + strings.Repeat("-", 100_000)
	doc := "openapi: 3.0.0\npaths:\n"
	for _, name := range []string{"a", "b", "c"} {
		doc += fmt.Sprintf("  /%s: {get: {parameters: [{name: q, in: query, schema: {$ref: %[1]s.yaml}}]}}\n", name)
		if err := os.WriteFile(filepath.Join(dir, name+".yaml"), []byte(part), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	path := filepath.Join(dir, "api.yaml")
	if err := os.WriteFile(path, []byte(doc), 0o600); err != nil {
		t.Fatal(err)
	}
	api, err := openapitool.Load(t.Context(), path, nil)
	if err != nil {
		t.Fatal(err)
	}
	contains(t, fmt.Sprint(api.Skipped(), api.Warnings()), "c.yaml", "too many values")
}

func TestDocumentsAsSaved(t *testing.T) {
	definitions := func(doc string) (all string) {
		api, err := openapitool.Parse([]byte(doc), &options{Write: true})
		if err != nil {
			t.Fatal(err)
		}
		for _, tool := range api.Tools() {
			all += string(tool.Info().Sent)
		}
		return all
	}
	for _, name := range []string{"awkward30.yaml", "awkward31.json"} {
		data, err := os.ReadFile(filepath.Join("testdata", name))
		if err != nil {
			t.Fatal(err)
		}
		doc := string(data)
		utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(doc)
		for i, saved := range []string{"\uFEFF" + doc, strings.ReplaceAll(doc, "\n", "\r\n"), utf16, "\n\n" + strings.TrimSpace(doc)} {
			if definitions(saved) != definitions(doc) {
				t.Errorf("variant %d of %s gives other tools", i, name)
			}
		}
	}
}

func TestReferencesToOtherFiles(t *testing.T) {
	dir := t.TempDir()
	for name, content := range map[string]string{
		"private.yaml":          "get: {operationId: private}",
		"api/main.yaml":         "openapi: 3.0.0\npaths:\n /a: {$ref: paths/a b.yaml}\n /b: {$ref: ../private.yaml}\n /c: {$ref: link.yaml}\n /d: {$ref: '" + unreached(t) + "/d.yaml'}",
		"api/paths/a b.yaml":    "get: {operationId: a, parameters: [{name: n, in: query, schema: {$ref: '../types/shared.json#/Count'}}]}",
		"api/types/shared.json": `{"Count": {"$ref": "#/Small"}, "Small": {"type": "integer", "maximum": 3}}`,
	} {
		if err := os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if err := os.Symlink("../private.yaml", filepath.Join(dir, "api", "link.yaml")); err != nil {
		t.Skip(err)
	}
	api := load(t, filepath.Join(dir, "api", "main.yaml"), options{})
	if !slices.Equal(names(api), []string{"a"}) || len(api.Skipped()) != 3 {
		t.Fatalf("imported %v and skipped %v", names(api), api.Skipped())
	}
	contains(t, string(api.Tools()[0].Info().InputSchema), `"maximum":3`)
}

func TestDocumentAtURL(t *testing.T) {
	other := unreached(t)
	url := serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/docs/api.yaml":
			if r.Header.Get("Authorization") != "" {
				t.Error("the token went to a host that nobody had named for it")
			}
			fmt.Fprintf(w, "{openapi: 3.0.0, servers: [{url: ../v1}], paths: {/a: {$ref: a.yaml}, /b: {get: {servers: [{url: '%s'}]}}}}", other)
		case "/docs/a.yaml":
			w.Header().Set("Content-Type", "text/yaml; charset=iso-8859-1")
			fmt.Fprint(w, "get: {summary: B\xe9ton}")
		default:
			echo(w, r)
		}
	})
	api := load(t, url+"/docs/api.yaml", options{Token: "secret"})
	contains(t, find(t, api, "get_a").Info().Description, "Béton")
	contains(t, call(t, api, "get_a", `{}`).Text(), "GET /v1/a", "Authorization: [redacted]")
	contains(t, call(t, api, "get_b", `{}`).Text(), "would send the credentials to "+other)
}

func TestSchemasStayBounded(t *testing.T) {
	const n = 3000
	doc := []byte("openapi: 3.0.0\npaths: {/a: {post: {requestBody: {content: {application/json: {schema: {$ref: '#/s/0'}}}}}}}\ns:\n")
	for i := range n {
		doc = fmt.Appendf(doc, "- {type: object, properties: {a: {$ref: '#/s/%d'}, b: {$ref: '#/s/%[1]d'}, c: {$ref: '#/s/%d'}}}\n", (i+1)%n, i*7%n)
	}
	api, err := openapitool.Parse(doc, &options{Write: true, BaseURL: serve(t, echo)})
	if err != nil {
		t.Fatal(err)
	}
	if size := len(api.Tools()[0].Info().Sent); size > 64<<10 {
		t.Errorf("the definition has %d bytes", size)
	}
	offer(t, api)
	contains(t, call(t, api, "post_a", `{"body":{"a":{"b":{"c":{}}}}}`).Text(), "POST /a")
	contains(t, call(t, api, "post_a", `{"body":{"a":{"b":{"c":1}}}}`).Text(), "Error: ")
}
