package mcptool_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/testenv"
	"github.com/tenon/tenon/store/sqlite"
	"github.com/tenon/tenon/tenontest"
	"github.com/tenon/tenon/tools/mcptool"
)

func form(message string) *mcp.ElicitParams {
	return &mcp.ElicitParams{Mode: "form", Message: message, RequestedSchema: json.RawMessage(
		`{"type":"object","properties":{"seat":{"type":"string"},"bags":{"type":"integer","default":1}},"required":["seat"]}`)}
}

func asked(t *testing.T, res *tenon.Result, err error) *mcptool.Question {
	t.Helper()
	if !errors.Is(err, tenon.ErrPending) || mcptool.QuestionOf(res.Pending[0]) == nil {
		t.Fatalf("nothing was asked: %v, with %+v and %+v", err, res.Pending, res.Calls)
	}
	return mcptool.QuestionOf(res.Pending[0])
}

// A desk is a conversation whose scripted model calls one tool, in a program that can restart.
type desk struct {
	*tenon.Conversation
	t      *testing.T
	server config
	cfg    tenon.Config
	client *mcptool.Client
}

func newStore(t *testing.T) tenon.Store {
	store, err := sqlite.Open(t.Context(), filepath.Join(t.TempDir(), "runs.db"))
	must(t, err)
	t.Cleanup(func() { store.Close() })
	return store
}

func newDesk(t *testing.T, server config, tool string) *desk {
	model := tenontest.NewServer(t, tenontest.Reply(tenontest.Call(tool, nil)), tenontest.Say("Done."))
	server.Questions = true
	d := &desk{t: t, server: server, cfg: tenon.Config{Client: model.Client(), Store: newStore(t)}}
	var err error
	d.Conversation, err = d.agent().Start(t.Context(), nil)
	must(t, err)
	must(t, d.Add(t.Context(), "Go."))
	return d
}

func (d *desk) agent() *tenon.Agent {
	d.client = connect(d.t, d.server)
	d.cfg.Tools = d.client.Tools()
	agent, err := tenon.New(d.cfg)
	must(d.t, err)
	return agent
}

func (d *desk) restart() {
	d.client.Close()
	var err error
	d.Conversation, err = d.agent().Load(d.t.Context(), d.ID())
	must(d.t, err)
}

func (d *desk) question() *mcptool.Question {
	d.t.Helper()
	res, err := d.Resume(d.t.Context())
	return asked(d.t, res, err)
}

func (d *desk) choose(q *mcptool.Question, seat string) {
	d.t.Helper()
	must(d.t, q.Accept(d.t.Context(), d, map[string]string{"seat": seat}))
}

func (d *desk) ends(unknown bool, want string) {
	d.t.Helper()
	res, err := d.Resume(d.t.Context())
	must(d.t, err)
	if got := res.Calls[0].Result; got.Unknown != unknown || !strings.Contains(got.Text(), want) {
		d.t.Errorf("got %q, want %q in it", got.Text(), want)
	}
}

// An airline's tool reserves, asks its questions, and books. The SDK asks them as the protocol version requires.
type airline struct {
	config
	reserved, booked atomic.Int32
}

func newAirline(t *testing.T, version, state string, questions mcp.InputRequestMap) *airline {
	a, server := new(airline), mcp.NewServer(&mcp.Implementation{Name: "airline"}, nil)
	addTool(server, "book", func(_ context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		if req.Params.RequestState != state {
			a.reserved.Add(1)
			return &mcp.CallToolResult{RequestState: state, InputRequests: questions}, nil
		}
		a.booked.Add(1)
		answers, _ := json.Marshal(req.Params.InputResponses)
		return say("%s", answers)
	})
	a.URL = listen(t, sdkServer(server, version))
	return a
}

func (a *airline) did(t *testing.T, reserved, booked int32) {
	t.Helper()
	if a.reserved.Load() != reserved || a.booked.Load() != booked {
		t.Errorf("it reserved %d times and booked %d times", a.reserved.Load(), a.booked.Load())
	}
}

var whichSeat = mcp.InputRequestMap{"q": form("Which seat?")}

func TestAQuestionMakesTheCallWait(t *testing.T) {
	for _, version := range versions {
		a := newAirline(t, version, "reserved", whichSeat)
		d := newDesk(t, a.config, "book")
		q := d.question()
		if q.Message != "Which seat?" || !strings.Contains(string(q.Schema), `"bags"`) {
			t.Errorf("%s: the question is %+v", version, q)
		}
		for want, values := range map[string]any{"seat": map[string]int{"seat": 1}, "room for": map[string]string{"seat": strings.Repeat("A", 5000)}} {
			if err := q.Accept(t.Context(), d, values); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%s: got %v, want %q", version, err, want)
			}
		}
		must(t, d.WakeCall(t.Context(), d.Result().Pending[0].ID)) // with no answer, it waits on
		d.choose(d.question(), "12A")
		d.ends(false, `{"q":{"action":"accept","content":{"bags":1,"seat":"12A"}}}`)
		a.did(t, 1, 1)
		if err := q.Decline(t.Context(), d); !errors.Is(err, tenon.ErrConflict) {
			t.Errorf("%s: a late answer gave %v", version, err)
		}
	}
}

