package scenario

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/tenontest"
)

// A story is a scenario with several acts.
type story struct {
	name string
	play func(*stage)
}

// RunStories plays every story on a site of its own. One that the loop refuses must end
// with the declared error, from a method that made no request and had no side effect.
func RunStories(t *testing.T, loop Loop) {
	stories := slices.Concat(deploymentStories, delegationStories, inputStories, hookStories())
	for key, reason := range loop.Refuses {
		if reason == "" || !slices.ContainsFunc(stories, func(s story) bool { return s.isNamed(key) }) {
			t.Errorf("the refusal of %q names no story, or has no reason", key)
		}
	}
	for _, story := range stories {
		t.Run(story.name, func(t *testing.T) {
			t.Parallel()
			s := &stage{t: t, ctx: t.Context(), site: loop.NewSite(t), reached: make(chan struct{}), opened: make(chan struct{})}
			for key, reason := range loop.Refuses {
				if story.isNamed(key) {
					s.refusal = reason
				}
			}
			s.play(story)
		})
	}
}

func (s story) isNamed(key string) bool { return s.name == key || strings.HasPrefix(s.name, key+"/") }

// storyID is the id of the conversation that a story begins with.
const storyID = "story"

// A stage is what one story is played on.
type stage struct {
	t     *testing.T
	ctx   context.Context
	site  Deploy
	agent Agent // the last that was deployed
	ledger

	models  []*tenontest.Server
	refusal string // that the loop has declared for this story
	done    int    // the requests and payments when the last step had ended

	// One request or call can be held, so that the story acts in the middle of a run.
	reach           sync.Once
	reached, opened chan struct{}
	runs            sync.WaitGroup
}

// refused is the panic that ends a story at its declared refusal.
type refused struct{}

func (s *stage) play(story story) {
	ctx, cancel := context.WithCancel(s.ctx)
	s.ctx = ctx
	defer s.runs.Wait()
	defer cancel()
	defer func() {
		if p := recover(); p != nil && p != (refused{}) {
			panic(p)
		}
	}()
	story.play(s)
	if s.refusal != "" {
		s.t.Errorf("the story passes, though the loop is declared to refuse it with %q", s.refusal)
	}
}

func (s *stage) work() int {
	n := len(s.payments())
	for _, model := range s.models {
		n += len(model.Requests())
	}
	return n
}

// expect checks the error of a step. If that is the declared refusal, the story ends.
func (s *stage) expect(err, want error) {
	s.t.Helper()
	before := s.done
	s.done = s.work()
	if err != nil && s.refusal != "" && strings.Contains(err.Error(), s.refusal) {
		if s.done > before {
			s.t.Errorf("the refusal came only after %d requests and payments: %v", s.done-before, err)
		}
		panic(refused{})
	}
	if !errors.Is(err, want) {
		s.t.Fatalf("got the error %v, want %v", err, want)
	}
}

func (s *stage) must(err error) {
	s.t.Helper()
	s.expect(err, nil)
}

// equal compares values as they print.
func (s *stage) equal(what string, got, want any) {
	s.t.Helper()
	if fmt.Sprint(got) != fmt.Sprint(want) {
		s.t.Fatalf("%s: got %v, want %v", what, got, want)
	}
}

func (s *stage) contains(text string, parts ...string) {
	s.t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			s.t.Fatalf("%q lacks %q", text, part)
		}
	}
}

func (s *stage) expectPaid(want ...int64) {
	s.t.Helper()
	s.equal("the payments", s.payments(), want)
}

// model returns the configuration of an agent with a scripted model.
func (s *stage) model(script func(*tenontest.Request) tenontest.Turn, tools ...*tenon.Tool) tenon.Config {
	srv := tenontest.NewServer(s.t, tenontest.Func(script).Forever())
	s.models = append(s.models, srv)
	return tenon.Config{Client: srv.Client(), Tools: tools}
}

// replyCost is the tokens of each reply of [opensWith].
const replyCost = 110

