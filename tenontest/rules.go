package tenontest

import (
	"net/http"
	"slices"

	"github.com/tidwall/gjson"
)

// check returns the first rule of the API that p breaks.
func (s *Server) check(p *prompt) *apiError {
	if given(p.field("thread")) {
		return coded(threadUnsupported, "thread: tenontest does not keep message threads; send the whole history")
	}
	if p.Model == "" {
		return invalid("model: Field required")
	}
	var known bool
	if p.model, known = s.lookupModel(p.Model); !known {
		return &apiError{status: http.StatusNotFound, message: "model: " + p.Model}
	}
	for _, rule := range []func() *apiError{
		p.checkPlatform, p.checkMaxTokens, p.checkSampling, p.checkSpeed, p.checkThinkingMode, p.checkThinkingDisplay, p.checkSystem,
		p.checkTools, p.checkCallers, p.checkComputerUse, p.checkToolChoice, p.checkOutput, p.checkStrictTotals,
		p.checkResumptionFields, p.checkToken, p.checkSummaryRequest,
		func() *apiError { return p.checkSummaries(&s.sent) },
		p.checkMessages, p.checkFallbacks, p.checkSystemMessages,
		func() *apiError { return s.checkAsyncSupport(p) },
		p.checkAsyncCalls, p.checkPairing,
		p.checkCitations, p.checkMedia, p.checkMarkers, p.checkThreshold,
		func() *apiError { return p.checkToolChanges(&s.tools) },
		func() *apiError { return p.checkPrefill(&s.sent) },
		func() *apiError { return p.checkThinking(&s.sent) },
		p.checkLength,
	} {
		if err := rule(); err != nil {
			return err
		}
	}
	return nil
}

func (p *prompt) checkMaxTokens() *apiError {
	switch v := p.field("max_tokens"); {
	case !v.Exists():
		return invalid("max_tokens: Field required")
	case v.Type != gjson.Number || v.Num != float64(p.MaxTokens):
		return invalid("max_tokens: Input should be a valid integer")
	case p.MaxTokens < 0:
		return invalid("max_tokens: Input should be greater than or equal to 0")
	case p.model.maxOutput > 0 && p.MaxTokens > p.model.maxOutput:
		return invalid("max_tokens: %d > %d, which is the maximum allowed number of output tokens for %s", p.MaxTokens, p.model.maxOutput, p.Model)
	}
	return nil
}

func (p *prompt) checkSampling() *apiError {
	for _, name := range []string{"temperature", "top_p", "top_k"} {
		switch v := p.field(name); {
		case given(v) && p.current():
			return invalid("%s: not supported from anthropic-version %s on", name, currentVersion)
		case name != "top_k" && (v.Num < 0 || v.Num > 1):
			return invalid("%s: range: 0..1", name)
		}
	}
	return nil
}

func (p *prompt) checkSpeed() *apiError {
	switch speed := p.field("speed"); {
	case !given(speed) || speed.Str == "standard":
		return nil
	case speed.Str != "fast":
		return invalid("speed: Input should be 'standard' or 'fast'")
	case p.model.previewsFast:
		return p.needBeta("speed", "fast-mode-2026-02-01")
	}
	return nil
}

func (p *prompt) checkThinkingMode() *apiError {
	thinking := p.field("thinking")
	modes := []string{"adaptive", "between_tools", "disabled", "enabled"}
	switch mode, budget := thinking.Get("type").Str, int(thinking.Get("budget_tokens").Int()); {
	case !given(thinking):
		return nil
	case !slices.Contains(modes, mode):
		return invalid("thinking%s", badTag(mode, modes...))
	case slices.Contains(p.model.refusedThinking, mode):
		return invalid(`"thinking.type.%s" is not supported for this model.`, mode)
	case mode == "enabled" && budget < 1024:
		return invalid("thinking.enabled.budget_tokens: Input should be greater than or equal to 1024")
	case mode == "enabled" && budget >= p.MaxTokens && !p.hasBeta("interleaved-thinking-2025-05-14"):
		return invalid("`max_tokens` must be greater than `thinking.budget_tokens`.")
	case given(thinking.Get("block_binding")):
		return p.needBeta("thinking.block_binding", "thinking-binding-controls-2026-08-01")
	}
	return nil
}

