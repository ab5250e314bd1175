package tenon

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/tenon/tenon/internal/journal"
)

// A Scope is what a handler can know of its call. All of it comes from the journal,
// since after an approval or a crash the context is another process's.
type Scope struct {
	Call Call

	// Key is the same each time this call runs, and differs from every other call's.
	// Pass it as the idempotency key to a service that takes one. If the model repeats
	// an [Idempotent] call whose outcome is unknown, with the same input and before
	// the next user message, that counts as the same call.
	Key string

	// Woken counts how often the handler has suspended this call and been woken. See [Suspend].
	Woken int

	ConversationID string
	Metadata       map[string]string

	// Finished has the calls of earlier replies with their results, oldest first.
	// For a tool that is not read-only, the calls before it in its own reply follow.
	Finished []Call
}

// ScopeFrom returns the scope of the handler that was given ctx, or a zero Scope.
func ScopeFrom(ctx context.Context) Scope {
	s := scopeOf(ctx)
	if s == nil {
		return Scope{}
	}
	call := exportPlan(s.plan)
	call.Progress = s.progress
	return Scope{
		Call:           call,
		Woken:          s.woken,
		Key:            s.conversation + ":" + cmp.Or(s.firstTry, s.plan.ID),
		ConversationID: s.conversation,
		Metadata:       maps.Clone(s.metadata),
		Finished:       exportCalls(slices.Concat(s.earlier, s.before)),
	}
}

// A scope shares the journal's memory, so that only handlers that ask pay for a copy.
// It holds only calls that have finished, and so no longer change.
type scope struct {
	plan         journal.Plan
	firstTry     string
	conversation string
	metadata     map[string]string
	earlier      []*journal.Call // of earlier replies
	before       []*journal.Call // of its own
	progress     string
	woken        int
	meter        *meter
	job          *job // nil in a hook
}

type scopeKey struct{}

// scopeOf returns nil outside a handler.
func scopeOf(ctx context.Context) *scope {
	s, _ := ctx.Value(scopeKey{}).(*scope)
	return s
}

func (c *Conversation) withScope(ctx context.Context, call *journal.Call, own *job) context.Context {
	j := c.journal
	s := &scope{
		plan: call.Plan, conversation: c.id, metadata: j.Metadata, earlier: j.Finished(), meter: &c.meter,
		progress: call.Progress, woken: call.Entries, job: own,
	}
	if call.Effect != journal.ReadOnly {
		s.before = j.FinishedBefore(call.ID)
		s.firstTry = call.FirstTry
	}
	return context.WithValue(ctx, scopeKey{}, s)
}
