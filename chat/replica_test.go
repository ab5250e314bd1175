package chat_test

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/chat"
	"github.com/tenon/tenon/internal/testenv/testdb"
	"github.com/tenon/tenon/store/postgres"
	tt "github.com/tenon/tenon/tenontest"
)

const replicaVariable = "TENON_TEST_REPLICA"

// TestMain also runs this program as a replica, for tests to kill.
func TestMain(m *testing.M) {
	if os.Getenv(replicaVariable) == "" {
		os.Exit(m.Run())
	}
	fmt.Fprintln(os.Stderr, serveReplica(os.Args[1], os.Args[2], os.Args[3]))
	os.Exit(1)
}

func openPostgres(ctx context.Context, url string) (*postgres.Store, *pgxpool.Pool, error) {
	pool, err := pgxpool.New(ctx, url)
	if err != nil {
		return nil, nil, err
	}
	s, err := postgres.New(ctx, pool, nil)
	return s, pool, err
}

func serveReplica(database, model, effects string) error {
	s, _, err := openPostgres(context.Background(), database)
	if err != nil {
		return err
	}
	packTime = 5 * time.Second
	client := anthropic.NewClient(option.WithBaseURL(model), option.WithAPIKey("dummy"))
	cfg, err := deskConfig(&client, s, effects, newGate())
	if err != nil {
		return err
	}
	agent, err := tenon.New(cfg)
	if err != nil {
		return err
	}
	handler, err := chat.New(agent, chat.Options{User: identify, Page: true, Takeover: 3 * time.Second})
	if err != nil {
		return err
	}
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	fmt.Printf("http://%s\n", l.Addr())
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin) // until the test has gone
		os.Exit(0)
	}()
	return http.Serve(l, handler)
}

// A cluster is a world on PostgreSQL, whose handlers are processes.
type cluster struct {
	*world
	database string
}

func newCluster(t *testing.T, script ...tt.Turn) cluster {
	database := testdb.Postgres(t)
	s, pool, err := openPostgres(t.Context(), database)
	must(t, err)
	t.Cleanup(pool.Close)
	return cluster{newWorldOn(t, s, script...), database}
}

// replica starts a process, and returns the function that sends it SIGKILL.
func (c cluster) replica() (_ *server, kill func()) {
	cmd := exec.CommandContext(c.t.Context(), os.Args[0], c.database, c.model.URL, c.effects)
	cmd.Env = append(os.Environ(), replicaVariable+"=1")
	cmd.Stderr = c.t.Output()
	_, err := cmd.StdinPipe()
	must(c.t, err)
	out, err := cmd.StdoutPipe()
	must(c.t, err)
	must(c.t, cmd.Start())
	kill = func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	}
	c.t.Cleanup(kill)
	url, err := bufio.NewReader(out).ReadString('\n')
	must(c.t, err)
	return &server{t: c.t, url: strings.TrimSpace(url)}, kill
}

func killedReplica(t *testing.T, b browser) {
	c := newCluster(t, tt.Reply(refundA1), halting(newGate()), sayDone)
	first, kill := c.replica()
	win := b.start(first.url, "owner", "Refund it.")
	win.expect("ready", "user: Refund it.", `refund {"order":"A1"} asks`)
	win.do("decide", object{"approved": true})
	win.expect("busy", "user: Refund it.", `refund {"order":"A1"} = refunded`, "thinking: Hm.", "assistant: Half")

	second, _ := c.replica() // only now, as it might have taken the run first
	kill()
	win.expect("error", "user: Refund it.", `refund {"order":"A1"} = refunded`, "thinking: Hm.", "assistant: Half")
	win.do("moveTo", object{"url": second.url})
	win.do("reconnect", object{})
	win.expect("ready", "user: Refund it.", `refund {"order":"A1"} = refunded`, "assistant: Done.")
	c.expectEffects("refund A1")
	c.expectRequests(3)
}

// No client asks for these runs again.
func TestTheRunsOfAKilledReplicaGoOnOnce(t *testing.T) {
	t.Parallel()
	const runs = 10
	c := newCluster(t, tt.Reply(tt.Call("pack", nil)), tt.Reply(tt.Text("Half")).Stall().Times(runs), sayDone.Forever())
	first, kill := c.replica()
	first.open("customer", "POST", "/api/chat", uiPost("packing", said("m", "Pack it.")))
	eventually(t, func() string {
		if _, err := os.Stat(c.effects); err != nil {
			return err.Error()
		}
		return ""
	})
	for i := range runs {
		first.open("customer", "POST", "/api/chat", uiPost(fmt.Sprint(i), said("m", "Hello.")))
	}
	c.awaitRequests(1 + runs)
	kill()

	c.replica()
	c.replica()
	for i := range runs {
		c.awaitState(fmt.Sprint(i), tenon.StateDone)
	}
	c.awaitState("packing", tenon.StateDone)
	c.expectRequests(2 * (1 + runs))
	c.expectEffects("pack")
	if calls := c.load("packing").Result().Calls; !calls[0].Result.Unknown {
		t.Errorf("the call that was cut has the result %+v, want an unknown outcome", calls[0].Result)
	}
}
