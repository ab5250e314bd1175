package importer_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/tenon/tenon/internal/plancheck/codes"
	"github.com/tenon/tenon/internal/plancheck/codes/importer"
	"github.com/tenon/tenon/internal/testenv"
)

func library(t *testing.T) *codes.Library {
	t.Helper()
	lib, err := codes.Open(t.Context(), "")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = lib.Close() })
	return lib
}

func TestPublishedCodes(t *testing.T) {
	if testing.Short() {
		t.Skip("imports whole published codes")
	}
	for _, c := range []struct {
		folder, file, edition string
		numbered              string // a pattern, and how many section numbers match it
		count                 int
		tables                int // -1 where diagrams blur the count
		figures               map[string]string
	}{
		{"us-ada-2010", "2010-stds.md", "2010", `^\d{3,4}\.`, 1020, 22, map[string]string{
			"§ 404.2.3": "32 inches", "208.2": "| 26 to 50 | 2 |", "224.2": "806.2", "608.8": "shower", "1004": "1004.1",
			"35.151(i)(2)": "curb", "36.403(f)(1)": "20%",
		}},
		{"us-hud-3280-excerpt", "section-3280.305.md", "2021", `^3280\.305\([a-k]\)$`, 11, 3, map[string]string{
			"3280.305(c)(3)": "| North Zone | 40 |", "3280.305(c)(1)(ii)(B)": "±47", "3280.305(h)(5)(i)(E)": "3280.504", "3280.305(i)(2)": "corrosion",
		}},
		{"us-ecfr-format-sample", "ECFR-title1.xml", "2022", `^\d[^(]*$`, 288, 1, map[string]string{
			"1 CFR 17.2(c)": "| Monday | Wednesday | Thursday |", "304.9(c)(1)(ii)": "$5.00", "304.9(i)": "$250",
		}},
		{"fr-cch-2017", "LEGITEXT000006074096.md", "2017", `^\*?[LRD]`, 3440, 0, map[string]string{
			"R. 111-2": "14 mètres", "L111-9-1 A": "thermique", "Annexe I à l'article R331-65": "Article 17",
		}},
		{"uk-approved-documents", "Approved_Document_K.pdf", "2013", `^1\.\d+$`, 42, -1, map[string]string{
			"1.3": "| 150 | 190 | 250 | 400 |", "Diagram 1.4": "1.9m", "Table 1.1": "| | Rise* | Rise* | Going* | Going* |", "2.9": "1500mm", "10.2": "100mm", "K1": "ladders",
		}},
		{"uk-approved-documents", "Approved_Document_A-Content.pdf", "", `^2[A-E]\d+$`, 47, -1, map[string]string{
			"2C10": "140mm", "2C38": "36m²", "2E4": "0.45m", "A2": "subsoil", "Table 10": "| 250 | 300 | 400 | 500 | 600 | 650 |", "Diagram 20": "picture",
		}},
		{"uk-approved-documents", "Approved_Document_G.pdf", "2015", `^A\d+$`, 28, -1, map[string]string{
			"3.65": "48", "Table 3.1": "| G¾ | 22mm | 35mm | Up to 18m | 1.4m |", "Appendix B": "nitrite", "Key terms": "Tundish", "Performance": "wholesome",
		}},
		{"uk-approved-documents", "Approved_Document_M_vol_2.pdf", "2015", `^1\.\d+$`, 39, -1, map[string]string{
			"1.26": "| 5m | 1:15 | 333mm |", "Table 2": "| 825 | 775 |", "5.4": "heat emitters", "M2": "extension",
		}},
	} {
		t.Run(c.file, func(t *testing.T) {
			doc, report, err := importer.Load(t.Context(), testenv.Data(t, "codes", c.folder, c.file))
			if err != nil {
				t.Fatal(err)
			}
			count, numbered := 0, regexp.MustCompile(c.numbered)
			for _, p := range doc.Provisions {
				if numbered.MatchString(p.Number) {
					count++
				}
			}
			if count != c.count || c.tables >= 0 && report.Tables != c.tables || !strings.Contains(doc.Edition, c.edition) || doc.Gaps != nil {
				t.Errorf("%d sections match, edition %q\n%v", count, doc.Edition, report)
			}
			lib := library(t)
			if code, err := lib.Add(t.Context(), "code", doc); err != nil || code.Sections != report.Sections {
				t.Fatalf("added %+v, %v", code, err)
			}
			for number, want := range c.figures {
				if s, err := lib.Lookup(t.Context(), "code", number); err != nil || !strings.Contains(s.Text, want) {
					t.Errorf("%s lacks %q: %.200q, %v", number, want, s.Text, err)
				}
			}
		})
	}
}
