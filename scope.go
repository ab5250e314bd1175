package tenon

import (
	"cmp"
	"context"
	"maps"
	"slices"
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

	ConversationID string
	Metadata       map[string]string

	// Finished has the calls of earlier replies with their results, oldest first.
	// For a tool that is not read-only, the calls before it in its own reply follow.
	Finished []Call
}

// ScopeFrom returns the scope of the handler that was given ctx, or a zero Scope.
func ScopeFrom(ctx context.Context) Scope {
	s := scopeOf(ctx)
	if s.meter == nil {
		return Scope{}
	}
	finished := slices.Clone(s.earlier)
	for _, c := range s.before {
		finished = append(finished, c.export())
	}
	return Scope{
		Call:           Call{ID: s.plan.ID, Name: s.plan.Name, Input: slices.Clone([]byte(s.plan.Input))},
		Key:            s.conversation + ":" + cmp.Or(s.firstTry, s.plan.ID),
		ConversationID: s.conversation,
		Metadata:       maps.Clone(s.metadata),
		Finished:       finished,
	}
}

// A scope shares the journal's memory, so that only handlers that ask pay for a copy.
type scope struct {
	plan         plan
	firstTry     string
	conversation string
	metadata     map[string]string
	earlier      []Call
	before       []*call // they have their results, so they no longer change
	meter        *meter
}

type scopeKey struct{}

func scopeOf(ctx context.Context) scope {
	s, _ := ctx.Value(scopeKey{}).(scope)
	return s
}

func (c *Conversation) withScope(ctx context.Context, p plan) context.Context {
	j := &c.journal
	s := scope{plan: p, conversation: c.id, metadata: j.metadata, earlier: j.finished, meter: &c.meter}
	if p.Effect != reads {
		calls, own := j.unfinished(), j.calls[p.ID]
		s.firstTry, s.before = own.firstTry, calls[:slices.Index(calls, own)]
	}
	return context.WithValue(ctx, scopeKey{}, s)
}