// opensWith returns a script that gives one reply, and from then on repeats what it is told.
func opensWith(blocks ...tenontest.Block) func(*tenontest.Request) tenontest.Turn {
	return func(r *tenontest.Request) tenontest.Turn {
		if r.Turn() == 0 {
			return tenontest.Reply(blocks...).Usage(100, 10)
		}
		return repeat(r).Usage(100, 10)
	}
}

// repeat is a script that answers with the results and the text that it was last sent.
func repeat(r *tenontest.Request) tenontest.Turn {
	return tenontest.Say(strings.TrimSpace(report(r.Results()) + "\n" + r.Text()))
}

func (s *stage) deploy(cfg tenon.Config) {
	s.t.Helper()
	var err error
	s.agent, err = s.site(cfg)
	s.must(err)
}

// start deploys a program, and begins the story's conversation.
func (s *stage) start(cfg tenon.Config) Handle {
	s.t.Helper()
	s.deploy(cfg)
	c, err := s.agent.Start(s.ctx, storyID)
	s.must(err)
	return c
}

// elsewhere returns a new handle on the story's conversation, as another process has.
func (s *stage) elsewhere() Handle {
	s.t.Helper()
	c, err := s.agent.Load(s.ctx, storyID)
	s.must(err)
	return c
}

// send and resume expect the run to end with the given error, or with none.
func (s *stage) send(c Handle, text string, want error) *tenon.Result {
	s.t.Helper()
	res, err := c.Send(s.ctx, text)
	s.expect(err, want)
	return res
}

func (s *stage) resume(c Handle, want error) *tenon.Result {
	s.t.Helper()
	res, err := c.Resume(s.ctx)
	s.expect(err, want)
	return res
}

// post posts from elsewhere, and checks whether the conversation was at rest.
func (s *stage) post(text string, wantIdle bool) {
	s.t.Helper()
	idle, err := s.elsewhere().Post(s.ctx, text)
	s.must(err)
	s.equal("at rest before the post", idle, wantIdle)
}

// pending returns the only call that waits, which must have the given name.
func (s *stage) pending(res *tenon.Result, name string) tenon.Call {
	s.t.Helper()
	if len(res.Pending) != 1 || res.Pending[0].Name != name {
		s.t.Fatalf("the pending calls are %+v, want one to %s", res.Pending, name)
	}
	return res.Pending[0]
}

// hold keeps a request or a call in flight until the story opens the way, or ctx ends.
func (s *stage) hold(ctx context.Context) {
	s.reach.Do(func() { close(s.reached) })
	select {
	case <-s.opened:
	case <-ctx.Done():
	case <-s.ctx.Done():
	}
}

func (s *stage) open() { close(s.opened) }

// heldPayTool is a side effect that is held. It pays only if its context has lasted.
func (s *stage) heldPayTool() *tenon.Tool {
	return tenon.Func("pay_slowly", "Makes a payment.", func(ctx context.Context, p payment) (string, error) {
		s.hold(ctx)
		if err := ctx.Err(); err != nil {
			return "", err
		}
		return s.pay(ctx, p)
	})
}

// sendUntilHeld returns once the run is held. Its function waits for the end of the run.
func (s *stage) sendUntilHeld(c Handle) (finish func(want error) *tenon.Result) {
	s.t.Helper()
	var res *tenon.Result
	var err error
	ended := make(chan struct{})
	s.runs.Go(func() {
		defer close(ended)
		res, err = c.Send(s.ctx, "Go.")
	})
	select {
	case <-s.reached:
		s.must(nil)
	case <-ended:
		s.must(err)
		s.t.Fatal("the run has ended before it was held")
	}
	return func(want error) *tenon.Result {
		s.t.Helper()
		<-ended
		s.expect(err, want)
		return res
	}
}

// recordsOf returns the records of one kind in the history of a result's conversation.
func recordsOf(res *tenon.Result, kind tenon.Kind) []tenon.Record {
	return slices.DeleteFunc(res.Conversation.History(), func(r tenon.Record) bool { return r.Kind != kind })
}

// peek returns where the story's conversation stands, and does not wait.
func (s *stage) peek() *tenon.Result {
	s.t.Helper()
	res, err := s.elsewhere().Peek(s.ctx)
	s.must(err)
	return res
}
