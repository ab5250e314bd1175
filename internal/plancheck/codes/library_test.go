package codes_test

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tenon/tenon/internal/plancheck/codes"
)

// sample is an invented code.
var sample = codes.Document{Title: "Sample Code", Edition: "2030", Provisions: []codes.Provision{
	{Heading: "Chapter 4: Routes"},
	{Depth: 1, Number: "404", Heading: "Doors"},
	{Depth: 2, Number: "404.2", Heading: "Manual Doors", Text: "Exception: cupboard doors."},
	{Depth: 3, Number: "404.2.3", Heading: "Clear Width", Text: "An opening is 33 inches wide or more.", Advisories: []codes.Advisory{{Title: "Tip", Text: "Wider is kinder.", Binding: true}}},
	{Depth: 3, Number: "404.2.4", Heading: "Thresholds", Text: "A threshold is at most 1/2 inch high."},
	{Depth: 1, Number: "405", Heading: "Ramps", Text: "A ramp is no steeper than 1:15.\n\nTable 404.2 Runs\n| Short | Long |"},
	{Number: "90.5", Heading: "Loads"},
	{Depth: 1, Number: "90.5(c)(3)", Heading: "Snow", Text: "Roofs carry 35 pounds per square foot."},
	{Number: "R*111-2", Text: "Les locaux où sont installées les œuvres ont un éclairage de sécurité."},
	{Number: "L111-2", Text: "Le maire tient un registre."},
}}

func open(t testing.TB, dir string) *codes.Library {
	t.Helper()
	lib, err := codes.Open(t.Context(), dir)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := lib.Close(); err != nil {
			t.Error(err)
		}
	})
	return lib
}

func add(t testing.TB, lib *codes.Library, name string, doc codes.Document) *codes.Library {
	t.Helper()
	if _, err := lib.Add(t.Context(), name, doc); err != nil {
		t.Fatal(err)
	}
	return lib
}

