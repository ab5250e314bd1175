package openapitool_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/tenontest"
	"github.com/tenon/tenon/tools/openapitool"
)

func serve(t *testing.T, handler http.HandlerFunc) string {
	srv := httptest.NewServer(handler)
	t.Cleanup(srv.Close)
	return srv.URL
}

// echo answers with the request as it arrived.
func echo(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	w.Header().Set("Content-Type", "text/plain")
	fmt.Fprintf(w, "%s %s\n%s\n", r.Method, r.RequestURI, body)
	_ = r.Header.Write(w)
}

func load(t testing.TB, source string, opts openapitool.Options) *openapitool.API {
	t.Helper()
	api, err := openapitool.Load(t.Context(), source, &opts)
	if err != nil {
		t.Fatal(err)
	}
	return api
}

func depot(t *testing.T, opts openapitool.Options) *openapitool.API {
	t.Helper()
	opts.Write = true
	return load(t, "testdata/awkward30.yaml", opts)
}

func names(api *openapitool.API) []string {
	var names []string
	for _, tool := range api.Tools() {
		names = append(names, tool.Info().Name)
	}
	return names
}

func find(t *testing.T, api *openapitool.API, name string) *tenon.Tool {
	t.Helper()
	i := slices.Index(names(api), name)
	if i < 0 {
		t.Fatalf("no tool %s among %v; skipped: %v", name, names(api), api.Skipped())
	}
	return api.Tools()[i]
}

func call(t *testing.T, api *openapitool.API, name, input string) *tenon.CallResult {
	t.Helper()
	c, err := find(t, api, name).Call(t.Context(), tenon.CallRequest{Input: []byte(input)})
	if err != nil {
		t.Fatal(err)
	}
	return c.Result
}

func contains(t *testing.T, got string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(got, want) {
			t.Errorf("want %q in:\n%.2000s", want, got)
		}
	}
}

// offer checks that the stand-in for the API accepts the tools.
func offer(t *testing.T, api *openapitool.API) {
	t.Helper()
	srv := tenontest.NewServer(t, tenontest.Say("Ready."))
	agent, err := tenon.New(tenon.Config{Client: srv.Client(), Tools: api.Tools()})
	if err != nil {
		t.Fatal(err)
	}
	if _, err := agent.Run(t.Context(), "Hello."); err != nil {
		t.Fatal(err)
	}
}
