package codes_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tenon/tenon/internal/plancheck/codes"
)

func TestContents(t *testing.T) {
	lib := add(t, open(t, ""), "other", oneRule("Walls are plumb."))
	add(t, lib, "town", codes.Document{Provisions: []codes.Provision{
		{Heading: "Chapter 1"},
		{Depth: 1, Number: "101", Heading: "Doors", Text: "Doors open."},
		{Depth: 4, Number: "101.1", Text: "A door\nis " + strings.Repeat("é", 100)},
		{Depth: 1, Number: "102", Heading: "Ramps"},
		{Number: "Appendix A", Heading: "Terms", Text: "A ramp slopes."},
	}})
	entries, err := lib.Contents(t.Context(), "TOWN")
	var got []string
	for _, e := range entries {
		got = append(got, fmt.Sprintf("%d, depth %d, %d below: %s|%s", e.ID, e.Depth, e.Below, e.Ref, e.Text))
	}
	want := []string{
		"1, depth 0, 3 below: Chapter 1|",
		"2, depth 1, 1 below: 101 Doors|",
		"3, depth 2, 0 below: 101.1|A door is " + strings.Repeat("é", 60),
		"4, depth 1, 0 below: 102 Ramps|",
		"5, depth 0, 0 below: Appendix A Terms|",
	}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
	if _, err := lib.Contents(t.Context(), "city"); !errors.Is(err, codes.ErrNoCode) {
		t.Errorf("no such code: %v", err)
	}
}

func TestEachSectionInTheContentsCanBeLookedUp(t *testing.T) {
	lib := open(t, "")
	entries, err := lib.Contents(t.Context(), codes.Digest)
	if err != nil || len(entries) == 0 {
		t.Fatalf("%d entries, %v", len(entries), err)
	}
	for _, e := range entries {
		if e.Number == "" {
			continue
		}
		if s := lookup(t, lib, codes.Digest, e.Number); s.Heading != e.Heading || (len(s.Children) > 0) != (e.Below > 0) {
			t.Errorf("%+v is %q, with %d children", e, s.Heading, len(s.Children))
		}
	}
}
