package lint_test

import (
	"reflect"
	"testing"

	"github.com/tenon/tenon/lint"
)

// Any definitions that can be read can be checked, with the same findings each time, and each has a fix.
func FuzzCheck(f *testing.F) {
	f.Add([]byte(`[{"name":"get_user","description":"Gets a user. Call list_users first, with \"user_id\".","strict":true,"input_schema":{"type":"object","required":["id","b"],` +
		`"properties":{"id":{"type":"string","pattern":"(?=a)","description":"One of a, b or c."},"n":{"$ref":"#/$defs/n"}},"$defs":{"n":{"anyOf":[{"$ref":"#/$defs/n"},{"enum":[1],"default":2}]}}},"input_examples":[{"id":1}]},` +
		`{"name":"getUser","input_schema":{"properties":{"a":{"items":{"properties":{"b":{}}}}}}},{"type":"web_search_20250305","name":"web_search"}]`))
	f.Add([]byte(`{"result":{"tools":[{"name":"a.b","description":"Deletes it.","inputSchema":{"oneOf":[]},"annotations":{"readOnlyHint":true}}]}}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		tools, err := lint.Parse(data)
		if err != nil {
			return
		}
		findings, err := lint.Check(tools, nil)
		if err != nil {
			t.Fatal(err)
		}
		if again, _ := lint.Check(tools, nil); !reflect.DeepEqual(again, findings) {
			t.Fatalf("got %v\nand then %v", findings, again)
		}
		for _, finding := range findings {
			if finding.Index >= len(tools) || finding.Message == "" || finding.Fix == "" {
				t.Fatalf("got %+v", finding)
			}
		}
	})
}
