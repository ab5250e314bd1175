// Bench runs Tenon and other runners in turn against one mock, and compares what they cost.
//
//	go -C bench run . [-work REGEXP] [-runner REGEXP] [-chart FILE.svg]
//
// It needs a Unix system, and Node 22 and Python 3.11 for the runners that use them.
package main

import (
	"cmp"
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"net"
	"net/http"
	"os"
	"os/signal"
	"regexp"
	"slices"
	"time"

	"github.com/tenon/tenon/bench/internal/mock"
	"github.com/tenon/tenon/bench/internal/work"
)

var (
	workFilter   = flag.String("work", "", "run only the works that match this `regexp`")
	runnerFilter = flag.String("runner", "", "run only the runners that match this `regexp`")
	rounds       = flag.Int("rounds", 5, "runs of each runner on each work")
	budget       = flag.Duration("budget", 6*time.Second, "stop repeating a runner on a work once it has taken this long")
	timeout      = flag.Duration("timeout", time.Minute, "give up on one run after this long")
	chart        = flag.String("chart", "", "write a chart to this SVG `file`")
	serve        = flag.String("mock", "", "only serve the mock for this `work`, given in JSON")
)

func main() {
	log.SetFlags(0)
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	run := compare
	if *serve != "" {
		run = serveMock
	}
	if err := run(ctx); err != nil {
		log.Fatal("bench: ", err)
	}
}

func serveMock(ctx context.Context) error {
	var w work.Work
	if err := json.Unmarshal([]byte(*serve), &w); err != nil {
		return err
	}
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	defer context.AfterFunc(ctx, func() { os.Exit(0) })()
	handler := mock.New(w)
	fmt.Printf("http://%s\n", l.Addr())
	return http.Serve(l, handler)
}

func compare(ctx context.Context) error {
	wantWork, err1 := regexp.Compile("(?i)" + *workFilter)
	wantRunner, err2 := regexp.Compile("(?i)" + *runnerFilter)
	if err := cmp.Or(err1, err2); err != nil {
		return err
	}
	chosen := slices.DeleteFunc(slices.Clone(runners), func(r runner) bool { return !wantRunner.MatchString(r.name) })
	bin, err := os.MkdirTemp("", "tenon-bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(bin)
	for _, r := range chosen {
		if err := r.install(ctx, bin); err != nil {
			return err
		}
	}
	var tables []table
	for _, c := range contests {
		if wantWork.MatchString(c.name) {
			t, err := c.hold(ctx, bin, chosen)
			if err != nil {
				return err
			}
			t.print(os.Stdout)
			tables = append(tables, t)
		}
	}
	if *chart == "" {
		return nil
	}
	return os.WriteFile(*chart, draw(tables), 0o666)
}
