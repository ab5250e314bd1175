// Package demo has a sample report and a scripted model that reviews it, so that
// plancheck can be shown with no key and no network:
//
//	model := demo.Start(0)
//	defer model.Close()
//	sum, err := svc.Create(ctx, demo.Request())
//	err = svc.Run(ctx, sum.ID, review.RunOptions{Client: model.Client})
//
// Only the model's side is canned. It makes three mistakes on purpose, and the
// checks that catch them are those of any review. It reviews a second round
// too: see [Resubmission].
package demo

import (
	"context"
	_ "embed"
	"net/http"
	"time"

	"github.com/tenon/tenon/internal/plancheck/agents"
	"github.com/tenon/tenon/internal/plancheck/review"
	"github.com/tenon/tenon/tenontest"
)

//go:embed juniper-flats.md
var sample string

const modelName = "scripted"

// Request asks for the review of the sample report, against the built-in digest.
func Request() review.Request {
	return review.Request{Name: "juniper-flats.md", Data: []byte(sample), Model: modelName, Scripted: true}
}

// Start serves the scripted model on a loopback port, until it is closed. It
// waits for pace before each block of a reply. It keeps no state, so it serves any
// number of reviews made from [Request] or [Resubmission], resumed ones too.
func Start(pace time.Duration) *agents.Script {
	pause := tenontest.Wait(func(ctx context.Context) {
		select {
		case <-ctx.Done():
		case <-time.After(pace):
		}
	})
	return agents.Serve(modelName, tenontest.Func(func(r *tenontest.Request) tenontest.Turn {
		replies := scriptFor(r)
		if r.Turn() >= len(replies) {
			return tenontest.Fail(http.StatusBadRequest, "the demo's script has ended")
		}
		var blocks []tenontest.Block
		for _, block := range replies[r.Turn()] {
			blocks = append(blocks, pause, block)
		}
		return tenontest.Reply(blocks...)
	}).Forever())
}
