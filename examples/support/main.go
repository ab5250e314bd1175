// Support is a help desk for two shops. A coordinator talks to each customer, has the carrier
// trace parcels, and hands refunds to a specialist, whose large ones wait for the shop's staff.
//
//	go run ./examples/support --demo    # with a scripted model, and no key
package main

import (
	"context"
	"errors"
	"flag"
	"log"
	"net"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/chat"
	"github.com/tenon/tenon/store/sqlite"
)

type order struct {
	ID    string `json:"order" desc:"The order's id, from list_orders"`
	Item  string `json:"item" desc:"What was ordered, from list_orders"`
	Cents int    `json:"cents" desc:"The order's whole price, in cents"`
}

var orders = map[string]map[string][]order{ // sample data, by shop and customer
	"bikes": {"c1": {{"A1", "bicycle", 640_00}, {"A2", "bell", 12_00}}, "c2": {{"A3", "trailer", 310_00}}},
	"books": {"c1": {{"B1", "atlas", 140_00}, {"B2", "novel", 18_00}}},
}

// ordersOf goes by the journal, and not by the model, which could be talked into naming someone else.
func ordersOf(ctx context.Context) []order {
	who := tenon.ScopeFrom(ctx).Metadata
	return orders[who["tenant"]][who["user"]]
}

var errNoOrder = errors.New("this customer has no such order; see list_orders")

// A desk has the tools. Its payment service and its carrier are stand-ins, which a restart wipes.
type desk struct {
	agent    *tenon.Agent
	refunded sync.Map
	pace     time.Duration // of the carrier
}

func (d *desk) refund(ctx context.Context, o order) (string, error) {
	if !slices.Contains(ordersOf(ctx), o) { // also at a lower price, which would get round the approval
		return "", errNoOrder
	}
	if _, isRepeat := d.refunded.LoadOrStore(o.ID, true); isRepeat {
		return "", errors.New("that order was already refunded")
	}
	return "refunded", nil
}

// trace starts a long job. The customer can go on talking meanwhile.
func (d *desk) trace(ctx context.Context, o order) (string, error) {
	if !slices.Contains(ordersOf(ctx), o) {
		return "", errNoOrder
	}
	scope := tenon.ScopeFrom(ctx)
	go func() {
		if err := d.callBack(context.Background(), scope.ConversationID, scope.Call.ID); err != nil {
			log.Printf("the trace of %s: %v", o.ID, err) // the customer may have pressed Stop
		}
	}()
	return "", tenon.Suspend("asking the carrier")
}

// callBack does what a carrier's webhook would, in any process. The chat's handler goes on from the answer.
func (d *desk) callBack(ctx context.Context, conversation, call string) error {
	time.Sleep(d.pace)
	c, err := d.agent.Load(ctx, conversation)
	if err != nil {
		return err
	}
	if err := c.Progress(ctx, call, "the depot is looking for it"); err != nil {
		return err
	}
	time.Sleep(d.pace)
	return c.Answer(ctx, call, "It is at the local depot, and goes out tomorrow.", nil)
}

// handler serves the desk with the name, store and client of cfg.
func (d *desk) handler(cfg tenon.Config) (*chat.Handler, error) {
	list := tenon.Func("list_orders", "Returns the id, item and price in cents of each of this customer's orders.",
		func(ctx context.Context, _ struct{}) ([]order, error) { return ordersOf(ctx), nil }, tenon.ReadOnly())
	refund := tenon.Func("refund", "Refunds one of this customer's orders in full.", d.refund,
		tenon.NeedsApprovalIf(func(o order) bool { return o.Cents > 100_00 }))
	specialist, err := tenon.New(tenon.Config{Client: cfg.Client, Tools: []*tenon.Tool{list, refund},
		System: "You are a shop's refund specialist. Refund an order if the customer gave a reason."})
	if err != nil {
		return nil, err
	}
	cfg.System = "You are a shop's support desk. Answer briefly, in plain text."
	cfg.AutoUpgrade = true // a new prompt or model reaches each customer with their next message
	cfg.Tools = []*tenon.Tool{
		list,
		tenon.Func("trace_parcel", "Asks the carrier where an order's parcel is, which takes a while.", d.trace),
		specialist.AsTool("refund_specialist", "Decides on a refund and pays it. Give it the order and the customer's reason."),
	}
	if d.agent, err = tenon.New(cfg); err != nil {
		return nil, err
	}
	return chat.New(d.agent, chat.Options{Page: true, User: func(r *http.Request) (chat.User, error) {
		return chat.User{Tenant: r.Header.Get("Shop"), ID: r.Header.Get("User"), CanSupervise: r.Header.Get("User") == "staff"}, nil
	}})
}

func main() {
	addr := flag.String("addr", "localhost:8080", "where to listen")
	file := flag.String("store", "support.db", "the file for conversations")
	isDemo := flag.Bool("demo", false, "use a scripted model, which needs no key")
	flag.Parse()

	runs, err := sqlite.Open(context.Background(), *file)
	if err != nil {
		log.Fatal(err)
	}
	cfg := tenon.Config{Name: "support", Store: runs}
	if *isDemo {
		cfg.Name, cfg.Client = "scripted-demo", scriptedModel(40*time.Millisecond).Client()
	}
	handler, err := (&desk{pace: 6 * time.Second}).handler(cfg)
	if err != nil {
		log.Fatal(err)
	}
	listener, err := net.Listen("tcp", *addr)
	if err != nil {
		log.Fatal(err)
	}
	log.Printf("Chat at http://%s/bikes/c1/ and approve at http://%[1]s/bikes/staff/#/inbox", listener.Addr())
	http.Handle("/{shop}/{user}/", signIn(handler))
	log.Fatal((&http.Server{ReadHeaderTimeout: time.Minute}).Serve(listener))
}

// signIn stands for a proxy that authenticates people. It believes the path, such as /bikes/c1/.
func signIn(next http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		r.Header.Set("Shop", r.PathValue("shop"))
		r.Header.Set("User", r.PathValue("user"))
		http.StripPrefix("/"+r.PathValue("shop")+"/"+r.PathValue("user"), next).ServeHTTP(w, r)
	}
}
