package managed_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"
	"github.com/tidwall/gjson"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/scenario"
	"github.com/tenon/tenon/managed"
	"github.com/tenon/tenon/tenontest"
)

func TestScenarios(t *testing.T) {
	scenario.Run(t, func(t *testing.T, cfg tenon.Config) (scenario.Conversation, error) {
		agent, err := managed.New(cfg)
		if err != nil {
			return nil, err
		}
		return agent.Start(t.Context(), nil)
	})
}

func TestStories(t *testing.T) {
	loop := scenario.InProcess(managed.New)
	loop.Refuses = map[string]string{
		"upgrade":      "a session keeps its model and its system prompt",
		"auto-upgrade": "a session keeps its model and its system prompt",
		"fallbacks":    "a session keeps its model, and retries it by itself",
		"fork":         "a session cannot be copied",
		"import":       "a session cannot be given replies",
		"AfterReply":   "a session stores a reply before the hook",
		"BeforeCall":   "a session stores a call's input before the hook",
	}
	scenario.RunStories(t, loop)
}

func TestEventsAreThoseOfALocalRun(t *testing.T) {
	script := []tenontest.Turn{tenontest.Reply(tenontest.Text("On it."), tenontest.Call("order", `{}`)).Usage(100, 10), tenontest.Say("Done <é>.").Usage(200, 20)}
	s := newShop(t, slices.Concat(script, script)...)
	var logs [2]string
	for i, build := range []func(tenon.Config) (*tenon.Agent, error){tenon.New, managed.New} {
		agent, err := build(s.cfg)
		check(t, err)
		c, err := agent.Start(t.Context(), nil)
		check(t, err)
		check(t, c.Add(t.Context(), "Order."))
		for e, err := range c.Stream(t.Context()) {
			check(t, err)
			switch e.Kind {
			case tenon.EventText: // the pieces may differ
				logs[i] += e.Text
			case tenon.EventEnd:
				logs[i] += fmt.Sprintln(e.Kind, e.Result.State, e.Result.Text, e.Result.Total)
			default:
				logs[i] += fmt.Sprintln(e.Kind, e.Text, e.Usage)
			}
		}
	}
	if logs[0] != logs[1] {
		t.Errorf("local:\n%s\nmanaged:\n%s", logs[0], logs[1])
	}
}

