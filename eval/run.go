package eval

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"net/http"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/tenon/tenon"
)

// Options tune an evaluation. A nil pointer or a zero field gives the default shown.
// The model, the retries and the time for one trial are the [tenon.Config]'s.
type Options struct {
	Trials      int // of each case; 3, and at most 1,000
	Concurrency int // trials at once; 4

	// Dollars stops the evaluation once it has cost that much. Requests under way
	// still finish. The default is 5 for a model with a known price; [tenon.Unlimited]
	// lifts it.
	Dollars float64

	// Live runs the real handlers of expected calls, when the model needs their
	// results to make the next, or to give an answer that is checked. A tool that can
	// need approval still does not run, nor does a sub-agent, or a call that a hook
	// holds. A call that is suspended gets its stand-in result.
	Live bool

	// Progress is called at the start and after each trial, one call at a time.
	Progress func(Progress)
}

// Progress tells how far an evaluation has come.
type Progress struct {
	Done, Total         int // trials
	Passed, APIFailures int
	Dollars             float64

	sofar results
}

// Report returns the report as it stood then, for saving against a crash.
func (p Progress) Report() *Report { return p.sofar.report() }

// A Variant is one side of a comparison.
type Variant struct {
	Name   string
	Config tenon.Config
}

// ErrIncomplete matches the error of an evaluation that stopped early.
var ErrIncomplete = errors.New("eval: the evaluation is incomplete")

// Run scores the calls and the answer of an agent with the given configuration, for
// each case. It runs no handler unless [Options.Live] is set, and uses no Store. It uses no
// Fallbacks either, since the score is one model's. The Hooks do run: what they hold is
// allowed, and a trial that they stop counts as one with an unusable reply.
//
// If a case or the configuration is at fault, Run makes no request and returns no
// report. If it is cancelled, reaches its cost cap or cannot reach the model, it
// returns a report of what it finished, and an error that matches [ErrIncomplete].
func Run(ctx context.Context, cfg tenon.Config, cases []Case, opts *Options) (*Report, error) {
	return evaluate(ctx, []Variant{{Config: cfg}}, cases, opts)
}

// Compare is like [Run] for two variants, which usually differ in their tools'
// descriptions. [Report.Comparison] says how the second does against the first.
func Compare(ctx context.Context, before, after Variant, cases []Case, opts *Options) (*Report, error) {
	before.Name, after.Name = cmp.Or(before.Name, "before"), cmp.Or(after.Name, "after")
	return evaluate(ctx, []Variant{before, after}, cases, opts)
}

const (
	maxTrials      = 1000
	defaultDollars = 5
)

type evaluation struct {
	Options
	subjects [][]subject // by variant, then case
	budget   budget

	mu       sync.Mutex
	results  results
	progress Progress
	failures int   // in a row
	fatal    error // why no more trials start
}

func evaluate(ctx context.Context, variants []Variant, cases []Case, opts *Options) (*Report, error) {
	e := &evaluation{Options: *cmp.Or(opts, &Options{})}
	if err := e.prepare(ctx, variants, slices.Clone(cases)); err != nil {
		return nil, fmt.Errorf("eval: %w", err)
	}
	e.notify()

	var wg sync.WaitGroup
	slots := make(chan struct{}, e.Concurrency)
	for j := range e.schedule {
		if slots <- struct{}{}; e.stopped(ctx) != nil {
			break
		}
		wg.Go(func() {
			defer func() { <-slots }()
			t, failure := e.subjects[j.variant][j.index].try(ctx, &e.budget)
			t.Case, t.Number = e.results.Cases[j.index].Name, j.number
			e.record(j.variant, t, failure)
		})
	}
	wg.Wait()

	report := e.snapshot().Report()
	if why := e.stopped(ctx); e.progress.Done < e.progress.Total || e.fatal != nil {
		report.results.Stopped = why.Error()
		return report, fmt.Errorf("%w: %w", ErrIncomplete, why)
	}
	return report, nil
}

func (e *evaluation) prepare(ctx context.Context, variants []Variant, cases []Case) error {
	switch {
	case len(cases) == 0:
		return errors.New("there are no cases")
	case e.Trials < 0 || e.Trials > maxTrials:
		return fmt.Errorf("the number of trials must be from 1 to %d", maxTrials)
	case e.Concurrency < 0:
		return errors.New("the concurrency must be positive")
	case !(e.Dollars >= 0) && e.Dollars != tenon.Unlimited:
		return errors.New("the cost cap must be positive, or -1 for none")
	}
	e.Trials, e.Concurrency = cmp.Or(e.Trials, 3), cmp.Or(e.Concurrency, 4)
	if e.budget.limit = cmp.Or(e.Dollars, defaultDollars); e.Dollars < 0 {
		e.budget.limit = math.Inf(1)
	}
	e.results = results{Version: reportVersion, Started: time.Now().UTC(), TrialsPerCase: e.Trials}
	e.progress = Progress{Total: len(variants) * len(cases) * e.Trials}

	named := map[string]bool{}
	for i := range cases {
		c := &cases[i]
		if c.Name = cmp.Or(c.Name, strconv.Itoa(i+1)); named[c.Name] {
			return fmt.Errorf("two cases are named %q", c.Name)
		}
		named[c.Name], e.results.Cases = true, append(e.results.Cases, c.record())
	}
	for _, v := range variants {
		if err := e.addVariant(ctx, v, cases); err != nil && v.Name != "" {
			return fmt.Errorf("%s: %w", v.Name, err)
		} else if err != nil {
			return err
		}
	}
	return nil
}

