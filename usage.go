package tenon

import (
	"github.com/tenon/tenon/internal/backend"
	"github.com/tenon/tenon/internal/journal"
	"github.com/tenon/tenon/internal/models"
)

// Usage is what requests took, including replies that were discarded and agents
// that ran inside tools.
type Usage struct {
	Turns            int   `json:"turns,omitzero"`        // complete replies
	InputTokens      int64 `json:"input_tokens,omitzero"` // neither read from the cache nor written to it
	OutputTokens     int64 `json:"output_tokens,omitzero"`
	CacheReadTokens  int64 `json:"cache_read_tokens,omitzero"`
	CacheWriteTokens int64 `json:"cache_write_tokens,omitzero"`

	// Dollars is the cost by the price table, with the surcharges for fast mode and for
	// a region, and the fees for web searches. It lacks the time of code execution, which
	// no reply reports. If Unpriced is set, it also lacks a model that has no price.
	Dollars  float64 `json:"dollars,omitzero"`
	Unpriced bool    `json:"unpriced,omitzero"`
}

// Tokens returns the sum of all four kinds of token.
func (u Usage) Tokens() int64 { return journal.Usage(u).Tokens() }

// Add returns the sum of u and v, which is Unpriced if either is.
func (u Usage) Add(v Usage) Usage { return Usage(journal.Usage(u).Add(journal.Usage(v))) }

// A Price is what a model costs, in US dollars per million tokens.
type Price struct {
	Input, Output float64
	CacheRead     float64 // if zero, a tenth of Input
	CacheWrite    float64 // for five minutes; if zero, 1.25 times Input
	CacheWrite1h  float64 // for an hour; if zero, twice Input

	// Long, if set, applies to a request whose prompt has more than LongAbove tokens.
	Long      *Price
	LongAbove int64
}

func importPrices(prices map[string]Price) models.Prices {
	own := models.Prices{}
	for model, p := range prices {
		own[model] = importPrice(p)
		if p.Long != nil {
			own[model].Long = importPrice(*p.Long)
		}
	}
	return own
}

func importPrice(p Price) *models.Price {
	return &models.Price{
		Input: p.Input, Output: p.Output,
		CacheRead: p.CacheRead, CacheWrite: p.CacheWrite, CacheWrite1h: p.CacheWrite1h,
		LongAbove: p.LongAbove,
	}
}

// usageOf counts and prices a reply to a request for the given model.
func (a *Agent) usageOf(reply backend.Reply, requested string) journal.Usage {
	var u journal.Usage
	for _, t := range reply.Tokens {
		u = u.Add(journal.Usage{InputTokens: t.Input, OutputTokens: t.Output, CacheReadTokens: t.CacheRead, CacheWriteTokens: t.CacheWrite})
	}
	u.Dollars, u.Unpriced = a.prices.Cost(models.Bill{
		Endpoint: a.backend.Endpoint(), Requested: requested, Replied: reply.Model,
		Tokens: reply.Tokens, Extras: reply.Extras,
	})
	return u
}
