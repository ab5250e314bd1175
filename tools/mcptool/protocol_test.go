package mcptool_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/tools/mcptool"
)

// answering gives each request with the method the member that answer returns for its params.
func answering(server http.Handler, method string, answer func(params gjson.Result) string) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if request := gjson.ParseBytes(body); request.Get("method").Str == method {
			w.Header().Set("Content-Type", "application/json")
			fmt.Fprintf(w, `{"jsonrpc":"2.0","id":%s,%s}`, request.Get("id").Raw, answer(request.Get("params")))
			return
		}
		r.Body = io.NopCloser(bytes.NewReader(body))
		server.ServeHTTP(w, r)
	})
}

func stateless(t *testing.T, tools ...*tenon.Tool) http.Handler {
	server, err := mcptool.NewServer(tools, nil)
	must(t, err)
	return server
}

func TestOnlySomeErrorsSayThatAWriteDidNotHappen(t *testing.T) {
	for answer, unknown := range map[string]bool{
		`"error":{"code":-32602,"message":"bad input"}`:       false,
		`"error":{"code":-32601,"message":"no such method"}`:  false,
		`"error":{"code":-32603,"message":"it crashed"}`:      true,
		`"error":{"code":7,"message":"the disk is full"}`:     true,
		`"result":{"isError":true,"content":[]}`:              false,
		`"result":{"resultType":"input_required"}`:            false,
		`"result":{"resultType":"task","task":{"taskId":""}}`: true,
		`"result":null`: true,
	} {
		server := foreign(`{"name":"write"}`, `{"name":"read","annotations":{"readOnlyHint":true}}`)
		c := connect(t, config{URL: listen(t, answering(server, "tools/call", func(gjson.Result) string { return answer })), options: options{Trust: true}})
		if got := call(t, c, "write", ""); !got.IsError || got.Unknown != unknown {
			t.Errorf("%s gave %q", answer, got.Text())
		}
		if got := call(t, c, "read", ""); !got.IsError || got.Unknown {
			t.Errorf("for a read, %s gave %q", answer, got.Text())
		}
	}
}

func TestPaging(t *testing.T) {
	page := func(name, next string) string {
		return `"result":{"ttlMs":60000,"tools":[{"name":"` + name + `"}],"nextCursor":` + next + `}`
	}
	for name, tt := range map[string]struct {
		pages map[string]string // by the JSON of the cursor
		want  string
	}{
		"empty cursor":         {map[string]string{``: page("a", `""`), `""`: page("b", `null`)}, "a b"},
		"empty, and meant end": {map[string]string{``: page("a", `""`), `""`: page("a", `""`)}, "a"},
		"empty, and refused":   {map[string]string{``: page("a", `""`), `""`: `"error":{"code":-32602,"message":"bad cursor"}`}, "a"},
		"empty page":           {map[string]string{``: `"result":{"tools":[],"nextCursor":"2"}`, `"2"`: page("b", `null`)}, "b"},
		"no tools":             {map[string]string{``: `"result":{"tools":[]}`}, ""},
		"circle":               {map[string]string{``: page("a", `"2"`), `"2"`: page("b", `"3"`), `"3"`: page("c", `"2"`)}, "mcptool: listing the tools: the server's list does not end"},
	} {
		url := listen(t, answering(stateless(t), "tools/list", func(params gjson.Result) string { return tt.pages[params.Get("cursor").Raw] }))
		c, err := mcptool.Connect(t.Context(), url, nil)
		got := fmt.Sprint(err)
		if err == nil {
			got = names(c)
			c.Close()
		}
		if got != tt.want {
			t.Errorf("%s: got %q, want %q", name, got, tt.want)
		}
	}
}

func TestToolsThatTheProtocolRulesOut(t *testing.T) {
	c := connect(t, config{URL: listen(t, foreign(
		`{"name":"good"}`, `{"name":"task","execution":{"taskSupport":"required"}}`,
		`{"name":"header","inputSchema":{"type":"object","properties":{"a":{"type":"string","x-mcp-header":"two words"}}}}`,
	))})
	if skipped := fmt.Sprint(c.Skipped()); names(c) != "good" || !strings.Contains(skipped, "only as a task") || !strings.Contains(skipped, "x-mcp-header") {
		t.Errorf("got %s, and skipped %s", names(c), skipped)
	}
}

func TestArgumentsGoInHeadersAfterANewConnection(t *testing.T) {
	def := tenon.Definition{Name: "a", InputSchema: json.RawMessage(`{"type":"object","properties":{"region":{"type":"string","x-mcp-header":"Region"}}}`)}
	server := stateless(t, tenon.Raw(def, func(context.Context, json.RawMessage) (string, error) { return "Done.", nil }))
	var calls, bare atomic.Int32
	c := connect(t, config{URL: listen(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Mcp-Method") == "tools/call" && r.Header.Get("Mcp-Param-Region") != "west" {
			bare.Add(1)
		}
		if r.Header.Get("Mcp-Method") == "tools/call" && calls.Add(1) == 1 {
			w.WriteHeader(http.StatusForbidden) // after which the SDK drops the connection
			return
		}
		server.ServeHTTP(w, r)
	}))})
	call(t, c, "a", `{"region":"west"}`)
	if got := call(t, c, "a", `{"region":"west"}`); got.IsError || bare.Load() > 0 {
		t.Errorf("got %q, and %d calls without the header", got.Text(), bare.Load())
	}
}

func TestCancellingSparesOtherCalls(t *testing.T) {
	started, stopped := make(chan struct{}), make(chan struct{})
	doomed, cancel := context.WithCancel(t.Context())
	defer cancel()
	server := stateless(t,
		plain("hang", func(ctx context.Context) (any, error) {
			cancel()
			<-ctx.Done()
			close(stopped)
			return nil, ctx.Err()
		}),
		plain("outlast", func(context.Context) (any, error) {
			close(started)
			<-stopped
			time.Sleep(50 * time.Millisecond) // for a notification to arrive, if one was sent
			return "Done.", nil
		}))
	handler, notices := intercept(server, "notifications/cancelled", func(w http.ResponseWriter, _ string) { w.WriteHeader(http.StatusBadRequest) })
	c := connect(t, config{URL: listen(t, handler)})
	hang := find(t, c, "hang")
	go func() {
		<-started
		_, _ = hang.Call(doomed, tenon.CallRequest{})
	}()
	if got := call(t, c, "outlast", ""); got.IsError || notices.Load() > 0 {
		t.Errorf("got %q, after %d notifications", got.Text(), notices.Load())
	}
}
