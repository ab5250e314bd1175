package tenontest_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/tenon/tenon/tenontest"
)

func readRecording(t *testing.T, file string) (*tenontest.Recording, error) {
	path := filepath.Join(t.TempDir(), "r.json")
	if err := os.WriteFile(path, []byte(file), 0o600); err != nil {
		t.Fatal(err)
	}
	return tenontest.ReadRecording(path)
}

func exchangeOf(body any) tenontest.Exchange {
	data, _ := json.Marshal(body)
	return tenontest.Exchange{
		Request:  tenontest.RecordedRequest{Body: data, Betas: []string{"beta"}},
		Response: tenontest.RecordedResponse{Status: 200, Body: "reply"},
	}
}

// The histories grow, are cut back and are rewritten, and their other fields come and go.
func TestACompactRecordingLosesNothing(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var exchanges []tenontest.Exchange
	var messages []any
	for i := range 500 {
		if random.IntN(5) == 0 {
			messages = messages[:random.IntN(len(messages)+1)]
		}
		for range random.IntN(3) {
			messages = append(messages, map[string]any{"content": fmt.Sprint("<é> \"", random.IntN(3))})
		}
		body := map[string]any{"max_tokens": i, "messages": messages}
		for _, key := range []string{"tools", "system"} {
			if n := random.IntN(4); n > 0 {
				body[key] = []any{nil, "text", []int{1}}[n-1]
			}
		}
		exchanges = append(exchanges, exchangeOf(body))
	}
	exchanges = append(exchanges, exchangeOf([]int{1}), exchangeOf("no object"))
	file, err := tenontest.CompactRecording(slices.Values(exchanges))
	if err != nil {
		t.Fatal(err)
	}
	read, err := readRecording(t, string(file))
	if err != nil {
		t.Fatal(err)
	}
	asValue := func(v any) (value any) {
		data, _ := json.Marshal(v)
		_ = json.Unmarshal(data, &value)
		return value
	}
	if want := (tenontest.Recording{Version: 1, Exchanges: exchanges}); !reflect.DeepEqual(asValue(read), asValue(want)) {
		t.Error("the recording has changed")
	}
}

func TestACompactRecordingHasEachPartOnce(t *testing.T) {
	file, err := tenontest.CompactRecording(func(yield func(tenontest.Exchange) bool) {
		var messages []string
		for range 50 {
			messages = append(messages, "a message")
			yield(exchangeOf(map[string]any{"tools": []string{"a tool"}, "system": "a prompt", "messages": messages}))
		}
	})
	for part, want := range map[string]int{"a message": 50, "a tool": 1, "a prompt": 1} {
		if got := strings.Count(string(file), part); err != nil || got != want {
			t.Errorf("%q is in the file %d times, want %d; %v", part, got, want, err)
		}
	}
}

func TestBadRepeatsAreRefused(t *testing.T) {
	exchange := func(repeats, body string) string {
		return `{"repeats":` + repeats + `,"request":{"body":` + body + `},"response":{"status":200}}`
	}
	large := exchange("{}", `{"system":"`+strings.Repeat("a", 1<<20)+`"}`)
	for want, exchanges := range map[string][]string{
		`exchange 1: its "repeats"`: {exchange(`{"tools":true}`, "{}")},
		`exchange 2: its "repeats"`: {exchange("{}", `{"messages":[1]}`), exchange(`{"messages":2}`, "{}")},
		"over 4 GiB":                append([]string{large}, slices.Repeat([]string{exchange(`{"system":true}`, "{}")}, 5000)...),
	} {
		_, err := readRecording(t, `{"version":2,"exchanges":[`+strings.Join(exchanges, ",")+`]}`)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// The first release exported a run of a scripted model in the version 1, and the second
// exported the same run in the version 2. Never change the files.
func TestFrozenRecordingsReadAlike(t *testing.T) {
	var values [2]any
	for i, path := range []string{"testdata/recording1.json", "testdata/recording2.json"} {
		recording, err := tenontest.ReadRecording(path)
		if err != nil || len(recording.Exchanges) != 2 {
			t.Fatalf("%s: got %v and %v", path, recording, err)
		}
		data, _ := json.Marshal(recording)
		_ = json.Unmarshal(data, &values[i])
	}
	if !reflect.DeepEqual(values[0], values[1]) {
		t.Errorf("version 1 has %v, and version 2 has %v", values[0], values[1])
	}
}
