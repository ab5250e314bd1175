package store_test

import (
	"bufio"
	"bytes"
	"crypto/rand"
	"encoding/json"
	"flag"
	"fmt"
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

var (
	kills = flag.Int("kills", 30, "how many times to kill a process at a random moment, on each store")
	seed  = flag.Uint64("seed", 1, "of the moments")
)

// A victim is a conversation that a series of child processes work on. Each is one
// of its lives.
type victim struct {
	t       *testing.T
	backend backend
	orders  orders
	srv     *tt.Server

	mu    sync.Mutex
	asked map[int][]int // for each turn, the lives that asked for it
}

func newVictim(t *testing.T, b backend, place string) *victim {
	v := &victim{t: t, backend: b, asked: map[int][]int{}}
	v.srv = tt.NewServer(t, tt.Func(v.reply).Forever())
	v.orders = orders{Place: place, ID: rand.Text(), URL: v.srv.URL, Ledger: filepath.Join(t.TempDir(), "ledger")}
	if b.pool != nil {
		v.orders.Place = withParameter(place, "application_name", v.orders.ID)
	}
	return v
}

// reply is a scripted model which, like a real one, tries a payment again when it
// is told that the outcome is unknown. Each reply names the life that asked for it.
func (v *victim) reply(r *tt.Request) tt.Turn {
	life, _ := strconv.Atoi(r.Header.Get("Life"))
	v.mu.Lock()
	v.asked[r.Turn()] = append(v.asked[r.Turn()], life)
	v.mu.Unlock()
	blocks := []tt.Block{tt.Thinking("Next."), tt.Text(fmt.Sprint(life))}
	switch r.Turn() {
	case 0:
		blocks = append(blocks, tt.Call("look", errand{"a"}), tt.Call("look", errand{"b"}))
	case 1:
		blocks = append(blocks, tt.Call("pay", errand{"rent"}), tt.Call("look", errand{"c"}), tt.Call("put", errand{"note"}))
	case 2:
		if strings.Contains(r.Results()[0].Text, "unknown") {
			blocks = append(blocks, tt.Call("pay", errand{"rent"}))
		}
		blocks = append(blocks, tt.Call("refund", errand{"deposit"}), tt.Call("pay", errand{"fee"}))
	}
	return tt.Reply(blocks...)
}

// live runs one life, and kills it some time after its nth step. It reports whether
// the kill came before the conversation's end.
func (v *victim) live(n int, delay time.Duration) (killed bool) {
	v.t.Helper()
	if v.orders.Life, v.orders.Halt = v.orders.Life+1, 0; delay == 0 {
		v.orders.Halt = n
	}
	orders, _ := json.Marshal(v.orders)
	cmd := exec.CommandContext(v.t.Context(), os.Args[0])
	cmd.Env = []string{childVariable + "=" + string(orders), "SYSTEMROOT=" + os.Getenv("SYSTEMROOT")}
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	stdout, err := cmd.StdoutPipe()
	must(v.t, err)
	must(v.t, cmd.Start())
	ended := false
	for steps, lines := 1, bufio.NewScanner(stdout); lines.Scan(); steps++ {
		if ended = lines.Text() == "end"; steps == n && !ended {
			time.Sleep(delay)
			killed = cmd.Process.Kill() == nil
		}
	}
	if err := cmd.Wait(); stderr.Len() > 0 || !killed && (err != nil || !ended) {
		v.t.Fatalf("life %d: %v: %s", v.orders.Life, err, &stderr)
	}
	// The server may still be committing what it was sent, and what is not recorded
	// yet can rightly be asked for again.
	for connected := v.backend.pool != nil; connected; time.Sleep(time.Millisecond) {
		must(v.t, v.backend.pool.QueryRow(v.t.Context(), `SELECT EXISTS (SELECT FROM pg_stat_activity WHERE application_name = $1)`, v.orders.ID).Scan(&connected))
	}
	return killed && !ended
}

// audit compares the journal of a finished conversation with the ledger and with
// the requests. It returns how many outcomes were unknown.
func (v *victim) audit() (unknown int) {
	t := v.t
	ledger, err := os.ReadFile(v.orders.Ledger)
	must(t, err)
	effects, acknowledged := map[string]int{}, 0
	for line := range strings.Lines(string(ledger)) {
		var at, end int
		if _, err := fmt.Sscanf(line, "stored %d %d", &at, &end); err != nil {
			effects[strings.TrimSpace(line)]++
		} else if at < acknowledged {
			t.Errorf("record %d was acknowledged, and then lost", at)
		} else {
			acknowledged = end
		}
	}

	s := open(t, v.orders.Place)
	defer s.Close()
	agent, err := tenon.New(tenon.Config{Store: s})
	must(t, err)
	c, err := agent.Load(t.Context(), v.orders.ID)
	must(t, err)
	v.mu.Lock()
	defer v.mu.Unlock()
	turn, approved := 0, false
	for _, r := range c.History() {
		if r.Kind == tenon.KindReply && !r.Unsent {
			life, _ := strconv.Atoi(r.Content[1].Text())
			if lives := slices.Sorted(slices.Values(v.asked[turn])); slices.Index(lives, life) != len(lives)-1 {
				t.Errorf("life %d recorded reply %d, and lives %v asked for it", life, turn, lives)
			}
			turn++
		}
		approved = approved || r.Kind == tenon.KindApproval && r.Calls[0].Name == "refund" && !r.Denied
	}
	res := c.Result()
	if res.State != tenon.StateDone || turn != 4 || !approved {
		t.Errorf("it is %s after %d replies; approved: %v", res.State, turn, approved)
	}

	// What the model was told must be true of the ledger.
	least, most := map[string]int{}, map[string]int{}
	for _, call := range res.Calls {
		effect := call.Name + " " + string(call.Input)
		switch {
		case call.Name == "look" || call.Name == "put":
			if call.Result.IsError || call.Name == "put" && effects[effect] == 0 {
				t.Errorf("%s can run again, and gave %q", effect, call.Result.Text())
			}
			delete(effects, effect)
		case call.Result.Unknown:
			most[effect], unknown = 1, unknown+1
		case !call.Result.IsError:
			least[effect]++
			most[effect] = 1
		}
	}
	for effect := range least {
		effects[effect] += 0
	}
	for effect, n := range effects {
		if n < least[effect] || n > most[effect] {
			t.Errorf("%s happened %d times, and the journal allows %d to %d", effect, n, least[effect], most[effect])
		}
	}
	return unknown
}

func skipChildren(t *testing.T) {
	if testing.Short() {
		t.Skip("it starts many processes")
	}
}

// inParallel runs work as four subtests at once, whatever -parallel says, since they
// mostly wait. Each calls it until it returns false.
func inParallel(t *testing.T, work func(t *testing.T, i int) bool) {
	var wg sync.WaitGroup
	var next atomic.Int64
	for range 4 {
		wg.Go(func() {
			for more := true; more; {
				i := int(next.Add(1))
				more = false
				t.Run(fmt.Sprint(i), func(t *testing.T) { more = work(t, i) && !t.Failed() })
			}
		})
	}
	wg.Wait()
}

func TestKilledAtEveryStep(t *testing.T) {
	skipChildren(t)
	onBothStores(t, func(t *testing.T, b backend) {
		var killed, unknown atomic.Int64
		inParallel(t, func(t *testing.T, step int) bool {
			v := newVictim(t, b, b.place(t))
			more := v.live(step, 0)
			if more {
				killed.Add(1)
				v.live(0, 0)
			}
			unknown.Add(int64(v.audit()))
			return more
		})
		if killed.Load() < 40 || unknown.Load() == 0 {
			t.Error("the kills did not reach every step")
		}
		t.Logf("%d kills, %d unknown outcomes", killed.Load(), unknown.Load())
	})
}

// Half of the conversations share a store, so that a kill finds others using it,
// and half are alone in theirs, so that the next life has to recover it.
func TestKilledAtRandomMoments(t *testing.T) {
	skipChildren(t)
	onBothStores(t, func(t *testing.T, b backend) {
		shared := b.place(t)
		var killed, unknown, conversations atomic.Int64
		inParallel(t, func(t *testing.T, i int) bool {
			place := shared
			if i%2 == 0 {
				place = b.place(t)
			}
			v, random := newVictim(t, b, place), mathrand.New(mathrand.NewPCG(*seed, uint64(i)))
			for killed.Add(1) <= int64(*kills) {
				if !v.live(1+random.IntN(12), time.Duration(1+random.IntN(2000))*time.Microsecond) {
					break
				}
			}
			killed.Add(-1) // the last was over the count, or came too late
			v.live(0, 0)
			unknown.Add(int64(v.audit()))
			conversations.Add(1)
			return killed.Load() < int64(*kills)
		})
		t.Logf("seed %d: %d kills in %d conversations, %d unknown outcomes", *seed, killed.Load(), conversations.Load(), unknown.Load())
	})
}