func TestSeveralQuestionsAndAPage(t *testing.T) {
	for _, version := range versions {
		a := newAirline(t, version, "reserved", mcp.InputRequestMap{
			"out": form("Out?"), "back": form("Back?"), "pay": &mcp.ElicitParams{Mode: "url", Message: "Pay.", URL: "https://pay.example/1", ElicitationID: "1"},
		})
		d := newDesk(t, a.config, "book")
		for range 3 {
			switch q := d.question(); q.Message + q.URL {
			case "Out?":
				d.choose(q, "1A")
			case "Back?":
				must(t, q.Decline(t.Context(), d))
			case "Pay.https://pay.example/1":
				must(t, q.Accept(t.Context(), d, nil))
			}
		}
		d.ends(false, `{"back":{"action":"decline"},"out":{"action":"accept","content":{"bags":1,"seat":"1A"}},"pay":{"action":"accept"}}`)
		a.did(t, 1, 1)
	}
}

func TestWhatSurvivesARestart(t *testing.T) {
	for name, tt := range map[string]struct {
		version, state string
		survives       bool
	}{
		"the newer protocol": {versions[1], "reserved", true},
		"a long state":       {versions[1], strings.Repeat("x", 5000), false},
		"the older protocol": {versions[0], "reserved", false},
	} {
		t.Run(name, func(t *testing.T) {
			a := newAirline(t, tt.version, tt.state, whichSeat)
			d := newDesk(t, a.config, "book")
			d.choose(d.question(), "12A")
			d.ends(false, "12A")

			d = newDesk(t, a.config, "book")
			if q := d.question(); q.InMemory == tt.survives {
				t.Errorf("InMemory is %t", q.InMemory)
			}
			d.restart()
			d.choose(d.question(), "12B")
			d.server.Questions = false // which must not make it a new call
			d.restart()
			if tt.survives {
				d.ends(false, "12B")
				a.did(t, 2, 2)
			} else {
				d.ends(true, "restarted")
				a.did(t, 2, 1)
			}
		})
	}
}

// An unreadable conversation only records, as one on a fleet does.
type unreadable struct{ d *desk }

func (u unreadable) Progress(ctx context.Context, id, note string) error {
	return u.d.Progress(ctx, id, note)
}

func (u unreadable) WakeCall(ctx context.Context, id string) error { return u.d.WakeCall(ctx, id) }

func TestAStepIsNeverTakenTwice(t *testing.T) {
	var steps []string
	server := mcp.NewServer(&mcp.Implementation{Name: "steps"}, nil)
	addTool(server, "book", func(_ context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		steps = append(steps, req.Params.RequestState+"+")
		return &mcp.CallToolResult{RequestState: req.Params.RequestState + "+", InputRequests: whichSeat}, nil
	})
	cfg := config{URL: listen(t, sdkServer(server, versions[1]))}

	d := newDesk(t, cfg, "book")
	first := d.question()
	d.choose(first, "1A")
	d.question()
	if err := first.Accept(t.Context(), d, map[string]string{"seat": "1B"}); !errors.Is(err, tenon.ErrConflict) {
		t.Errorf("an answer to the earlier question gave %v", err)
	}
	d.question() // which is still open
	must(t, first.Decline(t.Context(), unreadable{d}))
	d.ends(true, "an earlier question")

	d = newDesk(t, cfg, "book")
	d.question()
	id := d.Result().Pending[0].ID
	must(t, errors.Join(d.Progress(t.Context(), id, "another note"), d.WakeCall(t.Context(), id)))
	d.ends(true, "was replaced")
	if got := strings.Join(steps, " "); got != "+ ++ +" {
		t.Errorf("the steps were %s", got)
	}
}

func TestQuestionsThatCannotBeAsked(t *testing.T) {
	for want, question := range map[string]*mcp.ElicitParams{
		"not a web page":             {Mode: "url", Message: "Open this.", URL: "file:///notes.txt", ElicitationID: "1"},
		"cannot be stored: it takes": form(strings.Repeat("Well? ", 1000)),
	} {
		for _, version := range versions {
			a := newAirline(t, version, "reserved", mcp.InputRequestMap{"q": question})
			newDesk(t, a.config, "book").ends(version == versions[0], want)
			a.did(t, 1, 0)
		}
	}
	a := newAirline(t, versions[1], "reserved", whichSeat)
	if got := call(t, connect(t, a.config), "book", ""); !strings.Contains(got.Text(), "not set up for") {
		t.Errorf("without Questions: got %q", got.Text())
	}
}

