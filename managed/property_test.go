package managed_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/tenontest"
)

// A storm gives one conversation random replies and random input, also during the replies.
type storm struct {
	*shop
	c *tenon.Conversation

	mu     sync.Mutex
	random *rand.Rand
	calm   bool           // the model only answers
	texts  []string       // that the model must get, each once
	runs   map[string]int // of the side effect, by its call
}

func (s *storm) roll(n int) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.random.IntN(n)
}

// newText returns a text that the model must get.
func (s *storm) newText() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	text := fmt.Sprintf("text-%d.", len(s.texts))
	s.texts = append(s.texts, text)
	return text
}

func (s *storm) pay(ctx context.Context, _ struct{}) (string, error) {
	s.mu.Lock()
	s.runs[tenon.ScopeFrom(ctx).Call.ID]++
	s.mu.Unlock()
	return s.newText(), nil
}

func (s *storm) reply(*tenontest.Request) tenontest.Turn {
	s.mu.Lock()
	calm := s.calm
	s.mu.Unlock()
	if calm {
		return tenontest.Say("Done.")
	}
	blocks := []tenontest.Block{tenontest.Text("Well.")}
	switch s.roll(8) {
	case 0:
		return tenontest.Fail(529, "Overloaded")
	case 1:
		blocks = append(blocks, tenontest.Wait(func(context.Context) { s.cancel(s.c) }))
	case 2:
		blocks = append(blocks, tenontest.Wait(func(context.Context) { s.post(s.c, s.newText()) }))
	}
	for range s.roll(3) {
		blocks = append(blocks, tenontest.Call([]string{"pay", "ask", "render", "job"}[s.roll(4)], `{}`))
	}
	return tenontest.Reply(blocks...)
}

// settle approves or answers a call that waits.
func (s *storm) settle(call tenon.Call) {
	if call.NeedsApproval {
		check(s.t, s.c.Approve(s.t.Context(), call.ID, tenon.Decision{}))
		return
	}
	check(s.t, s.c.Answer(s.t.Context(), call.ID, s.newText(), nil))
}

func (s *storm) step() {
	pending := s.c.Result().Pending
	switch move := s.roll(6); {
	case move == 0:
		s.cancel(s.c)
	case move == 1:
		check(s.t, s.c.Add(s.t.Context(), s.newText()))
	case move == 2 || len(pending) == 0:
		s.post(s.c, s.newText())
	default:
		s.settle(pending[s.roll(len(pending))])
	}
	if s.roll(4) == 0 {
		return // more input comes first
	}
	_, err := s.c.Resume(s.t.Context())
	failed, _ := errors.AsType[*tenon.APIError](err)
	isScripted := failed != nil && failed.Type == "retries_exhausted"
	if !isScripted && !errors.Is(err, tenon.ErrPending) && !errors.Is(err, tenon.ErrCanceled) {
		check(s.t, err)
	}
}

func TestSessionGetsEveryMessageAndResultOnce(t *testing.T) {
	for seed := range uint64(8) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			s := &storm{shop: newShop(t), random: rand.New(rand.NewPCG(seed, 0)), runs: map[string]int{}}
			s.Add(tenontest.Func(s.reply).Forever())
			job := tenon.Func("job", "Starts a job.", func(context.Context, struct{}) (string, error) { return "", tenon.Suspend("") }, tenon.Background())
			s.cfg.Tools = []*tenon.Tool{tenon.Func("pay", "Pays.", s.pay), tenon.Func("ask", "Pays if allowed.", s.pay, tenon.NeedsApproval()), render(), job}
			s.c = s.start()
			for range 12 {
				s.step()
			}

			s.mu.Lock()
			s.calm = true
			s.mu.Unlock()
			s.post(s.c, s.newText())
			res, err := s.c.Resume(t.Context())
			for errors.Is(err, tenon.ErrPending) {
				s.settle(res.Pending[0])
				res, err = s.c.Resume(t.Context())
			}
			check(t, err)
			body := string(s.lastRequest().Body)
			for _, text := range s.texts {
				if n := strings.Count(body, text); n != 1 {
					t.Fatalf("the model got %q %d times in %s", text, n, body)
				}
			}
			for call, n := range s.runs {
				if n > 1 {
					t.Errorf("call %s ran %d times", call, n)
				}
			}
		})
	}
}
