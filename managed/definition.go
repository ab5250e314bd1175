package managed

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/content"
	"github.com/tenon/tenon/internal/journal"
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

// definitionOf takes a cfg that [tenon.New] has accepted. It also returns all that cfg
// asks for and a session cannot do.
func definitionOf(cfg tenon.Config) (d definition, faults []error) {
	d = newDefinition(cmp.Or(cfg.Model, tenon.DefaultModel), cfg.System)
	params, _ := cfg.Params.MarshalJSON() // tenon.New has encoded them
	d.Model.Effort = rawjson.View(params).Get("output_config.effort").Str
	for _, t := range cfg.Tools {
		info := t.Info()
		if info.Programmatic {
			faults = append(faults, fmt.Errorf("tool %q: a session of Managed Agents cannot call tools from code; drop Programmatic", info.Name))
		}
		faults = append(faults, d.add(rawjson.View(info.Sent)))
	}
	if len(cfg.Tools) > maxTools {
		faults = append(faults, fmt.Errorf("there are %d tools and Managed Agents allows %d", len(cfg.Tools), maxTools))
	}
	return d, append(faults, checkSettings(cfg, rawjson.View(params))...)
}

// checkSettings returns a fault for each setting of a request that a session lacks.
func checkSettings(cfg tenon.Config, params gjson.Result) (faults []error) {
	refuse := func(setting string) {
		faults = append(faults, fmt.Errorf("%s has no counterpart in Managed Agents: leave it out", setting))
	}
	for key, value := range params.ForEach {
		isEffort := key.Str == "output_config" && value.Get("effort").Exists() && len(value.Map()) == 1
		isUnset := key.Str == "max_tokens" && value.Int() == 0 // the client always encodes it
		switch {
		case isEffort || isUnset:
		case key.Str == "tools":
			refuse("the parameter tools, with the API's own tools and toolsets,")
		default:
			refuse("the parameter " + key.Str)
		}
	}
	if cfg.CompactAt != 0 {
		refuse("CompactAt")
	}
	if cfg.NoCache {
		refuse("NoCache")
	}
	p := cfg.Params
	if len(p.Betas) > 0 || p.WorkspaceID.Valid() || p.UserProfileID.Valid() {
		faults = append(faults, errors.New("betas, a workspace and a user profile cannot be set in Params: give their headers to Config.Client"))
	}
	return faults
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

// withOpening returns the definition that a conversation began with, which
// [tenon.StartOptions] or an earlier version of the program can make differ from d.
func (d *definition) withOpening(o *journal.Opening) (definition, error) {
	opened := newDefinition(o.Model, content.JoinText(content.Decode(o.System), "\n\n"))
	opened.Model.Effort = d.Model.Effort
	for _, tool := range rawjson.View(o.Tools).Array() {
		kind := cmp.Or(tool.Get("type").Str, "custom")
		if strings.HasPrefix(kind, "tool_search") {
			continue // a session is offered the deferred tools too, so it needs no search
		}
		if kind != "custom" {
			return opened, fmt.Errorf("this conversation began with the API's tool %s, which a session lacks", kind)
		}
		if err := opened.add(tool); err != nil {
			return opened, err
		}
	}
	return opened, nil
}
