package sqlite_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/store"
	"github.com/tenon/tenon/store/sqlite"
	"github.com/tenon/tenon/tenontest"
)

func check[T any](v T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return v
}

// A run stops for an approval, and is found and finished later. The model is scripted.
func Example() {
	ctx := context.Background()
	model := tenontest.Start(tenontest.Reply(tenontest.Call("close_ticket", `{"id":7}`)), tenontest.Say("Ticket 7 is closed."))
	defer model.Close()
	dir := check(os.MkdirTemp("", "runs"))
	defer os.RemoveAll(dir)

	runs := check(sqlite.Open(ctx, filepath.Join(dir, "runs.db")))
	defer runs.Close()
	type ticket struct {
		ID int `json:"id"`
	}
	closeTicket := tenon.Func("close_ticket", "Close a ticket.",
		func(context.Context, ticket) (string, error) { return "closed", nil }, tenon.NeedsApproval())
	agent := check(tenon.New(tenon.Config{Client: model.Client(), Store: runs, Tools: []*tenon.Tool{closeTicket}}))
	_, err := agent.Run(ctx, "Close ticket 7.")
	fmt.Println(err)

	// Days later, in any process:
	page := check(runs.List(ctx, &store.ListOptions{States: []tenon.State{tenon.StateWaiting}}))
	c := check(agent.Load(ctx, page.Conversations[0].ID))
	if err := c.Approve(ctx, c.Result().Pending[0].ID, tenon.Decision{By: "support lead"}); err != nil {
		log.Fatal(err)
	}
	fmt.Println(check(c.Resume(ctx)).Text)
	// Output:
	// tenon: calls are waiting for an approval or an answer
	// Ticket 7 is closed.
}
