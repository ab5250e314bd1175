package store_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"strings"
	"sync"
	"testing"

	"github.com/tenon/tenon"
	tt "github.com/tenon/tenon/tenontest"
)

// Whatever a run takes in, its journal must be able to hold and to give back.
func TestOddJSONIsStoredAndSentTheSame(t *testing.T) {
	values := map[string]string{
		"numbers":        `[9007199254740993,1.10,1e400,-0]`,
		"escapes":        `"\u0000\u00e9\/<>&\u2028"`,
		"lone surrogate": `"\ud800"`,
		"not UTF-8":      "\"\xff\"",
		"spaces":         `{ "b" : 1, "a" : [ ] }`,
		"repeated key":   `{"a":1,"a":2}`,
	}
	onBothStores(t, func(t *testing.T, b backend) {
		for name, value := range values {
			for _, where := range []string{"input", "block", "result", "data"} {
				t.Run(name+" in "+where, func(t *testing.T) {
					at := func(place string) string {
						if place == where {
							return value
						}
						return "0"
					}
					reply := tt.Reply(tt.RawBlock(`{"type":"text","text":"So.","x":`+at("block")+`}`), tt.Call("odd", `{"x":`+at("input")+`}`))
					w := newWorld(t, b, reply, tt.Fail(403, "not now"), sayDone)
					w.srv.AllowRefusals() // some of these the API would neither send nor take
					cfg := with(tenon.Raw(tenon.Definition{Name: "odd", Description: "Is odd.", InputSchema: []byte(`{ "type": "object" }`)},
						func(context.Context, json.RawMessage) (tenon.Output, error) {
							var block tenon.Block
							err := block.UnmarshalJSON([]byte(`{"type":"text","text":"So.","x":` + at("result") + `}`))
							return tenon.Output{Content: []tenon.Block{block}, Data: json.RawMessage(at("data"))}, err
						}))
					cfg.Limits.Attempts = 1
					_, err := w.start(cfg).Send(t.Context(), "Go.")
					if _, ok := errors.AsType[*tenon.APIError](err); !ok {
						t.Fatalf("got the error %.300v, want the API's", err)
					}
					first := w.lastRequest()
					_, _ = w.load(cfg).Resume(t.Context())
					if again := w.lastRequest(); again == first || !bytes.Equal(again.Body, first.Body) {
						t.Errorf("the first process sent\n%.600s\nand the second\n%.600s", first.Body, again.Body)
					}
				})
			}
		}
	})
}

func TestAResultTooDeepToStoreBecomesAnError(t *testing.T) {
	onBothStores(t, func(t *testing.T, b backend) {
		w := newWorld(t, b, payRent, sayDone)
		deepest := json.RawMessage(strings.Repeat("[", 10_000) + strings.Repeat("]", 10_000))
		pay := tenon.Func("pay", "Sends money.", func(context.Context, payment) (tenon.Output, error) { return tenon.Output{Data: deepest}, nil })
		_, err := w.start(with(pay)).Send(t.Context(), "Pay the rent.")
		must(t, err)
		w.expectTold("the tool ran, but")
		w.expectKinds("opening user reply start result reply")
	})
}

func TestALoneCallHappensOnce(t *testing.T) {
	onBothStores(t, func(t *testing.T, b backend) {
		w := newWorld(t, b)
		input, _ := json.Marshal(rent)
		request := func() tenon.CallRequest {
			return tenon.CallRequest{Input: input, Approval: &asAgreed, Store: open(t, w.place), Key: "run"}
		}
		pay := w.pay(tenon.NeedsApproval())
		var wg sync.WaitGroup
		for _, req := range []tenon.CallRequest{request(), request(), request(), request()} {
			wg.Go(func() {
				if _, err := pay.Call(t.Context(), req); err != nil && !errors.Is(err, tenon.ErrBusy) {
					t.Error(err)
				}
			})
		}
		wg.Wait()
		call, err := pay.Call(t.Context(), request())
		must(t, err)
		contains(t, call.Result.Text(), "sent")
		w.expectPaid(rent)
		w.expectState(tenon.StateDone)
	})
}
