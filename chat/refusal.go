package chat

import (
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/tenon/tenon"
)

// The browser gets only the words in this file, and those of errors that are about its own input.

// A refusal is an error that is meant for the client.
type refusal struct {
	status  int
	message string
}

func (r *refusal) Error() string { return r.message }

var (
	errNoMessageID    = &refusal{http.StatusBadRequest, `The last message needs an "id", by which a repeat of it is known.`}
	errLongID         = &refusal{http.StatusBadRequest, "An id can have up to 200 bytes."}
	errSignIn         = &refusal{http.StatusUnauthorized, "Sign in first."}
	errMayNotDecide   = &refusal{http.StatusForbidden, "You may not approve or deny this call."}
	errNoConversation = &refusal{http.StatusNotFound, "You have no conversation with this id."}
	errDecided        = &refusal{http.StatusConflict, "This call no longer waits for a decision."}
	errAnswered       = &refusal{http.StatusConflict, "This question no longer waits for an answer."}
	errEdited         = &refusal{http.StatusConflict, "A message that was sent cannot be changed. Send a new one."}
	errFull           = &refusal{http.StatusServiceUnavailable, "The server is busy. Try again in a moment."}
	errInternal       = &refusal{http.StatusInternalServerError, "Something went wrong on the server. Try again."}
)

func badRequest(format string, args ...any) error {
	return &refusal{http.StatusBadRequest, fmt.Sprintf(format, args...)}
}

// refuse answers in plain text, which both protocols' clients pass on as their error.
func (h *Handler) refuse(w http.ResponseWriter, r *http.Request, err error) {
	answer := refusalOf(err)
	if answer == errInternal && r.Context().Err() == nil {
		h.log.ErrorContext(r.Context(), "chat: request failed", "route", r.Pattern, "error", err)
	}
	if answer == errFull {
		w.Header().Set("Retry-After", "1")
	}
	http.Error(w, answer.message, answer.status)
}

func refusalOf(err error) *refusal {
	if errors.Is(err, tenon.ErrHook) { // it also matches the hook's own error, which can be any
		return errInternal
	}
	if r, ok := errors.AsType[*refusal](err); ok {
		return r
	}
	switch {
	case errors.Is(err, tenon.ErrNotFound):
		return errNoConversation
	case errors.Is(err, tenon.ErrInvalid):
		return &refusal{http.StatusBadRequest, sentence(err)}
	case errors.Is(err, tenon.ErrDenied):
		return &refusal{http.StatusForbidden, "This message is not allowed."}
	}
	return errInternal
}

// sentence returns the text of one of package tenon's errors, as people would write it.
func sentence(err error) string {
	text := strings.TrimPrefix(err.Error(), "tenon: ")
	return strings.ToUpper(text[:1]) + text[1:]
}

// explain returns a code and a sentence for the error that a run has ended with.
func explain(err error) (code, message string) {
	failed, _ := errors.AsType[*tenon.APIError](err)
	reply, _ := errors.AsType[*tenon.ReplyError](err)
	switch {
	case errors.Is(err, tenon.ErrHook):
	case is[*tenon.LimitError](err):
		return "limit", "The agent reached a limit before its answer. Send a message to go on."
	case errors.Is(err, tenon.ErrDenied):
		return "denied", "The answer was not allowed."
	case errors.Is(err, tenon.ErrHistory):
		return "unreadable", "The model could not take the last message or result, so that is left out from now on."
	case reply != nil && reply.StopReason == "refusal":
		return "refusal", "The model declined to answer."
	case reply != nil:
		return "incomplete", "The answer is incomplete. Send a message to go on."
	case failed != nil && failed.Temporary:
		return "unavailable", "The model is unavailable. Try again in a moment."
	}
	return "internal", errInternal.message
}

// failure returns what is shown of a call that did not succeed, or "". The error that the
// model gets may name a host, a query or a path.
func (c *call) failure() string {
	switch {
	case c.isDenied() && c.reason != "":
		return "The call was denied: " + c.reason
	case c.isDenied():
		return "The call was denied."
	case c.result == nil:
		return ""
	}
	return failureOf(c.result)
}

func failureOf(result *tenon.CallResult) string {
	switch {
	case result.Unknown:
		return "It is not known whether the call took effect."
	case result.IsError:
		return "The call did not succeed."
	}
	return ""
}

func is[E error](err error) bool {
	_, ok := errors.AsType[E](err)
	return ok
}
