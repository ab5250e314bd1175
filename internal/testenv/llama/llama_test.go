package llama_test

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"reflect"
	"strings"
	"testing"

	"github.com/tenon/tenon/internal/testenv/llama"
)

type object = map[string]any

var tools = json.RawMessage(`[{
	"name": "get_forecast",
	"description": "Get the forecast for a city.",
	"input_schema": {
		"type": "object",
		"properties": {
			"city": {"type": "string"},
			"days": {"type": "integer", "minimum": 3, "maximum": 7},
			"unit": {"enum": ["celsius", "fahrenheit"]},
			"hourly": {"type": "boolean"},
			"fields": {"type": "array", "items": {"type": "number"}, "minItems": 1},
			"note": {"type": "string"}
		},
		"required": ["city", "days", "unit", "hourly", "fields"],
		"additionalProperties": false
	}
}]`)

func TestScriptedModel(t *testing.T) {
	url := llama.Start(t)
	question := object{"role": "user", "content": "Will it rain in Denver?"}
	answer := reply{text: llama.Answer, stop: "end_turn"}

	t.Run("calls a tool and then answers", func(t *testing.T) {
		want := object{"city": "a", "days": 3.0, "unit": "celsius", "hourly": false, "fields": []any{1.0}}
		var call reply
		for range 3 { // the same every time
			call = send(t, url, object{"tools": tools, "messages": []object{question}})
			var input object
			err := json.Unmarshal([]byte(call.input), &input)
			if err != nil || call.stop != "tool_use" || call.id == "" || call.name != "get_forecast" || !reflect.DeepEqual(input, want) {
				t.Fatalf("got %+v, want a call to get_forecast with %v", call, want)
			}
		}
		got := send(t, url, object{"tools": tools, "messages": []object{
			question,
			{"role": "assistant", "content": []object{{"type": "tool_use", "id": call.id, "name": call.name, "input": json.RawMessage(call.input)}}},
			{"role": "user", "content": []object{{"type": "tool_result", "tool_use_id": call.id, "content": "Dry, 18 °C."}}},
		}})
		if got != answer {
			t.Errorf("after the result: got %+v, want %+v", got, answer)
		}
	})

	t.Run("answers a long prompt without tools", func(t *testing.T) {
		got := send(t, url, object{"system": strings.Repeat("x", 100_000), "messages": []object{question}})
		if got != answer {
			t.Errorf("got %+v, want %+v", got, answer)
		}
	})
}

// A reply is a streamed message with at most one tool call.
type reply struct{ text, id, name, input, stop string }

func send(t *testing.T, url string, request object) reply {
	t.Helper()
	request["model"], request["max_tokens"], request["stream"] = "scripted", 512, true
	body, err := json.Marshal(request)
	if err != nil {
		t.Fatal(err)
	}
	// The server hangs up after a stream without saying that it will, so a
	// request on a reused connection can fail.
	client := http.Client{Transport: &http.Transport{DisableKeepAlives: true}}
	resp, err := client.Post(url+"/v1/messages", "application/json", bytes.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	defer resp.Body.Close()
	stream, err := io.ReadAll(resp.Body)
	if err != nil || resp.StatusCode != http.StatusOK {
		t.Fatalf("%s, %v: %s", resp.Status, err, stream)
	}

	var r reply
	for line := range bytes.Lines(stream) {
		data, ok := bytes.CutPrefix(line, []byte("data: "))
		if !ok {
			continue
		}
		var event struct {
			Type  string
			Block struct{ ID, Name string } `json:"content_block"`
			Delta struct {
				Text  string
				Input string `json:"partial_json"`
				Stop  string `json:"stop_reason"`
			}
		}
		if err := json.Unmarshal(data, &event); err != nil {
			t.Fatal(err)
		}
		if event.Type == "message_stop" {
			return r
		}
		r.id += event.Block.ID
		r.name += event.Block.Name
		r.text += event.Delta.Text
		r.input += event.Delta.Input
		r.stop += event.Delta.Stop
	}
	t.Fatalf("the stream has no message_stop:\n%s", stream)
	return r
}
