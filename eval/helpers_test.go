package eval_test

import (
	"context"
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/eval"
	"github.com/tenon/tenon/tenontest"
)

type query struct {
	City string `json:"city"`
	Days int    `json:"days,omitempty" jsonschema:"minimum=1,default=3"`
}

// weatherTools fail the test if they run.
func weatherTools(t testing.TB) []*tenon.Tool {
	handler := func(context.Context, query) (string, error) {
		t.Error("a real handler ran")
		return "", nil
	}
	return []*tenon.Tool{
		tenon.Func("get_weather", "Get today's weather.", handler, tenon.ReadOnly()),
		tenon.Func("get_forecast", "Get the forecast.", handler),
	}
}

func scripted(t testing.TB, script ...tenontest.Turn) (tenon.Config, *tenontest.Server) {
	srv := tenontest.NewServer(t, script...)
	return tenon.Config{Client: srv.Client(), Tools: weatherTools(t), Limits: tenon.Limits{Attempts: 1, Backoff: time.Millisecond}}, srv
}

var (
	today    = tenontest.Call("get_weather", `{"city":"Denver"}`)
	later    = tenontest.Call("get_forecast", `{"city":"Denver"}`)
	reply    = tenontest.Reply
	wantNow  = eval.Call{Tool: "get_weather", Input: map[string]any{"city": "Denver"}}
	wantSoon = eval.Call{Tool: "get_forecast"}
)

func expect(calls ...eval.Call) eval.Case { return eval.Case{Prompt: "Weather?", Calls: calls} }

func run(t testing.TB, cfg tenon.Config, trials int, cases ...eval.Case) report {
	t.Helper()
	r, err := eval.Run(t.Context(), cfg, cases, &eval.Options{Trials: trials, Concurrency: 1})
	if err != nil {
		t.Fatal(err)
	}
	return saved(t, r)
}

// A report comes with its JSON, whose keys these tests hold still.
type report struct {
	*eval.Report `json:"-"`
	Variants     []struct {
		Usage   tenon.Usage
		Trials  []struct{ Case, Outcome, Detail string }
		Summary struct {
			Accuracy, Low, High  float64
			Cases, Always, Never int
			Outcomes             map[string]int
			Confusion            []confusion
		}
	}
}

type confusion struct {
	Expected, Called string
	Count            int
}

func saved(t testing.TB, r *eval.Report) report {
	t.Helper()
	decoded := report{Report: r}
	data, err := json.Marshal(r)
	if err == nil {
		err = json.Unmarshal(data, &decoded)
	}
	if err != nil {
		t.Error(err)
	}
	return decoded
}

func writeFile(t testing.TB, name, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func near(a, b float64) bool { return math.Abs(a-b) < 1e-4 }

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got error %v, want %q", err, text)
	}
}
