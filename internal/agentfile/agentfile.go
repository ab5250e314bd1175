// Package agentfile reads the YAML file that describes an agent, and connects to
// the systems that it names. The format is described in docs/reference/agent-file.md.
package agentfile

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/launch"
	"github.com/tenon/tenon/internal/textfile"
	"github.com/tenon/tenon/internal/toolname"
	"github.com/tenon/tenon/internal/yamlfile"
)

// An Agent is a loaded file. Its tools work until it is closed.
type Agent struct {
	Path string // absolute

	// Config is accepted by [launch.Agent]. It has no Store, and no Client until [launch.Config.Connect].
	Config launch.Config

	// Cloud names the service that runs the model, or is empty if nothing names one.
	Cloud string

	// Warnings say what could not be imported, each after its file, line and column.
	Warnings []string

	// Lines gives, by a tool's name, the line of its override or else of its source.
	Lines map[string]int

	capped    map[string]bool // tools with a cap of their own on results
	writeHint string          // for a missing tool, if a source has left its writes out
	closers   []func() error
	loader    *loader
}

// Options change how a file is loaded. A nil pointer gives the defaults.
type Options struct {
	Model        string    // in place of the file's
	StoredModel  string    // that of a run which goes on; in place of the file's, unless that has auto_upgrade
	Cloud        string    // in place of the file's
	NoToolSearch bool      // no tool is deferred, whatever the file says
	Follow       bool      // watch the MCP servers' lists of tools; see [Agent.Changes]
	Stderr       io.Writer // gets what MCP servers print there; by default it is dropped
}

// Load reads the file at path, opens its databases and starts its MCP servers. It
// asks no model. The error has a line for each mistake, as path:line:column: cause.
func Load(ctx context.Context, path string, opts *Options) (*Agent, error) {
	abs, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	text, err := textfile.Read(path, yamlfile.MaxFile)
	if err != nil {
		return nil, err
	}
	l := newLoader(path, abs, opts)
	return l.finish(ctx, l.read(text))
}

func newLoader(path, abs string, opts *Options) *loader {
	return &loader{
		Options: *cmp.Or(opts, &Options{}),
		agent:   &Agent{Path: abs, Lines: map[string]int{}, capped: map[string]bool{}},
		name:    path, dir: filepath.Dir(abs), places: map[any]position{}, warned: map[position]bool{}, secrets: new(secrets),
		tokenFiles: map[string]tokenOwner{}, changes: make(chan struct{}, 1),
	}
}

// read decodes the text, and opens nothing.
func (l *loader) read(text string) *file {
	f := new(file)
	l.file = f
	switch root := l.Parse(text); {
	case root == nil:
	case root.Shape == yamlfile.Null:
		l.Fail(root.Position, "the file is empty; the shortest one is: tools: [{openapi: api.yaml}]")
	case cmp.Or(root.Get("openapi"), root.Get("swagger")) != nil && root.Get("paths") != nil:
		l.Fail(root.Position, "this is an OpenAPI document; name it in an agent file: tools: [{openapi: %s}]", filepath.Base(l.name))
	default:
		l.decode(root, reflect.ValueOf(f).Elem(), setting{name: "an agent file"})
	}
	return f
}

// finish opens the sources, unless there has been a mistake.
func (l *loader) finish(ctx context.Context, f *file) (*Agent, error) {
	if len(l.Faults) == 0 {
		l.build(ctx, f)
	}
	if len(l.Faults) > 0 {
		l.agent.Close()
		return nil, cmp.Or(ctx.Err(), errors.New(strings.Join(append(l.report(l.Faults, 20), l.childFaults...), "\n")))
	}
	l.agent.Warnings = append(l.report(l.warnings, len(l.warnings)), l.agent.Warnings...)
	l.agent.loader = l
	return l.agent, nil
}

// Close stops the agent's servers and closes its databases.
func (a *Agent) Close() error {
	var errs []error
	for _, closer := range slices.Backward(a.closers) {
		errs = append(errs, closer())
	}
	a.closers = nil
	return errors.Join(errs...)
}

// Tool returns the tool with that name, or an error that suggests another.
func (a *Agent) Tool(name string) (*tenon.Tool, error) {
	var names []string
	for _, t := range a.Config.Tools {
		if t.Info().Name == name {
			return t, nil
		}
		names = append(names, t.Info().Name)
	}
	return nil, fmt.Errorf("the agent has no tool %q%s%s", name, toolname.Suggest(name, names), a.writeHint)
}

// Limited returns t with the file's limits on one call, for use outside a run.
func (a *Agent) Limited(t *tenon.Tool) *tenon.Tool {
	var opts []tenon.Option
	info, limits := t.Info(), a.Config.Limits
	if info.Timeout == 0 && limits.CallTime > 0 {
		opts = append(opts, tenon.Timeout(limits.CallTime))
	}
	if limits.ResultBytes == tenon.Unlimited {
		limits.ResultBytes = math.MaxInt32
	}
	if !a.capped[info.Name] && limits.ResultBytes > 0 {
		opts = append(opts, tenon.MaxResult(limits.ResultBytes))
	}
	if opts == nil {
		return t
	}
	return t.With(opts...)
}

type (
	node     = yamlfile.Node
	position = yamlfile.Position
)

// A loader turns one file into an agent.
type loader struct {
	yamlfile.Reader
	Options
	agent     *Agent
	name, dir string
	places    map[any]position // by the address of a decoded value
	file      *file
	secrets   *secrets
	limits    tenon.Limits
	system    string // the prompt, without the note on the tool search
	warnings  []yamlfile.Remark
	warned    map[position]bool

	parent      *loader  // of the file whose sub-agent this is, if any
	childFaults []string // the mistakes in the files of its sub-agents
	subAgents   int      // how many have been opened; only the top file counts

	// Only the top file uses these.
	tokenFiles map[string]tokenOwner // by path
	changes    chan struct{}
}

func (l *loader) warn(at position, format string, args ...any) {
	l.warned[at] = true
	l.warnings = append(l.warnings, yamlfile.Remark{Position: at, Text: fmt.Sprintf(format, args...)})
}

// at returns where the value that p points to was written.
func (l *loader) at(p any) position { return cmp.Or(l.places[p], position{Line: 1, Column: 1}) }

func (l *loader) report(remarks []yamlfile.Remark, most int) []string {
	for i := range remarks {
		remarks[i].Text = l.secrets.mask(remarks[i].Text)
	}
	return yamlfile.Report(l.name, remarks, most)
}

// path resolves a path in the file.
func (l *loader) path(p string) string {
	if rest, ok := strings.CutPrefix(p, "~/"); ok {
		if home, err := os.UserHomeDir(); err == nil {
			return filepath.Join(home, rest)
		}
	}
	if filepath.IsAbs(p) {
		return p
	}
	return filepath.Join(l.dir, p)
}
