package scenario

import (
	"context"
	"encoding/json"
	"slices"
	"sync"
	"testing"

	"github.com/tenon/tenon"
)

// A Loop is one way to run an agent.
type Loop struct {
	// NewSite returns an empty store, as the way to deploy a program on it.
	NewSite func(*testing.T) Deploy

	// Refuses has the stories that the loop cannot do, each with words that its error must
	// have. A key is a story's name, or the part before a "/" for all that begin so.
	Refuses map[string]string
}

// A Deploy puts a program in place of the site's last one. The configuration has no Store.
type Deploy func(tenon.Config) (Agent, error)

// An Agent is a deployed program. Its methods mean what those of [tenon.Agent] do.
type Agent interface {
	Start(ctx context.Context, id string) (Handle, error)
	Load(ctx context.Context, id string) (Handle, error)
	Import(ctx context.Context, id string, messages any) (Handle, error)
}

// A Handle is what a story needs of a conversation. Its methods mean what those of
// [tenon.Conversation] do.
type Handle interface {
	Conversation
	Post(ctx context.Context, text string, attachments ...tenon.Block) (idle bool, err error)
	Stop(ctx context.Context, d tenon.Decision) error
	ApproveEdited(ctx context.Context, callID string, input json.RawMessage, d tenon.Decision) error
	Answer(ctx context.Context, callID string, result any, resultErr error) error
	Progress(ctx context.Context, callID, note string) error
	WakeCall(ctx context.Context, callID string) error
	Upgrade(ctx context.Context) error
	Rewind(ctx context.Context) error
	Fork(ctx context.Context, n int, id string) (Handle, error)

	// Peek returns the result as it stands, on a handle that was just loaded.
	Peek(ctx context.Context) (*tenon.Result, error)
}

// InProcess returns the loop of the agents that build makes, such as [tenon.New].
func InProcess(build func(tenon.Config) (*tenon.Agent, error)) Loop {
	return Loop{NewSite: func(*testing.T) Deploy {
		store := &memoryStore{records: map[string][][]byte{}}
		return func(cfg tenon.Config) (Agent, error) {
			cfg.Store = store
			agent, err := build(cfg)
			return localAgent{agent}, err
		}
	}}
}

type localAgent struct{ agent *tenon.Agent }

func (a localAgent) Start(ctx context.Context, id string) (Handle, error) {
	c, err := a.agent.Start(ctx, &tenon.StartOptions{ID: id})
	return localHandle{c}, err
}

func (a localAgent) Load(ctx context.Context, id string) (Handle, error) {
	c, err := a.agent.Load(ctx, id)
	return localHandle{c}, err
}

func (a localAgent) Import(ctx context.Context, id string, messages any) (Handle, error) {
	c, err := a.agent.Import(ctx, messages, &tenon.StartOptions{ID: id})
	return localHandle{c}, err
}

type localHandle struct{ *tenon.Conversation }

func (h localHandle) Fork(ctx context.Context, n int, id string) (Handle, error) {
	c, err := h.Conversation.Fork(ctx, n, &tenon.StartOptions{ID: id})
	return localHandle{c}, err
}

func (h localHandle) Peek(context.Context) (*tenon.Result, error) { return h.Result(), nil }

type memoryStore struct {
	mu      sync.Mutex
	records map[string][][]byte
}

func (s *memoryStore) Load(_ context.Context, id string, from int) ([][]byte, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	records := s.records[id]
	return slices.Clone(records[min(from, len(records)):]), nil
}

func (s *memoryStore) Append(_ context.Context, b tenon.Batch) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.records[b.ID]) != b.At {
		return tenon.ErrConflict
	}
	s.records[b.ID] = append(s.records[b.ID], b.Records...)
	return nil
}
