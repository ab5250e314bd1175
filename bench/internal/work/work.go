// Package work describes what every runner is asked to do, and measures a Go one.
package work

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"net/http"
	"os"
	"runtime/pprof"
	"strings"
	"sync"
	"syscall"
	"time"
)

// What all runners send, and the answer that only a runner that made every call gets.
const (
	Model       = "claude-sonnet-5-5"
	Prompt      = "Use the tools."
	Description = "Returns a sample result for the given text."
	Answer      = "Done."
)

// StoreFile is the name of Tenon's store, in the folder for temporary files.
const StoreFile = "runs.db"

// A Work is a shape of conversation. A runner gets it as its one argument, in JSON.
type Work struct {
	URL     string `json:"url"`
	Variant string `json:"variant"` // of the runner
	Profile string `json:"profile"` // a file for the CPU profile of a Go runner, or ""

	Tools         int  `json:"tools"`
	Turns         int  `json:"turns"`
	Conversations int  `json:"conversations"`
	WarmUps       int  `json:"warm_ups"` // conversations before the measured ones
	AtOnce        bool `json:"at_once"`
	ResultBytes   int  `json:"result_bytes"`

	// Stored gives Tenon's tools side effects, and keeps its conversations in SQLite.
	// The other runners have no store, and ignore it.
	Stored bool `json:"stored"`

	// For the mock:
	Deltas     int           `json:"deltas"`      // of text in a reply
	InputBytes int           `json:"input_bytes"` // streamed 20 at a time
	CallMillis []int         `json:"call_millis"` // how long each call of a reply takes
	CallGap    time.Duration `json:"call_gap"`    // between the calls of a reply
	Latency    time.Duration `json:"latency"`     // before a reply
	Pace       time.Duration `json:"pace"`        // between events
}

// An Input is what every tool takes.
type Input struct {
	N      int    `json:"n"`
	Millis int    `json:"millis"`
	Text   string `json:"text"`
}

// Marker begins a result. It proves to the mock that the whole input reached the tool.
func Marker(n, textBytes int) string { return fmt.Sprintf("result n=%d len=%d;", n, textBytes) }

// Call is the handler of every tool.
func (w Work) Call(_ context.Context, in Input) (string, error) {
	time.Sleep(time.Duration(in.Millis) * time.Millisecond)
	return Marker(in.N, len(in.Text)) + strings.Repeat("x", w.ResultBytes), nil
}

// ToolName names the i'th tool.
func ToolName(i int) string { return fmt.Sprint("tool_", i) }

// HTTP is the client of all Go runners.
var HTTP = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 10_000}}

// A Cost is what a runner prints, in seconds.
type Cost struct {
	CPU  float64 `json:"cpu"`
	Wall float64 `json:"wall"`
}

// A Converse runs one streamed conversation and returns its last text.
type Converse func(context.Context) (string, error)

// Main is the main function of a Go runner.
func Main(prepare func(Work) (Converse, error)) {
	if err := measure(prepare); err != nil {
		log.Fatal(err)
	}
}

func measure(prepare func(Work) (Converse, error)) error {
	var w Work
	if err := json.Unmarshal([]byte(os.Args[len(os.Args)-1]), &w); err != nil {
		return err
	}
	converse, err := prepare(w)
	if err != nil {
		return err
	}
	if err := converse.Repeat(w.WarmUps, false); err != nil {
		return err
	}
	if w.Profile != "" {
		f, err := os.Create(w.Profile)
		if err != nil {
			return err
		}
		defer f.Close()
		if err := pprof.StartCPUProfile(f); err != nil {
			return err
		}
		defer pprof.StopCPUProfile()
	}
	began, spent := time.Now(), cpu()
	if err := converse.Repeat(w.Conversations, w.AtOnce); err != nil {
		return err
	}
	return json.NewEncoder(os.Stdout).Encode(Cost{(cpu() - spent).Seconds(), time.Since(began).Seconds()})
}

// Repeat runs n conversations, and checks that each reached the answer.
func (c Converse) Repeat(n int, atOnce bool) error {
	errs := make([]error, n)
	var wg sync.WaitGroup
	for i := range n {
		one := func() {
			text, err := c(context.Background())
			if errs[i] = err; err == nil && !strings.HasSuffix(text, Answer) {
				errs[i] = fmt.Errorf("the conversation ended with %.80q", text)
			}
		}
		if atOnce {
			wg.Go(one)
		} else {
			one()
		}
	}
	wg.Wait()
	return errors.Join(errs...)
}

func cpu() time.Duration {
	var u syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &u); err != nil {
		log.Fatal(err)
	}
	return time.Duration(u.Utime.Nano() + u.Stime.Nano())
}
