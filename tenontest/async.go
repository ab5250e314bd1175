package tenontest

import (
	"errors"
	"fmt"
	"slices"

	"github.com/tidwall/gjson"
)

const (
	waitToolType   = "wait_20261101"
	maxWaitSeconds = 86_400
)

// WaitCall is a [Call] of the wait tool, which the model makes when it has
// nothing to do until a running call has a result. The request must declare the
// tool. A timeout of zero is left out of the input.
//
// The server does not wait, and neither does the API: the client does.
func WaitCall(timeoutSeconds int) Block {
	input := map[string]int{}
	if timeoutSeconds != 0 {
		input["timeout_seconds"] = timeoutSeconds
	}
	plain := Call("wait", input)
	return Block{render: func(r *reply) (part, error) {
		if !r.prompt.declaresWait() {
			return part{}, errors.New("WaitCall: the request declares no " + waitToolType + " tool")
		}
		return plain.render(r)
	}}
}

func (p *prompt) declaresWait() bool {
	return slices.ContainsFunc(p.tools, func(t *tool) bool { return t.typ == waitToolType })
}

// examineWait checks the definition of the wait tool.
func examineWait(v gjson.Result) string {
	const path = "." + waitToolType
	for _, field := range v.Get("@keys").Array() {
		if !slices.Contains([]string{"type", "name", "max_wait_seconds", "cache_control"}, field.Str) {
			return fmt.Sprintf("%s.%s: Extra inputs are not permitted", path, field.Str)
		}
	}
	limit := v.Get("max_wait_seconds")
	switch {
	case v.Get("name").Str != "wait":
		return path + ".name: Input should be 'wait'"
	case !given(limit):
		return ""
	case limit.Type != gjson.Number || limit.Num != float64(limit.Int()):
		return path + ".max_wait_seconds: Input should be a valid integer"
	case limit.Int() < 1 || limit.Int() > maxWaitSeconds:
		return fmt.Sprintf("%s.max_wait_seconds: Input should be between 1 and %d", path, maxWaitSeconds)
	}
	return ""
}

// examineStatus checks the status of a tool result.
func examineStatus(result gjson.Result) string {
	status := result.Get("status")
	switch {
	case !given(status):
		return ""
	case !slices.Contains([]string{"running", "completed", "failed"}, status.Str):
		return ".tool_result.status: Input should be 'running', 'completed' or 'failed'"
	case given(result.Get("is_error")):
		return ".tool_result: `status` and `is_error` cannot be sent together"
	}
	return ""
}

func isRunning(result gjson.Result) bool { return result.Get("status").Str == "running" }

func isFailure(result gjson.Result) bool {
	return result.Get("is_error").Bool() || result.Get("status").Str == "failed"
}

// checkAsyncSupport refuses async tools where the model, its advisor or the cloud lacks them.
func (s *Server) checkAsyncSupport(p *prompt) *apiError {
	if !p.declaresWait() && p.firstRunning() < 0 {
		return nil
	}
	switch {
	case p.model.noAsync:
		return invalid("'%s' does not support async tools: the wait tool, and running or late results.", p.Model)
	case p.platform.bedrock:
		return invalid("tools: async tools are not supported on %s", p.platform.name)
	}
	for i, t := range p.tools {
		advisor, known := s.lookupModel(t.advisor)
		if known && advisor.noAsync {
			return invalid("tools.%d.model: the advisor '%s' does not support async tools", i, t.advisor)
		}
	}
	return nil
}

// firstRunning returns the index of the first running result in the history, or -1.
func (p *prompt) firstRunning() int {
	return slices.IndexFunc(p.history, func(b placed) bool { return b.running })
}

// checkAsyncCalls checks the calls that have a running result, and notes their
// late results in p.late. It reads the history before a compaction too, because
// a call that was made there may still be running.
func (p *prompt) checkAsyncCalls() *apiError {
	first := p.firstRunning()
	switch {
	case first < 0:
		return nil
	case !p.declaresWait():
		return invalid("%s: a request with a running or late result needs an entry for the wait tool in `tools`", p.history[first].path())
	case p.asksForSummary():
		return invalid("compaction: cannot be used while `messages` holds a running or late result, as %s is", p.history[first].path())
	}
	p.late = map[placed]bool{}
	custom := p.customTools()
	calls := map[string]placed{}
	latest := map[string]placed{} // Only the results of async calls are here.
	for _, b := range p.history {
		if b.typ == "tool_use" {
			calls[b.id] = b
			delete(latest, b.id)
		}
		call, called := calls[b.id]
		previous, late := latest[b.id]
		async := b.running || late
		if b.typ != "tool_result" || !called || !async {
			continue
		}
		err := checkAsyncResult(b, call, custom)
		if err == nil && late {
			err = p.checkLateResult(b, previous)
		}
		if err != nil {
			return err
		}
		latest[b.id] = b
		p.late[b] = late
	}
	return nil
}

// checkAsyncResult checks that a call is of the kind that may have more than one result.
func checkAsyncResult(result, call placed, custom map[string]bool) *apiError {
	const rule = "%s: a `tool_result` can set `status: \"running\"`, or follow an earlier result of the same call, only when %s."
	switch {
	case !custom[call.name] || call.toolset != "" || result.toolset != "":
		return invalid(rule, result.path(), "the call's tool is a custom tool that the request defines")
	case call.fromCode:
		return invalid(rule, result.path(), "the model made the call directly, not from code execution")
	}
	return nil
}

// checkLateResult checks a result that follows another of the same call. Within
// its message, it is held to the rules of any result.
func (p *prompt) checkLateResult(result, previous placed) *apiError {
	before := p.messages[result.message].blocks[:result.index]
	switch {
	case !previous.running:
		return invalid("%s: the call `%s` has already ended, with the result at %s", result.path(), result.id, previous.path())
	case previous.message == result.message:
		return invalid("%s: a message may hold one result for each call. Found multiple `tool_result` blocks with id: %s", result.path(), result.id)
	case slices.ContainsFunc(before, func(b *block) bool { return b.typ != "tool_result" }):
		return invalid("%s: `tool_result` blocks must come before the other blocks of their message", result.path())
	}
	return nil
}

// customTools returns the names of the custom tools that the request defines,
// in its tools or in the course of the conversation.
func (p *prompt) customTools() map[string]bool {
	names := map[string]bool{}
	for _, t := range p.tools {
		names[t.name] = t.isCustom()
	}
	for _, b := range p.history {
		for _, change := range b.toolChanges() {
			definition := change.Get("tool.definition")
			t := tool{name: definition.Get("name").Str, typ: definition.Get("type").Str}
			if definition.Exists() && t.isCustom() {
				names[t.name] = true
			}
		}
	}
	return names
}
