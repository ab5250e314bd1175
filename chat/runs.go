package chat

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/store"
)

const (
	runsInPage = 20 // each is loaded, for its title and its pending calls
	titleRunes = 80
)

// A runList is a page of conversations, and what the user may do with them.
type runList struct {
	Runs []listedRun `json:"runs"`
	Next string      `json:"next,omitzero"`
	Now  time.Time   `json:"now"` // by the server's clock, for the next request's since

	Agent        string `json:"agent"`
	User         string `json:"user"`
	CanApprove   bool   `json:"can_approve"`
	CanSupervise bool   `json:"can_supervise"`
}

type listedRun struct {
	ID      string        `json:"id"`
	User    string        `json:"user"`
	Title   string        `json:"title"` // how its first message begins
	State   tenon.State   `json:"state"`
	Records int           `json:"records"`
	Updated time.Time     `json:"updated"`
	Total   *tenon.Usage  `json:"total,omitzero"`    // for a supervisor
	Pending []pendingCall `json:"pending,omitempty"` // that the user may decide
}

type pendingCall struct {
	ID     string `json:"id"`
	Name   string `json:"name"`
	Input  string `json:"input"` // as text, since JavaScript would round its numbers
	Reason string `json:"reason,omitzero"`
}

func (h *Handler) listRuns(w http.ResponseWriter, r *http.Request, user User) error {
	opts, err := h.listOptions(r, user)
	if err != nil {
		return err
	}
	list := runList{
		Runs: []listedRun{}, Now: time.Now().UTC(),
		Agent: h.agent().Name(), User: user.ID, CanApprove: user.CanApprove, CanSupervise: user.CanSupervise,
	}
	page, err := h.store.List(r.Context(), opts)
	if err != nil {
		return err
	}
	list.Next = page.Next
	for _, summary := range page.Conversations {
		hasBegun := summary.Records > 1 // or else its first message was refused
		if hasBegun && !isCopy(summary.ID, summary.Metadata) {
			list.Runs = append(list.Runs, h.describe(r.Context(), summary, user))
		}
	}
	return writeJSON(w, list)
}

func (h *Handler) listOptions(r *http.Request, user User) (_ *store.ListOptions, err error) {
	query := r.URL.Query()
	opts := &store.ListOptions{
		Metadata: map[string]string{agentKey: h.agent().Name(), tenantKey: user.Tenant},
		Cursor:   query.Get("cursor"), Limit: runsInPage,
	}
	if !user.CanSupervise || query.Has("mine") {
		opts.Metadata[userKey] = user.ID
	}
	for _, state := range query["state"] {
		known := []tenon.State{tenon.StateRunning, tenon.StateWaiting, tenon.StateDone, tenon.StateStopped}
		i := slices.Index(known, tenon.State(state))
		if i < 0 {
			return nil, badRequest(`A "state" is running, waiting, done or stopped.`)
		}
		if !slices.Contains(opts.States, known[i]) {
			opts.States = append(opts.States, known[i])
		}
	}
	if since := query.Get("since"); since != "" {
		opts.Since, err = time.Parse(time.RFC3339, since)
		if err != nil {
			return nil, badRequest(`"since" is a time such as 2026-12-31T09:00:00Z.`)
		}
	}
	if _, err := strconv.ParseInt(opts.Cursor, 10, 64); opts.Cursor != "" && err != nil {
		return nil, badRequest(`"cursor" is the "next" of an earlier page.`)
	}
	return opts, nil
}

// describe gives a conversation that cannot be read no title, so that it spoils no list.
func (h *Handler) describe(ctx context.Context, s store.Summary, user User) listedRun {
	run := listedRun{ID: s.ID, User: s.Metadata[userKey], State: s.State, Records: s.Records, Updated: s.Updated}
	if user.CanSupervise {
		run.Total = &s.Total
	}
	c, err := h.agent().Load(ctx, s.ID)
	if err != nil {
		h.log.WarnContext(ctx, "chat: listing a conversation", "conversation", s.ID, "error", err)
		return run
	}
	run.Title = titleOf(c)
	for _, p := range c.Result().Pending {
		if p.NeedsApproval && user.decides(s.Metadata) {
			run.Pending = append(run.Pending, pendingCall{p.ID, p.Name, indent(p.Input), p.Reason})
		}
	}
	return run
}

func titleOf(c *tenon.Conversation) string {
	for _, r := range c.History() {
		if r.Kind == tenon.KindPost || r.Kind == tenon.KindUser {
			text, _ := split(r.Content)
			return fmt.Sprintf("%.*s", titleRunes, strings.TrimSpace(text))
		}
	}
	return ""
}

// indent leaves deep JSON as it is, which would grow with the square of its depth.
func indent(input json.RawMessage) string {
	const deepest = 20
	var indented bytes.Buffer
	if depthOf(input) > deepest || json.Indent(&indented, input, "", "  ") != nil {
		return string(input)
	}
	return indented.String()
}

func depthOf(input json.RawMessage) (deepest int) {
	for dec := scan(input); ; deepest = max(deepest, dec.StackDepth()) {
		if _, err := dec.ReadToken(); err != nil {
			return deepest
		}
	}
}

func (h *Handler) postDecision(w http.ResponseWriter, r *http.Request, user User) error {
	c, err := h.loadTop(r.Context(), r.PathValue("id"), user.sees)
	if err != nil {
		return err
	}
	if !user.decides(c.Metadata()) {
		return errMayNotDecide
	}
	var req struct {
		decision
		Call     string `json:"call"`
		Approved *bool  `json:"approved"`
	}
	release, err := h.readJSON(w, r, &req)
	if err != nil {
		return err
	}
	defer release()
	if req.Call == "" || req.Approved == nil {
		return badRequest(`The request needs a "call" and "approved".`)
	}
	req.decision.Approved = *req.Approved
	if !slices.ContainsFunc(c.Result().Pending, func(p tenon.Call) bool { return p.ID == req.Call && p.NeedsApproval }) {
		return errDecided
	}
	err = req.record(r.Context(), c, req.Call, user)
	h.goOn(c)
	if errors.Is(err, tenon.ErrConflict) {
		return errDecided
	}
	if err != nil {
		return err
	}
	w.WriteHeader(http.StatusNoContent)
	return nil
}

// status says where a conversation stands at the end of a stream, and what it waits for
// that neither protocol has a way to give.
func (h *Handler) status(e ending, user User) object {
	waiting := []object{}
	for _, p := range e.result.Pending {
		switch q := questionOf(p); {
		case q != nil:
			waiting = append(waiting, object{"toolCallId": p.ID, "name": p.Name, "for": "answer", "question": q})
		case p.NeedsApproval && !user.CanApprove:
			waiting = append(waiting, object{"toolCallId": p.ID, "name": p.Name, "for": "approval"})
		case !p.NeedsApproval && !h.runsInBrowser(p):
			waiting = append(waiting, object{"toolCallId": p.ID, "name": p.Name, "for": "result"})
		}
	}
	return object{"state": e.result.State, "position": e.position, "waiting": waiting}
}
