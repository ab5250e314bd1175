// Bench runs Tenon and other runners in turn against one mock, and compares what they cost.
//
//	go -C bench run . [-work REGEXP] [-runner REGEXP] [-before PROGRAM] [-chart FILE.svg] [-page FILE.md]
//
// It needs a Unix system, and Node 22 and Python 3.11 for the runners that use them.
package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"log"
	"net"
	"net/http"
	"os"
	"os/signal"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/tenon/tenon/bench/internal/mock"
	"github.com/tenon/tenon/bench/internal/work"
)

const marker = "<!-- bench -->"

var (
	workFilter   = flag.String("work", "", "run only the works that match this `regexp`")
	runnerFilter = flag.String("runner", "", "run only the runners that match this `regexp`")
	before       = flag.String("before", "", "also run this earlier build of runners/tenon, a `program` given by its full path")
	rounds       = flag.Int("rounds", 15, "runs of each runner on each work")
	budget       = flag.Duration("budget", 6*time.Second, "stop repeating a runner on a work once it has taken this long, unless a verdict rests on it")
	all          = flag.Bool("all", false, "include the runs that take minutes each")
	profiles     = flag.String("profiles", "", "write CPU profiles of the Go runners to this `folder`, given by its full path")
	chart        = flag.String("chart", "", "write a chart to this SVG `file`")
	page         = flag.String("page", "", "put the tables between the two "+marker+" lines of this Markdown `file`")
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
	held := slices.DeleteFunc(slices.Clone(contests), func(c contest) bool { return !wantWork.MatchString(c.name) })
	if len(chosen) == 0 || len(held) == 0 {
		return errors.New("-work or -runner matches nothing; docs/reference/performance.md has the names")
	}
	if *before != "" {
		chosen = slices.Insert(chosen, slices.IndexFunc(chosen, subject.has)+1, earlier)
	}
	bin, err := os.MkdirTemp("", "tenon-bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(bin)
	for _, r := range slices.CompactFunc(slices.Clone(chosen), func(a, b runner) bool { return a.dir == b.dir }) {
		log.Print("installing ", r.name)
		if err := r.install(ctx, bin); err != nil {
			return err
		}
	}
	var tables []table
	for _, c := range held {
		began := time.Now()
		t, err := c.hold(ctx, bin, chosen)
		if err != nil {
			return err
		}
		log.Printf("%s took %v", c.name, time.Since(began).Round(time.Second))
		tables = append(tables, t)
	}
	return publish(tables)
}

func publish(tables []table) error {
	text := report(tables)
	fmt.Print(text)
	if *chart != "" {
		if err := os.WriteFile(*chart, draw(tables), 0o666); err != nil {
			return err
		}
	}
	if *page == "" {
		return nil
	}
	old, err := os.ReadFile(*page)
	if err != nil {
		return err
	}
	parts := strings.Split(string(old), marker)
	if len(parts) != 3 {
		return fmt.Errorf("%s needs two %s lines, around the place for the tables", *page, marker)
	}
	parts[1] = "\n\n" + text + "\n"
	return os.WriteFile(*page, []byte(strings.Join(parts, marker)), 0o666)
}
