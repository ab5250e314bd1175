package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/store"
	"github.com/tenon/tenon/store/sqlite"
)

// A desk has one conversation for each customer, under the customer's id.
type desk struct {
	agent *tenon.Agent
	runs  *sqlite.Store

	// open has one Conversation for each id. That only saves money: two that run at once
	// are safe, but each pays for a reply and one of them is dropped.
	open sync.Map
}

// load returns the Conversation that this process shares among its requests.
func (d *desk) load(ctx context.Context, id string) (*tenon.Conversation, error) {
	c, ok := d.open.Load(id)
	if !ok {
		loaded, err := d.agent.Load(ctx, id)
		if err != nil {
			return nil, err
		}
		c, _ = d.open.LoadOrStore(id, loaded)
	}
	return c.(*tenon.Conversation), nil
}

func (d *desk) routes() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("POST /chat", as("Customer", d.send))
	mux.Handle("GET /chat", as("Customer", d.read))
	mux.Handle("POST /chat/stop", as("Customer", d.stop))
	mux.Handle("GET /approvals", as("Staff", d.approvals))
	mux.Handle("POST /approvals/{id}/{call}/approve", as("Staff", d.decide((*tenon.Conversation).Approve)))
	mux.Handle("POST /approvals/{id}/{call}/deny", as("Staff", d.decide((*tenon.Conversation).Deny)))
	return http.MaxBytesHandler(mux, 64<<10)
}

// A status is what a customer is shown.
type status struct {
	State tenon.State `json:"state"`
	Text  string      `json:"text"`
}

// send can come at any moment. A refund that waits goes on waiting.
func (d *desk) send(r *http.Request, customer string) (any, error) {
	text, err := io.ReadAll(r.Body)
	if err != nil || strings.TrimSpace(string(text)) == "" {
		return nil, fmt.Errorf("%w: the body must be a message of up to 64 KB", errBadRequest)
	}
	if orders[customer] == nil {
		return nil, fmt.Errorf("%w: customer %q", tenon.ErrNotFound, customer)
	}
	c, err := d.load(r.Context(), customer)
	if errors.Is(err, tenon.ErrNotFound) {
		err = d.begin(r.Context(), customer, string(text))
	} else if err == nil {
		_, err = c.Post(r.Context(), string(text))
	}
	if err != nil {
		return nil, err
	}
	return d.answer(r.Context(), customer)
}

func (d *desk) begin(ctx context.Context, customer, text string) error {
	c, err := d.agent.Start(ctx, &tenon.StartOptions{ID: customer, Metadata: map[string]string{"customer": customer}})
	if err != nil {
		return err
	}
	return c.Add(ctx, text)
}

// stop withdraws a refund that waits, and lets one that has started finish. The run is then
// stopped, so nothing answers it until the customer writes again.
func (d *desk) stop(r *http.Request, customer string) (any, error) {
	c, err := d.load(r.Context(), customer)
	if err != nil {
		return nil, err
	}
	if err := c.Stop(r.Context(), tenon.Decision{By: customer}); err != nil {
		return nil, err
	}
	return d.read(r, customer)
}

// read goes to the store, where another process may have written.
func (d *desk) read(r *http.Request, customer string) (any, error) {
	c, err := d.agent.Load(r.Context(), customer)
	if err != nil {
		return nil, err
	}
	res := c.Result()
	return status{res.State, res.Text}, nil
}

type approval struct {
	Customer string     `json:"customer"`
	Call     tenon.Call `json:"call"`
}

func (d *desk) approvals(r *http.Request, _ string) (any, error) {
	// A customer's message can have a run at work while its refund waits.
	ids, err := d.list(r.Context(), tenon.StateWaiting, tenon.StateRunning)
	list := []approval{}
	for _, id := range ids {
		c, err := d.agent.Load(r.Context(), id)
		if err != nil {
			log.Print(err) // one that cannot be read does not hold up the rest
			continue
		}
		for _, call := range c.Result().Pending {
			list = append(list, approval{id, call})
		}
	}
	return list, err
}

func (d *desk) decide(verdict func(*tenon.Conversation, context.Context, string, tenon.Decision) error) handler {
	return func(r *http.Request, staff string) (any, error) {
		c, err := d.load(r.Context(), r.PathValue("id"))
		if err != nil {
			return nil, err
		}
		if err := verdict(c, r.Context(), r.PathValue("call"), tenon.Decision{By: staff, Reason: r.FormValue("reason")}); err != nil {
			return nil, err
		}
		return d.answer(r.Context(), c.ID())
	}
}

// answer has the run go on, and returns how it stands once it rests, or after a minute. The
// request only looks on, so a client that hangs up interrupts nothing.
func (d *desk) answer(ctx context.Context, id string) (any, error) {
	c, err := d.load(ctx, id)
	if err != nil {
		return nil, err
	}
	go d.resume(context.WithoutCancel(ctx), id)
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	var res *tenon.Result
	for event := range c.Follow(ctx, -1) {
		res = event.Result // the last event has it
	}
	return status{res.State, res.Text}, nil
}

// resume does nothing if the run is at work already, since that takes in whatever is new.
func (d *desk) resume(ctx context.Context, id string) {
	c, err := d.load(ctx, id)
	if err == nil {
		_, err = c.Resume(ctx)
	}
	isUsual := errors.Is(err, tenon.ErrPending) || errors.Is(err, tenon.ErrCanceled) || errors.Is(err, tenon.ErrBusy)
	if err != nil && !isUsual {
		log.Printf("resuming %q: %q", id, err)
	}
}

// sweep resumes the runs that a crash or an outage interrupted, and those that were
// approved elsewhere, as by "tenon runs approve". One that was cancelled is not among
// them, and if it is cancelled just now, Resume does nothing.
func (d *desk) sweep(ctx context.Context) {
	ids, err := d.list(ctx, tenon.StateRunning)
	if err != nil {
		log.Print(err)
	}
	for _, id := range ids {
		go d.resume(ctx, id)
	}
}

func (d *desk) list(ctx context.Context, states ...tenon.State) (ids []string, err error) {
	opts := store.ListOptions{States: states}
	for {
		page, err := d.runs.List(ctx, &opts)
		if err != nil {
			return ids, err
		}
		for _, run := range page.Conversations {
			ids = append(ids, run.ID)
		}
		if page.Next == "" {
			return ids, nil
		}
		opts.Cursor = page.Next
	}
}

var errBadRequest = errors.New("bad request")

type handler func(r *http.Request, who string) (any, error)

// as believes the header that says who is asking. A real service checks a session here.
func as(header string, h handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		who := r.Header.Get(header)
		if who == "" {
			http.Error(w, "say who you are in a "+header+" header", http.StatusUnauthorized)
			return
		}
		switch v, err := h(r, who); {
		case err == nil:
			w.Header().Set("Content-Type", "application/json")
			_ = json.NewEncoder(w).Encode(v) // it fails only if the client has left
		case errors.Is(err, errBadRequest):
			http.Error(w, err.Error(), http.StatusBadRequest)
		case errors.Is(err, tenon.ErrNotFound):
			http.Error(w, err.Error(), http.StatusNotFound)
		case errors.Is(err, tenon.ErrConflict), errors.Is(err, tenon.ErrBusy):
			http.Error(w, err.Error(), http.StatusConflict)
		default:
			log.Printf("%q: %q", r.URL.Path, err)
			http.Error(w, "that did not work; the server's log says why", http.StatusInternalServerError)
		}
	}
}
