package tenon_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tenon/tenon"
	tt "github.com/tenon/tenon/tenontest"
)

var stormSeeds = flag.Int("seeds", 48, "how many conversations TestRandomWriters makes")

// A runner and a second writer act on one conversation at once, at random, with two levels
// of sub-agents. This file has what they do. property_cast_test.go has the model, the
// tools, the hooks and the store, and property_audit_test.go has what must hold.
//
// A seed gives one sequence of choices, but goroutines draw them in any order. So to see a
// failure again, run its seed many times.
func TestRandomWriters(t *testing.T) {
	met := map[string]int{}
	defer func() { t.Log("records by kind, and conversations by depth:", met) }()
	for seed := range *stormSeeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			s := newStorm(t, seed)
			defer s.explain()
			for range 8 {
				s.round()
			}
			s.note(func() { s.calm = true })
			for _, c := range append(s.forked, s.conv) {
				s.settle(c)
			}
			s.audit()
			s.tally(met)
		})
	}
}

// A storm is a conversation, its forks, and all that is around them.
type storm struct {
	world // for its dice and its lock
	t     *testing.T

	// In a fair storm the second writer only gives input, and nothing but the API fails.
	// In a rough one the second writer also adds, rewinds and resumes, contexts end
	// early, and the store fails. Then a reply can be lost with its usage.
	rough bool

	store      *watchedStore // nil if there is none
	sameHandle bool          // the two writers share a Conversation
	releases   []*tenon.Agent

	// The second writer holds writing for each act. The fields below it change only
	// under it, and the conversations only between rounds.
	writing sync.Mutex
	budget  int // of acts in this round
	conv    *tenon.Conversation
	forked  []*tenon.Conversation // that were left for a fork

	facts // under the world's lock
}

func newStorm(t *testing.T, seed int) *storm {
	s := &storm{t: t, rough: seed%2 == 1, sameHandle: seed%3 != 0, facts: newFacts()}
	s.dice = rand.New(rand.NewPCG(uint64(seed), 2))
	s.cancel = func() {}
	if seed%3 != 2 {
		s.store = &watchedStore{storm: s}
	}
	s.releases = s.deploy(tt.NewServer(t, tt.Func(s.reply).Forever()))
	c, err := pick(&s.world, s.releases...).Start(t.Context(), named("top0"))
	for errors.Is(err, errDown) {
		c, err = s.releases[0].Start(t.Context(), named("top0"))
	}
	must(t, err)
	s.conv = c
	return s
}

// named tells the handlers of a conversation, and of its sub-agents, which one is at the top.
func named(id string) *tenon.StartOptions {
	return &tenon.StartOptions{ID: id, Metadata: map[string]string{"top": id}}
}

func (s *storm) oneIn(n int) bool { return s.roll(n) == 0 }

// note runs f under the world's lock.
func (s *storm) note(f func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	f()
}

func (s *storm) isCalm() (calm bool) {
	s.note(func() { calm = s.calm })
	return calm
}

// load returns the conversation as a process of any release would find it.
func (s *storm) load(id string) *tenon.Conversation {
	c, err := pick(&s.world, s.releases...).Load(s.t.Context(), id)
	if err != nil {
		panic(err) // this may be any goroutine
	}
	return c
}

// round has both writers act at once, and then restarts or forks the conversation, or not.
func (s *storm) round() {
	ctx, cancel := context.WithTimeout(s.t.Context(), time.Minute)
	defer cancel()
	s.note(func() { s.cancel = cancel })
	s.writing.Lock()
	s.budget = 6
	s.writing.Unlock()

	var second sync.WaitGroup
	second.Go(func() {
		for range s.roll(3) {
			time.Sleep(time.Duration(s.roll(2000)) * time.Microsecond)
			s.write(s.rough)
		}
	})
	for _, call := range s.conv.Result().Pending {
		if !s.oneIn(4) {
			s.decide(s.conv, call)
		}
	}
	s.drive(ctx, s.conv)
	second.Wait()

	s.writing.Lock()
	defer s.writing.Unlock()
	s.budget = 0
	if !s.rough { // or else a handler that was abandoned may still be writing
		s.checkReplay(s.conv)
	}
	switch {
	case s.oneIn(12):
		s.fork()
	case s.store != nil && s.oneIn(3):
		s.conv = s.load(s.conv.ID())
	}
}

