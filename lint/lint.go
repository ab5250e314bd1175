// Package lint finds what is wrong with tool definitions, without a model: what the
// API would refuse, and what leaves a model guessing. In a test, one line does it:
//
//	lint.Test(t, agent.Tools())
//
// Rules that depend on wording apply only to text that is recognizably English, so
// a good description in another language draws no warning.
package lint

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/toolname"
)

// A Severity says how much a [Finding] matters.
type Severity string

// The severities.
const (
	Error   Severity = "error"   // the API would refuse the request
	Warning Severity = "warning" // a model is likely to go wrong, or the request costs too much
)

// A Finding is one fault and its remedy.
type Finding struct {
	Rule     string   `json:"rule"`
	Severity Severity `json:"severity"`
	Index    int      `json:"-"`              // of the tool, or -1 if the fault is in the set as a whole
	Tool     string   `json:"tool,omitzero"`  // its name
	Param    string   `json:"param,omitzero"` // if the fault is in one; a nested one is like "stops.city"
	Message  string   `json:"message"`
	Fix      string   `json:"fix"`

	_ [0]func() // keeps == from compiling, so that any field can be added
}

// Place returns "tool.param", "tool", or "" for the set as a whole.
func (f Finding) Place() string {
	if f.Param == "" {
		return f.Tool
	}
	return f.Tool + "." + f.Param
}

// String returns the finding on two lines.
func (f Finding) String() string {
	place := f.Place()
	if place != "" {
		place += ": "
	}
	return fmt.Sprintf("%s: %s%s [%s]\n    fix: %s", f.Severity, place, f.Message, f.Rule, f.Fix)
}

// Options change what [Check] reports. A nil pointer gives the defaults.
type Options struct {
	// Ignore silences findings. An entry is "rule", "rule:tool" or
	// "rule:tool.param", and a * in it matches any text.
	Ignore []string

	ToolTokens  int // the most that one definition should cost; 1,000
	TotalTokens int // the most that all should, apart from deferred ones; 10,000
}

// Check returns the findings for tools that are offered together, in the order of
// the tools. The error is for a nil tool or a fault in opts.
func Check(tools []*tenon.Tool, opts *Options) ([]Finding, error) {
	c := &checker{Options: *cmp.Or(opts, &Options{})}
	if err := c.readOptions(); err != nil {
		return nil, err
	}
	for i, t := range tools {
		if t == nil {
			return nil, fmt.Errorf("lint: tool %d is nil", i)
		}
		c.tools = append(c.tools, newTool(i, t))
	}
	known := newVocabulary(c.tools)
	for _, t := range c.tools {
		if c.refusals(t); t.builtIn() {
			continue
		}
		c.description(t)
		for _, p := range t.params {
			c.param(t, p)
		}
		c.references(t, known)
	}
	c.requestRefusals()
	c.likeness()
	c.cost()
	slices.SortStableFunc(c.findings, func(a, b Finding) int { return cmp.Compare(uint(a.Index), uint(b.Index)) }) // -1 goes last
	return c.findings, nil
}

// Test fails t with each error and warning that ignore does not silence. See
// [Options.Ignore].
func Test(t testing.TB, tools []*tenon.Tool, ignore ...string) {
	t.Helper()
	findings, err := Check(tools, &Options{Ignore: ignore})
	if err != nil {
		t.Error(err)
	} else if len(tools) == 0 {
		t.Error("lint: there are no tools to check")
	}
	for _, f := range findings {
		t.Error(f)
	}
}

type checker struct {
	Options
	silencers []silencer
	tools     []*tool
	findings  []Finding
}

// A silencer is an entry of [Options.Ignore].
type silencer struct{ rule, place func(string) bool }

func (c *checker) readOptions() error {
	if c.ToolTokens < 0 || c.TotalTokens < 0 {
		return fmt.Errorf("lint: a token budget cannot be negative; to lift one, ignore %s or %s", toolTokens.ID, totalTokens.ID)
	}
	var ids []string
	for _, r := range Rules() {
		ids = append(ids, r.ID)
	}
	for _, entry := range c.Ignore {
		rule, place, narrow := strings.Cut(entry, ":")
		if !narrow {
			place = "*"
		}
		s := silencer{toolname.Pattern(rule), toolname.Pattern(place)}
		if !slices.ContainsFunc(ids, s.rule) {
			return fmt.Errorf("lint: cannot ignore %q, as there is no rule %q%s", entry, rule, toolname.Suggest(rule, ids))
		}
		c.silencers = append(c.silencers, s)
	}
	return nil
}

// report records a finding for t, or for the whole set if t is nil.
func (c *checker) report(r Rule, t *tool, param, message, fix string) {
	f := Finding{Rule: r.ID, Severity: r.Severity, Index: -1, Param: param, Message: message, Fix: fix}
	if t != nil {
		f.Index, f.Tool = t.index, t.Name
	}
	for _, s := range c.silencers {
		if s.rule(f.Rule) && (s.place(f.Tool) || s.place(f.Place())) {
			return
		}
	}
	c.findings = append(c.findings, f)
}