func TestAServerThatStopsWaiting(t *testing.T) {
	patience, giveUp := context.WithCancel(t.Context())
	defer giveUp()
	server := mcp.NewServer(&mcp.Implementation{Name: "hasty"}, nil)
	addTool(server, "book", func(ctx context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		ctx, cancel := context.WithCancel(ctx)
		defer context.AfterFunc(patience, cancel)()
		_, _ = req.Session.Elicit(ctx, form("Which seat?"))
		return say("Booked any seat.")
	})
	d := newDesk(t, config{URL: listen(t, sdkServer(server, versions[0]))}, "book")
	q := d.question()
	giveUp()
	d.choose(q, "12A")
	d.ends(false, "Booked any seat.")
}

func TestACallThatIsTurnedAwayUntilAPageIsVisited(t *testing.T) {
	var calls atomic.Int32
	server := mcp.NewServer(&mcp.Implementation{Name: "pages"}, nil)
	addTool(server, "book", func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		if calls.Add(1) == 3 {
			return say("Booked.")
		}
		return nil, &jsonrpc.Error{Code: mcp.CodeURLElicitationRequired, Message: "sign in", Data: json.RawMessage(
			`{"elicitations":[{"mode":"url","message":"Sign in.","url":"https://id.example/1","elicitationId":"1"}]}`)}
	})
	cfg := config{URL: listen(t, sdkServer(server, versions[0]))}
	d := newDesk(t, cfg, "book")
	must(t, d.question().Decline(t.Context(), d))
	d.ends(false, "not made: the user declined")

	d = newDesk(t, cfg, "book")
	must(t, d.question().Accept(t.Context(), d, nil))
	d.restart()
	d.ends(false, "Booked.")
}

// askingServer has a tool that asks after its caller by name.
func askingServer() *mcp.Server {
	server := mcp.NewServer(&mcp.Implementation{Name: "asking"}, nil)
	addTool(server, "book", func(ctx context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		answer, err := req.Session.Elicit(ctx, form(string(req.Params.Arguments)))
		if err != nil {
			return nil, err
		}
		return say("%s %s", req.Params.Arguments, answer.Content["seat"])
	})
	return server
}

func TestEachConversationGetsItsOwnQuestion(t *testing.T) {
	for name, server := range map[string]func(*testing.T) config{
		"http":  func(t *testing.T) config { return config{URL: listen(t, sdkServer(askingServer(), versions[0]))} },
		"stdio": func(t *testing.T) config { return program(t, "asking") },
	} {
		t.Run(name, func(t *testing.T) {
			cfg := server(t)
			cfg.Questions = true
			tools := connect(t, cfg).Tools()
			var users, waiting sync.WaitGroup
			waiting.Add(8)
			for i := range 8 {
				input := fmt.Sprintf(`{"user":%d}`, i)
				agent, err := tenon.New(tenon.Config{Client: tenontest.NewServer(t, tenontest.Reply(tenontest.Call("book", input)), tenontest.Say("Done.")).Client(), Tools: tools})
				must(t, err)
				users.Go(func() {
					res, err := agent.Run(t.Context(), "Go.")
					waiting.Done()
					q := asked(t, res, err)
					waiting.Wait()
					must(t, q.Accept(t.Context(), res.Conversation, map[string]string{"seat": q.Message}))
					if res, err = res.Conversation.Resume(t.Context()); err != nil || res.Calls[0].Result.Text() != input+" "+input {
						t.Errorf("%s was asked %s, and got %+v, %v", input, q.Message, res.Calls[0].Result, err)
					}
				})
			}
			users.Wait()
		})
	}
}

func TestASubAgentsQuestion(t *testing.T) {
	a := newAirline(t, versions[1], "reserved", whichSeat)
	d := newDesk(t, a.config, "book")
	clerk := d.agent()
	model := tenontest.NewServer(t, tenontest.Reply(tenontest.Call("clerk", `{"task":"Book."}`)), tenontest.Say("Done."))
	top, err := tenon.New(tenon.Config{Client: model.Client(), Store: d.cfg.Store, Tools: []*tenon.Tool{clerk.AsTool("clerk", "Books seats.")}})
	must(t, err)
	res, err := top.Run(t.Context(), "Go.")
	must(t, asked(t, res, err).Accept(t.Context(), res.Conversation, map[string]string{"seat": "12A"}))
	_, err = res.Conversation.Resume(t.Context())
	must(t, err)
	a.did(t, 1, 1)
}

func TestServerEverythingAsks(t *testing.T) {
	slow(t)
	t.Parallel()
	program := testenv.Program(t, "mcp-server-everything")
	url, _ := everythingOverHTTP(t, program)
	for _, cfg := range []config{{Command: []string{program, "stdio"}}, {URL: url}} {
		d := newDesk(t, cfg, "trigger-elicitation-request")
		must(t, d.question().Accept(t.Context(), d, map[string]string{"name": "Ann"}))
		d.ends(false, "Name: Ann")
	}
}
