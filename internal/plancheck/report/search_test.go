package report_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/tenon/tenon/internal/plancheck/report"
)

func TestSearch(t *testing.T) {
	doc := report.Join(
		read(t, "a.md", "The outdoor stair is steel.\n\nEach door is oak.\n\nThe doorway to the café is wide.\n"),
		read(t, "b.md", "Door D12 is 30 in wide.\n\nDoor D1 is 130 in high.\n\nThe ramp is steep.\n"))
	for query, want := range map[string]string{
		"door":                       "a.md, line 3; b.md, line 1; b.md, line 3; a.md, line 5", // not "outdoor"
		"DOORS?":                     "a.md, line 3; b.md, line 1; b.md, line 3; a.md, line 5",
		"door D12":                   "b.md, line 1; a.md, line 3; b.md, line 3; a.md, line 5",
		"door D1":                    "b.md, line 3; b.md, line 1; a.md, line 3; a.md, line 5",
		"door ramp":                  "b.md, line 5; a.md, line 3; b.md, line 1; b.md, line 3; a.md, line 5",
		"cafe":                       "a.md, line 5",
		"30":                         "b.md, line 1", // not 130
		"zebra":                      "",
		" ":                          "",
		`"" ... (`:                   "",
		"\xff":                       "",
		strings.Repeat("z ", 10_000): "",
	} {
		if found := doc.Search(query, 10); placesOf(found.Passages) != want || found.Total != len(found.Passages) {
			t.Errorf("%.40q: got %q of %d, want %q", query, placesOf(found.Passages), found.Total, want)
		}
	}
	if found := doc.Search("door zebra", 1); len(found.Passages) != 1 || !slices.Equal(found.Absent, []string{"zebra"}) || found.Total != 4 {
		t.Errorf("with a limit of 1: %+v", found)
	}
}
