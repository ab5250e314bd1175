package tenon_test

import (
	"testing"

	"github.com/tidwall/gjson"

	"github.com/tenon/tenon"
	tt "github.com/tenon/tenon/tenontest"
)

type advice struct {
	Item  string `json:"item"`
	Count int    `json:"count" jsonschema:"minimum=1"`
}

func hasFormat(req *tt.Request) bool {
	return gjson.GetBytes(req.Body, "output_config.format").Exists()
}

func TestAskChecksOnlyTheFinalReply(t *testing.T) {
	tool, runs := counter("write")
	r := start(t, with(tool), tt.Say("Hello."),
		tt.Reply(tt.Thinking("Hm."), tt.Text("Let me look."), tt.Call("write", "")), tt.Say(`{"item":"coat","count":0}`), tt.Say("```json\n{\"item\":\"coat\",\"count\":1}\n```"))
	r.mustSend()
	got, res, err := tenon.Ask[advice](t.Context(), r.Conversation, "What to pack?")
	must(t, err)
	equal(t, got, advice{"coat", 1})
	equal(t, res.Usage.Turns, 3)
	equal(t, runs.Load(), 1)
	contains(t, r.request(1).Text(), "What to pack?", `"minimum":1`)
	contains(t, r.request(3).Text(), "/count: minimum")
	equal(t, gjson.GetBytes(r.request(1).Body, "tools").Raw, gjson.GetBytes(r.request(0).Body, "tools").Raw)
	equal(t, hasFormat(r.request(1)), true)
	r.goesOn()
	equal(t, hasFormat(r.request(-1)), false)
}

func TestAskGivesUp(t *testing.T) {
	r := start(t, tenon.Config{}, tt.Say("A coat."), tt.Reply(), tt.Say("{}"))
	_, _, err := tenon.Ask[advice](t.Context(), r.Conversation, "What to pack?")
	contains(t, as[*tenon.ReplyError](t, err).Error(), "/item: required")
	r.goesOn()
}

func TestAskLeavesTheFormatOutWhereItIsRefused(t *testing.T) {
	r := start(t, with(returns("search", tenon.SearchResult("s", "t", "p"), nil)), tt.Reply(tt.Call("search", "")), tt.Say(`{"item":"coat","count":1}`))
	_, _, err := tenon.Ask[advice](t.Context(), r.Conversation, "What to pack?")
	must(t, err)
	equal(t, hasFormat(r.request(1)), false)

	r = start(t, tenon.Config{}, tt.Say(`{"name":"a","next":null}`), tt.Say(`["a"]`))
	tree, _, err := tenon.Ask[node](t.Context(), r.Conversation, "A tree?")
	must(t, err)
	equal(t, tree.Name, "a")
	list, _, err := tenon.Ask[[]string](t.Context(), r.Conversation, "A list?")
	must(t, err)
	equal(t, list, []string{"a"})
}

func TestAskResumesAfterAnApproval(t *testing.T) {
	tool, _ := counter("write", tenon.NeedsApproval())
	cfg := with(tool)
	cfg.Store = new(memoryStore)
	r := start(t, cfg, tt.Reply(tt.Call("write", "")), tt.Say(`{"item":"coat","count":2}`))
	_, res, err := tenon.Ask[advice](t.Context(), r.Conversation, "What to pack?")
	is(t, err, tenon.ErrPending)
	must(t, r.Approve(t.Context(), res.Pending[0].ID, tenon.Decision{}))
	for range 2 { // the second time from the journal alone
		got, _, err := tenon.Ask[advice](t.Context(), r.reload(cfg).Conversation, "")
		must(t, err)
		equal(t, got, advice{"coat", 2})
	}
}