func lookup(t *testing.T, lib *codes.Library, code, section string) codes.Section {
	t.Helper()
	s, err := lib.Lookup(t.Context(), code, section)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func names(t *testing.T, lib *codes.Library) []string {
	t.Helper()
	list, err := lib.List(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	var all []string
	for _, c := range list {
		all = append(all, c.Name)
	}
	return all
}

func oneRule(text string) codes.Document {
	return codes.Document{Provisions: []codes.Provision{{Number: "1", Text: text}}}
}

func TestSectionHoldsItsFamily(t *testing.T) {
	lib := add(t, open(t, ""), "sample", sample)
	want := codes.Section{
		Code: "sample", Title: "Sample Code", Edition: "2030", Number: "404.2", Heading: "Manual Doors",
		OwnText:    "Exception: cupboard doors.",
		Text:       "Exception: cupboard doors.\n\n404.2.3 Clear Width\nAn opening is 33 inches wide or more.\n\n404.2.4 Thresholds\nA threshold is at most 1/2 inch high.",
		Parents:    []codes.Ref{{Heading: "Chapter 4: Routes"}, {Number: "404", Heading: "Doors"}},
		Children:   []codes.Ref{{Number: "404.2.3", Heading: "Clear Width"}, {Number: "404.2.4", Heading: "Thresholds"}},
		Advisories: []codes.Advisory{{Title: "Tip", Text: "Wider is kinder."}},
	}
	if got := lookup(t, lib, "SAMPLE", "404.2"); !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
	if got := lookup(t, lib, "sample", "404.2.3").Parents[2].Text; got != want.OwnText {
		t.Errorf("the parent's exception is %q", got)
	}
}

func TestLookupForms(t *testing.T) {
	lib := add(t, open(t, ""), "sample", sample)
	for want, forms := range map[string][]string{
		"404.2.3":    {"§ 404.2.3", "§404.2.3.", "Section\u00a0404.2.3", " sec. 404.2.3 ", "404.2.3 Clear Width", "2010 ADA Standards § 404.2.3", "404.2.3, Exception 1"},
		"405":        {"section 405", "405 Ramps", "405 (Ramps)", "table 404.2"},
		"90.5(c)(3)": {"24 CFR 90.5(c)(3)", "§ 90.5 (c) (3)", "90.5(C)(3)"},
		"R*111-2":    {"R. 111-2", "r111-2", "Article R.* 111‑2", "art. *R111–2", "l'article R. 111-2 du CCH"},
	} {
		for _, form := range forms {
			if got := lookup(t, lib, "sample", form).Number; got != want {
				t.Errorf("%q found %s, want %s", form, got, want)
			}
		}
	}
}

func TestNearMisses(t *testing.T) {
	lib := add(t, open(t, ""), "sample", sample)
	for asked, want := range map[string]string{
		"404.2.33": "404.2.3", "404.2.3(a)": "404.2.3", "404.23": "404.2.3", "405.9": "405", "(c)(3)": "90.5(c)(3)",
		"111-2": "R*111-2", "R111-2 bis": "R*111-2", "Annexe à l'article R111-2": "R*111-2",
		"404.2.3 and 404.2.4": "404.2.3", "Table 404.2.4": "404.2.4", "thresholds": "404.2.4", "": "", strings.Repeat("9", 1e6): "",
	} {
		_, err := lib.Lookup(t.Context(), "sample", asked)
		missing, ok := errors.AsType[*codes.NotFoundError](err)
		if !ok {
			t.Errorf("%.20q: got %v", asked, err)
		} else if first := append(missing.Near, codes.Ref{})[0].Number; first != want || !strings.Contains(err.Error(), want) {
			t.Errorf("%.20q: %v, want %q first", asked, err, want)
		}
	}
}

func TestAddReplaceRemove(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "my codes #1 é 100%")
	lib := add(t, add(t, open(t, dir), "b", oneRule("old wording")), "a", sample)
	add(t, lib, "B", oneRule("new \x1b[31mwording"))

	again := open(t, dir)
	if got := names(t, again); !slices.Equal(got, []string{"a", "B", codes.Digest}) {
		t.Errorf("codes are %v", got)
	}
	if got := lookup(t, again, "b", "1").Text; got != "new [31mwording" {
		t.Errorf("text is %q", got)
	}
	if got := search(t, again, "old", "b"); len(got) != 0 {
		t.Errorf("replaced text is still found: %v", got)
	}
	if err := again.Remove(t.Context(), "b"); err != nil {
		t.Fatal(err)
	}
	if _, err := lib.Lookup(t.Context(), "b", "1"); !errors.Is(err, codes.ErrNoCode) || !strings.Contains(err.Error(), "a, digest") {
		t.Errorf("after Remove: %v", err)
	}
	if lib.Remove(t.Context(), "Digest") == nil {
		t.Error("the digest was removed")
	}
}

func TestFailedAddChangesNothing(t *testing.T) {
	lib := add(t, open(t, t.TempDir()), "a", oneRule("kept"))
	twice := codes.Document{Provisions: []codes.Provision{{Number: "R*1"}, {Number: "R. 1"}}}
	for _, c := range []struct {
		name string
		doc  codes.Document
		want string
	}{
		{"a", twice, "two sections"},
		{"a", codes.Document{}, "no numbered sections"},
		{"digest", sample, "built-in"},
		{"../a", sample, "cannot name a code"},
	} {
		if _, err := lib.Add(t.Context(), c.name, c.doc); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := lib.Add(ctx, "a", sample); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	if got := lookup(t, lib, "a", "1").Text; got != "kept" {
		t.Errorf("text is %q", got)
	}
}

func execSQL(t *testing.T, dir, statement string) {
	t.Helper()
	db, err := sql.Open("sqlite3", filepath.Join(dir, "codes.db"))
	if err == nil {
		_, err = db.ExecContext(t.Context(), statement)
		err = errors.Join(err, db.Close())
	}
	if err != nil {
		t.Fatal(err)
	}
}

func TestAddThatFailsMidwayIsUndone(t *testing.T) {
	dir := t.TempDir()
	lib := add(t, open(t, dir), "a", oneRule("kept"))
	execSQL(t, dir, "CREATE TRIGGER fail BEFORE INSERT ON sections WHEN new.number = '405' BEGIN SELECT raise(ABORT, 'disk full'); END")
	if _, err := lib.Add(t.Context(), "a", sample); err == nil {
		t.Fatal("no error")
	}
	if got := search(t, lib, "kept", "a"); !slices.Equal(got, []string{"1"}) {
		t.Errorf("search finds %v", got)
	}
}

func TestOpenRefuses(t *testing.T) {
	newer, foreign, damaged := t.TempDir(), t.TempDir(), t.TempDir()
	open(t, newer)
	execSQL(t, foreign, "CREATE TABLE postcodes (code)")
	execSQL(t, newer, "PRAGMA user_version = 99")
	if err := os.WriteFile(filepath.Join(damaged, "codes.db"), []byte(strings.Repeat("not a database ", 99)), 0o600); err != nil {
		t.Fatal(err)
	}
	for dir, want := range map[string]string{newer: "upgrade plancheck", foreign: "another program", damaged: "is damaged"} {
		if _, err := codes.Open(t.Context(), dir); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// TestSharedFolder has processes create one library at once, then replace a
// code while their goroutines read it.
func TestSharedFolder(t *testing.T) {
	var wg sync.WaitGroup
	defer wg.Wait()
	dir, others := os.Getenv("CODES_TEST_FOLDER"), 2
	if testing.Short() {
		others = 0 // the race detector sees only goroutines
	}
	if dir == "" {
		dir = t.TempDir()
		for range others {
			cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestSharedFolder$")
			cmd.Env = append(os.Environ(), "CODES_TEST_FOLDER="+dir)
			wg.Go(func() {
				if out, err := cmd.CombinedOutput(); err != nil {
					t.Errorf("%v: %s", err, out)
				}
			})
		}
	}
	lib := add(t, open(t, dir), "shared", sample)
	for range 3 {
		wg.Go(func() {
			for range 5 {
				_, err := lib.Add(t.Context(), "shared", sample)
				hits, searchErr := lib.Search(t.Context(), []string{"shared"}, "threshold", 1)
				if err = errors.Join(err, searchErr); err != nil || len(hits) != 1 || hits[0].Number != "404.2.4" {
					t.Errorf("got %v, %v", hits, err)
				}
			}
		})
	}
}

func Example() {
	ctx := context.Background()
	lib, err := codes.Open(ctx, "")
	if err != nil {
		panic(err)
	}
	defer func() { _ = lib.Close() }()

	hits, err := lib.Search(ctx, nil, "How far may a floor sag?", 1)
	if err != nil {
		panic(err)
	}
	fmt.Println(hits[0].Number, hits[0].Heading)
	fmt.Println(hits[0].Notice)
	// Output:
	// 3280.305(d)(1) Deflection of framing
	// Summary, not the legal text: check the published code before relying on it.
}
