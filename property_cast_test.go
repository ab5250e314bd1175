package tenon_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/anthropics/anthropic-sdk-go/v2/option"

	"github.com/tenon/tenon"
	tt "github.com/tenon/tenon/tenontest"
)

// The hooks go by these words, wherever they stand.
const (
	forbidden = " forbidden"
	doubtful  = " doubtful"
)

var errHookDown = errors.New("the hook is down")

func (s *storm) tone() string {
	if s.isCalm() || !s.oneIn(7) {
		return ""
	}
	return pick(&s.world, forbidden, doubtful, doubtful)
}

func (s *storm) judge(text string) error {
	switch {
	case strings.Contains(text, forbidden):
		return tenon.Deny("No.")
	case strings.Contains(text, doubtful):
		return tenon.Escalate("Ask.")
	case !s.isCalm() && s.oneIn(60):
		return errHookDown
	}
	return nil
}

func (s *storm) hooks() tenon.Hooks {
	hooks := tenon.Hooks{
		BeforeMessage: func(_ context.Context, message *tenon.HookMessage) error { return s.judge(message.Content[0].Text()) },
		BeforeCall:    func(_ context.Context, call *tenon.Call) error { return s.judge(string(call.Input)) },
	}
	if s.oneIn(3) {
		hooks.BeforeRequest = func(_ context.Context, req *tenon.HookRequest) error {
			req.Note = pick(&s.world, "", "", "Be brief.")
			return s.judge(s.tone())
		}
	}
	if s.oneIn(3) {
		hooks.AfterReply = func(_ context.Context, reply *tenon.HookReply) error { return s.judge(reply.Text) }
	}
	return hooks
}

// A chore is the input of every tool, as it is of a sub-agent.
type chore struct {
	Task string `json:"task"`
}

// deploy returns four releases of one agent, which differ in their prompts, tools and
// models. Of its sub-agents one only reads, and one has sub-agents of its own.
func (s *storm) deploy(srv *tt.Server) []*tenon.Agent {
	tool := func(name string, opts ...tenon.Option) *tenon.Tool {
		return tenon.Func(name, "Does a chore.", s.handle, opts...)
	}
	reads := []*tenon.Tool{tool("read", tenon.ReadOnly()), tool("watch", tenon.ReadOnly(), tenon.Background())}
	all := append(reads, tool("put", tenon.Idempotent()), tool("write"), tool("pay", tenon.NeedsApproval()),
		tool("job"), tool("build", tenon.Background()), tenon.Declare[chore]("elsewhere", "Is run by the caller."))
	agent := func(cfg tenon.Config, tools ...*tenon.Tool) *tenon.Agent {
		cfg.Tools = slices.Concat(cfg.Tools, tools)
		cfg.Client = srv.Client(option.WithMiddleware(s.bill))
		cfg.Hooks = s.hooks()
		cfg.Limits = tenon.Limits{Turns: 12, Attempts: 2}
		return newAgent(s.t, srv, cfg)
	}
	scout := agent(with(reads...)).AsTool("scout", "Looks.", tenon.ReadOnly())
	clerk := agent(with(all...)).AsTool("clerk", "Works.")
	manager := agent(with(all...), clerk, scout)

	top := tenon.Config{Name: "desk", System: "Help.", Tools: all}
	if s.store != nil {
		top.Store = s.store
	}
	first := agent(top, scout, manager.AsTool("manager", "Delegates."))
	top.System, top.AutoUpgrade = "Help more.", true
	second := agent(top, tool("finish", tenon.EndsRun()), manager.AsTool("manager", "Delegates.", tenon.Background()))
	top.Model, top.Tools = "claude-opus-4-7", all[1:] // a model that has no wait tool
	third := agent(top, scout, manager.AsTool("manager", "Delegates."))
	top.Model = ""
	fourth := agent(top, clerk)
	return []*tenon.Agent{first, second, third, fourth}
}

// handle is the handler of every tool.
func (s *storm) handle(ctx context.Context, in chore) (string, error) {
	scope := tenon.ScopeFrom(ctx)
	s.noteRun(scope, in.Task)
	if s.isCalm() {
		return "ok", nil
	}
	if s.oneIn(4) {
		tenon.Progress(ctx, "Begun.")
	}
	s.interject(3)
	switch suspends := slices.Contains([]string{"job", "build", "watch"}, scope.Call.Name); {
	case suspends && (scope.Woken == 0 || s.oneIn(3)):
		return "", tenon.Suspend(pick(&s.world, "", "Queued."))
	case s.oneIn(8):
		return "", pick(&s.world, errors.New("failed"), tenon.ErrOutcomeUnknown)
	}
	return "ok", ctx.Err()
}

