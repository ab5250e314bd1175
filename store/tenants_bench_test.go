package store_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/store"
)

// BenchmarkTenant searches 100,000 conversations, which take a few minutes to store on
// each. One tenant has every fifth, and a thousand others have 80 each.
func BenchmarkTenant(b *testing.B) {
	const conversations = 100_000
	eachStore(b, func(b *testing.B, kind backend) {
		ctx, place := b.Context(), kind.place(b)
		s := open(b, place)
		for i := range conversations {
			tenant := fmt.Sprint(i % 1250)
			if i%5 == 0 {
				tenant = "large"
			}
			must(b, s.Append(ctx, tenon.Batch{
				ID: fmt.Sprintf("conversation %013d", i), State: tenon.StateDone, Records: [][]byte{make([]byte, 1000)},
				Metadata: map[string]string{"app": "support", "tenant": tenant, "user": fmt.Sprint(i % 20_011)},
				Total:    tenon.Usage{Turns: 3, InputTokens: 4000, OutputTokens: 500, CacheReadTokens: 90_000, Dollars: 0.04},
			}))
		}
		if kind.pool != nil { // as autovacuum does within a minute
			must(b, openRaw(b, kind, place).exec(ctx, `ANALYZE`))
		}

		for _, search := range []struct {
			name string
			opts store.ListOptions
			want int
		}{
			{"small", store.ListOptions{Metadata: map[string]string{"tenant": "1"}}, 80},
			{"small and a common pair", store.ListOptions{Metadata: map[string]string{"tenant": "1", "app": "support"}}, 80},
			{"large", store.ListOptions{Metadata: map[string]string{"tenant": "large"}}, 20_000},
			{"large and a common pair", store.ListOptions{Metadata: map[string]string{"tenant": "large", "app": "support"}}, 20_000},
			{"large and a rare state", store.ListOptions{Metadata: map[string]string{"tenant": "large"}, States: []tenon.State{tenon.StateWaiting}}, 0},
		} {
			b.Run(search.name+"/list", func(b *testing.B) {
				measure(b, func() {
					page, err := s.List(ctx, &search.opts)
					if err != nil || len(page.Conversations) != min(search.want, 100) {
						b.Fatalf("listed %d, %v", len(page.Conversations), err)
					}
				})
			})
			b.Run(search.name+"/total", func(b *testing.B) {
				measure(b, func() {
					total, err := s.Total(ctx, &search.opts)
					if err != nil || total.Conversations != search.want {
						b.Fatalf("the total is %+v, %v", total, err)
					}
				})
			})
		}

		began := time.Now()
		n, err := s.DeleteMatching(ctx, map[string]string{"tenant": "large"})
		must(b, err)
		b.Logf("deleting %d conversations took %v", n, time.Since(began))
	})
}

// measure also reports the fastest call of f, which other work on the machine affects least.
func measure(b *testing.B, f func()) {
	best := time.Hour
	for b.Loop() {
		began := time.Now()
		f()
		best = min(best, time.Since(began))
	}
	b.ReportMetric(best.Seconds()*1000, "best-ms")
}

// BenchmarkMigration opens tables of format 1 that have 100,000 conversations of six records.
func BenchmarkMigration(b *testing.B) {
	eachStore(b, func(b *testing.B, kind backend) {
		for b.Loop() {
			b.StopTimer()
			place := kind.place(b)
			copyOld(b, thaw(b, kind, place, "testdata/tables1"), 100_000)
			b.StartTimer()
			open(b, place)
		}
	})
}
