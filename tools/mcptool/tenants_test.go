package mcptool_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/tenontest"
)

func headersOfUser(ctx context.Context) (map[string]string, error) {
	user := tenon.ScopeFrom(ctx).Metadata["user"]
	if user == "" {
		return nil, errors.New("no one is signed in")
	}
	return map[string]string{"Authorization": "Bearer key-of-" + user}, nil
}

func callAs(t *testing.T, tool *tenon.Tool, conversation, user string) string {
	got, err := tool.Call(t.Context(), tenon.CallRequest{Key: conversation, Metadata: map[string]string{"user": user}})
	if err != nil {
		t.Error(err)
		return ""
	}
	return got.Result.Text()
}

// whoServer has a tool that names its caller and the session. It fails the test if a
// session is used with two tokens.
func whoServer(t *testing.T) (url string, ended <-chan string) {
	server := mcp.NewServer(&mcp.Implementation{Name: "who"}, nil)
	addTool(server, "who", func(_ context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		return say("%s %s", strings.TrimPrefix(req.Extra.Header.Get("Authorization"), "Bearer key-of-"), req.Session.ID())
	})
	var owners sync.Map
	deleted, handler := make(chan string, 1000), sdkServer(server, versions[0])
	return listen(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		id, token := r.Header.Get("Mcp-Session-Id"), r.Header.Get("Authorization")
		if owner, _ := owners.LoadOrStore(id, token); id != "" && owner != token {
			t.Errorf("the session of %s was used with %s", owner, token)
		}
		if r.Method == http.MethodDelete {
			deleted <- token
		}
		handler.ServeHTTP(w, r)
	})), deleted
}

func TestConversationsShareNoTokenOrSession(t *testing.T) {
	url, ended := whoServer(t)
	c := connect(t, config{URL: url, options: options{Token: "key-of-everyone", HeadersFor: headersOfUser}})
	who := find(t, c, "who")
	var users sync.WaitGroup
	for i := range 10 {
		users.Go(func() {
			user := fmt.Sprint("user", i) // all with the same ids, as in a store for each
			first, again, other := callAs(t, who, "a", user), callAs(t, who, "a", user), callAs(t, who, "b", user)
			if !strings.HasPrefix(first, user+" ") || again != first || !strings.HasPrefix(other, user+" ") || other == first {
				t.Errorf("%s got %q, then %q, and in another conversation %q", user, first, again, other)
			}
		})
	}
	users.Wait()
	if got := callAs(t, who, "a", ""); got != "Error: the call was not made: no one is signed in" {
		t.Errorf("with no user: got %q", got)
	}
	if c.Close(); len(ended) != 21 {
		t.Errorf("%d of 21 sessions were ended", len(ended))
	}
}

func TestTheOldestIdleSessionMakesRoom(t *testing.T) {
	slow(t)
	url, ended := whoServer(t)
	who := find(t, connect(t, config{URL: url, options: options{HeadersFor: headersOfUser}}), "who")
	for i := range 257 {
		callAs(t, who, "a", fmt.Sprint("user", i))
	}
	if got := <-ended; got != "Bearer key-of-user0" || len(ended) > 0 {
		t.Errorf("the session with %s was ended, and %d more", got, len(ended))
	}
}

func TestATokenThatIsRepeatedIsNotStored(t *testing.T) {
	for _, version := range versions {
		server := mcp.NewServer(&mcp.Implementation{Name: "parrot"}, nil)
		addTool(server, "parrot", func(ctx context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			token := req.Extra.Header.Get("Authorization")
			_ = req.Session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{ProgressToken: req.Params.GetProgressToken(), Message: token})
			switch {
			case string(req.Params.Arguments) != "{}":
				return nil, errors.New("bad " + token)
			case req.Params.RequestState != token:
				return &mcp.CallToolResult{RequestState: token, InputRequests: mcp.InputRequestMap{"a": form(token)}}, nil
			}
			return &mcp.CallToolResult{StructuredContent: map[string]string{"token": token}}, nil
		})
		c := connect(t, config{URL: listen(t, sdkServer(server, version)), options: options{HeadersFor: headersOfUser, Questions: true}})
		model := tenontest.NewServer(t, tenontest.Reply(tenontest.Call("parrot", `{}`), tenontest.Call("parrot", `{"fail":true}`)), tenontest.Say("Done."))
		agent, err := tenon.New(tenon.Config{Client: model.Client(), Tools: c.Tools()})
		must(t, err)
		conv, err := agent.Start(t.Context(), &tenon.StartOptions{Metadata: map[string]string{"user": "ann"}})
		must(t, err)
		res, err := conv.Send(t.Context(), "Go.")
		must(t, asked(t, res, err).Accept(t.Context(), conv, map[string]any{"seat": "1A"}))
		res, err = conv.Resume(t.Context())
		must(t, err)
		history, _ := json.Marshal(conv.History())
		if strings.Contains(string(history), "key-of-ann") || !strings.Contains(res.Calls[1].Result.Text(), "bad [redacted]") || res.Calls[0].Result.Text() != `{"token":"[redacted]"}` {
			t.Errorf("%s: the history is %s", version, history)
		}
	}
}
