package chat

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"strings"
	"unicode/utf8"

	"github.com/tenon/tenon"
)

// A User is whoever makes a request. With only an ID, they can chat in their own
// conversations, and do nothing else.
type User struct {
	// ID is required. With Tenant, it says whose a conversation is. Both are in its
	// metadata, as "user" and "tenant", where a tool's handler finds them.
	ID     string
	Tenant string

	// CanApprove lets them decide the calls of their own conversations.
	CanApprove bool

	// Supervises lets them see the timeline and cost of all their tenant's conversations, stop
	// them, and decide the calls of those that are others'. It does not let them write there.
	Supervises bool

	// Metadata is added to that of each conversation that they start.
	Metadata map[string]string
}

// The keys that the handler sets in a conversation's metadata.
const (
	agentKey  = "chat" // the agent's name, which marks the conversation as this handler's
	userKey   = "user"
	tenantKey = "tenant"
)

func (h *Handler) identify(r *http.Request) (User, error) {
	user, err := h.opts.User(r)
	switch {
	case err != nil:
		h.log.DebugContext(r.Context(), "chat: not signed in", "error", err)
		return User{}, errSignIn
	case user.ID == "":
		return User{}, errSignIn
	case !utf8.ValidString(user.ID) || !utf8.ValidString(user.Tenant): // records could not tell two such apart
		return User{}, fmt.Errorf("the ID %q or the Tenant %q is not UTF-8: encode it, as hex for example", user.ID, user.Tenant)
	}
	return user, nil
}

func (u User) owns(metadata map[string]string) bool {
	return metadata[userKey] == u.ID && metadata[tenantKey] == u.Tenant
}

func (u User) oversees(metadata map[string]string) bool {
	return u.Supervises && metadata[tenantKey] == u.Tenant
}

func (u User) sees(metadata map[string]string) bool { return u.owns(metadata) || u.oversees(metadata) }

func (u User) decides(metadata map[string]string) bool {
	if u.owns(metadata) {
		return u.CanApprove
	}
	return u.oversees(metadata)
}

// servedBy reports whether a handler for the agent started the conversation.
func servedBy(agent *tenon.Agent, metadata map[string]string) bool {
	name, ok := metadata[agentKey]
	return ok && name == agent.Name()
}

// load returns one of the handler's conversations, or one of their sub-agents', if its metadata
// passes allows. If there is none with the id, the error matches [tenon.ErrNotFound].
func (h *Handler) load(ctx context.Context, id string, allows func(map[string]string) bool) (*tenon.Conversation, error) {
	c, err := h.agent.Load(ctx, id)
	if err != nil {
		return nil, err
	}
	if metadata := c.Metadata(); !servedBy(h.agent, metadata) || !allows(metadata) {
		return nil, errNoConversation
	}
	return c, nil
}

// loadTop is like load, and refuses the conversation of a sub-agent.
func (h *Handler) loadTop(ctx context.Context, id string, allows func(map[string]string) bool) (*tenon.Conversation, error) {
	c, err := h.load(ctx, id, allows)
	if err != nil {
		return nil, err
	}
	if _, parent := c.Agent(); parent != "" {
		return nil, errNoConversation
	}
	return c, nil
}

// start begins a conversation for the user, or loads it if another of their requests just has.
func (h *Handler) start(ctx context.Context, id string, user User) (*tenon.Conversation, error) {
	if strings.HasPrefix(id, "sub-") {
		return nil, badRequest(`Ids that begin with "sub-" are kept for sub-agents. Choose another.`)
	}
	metadata := map[string]string{}
	maps.Copy(metadata, user.Metadata)
	metadata[agentKey] = h.agent.Name()
	metadata[userKey] = user.ID
	metadata[tenantKey] = user.Tenant
	c, err := h.agent.Start(ctx, &tenon.StartOptions{ID: id, Metadata: metadata})
	if errors.Is(err, tenon.ErrConflict) {
		return h.loadTop(ctx, id, user.owns)
	}
	return c, err
}
