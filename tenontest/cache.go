package tenontest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/gjson"
)

const (
	maxMarkers = 4
	lookback   = 20 // positions that a marker searches, its own included

	// The API adds instructions of about these lengths for tools and for citations.
	toolPromptTokens     = 400
	citationPromptTokens = 750
)

var lifetimes = map[string]time.Duration{"5m": 5 * time.Minute, "1h": time.Hour}

// estimate stands in for the tokenizer.
func estimate(bytes int) int { return (bytes + 3) / 4 }

// markerTTL returns the TTL of a cache_control value, or "" if there is none.
func markerTTL(control gjson.Result) string {
	if !given(control) {
		return ""
	}
	return cmp.Or(control.Get("ttl").Str, "5m")
}

func markerProblem(control gjson.Result) string {
	switch {
	case !given(control):
		return ""
	case control.Get("type").Str != "ephemeral":
		return badTag(control.Get("type").Str, "ephemeral")
	case lifetimes[markerTTL(control)] == 0:
		return ".ephemeral.ttl: Input should be '5m' or '1h'"
	}
	return ""
}

// A piece is a tool or a block, as the cache sees it.
type piece struct {
	sum    digest
	tokens int
	marker string
	// joined is set if the piece shares a position with the one before it.
	joined    bool
	cacheable bool
}

// pieces returns the prompt in the order in which it is cached. A setting that
// invalidates a level is a piece of no length before that level.
func (p *prompt) pieces() []piece {
	pieces := make([]piece, 0, len(p.tools)+len(p.system)+len(p.history)+3)
	setting := func(tokens int, values ...any) {
		pieces = append(pieces, piece{sum: digestOf(fmt.Sprintln(values...)), tokens: tokens, joined: true})
	}
	setting(min(len(p.tools), 1)*toolPromptTokens, p.Model)

	deferred := map[string]int{}
	var web []digest
	for _, t := range p.tools {
		switch {
		case t.deferred:
			deferred[t.name] = t.tokens
		case strings.HasPrefix(t.typ, "web_search") && t.marker == "":
			web = append(web, t.sum)
		default:
			pieces = append(pieces, piece{sum: t.sum, tokens: t.tokens, marker: t.marker, cacheable: true})
		}
	}

	history := p.history[p.live:]
	setting(0, web, p.field("speed").Str)
	if slices.ContainsFunc(history, func(b placed) bool { return b.cites }) {
		setting(citationPromptTokens, "citations")
	}
	for _, b := range p.system {
		pieces = append(pieces, piece{sum: b.sum, tokens: b.tokens, marker: b.marker, cacheable: true})
	}

	setting(0, meaning(p.field("tool_choice")), meaning(p.field("thinking")), p.field("output_config").Get("effort").Str,
		slices.ContainsFunc(history, placed.hasImage))
	fromCode := map[string]bool{}
	for i, b := range history {
		next := piece{sum: b.sum, tokens: b.tokens, marker: b.marker, cacheable: !b.isThinking()}
		next.joined = i > 0 && history[i-1].typ == b.typ && (b.typ == "tool_use" || b.typ == "tool_result")
		if b.fromCode {
			fromCode[b.id] = true
		}
		if fromCode[b.id] { // The code sees such a call and its result, and the model does not.
			next.tokens = 0
		}
		for _, name := range b.references {
			next.tokens += deferred[name]
		}
		pieces = append(pieces, next)
	}
	return pieces
}

// lastCacheable returns the piece that the top-level cache_control marks.
func lastCacheable(pieces []piece) *piece {
	for i, piece := range slices.Backward(pieces) {
		if piece.cacheable {
			return &pieces[i]
		}
	}
	return new(piece)
}

func (p *prompt) tokens() (n int) {
	for _, piece := range p.pieces() {
		n += piece.tokens
	}
	return n
}

func (p *prompt) checkMarkers() *apiError {
	if problem := markerProblem(p.field("cache_control")); problem != "" {
		return invalid("cache_control%s", problem)
	}
	var markers []string
	pieces := p.pieces()
	for _, piece := range pieces {
		if piece.marker != "" {
			markers = append(markers, piece.marker)
		}
	}
	if top := markerTTL(p.field("cache_control")); top != "" {
		if last := lastCacheable(pieces).marker; last != "" && last != top {
			return invalid("cache_control: ttl '%s' conflicts with the ttl '%s' on the last cacheable block", top, last)
		}
		markers = append(markers, top)
	}
	if len(markers) > maxMarkers {
		return invalid("A maximum of %d blocks with cache_control may be provided. Found %d.", maxMarkers, len(markers))
	}
	if i := slices.Index(markers, "5m"); i >= 0 && slices.Contains(markers[i:], "1h") {
		return invalid("cache_control.ttl: a ttl='1h' cache_control block must not come after a ttl='5m' cache_control block. Note that blocks are processed in the following order: `tools`, `system`, `messages`.")
	}
	return nil
}

// A promptCache simulates prompt caching by its documented rules.
type promptCache struct {
	mu      sync.Mutex
	entries map[digest]cacheEntry // by prefix
}

type cacheEntry struct {
	used     time.Time
	lifetime time.Duration
}

// A prefix is the prompt up to and including some piece.
type prefix struct {
	sum              digest
	tokens, position int
	marker           string
}

func (p *prompt) prefixes() []prefix {
	pieces := p.pieces()
	if top := markerTTL(p.field("cache_control")); top != "" {
		lastCacheable(pieces).marker = top
	}
	prefixes := make([]prefix, len(pieces))
	var at prefix
	for i, piece := range pieces {
		if !piece.joined {
			at.position++
		}
		at = prefix{at.sum.then(piece.sum), at.tokens + piece.tokens, at.position, piece.marker}
		prefixes[i] = at
	}
	return prefixes
}

// usage reads and writes the cache for p, and returns the usage as JSON.
func (c *promptCache) usage(p *prompt, output int) string {
	prefixes := p.prefixes()
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.entries == nil {
		c.entries = map[digest]cacheEntry{}
	}

	read := 0
	for i, marked := range prefixes {
		if marked.marker != "" {
			read = max(read, c.read(prefixes[:i+1], p.arrived))
		}
	}
	cached, written := read, map[string]int{}
	for _, marked := range prefixes {
		if marked.marker == "" || marked.tokens < p.model.cacheMin {
			continue
		}
		c.entries[marked.sum] = cacheEntry{p.arrived, lifetimes[marked.marker]}
		if marked.tokens > cached {
			written[marked.marker] += marked.tokens - cached
			cached = marked.tokens
		}
	}
	return fmt.Sprintf(`{"input_tokens":%d,"cache_creation_input_tokens":%d,"cache_read_input_tokens":%d,"cache_creation":{"ephemeral_5m_input_tokens":%d,"ephemeral_1h_input_tokens":%d},"output_tokens":%d}`,
		prefixes[len(prefixes)-1].tokens-cached, cached-read, read, written["5m"], written["1h"], output)
}

// read looks back from the last prefix for a live entry, renews it and returns its length.
func (c *promptCache) read(prefixes []prefix, now time.Time) int {
	from := prefixes[len(prefixes)-1].position
	for _, at := range slices.Backward(prefixes) {
		if from-at.position >= lookback {
			break
		}
		if entry, ok := c.entries[at.sum]; ok && now.Sub(entry.used) < entry.lifetime {
			c.entries[at.sum] = cacheEntry{now, entry.lifetime}
			return at.tokens
		}
	}
	return 0
}
