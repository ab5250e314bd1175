package review

import (
	"errors"
	"net/http"
	"strings"

	"github.com/tenon/tenon"
)

// A stopError is why a run could not go on, worded by problem.
type stopError struct{ cause error }

func (e stopError) Error() string { return problem(e.cause) }
func (e stopError) Unwrap() error { return e.cause }

// problem says why a part is incomplete, in a reviewer's terms.
func problem(err error) string {
	text := strings.TrimPrefix(err.Error(), "tenon: ")
	if limit, ok := errors.AsType[*tenon.LimitError](err); ok {
		if limit.Limit == "Repeats" {
			return "the model kept repeating a call that was refused"
		}
		return "the model had not finished when it reached the limit on " + strings.ToLower(limit.Limit) + " for one part"
	}
	if reply, ok := errors.AsType[*tenon.ReplyError](err); ok {
		switch reply.StopReason {
		case "max_tokens":
			return "the model's reply was cut short: allow it more tokens, or use smaller parts"
		case "model_context_window_exceeded":
			return "the model's context is full: use smaller parts, or a smaller --whole-bytes"
		case "refusal":
			return "the model declined to review this part"
		}
	}
	if api, ok := errors.AsType[*tenon.APIError](err); ok && api.Status == http.StatusUnauthorized {
		return "the API refused the key (" + api.Message + "): check ANTHROPIC_API_KEY"
	}
	if errors.Is(err, tenon.ErrHistory) {
		return text + "; smaller parts, or a smaller --whole-bytes, may help"
	}
	return text
}
