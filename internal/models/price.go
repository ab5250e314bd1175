package models

import (
	"cmp"
	"regexp"
)

// A Price is in US dollars per million tokens. tenon.Price documents its fields.
type Price struct {
	Input, Output, CacheRead, CacheWrite, CacheWrite1h float64

	Long      *Price
	LongAbove int64
}

const (
	fastFactor     = 2
	regionalFactor = 1.1
	webSearchFee   = 0.01 // in dollars
)

// Tokens counts what one model read and wrote.
type Tokens struct {
	Model                    string // if it is not the reply's
	Input, Output, CacheRead int64
	CacheWrite               int64 // includes CacheWrite1h
	CacheWrite1h             int64
}

// Extras are what a reply says of its cost besides its tokens.
type Extras struct {
	Fast        bool
	InUS        bool // inference was held to the United States
	WebSearches int64
}

// A Bill is all that the cost of one reply depends on.
type Bill struct {
	Endpoint  Endpoint
	Requested string // the model that the request named
	Replied   string // the one that the reply named
	Tokens    []Tokens
	Extras    Extras
}

// Prices are a user's own, by model id. They come before the list prices.
type Prices map[string]*Price

// Of returns the price of a model, or nil.
func (own Prices) Of(id string) *Price {
	if price, ok := lookUp(own, id); ok {
		return price
	}
	return Find(id).Price
}

// Cost returns the dollars of a bill, and whether they leave out a model with no price.
func (own Prices) Cost(b Bill) (dollars float64, unpriced bool) {
	for _, t := range b.Tokens {
		price := own.forPart(cmp.Or(t.Model, b.Replied), b.Requested)
		if price == nil {
			unpriced = unpriced || t.Input+t.Output+t.CacheRead+t.CacheWrite > 0
			continue
		}
		dollars += price.of(t)
	}
	if b.Extras.Fast {
		dollars *= fastFactor
	}
	// A user's price for a cloud's id is taken to be that of its region already.
	listedRegion := b.isRegional() && own[b.Requested] == nil
	if b.Extras.InUS || listedRegion {
		dollars *= regionalFactor
	}
	return dollars + float64(b.Extras.WebSearches)*webSearchFee, unpriced
}

// forPart returns the price of a model that took part in a reply. It may be the
// requested one under another spelling, or another that took over.
func (own Prices) forPart(model, requested string) *Price {
	if price := own[requested]; price != nil && sameFamily(model, requested) {
		return price
	}
	if price := own.Of(model); price != nil || !sameFamily(model, requested) {
		return price
	}
	return own.Of(requested)
}

func sameFamily(a, b string) bool {
	x, y := familyOf(a), familyOf(b)
	return x == "" || y == "" || x == y
}

func (p *Price) of(t Tokens) float64 {
	if p.Long != nil && t.Input+t.CacheRead+t.CacheWrite > p.LongAbove {
		p = p.Long
	}
	perMillion := float64(t.Input)*p.Input +
		float64(t.Output)*p.Output +
		float64(t.CacheRead)*cmp.Or(p.CacheRead, p.Input/10) +
		float64(t.CacheWrite-t.CacheWrite1h)*cmp.Or(p.CacheWrite, p.Input*1.25) +
		float64(t.CacheWrite1h)*cmp.Or(p.CacheWrite1h, p.Input*2)
	return perMillion / 1e6
}

// bedrockProfile finds where Bedrock may run a model: "global", or a place such as "eu".
var bedrockProfile = regexp.MustCompile(`([a-z-]+)\.anthropic\.`)

func (b Bill) isRegional() bool {
	if b.Endpoint.Cloud != Bedrock {
		return b.Endpoint.Regional
	}
	profile := bedrockProfile.FindStringSubmatch(b.Requested)
	return profile != nil && profile[1] != "global"
}
