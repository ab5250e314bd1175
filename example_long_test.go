package tenon_test

import (
	"context"
	"fmt"
	"log"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/tenontest"
)

func ExampleConversation_Follow() {
	srv := tenontest.Start(tenontest.Reply(tenontest.Call("get_weather", `{"city":"Denver"}`)), tenontest.Say("Bring a coat."))
	defer srv.Close()
	ctx, c := context.Background(), scripted(srv, weather)
	if err := c.Add(ctx, "What should I pack?"); err != nil {
		log.Fatal(err)
	}
	go func() { _, _ = c.Resume(ctx) }() // with a Store, this can be another process

	for event, err := range c.Follow(ctx, 0) {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%s %q\n", event.Kind, event.Text)
	}
	// Output:
	// message "What should I pack?"
	// reply ""
	// call ""
	// result ""
	// reply "Bring a coat."
	// end ""
}

func ExampleConversation_SetLimits() {
	srv := tenontest.Start(tenontest.Reply(tenontest.Call("get_weather", `{"city":"Denver"}`)).Forever())
	defer srv.Close()
	c := scripted(srv, weather)
	if err := c.SetLimits(tenon.Limits{Turns: 2}); err != nil {
		log.Fatal(err)
	}
	res, _ := c.Send(context.Background(), "What should I pack?")
	fmt.Println(res.State, res.Usage.Turns)
	// Output: stopped 2
}

func ExampleConversation_Compact() {
	srv := tenontest.Start(tenontest.Say("Bring a coat."), tenontest.Summary("The user goes to Denver."), tenontest.Say("And gloves."))
	defer srv.Close()
	ctx, c := context.Background(), scripted(srv)
	if _, err := c.Send(ctx, "What should I pack for Denver?"); err != nil {
		log.Fatal(err)
	}
	if err := c.Compact(ctx, "Keep the places and the dates."); err != nil {
		log.Fatal(err)
	}
	res, err := c.Send(ctx, "What else?") // the model gets the summary and this message
	fmt.Println(res.Text, err)
	// Output: And gloves. <nil>
}

func ExampleProgrammatic() {
	srv := tenontest.Start(
		tenontest.Reply(tenontest.ServerCall("code_execution", nil), tenontest.CodeCall("get_weather", `{"city":"Denver"}`)),
		tenontest.Reply(tenontest.CodeCall("get_weather", `{"city":"Oslo"}`)),
		tenontest.Reply(tenontest.ServerResult(), tenontest.Text("It snows in both.")),
	)
	defer srv.Close()
	res, err := scripted(srv, weather.With(tenon.Programmatic())).Send(context.Background(), "Where does it snow?")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(res.Text, len(res.Calls), "calls in", res.Usage.Turns, "turns")
	// Output: It snows in both. 2 calls in 2 turns
}
