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

// parse imports a document of the given version, whose other keys are in rest. Its requests are echoed.
func parse(t *testing.T, version, rest string, opts options) *openapitool.API {
	t.Helper()
	key := "openapi"
	if version == "2.0" {
		key = "swagger"
	}
	opts.Write, opts.BaseURL = true, serve(t, echo)
	api, err := openapitool.Parse(fmt.Appendf(nil, "%s: %q\n%s", key, version, rest), &opts)
	if err != nil {
		t.Fatal(err)
	}
	return api
}

// refused starts the result of a call that sent nothing.
const refused = "Error: "

// A trial is the input of a call, and what its result has. A text that starts with "!" must be absent.
type trial []string

func try(t *testing.T, api *openapitool.API, tool string, trials ...trial) {
	t.Helper()
	for _, trial := range trials {
		got := call(t, api, tool, trial[0]).Text()
		if strings.HasPrefix(got, refused) && trial[1] != refused {
			t.Errorf("%s was refused: %s", trial[0], got)
			continue
		}
		has(t, got, trial[1:]...)
	}
}

// has is like contains, but a text that starts with "!" must be absent.
func has(t *testing.T, got string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if unwanted, ok := strings.CutPrefix(want, "!"); !ok {
			contains(t, got, want)
		} else if strings.Contains(got, unwanted) {
			t.Errorf("want no %q in:\n%.2000s", unwanted, got)
		}
	}
}

func schemaOf(t *testing.T, api *openapitool.API, tool string) string {
	t.Helper()
	return string(find(t, api, tool).Info().InputSchema)
}
