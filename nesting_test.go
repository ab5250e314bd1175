package tenon_test

import (
	"strings"
	"testing"

	"github.com/tenon/tenon"
)

// encoding/json would read each of these into the declared field, unchecked.
func TestKeyInAnotherCaseIsRefused(t *testing.T) {
	type transfer struct {
		Cents  int  `json:"cents"`
		DryRun bool `json:"dry_run"`
	}
	tool := echo(`{"type":"object","properties":{
		"cents":{"type":"integer","maximum":9000},"dry_run":{"type":"boolean"},"id":{},"ID":{},
		"lines":{"type":"array","items":{"type":"object","properties":{"sku":{"type":"string"}}}}}}`,
		tenon.NeedsApprovalIf(func(in transfer) bool { return in.Cents > 100 && !in.DryRun }))
	for input, faults := range map[string][]string{
		`{"cents":9000,"CENTS":1}`:          {`/CENTS: unknown key; did you mean "cents"?`},
		`{"cents":9000,"DRY_RUN":true}`:     {"/DRY_RUN: unknown key"},
		`{"cents":"x","lines":[{"Sku":7}]}`: {"/cents: got string", "/lines/0/Sku: unknown key"},
		`{"centſ":99999}`:                   {"/centſ: unknown key"},
	} {
		res := call(t, tool, input)
		equal(t, res.IsError, true)
		contains(t, res.Text(), faults...)
	}
	equal(t, call(t, tool, `{"id":1,"ID":2,"other":3}`).IsError, false)
}

func TestNestingThatWouldNeverFinishIsRefused(t *testing.T) {
	group := func(op string) string {
		return `{"type":"object","properties":{"op":{"const":"` + op + `"},"of":{"type":"array","items":{"$ref":"#/$defs/filter"}}}},`
	}
	tool := echo(`{"type":"object","properties":{"where":{"$ref":"#/$defs/filter"}},
		"$defs":{"filter":{"oneOf":[` + group("and") + group("or") + group("not") + `{"type":"string"}]}}}`)
	nest := func(depth int) string {
		return `{"where":` + strings.Repeat(`{"op":"not","of":[`, depth) + `"x"` + strings.Repeat(`]}`, depth) + `}`
	}
	equal(t, call(t, tool, nest(6)).Text(), nest(6))
	contains(t, call(t, tool, nest(30)).Text(), "nested too deeply") // three choices a level

	wide := `{"where":{"op":"or","of":[` + strings.Repeat(`{"op":"not","of":["x"]},`, 2000) + `"x"]}}`
	equal(t, call(t, tool, wide).IsError, false)
}

func TestFaultDeepInARecursiveTypeIsNamed(t *testing.T) {
	type step struct {
		N    int   `json:"n"`
		Next *step `json:"next"`
	}
	input := strings.Repeat(`{"n":1,"next":`, 20) + `{"n":"x"}` + strings.Repeat(`}`, 20)
	contains(t, call(t, echoOf[step](), input).Text(), "- "+strings.Repeat("/next", 20)+"/n: got string, want integer")
}
