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

	// CanSupervise lets them see the timeline and cost of all their tenant's conversations,
	// stop them, and decide the calls of those that are others'. It does not let them write there.
	CanSupervise bool

	// Metadata is added to that of each conversation that they start.
	Metadata map[string]string
}

// The keys that the handler sets in a conversation's metadata.
const (
	agentKey  = "chat"    // the agent's name, which marks the conversation as this handler's
	idKey     = "chat_id" // the conversation's, which tells it from others that copy its metadata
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
	return u.CanSupervise && metadata[tenantKey] == u.Tenant
}

func (u User) sees(metadata map[string]string) bool { return u.owns(metadata) || u.oversees(metadata) }

func (u User) decides(metadata map[string]string) bool {
	if u.owns(metadata) {
		return u.CanApprove
	}
	return u.oversees(metadata)
}

// servedBy reports whether a conversation has the metadata of the agent's handler.
// A sub-agent's has that of its caller.
func servedBy(agent *tenon.Agent, metadata map[string]string) bool {
	name, ok := metadata[agentKey]
	return ok && name == agent.Name()
}

// isCopy reports whether a conversation has the metadata of another, as a fork does. The
// handler must not run that: it may have been made for tools that do no harm.
func isCopy(id string, metadata map[string]string) bool {
	original, ok := metadata[idKey]
	return ok && original != id
}

// load returns one of the handler's conversations, or one of their sub-agents', if its metadata
// passes allows. If there is none with the id, the error matches [tenon.ErrNotFound].
func (h *Handler) load(ctx context.Context, id string, allows func(map[string]string) bool) (*tenon.Conversation, error) {
	c, err := h.agent().Load(ctx, id)
	if err != nil {
		return nil, err
	}
	metadata := c.Metadata()
	parent := c.Parent()
	isForeign := !servedBy(h.agent(), metadata) || parent == "" && isCopy(id, metadata)
	if isForeign || !allows(metadata) {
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
	if parent := c.Parent(); parent != "" {
		return nil, errNoConversation
	}
	return c, nil
}

// start begins a conversation for the user, or loads it if another of their requests just has.
func (h *Handler) start(ctx context.Context, id string, user User) (*tenon.Conversation, error) {
	if strings.HasPrefix(id, "sub-") {
		return nil, badRequest(`Ids that begin with "sub-" are kept for sub-agents. Choose another.`)
	}
	if id == "." || id == ".." || id == "/" { // no route could read or stop it
		return nil, badRequest("The id %q cannot be part of a URL. Choose another.", id)
	}
	metadata := map[string]string{}
	maps.Copy(metadata, user.Metadata)
	metadata[agentKey] = h.agent().Name()
	metadata[idKey] = id
	metadata[userKey] = user.ID
	metadata[tenantKey] = user.Tenant
	c, err := h.agent().Start(ctx, &tenon.StartOptions{ID: id, Metadata: metadata})
	if errors.Is(err, tenon.ErrConflict) {
		return h.loadTop(ctx, id, user.owns)
	}
	return c, err
}
