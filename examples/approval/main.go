// Approval is a support desk where one agent serves every customer, and a refund of
// more than $100 waits for a member of staff. It can be killed at any moment.
//
//	go run ./examples/approval
//	curl localhost:8080/chat -H 'Customer: c1' -d 'The bicycle came bent. Please refund it.'
//	curl localhost:8080/approvals -H 'Staff: s1'
//	curl -X POST localhost:8080/approvals/c1/CALL/approve -H 'Staff: s1'
//	curl localhost:8080/chat -H 'Customer: c1'
//	curl -X POST localhost:8080/chat/stop -H 'Customer: c1'
//	tenon runs show c1 --store desk/runs.db
//
// The orders are sample data. The two headers stand for your own authentication.
package main

import (
	"context"
	"flag"
	"log"
	"net"
	"net/http"
	"path/filepath"
	"time"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/store/sqlite"
)

func main() {
	addr := flag.String("addr", "localhost:8080", "where to listen")
	dir := flag.String("dir", "desk", "the folder for conversations and refunds")
	model := flag.String("model", tenon.DefaultModel, "the model to ask")
	sweep := flag.Duration("sweep", 10*time.Second, "how often to look for runs to carry on")
	flag.Parse()

	ctx := context.Background()
	runs, err := sqlite.Open(ctx, filepath.Join(*dir, "runs.db"))
	if err != nil {
		log.Fatal(err)
	}
	agent, err := tenon.New(tenon.Config{
		Name:        "desk",
		Model:       *model,
		System:      "You are a shop's support desk. Refund an order if the customer gives a reason.",
		Store:       runs,
		AutoUpgrade: true, // a new prompt or model reaches each customer with their next message
		Tools: []*tenon.Tool{
			tenon.Func("list_orders", "Returns the id, item and price in cents of each of this customer's orders.", listOrders, tenon.ReadOnly()),
			tenon.Func("refund", "Refunds one of this customer's orders in full.", ledger(*dir).refund,
				tenon.NeedsApprovalIf(func(r refund) bool { return r.Cents > 100_00 }),
				tenon.Timeout(30*time.Second)),
		},
	})
	if err != nil {
		log.Fatal(err)
	}

	d := &desk{agent: agent, runs: runs}
	go func() {
		for ; ; time.Sleep(*sweep) {
			d.sweep(ctx)
		}
	}()
	listener, err := net.Listen("tcp", *addr)
	if err != nil {
		log.Fatal(err)
	}
	log.Printf("listening on http://%s", listener.Addr())
	server := &http.Server{Handler: d.routes(), ReadTimeout: time.Minute}
	log.Fatal(server.Serve(listener))
}
