package tenontest_test

import (
	"bytes"
	"encoding/json"
	"reflect"
	"slices"
	"testing"

	"github.com/tenon/tenon/tenontest"
)

// A file that can be read says the same once it has been made compact.
func FuzzRecording(f *testing.F) {
	const response = `"response":{"status":200,"content_type":"application/json","body":"{}"}`
	const first = `{"request":{"betas":["b"],"body":{"system":"s","tools":[{"name":"a"}],"messages":[{"content":"é"},2]}},` + response + `}`
	f.Add(`{"version":1,"exchanges":[` + first + `,` + first + `,{"request":{"body":{"messages":[{"content":"é"}],"tools":null},"prompt_only":true},` + response + `}]}`)
	f.Add(`{"version":2,"exchanges":[` + first + `,{"repeats":{"tools":true,"system":true,"messages":1},"request":{"body":{"messages":[3]}},` + response + `}]}`)
	f.Add(`{"version":2,"exchanges":[` + first + `,{"repeats":{"tools":true},"request":{"body":[1]},` + response + `}]}`)
	f.Add(`{"version":2,"exchanges":[` + first + `,{"repeats":{"messages":1},"request":{"body":{"messages":"lost"}},` + response + `}]}`)
	f.Add(`{"version":1,"exchanges":[` + first + `,{"request":{"body":{"system":"t","system":"s","messages":[{"content":"é"}],"messages":[4]}},` + response + `}]}`)
	f.Fuzz(func(t *testing.T, file string) {
		read, err := readRecording(t, file)
		if err != nil {
			return
		}
		compact, err := tenontest.CompactRecording(slices.Values(read.Exchanges))
		if err != nil {
			t.Fatal(err)
		}
		again, err := readRecording(t, string(compact))
		if err != nil {
			t.Fatalf("%v, in:\n%s", err, compact)
		}
		if got, want := valueOf(t, again), valueOf(t, read); !reflect.DeepEqual(got, want) {
			t.Fatalf("got  %v\nwant %v", got, want)
		}
	})
}

// valueOf returns a recording without its spacing and the order of its keys.
func valueOf(t *testing.T, r *tenontest.Recording) (value any) {
	data, err := json.Marshal(append([]tenontest.Exchange{}, r.Exchanges...))
	if err != nil {
		t.Fatal(err)
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	if err := decoder.Decode(&value); err != nil {
		t.Fatal(err)
	}
	return value
}
