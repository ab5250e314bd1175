package store_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/storeurl"
)

// childVariable holds the orders of a test binary that was started as a child.
const childVariable = "TENON_TEST_CHILD"

type orders struct {
	Place, ID string // of the conversation
	URL       string // of the API; with none, the child only opens the store and adds to it
	Ledger    string // a file of side effects and acknowledged commits
	Role      string // "runner" or "operator", if it is one of two writers
	Life      int
	Halt      int // the step at which to wait for the kill
}

func TestMain(m *testing.M) {
	text := os.Getenv(childVariable)
	if text == "" {
		os.Exit(m.Run())
	}
	c := new(child)
	if err := json.Unmarshal([]byte(text), &c.orders); err != nil {
		log.Fatal(err)
	}
	work := c.converse
	if c.URL == "" {
		work = c.join
	}
	if c.Role != "" {
		work = c.share
	}
	if err := work(context.Background()); err != nil {
		log.Fatal(err)
	}
}

type child struct {
	orders
	mu     sync.Mutex
	steps  int
	ledger *os.File
}

// step tells the parent how far the child has come.
func (c *child) step(name string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	fmt.Println(name)
	if c.steps++; c.steps == c.Halt {
		time.Sleep(time.Hour)
	}
}

type errand struct {
	Ref string `json:"ref"`
}

func (c *child) tool(name string, opts ...tenon.Option) *tenon.Tool {
	return tenon.Func(name, "Runs an errand.", func(ctx context.Context, _ errand) (string, error) {
		c.step("before the effect")
		defer c.step("after the effect")
		_, err := fmt.Fprintf(c.ledger, "%s %s\n", name, tenon.ScopeFrom(ctx).Call.Input)
		return "done", err
	}, opts...)
}

// converse takes the conversation from wherever it stands to its end.
func (c *child) converse(ctx context.Context) (err error) {
	if c.ledger, err = os.OpenFile(c.Ledger, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600); err != nil {
		return err
	}
	c.step("opening")
	s, err := storeurl.Open(ctx, c.Place)
	if err != nil {
		return err
	}
	defer s.Close()
	client := anthropic.NewClient(option.WithBaseURL(c.URL), option.WithAPIKey("test"), option.WithHeader("Life", fmt.Sprint(c.Life)))
	brief := tenon.Timeout(500 * time.Millisecond) // which the next life has to wait out
	agent, err := tenon.New(tenon.Config{
		Client: &client,
		Tools: []*tenon.Tool{
			c.tool("look", tenon.ReadOnly()), c.tool("put", tenon.Idempotent()),
			c.tool("pay", brief), c.tool("refund", brief, tenon.NeedsApproval()),
		},
		Store: hooked{s, func(b tenon.Batch, commit func() error) error {
			c.step("before a commit")
			if err := commit(); err != nil {
				return err
			}
			defer c.step("after a commit")
			_, err := fmt.Fprintln(c.ledger, "stored", b.At, b.At+len(b.Records))
			return err
		}},
	})
	if err != nil {
		return err
	}
	conv, err := agent.Load(ctx, c.ID)
	if errors.Is(err, tenon.ErrNotFound) {
		conv, err = agent.Start(ctx, &tenon.StartOptions{ID: c.ID})
	}
	if err == nil && len(conv.History()) == 1 {
		err = conv.Add(ctx, "Run my errands.")
	}
	for err == nil {
		var res *tenon.Result
		if res, err = conv.Resume(ctx); err == nil {
			fmt.Println("end")
			return nil
		}
		if busy, ok := errors.AsType[*tenon.BusyError](err); ok {
			time.Sleep(time.Until(busy.Until))
			err = nil
		} else if errors.Is(err, tenon.ErrPending) {
			err = decide(ctx, conv, res)
		}
	}
	return err
}

// decide stands for a person, who approves a call unless it repeats an earlier one.
func decide(ctx context.Context, conv *tenon.Conversation, res *tenon.Result) error {
	call := res.Pending[0]
	if slices.ContainsFunc(res.Calls, func(c tenon.Call) bool { return c.Name == call.Name && string(c.Input) == string(call.Input) }) {
		return conv.Deny(ctx, call.ID, tenon.Decision{By: "test", Reason: "it may have happened"})
	}
	return conv.Approve(ctx, call.ID, tenon.Decision{By: "test"})
}

// join opens the store when its input closes, and adds a conversation.
func (c *child) join(ctx context.Context) error {
	c.step("ready")
	if _, err := io.ReadAll(os.Stdin); err != nil {
		return err
	}
	s, err := storeurl.Open(ctx, c.Place)
	if err != nil {
		return err
	}
	for at := 0; at < 5 && err == nil; at++ {
		err = s.Append(ctx, tenon.Batch{ID: c.ID, At: at, Records: [][]byte{[]byte("record")}, State: tenon.StateDone})
	}
	return errors.Join(err, s.Close())
}
