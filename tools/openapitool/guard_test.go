package openapitool_test

import (
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/tenontest"
	"github.com/tenon/tenon/tools/openapitool"
)

// unreached starts a server that no request should reach.
func unreached(t *testing.T) string {
	return serve(t, func(_ http.ResponseWriter, r *http.Request) { t.Errorf("%s %s was sent", r.Method, r.RequestURI) })
}

func TestBadArgumentsAreNotSent(t *testing.T) {
	other := strings.TrimPrefix(unreached(t), "http://")
	api := depot(t, openapitool.Options{BaseURL: unreached(t), Query: map[string]string{"key": "secret"}})
	for _, dir := range []string{"..", ".", "", "../admin", "a/../..", `..\admin`, "%2e%2E", "%252e%252e%252f", "..;x", "/"} {
		for tool, input := range map[string]string{"getFile": `{"dir":%q,"name":"a","ext":"b"}`, "putFile": `{"path":%q}`} {
			if dir != "/" || tool == "putFile" {
				contains(t, call(t, api, tool, fmt.Sprintf(input, dir)).Text(), "nothing was sent", "part of the path")
			}
		}
	}
	for _, input := range []string{
		`{"id":1,"Trace":"a\r\nX-Admin: 1"}`, `{"id":1,"Trace":"a\u0000"}`, `{"id":1,"Host":"` + other + `"}`,
		`{"id":1,"Authorization":"x"}`, `{"id":1,"api_key":"x"}`, `{"id":1,"extra":{"key":"x"}}`, `{"id":1,"extra":{"_method":"DELETE"}}`,
		`{"id":1,"extra":{"api_key":"x"}}`,
	} {
		if result := call(t, api, "get_crates_by_id", input); !result.IsError || result.Unknown {
			t.Errorf("%s gave %s", input, result.Text())
		}
	}
}

func TestArgumentsCannotChangeTheHost(t *testing.T) {
	other := unreached(t)
	doc := `{openapi: 3.0.0, paths: {"{+a}": {get: {operationId: greedy}}, "/{a}": {get: {operationId: plain}}}}`
	api, err := openapitool.Parse([]byte(doc), &openapitool.Options{BaseURL: serve(t, echo)})
	if err != nil {
		t.Fatal(err)
	}
	host := strings.TrimPrefix(other, "http://")
	for _, tool := range names(api) {
		for _, value := range []string{other, "//" + host, "@" + host} {
			contains(t, call(t, api, tool, fmt.Sprintf(`{"a":%q}`, value)).Text(), "GET /")
		}
	}
}

func TestCredentialsAreSentAndNeverShown(t *testing.T) {
	const token, key, session = "tok-aardvark", "k/ey+<bandicoot", "cookie-capybara"
	var authorized atomic.Int32
	url := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") == "Bearer "+token && r.URL.Query().Get("api_key") == key {
			authorized.Add(1)
		}
		switch r.URL.Path {
		case "/crates/1":
			w.Header().Set("Link", "<"+r.RequestURI+`>; rel="next"`)
			echo(w, r)
		case "/crates/2":
			w.WriteHeader(http.StatusUnauthorized)
			_ = json.NewEncoder(w).Encode([]string{token, key, session})
		default:
			panic(http.ErrAbortHandler)
		}
	})
	api := depot(t, openapitool.Options{
		BaseURL: url, Token: token + "\n", Query: map[string]string{"api_key": key},
		Headers: map[string]string{"Cookie": "session=" + session, "Api-Version": "2025-05-05"},
	})
	srv := tenontest.NewServer(t, tenontest.Reply(
		tenontest.Call("get_crates_by_id", `{"id":1}`), tenontest.Call("get_crates_by_id", `{"id":2}`), tenontest.Call("get_crates_by_id", `{"id":3}`),
	), tenontest.Say("Done."))
	agent, err := tenon.New(tenon.Config{Client: srv.Client(), Tools: api.Tools()})
	if err != nil {
		t.Fatal(err)
	}
	res, err := agent.Run(t.Context(), "Look at the crates.")
	if err != nil {
		t.Fatal(err)
	}
	history, _ := json.Marshal(res.Conversation.History())
	seen := string(history)
	for request := range res.Conversation.Exchanges() {
		seen += string(request)
	}
	contains(t, seen, "[redacted]", "Api-Version: 2025-05-05", "HTTP 401", "did not answer", "Link: ")
	for _, part := range []string{"aardvark", "bandicoot", "capybara"} {
		if strings.Contains(seen, part) {
			t.Errorf("the credential that ends in %s was shown", part)
		}
	}
	if authorized.Load() < 3 {
		t.Errorf("%d requests had the credentials, want all 3", authorized.Load())
	}
}

