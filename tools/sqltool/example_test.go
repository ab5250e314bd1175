package sqltool_test

import (
	"context"
	"database/sql"
	"fmt"
	"log"

	_ "github.com/ncruces/go-sqlite3/driver"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/tools/sqltool"
)

func Example() {
	ctx := context.Background()
	db, err := sql.Open("sqlite3", ":memory:")
	if err != nil {
		log.Fatal(err)
	}
	defer db.Close()
	if _, err := db.Exec(`CREATE TABLE orders (customer, total); INSERT INTO orders VALUES ('Acme', 19.9), ('Acme', 5)`); err != nil {
		log.Fatal(err)
	}

	tools, err := sqltool.New(ctx, db, &sqltool.Options{Queries: []sqltool.Query{{
		Name:        "list_orders",
		Description: "List a customer's orders, the largest first.",
		SQL:         "SELECT total FROM orders WHERE customer = :customer ORDER BY total DESC",
		Input:       map[string]sqltool.Param{"customer": {Description: "The customer's name"}},
	}}})
	if err != nil {
		log.Fatal(err)
	}

	// An agent would take them in Config.Tools.
	call, err := tools[0].Call(ctx, tenon.CallRequest{Input: []byte(`{"customer": "Acme"}`)})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(call.Result.Text())
	// Output: {"columns":["total"],"rows":[[19.9],[5]]}
}
