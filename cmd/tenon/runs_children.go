package main

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/launch"
)

// openTopRun is like openStoredRun, for a command that changes the run.
func openTopRun(ctx context.Context, location, id string) (*storedRun, error) {
	run, err := openStoredRun(ctx, location, id)
	if err != nil {
		return nil, err
	}
	if err := run.refuseSubAgent(location); err != nil {
		run.store.Close()
		return nil, err
	}
	return run, nil
}

// refuseSubAgent returns an error if the run is a sub-agent's, which only its caller can change.
func (r *storedRun) refuseSubAgent(location string) error {
	parent := r.Parent()
	if parent == "" {
		return nil
	}
	return fmt.Errorf("run %s is a sub-agent's, and is resumed, decided and cancelled through its caller: tenon runs show %s",
		shellWord(r.ID()), runWords(location, parent))
}

// sibling returns another run in the same store.
func (r *storedRun) sibling(ctx context.Context, id string) (*storedRun, error) {
	agent, err := launch.Agent(readerConfig(r.store))
	if err != nil {
		return nil, err
	}
	c, err := agent.Load(ctx, id)
	if err != nil {
		return nil, err
	}
	return &storedRun{c, r.store}, nil
}

// sinceFork leaves out the records that are copies of another run's, with its approvals and its costs.
func sinceFork(history []tenon.Record) []tenon.Record {
	for i, r := range slices.Backward(history) {
		if r.Kind == tenon.KindFork {
			return history[i:]
		}
	}
	return history
}

// delegations returns the calls that have a sub-agent, each once.
func delegations(history []tenon.Record) (calls []tenon.Call) {
	seen := map[string]bool{}
	for _, r := range sinceFork(history) {
		for _, call := range r.Calls {
			if call.Child != "" && !seen[call.Child] {
				seen[call.Child] = true
				calls = append(calls, call)
			}
		}
	}
	return calls
}

// recordsOf returns the records that are about one call. An id such as "a/b" leads through
// call a to its sub-agent's call b. There are none if that run cannot be read.
func (r *storedRun) recordsOf(ctx context.Context, callID string) []tenon.Record {
	history := r.History()
	outer, inner, nested := strings.Cut(callID, "/")
	for _, call := range delegations(history) {
		if nested && call.ID == outer {
			child, err := r.sibling(ctx, call.Child)
			if err != nil {
				return nil
			}
			return child.recordsOf(ctx, inner)
		}
	}
	copied := len(history) - len(sinceFork(history))
	var records []tenon.Record
	for i, record := range history {
		isVoid := i < copied && record.Kind == tenon.KindApproval
		if !isVoid && len(record.Calls) == 1 && record.Calls[0].ID == callID {
			records = append(records, record)
		}
	}
	return records
}
