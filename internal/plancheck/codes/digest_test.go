package codes_test

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tenon/tenon/internal/plancheck/codes"
)

// digestSections returns every section of the digest.
func digestSections(t *testing.T, lib *codes.Library) []codes.Section {
	t.Helper()
	data, err := os.ReadFile("digest.txt")
	if err != nil {
		t.Fatal(err)
	}
	var all []codes.Section
	for _, m := range regexp.MustCompile(`(?m)^(\d\S*) \| `).FindAllStringSubmatch(string(data), -1) {
		all = append(all, lookup(t, lib, codes.Digest, m[1]))
	}
	if code, err := lib.Code(t.Context(), codes.Digest); err != nil || !code.Summary || code.Sections != len(all) {
		t.Fatalf("the digest is %+v, %v; want a summary of %d sections", code, err, len(all))
	}
	return all
}

func TestDigestIsLabelled(t *testing.T) {
	provisions := 0
	for _, s := range digestSections(t, open(t, "")) {
		if !s.Summary || s.Notice != codes.SummaryNotice || s.Text == "" || s.Edition == "" {
			t.Errorf("incomplete: %+v", s)
		}
		if strings.HasPrefix(s.Number, "3280") != strings.HasPrefix(s.Title, "24 CFR") {
			t.Errorf("%s is credited to %s", s.Number, s.Title)
		}
		if s.OwnText != "" {
			provisions++
		}
	}
	if t.Logf("%d provisions", provisions); provisions < 60 {
		t.Error("want at least 60")
	}
}

var (
	notFigure = regexp.MustCompile(`exception \d|\([a-z]\)(\(\w+\))+`)
	figure    = regexp.MustCompile(`[-±]?(?:l/)?\d+(?:[.:/]\d+)*(?: \d/\d)?(?: (?:inch|mm|feet|psf|mph|pound|degree|second|percent|n\b))?`)
	// The sources spell some figures out, or put their unit elsewhere.
	spelled = strings.NewReplacer(
		"five pounds per square foot", "5 psf", " pounds per square foot", " psf", " lb/ft 2", " psf", "200-pound", "200 pound",
		"one-inch", "1 inch", "one-eighth", "1/8", "one-fourth", "1/4", "one-third", "1/3", "one-sixth", "1/6",
		"six inches", "6 inches", "eight-feet", "8 feet", "−", "-",
		"north zone | 40", "40 psf", "middle zone | 30", "30 psf", "south zone | 20", "20 psf",
	)
)

func figures(text string) []string {
	return figure.FindAllString(notFigure.ReplaceAllString(spelled.Replace(strings.ToLower(text)), ""), -1)
}

func TestDigestAgreesWithSources(t *testing.T) {
	lib := add(t, open(t, ""), "ada", published(t, "us-ada-2010", "2010-stds.md"))
	add(t, lib, "hud", published(t, "us-hud-3280-excerpt", "section-3280.305.md"))
	checked := 0
	for _, s := range digestSections(t, lib) {
		code := "ada"
		if strings.HasPrefix(s.Number, "3280") {
			code = "hud"
		}
		source := lookup(t, lib, code, s.Number)
		if code == "ada" && s.Heading != source.Heading {
			t.Errorf("%s is headed %q, and in the source %q", s.Number, s.Heading, source.Heading)
		}
		stated := figures(source.Text)
		for _, f := range figures(s.OwnText) {
			if checked++; !slices.Contains(stated, f) {
				t.Errorf("%s: %q is not among the source's figures %q", s.Number, f, stated)
			}
		}
		prose := func(text string) []string {
			return regexp.MustCompile(`[a-z]{3,}`).FindAllString(strings.ToLower(text), -1)
		}
		ours, theirs := prose(s.OwnText), strings.Join(prose(source.Text), " ")
		const run = 8
		for i := range len(ours) - run + 1 {
			if copied := strings.Join(ours[i:i+run], " "); strings.Contains(theirs, copied) {
				t.Errorf("%s repeats the source's words: %q", s.Number, copied)
			}
		}
	}
	if t.Logf("%d figures", checked); checked < 200 {
		t.Error("too few figures were recognised")
	}
}
