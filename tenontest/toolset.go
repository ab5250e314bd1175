package tenontest

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// ToolsetCall is a [Call] of a member of a toolset, such as "screenshot" of
// "computer". The request must declare the toolset.
func ToolsetCall(toolset, name string, input any) Block {
	plain := Call(name, input)
	return Block{render: func(r *reply) (part, error) {
		if !slices.ContainsFunc(r.prompt.tools, func(t *tool) bool { return t.toolset() == toolset }) {
			return part{}, fmt.Errorf("ToolsetCall: the request declares no %s toolset", toolset)
		}
		p, err := plain.render(r)
		p.json = set(p.json, "toolset_name", quote(toolset))
		return p, err
	}}
}

// toolset returns the name of a toolset that the client runs, or "" for any other tool.
func (t *tool) toolset() string {
	name, _, found := strings.Cut(t.typ, "_toolset_")
	if !found {
		return ""
	}
	return name
}

// examineToolset checks the definition of a toolset.
func (t *tool) examineToolset(v gjson.Result) string {
	for _, field := range []string{"name", "display_width_px", "display_height_px", "display_number", "enable_zoom"} {
		if v.Get(field).Exists() {
			return fmt.Sprintf(".%s.%s: Extra inputs are not permitted", t.typ, field)
		}
	}
	if t.programmatic {
		return "." + t.typ + ".allowed_callers: Input should be 'direct'"
	}
	return ""
}

// checkComputerUse refuses the single computer tool on the models that take only the toolset.
func (p *prompt) checkComputerUse() *apiError {
	refused := p.model.noComputerTool
	if p.platform.bedrock {
		refused = p.model.noComputerToolOnBedrock
	}
	for i, t := range p.tools {
		if refused && strings.HasPrefix(t.typ, "computer_20") {
			return invalid("tools.%d: '%s' does not support %s. Use computer_toolset_20260801.", i, p.Model, t.typ)
		}
	}
	return nil
}
