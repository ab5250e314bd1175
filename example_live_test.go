package tenon_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"strings"

	"github.com/anthropics/anthropic-sdk-go/v2"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/tenontest"
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func ExampleAgent_AsTool() {
	srv := tenontest.Start(
		tenontest.Reply(tenontest.Call("billing", `{"task":"Refund the stay in Denver."}`)),
		tenontest.Reply(tenontest.Call("refund", `{"city":"Denver"}`)),
		tenontest.Say("Refunded."),
		tenontest.Say("Your money is on its way."),
	)
	defer srv.Close()
	ctx := context.Background()
	refund := tenon.Func("refund", "Refunds a stay.", func(context.Context, City) (string, error) { return "ok", nil }, tenon.NeedsApproval())
	billing, err := tenon.New(tenon.Config{Client: srv.Client(), Tools: []*tenon.Tool{refund}})
	check(err)
	c := scripted(srv, billing.AsTool("billing", "Handles refunds and invoices."))

	res, _ := c.Send(ctx, "I want my money back.")
	fmt.Println("waiting for", res.Pending[0].Name)
	check(c.Approve(ctx, res.Pending[0].ID, tenon.Decision{By: "supervisor"}))
	res, err = c.Resume(ctx)
	check(err)
	fmt.Println(res.Text, "Billing took", res.Calls[0].Usage.Turns, "of", res.Usage.Turns, "turns.")
	// Output:
	// waiting for refund
	// Your money is on its way. Billing took 2 of 4 turns.
}

func ExampleSuspend() {
	srv := tenontest.Start(tenontest.Reply(tenontest.Call("render", nil)), tenontest.Say("Not yet."), tenontest.Say("Your film is ready."))
	defer srv.Close()
	ctx := context.Background()
	var callID string // a real handler would give this and the conversation's id to the renderer
	c := scripted(srv, tenon.Func("render", "Renders the film.", func(ctx context.Context, _ struct{}) (string, error) {
		callID = tenon.ScopeFrom(ctx).Call.ID
		return "", tenon.Suspend("in the queue")
	}))
	_, _ = c.Send(ctx, "Render it.")

	_, err := c.Post(ctx, "Any news?")
	check(err)
	res, err := c.Resume(ctx)
	fmt.Println(res.Text, errors.Is(err, tenon.ErrPending))

	check(c.Answer(ctx, callID, "film.mp4", nil)) // an hour later, in any process
	res, err = c.Resume(ctx)
	fmt.Println(res.Text, err)
	// Output:
	// Not yet. true
	// Your film is ready. <nil>
}

func ExampleConversation_Stop() {
	srv := tenontest.Start(tenontest.Reply(tenontest.Call("get_weather", `{"city":"Denver"}`)))
	defer srv.Close()
	ctx, c := context.Background(), scripted(srv, weather.With(tenon.NeedsApproval()))
	_, _ = c.Send(ctx, "What should I pack?")
	check(c.Stop(ctx, tenon.Decision{By: "the user"}))
	res, err := c.Resume(ctx)
	fmt.Println(res.State, len(res.Pending), err)
	// Output: stopped 0 tenon: the run was cancelled
}

func ExampleConversation_Upgrade() {
	srv := tenontest.Start(tenontest.Say("Hello.").Forever())
	defer srv.Close()
	ctx, runs := context.Background(), new(memoryStore) // any Store
	old, err := tenon.New(tenon.Config{Client: srv.Client(), Store: runs, Name: "desk", Model: "claude-sonnet-5"})
	check(err)
	res, err := old.Run(ctx, "Hello.")
	check(err)

	deployed, err := tenon.New(tenon.Config{Client: srv.Client(), Store: runs, Name: "desk", Model: "claude-sonnet-5-6"})
	check(err)
	c, err := deployed.Load(ctx, res.Conversation.ID())
	check(err)
	check(c.Upgrade(ctx)) // or set Config.AutoUpgrade
	_, err = c.Send(ctx, "Hello again.")
	check(err)
	fmt.Println(srv.Requests()[0].Model, srv.Requests()[1].Model)
	// Output: claude-sonnet-5 claude-sonnet-5-6
}

func ExampleAgent_Import() {
	srv := tenontest.Start(tenontest.Say("To Denver."))
	defer srv.Close()
	ctx := context.Background()
	agent, err := tenon.New(tenon.Config{Client: srv.Client()})
	check(err)
	c, err := agent.Import(ctx, []anthropic.MessageParam{
		anthropic.NewUserMessage(anthropic.NewTextBlock("I am going to Denver.")),
		anthropic.NewAssistantMessage(anthropic.NewTextBlock("Bring a coat.")),
	}, nil)
	check(err)
	res, err := c.Send(ctx, "Where am I going?")
	fmt.Println(res.Text, err)
	// Output: To Denver. <nil>
}

func ExampleHooks() {
	srv := tenontest.Start(tenontest.Say("The key is hunter2."))
	defer srv.Close()
	agent, err := tenon.New(tenon.Config{Client: srv.Client(), Hooks: tenon.Hooks{
		AfterReply: func(_ context.Context, reply *tenon.HookReply) error {
			reply.Text = strings.ReplaceAll(reply.Text, "hunter2", "[removed]")
			return nil
		},
	}})
	check(err)
	res, err := agent.Run(context.Background(), "What is the key?")
	fmt.Println(res.Text, err)
	// Output: The key is [removed]. <nil>
}
