package codes_test

import (
	"errors"
	"os"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/tenon/tenon/internal/plancheck/codes"
	"github.com/tenon/tenon/internal/plancheck/codes/importer"
	"github.com/tenon/tenon/internal/testenv"
)

// search returns the numbers of the top five hits.
func search(t testing.TB, lib *codes.Library, query string, in ...string) []string {
	t.Helper()
	hits, err := lib.Search(t.Context(), in, query, 5)
	if err != nil {
		t.Fatal(err)
	}
	var numbers []string
	for _, h := range hits {
		numbers = append(numbers, h.Number)
	}
	return numbers
}

func published(t testing.TB, folder, file string) codes.Document {
	t.Helper()
	if testing.Short() {
		t.Skip("imports a whole published code")
	}
	doc, _, err := importer.Load(t.Context(), testenv.Data(t, "codes", folder, file))
	if err != nil {
		t.Fatal(err)
	}
	return doc
}

func TestSearch(t *testing.T) {
	lib := add(t, open(t, ""), "sample", sample)
	for query, want := range map[string]string{
		"ECLAIRAGE securite":        "R*111-2",
		"e\u0301clairage":           "R*111-2",
		"oeuvre":                    "R*111-2",
		"local":                     "R*111-2",
		"how narrow may a door be?": "404.2.3",
		`2'-9"`:                     "404.2.3",
		"threhsold":                 "404.2.4",
		"thressholds":               "404.2.4",
		"sill":                      "404.2.4",
		"½″":                        "404.2.4",
		"1 in 15":                   "405",
		"6.67%":                     "405",
		"psf":                       "90.5(c)(3)",
		"ramps, see § 404.2.4":      "404.2.4",
		"405":                       "405",
		`text:"ramp* NOT (NEAR`:     "405",
	} {
		if got := search(t, lib, query, "sample"); len(got) == 0 || got[0] != want {
			t.Errorf("%q found %v, want %s first", query, got, want)
		}
	}
	if got := search(t, lib, "footings", "sample"); got != nil {
		t.Errorf("a footing is no foot, yet found %v", got)
	}
}

func TestSearchSeveralCodes(t *testing.T) {
	lib := add(t, open(t, t.TempDir()), "sample", sample)
	for _, in := range [][]string{nil, {"sample", codes.Digest, "Sample"}} {
		hits, err := lib.Search(t.Context(), in, "thresholds", 2)
		if err != nil || len(hits) != 2 || hits[0].Code == hits[1].Code || hits[0].Score < hits[1].Score {
			t.Fatalf("got %+v, %v", hits, err)
		}
		for _, h := range hits {
			if h.Summary != (h.Code == codes.Digest) || h.Summary != (h.Notice != "") {
				t.Errorf("wrongly labelled: %+v", h)
			}
		}
	}
	if _, err := lib.Search(t.Context(), []string{"other"}, "door", 0); !errors.Is(err, codes.ErrNoCode) {
		t.Errorf("got %v", err)
	}
}

func TestAnyTextIsSafe(t *testing.T) {
	if testing.Short() {
		t.Skip("runs hundreds of searches")
	}
	lib := open(t, "")
	piece := rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{
		`"`, "'", "*", "(", ")", " OR ", " AND ", "NEAR(", "^", ":", "-", "\x00", "\xff", " in ", "1", "0%", "٣", " ft ", "door", "§", ".",
	}))
	rapid.Check(t, func(rt *rapid.T) {
		text := strings.Join(rapid.SliceOf(piece).Draw(rt, "text"), "")
		if hits, err := lib.Search(t.Context(), nil, text, 3); err != nil || hits == nil {
			rt.Fatalf("Search: %v, %v", hits, err)
		}
		_, err := lib.Lookup(t.Context(), codes.Digest, text)
		if _, missing := errors.AsType[*codes.NotFoundError](err); err != nil && !missing {
			rt.Fatalf("Lookup: %v", err)
		}
	})
	if len(search(t, lib, strings.Repeat("ramp slope ", 1e6))) == 0 {
		t.Error("a long query found nothing")
	}
}

// The questions in testdata are model-written and model-labelled. Those held
// out measure the search only so long as it is not tuned on them.
func TestSearchQuality(t *testing.T) {
	lib := add(t, open(t, ""), "ada", published(t, "us-ada-2010", "2010-stds.md"))
	for file, least := range map[string]int{
		testenv.Data(t, "codes", "us-ada-2010", "checklist-questions.tsv"): 60,
		"testdata/site-questions.tsv":                                      55,
		"testdata/held-out-questions.tsv":                                  16,
		"testdata/sampled-questions.tsv":                                   30,
	} {
		data, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		rows := strings.Split(strings.TrimSpace(string(data)), "\n")[1:]
		found := 0
		for _, row := range rows {
			cells := strings.Split(strings.TrimSpace(row), "\t")
			right := func(n string) bool { return slices.Contains(strings.Split(cells[2], ","), n) }
			if slices.ContainsFunc(search(t, lib, cells[1], "ada"), right) {
				found++
			}
		}
		t.Logf("%s: %d of %d in the top 5", file, found, len(rows))
		if found < least {
			t.Errorf("%s: want at least %d", file, least)
		}
	}
}

func BenchmarkSearchFrench(b *testing.B) {
	lib := add(b, open(b, b.TempDir()), "cch", published(b, "fr-cch-2017", "LEGITEXT000006074096.md"))
	for _, c := range [][2]string{
		{"rare", "ascenseur obligatoire"},
		{"common", "logement"},
		{"phrase", "sécurité incendie dans les établissements recevant du public"},
		{"question", "Quelle est la surface habitable minimale d'un logement neuf pour quatre habitants ?"},
	} {
		b.Run(c[0], func(b *testing.B) {
			for b.Loop() {
				if len(search(b, lib, c[1], "cch")) != 5 {
					b.Fatal("too few hits")
				}
			}
		})
	}
}
