// Package toolname turns names from other systems into legal tool names, and finds
// the ones that a user means.
package toolname

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"strings"
)

// Max is the length of the longest name. The API takes 128 characters, but older
// versions of it and many MCP clients stop at 64.
const Max = 64

var illegal = regexp.MustCompile(`[^a-zA-Z0-9_-]+`)

// Map returns a legal and distinct name for each of names, in the same order.
//
// A legal name stays as it is. In any other, illegal characters become '_', and if
// the result is too long or could be another's, it ends in a hash of the original.
// So what a name maps to does not depend on the order of the list, and a stored
// conversation still finds its tools. Only exact repeats are numbered in order.
func Map(names []string) []string {
	mapped := make([]string, len(names))
	taken := map[string]bool{}
	claims := map[string]int{}
	for i, name := range names {
		stem := clean(name)
		claims[stem]++
		if stem == name && fits(name) && !taken[name] {
			mapped[i], taken[name] = name, true
		}
	}
	repeats := map[string]int{}
	for i, name := range names {
		if mapped[i] != "" {
			continue
		}
		stem := clean(name)
		if !fits(stem) || stem != name && claims[stem] > 1 {
			sum := sha256.Sum256([]byte(name))
			stem = withSuffix(stem, fmt.Sprintf("_%x", sum[:3]))
		}
		candidate := stem
		for taken[candidate] {
			repeats[stem]++
			candidate = withSuffix(stem, fmt.Sprintf("_%d", repeats[stem]+1))
		}
		mapped[i], taken[candidate] = candidate, true
	}
	return mapped
}

func clean(name string) string {
	if !illegal.MatchString(name) {
		return name
	}
	return strings.Trim(illegal.ReplaceAllString(name, "_"), "_")
}

func fits(name string) bool { return name != "" && len(name) <= Max }

func withSuffix(stem, suffix string) string {
	if stem == "" {
		stem = "tool"
	}
	return stem[:min(len(stem), Max-len(suffix))] + suffix
}
