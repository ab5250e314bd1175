package main

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tenon/tenon/bench/internal/work"
)

// A contest is a work, and what is measured on it.
type contest struct {
	name     string
	work     work.Work
	measures []measure
	slow     []string // runners that take minutes over it, and run only with -all
}

type measure struct {
	name    string
	of      func(work.Work, sample) float64
	targets []target
}

// A target is the most that Tenon's figure may be, as a multiple of the best in a group.
type target struct {
	most float64
	of   group
}

type group struct {
	name string
	has  func(runner) bool
}

var (
	subject = group{"Tenon", func(r runner) bool { return r.dir == "tenon" }}
	former  = group{"Tenon before", func(r runner) bool { return r == earlier }}
	floor   = group{"the floor", func(r runner) bool { return r.dir == "floor" }}
	peers   = group{"the best peer", func(r runner) bool { return !floor.has(r) && !subject.has(r) && !former.has(r) }}
	goPeers = group{"the best Go peer", func(r runner) bool { return peers.has(r) && r.isGo() }}
)

func cpuPerTurn(targets ...target) measure {
	return measure{"CPU per turn, µs", func(w work.Work, s sample) float64 { return 1e6 * s.CPU / float64(w.Conversations*w.Turns) }, targets}
}

func cpuPerRun(targets ...target) measure {
	return measure{"CPU per run, ms", func(w work.Work, s sample) float64 { return 1e3 * s.CPU / float64(w.Conversations) }, targets}
}

func wallPerRun(targets ...target) measure {
	return measure{"wall time, ms", func(w work.Work, s sample) float64 { return 1e3 * s.Wall / float64(w.Conversations) }, targets}
}

func memory(targets ...target) measure {
	return measure{"peak memory, MiB", func(_ work.Work, s sample) float64 { return s.peakMiB }, targets}
}

var oneCall = []int{0}

var contests = []contest{{
	name:     "Short",
	work:     work.Work{Tools: 2, Turns: 3, Conversations: 1000, WarmUps: 30, Deltas: 5, InputBytes: 10, ResultBytes: 40, CallMillis: oneCall},
	measures: []measure{cpuPerTurn(target{0.4, peers})},
}, {
	name:     "Long",
	work:     work.Work{Tools: 20, Turns: 100, Conversations: 6, WarmUps: 1, Deltas: 40, InputBytes: 10, ResultBytes: 4096, CallMillis: oneCall},
	measures: []measure{cpuPerTurn(target{0.1, goPeers}, target{1.7, floor})},
}, {
	name:     "Very long",
	work:     work.Work{Tools: 20, Turns: 1000, Conversations: 1, Deltas: 40, InputBytes: 10, ResultBytes: 4096, CallMillis: oneCall},
	measures: []measure{cpuPerTurn(target{2, floor})},
	slow:     []string{"Official Go", "pydantic-ai"},
}, {
	name:     "Big input",
	work:     work.Work{Tools: 2, Turns: 2, Conversations: 4, WarmUps: 1, Deltas: 1, InputBytes: 256 << 10, CallMillis: oneCall},
	measures: []measure{cpuPerRun(target{0.08, peers})},
}, {
	name:     "Crowd",
	work:     work.Work{Tools: 2, Turns: 10, Conversations: 1000, AtOnce: true, Deltas: 5, InputBytes: 10, ResultBytes: 40, CallMillis: oneCall, Latency: 50 * time.Millisecond},
	measures: []measure{cpuPerTurn(target{0.3, peers}), memory(target{0.6, peers})},
	slow:     []string{"pydantic-ai"},
}, {
	name:     "Stored crowd",
	work:     work.Work{Tools: 2, Turns: 10, Conversations: 1000, AtOnce: true, Stored: true, Deltas: 5, InputBytes: 10, ResultBytes: 40, CallMillis: oneCall, Latency: 50 * time.Millisecond},
	measures: []measure{cpuPerTurn(target{1, peers})},
	slow:     []string{"Official TypeScript", "Official TypeScript, eager", "pydantic-ai"},
}, {
	name:     "Slow calls",
	work:     work.Work{Tools: 4, Turns: 2, Conversations: 1, WarmUps: 1, Deltas: 1, InputBytes: 10, CallMillis: []int{900, 100, 100, 100}, CallGap: 250 * time.Millisecond},
	measures: []measure{wallPerRun(target{1.05, floor})},
}, {
	name:     "Paced",
	work:     work.Work{Tools: 20, Turns: 30, Conversations: 1, Deltas: 40, InputBytes: 10, ResultBytes: 4096, CallMillis: oneCall, Pace: time.Millisecond},
	measures: []measure{cpuPerTurn(), wallPerRun()},
}}

// hold has the runners take turns, so that a noisy moment falls on all those of a round.
// Every other round goes backwards, so that none always follows the same one.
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
		order := slices.All(runners)
		if round%2 == 1 {
			order = slices.Backward(runners)
		}
		for i, r := range order {
			isLeftOut := !*all && slices.Contains(c.slow, r.name)
			hasStopped := len(t.samples[i]) < round || spent[i] > *budget && !t.decides(i)
			if isLeftOut || hasStopped {
				continue
			}
			if *profiles != "" {
				c.work.Profile = filepath.Join(*profiles, fmt.Sprintf("%s-%s-%d.prof", c.name, r.name, round))
			}
			began := time.Now()
			s, err := r.run(ctx, bin, c.work)
			if err != nil {
				return t, fmt.Errorf("%s on %s: %w", r.name, c.name, err)
			}
			t.samples[i], spent[i] = append(t.samples[i], s), spent[i]+time.Since(began)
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
