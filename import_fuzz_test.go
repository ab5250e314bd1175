package tenon_test

import (
	"encoding/json"
	"regexp"
	"strings"
	"testing"

	"github.com/tenon/tenon"
	tt "github.com/tenon/tenon/tenontest"
)

// Import leaves it to the API to judge a block's own type and fields, as there will be new ones.
var aboutOneBlock = regexp.MustCompile(`messages\.\d+\.content\.\d+`)

// A history is refused, or makes a conversation that can go on, and in which no imported call runs.
func FuzzImport(f *testing.F) {
	const ask, reply = `{"role":"user","content":"Pay."}`, `{"role":"assistant","content":[{"type":"thinking","thinking":"a","signature":"s"},` +
		`{"type":"text","text":"Yes.","cache_control":{"type":"ephemeral"}},{"type":"tool_use","id":"a","name":"pay","input":{}},{"type":"tool_use","id":"b","name":"pay","input":{"n":1}}]}`
	f.Add(`[` + ask + `,` + reply + `]`)
	f.Add(`[` + ask + `,` + reply + `,{"role":"user","content":[{"type":"tool_result","tool_use_id":"b","is_error":true,"content":[{"type":"text","text":"No."}]},{"type":"text","text":"Why?"}]}]`)
	f.Add(`[` + ask + `,` + ask + `,{"role":"assistant","content":" "},{"role":"assistant","content":"Paid."}]`)
	srv := tt.NewServer(f, tt.Say("Done.").Forever())
	srv.AllowRefusals() // the run reports them
	client := srv.Client()
	f.Fuzz(func(t *testing.T, history string) {
		pay, paid := counter("pay")
		agent, err := tenon.New(tenon.Config{Client: client, Tools: []*tenon.Tool{pay}})
		must(t, err)
		c, err := agent.Import(t.Context(), json.RawMessage(history), nil)
		if err != nil {
			return
		}
		res, err := c.Send(t.Context(), "Go on.")
		if err != nil && aboutOneBlock.MatchString(err.Error()) && !strings.Contains(err.Error(), "`tool_") {
			return
		}
		if err != nil || res.Text != "Done." || paid.Load() != 0 {
			t.Fatalf("got %+v, %v, and %d payments", res, err, paid.Load())
		}
	})
}
