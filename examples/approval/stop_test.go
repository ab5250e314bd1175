package main

import (
	"context"
	"strings"
	"testing"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/tenontest"
)

// scriptedService is like newService, with the given replies for its model.
func scriptedService(t *testing.T, script ...tenontest.Turn) *service {
	if testing.Short() {
		t.Skip("it starts processes")
	}
	s := &service{t: t, dir: t.TempDir(), model: tenontest.NewServer(t, script...)}
	s.start()
	return s
}

var refundBicycle = tenontest.Reply(tenontest.Call("refund", bicycle))

func TestAMessageLeavesARefundWaiting(t *testing.T) {
	s := scriptedService(t, refundBicycle, tenontest.Say("Not yet."), tenontest.Say("It is paid."))
	s.do("POST /chat", "Customer: c1", "It came bent.", 200, `"waiting"`)
	s.do("POST /chat", "Customer: c1", "Any news?", 200, `"waiting"`, "Not yet.")
	s.do("POST /approvals/c1/"+s.waiting()["c1"]+"/approve", "Staff: s1", "", 200, `"done"`, "It is paid.")
	s.expectRefunds("64000 cents to c1\n")
}

func TestAStopWithdrawsARefund(t *testing.T) {
	s := scriptedService(t, refundBicycle)
	s.do("POST /chat", "Customer: c1", "It came bent.", 200, `"waiting"`)
	call := s.waiting()["c1"]
	s.do("POST /chat/stop", "Customer: c1", "", 200, `"stopped"`)
	s.do("POST /approvals/c1/"+call+"/approve", "Staff: s1", "", 409)
	s.expectRefunds("")
}

func TestTheSweepLeavesACancelledRunAlone(t *testing.T) {
	asked := make(chan struct{})
	hang := tenontest.Reply(tenontest.Wait(func(ctx context.Context) { close(asked); <-ctx.Done() }))
	s := scriptedService(t, tenontest.Say("Hello."), tenontest.Say("Hello."), hang, tenontest.Say("Swept."), tenontest.Say("Welcome back."))
	s.do("POST /chat", "Customer: c1", "Hi.", 200)
	s.do("POST /chat", "Customer: c2", "Hi.", 200)
	cancelled, other := s.load("c1"), s.load("c2")
	s.check(cancelled.Add(t.Context(), "Write me a poem."))
	<-asked
	s.do("POST /chat/stop", "Customer: c1", "", 200, `"stopped"`)

	// The other customer's answer shows that the new process has made a sweep.
	s.kill()
	s.check(other.Add(t.Context(), "Are you there?"))
	s.start()
	for event, err := range other.Follow(t.Context(), -1) {
		s.check(err)
		if event.Kind == tenon.EventEnd && event.Result.Text != "Swept." {
			t.Errorf("the other customer got %q", event.Result.Text)
		}
	}
	if got := s.do("GET /chat", "Customer: c1", "", 200, `"stopped"`); strings.Contains(got, "Swept") {
		t.Errorf("the cancelled run was answered: %s", got)
	}
	s.do("POST /chat", "Customer: c1", "Never mind.", 200, `"done"`, "Welcome back.")
}
