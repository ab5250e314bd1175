package openapitool_test

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/tools/openapitool"
)

func Example() {
	const document = `
openapi: 3.1.0
paths:
  /orders/{id}:
    parameters: [{name: id, in: path, schema: {type: integer}}]
    get: {operationId: getOrder, summary: Get an order by its number.}
    delete: {operationId: cancelOrder, summary: Cancel an order.}
`
	shop := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, `{"url": %q, "state": "shipped"}`, r.URL.Path)
	}))
	defer shop.Close()

	api, err := openapitool.Parse([]byte(document), &openapitool.Options{BaseURL: shop.URL, Token: "secret"})
	if err != nil {
		log.Fatal(err)
	}
	// Without Write there is one tool. An agent would take it in Config.Tools.
	for _, tool := range api.Tools() {
		call, err := tool.Call(context.Background(), tenon.CallRequest{Input: []byte(`{"id": 21000000}`)})
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(call.Name, call.Result.Text())
	}
	// Output: getOrder {"url":"/orders/21000000","state":"shipped"}
}
