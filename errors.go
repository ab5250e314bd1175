package tenon

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"time"
)

var (
	// ErrPending means that a run waits for [Conversation.Approve],
	// [Conversation.Deny] or [Conversation.Answer]. [Result.Pending] lists the calls.
	ErrPending = errors.New("tenon: calls are waiting for an approval or an answer")

	// ErrBusy means that another goroutine is using the Conversation or, as a
	// [*BusyError], that a call may still be running in another process.
	ErrBusy = errors.New("tenon: the conversation is busy")

	// ErrConflict means that another writer came first: it took the id, advanced
	// the conversation or decided the call. Trying again sees its work.
	ErrConflict = errors.New("tenon: conflict with another writer")

	// ErrNotFound means that there is no such conversation, call or tool.
	ErrNotFound = errors.New("tenon: not found")

	// ErrOutcomeUnknown is for a handler to return, wrapped or not, when it sent a
	// write and got no answer. A timeout or a panic in a write counts as the same.
	// The model is told so, and until the next user message every call to that tool
	// needs approval, but for the same call again to an [Idempotent] tool.
	ErrOutcomeUnknown = errors.New("the outcome is unknown")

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
	Limit string // the field of [Limits]: "Turns", "Tokens", "Dollars", "Time" or "Repeats"
	value any
}

func (e *LimitError) Error() string {
	limit := e.Limit
	if e.value != nil {
		limit += fmt.Sprintf(" (%v)", e.value)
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
	Message    string // the API's own words
	RequestID  string
	Temporary  bool          // the same request may succeed later
	RetryAfter time.Duration // how long the API asked to wait, if it did
	Err        error         // the client's error, often an *anthropic.Error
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
	case e.Status == http.StatusUnauthorized:
		s += "; set ANTHROPIC_API_KEY to a valid key, or give Config.Client one"
	case errors.Is(e, ErrHistory):
		s += "; Conversation.Rewind leaves the last exchange out of later requests"
	}
	return s
}

func (e *APIError) Unwrap() error { return e.Err }

// The API has no code for a fault in the history, only these words.
var historyFault = regexp.MustCompile(`(?i)messages\.\d|too long|too many (total|images)|too much media|\bimage|\bpdf\b|download|context (window|size|limit)`)

// Is reports whether target is [ErrHistory] and e is such an error.
func (e *APIError) Is(target error) bool {
	return target == ErrHistory &&
		(e.Status == http.StatusRequestEntityTooLarge || e.Status == http.StatusBadRequest && historyFault.MatchString(e.Message))
}
