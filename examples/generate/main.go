// Generate makes tools of ordinary methods, from their doc comments. It prints the
// definitions that the model would get and makes one call, so it needs no API key.
package main

import (
	"context"
	"fmt"
	"log"

	"github.com/tenon/tenon"
)

//go:generate go run github.com/tenon/tenon/cmd/tenon gen

// A Pantry holds the grams of each ingredient.
type Pantry map[string]int

// Stock returns how many grams of an ingredient are left. Use it to see whether a
// recipe can be made, and before [Pantry.Order].
//
//   - ingredient: its name in lower case, such as flour
//
//tenon:tool name=check_stock read_only
func (p Pantry) Stock(ingredient string) (int, error) {
	grams, ok := p[ingredient]
	if !ok {
		return 0, fmt.Errorf("the pantry has never held %q", ingredient)
	}
	return grams, nil
}

// Delivery is how soon an order comes.
type Delivery string

// The kinds of delivery.
const (
	Standard Delivery = "standard" // in three days, free
	Express  Delivery = "express"  // today, for a fee
)

// An Order asks the grocer for one ingredient.
type Order struct {
	Ingredient string   `json:"ingredient"`                   // its name in lower case, such as flour
	Grams      int      `json:"grams" jsonschema:"minimum=1"` // how much to buy
	Delivery   Delivery `json:"delivery"`                     // how soon it comes
}

// Order buys more of an ingredient, and returns a receipt. Use it only when
// [Pantry.Stock] shows too little.
//
//tenon:tool name=order_ingredient needs_approval
func (p Pantry) Order(_ context.Context, o Order) (string, error) {
	p[o.Ingredient] += o.Grams
	return fmt.Sprintf("Ordered %d g of %s, by %s delivery.", o.Grams, o.Ingredient, o.Delivery), nil
}

func (p Pantry) tools() []*tenon.Tool { return []*tenon.Tool{p.StockTool(), p.OrderTool()} }

func main() {
	pantry := Pantry{"flour": 750, "butter": 40}
	for _, tool := range pantry.tools() {
		fmt.Printf("%s\n\n", tool.Info().Sent)
	}
	call, err := pantry.StockTool().Call(context.Background(), tenon.CallRequest{Input: []byte(`{"ingredient": "flour"}`)})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("Grams of flour:", call.Result.Text())
}
