package store_test

import (
	"bytes"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tenon/tenon"
)

// A worker of the first release refuses a conversation that has a kind of record which it
// lacks, unless the record is skippable. It ignores a field that it lacks. These tests hold
// the frozen conversations, which have every kind and every field, against those two rules.

var (
	// firstFields are those that it knows, of a record, of its calls and of its opening.
	firstFields = strings.Fields(`v kind time skippable nonce micros waited_micros nested content call opening metadata schema
		correction id model stop_reason stop_details container usage discarded fault answer calls denied by reason deadline
		data is_error unknown not_run late entry block effects rules
		calls.id calls.name calls.input calls.toolset calls.effect calls.approval calls.declared calls.ends_run
		opening.model opening.betas opening.system opening.tools opening.cache_control opening.rules`)

	// missed has what follows when it misses each of the others. A field that only comes in a
	// conversation which it refuses is not here.
	missed = map[string]string{
		"origin":                "it runs any agent's conversation, and a sub-agent's",
		"input":                 "it stops with a conflict, where a later release takes the input in",
		"cloud":                 "it holds media to the limits of Anthropic's own API",
		"warnings":              "it does not show them",
		"partial":               "it asks for the reply anew",
		"opening.wait":          "it tells the model that there is no such tool",
		"opening.answer_schema": "the model is still told the schema, and its answer is not checked",
		"calls.caller":          "it cuts a result for code like any other",
		"calls.reason":          "the call still needs approval, and the reason is not shown",
		"calls.child":           "it lacks the tool, so it refuses the call, or waits out one that has started",
		"calls.background":      "its handlers cannot suspend a call",
		"calls.waits":           "it tells the model that the tool is gone",
		"calls.outdated":        "it goes on checking input against both schemas",
	}

	// heralded are the fields that are always written with or after a record that it refuses.
	heralded = []string{"posted", "keeps_doubts", "interrupted", "withheld"}
)

// A rawRecord is one as any release can read it.
type rawRecord struct {
	line      []byte
	Kind      tenon.Kind
	Skippable bool
	Nonce     string
	Calls     []map[string]json.RawMessage
	Opening   map[string]json.RawMessage
}

func readRecords(t *testing.T, path string) (records []rawRecord) {
	data, err := os.ReadFile(path)
	must(t, err)
	for line := range bytes.Lines(data) {
		r := rawRecord{line: bytes.TrimSpace(line)}
		must(t, json.Unmarshal(line, &r))
		records = append(records, r)
	}
	return records
}

func (r rawRecord) isSkipped() bool { return !slices.Contains(allKinds, r.Kind) && r.Skippable }
func (r rawRecord) isRefused() bool { return !slices.Contains(allKinds, r.Kind) && !r.Skippable }

func (r rawRecord) fields(t *testing.T) []string {
	var own map[string]json.RawMessage
	must(t, json.Unmarshal(r.line, &own))
	names := slices.Collect(maps.Keys(own))
	for name := range r.Opening {
		names = append(names, "opening."+name)
	}
	for _, call := range r.Calls {
		for name := range call {
			names = append(names, "calls."+name)
		}
	}
	return names
}

func TestTheFirstReleaseRefusesWhatItCannotSafelyMiss(t *testing.T) {
	paths, _ := filepath.Glob("testdata/*/*.jsonl")
	skipped := map[tenon.Kind]bool{}
	for _, path := range paths {
		records := readRecords(t, path)
		for i, r := range records {
			if r.isSkipped() {
				skipped[r.Kind] = true
			}
			if !slices.Contains(allKinds, r.Kind) {
				continue
			}
			end := i + 1 // of its commit, whose first record alone has a nonce
			for end < len(records) && records[end].Nonce == "" {
				end++
			}
			isRefused := slices.ContainsFunc(records[:end], rawRecord.isRefused)
			for _, name := range r.fields(t) {
				isCovered := missed[name] != "" || isRefused && slices.Contains(heralded, name)
				if !slices.Contains(firstFields, name) && !isCovered {
					t.Errorf("%s: the first release would miss %s in record %d: find out what it then does", path, name, i)
				}
			}
		}
	}
	want := []tenon.Kind{tenon.KindProgress, tenon.KindRemote, tenon.KindVerdict}
	if got := slices.Sorted(maps.Keys(skipped)); !slices.Equal(got, want) {
		t.Errorf("it skips %v, and docs/reference/journal.md says %v", got, want)
	}
}

// What it skips must change neither what a conversation waits for nor what the model is sent.
func TestSkippableRecordsChangeNothing(t *testing.T) {
	thinned := func(folder string) *world {
		w := newWorld(t, backend{name: "sqlite"})
		s := open(t, w.place)
		paths, _ := filepath.Glob(filepath.Join(folder, "*.jsonl"))
		for _, path := range paths {
			id := strings.Replace(strings.TrimSuffix(filepath.Base(path), ".jsonl"), "journal", "run", 1)
			b := tenon.Batch{ID: id, State: tenon.StateWaiting}
			for _, r := range slices.DeleteFunc(readRecords(t, path), rawRecord.isSkipped) {
				b.Records = append(b.Records, r.line)
			}
			must(t, s.Append(t.Context(), b))
		}
		return w
	}
	folders, _ := filepath.Glob("testdata/*/prompt.json")
	for _, path := range folders {
		want, err := os.ReadFile(path)
		must(t, err)
		w := thinned(filepath.Dir(path))
		goOn := w.goOn
		if strings.Contains(path, "live") {
			goOn = func() []byte { return w.deskGoesOn(open(t, w.place)) }
		}
		if got := goOn(); !bytes.Equal(got, want) {
			t.Errorf("%s: without them the next request has\n%s\nand had\n%s", path, got, want)
		}
	}
}
