package web_test

import (
	"fmt"
	"net/http"
	"testing"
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
