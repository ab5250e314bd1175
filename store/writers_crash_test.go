package store_test

import (
	"bufio"
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"hash/crc32"
	mathrand "math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tenon/tenon"
	tt "github.com/tenon/tenon/tenontest"
)

// Two processes share a conversation. The runner only resumes it. The operator posts,
// approves with an edit, wakes, answers, upgrades and cancels, and now and then resumes it
// too. Either is killed, and starts again while the other goes on.

// officeScript has the calls that the model makes for each message or task. A call's id is
// "call_" and its word, and its tool is that word without the digit. A sub-agent's task is its call's id.
var officeScript = []struct{ cue, calls string }{
	{"mark_begin", "build1 pay1 manager1"},
	{`"text":"call_manager1"`, "clerk1"},
	{`"text":"call_clerk1"`, "pay2 refund1 job1"},
	{"mark_again", "look1 manager2"},
	{`"text":"call_manager2"`, "clerk2"},
	{`"text":"call_clerk2"`, "pay3 refund2"}, // it is cancelled, and never approved
}

// officeReply is the scripted model of all three agents. Each reply costs one token.
func officeReply(r *tt.Request) tt.Turn {
	body := string(r.Body)
	if strings.Contains(body, "mark_end") {
		return tt.Say(farewell).Usage(1, 0)
	}
	for _, scene := range officeScript {
		calls := strings.Fields(scene.calls)
		if !strings.Contains(body, scene.cue) || strings.Contains(body, "call_"+calls[0]) {
			continue
		}
		blocks := []tt.Block{tt.Thinking("Next.")}
		for _, word := range calls {
			id, tool, field := "call_"+word, word[:len(word)-1], "ref"
			if tool == "manager" || tool == "clerk" {
				field = "task"
			}
			blocks = append(blocks, tt.RawBlock(fmt.Sprintf(`{"type":"tool_use","id":%q,"name":%q,"input":{%q:%q}}`, id, tool, field, id)))
		}
		return tt.Reply(blocks...).Stop("tool_use").Usage(1, 0)
	}
	return tt.Reply(tt.Thinking("That is all."), tt.Text("Noted.")).Usage(1, 0)
}

// An office is one such conversation.
type office struct {
	t      *testing.T
	orders orders
	srv    *tt.Server
	kills  atomic.Int64
}

// A killer is asked before each step of a process. It says whether to kill the process,
// and how long to let it go on first.
type killer func(step string) (kill bool, delay time.Duration)

// runOffice takes a new conversation to its end, and audits it.
func runOffice(t *testing.T, place string, k killer) (killed, unknown int) {
	o := &office{t: t, srv: tt.NewServer(t, tt.Func(officeReply).Forever())}
	o.orders = orders{Place: place, ID: rand.Text(), URL: o.srv.URL, Ledger: filepath.Join(t.TempDir(), "ledger")}
	s := open(t, place)
	defer s.Close()
	agent, err := writer{child: &child{orders: o.orders}}.desk(s)
	must(t, err)
	_, err = agent.Start(t.Context(), &tenon.StartOptions{ID: o.orders.ID})
	must(t, err)

	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	defer cancel()
	var both sync.WaitGroup
	for _, role := range []string{"runner", "operator"} {
		both.Go(func() {
			for life := 1; o.live(ctx, role, life, k); life++ {
				o.kills.Add(1)
			}
			if t.Failed() {
				cancel() // or the other would wait for it
			}
		})
	}
	both.Wait()
	unknown = o.audit(agent, s)
	return int(o.kills.Load()), unknown
}

// live runs one life of a process, and reports whether it was killed.
func (o *office) live(ctx context.Context, role string, life int, k killer) bool {
	given := o.orders
	given.Role, given.Life = role, life
	text, _ := json.Marshal(given)
	cmd := exec.CommandContext(ctx, os.Args[0])
	cmd.Env = []string{childVariable + "=" + string(text), "SYSTEMROOT=" + os.Getenv("SYSTEMROOT"), "GORACE=atexit_sleep_ms=0"}
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	leave, _ := cmd.StdinPipe() // if either fails, so does Start
	stdout, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		o.t.Error(err)
		return false
	}
	doomed := false
	for steps := bufio.NewScanner(stdout); steps.Scan(); {
		if !doomed {
			var delay time.Duration
			doomed, delay = k(steps.Text())
			if doomed && delay == 0 {
				_ = cmd.Process.Kill()
				continue
			}
			if doomed {
				time.AfterFunc(delay, func() { _ = cmd.Process.Kill() })
			}
		}
		fmt.Fprintln(leave)
	}
	err := cmd.Wait()
	if stderr.Len() > 0 || err != nil && !doomed {
		o.t.Errorf("life %d of the %s: %v: %s", life, role, err, &stderr)
		return false
	}
	return err != nil
}

