package journal

import (
	"slices"
	"strings"

	"github.com/tenon/tenon/internal/rawjson"
)

// failures counts the replies in a row that made the same calls, all of which failed.
type failures struct {
	calls string // their names and inputs
	count int
}

// update takes in the calls of a reply, once they all have results.
func (f *failures) update(calls []*Call) {
	if slices.ContainsFunc(calls, func(c *Call) bool { return c.Interim != nil || !c.Result.IsError }) {
		*f = failures{}
		return
	}
	var failed strings.Builder
	for _, c := range calls {
		failed.WriteString(c.Name)
		failed.Write(rawjson.Canonical(c.Input))
	}
	if failed.String() != f.calls {
		*f = failures{calls: failed.String()}
	}
	f.count++
}
