package review

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"

	"golang.org/x/net/html"

	"github.com/tenon/tenon"
)

// This file rewords tenon's errors, whose advice is for programmers, and those of
// whatever answers in the API's place.

// A stopError is why a run could not go on, worded by problem.
type stopError struct{ cause error }

func (e stopError) Error() string { return problem(e.cause) }
func (e stopError) Unwrap() error { return e.cause }

// problem says why a part is incomplete, in a reviewer's terms.
func problem(err error) string {
	if limit, ok := errors.AsType[*tenon.LimitError](err); ok {
		if limit.Limit == "Repeats" {
			return "the model kept repeating a call that was refused"
		}
		return "the model had not finished when it reached the limit on turns for one part: raise --max-turns"
	}
	if reply, ok := errors.AsType[*tenon.ReplyError](err); ok {
		switch reply.StopReason {
		case "max_tokens":
			return "the model's reply was cut short: raise --max-tokens, or lower --part-bytes"
		case "model_context_window_exceeded":
			return "the model's context is full: lower --part-bytes or --whole-bytes"
		case "refusal":
			return "the model declined to review this part"
		}
	}
	if busy, ok := errors.AsType[*tenon.BusyError](err); ok {
		return "a call of an earlier run may not have ended: resume after " + busy.Until.Local().Format(time.TimeOnly)
	}
	return strings.TrimPrefix(err.Error(), "tenon: ")
}

// whyDiscarded rewords the text of a [tenon.EventDiscard], without any advice after its cause.
func whyDiscarded(text string) string {
	cause, _, _ := strings.Cut(plainText(text), ";")
	return "a reply was dropped: " + cause
}

// Settings name what the user should check when a request fails.
type Settings struct {
	Credentials string // if it is not let in; the default is "ANTHROPIC_API_KEY"
	Endpoint    string // if the service is not found; the default is "ANTHROPIC_BASE_URL"
}

// A requestError is a request that failed for good.
type requestError struct {
	api      *tenon.APIError
	silence  time.Duration
	settings Settings
}

func (e requestError) Unwrap() error { return e.api }

func (e requestError) Error() string {
	text := whatFailed(e.api, e.silence)
	if e.api.Temporary {
		text = fmt.Sprintf("the last of %d tries failed: %s", attempts, text)
	}
	if e.api.RequestID != "" {
		text += ", in request " + plainText(e.api.RequestID)
	}
	endpoint := cmp.Or(e.settings.Endpoint, "ANTHROPIC_BASE_URL")
	switch status := e.api.Status; {
	case isSilence(e.api):
		return text + "; resume later, or raise --max-silence"
	case status == http.StatusUnauthorized:
		return text + "; check " + cmp.Or(e.settings.Credentials, "ANTHROPIC_API_KEY")
	case status == http.StatusForbidden && e.settings.Credentials != "": // which is how AWS refuses a signature
		return text + "; check " + e.settings.Credentials
	case status == http.StatusNotFound:
		return text + "; check --model and " + endpoint
	case errors.Is(e.api, tenon.ErrHistory):
		return text + "; a lower --part-bytes or --whole-bytes may help"
	case status == 0:
		return text + "; check the network and " + endpoint
	case e.api.Temporary:
		return text + "; resume later"
	}
	return text
}

// isSilence goes by the message, since tenon exports no error for a silence.
func isSilence(api *tenon.APIError) bool {
	return api.Status == 0 && strings.Contains(api.Message, "Limits.Silence")
}

// whatFailed says what became of one try.
func whatFailed(api *tenon.APIError, silence time.Duration) string {
	what := "the API answered with an error"
	switch api.Status {
	case 0:
		if isSilence(api) {
			return "the model was silent for " + spellDuration(silence)
		}
		if unsent, ok := errors.AsType[*url.Error](api); ok {
			return "the API could not be reached (" + plainText(unsent.Err.Error()) + ")"
		}
		return "no whole reply came (" + plainText(strings.TrimSuffix(api.Message, "; check the base URL")) + ")"
	case http.StatusUnauthorized:
		what = "the API refused the key"
	case http.StatusTooManyRequests:
		what = "the API is limiting requests"
	case 529:
		what = "the API is overloaded"
	}
	return fmt.Sprintf("%s (%d: %s)", what, api.Status, plainText(api.Message))
}

var markup = regexp.MustCompile(`(?i)<(!doctype|\?xml|html|head|body|title|h1|center|div|pre|br|p)\b`)

// plainText makes one short line of a message, which may be a proxy's error page.
func plainText(message string) string {
	if markup.MatchString(message) {
		message = pageText(message)
	}
	return fmt.Sprintf("%.300s", strings.Join(strings.Fields(message), " "))
}

// pageText returns the first words that a page shows, which are usually its title.
func pageText(page string) string {
	tokens, hidden := html.NewTokenizer(strings.NewReader(page)), false
	for tokens.Next() != html.ErrorToken {
		token := tokens.Token()
		if text := strings.TrimSpace(token.Data); token.Type == html.TextToken && !hidden && text != "" {
			return "a web page that says “" + text + "”"
		}
		hidden = token.Type == html.StartTagToken && (token.Data == "style" || token.Data == "script")
	}
	return "a web page"
}
