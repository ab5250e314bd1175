package chat

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/question"
)

// A shownQuestion is what an MCP server asks whoever chats, during a call.
type shownQuestion struct {
	ID      string `json:"id"` // tells it from the call's earlier and later ones
	Message string `json:"message"`
	Schema  string `json:"schema,omitzero"` // as text, like a call's input
	URL     string `json:"url,omitzero"`
}

// questionOf returns nil unless a pending call waits on one.
func questionOf(pending tenon.Call) *shownQuestion {
	note := question.Of(pending)
	if note == nil {
		return nil
	}
	q, sum := note.Open[0], sha256.Sum256([]byte(pending.Progress))
	return &shownQuestion{ID: fmt.Sprintf("%.12x", sum), Message: q.Message, Schema: string(q.Schema), URL: q.URL}
}

// postAnswer takes an answer only from the conversation's own user, for whom the server acts.
func (h *Handler) postAnswer(w http.ResponseWriter, r *http.Request, user User) error {
	var req struct {
		Call     string          `json:"call"`
		Question string          `json:"question"`
		Accepted *bool           `json:"accepted"`
		Values   json.RawMessage `json:"values"`
	}
	release, err := h.readJSON(w, r, &req)
	if err != nil {
		return err
	}
	defer release()
	c, err := h.loadTop(r.Context(), r.PathValue("id"), user.owns)
	if err != nil {
		return err
	}
	if req.Call == "" || req.Question == "" || req.Accepted == nil {
		return badRequest(`The request needs a "call", a "question" and "accepted".`)
	}
	pending := c.Result().Pending
	i := slices.IndexFunc(pending, func(p tenon.Call) bool {
		q := questionOf(p)
		return p.ID == req.Call && q != nil && q.ID == req.Question
	})
	if i < 0 {
		return errAnswered
	}
	note := question.Of(pending[i])
	if *req.Accepted {
		err = note.Accept(r.Context(), c, req.Call, req.Values)
	} else {
		err = note.Decline(r.Context(), c, req.Call)
	}
	h.goOn(c)
	switch {
	case errors.Is(err, tenon.ErrInvalid):
		return badRequest("%s", sentence(err))
	case errors.Is(err, tenon.ErrConflict):
		return errAnswered
	case err != nil:
		return err
	}
	w.WriteHeader(http.StatusNoContent)
	return nil
}