// reply is the scripted model of every agent. Each reply has a serial number, which is
// also its count of input tokens, so that the journals show which ones they have.
func (s *storm) reply(req *tt.Request) tt.Turn {
	var serial int
	s.note(func() {
		s.serial++
		serial = s.serial
		for _, mark := range marks.FindAll(req.Body, -1) {
			s.seen[string(mark)] = true
		}
	})
	calm := s.isCalm()
	if !calm && s.oneIn(20) {
		return tt.Fail(pick(&s.world, 400, 429, 529), "scripted failure")
	}
	turn, sound := s.compose(string(req.Body), calm)
	s.note(func() { s.sound[serial] = sound })
	return turn.Usage(serial, 0).Header("Serial", strconv.Itoa(serial))
}

// compose also reports whether only a cancel can keep the reply out of the history.
func (s *storm) compose(body string, calm bool) (_ tt.Turn, sound bool) {
	if strings.Contains(body, `"compaction":`) {
		s.interject(2)
		return pick(&s.world, tt.Summary("So far."), tt.Summary("So far."), tt.Reply().Stop("max_tokens")), false
	}
	var blocks []tt.Block
	for range strings.Count(body, `"server_tool_use"`) - strings.Count(body, `"web_search_tool_result"`) {
		blocks = append(blocks, tt.ServerResult())
	}
	if calm {
		return tt.Reply(append(blocks, tt.Text("Calm."))...), true
	}
	if s.oneIn(2) {
		blocks = append(blocks, tt.Thinking("Hm."))
	}
	tone := s.tone()
	blocks = append(blocks, tt.Text("Well."+tone), tt.Wait(func(context.Context) { s.interject(4) }))
	var tools []string
	for _, name := range strings.Fields("read watch put write pay pay job build elsewhere finish scout clerk manager") {
		if strings.Contains(body, `"name":"`+name+`"`) {
			tools = append(tools, name)
		}
	}
	if last := tools[len(tools)-1]; (last == "manager" || last == "clerk") && s.oneIn(2) { // or few would get two levels down
		blocks = append(blocks, tt.Call(last, chore{"Do it."}))
	}
	for range pick(&s.world, 0, 0, 1, 1, 2, 3) {
		blocks = append(blocks, tt.Call(pick(&s.world, tools...), chore{"Do it." + s.tone()}))
	}
	if strings.Contains(body, `"type":"wait_`) && s.oneIn(5) {
		blocks = append(blocks, tt.WaitCall(0))
	}
	if s.oneIn(4) {
		blocks = append(blocks, tt.Wait(func(context.Context) { s.interject(2) }))
	}
	reply := tt.Reply(blocks...)
	switch s.roll(25) {
	case 0:
		return tt.Reply(append(blocks, tt.ServerCall("web_search", `{"query":"q"}`))...).Stop(pick(&s.world, "pause_turn", "tool_use")), false
	case 1:
		return reply.Stop(pick(&s.world, "max_tokens", "refusal")), false
	case 2, 3:
		return pick(&s.world, reply.Drop(), reply.Truncate(), reply.Error("overloaded_error")), false
	}
	return reply, tone != forbidden
}

// bill counts a reply once the client has read its start, which has the usage. Of a
// request that is dropped sooner, no client can know the cost.
func (s *storm) bill(req *http.Request, next option.MiddlewareNext) (*http.Response, error) {
	res, err := next(req)
	if err == nil {
		serial, _ := strconv.Atoi(res.Header.Get("Serial"))
		res.Body = billedBody{res.Body, func() { s.note(func() { s.billed[serial] = true }) }}
	}
	return res, err
}

type billedBody struct {
	io.ReadCloser
	bill func()
}

func (b billedBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	if bytes.Contains(p[:n], []byte("input_tokens")) {
		b.bill()
	}
	return n, err
}

// A watchedStore lets the second writer in around each commit. In a rough storm it fails.
type watchedStore struct {
	memoryStore
	storm *storm
	blind sync.Map // has the conversations whose next reading fails, after a commit that did
}

func (w *watchedStore) Load(ctx context.Context, id string, from int) ([][]byte, error) {
	if _, fails := w.blind.LoadAndDelete(id); fails && from > 0 && !w.storm.isCalm() {
		return nil, errDown
	}
	return w.memoryStore.Load(ctx, id, from)
}

func (w *watchedStore) Append(ctx context.Context, b tenon.Batch) error {
	s := w.storm
	s.interject(10)
	fails := s.rough && !s.isCalm() && s.oneIn(40)
	if fails && s.oneIn(2) {
		return errDown
	}
	var err error
	s.note(func() {
		err = w.memoryStore.Append(ctx, b)
		if err == nil {
			s.noteCommit(b)
		}
	})
	s.interject(10)
	if fails && err == nil {
		if s.oneIn(2) {
			w.blind.Store(b.ID, true)
		}
		return fmt.Errorf("%w, after the commit", errDown)
	}
	return err
}
