package managed

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"slices"
	"time"

	"github.com/anthropics/anthropic-sdk-go/v2"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/rawjson"
)

// A bridge stands where the runner expects the Messages API. It passes what is new
// in a request on to the conversation's session, and answers with what the session
// does until it next falls idle. Calls thus take the runner's own path.
//
// It remembers nothing of a conversation. Each reply ends with a [cursor], which
// the journal keeps and sends back like any block that it does not know.
type bridge struct {
	service func() *anthropic.BetaService
	base    definition
	limits  tenon.Limits
	log     *slog.Logger
	home    chan home // holds one value, for whoever may change it
}

func newBridge(cfg tenon.Config, base definition, limits tenon.Limits) *bridge {
	b := &bridge{
		service: serviceOf(cfg.Client), base: base, limits: limits, home: make(chan home, 1),
		log: cmp.Or(cfg.Logger, slog.New(slog.DiscardHandler)),
	}
	b.home <- home{}
	return b
}

// A cursor is the event at which a session fell idle after a reply.
type cursor struct {
	Type    string    `json:"type"`
	Session string    `json:"name"` // under the key by which a block of any type is shown
	Event   string    `json:"event_id"`
	Time    time.Time `json:"processed_at"`
}

const cursorType = "managed_session"

// Do answers one of the runner's requests, which never reaches the network.
func (b *bridge) Do(req *http.Request) (*http.Response, error) {
	defer req.Body.Close()
	body, err := io.ReadAll(req.Body)
	if err != nil {
		return nil, err
	}
	x := &exchange{bridge: b, request: rawjson.View(body)}
	if err = x.read(); err == nil {
		err = x.run(req.Context())
	}
	res := &http.Response{StatusCode: http.StatusOK, Header: http.Header{}, Request: req}
	if s, ok := errors.AsType[*stop](err); ok {
		res.StatusCode, body = s.status, encode(object{"type": "error", "error": object{"type": s.reason, "message": s.message}})
		res.Header.Set("Content-Type", "application/json")
	} else if err != nil {
		return nil, err
	} else {
		body = x.reply()
		res.Header.Set("Content-Type", "text/event-stream")
	}
	res.Body = io.NopCloser(bytes.NewReader(body))
	return res, nil
}

// A stop is an outcome that the runner reports as a [tenon.APIError]. Its status
// decides whether that error is temporary.
type stop struct {
	status          int
	reason, message string
}

func (s *stop) Error() string { return s.message }

func unsupported(what string) *stop {
	return &stop{http.StatusUnprocessableEntity, "unsupported", what + "; start a new conversation"}
}

func terminated(session, cause string) *stop {
	return &stop{http.StatusGone, "terminated", fmt.Sprintf("session %s has ended (%s); start a new conversation", session, cause)}
}

func hasStatus(err error, statuses ...int) bool {
	refused, ok := errors.AsType[*anthropic.Error](err)
	return ok && slices.Contains(statuses, refused.StatusCode)
}
