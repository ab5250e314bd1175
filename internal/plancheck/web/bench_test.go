package web_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/tenon/tenon/internal/testenv/browser"
)

// BenchmarkFirstView asks a server that has just started for a review's page.
func BenchmarkFirstView(b *testing.B) {
	for _, format := range []string{"md", "pdf"} {
		for _, pages := range []int{50, 500} {
			b.Run(fmt.Sprint(format, "/", pages, "pages"), func(b *testing.B) {
				s, path := longReview(b, format, pages, 4)
				b.ReportAllocs()
				for b.Loop() {
					b.StopTimer()
					s.stop()
					s.start()
					b.StartTimer()
					w := s.do("GET", path, "")
					if w.Code != http.StatusOK {
						b.Fatal(w.Body)
					}
					b.ReportMetric(float64(w.Body.Len()), "B/page")
				}
			})
		}
	}
}

// BenchmarkFirstViewInABrowser reports when a browser has painted the page of a 500-page
// review, from a server that has just started, and when that page's scripts have run.
func BenchmarkFirstViewInABrowser(b *testing.B) {
	chromium := browser.Start(b)
	for _, format := range []string{"md", "pdf"} {
		b.Run(format, func(b *testing.B) {
			s, path := longReview(b, format, 500, 4)
			server := httptest.NewServer(s)
			defer server.Close()
			tab := browser.Open(b, chromium, "about:blank")
			var painted, ready float64
			for b.Loop() {
				tab.Do(chromedp.Navigate("about:blank"))
				s.stop()
				s.start()
				tab.Do(chromedp.Navigate(server.URL + path))
				tab.OnScreen("#finding-1")
				tab.Until(`performance.getEntriesByName("first-contentful-paint").length > 0`)
				painted += browser.Await[float64](tab, `performance.getEntriesByName("first-contentful-paint")[0].startTime`)
				ready += browser.Await[float64](tab, `performance.getEntriesByType("navigation")[0].domContentLoadedEventEnd`)
			}
			b.ReportMetric(painted/float64(b.N), "ms/painted")
			b.ReportMetric(ready/float64(b.N), "ms/ready")
		})
	}
}
