package managed_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/managed"
	"github.com/tenon/tenon/store/sqlite"
	"github.com/tenon/tenon/tenontest"
)

func TestMain(m *testing.M) {
	if len(os.Args) == 5 && os.Args[1] == "child" {
		log.Fatal(child(os.Args[2], os.Args[3], os.Args[4]))
	}
	m.Run()
}

// child runs a conversation until it reaches the given moment, and kills itself there.
func child(url, path, moment string) error {
	reach := func(now string) {
		if self, err := os.FindProcess(os.Getpid()); now == moment && err == nil && self.Kill() == nil {
			select {}
		}
	}
	client := anthropic.NewClient(option.WithoutEnvironmentDefaults(), option.WithBaseURL(url), option.WithAPIKey("dummy"),
		option.WithMiddleware(func(r *http.Request, next option.MiddlewareNext) (*http.Response, error) {
			if sends(r, "user.message") {
				reach("before the message is sent")
				defer reach("after the message is sent")
			}
			if sends(r, "user.custom_tool_result") {
				reach("before the result is sent")
				defer reach("after the result is sent")
			}
			return next(r)
		}))
	ctx := context.Background()
	db, err := sqlite.Open(ctx, path)
	if err != nil {
		return err
	}
	agent, err := managed.New(tenon.Config{Client: &client, Store: db, Tools: []*tenon.Tool{
		tenon.Func("order", "Places an order.", func(context.Context, struct{}) (string, error) {
			fmt.Println("ordered")
			reach("in the call")
			return "ordered", nil
		}),
	}})
	if err != nil {
		return err
	}
	c, err := agent.Start(ctx, &tenon.StartOptions{ID: "run"})
	if err == nil {
		_, err = c.Send(ctx, "Order.")
	}
	return err
}

func TestKilled(t *testing.T) {
	for moment, told := range map[string]string{"in the call": "outcome is unknown", "before the result is sent": "ordered", "after the result is sent": "ordered"} {
		t.Run(moment, func(t *testing.T) {
			s, path := newShop(t, order, tenontest.Say("Done.")), filepath.Join(t.TempDir(), "runs.db")
			if out, err := exec.CommandContext(t.Context(), os.Args[0], "child", s.URL, path, moment).CombinedOutput(); string(out) != "ordered\n" {
				t.Fatalf("the child gave %v and printed %s", err, out)
			}
			db, err := sqlite.Open(t.Context(), path)
			check(t, err)
			defer db.Close()
			s.cfg.Store = db
			c, err := s.agent().Load(t.Context(), "run")
			check(t, err)
			res, err := c.Resume(t.Context())
			if busy, ok := errors.AsType[*tenon.BusyError](err); ok {
				check(t, c.Answer(t.Context(), busy.Call.ID, nil, tenon.ErrOutcomeUnknown))
				res, err = c.Resume(t.Context())
			}
			if s.expect("Done.", 0, 2)(res, err); !strings.Contains(s.lastRequest().Results()[0].Text, told) {
				t.Errorf("the model got %v", s.lastRequest().Results())
			}
		})
	}
}
