package managed

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"github.com/anthropics/anthropic-sdk-go/v2"

	"github.com/tenon/tenon/internal/backend"
	"github.com/tenon/tenon/internal/retry"
	"github.com/tenon/tenon/internal/wire"
)

// A stop is an outcome that no new connection would change. The service sent no
// status for it, so it has the one that stands for its reason.
type stop struct {
	status  int
	reason  string // the Type of the tenon.APIError
	code    string // the type of the session's own error, if it gave one
	message string
}

func (s *stop) Error() string { return s.message }

var errCompact = &stop{
	status:  http.StatusUnprocessableEntity,
	reason:  "unsupported",
	message: "a session of Managed Agents compacts its own history, and cannot be asked to; go on without Compact",
}

func unsupported(what string) *stop {
	return &stop{status: http.StatusUnprocessableEntity, reason: "unsupported", message: what + "; start a new conversation"}
}

func terminated(session string, cause failure) *stop {
	why := cmp.Or(cause.message, "it was terminated or deleted")
	return &stop{
		status:  http.StatusGone,
		reason:  "terminated",
		code:    cause.code,
		message: fmt.Sprintf("session %s has ended (%s); start a new conversation", session, why),
	}
}

// brokenTurn returns the error of a turn that ended for the given reason, with no reply.
func brokenTurn(session, reason string, cause failure) *stop {
	s := &stop{reason: reason}
	switch reason {
	case interrupted:
		s.status = http.StatusConflict
		s.message = "someone else interrupted session " + session
	case budgetReached:
		s.status = http.StatusPaymentRequired
		s.message = "session " + session + " has reached its budget; raise it and resume"
	default:
		s.status = http.StatusServiceUnavailable
		s.code = cause.code
		s.message = "session " + session + " gave up on the model: " + cmp.Or(cause.message, "no reason was given")
	}
	if s.code == "billing_error" { // waiting does not help
		s.status = http.StatusPaymentRequired
	}
	return s
}

// isDeadEnd reports whether err means that the session can never give the reply.
func isDeadEnd(err error) bool {
	s, ok := errors.AsType[*stop](err)
	return ok && (s.reason == "terminated" || s.reason == "unsupported")
}

// A lost error may pass with a new connection. It is a net.Error, which is how
// package wire knows that.
type lost struct{ error }

func (l lost) Unwrap() error { return l.error }
func (lost) Timeout() bool   { return false }
func (lost) Temporary() bool { return true }

var (
	errSilence     = lost{errors.New("the session went silent for longer than Limits.Silence")}
	errClosed      = lost{errors.New("the session's stream closed")}
	errBehind      = lost{errors.New("the session's history lacks its last reply")}
	errNoCall      = lost{errors.New("the session waits for something that is not a call to one of its tools; a new message interrupts it")}
	errUnconfirmed = lost{errors.New("the service holds a call until it gets a user.tool_confirmation; send it one and resume, or send a new message")}
)

// describe returns err as the driver takes it. The driver is to make no more tries,
// since only an exchange knows what the session has received.
func describe(err error) *backend.Error {
	if s, ok := errors.AsType[*stop](err); ok {
		return &backend.Error{
			Status: s.status, Type: s.reason, Code: s.code, Message: s.message,
			Temporary: retry.Status(s.status), Err: err, Retried: true, Final: isDeadEnd(err),
		}
	}
	e := wire.NewError(err, nil)
	e.Retried = true
	if e.Status == http.StatusOK {
		// An error inside the stream ends the connection, and says nothing of the session.
		e.Status, e.Type, e.Temporary = 0, "", true
		e.Message = "the session's stream failed: " + e.Message
	}
	return e
}

func hasStatus(err error, statuses ...int) bool {
	refused, ok := errors.AsType[*anthropic.Error](err)
	return ok && slices.Contains(statuses, refused.StatusCode)
}
