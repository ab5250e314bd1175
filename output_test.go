package tenon_test

import (
	"encoding/json"
	"errors"
	"testing"

	"github.com/tenon/tenon"
	tt "github.com/tenon/tenon/tenontest"
)

func TestAnErrorKeepsItsData(t *testing.T) {
	full := errors.New("the room is full")
	out := tenon.Output{Content: []tenon.Block{tenon.Text("Booked.")}, Data: map[string]int{"seats": 0}}
	for tool, data := range map[*tenon.Tool]string{
		returns("value", out, full):                                      `{"seats":0}`,
		returns("pointer", &out, full):                                   `{"seats":0}`,
		returns("no_pointer", (*tenon.Output)(nil), full):                "",
		returns("not_json", tenon.Output{Data: make(chan string)}, full): "",
	} {
		call, err := tool.Call(t.Context(), tenon.CallRequest{})
		must(t, err)
		equal(t, call.Result.IsError, true)
		equal(t, call.Result.Text(), "Error: the room is full")
		equal(t, string(call.Result.Data), data)
	}
}

func TestANilSliceIsAnEmptyList(t *testing.T) {
	for tool, want := range map[*tenon.Tool]string{
		returns("slice", []int(nil), nil):                 "[]",
		returns("pointer", (*[]int)(nil), nil):            "null",
		returns("raw_json", json.RawMessage("null"), nil): "null",
	} {
		call, err := tool.Call(t.Context(), tenon.CallRequest{})
		must(t, err)
		equal(t, call.Result.Text(), want)
	}
}

func TestUsageAdds(t *testing.T) {
	u := tenon.Usage{Turns: 1, InputTokens: 2, OutputTokens: 3, CacheReadTokens: 4, CacheWriteTokens: 5, Dollars: 0.5}
	equal(t, u.Add(u).Add(tenon.Usage{Unpriced: true}),
		tenon.Usage{Turns: 2, InputTokens: 4, OutputTokens: 6, CacheReadTokens: 8, CacheWriteTokens: 10, Dollars: 1, Unpriced: true})
}

const countSchema = `{"type":"object","properties":{"count":{"type":"integer","minimum":1}},"required":["count"]}`

func TestAnAnswerSchemaHoldsWhoeverAddsTheMessage(t *testing.T) {
	cfg := tenon.Config{System: "Count.", AnswerSchema: []byte(countSchema), Store: new(memoryStore)}
	r := start(t, cfg, tt.Say("One."), tt.Say("```json\n{\"count\": 1}\n```"), tt.Say(`{"count":0}`).Times(3), tt.Say("[2]"))
	equal(t, string(r.mustSend().Answer()), `{"count":1}`)
	contains(t, string(r.request(0).Body), "Count.", "only a JSON value")
	equal(t, r.request(0).Text(), "Go.")
	equal(t, hasFormat(r.request(0)), true)

	bare := r.reload(tenon.Config{Store: cfg.Store})
	_, err := bare.Post(t.Context(), "Again.")
	must(t, err)
	res, err := bare.Resume(t.Context())
	contains(t, as[*tenon.ReplyError](t, err).Error(), "/count: minimum")
	equal(t, res.Answer(), nil)

	list, _, err := tenon.Ask[[]int](t.Context(), bare.Conversation, "As a list.")
	must(t, err)
	equal(t, list, []int{2})

	_, err = tenon.New(tenon.Config{AnswerSchema: []byte(`{"type":"text"}`)})
	contains(t, err.Error(), "Config.AnswerSchema")
}

func TestAnUpgradeBringsTheAnswerSchema(t *testing.T) {
	store := new(memoryStore)
	r := start(t, tenon.Config{Store: store}, tt.Say("One.").Times(3), tt.Say(`{"count":1}`), tt.Say("One."))
	r.mustSend()
	equal(t, r.reload(tenon.Config{Store: store, AnswerSchema: []byte(countSchema)}).mustSend().Text, "One.")
	res := r.reload(tenon.Config{Store: store, AnswerSchema: []byte(countSchema), AutoUpgrade: true}).mustSend()
	equal(t, string(res.Answer()), `{"count":1}`)
	equal(t, r.reload(tenon.Config{Store: store, AutoUpgrade: true}).mustSend().Text, "One.")
}
