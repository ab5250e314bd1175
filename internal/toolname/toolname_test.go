package toolname_test

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tenon/tenon/internal/toolname"
)

func TestMap(t *testing.T) {
	long := strings.Repeat("x", 70)
	names := []string{"repos/list all", "a.b", "a_b", "same", "same", "same_2", "検索", long + "1", long + "2"}
	want := regexp.MustCompile(`^repos_list_all a_b_\w{6} a_b same same_3 same_2 tool_\w{6}( x{57}_\w{6}){2}$`)
	if got := strings.Join(toolname.Map(names), " "); !want.MatchString(got) {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestNamesAreLegalDistinctAndIndependentOfOrder(t *testing.T) {
	legal := regexp.MustCompile(`^[a-zA-Z0-9_-]{1,64}$`)
	pieces := []string{"a", "_", ".", "/", "é", "2", strings.Repeat("b", 31)}
	r := rand.New(rand.NewPCG(1, 2))
	names := make([]string, 2000)
	for i := range names {
		for range r.IntN(6) {
			names[i] += pieces[r.IntN(len(pieces))]
		}
	}
	seen := map[string]bool{}
	for i, name := range toolname.Map(names) {
		if !legal.MatchString(name) || seen[name] {
			t.Fatalf("%q became %q, which is illegal or taken", names[i], name)
		}
		seen[name] = true
	}

	slices.Sort(names)
	names = slices.Compact(names)
	forward := toolname.Map(names)
	slices.Reverse(names)
	backward := toolname.Map(names)
	if slices.Reverse(backward); !slices.Equal(forward, backward) {
		t.Error("the names depend on the order of the list")
	}
}
