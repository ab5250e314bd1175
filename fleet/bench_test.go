package fleet_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"testing"
	"time"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/fleet"
)

// BenchmarkTakeover is the time from a SIGKILL during a request to the same request
// from another worker.
func BenchmarkTakeover(b *testing.B) {
	var worst time.Duration
	for i := range b.N {
		b.StopTimer()
		asked := make(chan struct{})
		model := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
			_, _ = io.Copy(io.Discard, r.Body)
			asked <- struct{}{}
			<-r.Context().Done()
		}))
		b.Cleanup(model.Close)
		s := newSite(b)
		o := orders{Site: s, Model: model.URL}
		victim := o.spawn()
		s.submit(s.fleet(o.config()), "a")
		<-asked
		heir := o.spawn()
		time.Sleep(time.Duration(i) * 3 * time.Second / time.Duration(b.N)) // anywhere between two heartbeats
		b.StartTimer()
		began := time.Now()
		check(b, victim.Kill())
		<-asked
		worst = max(worst, time.Since(began))
		check(b, heir.Kill())
	}
	b.ReportMetric(worst.Seconds(), "worst-s")
}

// BenchmarkSteps runs one conversation at a time against a model that answers at
// once, on a fleet and in this process, with the same store.
func BenchmarkSteps(b *testing.B) {
	for _, calls := range []int64{0, 100} {
		s := newSite(b)
		o := orders{Site: s, Model: plainModel(b, "echo", calls, 0)}
		o.spawn()
		f := s.fleet(o.config())
		agent, err := tenon.New(o.config())
		check(b, err)
		b.Run(fmt.Sprintf("steps=%d/local", 2*calls+1), func(b *testing.B) {
			for b.Loop() {
				_, err := agent.Run(b.Context(), "Go.")
				check(b, err)
			}
		})
		b.Run(fmt.Sprintf("steps=%d/fleet", 2*calls+1), func(b *testing.B) {
			for b.Loop() {
				c, err := f.Submit(b.Context(), "Go.", nil)
				check(b, err)
				expectAnswer(b, c, "Done.")
			}
		})
	}
}

// BenchmarkThroughput works off a backlog of five-turn conversations, against a
// model that takes half a second, with workers that each hold 20 at once.
func BenchmarkThroughput(b *testing.B) {
	for _, workers := range []int{1, 2, 4} {
		b.Run(fmt.Sprintf("workers=%d", workers), func(b *testing.B) {
			s := newSite(b)
			o := orders{Site: s, Model: plainModel(b, "echo", 4, time.Second/2), Concurrency: 20}
			f := s.fleet(o.config())
			all := make([]*fleet.Conversation, b.N*workers*100)
			for i := range all {
				all[i] = s.submit(f, strconv.Itoa(i))
			}
			b.ResetTimer()
			for range workers {
				o.spawn()
			}
			for _, c := range all {
				expectAnswer(b, c, "Done.")
			}
			b.ReportMetric(float64(len(all))/b.Elapsed().Seconds(), "conversations/s")
		})
	}
}
