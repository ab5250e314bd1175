package tenontest_test

import (
	"context"
	"testing"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/tidwall/gjson"

	tt "github.com/tenon/tenon/tenontest"
)

// sessionTurn sends a message to a new session, and returns what its stream
// carries until it idles. If an event of type interruptAt comes, it interrupts.
func sessionTurn(t *testing.T, srv *tt.Server, content, interruptAt string, deltas ...anthropic.BetaManagedAgentsDeltaType) gjson.Result {
	t.Helper()
	beta := &srv.Client().Beta
	session := startSession(t, beta)
	stream := beta.Sessions.Events.StreamEvents(t.Context(), session, anthropic.BetaSessionEventStreamParams{EventDeltas: deltas})
	defer stream.Close()
	send := func(event string) {
		if err := sendEvent(t.Context(), beta, session, event); err != nil {
			t.Fatal(err)
		}
	}
	send(`{"type":"user.message","content":` + content + `}`)
	var all []string
	for stream.Next() {
		all = append(all, stream.Current().RawJSON())
		switch stream.Current().Type {
		case interruptAt:
			send(`{"type":"user.interrupt"}`)
		case "session.status_idle":
			return gjson.Parse(list(all...))
		}
	}
	t.Fatalf("the stream ended with %v after %s", stream.Err(), all)
	return gjson.Result{}
}

func TestSessionPreviews(t *testing.T) {
	const answer = "Bring a coat, and a hat."
	srv := tt.NewServer(t, tt.Reply(tt.Thinking("Hm."), tt.Text(answer)).Times(2))
	hello := list(text("Hello"))
	expect(t, sessionTurn(t, srv, hello, ""), `#(type%"event_*")#`, "[]")

	got := sessionTurn(t, srv, hello, "", "agent.message")
	id := got.Get(`#(type=="agent.message").id`).Raw
	expect(t, got, `#(type=="event_start")#.event`, `[{"type":"agent.message","id":`+id+`}]`)
	said := ""
	for _, piece := range got.Get(`#(event_id==` + id + `)#.delta.content.text`).Array() {
		said += piece.Str
	}
	if said != answer {
		t.Errorf("the deltas say %q", said)
	}
}

func TestInterruptClosesAPreview(t *testing.T) {
	srv := tt.NewServer(t, tt.Reply(tt.Text("A"), tt.Wait(func(ctx context.Context) { <-ctx.Done() })))
	got := sessionTurn(t, srv, list(text("Hello")), "event_delta", "agent.message")
	expect(t, got, "#.type", `["session.status_running","user.message","span.model_request_start","event_start","event_delta",
		"span.model_request_end","user.interrupt","session.status_idle"]`)
}

func TestSessionGoesOnWithoutAnAttachment(t *testing.T) {
	const fields = `#(type=="session.error")#.error.[type,event_id,content_index,retry_status.type]`
	srv := tt.NewServer(t, tt.Fail(400, "No.").ErrorCode("media_rejected", "messages.0.content.1"), tt.Say("I see nothing."))
	got := sessionTurn(t, srv, list(text("Look."), picture(1, 1)), "")
	expect(t, got, fields, `[["media_rejected_error",`+got.Get(`#(type=="user.message").id`).Raw+`,1,"retrying"]]`)
	expect(t, got, `#(type=="session.status_idle").stop_reason.type`, `"end_turn"`)
	expect(t, gjson.ParseBytes(srv.Requests()[1].Body), "messages.0.content.#.type", `["text","text"]`)

	// The server's own rules drop an image in the same way.
	got = sessionTurn(t, lenient(t, tt.Say("I see nothing.")), list(picture(8001, 1)), "")
	expect(t, got, `#(type=="session.error")#.error.[type,content_index]`, `[["image_dimensions_too_large_error",0]]`)
}
