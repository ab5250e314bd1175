package wire

import (
	"strings"

	"github.com/tidwall/gjson"
)

// count takes in usage, which is cumulative and may leave out what did not change.
func (m *Message) count(usage gjson.Result) {
	for key, value := range usage.ForEach {
		if value.Type == gjson.Null {
			continue
		}
		switch key.Str {
		case "iterations":
			m.iterations = iterationsOf(value)
		case "speed":
			m.Extras.Fast = value.Str == "fast"
		case "inference_geo":
			m.Extras.InUS = value.Str == "us"
		case "server_tool_use":
			m.Extras.WebSearches = tokenCount(value.Get("web_search_requests"))
		default:
			setCount(&m.total, key.Str, value)
		}
	}
}

func iterationsOf(array gjson.Result) []Tokens {
	var iterations []Tokens
	for _, iteration := range array.Array() {
		iterations = append(iterations, TokensOf(iteration))
	}
	return iterations
}

// TokensOf reads the usage of one request to a model.
func TokensOf(usage gjson.Result) Tokens {
	tokens := Tokens{Model: strings.Clone(usage.Get("model").Str)}
	for key, value := range usage.ForEach {
		setCount(&tokens, key.Str, value)
	}
	return tokens
}

func setCount(t *Tokens, name string, value gjson.Result) {
	switch name {
	case "input_tokens":
		t.Input = tokenCount(value)
	case "output_tokens":
		t.Output = tokenCount(value)
	case "cache_read_input_tokens":
		t.CacheRead = tokenCount(value)
	case "cache_creation_input_tokens":
		t.CacheWrite = tokenCount(value)
	case "cache_creation":
		t.CacheWrite1h = tokenCount(value.Get("ephemeral_1h_input_tokens"))
	}
}

// tokenCount keeps a count that is negative, or would overflow a sum, from undoing the limits.
func tokenCount(v gjson.Result) int64 { return min(max(v.Int(), 0), 1<<40) }
