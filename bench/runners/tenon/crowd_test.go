package main

import (
	"context"
	"net"
	"net/http"
	"net/http/httptest"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/tenon/tenon/bench/internal/mock"
	"github.com/tenon/tenon/bench/internal/work"
)

const crowd = 10_000

// A crowd of conversations reuses its connections, and leaves nothing behind.
func TestCrowdLeavesNothingBehind(t *testing.T) {
	defer goleak.VerifyNone(t)
	const connections = 2000 // both ends are in this process, and each takes a file
	w := work.Work{Tools: 2, Turns: 2, Deltas: 5, ResultBytes: 1000, CallMillis: []int{0}, Latency: 50 * time.Millisecond}
	var opened, open atomic.Int64
	srv := httptest.NewUnstartedServer(mock.New(w))
	srv.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		switch state {
		case http.StateNew:
			opened.Add(1)
			open.Add(1)
		case http.StateClosed:
			open.Add(-1)
		}
	}
	srv.Start()
	defer srv.Close()
	w.URL, work.HTTP.Transport.(*http.Transport).MaxConnsPerHost = srv.URL, connections
	converse, err := prepare(w)
	if err != nil {
		t.Fatal(err)
	}

	var heap [2]int64
	for wave := range heap {
		opened.Store(0)
		var all sync.WaitGroup
		all.Add(crowd)
		together := work.Converse(func(ctx context.Context) (string, error) {
			all.Done()
			all.Wait()
			return converse(ctx)
		})
		if err := together.Repeat(crowd, true); err != nil {
			t.Fatalf("%.500v", err)
		}
		work.HTTP.CloseIdleConnections()
		for deadline := time.Now().Add(time.Minute); open.Load() > 0; time.Sleep(10 * time.Millisecond) {
			if time.Now().After(deadline) {
				t.Fatalf("%d connections have leaked", open.Load())
			}
		}
		runtime.GC()
		runtime.GC() // the second empties the pools
		var stats runtime.MemStats
		runtime.ReadMemStats(&stats)
		heap[wave] = int64(stats.HeapAlloc)
		t.Logf("%d requests on %d connections; then %.1f MiB of heap", crowd*w.Turns, opened.Load(), float64(heap[wave])/(1<<20))
		if opened.Load() > 2*connections {
			t.Error("connections were not reused")
		}
	}
	if kept := (heap[1] - heap[0]) / crowd; kept > 500 {
		t.Errorf("%d bytes stay for each conversation", kept)
	}
}
