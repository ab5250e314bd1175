package mcptool_test

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/tenontest"
	"github.com/tenon/tenon/tools/mcptool"
)

func TestNamesAndSelection(t *testing.T) {
	url := listen(t, foreign(`{"name":"files/read"}`, `{"name":"list_a"}`, `{"name":"list_b"}`, `{"name":"drop"}`))
	c := connect(t, config{URL: url, options: options{Prefix: "x_", Include: []string{"list_*", "f*/READ"}, Exclude: []string{"x_list_b"}}})
	if got := names(c); got != "x_files_read x_list_a" || c.Instructions() != "Be brief." {
		t.Errorf("got %s, and the instructions %q", got, c.Instructions())
	}
	if got := call(t, c, "x_files_read", "").Text(); got != "files/read{}" {
		t.Errorf("the server got %s", got)
	}
	_, err := mcptool.Connect(t.Context(), url, &options{Exclude: []string{"dorp"}})
	if err == nil || !strings.Contains(err.Error(), `no tool "dorp"; did you mean "drop"?`) {
		t.Errorf("with a misspelt name: got %v", err)
	}
}

func TestABadToolSpoilsNoOther(t *testing.T) {
	c := connect(t, config{URL: listen(t, foreign(
		`{"name":"good"}`, `{"name":"good"}`, `null`, `{"name":"odd","description":5}`,
		`{"name":"invalid","inputSchema":{"type":"text"}}`, `{"name":"remote","inputSchema":{"$ref":"other.json"}}`,
	))})
	skipped := fmt.Sprint(c.Skipped())
	for _, want := range []string{`"good": the server lists it twice`, "no name", `"odd"`, `"invalid": the schema is not valid`, `"remote"`} {
		if !strings.Contains(skipped, want) {
			t.Errorf("%s is not in %s", want, skipped)
		}
	}
	if names(c) != "good" {
		t.Errorf("got %s", names(c))
	}
}

func TestHintsCountOnlyWithTrust(t *testing.T) {
	url := listen(t, foreign(`{"name":"a","annotations":{"readOnlyHint":true}}`, `{"name":"b","annotations":{"idempotentHint":true}}`, `{"name":"c","annotations":null}`))
	for _, trust := range []bool{false, true} {
		for i, tool := range connect(t, config{URL: url, options: options{Trust: trust}}).Tools() {
			if info := tool.Info(); info.ReadOnly != (trust && i == 0) || info.Idempotent != (trust && i < 2) {
				t.Errorf("with trust %v, %s is read-only %v and idempotent %v", trust, info.Name, info.ReadOnly, info.Idempotent)
			}
		}
	}
}

func TestDraft7IsRewrittenAndRestored(t *testing.T) {
	c := connect(t, config{URL: listen(t, foreign(`{"name":"plot","inputSchema":{
		"$schema":"http://json-schema.org/draft-07/schema#","type":"object","definitions":{"n":{"type":"number"}},
		"properties":{"at[xy]":{"type":"array","items":[{"$ref":"#/definitions/n"},{"type":"string"}]}}}}`))})
	calls := run(t, c.Tools(), tenontest.Call("plot", `{"at_xy":[1,"a"]}`), tenontest.Call("plot", `{"at_xy":["a",1]}`))
	for _, got := range calls {
		if valid := strings.Contains(string(got.Input), `[1,`); valid && got.Result.Text() != `plot{"at[xy]":[1,"a"]}` || valid == got.Result.IsError {
			t.Errorf("%s gave %s", got.Input, got.Result.Text())
		}
	}
}

func TestEveryKindOfContent(t *testing.T) {
	c := connect(t, config{URL: listen(t, foreign(`{"name":"give"}`, `{"name":"missing"}`))})
	encode := func(s string) string { return base64.StdEncoding.EncodeToString([]byte(s)) }
	const latin1 = "<meta charset=latin1>\xe9"
	blob := func(s string) string {
		return `{"content":[{"type":"resource","resource":{"uri":"x://a","blob":"` + encode(s) + `"}}]}`
	}
	for result, want := range map[string]string{
		`{"content":[]}`: "(no output)",
		`{"content":[{"type":"text","text":"a"},{"type":"hologram"}]}`:                                      `a|[Content of type "hologram" was left out: it cannot be shown.]`,
		`{"content":[{"type":"image","mimeType":"image/jpeg","data":"` + encode(string(picture())) + `"}]}`: "<image>",
		`{"content":[{"type":"image","mimeType":"image/svg+xml","data":"` + encode("<svg/>") + `"}]}`:       "[The image]\n<svg/>",
		`{"content":[{"type":"image","data":"!"}]}`:                                                         "[The image was left out: it is not valid base64.]",
		`{"content":[{"type":"audio","mimeType":"audio/wav","data":"AAAA"}]}`:                               "[The audio was left out: 3 bytes of audio/wav cannot be shown.]",
		`{"content":[{"type":"resource","resource":{"uri":"x://a","text":"b"}}]}`:                           "[Resource x://a]\nb",
		`{"content":[{"type":"resource_link","uri":"x://a","name":"A","description":"The first."}]}`:        "[Link to A: x://a] The first.",
		blob("%PDF-1.4\n%%EOF\n"): "<document>",
		blob("é"):                 "[Resource x://a]\né",
		blob(latin1):              "[Resource x://a]\n<meta charset=latin1>é",
		`{"structuredContent":{"n":` + big + `}}`:                                         `{"n":` + big + `}`,
		`{"content":[{"type":"text","text":"Made it."}],"structuredContent":{"id":5}}`:    `Made it.|{"id":5}`,
		`{"content":[{"type":"text","text":"{\"id\": 5}"}],"structuredContent":{"id":5}}`: `{"id": 5}`,
		`{"content":[{"type":"text","text":"2"}],"structuredContent":{"ids":[5,6]}}`:      `2|{"ids":[5,6]}`,
		`{"content":[{"type":"text","text":"hi"}],"structuredContent":{"result":"hi"}}`:   "hi",
		`{"content":[{"type":"text","text":"Error: no such city"}],"isError":true}`:       "Error: no such city",
	} {
		got := run(t, c.Tools(), tenontest.Call("give", `{"result":`+result+`}`))[0].Result
		if show(got) != want || got.IsError != strings.HasPrefix(want, "Error") || got.Unknown {
			t.Errorf("%s:\n got %q\nwant %q", result, show(got), want)
		}
		if _, data, ok := strings.Cut(result, `"structuredContent":`); ok && string(got.Data)+"}" != data {
			t.Errorf("%s: the data is %s", result, got.Data)
		}
	}
	if got := call(t, c, "missing", ""); got.Unknown || got.Text() != `Error: the server answered: unknown tool "missing"` {
		t.Errorf("a protocol error gave %q", got.Text())
	}
}

