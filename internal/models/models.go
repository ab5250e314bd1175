// Package models has one table of what Tenon knows of each model: what it costs, how
// much it takes, and what it can do.
package models

import (
	"regexp"
	"strings"
)

// A Model is a row of the table.
type Model struct {
	Price *Price // nil if it is unknown
	Abilities
}

// Abilities are what a request to a model can use.
type Abilities struct {
	StructuredOutput bool // it takes output_config.format
	Programmatic     bool // its code can call tools
	BedrockAutoCache bool // Bedrock takes a cache_control for the whole request
	RunningResults   bool // it has the wait tool, and takes results after their turn
	MaxFiles         int  // the images of one request, and likewise the pages of its PDFs
}

var (
	newest  = Abilities{StructuredOutput: true, Programmatic: true, BedrockAutoCache: true, RunningResults: true, MaxFiles: 600}
	of47    = Abilities{StructuredOutput: true, Programmatic: true, BedrockAutoCache: true, MaxFiles: 600}
	of46    = Abilities{StructuredOutput: true, Programmatic: true, MaxFiles: 600}
	of45    = Abilities{StructuredOutput: true, Programmatic: true, MaxFiles: 100}
	haiku45 = Abilities{StructuredOutput: true, MaxFiles: 100}
	retired = Abilities{MaxFiles: 100} // some clouds still serve them
)

// table has Anthropic's list prices as of December 2026.
var table = map[string]Model{
	"claude-fable-5-2":  {&Price{Input: 8, Output: 40, CacheRead: 0.20}, newest},
	"claude-mythos-5-2": {&Price{Input: 8, Output: 40, CacheRead: 0.20}, newest},
	"claude-fable-5-1":  {&Price{Input: 10, Output: 50, CacheRead: 0.25}, newest},
	"claude-mythos-5-1": {&Price{Input: 10, Output: 50, CacheRead: 0.25}, newest},
	"claude-fable-5":    {&Price{Input: 10, Output: 50}, newest},
	"claude-mythos-5":   {&Price{Input: 10, Output: 50}, newest},

	"claude-opus-5-6": {&Price{Input: 4, Output: 20, CacheRead: 0.20}, newest},
	"claude-opus-5-5": {&Price{Input: 4, Output: 20, CacheRead: 0.20}, newest},
	"claude-opus-5":   {&Price{Input: 5, Output: 25}, newest},
	"claude-opus-4-8": {&Price{Input: 5, Output: 25}, newest},
	"claude-opus-4-7": {&Price{Input: 5, Output: 25}, of47},
	"claude-opus-4-6": {&Price{Input: 5, Output: 25}, of46},
	"claude-opus-4-5": {&Price{Input: 5, Output: 25}, of45},
	"claude-opus-4-1": {nil, retired},
	"claude-opus-4-0": {nil, retired},
	"claude-opus-4":   {nil, retired},

	"claude-sonnet-5-6": {&Price{Input: 2, Output: 10, CacheRead: 0.10}, newest},
	"claude-sonnet-5-5": {&Price{Input: 2, Output: 10, CacheRead: 0.10}, newest},
	"claude-sonnet-5":   {&Price{Input: 2, Output: 10}, newest},
	"claude-sonnet-4-6": {&Price{Input: 3, Output: 15}, of46},
	"claude-sonnet-4-5": {&Price{Input: 3, Output: 15}, of45},
	"claude-sonnet-4-0": {nil, retired},
	"claude-sonnet-4":   {nil, retired},

	"claude-haiku-5-5": {&Price{Input: 0.10, Output: 0.50, LongAbove: 100_000, Long: &Price{Input: 0.50, Output: 2.50}}, newest},
	"claude-haiku-4-5": {&Price{Input: 1, Output: 5}, haiku45},
}

// Find returns the row of a model, by any cloud's id for it. A model that the table
// lacks is most likely newer than the table. So it has the abilities of the newest,
// and no price.
func Find(id string) Model {
	if m, ok := lookUp(table, id); ok {
		return m
	}
	if strings.Contains(id, "claude-3") {
		return Model{Abilities: retired}
	}
	return Model{Abilities: newest}
}

// lookUp finds a model in a table, by its id or else by its family.
func lookUp[V any](table map[string]V, id string) (V, bool) {
	v, ok := table[id]
	if ok || len(table) == 0 {
		return v, ok
	}
	if family := familyOf(id); family != "" {
		v, ok = table[family]
	}
	return v, ok
}

var family = regexp.MustCompile(`(claude-[a-z]+-\d(?:-\d\d?)?)(?:$|\D)`)

// familyOf finds "claude-haiku-4-5" in a dated, Bedrock or Vertex id. It returns "" if there is none.
func familyOf(id string) string {
	if m := family.FindStringSubmatch(id); m != nil {
		return m[1]
	}
	return ""
}
