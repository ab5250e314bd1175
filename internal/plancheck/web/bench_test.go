package web_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/tenon/tenon/internal/plancheck/review/reviewtest"
	"github.com/tenon/tenon/internal/plancheck/web"
)

// A page of a report is taken to be 3,000 bytes, with three findings.
func BenchmarkReviewPage(b *testing.B) {
	for _, pages := range []int{50, 500} {
		b.Run(fmt.Sprint(pages, "pages"), func(b *testing.B) {
			cfg, _ := withModel(b, doors.Forever())
			s := newSite(b, web.Config{Run: cfg.Run})
			path := s.finish(s.upload("doors.md", reviewtest.Schedule(3*pages), "code=digest"))
			b.ReportAllocs()
			for b.Loop() {
				if w := s.do("GET", path, ""); w.Code != http.StatusOK {
					b.Fatal(w.Body)
				}
			}
		})
	}
}
