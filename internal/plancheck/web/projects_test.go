package web_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tenon/tenon/internal/plancheck/review"
	"github.com/tenon/tenon/internal/plancheck/review/reviewtest"
	"github.com/tenon/tenon/internal/plancheck/web"
)

// fill stores n reviews that can be listed but not opened, in projects of some
// rounds each. It returns the paths of their manifests.
func (s *site) fill(n, rounds int) (paths []string) {
	must := func(err error) {
		if err != nil {
			s.t.Fatal(err)
		}
	}
	sum, err := s.svc.Create(s.t.Context(), review.Request{Name: "a.md", Data: reviewtest.Schedule(1)})
	must(err)
	data, err := os.ReadFile(filepath.Join(s.dir, "reviews", sum.ID, "review.json"))
	must(err)
	must(s.svc.Delete(s.t.Context(), sum.ID))
	var m map[string]any
	must(json.Unmarshal(data, &m))
	for i := range n {
		id, round := fmt.Sprintf("%08x", i), i%rounds+1
		m["id"], m["project"], m["round"] = id, fmt.Sprintf("%08x", i-i%rounds), round
		m["report"], m["status"] = fmt.Sprintf("lot-%d-round-%d.md", i/rounds, round), review.Complete
		m["created"], m["counts"] = sum.Created.Add(time.Duration(i-n)*time.Hour), review.Counts{DoesNotComply: i % 4, Complies: 9}
		data, err := json.Marshal(m)
		must(err)
		paths = append(paths, filepath.Join(s.dir, "reviews", id, "review.json"))
		must(os.Mkdir(filepath.Dir(paths[i]), 0o700))
		must(os.WriteFile(paths[i], data, 0o600))
	}
	return paths
}

func TestEveryReviewIsOnOnePage(t *testing.T) {
	s := newSite(t, web.Config{})
	s.fill(180, 3)
	var all string
	for page := range 3 {
		all += s.do("GET", fmt.Sprint("/?page=", page+1), "").Body.String()
	}
	for i := range 180 {
		if n := strings.Count(all, fmt.Sprintf(`href="/reviews/%08x"`, i)); n != 1 {
			t.Errorf("review %d has %d links", i, n)
		}
	}
	for query, text := range map[string]string{"page=99": "Page 3 of 3", "page=-1": "Page 1 of 3", "page=x": "Page 1 of 3", "q=digest+complete": "page=2&amp;q=digest"} {
		want(t, s.do("GET", "/?"+query, ""), http.StatusOK, text)
	}
}

func BenchmarkProjectList(b *testing.B) {
	s := newSite(b, web.Config{})
	s.fill(2000, 1)
	size := 0
	for b.Loop() {
		size = s.do("GET", "/", "").Body.Len()
	}
	b.ReportMetric(float64(size), "bytes/page")
}

func TestSearchFindsTheLettersNames(t *testing.T) {
	cfg, _ := withModel(t, doors.Forever())
	s := newSite(t, cfg)
	path := s.finish(s.upload("a.md", reviewtest.Schedule(1), "code=digest"))
	want(t, s.do("POST", path+"/letter", "project=Juniper+<Flats>%0A4+Mill+Lane&permit=BP-114"), http.StatusSeeOther)
	for _, query := range []string{"", "juniper+mill", "bp-114"} {
		want(t, s.do("GET", "/?q="+query, ""), http.StatusOK, path, "<b>Juniper &lt;Flats&gt;</b> · BP-114")
	}
	want(t, s.do("GET", "/?q=bp-115", ""), http.StatusOK, "No project matches")
}
