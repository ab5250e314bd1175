package openapitool

import (
	"fmt"
	"slices"
	"strings"
)

// These limits are in bytes.
const (
	maxDescription = 4000 // of a tool
	maxProse       = 2000 // that describes a field
	maxNote        = 500  // a keyword in words
)

// A loss is something that the document says and a tool does not.
type loss string

const (
	cutDescription loss = "a description is cut at its limit"
	shortened      loss = "the descriptions of deep fields are shortened or left out, to keep the schema small"
	cutSchema      loss = "the deepest fields are not shown and take any value, to keep the schema small"
)

// losses lists the tools that have each loss, in the order found.
type losses struct {
	order []loss
	tools map[loss][]string
}

func (l *losses) add(tool string, found []loss) {
	if l.tools == nil {
		l.tools = map[loss][]string{}
	}
	for _, what := range found {
		names := l.tools[what]
		if len(names) == 0 {
			l.order = append(l.order, what)
		}
		if !slices.Contains(names, tool) {
			l.tools[what] = append(names, tool)
		}
	}
}

// warnings returns one error for each loss, however many tools have it.
func (l *losses) warnings() []error {
	const named = 3
	var warnings []error
	for _, what := range l.order {
		tools := l.tools[what]
		where := strings.Join(tools[:min(len(tools), named)], ", ")
		if len(tools) > named {
			where += fmt.Sprintf(" and %d more", len(tools)-named)
		}
		warnings = append(warnings, fmt.Errorf("in %s: %s", where, what))
	}
	return warnings
}

// clipped returns a description within its limit, and records it if that cuts it.
func (e *endpoint) clipped(description string, limit int) string {
	description = strings.TrimSpace(description)
	if len(description) > limit {
		e.losses = append(e.losses, cutDescription)
	}
	return clip(description, limit)
}

func (e *endpoint) lose(format string, args ...any) {
	e.losses = append(e.losses, loss(fmt.Sprintf(format, args...)))
}