func (s *storm) fork() {
	id := fmt.Sprint("top", len(s.forked)+1)
	fork, err := s.conv.Fork(s.t.Context(), 1+s.roll(len(s.conv.History())), named(id))
	s.allow("Fork", err)
	if err == nil {
		s.forked, s.conv = append(s.forked, s.conv), fork
	}
}

// interject lets the second writer act at a chosen moment, while the caller waits.
func (s *storm) interject(oneIn int) {
	if s.oneIn(oneIn) {
		s.write(s.rough && !s.sameHandle) // on one handle, all but input would wait for the caller
	}
	if s.rough {
		s.maybeCancel(10 * oneIn)
	}
}

// write is one act of the second writer, unless it is in the middle of one.
func (s *storm) write(mayDrive bool) {
	if !s.writing.TryLock() {
		return
	}
	defer s.writing.Unlock()
	if s.budget == 0 {
		return
	}
	s.budget--
	c := s.conv
	if !s.sameHandle {
		c = s.load(c.ID())
	}
	pending := c.Result().Pending
	switch choice := s.roll(10); {
	case choice == 0:
		s.stop(c)
	case choice <= 2 && mayDrive:
		ctx, cancel := context.WithTimeout(s.t.Context(), time.Minute)
		defer cancel()
		s.drive(ctx, c)
	case choice <= 7 && len(pending) > 0:
		s.decide(c, pick(&s.world, pending...))
	case choice%2 == 0:
		s.say(c, func(text string) error {
			_, err := c.Post(s.t.Context(), text)
			return err
		})
	}
}

// drive does one thing that needs the conversation to itself.
func (s *storm) drive(ctx context.Context, c *tenon.Conversation) {
	var err error
	switch s.roll(14) {
	case 0:
		done := s.stir(c.ID())
		s.allow("Rewind", c.Rewind(ctx), tenon.ErrConflict, "nothing to rewind")
		done()
		return
	case 1:
		s.allow("Compact", c.Compact(ctx, ""), tenon.ErrConflict, "compact")
		return
	case 2:
		s.allow("Upgrade", c.Upgrade(ctx), "one of its own is running")
		return
	case 3, 4, 5, 6, 7:
		s.say(c, func(text string) error { return c.Add(ctx, text) })
	}
	switch s.roll(6) {
	case 0:
		_, err = c.Step(ctx)
	case 1, 2:
		for _, err = range c.Stream(ctx) {
			if s.rough && s.oneIn(30) {
				break
			}
		}
	default:
		_, err = c.Resume(ctx)
	}
	s.allow("a run", err)
}

// say sends a message, which a hook may deny or hold.
func (s *storm) say(c *tenon.Conversation, send func(text string) error) {
	defer s.stir(c.ID())()
	mark, tone := s.newMark(), s.tone()
	s.note(func() { s.barred[mark] = tone != "" })
	err := send(mark + tone)
	s.allow("a message", err)
	if err == nil && tone == "" {
		s.note(func() { s.owed[mark] = debt{top: c.ID()} })
	}
}

func (s *storm) stop(c *tenon.Conversation) {
	var before quiet
	s.note(func() { before = s.quiet[c.ID()] })
	err := c.Stop(s.t.Context(), tenon.Decision{})
	s.allow("Stop", err)
	s.note(func() {
		if err == nil && before.stirring == 0 && s.quiet[c.ID()] == before {
			before.cancelled = true
			s.quiet[c.ID()] = before
		}
	})
}

// stir notes the start of something that may rightly set a cancelled conversation going
// again, and returns the function that notes its end.
func (s *storm) stir(top string) (done func()) {
	count := func(n int) {
		s.note(func() { s.quiet[top] = quiet{stirs: s.quiet[top].stirs + 1, stirring: s.quiet[top].stirring + n} })
	}
	count(1)
	return func() { count(-1) }
}

