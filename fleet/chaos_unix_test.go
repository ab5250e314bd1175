//go:build unix

package fleet_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/fleet"
	"github.com/tenon/tenon/tenontest"
)

func TestKilledAndStalledWorkers(t *testing.T) {
	if testing.Short() {
		t.Skip("taking over from a worker takes seconds")
	}
	t.Parallel()
	const conversations, payments, slots = 200, 3, 20
	caught, signalled := make(chan struct{}), make(chan struct{})
	// No reply comes until two workers are asking, or the first could finish alone.
	var asked atomic.Int32
	both := make(chan struct{})
	s, model := newSite(t), tenontest.NewServer(t, tenontest.Func(func(r *tenontest.Request) tenontest.Turn {
		if asked.Add(1) == slots+1 {
			close(both)
		}
		select {
		case <-both:
		case <-t.Context().Done():
		}
		select {
		case <-caught:
			<-signalled
		case <-time.After(50 * time.Millisecond):
		}
		if r.Turn() == payments {
			return tenontest.Say("Done.")
		}
		return tenontest.Reply(tenontest.Call("echo", `{"n":0}`), tenontest.Call("pay", numbered{r.Turn()}))
	}).Forever())
	o := orders{Site: s, Model: model.URL, Ledger: filepath.Join(t.TempDir(), "ledger"), Concurrency: slots}
	f := s.fleet(o.config())
	var all []*fleet.Conversation
	for i := range conversations {
		all = append(all, s.submit(f, "c"+strconv.Itoa(i)))
	}

	killed, stalled := o.spawn(), o.spawn()
	for !slices.ContainsFunc(o.ledger(), paidBy(killed)) || !slices.ContainsFunc(o.ledger(), paidBy(stalled)) {
		time.Sleep(5 * time.Millisecond)
	}
	// The signals come during ten requests, and just after a payment.
	for range 10 {
		caught <- struct{}{}
	}
	for n := len(o.ledger()); len(o.ledger()) == n; {
		time.Sleep(time.Millisecond)
	}
	check(t, killed.Kill())
	check(t, stalled.Signal(syscall.SIGSTOP))
	close(signalled)
	survivor := o.spawn()
	// The stalled worker wakes once its conversations are another's.
	for !tookOver(o.ledger(), stalled, survivor) && !finished(t, all) {
		time.Sleep(50 * time.Millisecond)
	}
	check(t, stalled.Signal(syscall.SIGCONT))

	results := map[string]*tenon.Result{}
	for _, c := range all {
		res, err := c.Wait(t.Context())
		for errors.Is(err, tenon.ErrPending) { // after an unknown outcome
			check(t, c.Approve(t.Context(), res.Pending[0].ID, tenon.Decision{}))
			res, err = c.Wait(t.Context())
		}
		if results[c.ID()] = res; err != nil || res.Text != "Done." || len(res.Calls) != 2*payments {
			t.Fatalf("%s: %q after %d calls, %v", c.ID(), res.Text, len(res.Calls), err)
		}
	}
	for _, p := range []*os.Process{stalled, survivor} {
		check(t, p.Signal(syscall.SIGTERM))
		if state, err := p.Wait(); err != nil || !state.Success() {
			t.Errorf("a worker ended its drain with %v, %v", state, err)
		}
	}

	paid, unknown := map[string]int{}, 0
	for _, e := range o.ledger() {
		paid[e.conversation+e.input]++
	}
	for id, res := range results {
		for _, call := range res.Calls {
			times := paid[id+string(call.Input)]
			if call.Result.Unknown {
				unknown++
			}
			if call.Name == "pay" && (times > 1 || !call.Result.Unknown && (times == 1) == call.Result.IsError) {
				t.Errorf("%s paid %s %d times, and the model was told %q", id, call.Input, times, call.Result.Text())
			}
		}
	}
	// No fork: all that the model was ever sent is the start of its conversation's one history.
	for _, r := range model.Requests() {
		id, i := gjson.GetBytes(r.Body, "messages.0.content.0.text").Str, 0
		for _, result := range gjson.GetBytes(r.Body, `messages.#.content|@flatten|#(type=="tool_result")#`).Array() {
			call := results[id].Calls[i]
			if i++; result.Get("tool_use_id").Str != call.ID || result.Get("is_error").Bool() != call.Result.IsError {
				t.Errorf("%s forked: the model was sent %s in place of %s", id, result.Raw, call.ID)
			}
		}
		if i != 2*r.Turn() {
			t.Fatalf("found %d results in turn %d", i, r.Turn())
		}
	}
	repeated := len(model.Requests()) - conversations*(payments+1)
	t.Logf("%d payments, %d unknown outcomes, %d requests repeated", len(paid), unknown, repeated)
	if unknown+repeated == 0 {
		t.Error("the signals interrupted nothing")
	}
}

type entry struct {
	conversation, input string
	pid                 int
}

func (o orders) ledger() (entries []entry) {
	data, _ := os.ReadFile(o.Ledger) // there is none before the first payment
	for line := range strings.Lines(string(data)) {
		var e entry
		var n int
		if _, err := fmt.Sscan(line, &e.conversation, &n, &e.pid); err == nil {
			e.input = fmt.Sprintf(`{"n":%d}`, n)
			entries = append(entries, e)
		}
	}
	return entries
}

func paidBy(p *os.Process) func(entry) bool { return func(e entry) bool { return e.pid == p.Pid } }

func tookOver(ledger []entry, from, to *os.Process) bool {
	began := map[string]bool{}
	for _, e := range ledger {
		if e.pid == to.Pid && began[e.conversation] {
			return true
		}
		began[e.conversation] = began[e.conversation] || e.pid == from.Pid
	}
	return false
}

// finished reports whether no conversation has a step that a worker could take.
func finished(t *testing.T, all []*fleet.Conversation) bool {
	return !slices.ContainsFunc(all, func(c *fleet.Conversation) bool {
		res, err := c.Result(t.Context())
		check(t, err)
		return res.State == tenon.StateRunning
	})
}
