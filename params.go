package tenon

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tenon/tenon/internal/backend"
	"github.com/tenon/tenon/internal/journal"
	"github.com/tenon/tenon/internal/models"
	"github.com/tenon/tenon/internal/rawjson"
	"github.com/tenon/tenon/internal/wire"
)

// readParams returns the parameters of every request, and their faults.
func readParams(cfg Config) (p *wire.Params, faults []error) {
	// Marshalling leaves out the fields that travel as headers.
	p = &wire.Params{
		Betas:       slices.Clone(cfg.Params.Betas),
		Workspace:   cfg.Params.WorkspaceID.Value,
		UserProfile: cfg.Params.UserProfileID.Value,
	}
	data, err := cfg.Params.MarshalJSON()
	if err == nil {
		data, err = rawjson.Repair(data)
	}
	if err != nil {
		return p, []error{fmt.Errorf("cannot encode Params: %w", err)}
	}
	faults = p.Read(data)
	switch {
	case cfg.NoCache && p.Cache != nil:
		faults = append(faults, errors.New("both NoCache and Params.CacheControl are set"))
	case !cfg.NoCache && p.Cache == nil:
		p.Cache = []byte(`{"type":"ephemeral"}`)
	}
	if cfg.CompactAt != 0 {
		faults = append(faults, p.CompactAt(cfg.CompactAt))
	}
	return p, faults
}

// These match the types of the tools that the API defines, and leaves to the client to run.
var (
	builtInType = regexp.MustCompile(`^(bash|computer|memory|text_editor)_\d+$`)
	toolsetType = regexp.MustCompile(`^([a-z]+)_toolset_\d+$`)
)

// adoptBuiltIns takes such tools out of p. It returns own, with those that run them
// made to send the API's definition.
func adoptBuiltIns(p *wire.Params, own []*Tool) (tools []*Tool, faults []error) {
	tools = slices.Clone(own)
	adopt := func(def []byte, runs func(name string) bool) (found bool) {
		for i, t := range tools {
			if t != nil && runs(t.def.Name) {
				tools[i] = t.With(Option{func(s *settings) { s.builtIn = def }})
				found = true
			}
		}
		return found
	}
	var serverTools [][]byte
	for _, def := range p.Tools {
		kind := cmp.Or(rawjson.Type(def), "custom")
		name := nameOf(def)
		toolset := toolsetType.FindStringSubmatch(kind)
		switch {
		case kind == "custom":
			faults = append(faults, fmt.Errorf("tool %q: Params.Tools is for the API's own tools; put it in Config.Tools", name))
		case builtInType.MatchString(kind):
			if !adopt(def, func(tool string) bool { return tool == name }) {
				faults = append(faults, fmt.Errorf("tool %q: the API defines it but does not run it; add a tool of that name to Config.Tools", name))
			}
		case toolset != nil:
			if !adopt(def, func(tool string) bool { return strings.HasPrefix(tool, toolset[1]+".") }) {
				serverTools = append(serverTools, def) // it goes as it is, and its calls go by their bare names
			}
		default:
			serverTools = append(serverTools, def)
		}
	}
	p.Tools = serverTools
	return tools, faults
}

// isMember reports whether t runs a member of one of the API's toolsets.
func (t *Tool) isMember() bool { return t.builtIn != nil && strings.Contains(t.def.Name, ".") }

func nameOf(def []byte) string { return rawjson.View(def).Get("name").Str }

// codeExecution is the type of the server tool whose code can call other tools.
const codeExecution = "code_execution_20260120"

// offerServerTools adds the server tools that the agent's own need, unless Params has
// them. It returns a fault for each server tool whose name is taken.
func (a *Agent) offerServerTools() (faults []error) {
	offer := func(name, def string, needs func(*Tool) bool) {
		isOffered := func(def []byte) bool { return strings.HasPrefix(nameOf(def), name) }
		if slices.ContainsFunc(a.order, needs) && !slices.ContainsFunc(a.params.Tools, isOffered) {
			a.params.Tools = append(a.params.Tools, []byte(def))
		}
	}
	offer("tool_search", `{"type":"tool_search_tool_bm25_20251119","name":"tool_search_tool_bm25"}`,
		func(t *Tool) bool { return t.deferred })
	offer("code_execution", `{"type":"`+codeExecution+`","name":"code_execution"}`,
		func(t *Tool) bool { return t.programmatic })
	if a.canWait() {
		offer(journal.WaitTool, `{"type":"wait_20261101","name":"wait"}`, func(t *Tool) bool { return t.background })
	}
	a.waits = slices.ContainsFunc(a.params.Tools, func(def []byte) bool { return strings.HasPrefix(rawjson.Type(def), "wait_") })

	for _, def := range a.params.Tools {
		if name := nameOf(def); a.tools[name] != nil {
			faults = append(faults, fmt.Errorf("tool %q: a server tool has the same name", name))
		}
	}
	return faults
}

// canWait reports whether the agent has a tool in the background, and can offer the API's wait tool for it.
func (a *Agent) canWait() bool {
	lacksIt := func(model string) bool { return !models.Find(model).RunningResults }
	if a.tools[journal.WaitTool] != nil || slices.ContainsFunc(a.models(), lacksIt) {
		return false
	}
	if !slices.ContainsFunc(a.order, func(t *Tool) bool { return t.background }) {
		return false
	}
	return a.givenEndpoint().HasRunningResults() && a.refuses(backend.RunningResults) == nil
}