// audit holds the journals against the ledger and the requests. It returns how many outcomes were unknown.
func (o *office) audit(agent *tenon.Agent, s tenon.Store) (unknown int) {
	t := o.t
	effects := o.auditLedger(s)
	var walk func(id string) (replies, ofCancelled int64)
	walk = func(id string) (replies, ofCancelled int64) {
		records, err := s.Load(t.Context(), id, 0)
		must(t, err)
		if len(records) == 0 { // it was cancelled before it began
			return 0, 0
		}
		c, err := agent.Load(t.Context(), id)
		must(t, err)
		if t.Failed() {
			t.Logf("%s\n", bytes.Join(records, []byte("\n")))
		}
		for _, r := range c.History() {
			if r.Kind == tenon.KindReply {
				replies += r.Usage.InputTokens
			}
			for _, call := range r.Calls {
				switch {
				case r.Kind == tenon.KindReply && call.Child != "":
					below, _ := walk(call.Child)
					replies += below
					if call.ID == "call_manager2" {
						ofCancelled = below
					}
				case call.Result == nil || call.Child != "" || r.Unsent:
				case call.Result.Unknown:
					unknown++
				case call.Name != "look" && call.Result.IsError == effects[call.ID]:
					t.Errorf("%s gave %q, and the ledger says %v", call.ID, call.Result.Text(), effects[call.ID])
				}
			}
		}
		return replies, ofCancelled
	}
	replies, ofCancelled := walk(o.orders.ID)

	// A process that is killed after a cancel may take the last count of that sub-agent with it.
	c, err := agent.Load(t.Context(), o.orders.ID)
	must(t, err)
	res := c.Result()
	if total := res.Total.InputTokens; res.State != tenon.StateDone || total > replies || total < replies-ofCancelled {
		t.Errorf("it is %s, and counts %d replies of %d", res.State, total, replies)
	}
	return unknown
}

// auditLedger returns the calls that had an effect.
func (o *office) auditLedger(s tenon.Store) map[string]bool {
	t := o.t
	ledger, err := os.ReadFile(o.orders.Ledger)
	must(t, err)
	requests := o.srv.Requests()
	effects, lines := map[string]bool{}, map[string]bool{}
	for line := range strings.Lines(string(ledger)) {
		switch words := strings.Fields(line); words[0] {
		case "effect":
			isApproved := !strings.HasPrefix(words[1], "call_refund") || line == "effect call_refund1 0 edited\n"
			if lines[line] && words[1] != "call_look1" || !isApproved {
				t.Errorf("this happened twice, or with no approval: %s", line)
			}
			effects[words[1]], lines[line] = true, true
		case "accepted":
			if !slices.ContainsFunc(requests, func(r *tt.Request) bool { return bytes.Contains(r.Body, []byte(words[1])) }) {
				t.Errorf("%s was accepted, and the model never saw it", words[1])
			}
		case "stored":
			at, _ := strconv.Atoi(words[2])
			records, err := s.Load(t.Context(), words[1], at)
			if err != nil || len(records) == 0 || fmt.Sprint(crc32.ChecksumIEEE(records[0])) != words[3] {
				t.Errorf("record %d of %s was acknowledged, and then lost: %v", at, words[1], err)
			}
		}
	}
	last := slices.IndexFunc(requests, func(r *tt.Request) bool { return bytes.Contains(r.Body, []byte("mark_end")) })
	if last < 0 {
		t.Error("the last message never reached the model")
		return effects
	}
	body := string(requests[last].Body)
	contains(t, body, newPrompt, newModel)
	for _, mark := range []string{"mark_begin", "mark_news", "mark_again", "mark_end"} {
		if n := strings.Count(body, mark); n != 1 {
			t.Errorf("the last request has %s %d times", mark, n)
		}
	}
	return effects
}

// A process is killed at each step that none has been killed at yet. The first conversations
// meet the usual ones. With a higher -kills, more follow while they find rarer ones.
func TestTwoWritersKilledAtEveryCommit(t *testing.T) {
	skipChildren(t)
	onBothStores(t, func(t *testing.T, b backend) {
		var tried sync.Map
		var killed, unknown, conversations atomic.Int64
		inParallel(t, func(t *testing.T, _ int) bool {
			n, unknowns := runOffice(t, b.place(t), func(step string) (bool, time.Duration) {
				_, isOld := tried.LoadOrStore(step, true)
				return !isOld, 0
			})
			killed.Add(int64(n))
			unknown.Add(int64(unknowns))
			conversations.Add(1)
			return n > 0 && killed.Load() < int64(*kills)
		})
		if killed.Load() < 60 || unknown.Load() == 0 {
			t.Error("the kills did not reach every commit")
		}
		t.Logf("%d kills in %d conversations, %d unknown outcomes", killed.Load(), conversations.Load(), unknown.Load())
	})
}

func TestTwoWritersKilledAtRandomMoments(t *testing.T) {
	skipChildren(t)
	onBothStores(t, func(t *testing.T, b backend) {
		shared := b.place(t)
		var doomed, killed, unknown, conversations atomic.Int64
		inParallel(t, func(t *testing.T, i int) bool {
			place := shared
			if i%2 == 0 {
				place = b.place(t)
			}
			var mu sync.Mutex
			random := mathrand.New(mathrand.NewPCG(*seed, uint64(i)))
			n, unknowns := runOffice(t, place, func(string) (bool, time.Duration) {
				mu.Lock()
				defer mu.Unlock()
				kill := random.IntN(8) == 0 && doomed.Add(1) <= int64(*kills)
				return kill, time.Duration(1+random.IntN(3000)) * time.Microsecond
			})
			killed.Add(int64(n))
			unknown.Add(int64(unknowns))
			conversations.Add(1)
			return doomed.Load() < int64(*kills)
		})
		t.Logf("seed %d: %d kills in %d conversations, %d unknown outcomes", *seed, killed.Load(), conversations.Load(), unknown.Load())
	})
}
