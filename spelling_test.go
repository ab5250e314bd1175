package tenon_test

import (
	"errors"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/tenon/tenon"
	tt "github.com/tenon/tenon/tenontest"
)

func TestAKeyKnowsItsInputHoweverItIsSpelled(t *testing.T) {
	tool, store := echo(`{"type":"object"}`), new(memoryStore)
	try := func(input string) (tenon.Call, error) {
		return tool.Call(t.Context(), tenon.CallRequest{Input: []byte(input), Store: store, Key: "k"})
	}
	const first = `{"a":9007199254740993,"b":{"x":"é","y":[1,2]}}`
	for _, same := range []string{first, `{"b": {"y": [1, 2], "x": "\u00e9"}, "a": 9007199254740993}`} {
		c, err := try(same)
		must(t, err)
		equal(t, c.Result.Text(), first)
	}
	for _, other := range []string{`{"a":9007199254740992,"b":{"x":"é","y":[1,2]}}`, `{"a":9007199254740993,"b":{"x":"é","y":[2,1]}}`} {
		_, err := try(other)
		is(t, err, tenon.ErrConflict)
	}
}

func TestAddingAToolLeavesItsSchemaAlone(t *testing.T) {
	const schema = `{"type":"object","properties":{"a":{"type":"string"},"b":{"const":{"x":1,"defer_loading":true}}}}`
	for _, opts := range [][]tenon.Option{nil, {tenon.Deferred()}} {
		r := start(t, with(echo(schema, opts...), returns("other", "", nil)), tt.Say("Done."))
		must(t, errors.Join(r.RemoveTools(t.Context(), "echo"), r.AddTools(t.Context(), "echo")))
		r.mustSend()
		added := gjson.GetBytes(r.request(0).Body, "messages.1.content.1.tool.definition")
		equal(t, added.Get("input_schema").Raw, schema)
		equal(t, added.Get("defer_loading").Exists(), false)
	}
}

func TestOnlyFaultsInTheMessagesAreTheHistorys(t *testing.T) {
	for _, c := range []struct {
		turn    tt.Turn
		history bool
	}{
		{tt.Fail(400, "tools.3.custom.input_schema: the schema of download_report is too long"), false},
		{tt.Fail(400, "Tool 'download_report' not found in provided tools"), false},
		{tt.Fail(400, "tools: Tool names must be unique: image, pdf, download"), false},
		{tt.Fail(400, "Tool 'image' cannot have both defer_loading and cache_control"), false},
		{tt.Fail(400, "system.0: the context window of this model does not take it"), false},
		{tt.Fail(400, "messages.2.content.0: no such thing"), true},
		{tt.Fail(400, "prompt is too long: 3333404 tokens > 200000 maximum"), true},
		{tt.Fail(400, "Could not process image"), true},
		{tt.Fail(400, "Unable to download the file. Please verify the URL and try again."), true},
		{tt.Fail(400, "Words that are new.").ErrorCode("media_processing_failed"), true},
		{tt.Fail(400, "Words that are new.").ErrorCode("a_new_code", "messages.0.content.0"), true},
		{tt.Fail(403, "Not allowed here.").ErrorCode("organization_media_urls_disabled"), true},
	} {
		_, err := start(t, tenon.Config{}, c.turn).send()
		if errors.Is(err, tenon.ErrHistory) != c.history {
			t.Errorf("%v: it should be %t that this is the history's", err, c.history)
		}
	}
	_, err := start(t, tenon.Config{}, tt.Fail(429, "Spent.").ErrorCode("enforced_spend_limit_reached")).send()
	equal(t, as[*tenon.APIError](t, err).Code, "enforced_spend_limit_reached")
}
