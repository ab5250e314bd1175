package tenon

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/tenon/tenon/internal/backend"
	"github.com/tenon/tenon/internal/journal"
	"github.com/tenon/tenon/internal/wire"
)

var (
	// ErrPending means that a run waits for [Conversation.Approve],
	// [Conversation.Deny] or [Conversation.Answer]. [Result.Pending] lists the calls.
	ErrPending = journal.ErrPending

	// ErrBusy means that another goroutine is using the Conversation or, as a
	// [*BusyError], that a call may still be running in another process.
	ErrBusy = errors.New("tenon: the conversation is busy")

	// ErrConflict means that another writer came first: it took the id, advanced
	// the conversation or decided the call. Trying again sees its work.
	ErrConflict = journal.ErrConflict

	// ErrNotFound means that there is no such conversation, call or tool.
	ErrNotFound = journal.ErrNotFound

	// ErrInvalid means that what a person wrote, such as a message, an id or an edited input, was
	// refused for what it holds, and nothing was recorded. The error's text is fit to show to them.
	ErrInvalid = journal.ErrInvalid

	// ErrOutcomeUnknown is for a handler to return, wrapped or not, when it sent a
	// write and got no answer. A timeout or a panic in a write counts as the same.
	// The model is told so, and until the next user message every call to that tool
	// needs approval, but for the same call again to an [Idempotent] tool.
	ErrOutcomeUnknown = journal.ErrOutcomeUnknown

	// ErrCanceled means that [Conversation.Stop] has cancelled the run.
	ErrCanceled = errors.New("tenon: the run was cancelled")

	// ErrDenied means that one of the [Hooks], or the person whom it asked, has denied a
	// message, a request or a reply.
	ErrDenied = errors.New("tenon: denied")

	// ErrHook means that one of the [Hooks] has failed. The error matches the hook's too.
	ErrHook = errors.New("tenon: a hook failed")

	// ErrOtherAgent means that the conversation is another agent's to run. See [Config.Name].
	ErrOtherAgent = errors.New("tenon: the conversation is another agent's")

	// ErrUnsaved means that a call with side effects has run, and the store has failed to
	// take its result. The error matches the store's too. Only this [Conversation] has
	// the result, so [Conversation.Save] should succeed before it is dropped.
	ErrUnsaved = errors.New("tenon: a call has run, and its result is not stored")

	// ErrHistory matches an [*APIError] caused by something in the conversation,
	// such as an unreadable PDF. [Conversation.Rewind] is the way on.
	ErrHistory = errors.New("tenon: the API refuses the conversation's history")
)

// A BusyError reports a call with side effects that has started and has no
// result. It matches [ErrBusy].
type BusyError struct {
	Call  Call
	Until time.Time // the call's deadline, after which its outcome counts as unknown
}

func (e *BusyError) Error() string {
	return fmt.Sprintf("tenon: call %s to %s may still be running elsewhere; resume after %s, or settle it with Answer",
		e.Call.ID, e.Call.Name, e.Until.Format(time.RFC3339))
}

func (e *BusyError) Unwrap() error { return ErrBusy }

// A LimitError reports a run that was stopped before its answer. A new user
// message starts the counts again.
type LimitError struct {
	Limit    string // the field of [Limits]: "Turns", "Tokens", "Dollars", "Time" or "Repeats"
	Unpriced bool   // the limit is Dollars, and the cost is unknown, since a model has no price
	value    any
}

func (e *LimitError) Error() string {
	limit := e.Limit
	if e.value != nil {
		limit += fmt.Sprintf(" (%v)", e.value)
	}
	if e.Unpriced { // what was spent unpriced stays so until the next message
		return "tenon: the run cannot be held to Limits." + limit + ", because a model that it uses has no price; add one to Config.Prices and send a new message, or lift the limit"
	}
	return "tenon: the run reached Limits." + limit + " before an answer; raise it and resume, or send a new message"
}

// A ReplyError reports a reply that is not an answer: refused, cut short or
// malformed. None of its calls had a side effect. It stands until a new user
// message or [Conversation.Rewind].
type ReplyError struct {
	StopReason string          // as the API gave it, such as "refusal" or "max_tokens"
	Details    json.RawMessage // the API's stop_details, if any
	reason     string
}

func (e *ReplyError) Error() string { return "tenon: unusable reply: " + e.reason }

// An APIError reports a request that failed, after any retries. Nothing is
// lost: [Conversation.Resume] sends it again.
type APIError struct {
	// Status is the HTTP status or, for an error inside a stream, the status that
	// its type stands for. It is zero if the connection failed.
	Status     int
	Type       string // such as "overloaded_error"
	Code       string // such as "media_processing_failed", if the API gave one
	Message    string // the API's own words
	RequestID  string
	Temporary  bool          // the same request may succeed later
	RetryAfter time.Duration // how long the API asked to wait, if it did
	Err        error         // the client's error, often an *anthropic.Error

	advice string
	final  bool // the conversation can never go on
}

func (e *APIError) Error() string {
	if e.Status == 0 {
		return "tenon: request failed: " + e.Message
	}
	s := fmt.Sprintf("tenon: API error %d: %s", e.Status, e.Message)
	if e.RequestID != "" {
		s += " (request " + e.RequestID + ")"
	}
	switch {
	case e.advice != "":
		s += "; " + e.advice
	case e.Status == http.StatusUnauthorized:
		s += "; set ANTHROPIC_API_KEY to a valid key, or give Config.Client one"
	case errors.Is(e, ErrHistory):
		s += "; Conversation.Rewind leaves the last exchange out of later requests"
	}
	return s
}

func (e *APIError) Unwrap() error { return e.Err }

// Is reports whether target is [ErrHistory] and e is such an error.
func (e *APIError) Is(target error) bool {
	return target == ErrHistory && wire.BlamesHistory(e.Status, e.Code, e.Message)
}

func exportAPIError(e *backend.Error) *APIError {
	return &APIError{
		Status: e.Status, Type: e.Type, Code: e.Code, Message: e.Message, RequestID: e.RequestID,
		Temporary: e.Temporary, RetryAfter: e.RetryAfter, Err: e.Err, advice: e.Advice, final: e.Final,
	}
}

func busyError(c *journal.Call) error { return &BusyError{exportCall(c), c.Start.Deadline} }

func limitError(r *journal.Reached) *LimitError {
	return &LimitError{Limit: r.Limit, Unpriced: r.Unpriced, value: r.Value}
}

// errorOf returns why a decision leaves nothing to do, or nil if the run can go on or is done.
func errorOf(d journal.Decision) error {
	switch {
	case d.Action == journal.WaitForInput:
		return ErrPending
	case d.Action == journal.WaitForCall:
		return busyError(d.Calls[0])
	case d.Limit != nil:
		return limitError(d.Limit)
	case d.Cancel != nil:
		return ErrCanceled
	case d.Denial != nil:
		return Deny(d.Denial.Reason)
	case d.Fault != nil:
		return &ReplyError{d.Fault.Stop, slices.Clone([]byte(d.Fault.StopDetails)), d.Fault.Fault}
	}
	return nil
}
