package agentfile

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/launch"
	"github.com/tenon/tenon/internal/rawjson"
	"github.com/tenon/tenon/internal/textfile"
	"github.com/tenon/tenon/internal/toolname"
	"github.com/tenon/tenon/internal/yamlfile"
)

const (
	maxDepth     = 5   // of sub-agents under the top file
	maxSubAgents = 100 // in all; a file that is named twice is opened twice
)

type agentSource struct {
	File        string `key:"agent,required" env:"public" doc:"Another agent file, to which the model can give tasks."`
	Name        string `key:"name" doc:"The tool's name. The default is the other file's name setting, or else what that file is called."`
	Description string `key:"description,required" doc:"What that agent can do, and when to use it. The model chooses by this."`
	policy

	loader *loader // of the other file
	sub    launch.SubAgent
}

func (s *agentSource) open(ctx context.Context, l *loader) ([]*tenon.Tool, error) {
	child, err := l.child(s.File)
	if err != nil {
		return nil, err
	}
	text, err := textfile.Read(child.agent.Path, yamlfile.MaxFile)
	if err != nil {
		return nil, err
	}
	f := child.read(text)
	if top := l.top(); f.Cloud != "" && f.Cloud != top.file.Cloud && l.Cloud == "" {
		child.Fail(child.at(&f.Cloud), "a sub-agent runs on its caller's cloud: remove this, or set the same in %s", top.name)
	}
	agent, err := child.finish(ctx, f)
	if err != nil {
		l.childFaults = append(l.childFaults, err.Error())
		return nil, fmt.Errorf("the sub-agent %s cannot be loaded", child.name)
	}
	l.agent.closers = append(l.agent.closers, agent.Close)
	l.agent.Warnings = append(l.agent.Warnings, agent.Warnings...)

	s.loader = child
	return s.toolsFor(agent.Config)
}

// toolsFor returns the one tool that gives tasks to the other file's agent.
func (s *agentSource) toolsFor(cfg launch.Config) ([]*tenon.Tool, error) {
	f := s.loader.file
	s.sub = launch.SubAgent{
		Config:      cfg,
		Name:        cmp.Or(s.Name, toolname.Map([]string{cmp.Or(f.Name, stem(s.loader.agent.Path))})[0]),
		Description: strings.TrimSpace(s.Description),
	}
	writes := func(t *tenon.Tool) bool { return !t.Info().ReadOnly }
	if !slices.ContainsFunc(cfg.Tools, writes) && !rawjson.View(f.Params).Get("mcp_servers").Exists() {
		s.sub.Options = []tenon.Option{tenon.ReadOnly()}
	}
	if s.Approval != "always" {
		s.Approval = "never" // for the task; its writes wait one by one, as its own file says
	}
	tool, err := s.sub.Tool()
	return []*tenon.Tool{tool}, err
}

// stem returns "refunds" for refunds.yaml, and for refunds/agent.yaml.
func stem(path string) string {
	name := strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
	if name == "agent" {
		return filepath.Base(filepath.Dir(path))
	}
	return name
}

// child returns the loader of a file that l names as a sub-agent.
func (l *loader) child(path string) (*loader, error) {
	abs := l.path(path)
	name := abs
	if rel, err := filepath.Rel(l.dir, abs); err == nil && !filepath.IsAbs(path) {
		name = filepath.Join(filepath.Dir(l.name), rel)
	}
	info, err := os.Stat(abs)
	if err != nil || info.IsDir() {
		return nil, fmt.Errorf("there is no agent file %s", name)
	}
	chain := []string{name}
	for caller := l; caller != nil; caller = caller.parent {
		chain = slices.Insert(chain, 0, caller.name)
		if other, err := os.Stat(caller.agent.Path); err == nil && os.SameFile(info, other) {
			return nil, fmt.Errorf("an agent cannot be its own sub-agent: %s", strings.Join(chain, " → "))
		}
	}
	if len(chain)-1 > maxDepth {
		return nil, fmt.Errorf("sub-agents can be nested %d deep, and this is one more: %s", maxDepth, strings.Join(chain, " → "))
	}
	top := l.top()
	if top.subAgents++; top.subAgents > maxSubAgents {
		return nil, fmt.Errorf("%s has more than %d sub-agents, with theirs", top.name, maxSubAgents)
	}
	child := newLoader(name, abs, &Options{Cloud: l.Cloud, Stderr: l.Stderr})
	child.parent, child.secrets = l, l.secrets
	return child, nil
}

// top returns the loader of the file that the user named.
func (l *loader) top() *loader {
	if l.parent == nil {
		return l
	}
	return l.parent.top()
}
