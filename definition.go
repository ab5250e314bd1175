package tenon

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/tenon/tenon/internal/rawjson"
	"github.com/tenon/tenon/internal/schema"
)

type compiledTool struct {
	source  []byte
	schema  *schema.Schema
	sent    []byte
	cost    schema.Cost
	broken  error // the tool cannot be called
	refused error // it can, but the API would not take its definition
}

var legalName = regexp.MustCompile(`^[a-zA-Z0-9_-]{1,128}$`)

func (t *Tool) compile() *compiledTool {
	c := &compiledTool{source: t.def.InputSchema}
	var err error
	if t.input != nil {
		c.source, err = schema.For(t.input, t.notes)
	} else if len(c.source) == 0 || t.imported && string(c.source) == "null" {
		c.source = []byte(`{"type":"object","properties":{}}`)
	}
	if err == nil {
		c.schema, err = schema.Compile(c.source, t.imported)
	}
	c.broken = errors.Join(errors.Join(t.faults...), err)

	var faults []error
	if !legalName.MatchString(t.def.Name) {
		faults = append(faults, errors.New("the name must be 1 to 128 letters, digits, '_' or '-'"))
	}
	if t.input != nil && blank(t.def.Description) {
		faults = append(faults, errors.New("it needs a description: that is all that the model has to choose it by"))
	}
	if err == nil {
		faults = append(faults, schema.Refused(c.schema.Offered), t.define(c))
	}
	c.refused = errors.Join(faults...)
	return c
}

// define writes the definition that the API gets.
func (t *Tool) define(c *compiledTool) (err error) {
	if t.builtIn != nil {
		c.sent = t.builtIn
		return nil
	}
	def := struct {
		Definition
		Examples []json.RawMessage `json:"input_examples,omitempty"`
		Strict   bool              `json:"strict,omitempty"`
		Deferred bool              `json:"defer_loading,omitempty"`
	}{Definition: Definition{t.def.Name, t.def.Description, c.schema.Offered}, Strict: t.strict, Deferred: t.deferred}
	if t.strict {
		if def.InputSchema, c.cost, err = schema.Strict(c.schema.Offered); err != nil {
			return err
		}
		c.cost.Tools = 1
	}
	for i, example := range t.examples {
		data, err := marshal(example)
		if err == nil && t.imported {
			_, err = c.schema.Check(data)
		} else if err == nil {
			err = c.schema.Validate(data)
		}
		if err != nil {
			return fmt.Errorf("example %d: %w", i+1, err)
		}
		def.Examples = append(def.Examples, data)
	}
	if c.sent, err = marshal(def); err != nil || len(t.extra) == 0 {
		return err
	}
	extra, err := marshal(t.extra)
	if err == nil {
		c.sent, err = rawjson.Compact(withMembers(c.sent, extra[1:len(extra)-1]))
	}
	if err != nil {
		return fmt.Errorf("extra fields: %w", err)
	}
	return nil
}

// withMembers returns a copy of a JSON object that is not empty, with more members.
func withMembers(object, members []byte) []byte {
	return slices.Concat(object[:len(object)-1], []byte(","), members, []byte("}"))
}