func (p *prompt) checkThinkingDisplay() *apiError {
	thinking := p.field("thinking")
	mode, display := thinking.Get("type").Str, thinking.Get("display")
	switch {
	case !given(display):
		return nil
	case mode != "adaptive" && mode != "enabled":
		return invalid("thinking.%s.display: Extra inputs are not permitted", mode)
	case display.Str == "updates":
		return p.needBeta("thinking.display", "thinking-display-updates-2026-08-18")
	case display.Str == "titles":
		return p.needBeta("thinking.display", "thinking-display-titles-2026-12-01")
	case display.Str != "summarized" && display.Str != "omitted":
		return invalid("thinking.%s.display: Input should be 'summarized', 'omitted', 'updates' or 'titles'", mode)
	}
	return nil
}

func (p *prompt) needBeta(path, beta string) *apiError {
	if p.hasBeta(beta) {
		return nil
	}
	return invalid("%s: Extra inputs are not permitted without the anthropic-beta header %s", path, beta)
}

func (p *prompt) checkSystem() *apiError {
	system := p.field("system")
	if given(system) && system.Type != gjson.String && !system.IsArray() {
		return invalid("system: Input should be a valid list")
	}
	for i, b := range p.system {
		if b.typ != "text" {
			return invalid("system.%d.type: Input should be 'text'", i)
		}
		if b.inspect("system"); b.problem != "" {
			return invalid("system.%d%s", i, b.problem)
		}
	}
	return nil
}

func (p *prompt) forcesTool() bool {
	choice := p.field("tool_choice").Get("type").Str
	return choice == "any" || choice == "tool"
}

func (p *prompt) checkToolChoice() *apiError {
	choice := p.field("tool_choice")
	mode := p.field("thinking").Get("type").Str
	types := []string{"any", "auto", "none", "tool"}
	switch typ, name := choice.Get("type").Str, choice.Get("name").Str; {
	case !given(choice):
		return nil
	case !slices.Contains(types, typ):
		return invalid("tool_choice%s", badTag(typ, types...))
	case choice.Get("disable_parallel_tool_use").Bool() && slices.ContainsFunc(p.tools, func(t *tool) bool { return t.programmatic }):
		return invalid("tool_choice.disable_parallel_tool_use: cannot be used with tools that code execution may call")
	case !p.forcesTool():
		return nil
	case p.model.noForcedTool:
		return invalid(`tool_choice: type "tool" and "any" are not supported for this model.`)
	case mode == "enabled" || mode == "adaptive" && !p.current():
		return invalid("Thinking may not be enabled when tool_choice forces tool use.")
	case len(p.tools) == 0 && !given(p.field("mcp_servers")):
		return invalid("tool_choice.%s may only be specified while providing tools", typ)
	case typ == "tool" && p.tool(name) == nil:
		return invalid("Tool '%s' not found in provided tools", name)
	case typ == "tool" && !p.tool(name).direct:
		return invalid("tool_choice: cannot name '%s', whose allowed_callers do not include 'direct'", name)
	}
	return nil
}

// format returns the structured output format, under either of its names.
func (p *prompt) format() gjson.Result {
	if format := p.field("output_config").Get("format"); given(format) {
		return format
	}
	return p.field("output_format")
}

func (p *prompt) checkOutput() *apiError {
	if effort := p.field("output_config").Get("effort").Str; slices.Contains(p.model.refusedEffort, effort) {
		return invalid("This model does not support effort level '%s'. Supported levels: %s.", effort, p.model.effortLevels())
	}
	switch format := p.format(); {
	case !given(format):
		return nil
	case p.model.noFormat:
		return invalid("'%s' does not support output format.", p.Model)
	case !format.Get("schema").IsObject():
		return invalid("output_config.format.schema: Input should be a valid dictionary")
	}
	if problem := walkStrict(p.format().Get("schema")).problem; problem != "" {
		return invalid("output_config.format.schema: %s", problem)
	}
	return nil
}

func (p *prompt) checkCitations() *apiError {
	var settings []bool
	for _, b := range p.history {
		switch {
		case b.cites && p.model.noCitations:
			return invalid("'%s' does not support citations.", p.Model)
		case b.cites && given(p.format()):
			return invalid("%s: Citations cannot be enabled when output format is set.", b.path())
		}
		if settings = slices.Compact(append(settings, b.citations...)); len(settings) > 1 {
			return invalid("%s: Citations must be either enabled or disabled on all `search_result` blocks. A mixture of enabling and disabling is not supported.", b.path())
		}
	}
	return nil
}

func (p *prompt) checkLength() *apiError {
	if tokens := p.tokens(); p.model.window > 0 && tokens > p.model.window {
		return invalid("prompt is too long: %d tokens > %d maximum", tokens, p.model.window)
	}
	return nil
}
