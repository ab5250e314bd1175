package main

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/tenon/tenon/bench/internal/work"
)

// A contest is a work, and what is measured on it.
type contest struct {
	name     string
	work     work.Work
	measures []measure
}

type measure struct {
	name string
	of   func(work.Work, sample) float64
}

var (
	cpuPerTurn = measure{"CPU per turn, µs", func(w work.Work, s sample) float64 { return 1e6 * s.CPU / float64(w.Conversations*w.Turns) }}
	cpuPerRun  = measure{"CPU per run, ms", func(w work.Work, s sample) float64 { return 1e3 * s.CPU / float64(w.Conversations) }}
	wallPerRun = measure{"Wall time per run, ms", func(w work.Work, s sample) float64 { return 1e3 * s.Wall / float64(w.Conversations) }}
	memory     = measure{"Peak memory, MiB", func(_ work.Work, s sample) float64 { return s.peakMiB }}
)

var oneCall = []int{0}

var contests = []contest{
	{"Short", work.Work{Tools: 2, Turns: 3, Conversations: 300, WarmUps: 30, Deltas: 5, InputBytes: 10, ResultBytes: 40, CallMillis: oneCall},
		[]measure{cpuPerTurn}},
	{"Long", work.Work{Tools: 20, Turns: 100, Conversations: 4, WarmUps: 1, Deltas: 40, InputBytes: 10, ResultBytes: 4096, CallMillis: oneCall},
		[]measure{cpuPerTurn}},
	{"Very long", work.Work{Tools: 20, Turns: 1000, Conversations: 1, Deltas: 40, InputBytes: 10, ResultBytes: 4096, CallMillis: oneCall},
		[]measure{cpuPerTurn}},
	{"Big input", work.Work{Tools: 2, Turns: 2, Conversations: 4, WarmUps: 1, Deltas: 1, InputBytes: 256 << 10, CallMillis: oneCall},
		[]measure{cpuPerRun}},
	{"Crowd", work.Work{Tools: 2, Turns: 10, Conversations: 1000, AtOnce: true, Deltas: 5, InputBytes: 10, ResultBytes: 40, CallMillis: oneCall, Latency: 50 * time.Millisecond},
		[]measure{cpuPerTurn, memory}},
	{"Slow calls", work.Work{Tools: 4, Turns: 2, Conversations: 1, WarmUps: 1, Deltas: 1, InputBytes: 10, CallMillis: []int{900, 100, 100, 100}, CallGap: 250 * time.Millisecond},
		[]measure{wallPerRun}},
	{"Paced", work.Work{Tools: 20, Turns: 30, Conversations: 1, Deltas: 40, InputBytes: 10, ResultBytes: 4096, CallMillis: oneCall, Pace: time.Millisecond},
		[]measure{cpuPerTurn, wallPerRun}},
}

// hold has the runners take turns, so that a noisy moment falls on all of them.
func (c contest) hold(ctx context.Context, bin string, runners []runner) (table, error) {
	ctx, cancel := context.WithCancel(ctx)
	server, url, err := startMock(ctx, c.work)
	if err != nil {
		cancel()
		return table{}, err
	}
	defer func() { cancel(); _ = server.Wait() }() // it ends by being killed
	c.work.URL = url

	t := table{contest: c, runners: runners, samples: make([][]sample, len(runners))}
	spent := make([]time.Duration, len(runners))
	for round := range *rounds {
		for i, r := range runners {
			if round > 0 && spent[i] > *budget {
				continue
			}
			began := time.Now()
			s, err := r.run(ctx, bin, c.work)
			if spent[i] += time.Since(began); err == nil {
				t.samples[i] = append(t.samples[i], s)
			} else if !errors.Is(err, context.DeadlineExceeded) {
				return t, fmt.Errorf("%s on %s: %w", r.name, c.name, err)
			}
		}
	}
	return t, nil
}

// startMock gives the mock a process of its own. A child's peak memory starts from
// its parent's, so this one must stay small.
func startMock(ctx context.Context, w work.Work) (*exec.Cmd, string, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, "", err
	}
	arg, _ := json.Marshal(w)
	cmd := exec.CommandContext(ctx, self, "-mock", string(arg))
	cmd.Stderr = os.Stderr
	out, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return nil, "", err
	}
	url, err := bufio.NewReader(out).ReadString('\n')
	return cmd, strings.TrimSpace(url), err
}
