// Package shop has every kind of signature that a tool can have.
package shop

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/tenon/tenon/internal/gen/testdata/shop/catalog"
)

type Shop struct{ Closed bool }

type Size int

const (
	Small Size = iota
	Large      // fits two
	sizes
)

type Flags int

const (
	Gift Flags = 1 << iota
	Fragile
	Urgent
)

//tenon:open
type Currency string

const (
	Euro Currency = "EUR"
	Yen  Currency = "JPY"
)

type Speed int

const (
	Slow Speed = 10
	Fast Speed = 20
)

func (s Speed) MarshalText() ([]byte, error) {
	return []byte(map[Speed]string{Slow: "slow", Fast: "fast"}[s]), nil
}

func (s *Speed) UnmarshalText(text []byte) error {
	*s = map[string]Speed{"slow": Slow, "fast": Fast}[string(text)]
	return nil
}

type Query struct {
	catalog.Paging
	Filter   catalog.Filter `json:"filter"`
	Size     *Size          `json:"size"` // Size of the box
	Flags    Flags          `json:"flags,omitempty"`
	Currency Currency       `json:"currency,omitempty" desc:"From the tag"` // not from here
	Price    struct {
		Max int `json:"max"` // in cents
	} `json:"price,omitzero"`
	Done chan int `json:"-"`
}

// Search returns the items that match a [Query]. For one item,
// use [Shop.GetItemByID].
//
// It finds:
//   - what is in stock
//   - what is "on order"
//
//tenon:tool readonly timeout=1m30s
func (s *Shop) Search(_ context.Context, q *Query) ([]catalog.Colour, error) {
	return q.Filter.Colours, nil
}

// GetItemByID returns an item.
//
// Parameters:
//   - id: its number, from `search`
//   - withStock (optional): whether to count
//     what is left
//
//tenon:tool
func (in *Shop) GetItemByID(id int64, withStock bool) (string, error) {
	return fmt.Sprint(id, withStock), nil
}

// Ship sends items.
//
//tenon:tool name=ship-items needsapproval
func (Shop) Ship(
	ctx context.Context,
	speed Speed, // how fast
	// the time to leave
	at *time.Time,
	wait time.Duration, // optional: how long the van waits
	items ...string,
) string {
	return fmt.Sprint(int(speed), " ", at.Year(), " ", wait, " ", strings.Join(items, "+"))
}

// Close the shop for today.
//
//tenon:tool idempotent
func (s *Shop) Close() error {
	if s.Closed {
		return errors.New("already closed")
	}
	s.Closed = true
	return nil
}

// ring rings the bell.
//
//tenon:tool
func ring() {}

var Ring = ringTool

// LeadTime returns how long the matching items take to come.
//
//tenon:tool read_only
func LeadTime(pattern *regexp.Regexp) time.Duration {
	return time.Duration(len(pattern.FindString("tea"))) * 20 * time.Minute
}
