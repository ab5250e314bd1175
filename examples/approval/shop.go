package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/tenon/tenon"
)

type order struct {
	ID    string `json:"id"`
	Item  string `json:"item"`
	Cents int    `json:"cents"`
}

var orders = map[string][]order{
	"c1": {{"A1", "bicycle", 640_00}, {"A2", "bell", 12_00}},
	"c2": {{"B1", "helmet", 85_00}, {"B2", "trailer", 310_00}},
}

// customer comes from the journal: never from the model, which could be talked into
// naming another, nor from the request, which after an approval is the staff's.
func customer(ctx context.Context) string { return tenon.ScopeFrom(ctx).Metadata["customer"] }

func listOrders(ctx context.Context, _ struct{}) ([]order, error) { return orders[customer(ctx)], nil }

type refund struct {
	Order  string `json:"order" desc:"The order's id"`
	Cents  int    `json:"cents" desc:"The order's whole price, in cents"`
	Reason string `json:"reason" desc:"The customer's reason, for the member of staff who checks it"`
}

// A ledger is a folder with a file for each refund. It stands for a payment service.
type ledger string

func (l ledger) refund(ctx context.Context, r refund) (string, error) {
	// A part of the price is refused, or many small refunds would get round the approval.
	if !slices.ContainsFunc(orders[customer(ctx)], func(o order) bool { return o.ID == r.Order && o.Cents == r.Cents }) {
		return "", errors.New("this customer has no such order at that price; see list_orders")
	}
	f, err := os.OpenFile(filepath.Join(string(l), "refund-"+r.Order), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return "", errors.New("that order was already refunded")
	} else if err != nil {
		return "", err
	}
	_, err = fmt.Fprintf(f, "%d cents to %s\n", r.Cents, customer(ctx))
	if err := errors.Join(err, f.Close()); err != nil {
		return "", fmt.Errorf("%w: %w", tenon.ErrOutcomeUnknown, err)
	}
	return "refunded", nil
}