func (e *evaluation) addVariant(ctx context.Context, v Variant, cases []Case) error {
	v.Config.Store, v.Config.Fallbacks = nil, nil
	tried := variantResults{Name: v.Name, Model: cmp.Or(v.Config.Model, tenon.DefaultModel)}
	if _, err := tenon.New(tenon.Config{Model: tried.Model, Prices: v.Config.Prices, Limits: tenon.Limits{Dollars: 1}}); err != nil && e.Dollars > 0 {
		return fmt.Errorf("a cost cap needs a price, and none is known for the model %q", tried.Model)
	}
	shared, err := e.newAgent(v.Config, v.Config.Tools)
	if err != nil {
		return err
	}
	for _, t := range v.Config.Tools {
		tried.Tools = append(tried.Tools, t.Info().Definition)
	}
	subjects := make([]subject, len(cases))
	for i := range cases {
		c, agent := &cases[i], shared
		if c.Tools != nil {
			agent, err = e.newAgent(v.Config, c.Tools)
		}
		if err == nil {
			err = c.check(ctx, agent)
		}
		if err != nil {
			return fmt.Errorf("case %q: %w", c.Name, err)
		}
		subjects[i] = subject{c, c.expectations(), agent}
	}
	e.subjects, e.results.Variants = append(e.subjects, subjects), append(e.results.Variants, tried)
	return nil
}

func (e *evaluation) newAgent(cfg tenon.Config, tools []*tenon.Tool) (*tenon.Agent, error) {
	cfg.Tools = tools
	if _, err := tenon.New(cfg); err != nil { // a nil tool cannot be disarmed
		return nil, err
	}
	cfg.Tools = disarm(tools, e.Live)
	return tenon.New(cfg)
}

type job struct{ variant, index, number int }

// schedule tries every case once before any twice, and takes the variants in turn,
// so that an evaluation that stops early is still a fair one. A turn is several
// cases long for the sake of local servers, which cache only the last prompt.
func (e *evaluation) schedule(yield func(job) bool) {
	const turn = 6
	cases := len(e.results.Cases)
	for number := 1; number <= e.Trials; number++ {
		for first := 0; first < cases; first += turn {
			for variant := range e.subjects {
				for index := first; index < min(first+turn, cases); index++ {
					if !yield(job{variant, index, number}) {
						return
					}
				}
			}
		}
	}
}

func (e *evaluation) record(variant int, t trial, failure error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	tried := &e.results.Variants[variant]
	tried.Usage = tried.Usage.Add(t.Usage)
	e.progress.Dollars += t.Usage.Dollars
	if t.Outcome == "" {
		return
	}
	tried.Trials = append(tried.Trials, t)
	if e.progress.Done++; t.Outcome == pass {
		e.progress.Passed++
	}
	if e.failures++; failure == nil {
		e.failures = 0
	} else {
		e.progress.APIFailures++
	}
	hopeless := []int{http.StatusUnauthorized, http.StatusForbidden, http.StatusNotFound}
	if api, ok := errors.AsType[*tenon.APIError](failure); ok && slices.Contains(hopeless, api.Status) {
		e.fatal = cmp.Or(e.fatal, failure)
	} else if e.failures > max(4, e.Concurrency) {
		e.fatal = cmp.Or(e.fatal, fmt.Errorf("%d trials in a row failed, the last with: %w", e.failures, failure))
	}
	e.notify()
}

func (e *evaluation) notify() {
	if e.Progress != nil {
		e.Progress(e.snapshot())
	}
}

// stopped returns why no more trials can start, if that is so.
func (e *evaluation) stopped(ctx context.Context) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	switch {
	case e.fatal != nil:
		return e.fatal
	case ctx.Err() != nil:
		return fmt.Errorf("it was interrupted (%w)", ctx.Err())
	case e.budget.exhausted():
		return fmt.Errorf("it reached its cost cap of $%v", e.budget.limit)
	}
	return nil
}

// snapshot shares the trials so far, which is safe as more are only appended.
func (e *evaluation) snapshot() Progress {
	p := e.progress
	p.sofar = e.results
	p.sofar.Duration, p.sofar.Variants = time.Since(e.results.Started), slices.Clone(e.results.Variants)
	return p
}

type budget struct {
	mu           sync.Mutex
	limit, spent float64
}

func (b *budget) spend(dollars float64) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.spent += dollars
}

func (b *budget) exhausted() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.spent >= b.limit
}
