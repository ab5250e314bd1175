package web_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/tenon/tenon/internal/plancheck/pdf/pdftest"
	"github.com/tenon/tenon/internal/plancheck/web"
)

// longReport returns a report in which each page has one door, among eight paragraphs of some lines.
func longReport(format string, pages, lines int) []byte {
	var markdown strings.Builder
	sheets := make([]pdftest.Page, pages)
	for n := 1; n <= pages; n++ {
		fmt.Fprintf(&markdown, "## Room %d\n\n", n)
		content, y := pdftest.Bold(72, 70, 14, fmt.Sprint("Room ", n)), 100.0
		for paragraph := range 8 {
			for line := range lines {
				// Lines that differ only in digits would be taken for running headers.
				bay := []rune{'a' + rune(n/26), 'a' + rune(n%26), 'a' + rune(paragraph), 'a' + rune(line)}
				text := fmt.Sprintf("The walls of bay %s are painted and the floor is oak, under a ceiling of tiles.", string(bay))
				if paragraph == 2 && line == 0 {
					text = fmt.Sprintf("Door %d opens %d in clear.", n, 30+n%3*2)
				}
				markdown.WriteString(text + "\n")
				content += pdftest.Text(72, y, 10, text)
				y += 13
			}
			markdown.WriteString("\n")
			y += 14
		}
		sheets[n-1].Content = content
	}
	if format == "pdf" {
		return pdftest.File(sheets...)
	}
	return []byte(markdown.String())
}

// longReview has a scripted model review a [longReport], and returns the path of its page.
func longReview(t testing.TB, format string, pages, lines int) (*site, string) {
	cfg, _ := withModel(t, doors.Forever())
	s := newSite(t, web.Config{Run: cfg.Run})
	return s, s.finish(s.upload("doors."+format, longReport(format, pages, lines), "code=digest"))
}

func TestALongReviewStartsWithWhatIsInSight(t *testing.T) {
	s, path := longReview(t, "md", 60, 1)
	for query, wanted := range map[string]string{
		"":         "40 cards, 0 gaps, 0 lists of calls, 60 headings",
		"?whole=1": "60 cards, 120 gaps, 1 lists of calls, 60 headings",
	} {
		w := s.do("GET", path+query, "")
		want(t, w, http.StatusOK, `<b id="count-all">60</b>`)
		count := func(text string) int { return strings.Count(w.Body.String(), text) }
		got := fmt.Sprintf("%d cards, %d gaps, %d lists of calls, %d headings",
			count(`id="finding-`), count(`class="card gap"`), count("Each call that the model made"), count(`<h2 id="passage-`))
		if got != wanted {
			t.Errorf("%s%s has %s, want %s", path, query, got, wanted)
		}
	}
}

func TestBrowserCompletesALongReview(t *testing.T) {
	chromium := startBrowser(t)
	s, path := longReview(t, "md", 60, 1)
	b := openTab(t, chromium, s)
	b.do(chromedp.Navigate(b.url + path + "#finding-55"))
	b.onScreen("#report mark.here")
	b.until(`[...document.querySelectorAll(".finding")].map(card => card.dataset.number).join() === Array.from({length: 60}, (_, i) => i + 1).join()`)
	b.counts(".absent", 0)

	b.click("#tab-gaps")
	b.counts(".gap", 120)
	b.click("#tab-findings")
	b.click("#finding-55 [value=dismiss]") // which joins the gaps on either side of it
	b.sees("#finding-55 .decision", "Dismissed")
	b.click("#tab-gaps")
	b.counts(".gap", 119)
	b.click("#tab-calls")
	b.sees("#calls", "404.2.3")
}
