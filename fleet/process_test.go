package fleet_test

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
	"testing"
	"time"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/fleet"
)

// workerVariable holds the orders of a test binary that was started as a worker.
const workerVariable = "TENON_TEST_WORKER"

type orders struct {
	Site        *site
	Model       string // a URL
	Ledger      string // a file that gets a line for each side effect; with Clerk, a folder that gets a file
	Concurrency int
	Clerk       string // the URL of a sub-agent's model, if the agent is to have one
}

func TestMain(m *testing.M) {
	text := os.Getenv(workerVariable)
	if text == "" {
		_ = flag.Set("test.parallel", "8") // these tests mostly wait
		os.Exit(m.Run())
	}
	var o orders
	if err := json.Unmarshal([]byte(text), &o); err != nil {
		log.Fatal(err)
	}
	if err := o.work(); err != nil {
		log.Fatal(err)
	}
}

func (o orders) config() tenon.Config {
	if o.Clerk != "" {
		return o.withClerk()
	}
	pay := func(ctx context.Context, in numbered) (string, error) {
		f, err := os.OpenFile(o.Ledger, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
		if err != nil {
			return "", err
		}
		defer f.Close()
		time.Sleep(20 * time.Millisecond) // so that signals find calls before their effect, and after
		_, err = fmt.Fprintln(f, tenon.ScopeFrom(ctx).ConversationID, in.N, os.Getpid())
		time.Sleep(20 * time.Millisecond)
		return "paid", err
	}
	return tenon.Config{Client: clientFor(o.Model), Store: o.Site.store, Limits: tenon.Limits{Turns: tenon.Unlimited}, Tools: []*tenon.Tool{
		echo(tenon.ReadOnly()), tenon.Func("pay", "Makes a payment.", pay, tenon.Timeout(5*time.Second)),
	}}
}

// withClerk returns an agent whose sub-agent has a side effect that never returns. Its
// deadline comes after another worker has taken over.
func (o orders) withClerk() tenon.Config {
	hang := func(ctx context.Context, _ numbered) (string, error) {
		f, err := os.CreateTemp(o.Ledger, "")
		if err != nil {
			return "", err
		}
		<-ctx.Done()
		return "", errors.Join(f.Close(), ctx.Err())
	}
	clerk, err := tenon.New(tenon.Config{Client: clientFor(o.Clerk), Tools: []*tenon.Tool{tenon.Func("hang", "Hangs.", hang, tenon.Timeout(9*time.Second))}})
	if err != nil {
		log.Fatal(err)
	}
	return tenon.Config{Client: clientFor(o.Model), Store: o.Site.store, Tools: []*tenon.Tool{clerk.AsTool("clerk", "Does the work.")}}
}

func (o orders) work() error {
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	defer stop()
	go func() { // the test has ended
		_, _ = io.Copy(io.Discard, os.Stdin)
		os.Exit(0)
	}()
	if _, err := o.Site.connect(ctx); err != nil {
		return err
	}
	f, err := fleet.New(o.Site.temporal, o.config(), &fleet.Options{Queue: o.Site.Queue})
	if err != nil {
		return err
	}
	fmt.Println("ready")
	return f.Work(ctx, &fleet.WorkOptions{Concurrency: o.Concurrency})
}

// spawn starts a worker in a process of its own.
func (o orders) spawn() *os.Process {
	t := o.Site.t
	t.Helper()
	text, err := json.Marshal(o)
	check(t, err)
	cmd := exec.Command(os.Args[0])
	cmd.Env, cmd.Stderr = []string{workerVariable + "=" + string(text)}, os.Stderr
	_, err = cmd.StdinPipe()
	check(t, err)
	out, err := cmd.StdoutPipe()
	check(t, err)
	check(t, cmd.Start())
	t.Cleanup(func() { _, _ = cmd.Process.Kill(), cmd.Wait() })
	_, err = bufio.NewReader(out).ReadString('\n')
	check(t, err)
	return cmd.Process
}
