package yamlfile_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/tenon/tenon/internal/yamlfile"
)

func keys(n int) string {
	var b strings.Builder
	for i := range n {
		fmt.Fprintf(&b, "k%d: 1,", i)
	}
	return "{" + b.String() + "}"
}

// firstError reads to the end, and returns how many megabytes that allocated.
func firstError(text string, maxValues int) (megabytes uint64, err error) {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, err = yamlfile.NewStream(text, maxValues).Tree()
	runtime.ReadMemStats(&after)
	return (after.TotalAlloc - before.TotalAlloc) >> 20, err
}

// Parsed to its end and written out, each of these takes hundreds of megabytes, or minutes.
func TestCostlyShapesAreRefusedEarly(t *testing.T) {
	const maxValues, maxMegabytes = 20_000, 100
	repeat := strings.Repeat
	for _, c := range []struct{ name, text, want string }{
		{"a long list", "[[" + repeat("a,", 1e6) + "]]", "too many values"},
		{"pairs in a list", "x: [" + repeat("a: b,", 1e6) + "]", "too many values"},
		{"lists in lists", repeat(repeat("- ", 1000)+"a\n", 1000), "too many values"},
		{"keys in keys", "- " + repeat("[", 4000) + repeat("a,", 10_000) + repeat("]: b", 3999) + "]", "nest too deep"},
		{"merges", "a: &a " + keys(4000) + "\nb: [" + repeat("{<<: *a},", 2000) + "]", "line 2: this has too many values"},
		{"merges that add nothing", "a: &a " + keys(99) + "\nl: &l [" + repeat("*a,", 99) + "]\nb: [" + repeat("{<<: *l},", 3000) + "]", "line 3: this has too many values"},
		{"a long tag", "%TAG !t! " + repeat("x", 100_000) + "\n---\n" + repeat("- !t!a b\n", 5000), "line 1: the %TAG"},
		{"a cycle", "a: 1\nb: &b [[*b]]", "line 2: this alias is inside its own anchor"},
	} {
		megabytes, err := firstError(c.text, maxValues)
		if !strings.Contains(fmt.Sprint(err), c.want) || megabytes > maxMegabytes {
			t.Errorf("%s: got %v after %d MB, want %q", c.name, err, megabytes, c.want)
		}
	}
}

func TestTextIsNotTakenForValues(t *testing.T) {
	prose := strings.Repeat("a, b: [c] & d? ", 10_000)
	for name, text := range map[string]string{
		"quoted":               `a: "` + prose + `"`,
		"a block":              "a: |\n  " + prose,
		"a comment":            "a: b # " + prose,
		"some way after lists": "a: [[b]]\nc:\n  d: '" + prose + "'",
		"a directive":          "%TAG !e! tag:example.com,2000:app/\n---\na: !e!b c",
	} {
		if megabytes, err := firstError(text, 100); err != nil || megabytes > 5 {
			t.Errorf("%s: got %v after %d MB", name, err, megabytes)
		}
	}
}

func TestValuesAreCountedWithAliasesWrittenOut(t *testing.T) {
	s := yamlfile.NewStream("a: &a [1, 2]\nb: [*a, *a]", 100)
	if _, err := s.Tree(); err != nil || s.Values() != 11 {
		t.Errorf("got %d values and %v", s.Values(), err)
	}
}

// The first release read each of these.
func TestDenseFilesOfTheFirstReleaseAreRead(t *testing.T) {
	for name, text := range map[string]string{
		"a table in a prompt": "tools: [a]\nsystem: |\n" + strings.Repeat("  1,2,3,4,5,6,7,8,9,0,1,2,3,4,5,6,7,8,9\n", 20_000),
		"a prompt about tags": "system: |\n" + strings.Repeat("  Write %TAG !e! tag:example.com,2000:app/ first.\n", 10),
		"cases as JSON":       "[" + strings.Repeat(`{"a":"b,c:d,e:f,g:h,i:j"},`, 30_000) + "]",
	} {
		var r yamlfile.Reader
		if r.Parse(text) == nil {
			t.Errorf("%s: %v", name, yamlfile.Report("", r.Faults, 1))
		}
	}
}

func TestMemoryDoesNotGrowWithTheFile(t *testing.T) {
	const entries, maxMegabytes = 100_000, 15 // the parser's tree of them all takes over 30 MB
	for name, text := range map[string]string{
		"keys":          "a:\n  b:\n" + strings.Repeat("    k: v\n", entries),
		"quoted lines":  strings.Repeat("- k: 'v\n    w\n    x'\n", entries),
		"brackets":      "# JSON\n[{\n" + strings.Repeat(`"k": "v, [w",`+"\n", entries) + "}]",
		"one long line": "a: {" + strings.Repeat("k: it's,", entries) + "}",
	} {
		s, nodes, start := yamlfile.NewStream(text, 10*entries), 0, liveMegabytes()
		var read func()
		read = func() {
			for range s.Content() {
				if nodes++; nodes == entries && liveMegabytes()-start > maxMegabytes {
					t.Errorf("%s: %d MB are held", name, liveMegabytes()-start)
				}
				read()
			}
		}
		if read(); s.Err() != nil || s.Values() < entries {
			t.Errorf("%s: got %d values and %v", name, s.Values(), s.Err())
		}
	}
}

func liveMegabytes() int {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc >> 20)
}

func TestAFileAtTheLimitOnValuesIsRead(t *testing.T) {
	const items = 33_333 // of three values each
	for _, item := range []string{"- a: b\n  c: d\n", "- {a: 'b, c', d: e}\n", "- - - a\n"} {
		var r yamlfile.Reader
		if root := r.Parse(strings.Repeat(item, items)); root == nil || len(root.Values) != items {
			t.Errorf("%q: %v", item, yamlfile.Report("", r.Faults, 1))
		}
	}
}
