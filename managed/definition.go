package managed

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/rawjson"
	"github.com/tenon/tenon/internal/schema"
)

const maxTools = 256

// A definition is an agent as the service spells it.
type definition struct {
	Model  model        `json:"model"`
	System *string      `json:"system"` // null clears it in an override
	Tools  []customTool `json:"tools"`
}

type model struct {
	ID     string `json:"id"`
	Effort string `json:"effort,omitzero"`
}

type customTool struct {
	Type string `json:"type"`
	tenon.Definition
}

// definitionOf takes a cfg that [tenon.New] has accepted.
func definitionOf(cfg tenon.Config) (d definition, faults []error) {
	d = newDefinition(cmp.Or(cfg.Model, tenon.DefaultModel), cfg.System)
	for _, t := range cfg.Tools {
		faults = append(faults, d.add(rawjson.View(t.Info().Sent)))
	}
	if len(cfg.Tools) > maxTools {
		faults = append(faults, fmt.Errorf("there are %d tools and Managed Agents allows %d", len(cfg.Tools), maxTools))
	}
	refuse := func(setting string) {
		faults = append(faults, fmt.Errorf("%s has no counterpart in Managed Agents: leave it out", setting))
	}
	params, _ := cfg.Params.MarshalJSON()
	for key, value := range rawjson.View(params).ForEach {
		if effort := value.Get("effort"); key.Str == "output_config" && effort.Exists() && len(value.Map()) == 1 {
			d.Model.Effort = effort.Str
		} else if key.Str != "max_tokens" || value.Int() != 0 {
			refuse("the parameter " + key.Str)
		}
	}
	if cfg.CompactAt != 0 {
		refuse("CompactAt")
	}
	if cfg.NoCache {
		refuse("NoCache")
	}
	if p := cfg.Params; len(p.Betas) > 0 || p.WorkspaceID.Valid() || p.UserProfileID.Valid() {
		faults = append(faults, errors.New("betas, a workspace and a user profile cannot be set in Params: give their headers to Config.Client"))
	}
	return d, faults
}

func newDefinition(modelID, system string) definition {
	d := definition{Model: model{ID: modelID}, Tools: []customTool{}}
	if strings.TrimSpace(system) != "" {
		d.System = &system
	}
	return d
}

// add takes a tool as the Messages API gets it.
func (d *definition) add(tool gjson.Result) error {
	name := tool.Get("name").Str
	inlined, err := schema.Inline([]byte(tool.Get("input_schema").Raw))
	if err == nil {
		err = schema.Refused(inlined)
	}
	if err != nil {
		return fmt.Errorf("tool %q: cannot inline its schema, as Managed Agents needs: %w", name, err)
	}
	description := cmp.Or(strings.TrimSpace(tool.Get("description").Str), name) // it is required
	d.Tools = append(d.Tools, customTool{"custom", tenon.Definition{Name: name, Description: description, InputSchema: inlined}})
	return nil
}

// opening returns the definition that a conversation began with, which
// [tenon.StartOptions] can make differ from the agent's.
func opening(request gjson.Result) (definition, error) {
	var system []string
	for _, block := range request.Get("system").Array() {
		system = append(system, block.Get("text").Str)
	}
	d := newDefinition(request.Get("model").Str, strings.Join(system, "\n\n"))
	d.Model.Effort = request.Get("output_config.effort").Str
	for _, tool := range request.Get("tools").Array() {
		if !tool.Get("input_schema").Exists() {
			continue // the search for deferred tools; a session is offered them all
		}
		if err := d.add(tool); err != nil {
			return d, err
		}
	}
	return d, nil
}

// object is a JSON object under construction.
type object = map[string]any

func encode(v any) json.RawMessage {
	data, _ := json.Marshal(v) // all that this package encodes is valid
	return data
}
