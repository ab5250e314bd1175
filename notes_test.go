package tenon_test

import (
	"context"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/tenon/tenon"
)

func TestEnumAndFields(t *testing.T) {
	type Unit string
	type Paging struct{ Page int }
	type Query struct {
		Paging
		Units  []Unit
		Prefer *Unit
		Tagged Unit `desc:"From the tag" jsonschema:"enum=k"`
	}
	plain := tenon.Func("q", "Query.", func(context.Context, Query) (string, error) { return "ok", nil })
	tool := plain.With(tenon.Enum[Unit]("c", "f"),
		tenon.Fields[Query](map[string]string{"Units": "The units", "Tagged": "Loses"}),
		tenon.Fields[Paging](map[string]string{"Page": "From 1"}))

	got := gjson.GetBytes(tool.Info().InputSchema, "properties|[Page.description,Units.description,Units.items.enum,Prefer.enum,Tagged.description,Tagged.enum]").Raw
	if want := `["From 1","The units",["c","f"],["c","f",null],"From the tag",["k"]]`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if schema := string(plain.Info().InputSchema); strings.Contains(schema, "The units") {
		t.Errorf("the original changed: %s", schema)
	}
	for want, opt := range map[string]tenon.Option{
		"needs values":     tenon.Enum[Unit](),
		"needs a struct":   tenon.Fields[Unit](nil),
		"does not declare": tenon.Fields[Query](map[string]string{"Page": "It is Paging's"}),
	} {
		if err := plain.With(opt).Info().Err; err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
