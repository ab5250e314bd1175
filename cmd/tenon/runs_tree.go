package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/cli"
)

// A tree of sub-agents is read level by level, up to these bounds.
const (
	maxTreeRuns  = 100
	maxTreeDepth = 8
)

// A branch is a run's share of its total, and the sub-agents that have the rest.
type branch struct {
	Own      tenon.Usage `json:"own"`
	Children []*subAgent `json:"children,omitempty"`
	LeftOut  int         `json:"children_left_out,omitzero"` // for the bounds
}

// A subAgent is the run behind one call.
type subAgent struct {
	ID    string      `json:"id"`
	Call  string      `json:"call"` // as the run at the top knows it
	Tool  string      `json:"tool"`
	Agent string      `json:"agent,omitzero"`
	State tenon.State `json:"state,omitzero"`
	Total tenon.Usage `json:"total"`
	Error string      `json:"error,omitzero"` // why it cannot be read
	branch
}

// A treeReader reads the sub-agents of a run.
type treeReader struct {
	top      *storedRun
	queue    []treeLevel
	read     int               // runs so far
	progress map[string]string // of the calls that wait, by the ids that they have at the top
}

// A treeLevel is a branch whose children are still to be read.
type treeLevel struct {
	*branch
	id     string
	prefix string // of the ids of its calls
	calls  []tenon.Call
	depth  int
}

// readTree also gives the pending calls of sub-agents their latest progress, which only those have recorded.
func readTree(ctx context.Context, top *storedRun, history []tenon.Record, pending []tenon.Call) branch {
	root := branch{Own: ownUsage(history)}
	t := treeReader{top: top, progress: map[string]string{}}
	t.queue = []treeLevel{{branch: &root, id: top.ID(), calls: delegations(history)}}
	for len(t.queue) > 0 {
		level := t.queue[0]
		t.queue = t.queue[1:]
		for _, call := range level.calls {
			if t.read == maxTreeRuns || level.depth == maxTreeDepth {
				level.LeftOut++
			} else {
				t.readChild(ctx, level, call)
			}
		}
	}
	for i, call := range pending {
		pending[i].Progress = cmp.Or(t.progress[call.ID], call.Progress)
	}
	return root
}

func (t *treeReader) readChild(ctx context.Context, level treeLevel, call tenon.Call) {
	t.read++
	child := &subAgent{ID: call.Child, Call: level.prefix + call.ID, Tool: call.Name}
	run, err := t.top.sibling(ctx, call.Child)
	if errors.Is(err, tenon.ErrNotFound) { // it has not begun
		return
	}
	if err == nil {
		child.State, err = run.state(ctx)
	}
	if err != nil { // the rest of the tree is still worth showing
		child.Error = cause(err)
		level.Children = append(level.Children, child)
		return
	}
	if run.Parent() != level.id { // it belongs to the run that this one is a fork of
		return
	}
	history, res := run.History(), run.Result()
	child.Agent, child.Total, child.Own = run.AgentName(), res.Total, ownUsage(history)
	for _, waiting := range res.Pending {
		t.progress[child.Call+"/"+waiting.ID] = waiting.Progress
	}
	level.Children = append(level.Children, child)
	t.queue = append(t.queue, treeLevel{&child.branch, child.ID, child.Call + "/", delegations(history), level.depth + 1})
}

// ownUsage leaves out the records that count what sub-agents have used.
func ownUsage(history []tenon.Record) (own tenon.Usage) {
	for _, r := range sinceFork(history) {
		if !countsSubAgent(r) {
			own = own.Add(r.Usage)
		}
	}
	return own
}

func countsSubAgent(r tenon.Record) bool {
	return r.Kind == tenon.KindProgress && r.Note == "" && r.Calls[0].Child != ""
}

// printTree prints nothing for a run without sub-agents.
func printTree(w io.Writer, location, id string, b branch) {
	if len(b.Children)+b.LeftOut == 0 {
		return
	}
	fmt.Fprintf(w, "\nAgents, each with its own usage\n  this run · %s\n", cli.Usage(b.Own))
	printBranch(w, location, id, b, 2)
}

func printBranch(w io.Writer, location, id string, b branch, depth int) {
	indent := strings.Repeat("  ", depth)
	for _, child := range b.Children {
		about := shellWord(string(child.State)) + " · " + cli.Usage(child.Own)
		if child.Error != "" {
			about = "unreadable: " + cli.Line(child.Error, 200)
		}
		fmt.Fprintf(w, "%s%s · %s · %s\n", indent, shellWord(child.Tool), shellWord(child.ID), about)
		printBranch(w, location, child.ID, child.branch, depth+1)
	}
	if b.LeftOut == 0 {
		return
	}
	where := "tenon runs show " + runWords(location, id)
	if depth == 2 {
		where = "their calls below have their ids"
	}
	fmt.Fprintf(w, "%s… %s: %s\n", indent, counted(b.LeftOut, "more sub-agent"), where)
}