func TestBigIntegersAreExactBothWays(t *testing.T) {
	for name, server := range map[string]func(*testing.T) config{
		"http":  func(t *testing.T) config { return config{URL: serve(t, nil, echo())} },
		"stdio": func(t *testing.T) config { return program(t, "server") },
	} {
		t.Run(name, func(t *testing.T) {
			c := connect(t, server(t))
			if got, want := find(t, c, "echo").Info().InputSchema, echo().Info().InputSchema; string(got) != string(want) {
				t.Errorf("the schema became %s", got)
			}
			var calls sync.WaitGroup // side by side, so that no answer goes to the wrong call
			for i := range 20 {
				calls.Go(func() {
					input := fmt.Sprintf(`{"z":"%d","n":%s}`, i, big)
					if got := call(t, c, "echo", input).Text(); got != input {
						t.Errorf("%s came back as %s", input, got)
					}
				})
			}
			calls.Wait()
			if got := call(t, c, "echo", `{"n":`+big[:len(big)-1]+`2}`); !got.IsError {
				t.Errorf("one over the maximum gave %s", got.Text())
			}
		})
	}
}

func TestHeadersStayWithTheirHost(t *testing.T) {
	other := listen(t, http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the redirect was followed") }))
	server := foreign(`{"name":"a"}`)
	url := listen(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.Header.Get("X-Key") != "dummy-secret":
			w.WriteHeader(http.StatusUnauthorized)
		case r.Header.Get("Mcp-Session-Id") != "" && r.Header.Get("Mcp-Protocol-Version") == "":
			t.Error("a request has no protocol version")
		case r.URL.Path == "/away":
			http.Redirect(w, r, other+"/?key=dummy-secret", http.StatusTemporaryRedirect)
		case r.URL.Path == "/moved":
			http.Redirect(w, r, "/", http.StatusTemporaryRedirect)
		default:
			server.ServeHTTP(w, r)
		}
	}))
	headers := map[string]string{"X-Key": "dummy-secret"}
	if got := call(t, connect(t, config{URL: url + "/moved", options: options{Headers: headers}}), "a", ""); got.IsError {
		t.Error(got.Text())
	}
	for want, cfg := range map[string]config{
		"another host":       {URL: url + "/away", options: options{Headers: headers}},
		"401 Unauthorized":   {URL: url + "/?key=dummy-secret"},
		"line break":         {URL: url, options: options{Headers: map[string]string{"X-Key": "dummy-secret\r\nX-Other: 1"}}},
		"must have the form": {URL: "/mcp?key=dummy-secret"},
		"no program":         {},
		"given twice":        {URL: url, options: options{Token: "dummy-secret", Headers: map[string]string{"authorization": "x"}}},
		"are for a URL":      {Command: []string{"go"}, options: options{Token: "dummy-secret"}},
		"are for a program":  {URL: url, options: options{Env: []string{"A=b"}}},
		"directory":          {Command: []string{"go"}, options: options{Dir: "tenon-no-such-directory"}},
		"not found":          {Command: []string{"tenon-no-such-program"}},
	} {
		if _, err := cfg.dial(t.Context()); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "dummy-secret") {
			t.Errorf("got %v, want %q and no secret", err, want)
		}
	}
}

func TestImportedToolsTakeOptions(t *testing.T) {
	c := connect(t, config{URL: serve(t, nil, echo())})
	got, _ := c.Tools()[0].With(tenon.NeedsApproval()).Call(t.Context(), tenon.CallRequest{})
	if !got.NeedsApproval || got.Result != nil {
		t.Errorf("got %+v", got)
	}
}

func TestAServerThatIsDownIsNamedPlainly(t *testing.T) {
	web := httptest.NewServer(nil)
	web.Close()
	_, err := mcptool.Connect(t.Context(), web.URL, nil)
	if want := "mcptool: connecting to the server: dial tcp " + web.Listener.Addr().String(); err == nil || !strings.HasPrefix(err.Error(), want) {
		t.Errorf("got %v, want %q", err, want)
	}
}
