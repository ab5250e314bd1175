package tenon_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"go.opentelemetry.io/otel/attribute"
	sdkmetric "go.opentelemetry.io/otel/sdk/metric"
	"go.opentelemetry.io/otel/sdk/metric/metricdata"

	"github.com/tenon/tenon"
	tt "github.com/tenon/tenon/tenontest"
)

func TestMetrics(t *testing.T) {
	reader := sdkmetric.NewManualReader()
	cfg := with(returns("write", "", nil))
	cfg.MeterProvider = sdkmetric.NewMeterProvider(sdkmetric.WithReader(reader))
	start(t, cfg, tt.Fail(529, "Busy."), tt.Reply(tt.Call("write", "")).Usage(10, 2), tt.Say("Done.").Usage(20, 3)).mustSend()

	var collected metricdata.ResourceMetrics
	must(t, reader.Collect(t.Context(), &collected))
	var got []string
	add := func(name string, attributes attribute.Set, value any) {
		line := fmt.Sprint(name, " ", attributes.Encoded(attribute.DefaultEncoder()), " ", value)
		got = append(got, strings.NewReplacer("gen_ai.", "", tenon.DefaultModel, "M").Replace(line))
	}
	for _, m := range collected.ScopeMetrics[0].Metrics {
		switch data := m.Data.(type) {
		case metricdata.Histogram[float64]:
			for _, p := range data.DataPoints {
				add(m.Name, p.Attributes, p.Count)
			}
		case metricdata.Histogram[int64]:
			for _, p := range data.DataPoints {
				add(m.Name, p.Attributes, p.Sum)
			}
		}
	}
	slices.Sort(got)
	const chat = "operation.name=chat,provider.name=anthropic,request.model=M"
	equal(t, got, []string{
		"client.operation.duration error.type=overloaded_error," + chat + " 1",
		"client.operation.duration " + chat + ",response.model=M 2",
		"client.operation.duration operation.name=execute_tool,tool.name=write 1",
		"client.operation.time_to_first_chunk " + chat + ",response.model=M 2",
		"client.token.usage " + chat + ",response.model=M,token.type=input 30",
		"client.token.usage " + chat + ",response.model=M,token.type=output 5",
	})
}
