package tenon_test

import (
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/testenv/official"
	tt "github.com/tenon/tenon/tenontest"
)

func TestHandlesWhatTheClientNames(t *testing.T) {
	named := official.Constants(t)
	models := slices.Concat(named["Model"], named["BetaManagedAgentsModel"])
	reasons := slices.Concat(named["StopReason"], named["BetaStopReason"])
	if len(models) == 0 || len(reasons) == 0 {
		t.Fatal("the client's models or stop reasons have moved: find where they went")
	}
	for _, model := range models {
		if _, err := tenon.New(tenon.Config{Model: model, Limits: tenon.Limits{Dollars: 1}}); err != nil {
			t.Errorf("add %s to the table in internal/models: %v", model, err)
		}
	}
	isUnknown := func(reason string) bool {
		_, err := start(t, tenon.Config{}, tt.Say("Hm.").Stop(reason), tt.Say("Done.").Forever()).send()
		unusable, ok := errors.AsType[*tenon.ReplyError](err)
		return ok && strings.Contains(unusable.Error(), "unknown to this program")
	}
	equal(t, isUnknown("sunspots"), true)
	for _, reason := range reasons {
		if isUnknown(reason) {
			t.Errorf("add the stop reason %s to judge, in internal/journal", reason)
		}
	}
}

func TestAbilitiesDoNotDependOnAPrice(t *testing.T) {
	for model, want := range map[string]bool{"claude-sonnet-9": true, "my-deployment": true, "claude-sonnet-4-20250514": false} {
		r := start(t, tenon.Config{Model: model}, tt.Say(`{"item":"coat","count":1}`))
		r.srv.AllowModels(model)
		_, res, err := tenon.Ask[advice](t.Context(), r.Conversation, "What to pack?")
		must(t, err)
		equal(t, []bool{hasFormat(r.request(0)), res.Usage.Unpriced}, []bool{want, true})
	}
}

func TestDollarsIncludeSurchargesAndFees(t *testing.T) {
	const tokens = `{"input_tokens":1000000,"output_tokens":100000` // $4 and $2
	for extras, want := range map[string]float64{
		`,"speed":"standard","inference_geo":"global"}`: 6,
		`,"speed":"fast"}`:                      12,
		`,"inference_geo":"us"}`:                6.6,
		`,"speed":"fast","inference_geo":"us"}`: 13.2,
		`,"speed":"fast","server_tool_use":{"web_search_requests":3,"web_fetch_requests":9}}`: 12.03,
	} {
		res := start(t, tenon.Config{Model: "claude-opus-5-6"}, tt.Say("Hi.").Set("usage", tokens+extras)).mustSend()
		if math.Abs(res.Usage.Dollars-want) > 1e-9 {
			t.Errorf("%s: got $%v, want $%v", extras, res.Usage.Dollars, want)
		}
	}
}
