package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	tt "github.com/tenon/tenon/tenontest"
)

// scriptedModel is not a model. It looks for a few words, and pauses after each of its own.
func scriptedModel(pause time.Duration) *tt.Server {
	s := script{pause}
	return tt.Start(tt.Func(func(r *tt.Request) tt.Turn {
		if bytes.Contains(r.Body, []byte("You are a shop's refund specialist.")) {
			return s.specialist(r)
		}
		return s.coordinator(r)
	}).Forever())
}

type script struct{ pause time.Duration }

func (s script) coordinator(r *tt.Request) tt.Turn {
	results := r.Results()
	if r.Text() != "" || len(results) == 0 {
		return s.say("Let me look at your orders.", tt.Call("list_orders", nil))
	}
	for _, result := range results {
		if result.Name != "list_orders" && !slices.Contains(r.Running(), result) {
			return s.say(result.Text)
		}
	}
	var listed []order
	_ = json.Unmarshal([]byte(results[len(results)-1].Text), &listed) // or else there are none
	if len(listed) == 0 {
		return s.say("I find no orders of yours.")
	}
	message := lastMessage(r)
	has := func(word string) bool { return strings.Contains(strings.ToLower(message), word) }
	i := slices.IndexFunc(listed, func(o order) bool { return has(o.Item) })
	switch {
	case i >= 0 && has("refund"):
		task := fmt.Sprintf("Refund %s (%s, %d cents). The customer wrote: %s", listed[i].ID, listed[i].Item, listed[i].Cents, message)
		return s.say("I will pass this to our refund specialist.", tt.Call("refund_specialist", map[string]string{"task": task}))
	case i >= 0 && has("where"):
		return s.say("I will ask the carrier. You can go on writing meanwhile.", tt.Call("trace_parcel", listed[i]))
	}
	return s.say(fmt.Sprintf("I am a scripted model, and know only two requests: “Where is my %s?” and “Please refund the %[1]s.”", listed[0].Item))
}

func (s script) specialist(r *tt.Request) tt.Turn {
	results := r.Results()
	switch {
	case len(results) == 0:
		var o order
		_, _ = fmt.Sscanf(strings.ReplaceAll(r.Text(), ",", ""), "Refund %s (%s %d", &o.ID, &o.Item, &o.Cents) // as the coordinator writes it
		return s.say(fmt.Sprintf("The %s cost $%d, which I will refund in full.", o.Item, o.Cents/100), tt.Call("refund", o))
	case results[0].IsError:
		return s.say("The refund was not made: " + results[0].Text)
	}
	return s.say("The refund is paid, and will reach the card within three days.")
}

// lastMessage returns the customer's last words.
func lastMessage(r *tt.Request) string {
	for _, m := range slices.Backward(r.Messages) {
		for _, block := range slices.Backward(m.Content) {
			if text := gjson.GetBytes(block, "text"); m.Role == "user" && text.Exists() {
				return text.Str
			}
		}
	}
	return ""
}

func (s script) say(text string, calls ...tt.Block) tt.Turn {
	var blocks []tt.Block
	for word := range strings.SplitAfterSeq(strings.Join(strings.Fields(text), " "), " ") {
		blocks = append(blocks, tt.Text(word), tt.Wait(func(context.Context) { time.Sleep(s.pause) }))
	}
	return tt.Reply(append(blocks, calls...)...)
}
