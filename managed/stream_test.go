package managed_test

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/anthropics/anthropic-sdk-go/v2/option"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/tenontest"
)

// A screen is what a listener has made of a stream.
type screen struct {
	text     string // since the last reply or discard
	discards int
	replies  []string
}

// stream runs c, and checks that the text shown is that of each reply and of nothing else.
// It calls seen, if that is not nil, after each piece of text.
func (s *shop) stream(c *tenon.Conversation, seen func(text string)) (screen, error) {
	s.t.Helper()
	var sc screen
	var failed error
	for e, err := range c.Stream(s.t.Context()) {
		switch e.Kind {
		case tenon.EventText:
			sc.text += e.Text
			if seen != nil {
				seen(sc.text)
			}
		case tenon.EventDiscard:
			sc.text = ""
			sc.discards++
		case tenon.EventReply, tenon.EventEnd:
			if sc.text != e.Text {
				s.t.Errorf("at the %s the listener has %q, want %q", e.Kind, sc.text, e.Text)
			}
			if e.Kind == tenon.EventReply {
				sc.replies = append(sc.replies, e.Text)
			}
			sc.text, failed = "", err
		}
	}
	return sc, failed
}

func (s *shop) asked(text string) *tenon.Conversation {
	s.t.Helper()
	c := s.start()
	check(s.t, c.Add(s.t.Context(), text))
	return c
}

// gate returns a block that holds the model back until a listener has been shown want.
func gate(want string) (tenontest.Block, func(text string)) {
	shown, open := context.WithCancel(context.Background())
	wait := func(model context.Context) {
		select {
		case <-shown.Done():
		case <-model.Done():
		}
	}
	return tenontest.Wait(wait), func(text string) {
		if text == want {
			open()
		}
	}
}

func TestTextArrivesBeforeItsReplyEnds(t *testing.T) {
	wait, seen := gate("Bring a coat, ")
	s := newShop(t, tenontest.Reply(tenontest.Thinking("Hm."), tenontest.Text("Bring a coat, "), wait, tenontest.Text("and a hat.")))
	sc, err := s.stream(s.asked("Hi."), seen)
	if err != nil || sc.discards != 0 || fmt.Sprint(sc.replies) != "[Bring a coat, and a hat.]" {
		t.Errorf("got %+v, %v", sc, err)
	}
}

func TestPreviewOfNoReplyIsDiscarded(t *testing.T) {
	for name, end := range map[string]func(tenontest.Turn) tenontest.Turn{
		"failed":  tenontest.Turn.Drop,
		"refused": func(turn tenontest.Turn) tenontest.Turn { return turn.Stop("refusal") },
	} {
		t.Run(name, func(t *testing.T) {
			wait, seen := gate("Half")
			s := newShop(t, end(tenontest.Reply(tenontest.Text("Half"), wait)), tenontest.Say("Whole."))
			c := s.asked("Hi.")
			sc, err := s.stream(c, seen)
			if err == nil || sc.discards != 1 {
				t.Errorf("got %+v, %v", sc, err)
			}
			check(t, c.Add(t.Context(), "Again."))
			sc, err = s.stream(c, nil)
			if err != nil || sc.discards != 0 || fmt.Sprint(sc.replies) != "[Whole.]" {
				t.Errorf("got %+v, %v", sc, err)
			}
		})
	}
}

func TestDeltasThatStopEarlyAreCompleted(t *testing.T) {
	const answer = "Bring a coat, a hat, two scarves and some warm boots."
	s, deltas := newShop(t, tenontest.Say(answer)), 0
	s.rewrite(`/stream$`, func(line string) string {
		if strings.Contains(line, "content_delta") {
			deltas++
			if deltas > 1 {
				return ""
			}
		}
		return line
	})
	sc, err := s.stream(s.asked("Hi."), nil)
	if err != nil || deltas < 2 || sc.discards != 0 || sc.replies[0] != answer {
		t.Errorf("got %+v, %v after %d deltas", sc, err, deltas)
	}
}

// Streams lose deltas, repeat them and break at any line.
func TestTextAddsUpWhateverTheStreamDoes(t *testing.T) {
	first := tenontest.Reply(tenontest.Text("Let me see <é> what there is. "), tenontest.Text(" \n"), tenontest.Text("One moment."), tenontest.Call("order", `{}`))
	for seed := range uint64(40) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			s, random := newShop(t, first.Usage(1, 0), tenontest.Say("It is ordered, and on its way to you.").Usage(10, 0)), rand.New(rand.NewPCG(seed, 0))
			s.cfg.Limits.Attempts, s.cfg.Limits.Backoff = 1000, time.Microsecond
			edit := func(line string) (string, error) {
				fault := random.IntN(40)
				isPreview := strings.HasPrefix(line, `data: {"type":"event_`)
				switch {
				case fault == 0:
					return "", io.ErrUnexpectedEOF
				case isPreview && fault < 6:
					return "", nil
				case isPreview && fault < 9:
					return line + "\nevent: event_delta\n" + line, nil
				}
				return line, nil
			}
			s.intercept(func(r *http.Request, next option.MiddlewareNext) (*http.Response, error) {
				res, err := next(r)
				if err == nil && strings.HasSuffix(r.URL.Path, "/stream") {
					res.Body = &lineBody{Closer: res.Body, lines: bufio.NewReader(res.Body), edit: edit}
				}
				return res, err
			})
			c := s.asked("Order.")
			sc, err := s.stream(c, nil)
			want := "Let me see <é> what there is. One moment.|It is ordered, and on its way to you."
			if err != nil || strings.Join(sc.replies, "|") != want || c.Result().Total.InputTokens != 11 {
				t.Errorf("got %+v, %v and %+v", sc, err, c.Result().Total)
			}
		})
	}
}

func TestLeavingTheStreamInterruptsTheModel(t *testing.T) {
	wait, _ := gate("")
	s := newShop(t, tenontest.Reply(tenontest.Text("Well"), wait), tenontest.Say("Hello."))
	c := s.asked("Hi.")
	for range c.Stream(t.Context()) {
		break
	}
	s.expect("Hello.", 0, 2)(c.Resume(t.Context()))
	if n := len(s.events(c, "user.interrupt")); n != 1 {
		t.Errorf("the session has %d interrupts", n)
	}
}

func TestPingsUseUpNoAttempt(t *testing.T) {
	s := newShop(t, tenontest.Say("Hello."))
	s.rewrite(`/stream$`, func(string) string { return "event: ping\ndata: {}\n\n" })
	s.cfg.Limits.Silence, s.cfg.Limits.Attempts = 2*time.Second, 1
	s.expect("Hello.", 0, 1)(s.agent().Run(t.Context(), "Hi."))
}

func TestClientsIdleTimeoutYieldsToSilence(t *testing.T) {
	s := newShop(t, tenontest.Reply().Stall())
	s.cfg.Client = s.Client(option.WithStreamIdleTimeout(time.Nanosecond))
	s.cfg.Limits.Silence, s.cfg.Limits.Attempts = 200*time.Millisecond, 2
	_, err := s.agent().Run(t.Context(), "Hi.")
	wantAPIError(t, err, "", true, "Limits.Silence")
}
