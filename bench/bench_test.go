package main

import (
	"encoding/xml"
	"flag"
	"os"
	"strings"
	"testing"
	"time"
)

func TestMain(m *testing.M) {
	if flag.Parse(); *serve != "" { // this binary stands in for the command as the mock
		main()
	}
	os.Exit(m.Run())
}

// The runners that need no other module finish a small form of each contest.
func TestContests(t *testing.T) {
	*rounds = 1
	bin, chosen := t.TempDir(), runners[:4]
	for _, r := range chosen {
		if err := r.install(t.Context(), bin); err != nil {
			t.Fatal(err)
		}
	}
	var tables []table
	for _, c := range contests {
		w := &c.work
		w.Turns, w.Conversations, w.WarmUps, w.InputBytes = min(w.Turns, 3), min(w.Conversations, 2), 0, min(w.InputBytes, 1000)
		w.CallMillis, w.CallGap = make([]int, len(w.CallMillis)), min(w.CallGap, time.Millisecond)
		table, err := c.hold(t.Context(), bin, chosen)
		if err != nil {
			t.Fatal(err)
		}
		var out strings.Builder
		if table.print(&out); strings.Count(out.String(), " | 1 | ") != len(chosen)*len(c.measures) {
			t.Errorf("want one run of each runner in:%s", &out)
		}
		tables = append(tables, table)
	}
	var chart struct {
		Panels []struct{} `xml:"g"`
	}
	if err := xml.Unmarshal(draw(tables), &chart); err != nil || len(chart.Panels) < len(contests) {
		t.Errorf("the chart has %d panels: %v", len(chart.Panels), err)
	}
}
