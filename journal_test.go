package tenon_test

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"maps"
	"math/rand/v2"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"

	"github.com/tenon/tenon"
)

// FuzzJournal loads the frozen conversation with one record replaced, and with
// others left out, repeated or moved. Load may refuse it. If not, it must be usable,
// no side effect that has started may run again, and what is appended must load.
func FuzzJournal(f *testing.F) {
	data, err := os.ReadFile("store/testdata/format1/journal.jsonl")
	if err != nil {
		f.Fatal(err)
	}
	frozen := bytes.Split(bytes.TrimSpace(data), []byte("\n"))
	for i, record := range frozen {
		for seed := range uint64(3) {
			f.Add(uint8(i), record, seed+uint64(i)<<32)
		}
	}
	f.Fuzz(func(t *testing.T, at uint8, record []byte, seed uint64) {
		random, next := rand.New(rand.NewPCG(seed, 0)), int(at)%len(frozen)
		records := append(slices.Clone(frozen[:next]), mutate(random, record, frozen))
		for range random.IntN(4) {
			if next++; random.IntN(3) == 0 {
				next = random.IntN(len(frozen))
			}
			records = append(records, frozen[next%len(frozen)])
		}
		var started []string
		var paid atomic.Int32
		pay := tenon.Raw(tenon.Definition{Name: "pay"}, func(ctx context.Context, _ json.RawMessage) (string, error) {
			if id := tenon.ScopeFrom(ctx).Call.ID; slices.Contains(started, id) || paid.Add(1) > 100 {
				t.Errorf("call %s ran again", id)
			}
			return "sent", nil
		})
		client := anthropic.NewClient(option.WithoutEnvironmentDefaults(), option.WithAPIKey("dummy"), option.WithHTTPClient(agreeable{t}))
		store := &memoryStore{records: map[string][][]byte{"run": records}}
		agent, err := tenon.New(tenon.Config{Client: &client, Store: store, Tools: []*tenon.Tool{pay, returns("look", "seen", nil, tenon.ReadOnly())}})
		must(t, err)
		c, err := agent.Load(t.Context(), "run")
		if err != nil {
			if !strings.Contains(err.Error(), "cannot read record") {
				t.Fatal(err)
			}
			return
		}
		for _, r := range c.History() {
			if r.Kind == tenon.KindStart {
				started = append(started, r.Calls[0].ID)
			}
		}
		act(t.Context(), c, random)
		_, _ = c.Resume(t.Context())
		for request, reply := range c.Exchanges() {
			if !json.Valid(request) || !json.Valid(reply) {
				t.Fatalf("an exchange is not JSON: %s\n%s", request, reply)
			}
		}
		again, err := agent.Load(t.Context(), "run")
		must(t, err)
		here, err := json.Marshal([]any{c.History(), c.Result()})
		there, _ := json.Marshal([]any{again.History(), again.Result()})
		if err == nil && !bytes.Equal(here, there) {
			t.Fatalf("the writer has\n%s\nand a reader\n%s", here, there)
		}
	})
}

// mutate drops fields of a record, gives them odd values, or takes those of others.
// Changing bytes seldom gives a record that decodes.
func mutate(random *rand.Rand, record []byte, others [][]byte) []byte {
	odd := []string{`null`, `[]`, `{}`, `[{}]`, `[1]`, `""`, `true`, `-1`, `1`, `9223372036854775807`}
	for range random.IntN(4) {
		var fields, donor map[string]json.RawMessage
		if json.Unmarshal(record, &fields) != nil || len(fields) == 0 || json.Unmarshal(others[random.IntN(len(others))], &donor) != nil {
			break
		}
		pick := func(m map[string]json.RawMessage) string { return slices.Sorted(maps.Keys(m))[random.IntN(len(m))] }
		switch key := pick(donor); random.IntN(4) {
		case 0:
			delete(fields, pick(fields))
		case 1:
			fields[key] = []byte(odd[random.IntN(len(odd))])
		default:
			fields[key] = donor[key]
		}
		record, _ = json.Marshal(fields)
	}
	return record
}

// act does one of the things that only record. Any of them may be refused.
func act(ctx context.Context, c *tenon.Conversation, random *rand.Rand) {
	var id string
	if pending := c.Result().Pending; len(pending) > 0 {
		id = pending[0].ID
	}
	switch random.IntN(6) {
	case 1:
		_ = c.Approve(ctx, id, tenon.Decision{})
	case 2:
		_ = c.Deny(ctx, id, tenon.Decision{})
	case 3:
		_ = c.Answer(ctx, id, "done", nil)
	case 4:
		_ = c.Add(ctx, "Hello?")
	case 5:
		_ = c.Rewind(ctx)
	}
}

// An agreeable API answers any request that is JSON.
type agreeable struct{ t *testing.T }

func (a agreeable) Do(r *http.Request) (*http.Response, error) {
	if body, _ := io.ReadAll(r.Body); !json.Valid(body) {
		a.t.Errorf("the request is not JSON: %s", body)
	}
	const reply = `{"type":"message","role":"assistant","content":[{"type":"text","text":"Yes."}],"stop_reason":"end_turn"}`
	header := http.Header{"Content-Type": {"application/json"}}
	return &http.Response{StatusCode: http.StatusOK, Header: header, Body: io.NopCloser(strings.NewReader(reply)), Request: r}, nil
}
