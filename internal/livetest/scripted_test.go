package livetest

import (
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/tenontest"
)

// obliging is a scripted model that does what each check asks.
func obliging(r *tenontest.Request) tenontest.Turn {
	if bytes.Contains(r.Body, []byte("application/pdf")) { // tenontest reads no further than a PDF's header
		return tenontest.Fail(http.StatusBadRequest, "messages.0.content.0.pdf.source.base64.data: The PDF specified was not valid.")
	}
	if bytes.Contains(r.Body, []byte(`"summarize"`)) {
		return tenontest.Summary("The code is " + code + ".")
	}
	var blocks []tenontest.Block
	if bytes.Contains(r.Body, []byte(`"adaptive"`)) {
		blocks = append(blocks, tenontest.Thinking("It is prime."))
	}
	switch {
	case strings.Contains(r.Text(), fromCode):
		blocks = append(blocks, tenontest.ServerCall("code_execution", nil), tenontest.CodeCall(toolName, order{orderNumber}))
	case bytes.Contains(r.Body, []byte(fromCode)):
		blocks = append(blocks, tenontest.ServerResult(), tenontest.Text(r.Results()[0].Text))
	case strings.Contains(r.Text(), question):
		blocks = append(blocks, tenontest.Call(toolName, order{orderNumber}))
	case len(r.Results()) > 0:
		blocks = append(blocks, tenontest.Text(fmt.Sprintf(`{"code":%q}`, r.Results()[0].Text)))
	case bytes.Contains(r.Body, []byte(code)): // in a summary, or in a result that came as a message
		blocks = append(blocks, tenontest.Text(code))
	default:
		blocks = append(blocks, tenontest.Text("Goodbye."))
	}
	return tenontest.Reply(blocks...)
}

// pointAt leaves the environment no way to reach anything but srv.
func pointAt(t *testing.T, srv *tenontest.Server, scope string) {
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "ANTHROPIC_") {
			t.Setenv(name, "") // restores it afterwards
			if err := os.Unsetenv(name); err != nil {
				t.Fatal(err)
			}
		}
	}
	t.Setenv("ANTHROPIC_BASE_URL", srv.URL)
	t.Setenv("ANTHROPIC_API_KEY", "dummy")
	t.Setenv("TENON_LIVE", scope)
	t.Setenv("TENON_LIVE_MODEL", "")
}

func TestEveryCheckPassesOnAScriptedModel(t *testing.T) {
	srv := tenontest.NewServer(t, tenontest.Func(obliging).Forever())
	srv.AllowRefusals()
	pointAt(t, srv, "managed")
	TestLive(t)
	t.Logf("%d requests", len(srv.Requests()))
}

func TestAKeyAloneSendsNothing(t *testing.T) {
	srv := tenontest.NewServer(t)
	pointAt(t, srv, "")
	t.Setenv("TENON_TEST_FULL", "1")
	t.Run("TestLive", TestLive)
	if n := len(srv.Requests()); n > 0 {
		t.Errorf("%d requests were sent", n)
	}
}

func TestEveryCheckCanFail(t *testing.T) {
	refusing := tenontest.NewServer(t, tenontest.Fail(http.StatusBadRequest, "No.").Forever())
	refusing.AllowRefusals()
	lax := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, `{"type":"message","role":"assistant","stop_reason":"end_turn","content":[{"type":"text","text":"I cannot say."}]}`)
	}))
	defer lax.Close()
	for _, url := range []string{refusing.URL, lax.URL} {
		client := anthropic.NewClient(option.WithoutEnvironmentDefaults(), option.WithBaseURL(url), option.WithAPIKey("dummy"))
		for _, a := range assumptions {
			trial := newTrial(&client, tenon.DefaultModel)
			trial.Limits.Attempts = 1
			if err := a.check(t.Context(), trial); err == nil || errors.Is(err, errNotShown) {
				t.Errorf("%s: got %v from a server that breaks the assumption", a.name, err)
			}
		}
	}
}
