package agentfile

import (
	"fmt"
	"slices"
	"strings"
)

// promptBytes is how much of the prompt definitions can take, about 10,000 tokens,
// before a search is the better deal.
const promptBytes = 40_000

// deferTools decides which tools stay out of the prompt. Unless search is "on" or
// "off", the largest sources go until the rest fit, so that a few tools of one's
// own stay loaded beside a large API. It returns a note for the system prompt,
// since a model does not search for what it has no reason to expect.
func deferTools(groups [][]*draft, search string) string {
	size := func(group []*draft) (n int) {
		for _, d := range group {
			if d.deferred == nil || !*d.deferred {
				n += len(d.info.Sent)
			}
		}
		return n
	}
	loaded := size(slices.Concat(groups...))
	var lines []string
	for _, group := range slices.SortedStableFunc(slices.Values(groups), func(a, b []*draft) int { return size(b) - size(a) }) {
		all := search == "on" || loaded > promptBytes
		loaded -= size(group)
		var names []string
		for _, d := range group {
			if d.deferred == nil || search == "off" {
				d.deferred = new(all && search != "off")
			}
			if *d.deferred {
				names = append(names, d.info.Name)
			}
		}
		if loaded += size(group); len(names) > 0 {
			lines = append(lines, "- "+sample(names, 20))
		}
	}
	if lines == nil {
		return ""
	}
	return "More tools can be loaded with the tool search. Search for one before you conclude that you cannot do something.\n" + strings.Join(lines, "\n")
}

// sample lists at most n names, taken evenly from all.
func sample(names []string, n int) string {
	if len(names) <= n {
		return strings.Join(names, ", ")
	}
	some := make([]string, n)
	for i := range some {
		some[i] = names[i*len(names)/n]
	}
	return fmt.Sprintf("%s and %d more", strings.Join(some, ", "), len(names)-n)
}
