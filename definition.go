package tenon

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"

	"github.com/tenon/tenon/internal/content"
	"github.com/tenon/tenon/internal/journal"
	"github.com/tenon/tenon/internal/rawjson"
	"github.com/tenon/tenon/internal/schema"
)

type compiledTool struct {
	source  []byte
	schema  *schema.Schema
	sent    []byte
	cost    schema.Cost
	span    spanStart // of its calls
	decoder bool      // the input's type decodes itself, with code that may never return
	broken  error     // the tool cannot be called
	refused error     // it can, but the API would not take its definition
}

var legalName = regexp.MustCompile(`^[a-zA-Z0-9_-]{1,128}$`)

func (t *Tool) compile() *compiledTool {
	c := &compiledTool{source: t.def.InputSchema}
	c.span = newSpanStart("execute_tool "+t.def.Name, callAttributes(t.def.Name))
	var err error
	if t.input != nil {
		c.source, err = schema.For(t.input, t.notes)
		c.decoder = holds(t.input, decodesItself)
	} else if len(c.source) == 0 || t.imported && string(c.source) == "null" {
		c.source = []byte(`{"type":"object","properties":{}}`)
	}
	if err == nil {
		c.schema, err = schema.Compile(c.source, t.imported)
	}
	c.broken = errors.Join(errors.Join(t.faults...), err)

	var faults []error
	if t.builtIn == nil && !legalName.MatchString(t.def.Name) {
		faults = append(faults, errors.New("the name must be 1 to 128 letters, digits, '_' or '-'"))
	}
	if t.input != nil && content.Blank(t.def.Description) {
		faults = append(faults, errors.New("it needs a description: that is all that the model has to choose it by"))
	}
	if t.programmatic && t.strict {
		faults = append(faults, errors.New("the API does not let a tool be both Programmatic and Strict"))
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
		Callers  []string          `json:"allowed_callers,omitempty"`
	}{
		Definition: Definition{t.def.Name, t.def.Description, c.schema.Offered},
		Strict:     t.strict,
		Deferred:   t.deferred,
	}
	if t.programmatic {
		def.Callers = []string{"direct", codeExecution}
	}
	if t.strict {
		def.InputSchema, c.cost, err = schema.Strict(c.schema.Offered)
		if err != nil {
			return err
		}
		c.cost.Tools = 1
	}
	for i, example := range t.examples {
		data, err := t.encodeExample(c.schema, example)
		if err != nil {
			return fmt.Errorf("example %d: %w", i+1, err)
		}
		def.Examples = append(def.Examples, data)
	}
	c.sent, err = marshal(def)
	if err != nil || len(t.extra) == 0 {
		return err
	}
	extra, err := marshal(t.extra)
	if err == nil {
		c.sent, err = rawjson.Compact(rawjson.WithMembers(c.sent, extra[1:len(extra)-1]))
	}
	if err != nil {
		return fmt.Errorf("extra fields: %w", err)
	}
	return nil
}

func (t *Tool) encodeExample(s *schema.Schema, example any) ([]byte, error) {
	data, err := marshal(example)
	if err != nil {
		return nil, err
	}
	if t.imported { // an example has the keys that the model sees, which Check restores
		_, err = s.Check(data)
		return data, err
	}
	return data, s.Validate(data)
}

// rules returns what a conversation remembers of t.
func (t *Tool) rules() journal.Rules {
	r := journal.Rules{Effect: t.effect, Imported: t.imported}
	if t.approval {
		r.Approval = journal.Always
	} else if len(t.conditions) > 0 {
		r.Approval = journal.Sometimes
	}
	if t.strict || t.imported || t.builtIn != nil {
		r.Schema = t.compiled().source
	}
	return r
}
