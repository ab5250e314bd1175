package main

import (
	"cmp"
	"encoding/xml"
	"flag"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/tenon/tenon/bench/internal/mock"
	"github.com/tenon/tenon/bench/internal/work"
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
	*all = true
	bin, chosen := t.TempDir(), runners[:4]
	for _, r := range chosen[:3] { // the fourth is the third's program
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
		tables = append(tables, table)
	}
	*page, *chart = filepath.Join(bin, "page.md"), filepath.Join(bin, "chart.svg")
	if err := cmp.Or(os.WriteFile(*page, []byte("Before"+marker+"stale"+marker+"After"), 0o666), publish(tables)); err != nil {
		t.Fatal(err)
	}
	text, _ := os.ReadFile(*page)
	if !regexp.MustCompile(`(?s)^Before.*\| Paced: wall time, ms( \| [\d.]+){4} \|\n.*After$`).Match(text) || regexp.MustCompile("stale|–").Match(text) {
		t.Errorf("want a figure for each runner in:\n%s", text)
	}
	var drawn struct {
		Panels []struct{} `xml:"g"`
	}
	svg, _ := os.ReadFile(*chart)
	if err := xml.Unmarshal(svg, &drawn); err != nil || len(drawn.Panels) < len(contests) {
		t.Errorf("the chart has %d panels: %v", len(drawn.Panels), err)
	}
}

func TestMockRefusesSkippedWork(t *testing.T) {
	m := mock.New(work.Work{Tools: 2, Turns: 3, InputBytes: 1, CallMillis: oneCall})
	for body, want := range map[string]int{
		`"tool_0" "tool_1"`:                         200,
		`"tool_0"`:                                  400,
		work.Marker(0, 0):                           400, // part of the input was lost
		work.Marker(0, 1) + work.Marker(1, 1):       200,
		work.Marker(1, 1):                           400,
		work.Marker(1, 1) + `"previous_message_id"`: 200,
	} {
		w := httptest.NewRecorder()
		if m.ServeHTTP(w, httptest.NewRequest("POST", "/", strings.NewReader(body))); w.Code != want {
			t.Errorf("%s: got %d, want %d", body, w.Code, want)
		}
	}
}
