package scenario

import (
	"context"
	"errors"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/tenontest"
)

var call = tenontest.Call

var scenarios = []struct {
	name  string
	calls []tenontest.Block // the model's first reply

	// then, if set, gets the end of the first Send. The run is resumed after it.
	then func(w *world, res *tenon.Result, err error)

	told []string // how each result that the model gets begins
	paid []int64  // the side effects, in order
}{{
	name:  "parallel calls",
	calls: []tenontest.Block{call("meet", `{}`), call("meet", `{}`), call("pay", `{"cents":1}`), call("pay", `{"cents":2}`)},
	told:  []string{"meet ok: met", "meet ok: met", "pay ok: paid", "pay ok: paid"},
	paid:  []int64{1, 2},
}, {
	name:  "bad input",
	calls: []tenontest.Block{call("pay", `{"cents":0}`), call("pay", `{"cents":"five"}`), call("pai", `{}`), call("pay", `{"cents":3}`)},
	told: []string{
		"pay failed: Error: the tool was not run", "pay failed: Error: the tool was not run",
		`pai failed: Error: there is no tool named "pai"`, "pay ok: paid",
	},
	paid: []int64{3},
}, {
	name:  "panic",
	calls: []tenontest.Block{call("crash", `{}`), call("pay", `{"cents":4}`)},
	told:  []string{"crash failed: Error: the outcome is unknown", "pay ok: paid"},
	paid:  []int64{4},
}, {
	name:  "approval",
	calls: []tenontest.Block{call("pay", `{"cents":9007199254740993}`), call("pay", `{"cents":5}`)},
	then:  func(w *world, res *tenon.Result, err error) { w.decide(res, err, w.Approve) },
	told:  []string{"pay ok: paid", "pay ok: paid"},
	paid:  []int64{9007199254740993, 5}, // the first is not a float64
}, {
	name:  "denial",
	calls: []tenontest.Block{call("pay", `{"cents":500}`), call("pay", `{"cents":6}`)},
	then:  func(w *world, res *tenon.Result, err error) { w.decide(res, err, w.Deny) },
	told:  []string{"pay failed: Error: this call was denied, so it was not run. Reason: over budget", "pay ok: paid"},
	paid:  []int64{6},
}, {
	name:  "cancel",
	calls: []tenontest.Block{call("pay_slowly", `{"cents":7}`), call("pay", `{"cents":8}`)},
	then: func(w *world, _ *tenon.Result, err error) {
		if !errors.Is(err, context.Canceled) {
			w.t.Fatalf("got %v, want the context's error", err)
		}
		w.expectPaid(7)
	},
	told: []string{"pay_slowly failed: Error: the outcome is unknown", "pay ok: paid"},
	paid: []int64{7, 8},
}}
