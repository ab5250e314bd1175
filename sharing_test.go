package tenon_test

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"

	"github.com/tenon/tenon"
	tt "github.com/tenon/tenon/tenontest"
)

func TestARequestThatIsKeptNeverChanges(t *testing.T) {
	for _, size := range []int{10, 1000, 50_000} {
		write := tt.Reply(tt.Call("write", ""))
		srv := tt.NewServer(t, write, write, tt.Say("One."), write, tt.Say("Two."), tt.Fail(400, "No."))
		var kept []*http.Request
		cfg := with(returns("write", strings.Repeat("r", size), nil))
		cfg.Client = srv.Client(option.WithMiddleware(func(req *http.Request, next option.MiddlewareNext) (*http.Response, error) {
			kept = append(kept, req)
			return next(req)
		}))
		agent := newAgent(t, srv, cfg)
		var err error
		for _, secret := range []string{"a", "b", "c"} {
			_, err = agent.Run(t.Context(), strings.Repeat(secret, size))
		}
		equal(t, len(kept), 6)
		kept[5] = as[*anthropic.Error](t, err).Request
		for i, req := range kept {
			body, _ := req.GetBody()
			read, _ := io.ReadAll(body)
			equal(t, string(read), string(srv.Requests()[i].Body))
			equal(t, req.ContentLength, int64(len(read)))
		}
	}
}

func TestWhatIsHandedOutIsACopy(t *testing.T) {
	spoil := func(calls ...tenon.Call) {
		for _, c := range calls {
			clear(c.Input)
			if c.Result != nil {
				clear(c.Result.Data)
				clear(c.Result.Content)
				c.Result.IsError = true
			}
		}
	}
	tool := tenon.Func("write", "Writes.", func(ctx context.Context, _ City) (tenon.Output, error) {
		spoil(append(tenon.ScopeFrom(ctx).Finished, tenon.ScopeFrom(ctx).Call)...)
		return tenon.Output{Content: []tenon.Block{tenon.Text("ok")}, Data: 7}, nil
	})
	r := start(t, with(tool), tt.Reply(tt.Call("write", `{"city":"Oslo"}`)).Times(2), tt.Say("Done."))
	must(t, r.Add(t.Context(), "Go."))
	for e := range r.Stream(t.Context()) {
		if e.Call != nil {
			spoil(*e.Call)
		}
		spoil(r.Result().Calls...)
		for _, record := range r.History() {
			spoil(record.Calls...)
			clear(record.Content)
		}
	}
	equal(t, len(r.Result().Calls), 2)
	for _, c := range r.Result().Calls {
		equal(t, []any{string(c.Input), c.Result.Text(), string(c.Result.Data), c.Result.IsError}, []any{`{"city":"Oslo"}`, "ok", "7", false})
	}
	equal(t, r.History()[1].Content[0].Text(), "Go.")
}

// The value that checking a call made goes to one handler at most, and only for that very input.
func TestEachUseOfAnInputHasItsOwnValue(t *testing.T) {
	type Order struct {
		Items []string `json:"items"`
	}
	take := func(_ context.Context, o Order) (string, error) {
		defer clear(o.Items)
		return strings.Join(o.Items, "+"), nil
	}
	wrap := func(f func(context.Context, json.RawMessage, tenon.Handler) (tenon.Output, error)) tenon.Option {
		return tenon.Wrap(func(next tenon.Handler) tenon.Handler {
			return func(ctx context.Context, input json.RawMessage) (tenon.Output, error) { return f(ctx, input, next) }
		})
	}
	for name, c := range map[string]struct {
		option tenon.Option
		want   string
	}{
		"read early": {tenon.ReadOnly(), "a+b"},
		"a condition spoils its own": {tenon.NeedsApprovalIf(func(o Order) bool {
			clear(o.Items)
			return false
		}), "a+b"},
		"called twice": {wrap(func(ctx context.Context, input json.RawMessage, next tenon.Handler) (tenon.Output, error) {
			_, _ = next(ctx, input)
			return next(ctx, input)
		}), "a+b"},
		"changed in place": {wrap(func(ctx context.Context, input json.RawMessage, next tenon.Handler) (tenon.Output, error) {
			input[bytes.IndexByte(input, 'b')] = 'c'
			return next(ctx, input)
		}), "a+c"},
		"another context": {wrap(func(_ context.Context, input json.RawMessage, next tenon.Handler) (tenon.Output, error) {
			return next(t.Context(), input)
		}), "a+b"},
	} {
		t.Run(name, func(t *testing.T) {
			tool := tenon.Func("order", "Orders.", take, c.option)
			r := start(t, with(tool), tt.Reply(tt.Call("order", `{"items":["a","b"]}`)), tt.Say("Done."))
			res, err := r.Send(t.Context(), "Go.")
			must(t, err)
			equal(t, res.Calls[0].Result.Text(), c.want)
		})
	}
}
