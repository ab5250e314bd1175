package tenon_test

import (
	"encoding/json"
	"errors"
	"testing"

	"github.com/tenon/tenon"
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
