package journal

// Usage is what requests took. It converts to and from tenon.Usage, which documents it.
type Usage struct {
	Turns            int     `json:"turns,omitzero"`
	InputTokens      int64   `json:"input_tokens,omitzero"`
	OutputTokens     int64   `json:"output_tokens,omitzero"`
	CacheReadTokens  int64   `json:"cache_read_tokens,omitzero"`
	CacheWriteTokens int64   `json:"cache_write_tokens,omitzero"`
	Dollars          float64 `json:"dollars,omitzero"`
	Unpriced         bool    `json:"unpriced,omitzero"`
}

// Tokens returns the sum of all four kinds of token.
func (u Usage) Tokens() int64 {
	return u.InputTokens + u.OutputTokens + u.CacheReadTokens + u.CacheWriteTokens
}

// Add returns the sum of u and v, which is Unpriced if either is.
func (u Usage) Add(v Usage) Usage {
	u.Turns += v.Turns
	u.InputTokens += v.InputTokens
	u.OutputTokens += v.OutputTokens
	u.CacheReadTokens += v.CacheReadTokens
	u.CacheWriteTokens += v.CacheWriteTokens
	u.Dollars += v.Dollars
	u.Unpriced = u.Unpriced || v.Unpriced
	return u
}

// Minus returns what u has beyond v.
func (u Usage) Minus(v Usage) Usage {
	u.Turns -= v.Turns
	u.InputTokens -= v.InputTokens
	u.OutputTokens -= v.OutputTokens
	u.CacheReadTokens -= v.CacheReadTokens
	u.CacheWriteTokens -= v.CacheWriteTokens
	u.Dollars -= v.Dollars
	return u
}
