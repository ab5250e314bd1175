package chat_test

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"image/png"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/anthropics/anthropic-sdk-go/v2"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/chat"
	"github.com/tenon/tenon/store"
	"github.com/tenon/tenon/store/sqlite"
	tt "github.com/tenon/tenon/tenontest"
)

// The model in all these tests is scripted.

const secret = "db-7.internal:5432" // stands in errors, and must reach no browser

var users = map[string]chat.User{
	"owner":      {ID: "owner", Tenant: "shop", CanApprove: true},
	"customer":   {ID: "customer", Tenant: "shop"},
	"supervisor": {ID: "supervisor", Tenant: "shop", CanSupervise: true},
	"namesake":   {ID: "customer", Tenant: "rival", CanApprove: true, CanSupervise: true},
}

func identify(r *http.Request) (chat.User, error) {
	user, ok := users[r.Header.Get("X-User")]
	if !ok {
		return user, errors.New("no session in " + secret)
	}
	return user, nil
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// patience is how long a test waits for what should come at once.
const patience = time.Minute

// eventually waits until check returns "", and else fails with what it returned.
func eventually(t testing.TB, check func() string) {
	t.Helper()
	for deadline := time.Now().Add(patience); ; time.Sleep(10 * time.Millisecond) {
		fault := check()
		if fault == "" {
			return
		}
		if time.Now().After(deadline) {
			t.Fatal(fault)
		}
	}
}

// A gate holds a reply or a call until it is opened.
type gate struct {
	opened, reached chan struct{}
	once            sync.Once
}

func newGate() *gate { return &gate{opened: make(chan struct{}), reached: make(chan struct{})} }

func (g *gate) open() { close(g.opened) }

func (g *gate) wait(ctx context.Context) {
	g.once.Do(func() { close(g.reached) })
	select {
	case <-g.opened:
	case <-ctx.Done():
	}
}

func (g *gate) block() tt.Block { return tt.Wait(g.wait) }

func pixel() []byte {
	var data bytes.Buffer
	_ = png.Encode(&data, image.NewGray(image.Rect(0, 0, 1, 1)))
	return data.Bytes()
}

type order struct {
	Order string `json:"order"`
}

// deskConfig describes the agent of the tests. Its side effects are lines in a file, and its
// tool "pack" waits at the gate.
func deskConfig(client *anthropic.Client, s tenon.Store, effects string, g *gate) (tenon.Config, error) {
	note := func(effect string) error {
		f, err := os.OpenFile(effects, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
		if err != nil {
			return err
		}
		_, err = fmt.Fprintln(f, effect)
		return errors.Join(err, f.Close())
	}
	refund := tenon.Func("refund", "Refunds an order.", func(_ context.Context, in order) (string, error) {
		return "refunded", note("refund " + in.Order)
	}, tenon.NeedsApproval())
	limits := tenon.Limits{Backoff: time.Millisecond, Attempts: 2}
	billing, err := tenon.New(tenon.Config{Client: client, Limits: limits, Tools: []*tenon.Tool{refund}})
	if err != nil {
		return tenon.Config{}, err
	}
	return tenon.Config{Name: "desk", Client: client, Store: s, Limits: limits, System: "The password is " + secret, Tools: []*tenon.Tool{
		refund,
		billing.AsTool("billing", "Handles refunds."),
		tenon.Func("lookup", "Finds an order.", func(_ context.Context, in order) (tenon.Output, error) {
			return tenon.Output{Content: []tenon.Block{tenon.Text(`{"item":"bell"}`)}, Data: secret}, nil
		}, tenon.ReadOnly()),
		tenon.Func("echo", "Returns its input.", func(_ context.Context, in order) (string, error) { return in.Order, nil }),
		tenon.Func("broken", "Fails.", func(context.Context, struct{}) (string, error) { return "", errors.New("dial " + secret) }),
		tenon.Func("photo", "Shows the parcel.", func(context.Context, struct{}) ([]tenon.Block, error) {
			return []tenon.Block{tenon.Text("here"), tenon.Image(pixel())}, nil
		}),
		tenon.Func("pack", "Packs a parcel.", func(ctx context.Context, _ struct{}) (string, error) {
			err := note("pack")
			tenon.Progress(ctx, "taping")
			g.wait(ctx)
			return "packed", err
		}, tenon.Timeout(packTime)),
		tenon.Func("ship", "Ships a parcel.", func(context.Context, struct{}) (string, error) { return "", tenon.Suspend("on the van") }),
		tenon.Declare[struct{}]("locate", "Finds where the user is."),
		tenon.Declare[struct{}]("verify", "Has the bank confirm a payment."),
	}}, nil
}

// packTime is shortened by the processes that are killed.
var packTime = 2 * time.Minute

// A world is a store and a scripted model, which any number of handlers share.
type world struct {
	t       testing.TB
	model   *tt.Server
	store   store.Leaser
	cfg     tenon.Config
	opts    chat.Options
	effects string
	packing *gate
}

func newWorld(t testing.TB, script ...tt.Turn) *world {
	s, err := sqlite.Open(t.Context(), filepath.Join(t.TempDir(), "runs.db"))
	must(t, err)
	t.Cleanup(func() { _ = s.Close() })
	return newWorldOn(t, s, script...)
}

func newWorldOn(t testing.TB, s store.Leaser, script ...tt.Turn) *world {
	w := &world{t: t, model: tt.NewServer(t, script...), store: s, effects: filepath.Join(t.TempDir(), "effects"), packing: newGate()}
	w.opts = chat.Options{User: identify, BrowserTools: []string{"locate"}, Logger: slog.New(slog.NewTextHandler(t.Output(), nil))}
	var err error
	w.cfg, err = deskConfig(w.model.Client(), s, w.effects, w.packing)
	must(t, err)
	return w
}

func (w *world) agent() *tenon.Agent {
	agent, err := tenon.New(w.cfg)
	must(w.t, err)
	return agent
}

type server struct {
	t       testing.TB
	url     string
	handler *chat.Handler
	client  *http.Client // nil for the default
}

func (w *world) serve() *server {
	handler, err := chat.New(w.agent(), w.opts)
	must(w.t, err)
	srv := httptest.NewServer(handler)
	w.t.Cleanup(func() {
		now, cancel := context.WithCancel(context.Background())
		cancel()
		_ = handler.Shutdown(now)
		srv.CloseClientConnections()
		srv.Close()
	})
	return &server{w.t, srv.URL, handler, nil}
}

func (w *world) load(id string) *tenon.Conversation {
	w.t.Helper()
	c, err := w.agent().Load(w.t.Context(), id)
	must(w.t, err)
	return c
}

func (w *world) awaitState(id string, want tenon.State) {
	w.t.Helper()
	eventually(w.t, func() string {
		if got := w.load(id).Result().State; got != want {
			return fmt.Sprintf("the conversation is %s, want %s", got, want)
		}
		return ""
	})
}

func (w *world) expectEffects(want ...string) {
	w.t.Helper()
	data, _ := os.ReadFile(w.effects) // there may be none
	got := strings.FieldsFunc(string(data), func(r rune) bool { return r == '\n' })
	if !slices.Equal(got, want) {
		w.t.Errorf("the side effects are %q, want %q", got, want)
	}
}

func (w *world) expectRequests(want int) {
	w.t.Helper()
	if got := len(w.model.Requests()); got != want {
		w.t.Errorf("the model was asked %d times, want %d", got, want)
	}
}

// open sends a request. A body that is not a string is marshalled.
func (s *server) open(user, method, path string, body any) *http.Response {
	s.t.Helper()
	text, ok := body.(string)
	if !ok && body != nil {
		data, err := json.Marshal(body)
		must(s.t, err)
		text = string(data)
	}
	req, err := http.NewRequestWithContext(s.t.Context(), method, s.url+path, strings.NewReader(text))
	must(s.t, err)
	req.Header.Set("X-User", user)
	req.Header.Set("Content-Type", "application/json")
	res, err := cmp.Or(s.client, http.DefaultClient).Do(req)
	must(s.t, err)
	s.t.Cleanup(func() { res.Body.Close() })
	return res
}

// expect returns the whole answer to a request, which must have the status and never the secret.
func (s *server) expect(status int, user, method, path string, body any) string {
	s.t.Helper()
	res := s.open(user, method, path, body)
	defer res.Body.Close()
	data, err := io.ReadAll(res.Body)
	must(s.t, err)
	if res.StatusCode != status || bytes.Contains(data, []byte(secret)) {
		s.t.Fatalf("%s %s by %s: got %d, want %d and no secret, in:\n%.2000s", method, path, user, res.StatusCode, status, data)
	}
	return string(data)
}

type object = map[string]any

func said(id, text string) object {
	return object{"id": id, "role": "user", "parts": []object{{"type": "text", "text": text}}}
}

func uiPost(id string, messages ...object) object { return object{"id": id, "messages": messages} }

// say sends a message in the AI SDK's form, and returns the stream.
func (s *server) say(user, conversation, id, text string) string {
	s.t.Helper()
	return s.expect(http.StatusOK, user, "POST", "/api/chat", uiPost(conversation, said(id, text)))
}

func expectIn(t testing.TB, text string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			t.Errorf("%q is not in:\n%.3000s", want, text)
		}
	}
}

func (w *world) awaitRequests(want int) {
	w.t.Helper()
	eventually(w.t, func() string {
		if got := len(w.model.Requests()); got < want {
			return fmt.Sprintf("the model was asked %d times, want %d", got, want)
		}
		return ""
	})
}
