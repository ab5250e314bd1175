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

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/store"
	"github.com/tenon/tenon/store/sqlite"
)

// A desk has one conversation for each customer, under the customer's id.
type desk struct {
	agent *tenon.Agent
	runs  *sqlite.Store

	// locks only save money: two that advance one conversation are safe, but each
	// pays for a reply and one of them is dropped.
	locks sync.Map
}

func (d *desk) lock(id string) *sync.Mutex {
	mu, _ := d.locks.LoadOrStore(id, new(sync.Mutex))
	return mu.(*sync.Mutex)
}

func (d *desk) routes() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("POST /chat", as("Customer", d.send))
	mux.Handle("GET /chat", as("Customer", d.read))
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

func statusOf(res *tenon.Result, err error) (any, error) {
	if errors.Is(err, tenon.ErrPending) {
		err = nil
	}
	return status{res.State, res.Text}, err
}

// send withdraws a refund that still waits, as any new message does.
func (d *desk) send(r *http.Request, customer string) (any, error) {
	text, err := io.ReadAll(r.Body)
	if err != nil || strings.TrimSpace(string(text)) == "" {
		return nil, fmt.Errorf("%w: the body must be a message of up to 64 KB", errBadRequest)
	}
	if orders[customer] == nil {
		return nil, fmt.Errorf("%w: customer %q", tenon.ErrNotFound, customer)
	}
	mu := d.lock(customer)
	mu.Lock()
	defer mu.Unlock()
	ctx := context.WithoutCancel(r.Context()) // a client that hangs up must not interrupt a refund
	c, err := d.agent.Load(ctx, customer)
	if errors.Is(err, tenon.ErrNotFound) {
		c, err = d.agent.Start(ctx, &tenon.StartOptions{ID: customer, Metadata: map[string]string{"customer": customer}})
	}
	if err != nil {
		return nil, err
	}
	return statusOf(c.Send(ctx, string(text)))
}

func (d *desk) read(r *http.Request, customer string) (any, error) {
	c, err := d.agent.Load(r.Context(), customer)
	if err != nil {
		return nil, err
	}
	return statusOf(c.Result(), nil)
}

type approval struct {
	Customer string     `json:"customer"`
	Call     tenon.Call `json:"call"`
}

func (d *desk) approvals(r *http.Request, _ string) (any, error) {
	waiting, err := d.inState(r.Context(), tenon.StateWaiting)
	list := []approval{}
	for _, c := range waiting {
		for _, call := range c.Result().Pending {
			list = append(list, approval{c.ID(), call})
		}
	}
	return list, err
}

func (d *desk) decide(verdict func(*tenon.Conversation, context.Context, string, tenon.Decision) error) handler {
	return func(r *http.Request, staff string) (any, error) {
		ctx := context.WithoutCancel(r.Context())
		c, err := d.agent.Load(ctx, r.PathValue("id"))
		if err != nil {
			return nil, err
		}
		mu := d.lock(c.ID())
		mu.Lock()
		defer mu.Unlock()
		if err := verdict(c, ctx, r.PathValue("call"), tenon.Decision{By: staff, Reason: r.FormValue("reason")}); err != nil {
			return nil, err
		}
		return statusOf(c.Resume(ctx))
	}
}

// carryOn resumes the runs that a crash or an outage interrupted, and those that
// were approved elsewhere, as by "tenon runs approve".
func (d *desk) carryOn(ctx context.Context) {
	running, err := d.inState(ctx, tenon.StateRunning)
	if err != nil {
		log.Print(err)
	}
	for _, c := range running {
		if mu := d.lock(c.ID()); mu.TryLock() {
			go func() {
				defer mu.Unlock()
				if _, err := statusOf(c.Resume(ctx)); err != nil {
					log.Printf("resuming %q: %q", c.ID(), err)
				}
			}()
		}
	}
}

func (d *desk) inState(ctx context.Context, state tenon.State) (found []*tenon.Conversation, err error) {
	for opts := (store.ListOptions{States: []tenon.State{state}}); ; {
		page, err := d.runs.List(ctx, &opts)
		if err != nil {
			return found, err
		}
		for _, run := range page.Conversations {
			if c, err := d.agent.Load(ctx, run.ID); err != nil {
				log.Print(err) // one that cannot be read does not hold up the rest
			} else {
				found = append(found, c)
			}
		}
		if opts.Cursor = page.Next; page.Next == "" {
			return found, nil
		}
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
