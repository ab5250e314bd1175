package lint

import (
	"fmt"
	"strings"

	"github.com/tenon/tenon/internal/schema"
	"github.com/tenon/tenon/internal/toolname"
)

// refusals reports the faults that tenon.New would, so that the API's rules stand
// in one place.
func (c *checker) refusals(t *tool) {
	for _, err := range flatten(t.Err) {
		message := strings.Join(strings.Fields(err.Error()), " ")
		fix := "correct the definition; its schema must be JSON Schema draft 2020-12"
		switch cause, remedy, _ := strings.Cut(message, ": "); {
		case strings.HasPrefix(message, "the name must"):
			c.report(invalidName, t, "", message, fmt.Sprintf("rename it, to %s for instance", toolname.Map([]string{t.Name})[0]))
			continue
		case strings.HasPrefix(message, "the schema's root"):
			message, fix = `the schema is missing, or its root is not of type "object"`, `put the parameters in {"type": "object", "properties": {...}}; in Go, take a struct`
		case strings.HasPrefix(message, "the API refuses") && remedy != "":
			message, fix = cause, remedy
		case strings.HasPrefix(message, "example "):
			fix = "make the example valid input, or drop it"
		case strings.Contains(cause, "strict schema"):
			fix = "simplify the schema, or do not make the tool strict"
		}
		c.report(invalidDefinition, t, "", message, fix)
	}
}

func flatten(err error) (errs []error) {
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		for _, err := range joined.Unwrap() {
			errs = append(errs, flatten(err)...)
		}
	} else if err != nil {
		errs = []error{err}
	}
	return errs
}

const maxTools = 10_000

func (c *checker) requestRefusals() {
	var cost schema.Cost
	first := map[string]int{}
	for _, t := range c.tools {
		if i, taken := first[t.Name]; taken {
			c.report(duplicateName, t, "", fmt.Sprintf("tools %d and %d have the same name", i+1, t.index+1), "rename one, or drop it")
		} else {
			first[t.Name] = t.index
		}
		if t.strict() {
			_, more, _ := schema.Strict(t.InputSchema) // refusals reports any fault
			more.Tools = 1
			cost = cost.Add(more)
		}
	}
	if err := cost.Check(); err != nil {
		c.report(requestLimit, nil, "", err.Error(), "make fewer tools strict; Tenon checks their input either way")
	}
	if len(c.tools) > maxTools {
		c.report(requestLimit, nil, "", fmt.Sprintf("there are %d tools and the API allows %d", len(c.tools), maxTools), "split them among agents")
	}
}