// decide gives a pending call some input. The other writer may have come first.
func (s *storm) decide(c *tenon.Conversation, call tenon.Call) {
	ctx, calm := s.t.Context(), s.isCalm()
	id := call.ID[strings.LastIndex(call.ID, "/")+1:]
	mark := s.newMark()
	var err error
	switch choice := s.roll(6); {
	case call.NeedsApproval && choice == 0:
		err = c.Deny(ctx, call.ID, tenon.Decision{})
	case call.NeedsApproval && choice == 1 && call.Name == "pay":
		err = c.ApproveEdited(ctx, call.ID, fmt.Appendf(nil, `{"task":%q}`, mark), tenon.Decision{})
		s.noteApproval(callKey{c.ID(), id}, mark, err)
	case call.NeedsApproval && call.ID == id && call.Name == "message":
		err = s.approveMessage(c, call)
	case call.NeedsApproval:
		err = c.Approve(ctx, call.ID, tenon.Decision{})
		s.noteApproval(callKey{c.ID(), id}, marks.FindString(string(call.Input)), err)
	case call.Suspended && choice <= 1:
		err = c.WakeCall(ctx, call.ID)
	case choice == 2 && !calm:
		err = c.Progress(ctx, call.ID, "Halfway.")
	default:
		err = c.Answer(ctx, call.ID, mark, nil)
		if err == nil {
			s.note(func() { s.owed[mark] = debt{top: c.ID(), call: id, nested: id != call.ID} })
		}
	}
	s.allow("a decision", err, tenon.ErrConflict, "is not waiting for an answer")
}

func (s *storm) approveMessage(c *tenon.Conversation, hold tenon.Call) error {
	defer s.stir(c.ID())()
	mark := marks.FindString(string(hold.Input))
	err := c.Approve(s.t.Context(), hold.ID, tenon.Decision{})
	s.note(func() {
		if err == nil || errors.Is(err, errDown) {
			s.barred[mark] = false
		}
		if err == nil {
			s.owed[mark] = debt{top: c.ID()}
		}
	})
	return err
}

// allow fails the test for an error that this storm cannot explain. Each of more is
// another error to allow, or words in one.
func (s *storm) allow(what string, err error, more ...any) {
	more = append(more, tenon.ErrPending, tenon.ErrCanceled, tenon.ErrDenied, errHookDown, "scripted failure", "request failed", "Overloaded")
	if s.rough {
		more = append(more, tenon.ErrConflict, tenon.ErrBusy, context.Canceled, errDown)
	}
	explains := func(cause any) bool {
		target, isError := cause.(error)
		return isError && errors.Is(err, target) || !isError && strings.Contains(err.Error(), cause.(string))
	}
	_, limited := errors.AsType[*tenon.LimitError](err)
	_, unusable := errors.AsType[*tenon.ReplyError](err)
	_, busy := errors.AsType[*tenon.BusyError](err) // a release lacks the sub-agent that has started
	isOrdinary := err == nil || limited || unusable || busy
	if !isOrdinary && !slices.ContainsFunc(more, explains) {
		s.t.Errorf("%s in a storm: %v", what, err)
	}
}

// settle checks that a conversation comes to rest with nothing but the input that it asks
// for, and that it then answers a message.
func (s *storm) settle(c *tenon.Conversation) {
	ctx, cancel := context.WithTimeout(s.t.Context(), time.Minute)
	defer cancel()
	s.stir(c.ID())
	posted := false
	for range 100 {
		res, err := c.Resume(ctx)
		busy, isBusy := errors.AsType[*tenon.BusyError](err)
		switch {
		case isBusy: // its result went with a process
			must(s.t, c.Answer(ctx, busy.Call.ID, "It was done.", nil))
		case errors.Is(err, tenon.ErrPending) && len(res.Pending) == 0:
			s.t.Fatal("the conversation waits, and nothing is pending")
		case len(res.Pending) > 0:
			s.decide(c, res.Pending[0])
		case res.State == tenon.StateRunning && !errors.Is(err, tenon.ErrConflict):
			s.t.Fatalf("the conversation cannot go on: %v", err)
		case posted && err == nil:
			equal(s.t, res.Text, "Calm.")
			s.checkReplay(c)
			return
		default:
			_, err = c.Post(ctx, "Is it over?")
			must(s.t, err)
			posted = true
		}
	}
	s.t.Fatal("the conversation does not come to rest")
}