func TestRedirects(t *testing.T) {
	other := unreached(t)
	api := depot(t, openapitool.Options{Headers: map[string]string{"X-Key": "secret"}, BaseURL: serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch id, _ := strconv.Atoi(strings.TrimPrefix(r.URL.Path, "/crates/")); id {
		case 0:
			echo(w, r)
		case 1:
			http.Redirect(w, r, other+"/file?signature=s3", http.StatusTemporaryRedirect)
		case 2:
			http.Redirect(w, r, "/crates/2", http.StatusFound)
		default:
			http.Redirect(w, r, "/moved", id)
		}
	})})
	for _, tt := range [][3]string{
		{"get_crates_by_id", "1", "the redirect to " + other + "/file was not followed"},
		{"get_crates_by_id", "2", "was not followed"},
		{"get_crates_by_id", "302", "X-Key: [redacted]"},
		{"deleteCrate", "308", "DELETE /moved"},
		{"deleteCrate", "301", "Error: HTTP 301"},
		{"deleteCrate", "302", "the outcome is unknown"},
	} {
		contains(t, call(t, api, tt[0], `{"id":`+tt[1]+`}`).Text(), tt[2])
	}
}

func TestOutcomes(t *testing.T) {
	api := depot(t, openapitool.Options{BaseURL: serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch id, _ := strconv.Atoi(strings.TrimPrefix(r.URL.Path, "/crates/")); id {
		case 1:
			panic(http.ErrAbortHandler)
		case 2:
			w.Header().Set("Content-Length", "100")
			fmt.Fprint(w, `{"id":`)
		default:
			w.Header().Set("Retry-After", "7")
			w.WriteHeader(id)
		}
	})})
	for _, tt := range []struct {
		tool, id, text  string
		failed, unknown bool
	}{
		{"deleteCrate", "1", "did not answer", true, true},
		{"get_crates_by_id", "1", "did not answer", true, false},
		{"deleteCrate", "2", "HTTP 200 OK. The response broke off", false, false},
		{"get_crates_by_id", "2", "broke off", true, false},
		{"deleteCrate", "204", "HTTP 204 No Content", false, false},
		{"deleteCrate", "429", "Retry-After: 7", true, false},
		{"deleteCrate", "500", "HTTP 500", true, true},
		{"deleteCrate", "501", "HTTP 501", true, false},
		{"deleteCrate", "503", "Retry-After: 7", true, false},
		{"deleteCrate", "524", "HTTP 524", true, true},
		{"deleteCrate", "504", "HTTP 504", true, true},
		{"get_crates_by_id", "504", "HTTP 504", true, false},
	} {
		result := call(t, api, tt.tool, `{"id":`+tt.id+`}`)
		if contains(t, result.Text(), tt.text); result.IsError != tt.failed || result.Unknown != tt.unknown {
			t.Errorf("%s %s: error %v, unknown %v", tt.tool, tt.id, result.IsError, result.Unknown)
		}
	}

	untrusted := httptest.NewTLSServer(http.NotFoundHandler())
	defer untrusted.Close()
	result := call(t, depot(t, openapitool.Options{BaseURL: untrusted.URL}), "deleteCrate", `{"id":1}`)
	if contains(t, result.Text(), "nothing was sent"); result.Unknown {
		t.Error("a write that was never sent has an unknown outcome")
	}
}