func TestAgentAndEnvironmentAreReused(t *testing.T) {
	s := newShop(t, tenontest.Say("Hello.").Forever())
	s.cfg.System, s.cfg.Params.OutputConfig.Effort = "Be brief.", "low"
	s.cfg.Tools[0] = s.cfg.Tools[0].With(tenon.Deferred(), tenon.Examples(struct{}{}))
	count := func(agents int) {
		t.Helper()
		a, err := s.Client().Beta.Agents.List(t.Context(), anthropic.BetaAgentListParams{})
		check(t, err)
		e, err := s.Client().Beta.Environments.List(t.Context(), anthropic.BetaEnvironmentListParams{})
		check(t, err)
		if len(a.Data) != agents || len(e.Data) != 1 {
			t.Fatalf("there are %d agents and %d environments, want %d and 1", len(a.Data), len(e.Data), agents)
		}
	}
	var group sync.WaitGroup
	agent := s.agent()
	for range 8 {
		group.Go(func() {
			if _, err := agent.Run(t.Context(), "Hi."); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	count(1)

	c, err := s.agent().Start(t.Context(), &tenon.StartOptions{System: "The user is in Denver.", Tools: []string{}})
	check(t, err)
	s.expect("Hello.", 0, 9)(c.Send(t.Context(), "Hi."))
	if got := gjson.GetBytes(s.lastRequest().Body, "[system,output_config.effort,tools]").Raw; got != `["Be brief.\n\nThe user is in Denver.","low"]` {
		t.Errorf("the model got %s", got)
	}
	count(1)

	s.cfg.System = "Be thorough."
	s.expect("Hello.", 0, 10)(s.agent().Run(t.Context(), "Hi."))
	count(2)
}

func TestAgentThatWentAwayIsLookedUpAgain(t *testing.T) {
	s, sessions := newShop(t, tenontest.Say("Hello.").Forever()), 0
	s.intercept(func(r *http.Request, next option.MiddlewareNext) (*http.Response, error) {
		if r.URL.Path == "/v1/sessions" {
			if sessions++; sessions == 2 {
				return respond(r, http.StatusNotFound)
			}
		}
		return next(r)
	})
	agent := s.agent()
	s.expect("Hello.", 0, 1)(agent.Run(t.Context(), "Hi."))
	s.expect("Hello.", 0, 2)(agent.Run(t.Context(), "Hi."))
}

func rawTool(schema string) *tenon.Tool {
	return tenon.Raw(tenon.Definition{Name: "raw", InputSchema: []byte(schema)}, func(context.Context, json.RawMessage) (string, error) { return "", nil })
}

func TestReferencesAreInlined(t *testing.T) {
	s := newShop(t, tenontest.Say("Hello."))
	s.cfg.Tools = []*tenon.Tool{rawTool(`{"type":"object","properties":{
		"to":{"$ref":"#/$defs/place","description":"Where to"},
		"stops":{"type":"array","items":{"$ref":"#/$defs/a~1b%20c"}},
		"days":{"$ref":"#/$defs/count","maximum":7},
		"definitions":{"$ref":"#/$defs/never"}},
		"$defs":{"place":{"type":"string","description":"A place"},"a/b c":{"$ref":"#/$defs/place"},"count":{"maximum":9007199254740993},"never":false}}`)}
	s.expect("Hello.", 0, 1)(s.agent().Run(t.Context(), "Hi."))
	const want = `{"type":"object","properties":{"to":{"description":"Where to","type":"string"},` +
		`"stops":{"type":"array","items":{"type":"string","description":"A place"}},` +
		`"days":{"maximum":7,"allOf":[{"maximum":9007199254740993}]},"definitions":{"not":{}}}}`
	if got := gjson.GetBytes(s.lastRequest().Body, "tools.0.input_schema").Raw; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

type Folder struct {
	Children []Folder `json:"children"`
}

func TestNewRefuses(t *testing.T) {
	var doubling strings.Builder
	for i := range 40 {
		fmt.Fprintf(&doubling, `"%d":{"properties":{"a":{"$ref":"#/$defs/%d"},"b":{"$ref":"#/$defs/%[2]d"}}},`, i, i+1)
	}
	var many []*tenon.Tool
	for i := range 257 {
		many = append(many, tenon.Declare[struct{}](fmt.Sprint("t", i), "A tool."))
	}
	with := func(t *tenon.Tool) tenon.Config { return tenon.Config{Tools: []*tenon.Tool{t}} }
	for want, cfg := range map[string]tenon.Config{
		`the type Folder is recursive`:      with(tenon.Declare[Folder]("tree", "Takes a tree.")),
		"the input holds itself":            with(rawTool(`{"type":"object","properties":{"a":{"$ref":"#"}}}`)),
		`"#b" must be written as a pointer`: with(rawTool(`{"type":"object","properties":{"a":{"$ref":"#b"}},"$defs":{"b":{"$anchor":"b"}}}`)),
		"more than 4 MB":                    with(rawTool(`{"type":"object","properties":{"a":{"$ref":"#/$defs/0"}},"$defs":{` + doubling.String() + `"40":{}}}`)),
		"refuses oneOf at a schema's root":  with(rawTool(`{"type":"object","$ref":"#/$defs/a","$defs":{"a":{"oneOf":[{"required":["a"]},{"required":["b"]}]}}}`)),
		"Tools[0] is nil":                   with(nil),
		"allows 256":                        {Tools: many},
		"max_tokens has no counterpart":     {Params: anthropic.BetaMessageNewParams{MaxTokens: 100}},
		"give their headers":                {Params: anthropic.BetaMessageNewParams{WorkspaceID: anthropic.String("w")}},
		"CompactAt has no counterpart":      {CompactAt: 60_000},
		"NoCache has no counterpart":        {NoCache: true},
	} {
		if _, err := managed.New(cfg); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestConversationGoesOnInOneSession(t *testing.T) {
	s := newShop(t, order, tenontest.Say("One."), tenontest.Say("Two."), tenontest.Say(`{"count":"1"}`), tenontest.Say(`{"count":1}`))
	c := s.start()
	s.expect("One.", 1, 2)(c.Send(t.Context(), "Again."))
	s.expect("Two.", 1, 3)(c.Send(t.Context(), "Again."))
	answer, _, err := tenon.Ask[struct {
		Count int `json:"count"`
	}](t.Context(), c, "How many?")
	if err != nil || answer.Count != 1 || len(s.events(c, "user.message")) != 4 {
		t.Errorf("got %v, %v", answer, err)
	}
}

func TestMessageInPlaceOfAnApproval(t *testing.T) {
	s := newShop(t, order, tenontest.Say("Fine."))
	s.cfg.Tools[0] = s.cfg.Tools[0].With(tenon.NeedsApproval())
	c := s.start()
	if _, err := c.Send(t.Context(), "Order."); !errors.Is(err, tenon.ErrPending) {
		t.Fatal(err)
	}
	s.expect("Fine.", 0, 2)(c.Send(t.Context(), "Never mind."))
	if r := s.lastRequest(); r.Text() != "Never mind." || !strings.Contains(r.Results()[0].Text, "the user sent a new message first") {
		t.Errorf("the model got %q and %v", r.Text(), r.Results())
	}
}

func TestDeclaredToolAndSearchResults(t *testing.T) {
	s := newShop(t, tenontest.Reply(tenontest.Call("search", `{}`)), tenontest.Say("Found."))
	s.cfg.Tools = []*tenon.Tool{tenon.Declare[struct{}]("search", "Searches the manual.")}
	c := s.start()
	res, err := c.Send(t.Context(), "Look it up.", tenon.Text("A note."))
	if !errors.Is(err, tenon.ErrPending) {
		t.Fatal(err)
	}
	check(t, c.Answer(t.Context(), res.Pending[0].ID, tenon.SearchResult("manual", "Coats", "Wear one."), nil))
	s.expect("Found.", 0, 2)(c.Resume(t.Context()))
	if got := gjson.GetBytes(s.lastRequest().Body, "messages.2.content.0.content.0.title").Str; got != "Coats" {
		t.Errorf("the model got %s", s.lastRequest().Body)
	}

	check(t, c.RemoveTools(t.Context(), "search"))
	_, err = c.Send(t.Context(), "And now?")
	wantAPIError(t, err, "unsupported", false, "tools cannot be changed")
}

func TestLimitsHold(t *testing.T) {
	s := newShop(t, order.Forever())
	s.cfg.Limits.Turns = 3
	_, err := s.agent().Run(t.Context(), "Order.")
	if e, ok := errors.AsType[*tenon.LimitError](err); !ok || e.Limit != "Turns" || len(s.Requests()) != 3 {
		t.Errorf("got %v after %d requests", err, len(s.Requests()))
	}
}
