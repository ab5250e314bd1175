package mcptool_test

import (
	"context"
	"fmt"
	"log"
	"net/http/httptest"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/tools/mcptool"
)

// This serves a Go function over HTTP, and imports it again as any client would.
func Example() {
	ctx := context.Background()
	type Order struct {
		ID int64 `json:"id" desc:"The order's number"`
	}
	status := tenon.Func("order_status", "Get an order's status.", func(_ context.Context, in Order) (string, error) {
		return fmt.Sprintf("Order %d has shipped.", in.ID), nil
	}, tenon.ReadOnly())

	server, err := mcptool.NewServer([]*tenon.Tool{status}, nil)
	if err != nil {
		log.Fatal(err)
	}
	web := httptest.NewServer(server)
	defer web.Close()

	client, err := mcptool.Connect(ctx, web.URL, &mcptool.Options{Prefix: "shop_", Trust: true})
	if err != nil {
		log.Fatal(err)
	}
	defer client.Close()

	// The tools go in a tenon.Config. Here one is called as the model would call it.
	call, err := client.Tools()[0].Call(ctx, tenon.CallRequest{Input: []byte(`{"id":9007199254740993}`)})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(call.Name+":", call.Result.Text())
	// Output: shop_order_status: Order 9007199254740993 has shipped.
}