func TestEndlessResponse(t *testing.T) {
	const secret = "abcdefgh"
	url := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Encoding", "gzip")
		for z := gzip.NewWriter(w); ; {
			if _, err := io.WriteString(z, strings.Repeat(secret+"  ", 1000)); err != nil || z.Flush() != nil {
				return
			}
		}
	})
	text := call(t, depot(t, openapitool.Options{BaseURL: url}), "get_crates_by_id", `{"id":1}`).Text()
	if contains(t, text, "over 8388608 bytes", "Result cut"); len(text) > 101_000 {
		t.Errorf("the result has %d bytes", len(text))
	}
	text = call(t, depot(t, openapitool.Options{BaseURL: url, Token: secret, MaxResponse: 17}), "get_crates_by_id", `{"id":1}`).Text()
	if strings.Contains(text, "abc") {
		t.Errorf("the cut shows part of the token: %s", text)
	}
}

func TestResponseBodies(t *testing.T) {
	for _, tt := range [][3]string{
		{"application/json", "{\n \"n\": 9007199254740993, \"s\": \"\\u00e9\"}\n", `{"n":9007199254740993,"s":"é"}`},
		{"text/plain; charset=iso-8859-1", "caf\xe9", "café"},
		{"text/plain; charset=iso-8859-1", "café", "café"},
		{"application/json", "\xff\xfe[\x00 \x001\x00]\x00", "[1]"},
		{"application/json", "\uFEFF[ 1]", "[1]"},
		{"text/plain; charset=utf-16be", "\x04\x34\x04\x30", "да"},
		{"text/plain", strings.Repeat("a", 2000) + "é\xff", strings.Repeat("a", 2000) + "é\uFFFD"},
		{"application/xml", "<?xml version='1.0' encoding='ISO-8859-1'?><a>b\xe9ton</a>", "<?xml version='1.0' encoding='ISO-8859-1'?><a>béton</a>"},
		{"application/rss+xml", `<?xml version="1.0" encoding="windows-1251"?><rss>` + "\xe4\xe0", `<?xml version="1.0" encoding="windows-1251"?><rss>да`},
		{"text/xml; charset=koi8-r", `<?xml version="1.0" encoding="latin1"?>` + "\xc4\xc1", `<?xml version="1.0" encoding="latin1"?>да`},
		{"text/xml", `<?xml version="1.0" encoding="utf-16"?><a/>`, `<?xml version="1.0" encoding="utf-16"?><a/>`},
		{"text/xml", "<?xml version='1.1' encoding = 'latin1'?><a>b\xe9ton</a>", "<?xml version='1.1' encoding = 'latin1'?><a>béton</a>"},
		{"text/xml", "<?xml version='1.0' encoding='ISO-2022-JP'?>\x1b$BF|\x1b(B", "<?xml version='1.0' encoding='ISO-2022-JP'?>日"},
		{"text/html", "<meta charset=iso-2022-jp>\x1b$BF|\x1b(B", "<meta charset=iso-2022-jp>日"},
		{"application/zip;charset=UTF-8", "PK\x03\x04\x00\xff", "[6 bytes of application/zip, which cannot be shown as text]"},
		{"text/html", "<meta charset=latin1>b\xe9ton", "<meta charset=latin1>béton"},
		{"text/html", `<meta http-equiv="Content-Type" content="text/html; charset=Shift_JIS">` + "\x93\xfa", `<meta http-equiv="Content-Type" content="text/html; charset=Shift_JIS">日`},
		{"application/zip", "PK\x03\x04\x00\xff", "[6 bytes of application/zip, which cannot be shown as text]"},
	} {
		api := depot(t, openapitool.Options{BaseURL: serve(t, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", tt[0])
			fmt.Fprint(w, tt[1])
		})})
		if got := call(t, api, "get_crates_by_id", `{"id":1}`).Text(); got != tt[2] {
			t.Errorf("got %s, want %s", got, tt[2])
		}
	}
}
