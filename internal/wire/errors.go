package wire

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"regexp"
	"strings"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/tidwall/gjson"

	"github.com/tenon/tenon/internal/backend"
	"github.com/tenon/tenon/internal/models"
	"github.com/tenon/tenon/internal/retry"
)

// statuses maps the types of errors inside a stream, Anthropic's and Bedrock's.
var statuses = map[string]int{
	"invalid_request_error": 400, "validationexception": 400,
	"authentication_error": 401,
	"billing_error":        402,
	"permission_error":     403, "accessdeniedexception": 403,
	"not_found_error": 404, "resourcenotfoundexception": 404,
	"request_too_large": 413,
	"rate_limit_error":  429, "throttlingexception": 429,
	"serviceunavailableexception": 503,
	"timeout_error":               504, "modeltimeoutexception": 504,
	"overloaded_error": 529,
}

// NewError describes an error of the official client, or one met in reading its
// response. The response may be nil.
func NewError(err error, res *http.Response) *backend.Error {
	e := &backend.Error{Message: err.Error(), Err: err}
	if refused, ok := errors.AsType[*anthropic.Error](err); ok {
		res = refused.Response
		e.Status = refused.StatusCode
		readErrorBody(e, refused.RawJSON())
		if isCutShort(res, refused.RawJSON()) {
			e.Message += fmt.Sprintf(" (its body ended early: %v)", io.ErrUnexpectedEOF) // which the client keeps to itself
		}
	} else if event, ok := errors.AsType[*EventError](err); ok {
		readErrorBody(e, string(event.JSON))
	} else {
		e.Temporary = brokeOnTheWay(err, res)
	}
	if res != nil {
		e.RequestID = cmp.Or(res.Header.Get("request-id"), e.RequestID, res.Header.Get("x-amzn-requestid"))
		e.RetryAfter = retry.After(res.Header)
		e.Temporary = retry.Told(res, e.Temporary)
	}
	return e
}

func isCutShort(res *http.Response, body string) bool {
	return res != nil && int64(len(body)) < min(res.ContentLength, maxErrorBody) && !gjson.Valid(body)
}

func readErrorBody(e *backend.Error, body string) {
	parsed := gjson.Parse(body)
	if parsed.IsArray() { // as Vertex sends it
		parsed = parsed.Get("0")
	}
	e.Type = parsed.Get("error.type").Str
	e.Code = parsed.Get("error.details.error_code").Str
	e.RequestID = parsed.Get("request_id").Str
	e.Status = cmp.Or(e.Status, statuses[strings.ToLower(e.Type)], http.StatusInternalServerError)
	e.Message = cmp.Or(
		parsed.Get("error.message").Str,
		parsed.Get("message").Str,
		fmt.Sprintf("%.500s", strings.TrimSpace(body)),
		http.StatusText(e.Status),
	)
	if path := parsed.Get("error.details.paths.0").Str; !strings.Contains(e.Message, path) {
		e.Message = path + ": " + e.Message
	}
	isLasting := strings.Contains(e.Code, "spend_limit") || e.Code == "skill_read_blocked_undecryptable"
	e.Temporary = retry.Status(e.Status) && !isLasting
}

// unprofiledModel matches the path of a request to Bedrock whose model is named with
// no inference profile.
var unprofiledModel = regexp.MustCompile(`/model/(?:anthropic\.)?(claude-[^/]+)/`)

// advise returns what to do about an error that is particular to a cloud, or "". The
// path is that of the request as it was sent.
func advise(cloud models.Cloud, e *backend.Error, path string) string {
	model := unprofiledModel.FindStringSubmatch(path)
	switch {
	case cloud != models.Direct && e.Status == http.StatusUnauthorized:
		return "check the cloud's credentials"
	case cloud == models.Bedrock && model != nil && strings.Contains(strings.ToLower(e.Message), "model"):
		return "Bedrock wants the id of an inference profile, such as global.anthropic." + model[1]
	}
	return ""
}

// brokeOnTheWay reports whether a request failed in transit, and not for a lasting cause.
func brokeOnTheWay(err error, res *http.Response) bool {
	_, isCert := errors.AsType[*tls.CertificateVerificationError](err)
	if isCert || errors.Is(err, ErrTooLarge) {
		return false
	}
	_, isNet := errors.AsType[net.Error](err) // as is every *url.Error
	return isNet || res != nil || errors.Is(err, errSilence)
}

var (
	// historyCode matches the codes of faults in the messages.
	historyCode = regexp.MustCompile(`^(image_|media_|compaction_(block|content|signature|tool|too)|` +
		`tool_reference_unresolved|request_json_values_limit|organization_(media_urls|url_fetch)_disabled)`)

	// fieldAtFault finds the field of the request that a message begins with, as in
	// "tools.3.custom.name: ...".
	fieldAtFault = regexp.MustCompile(`^([a-z_]+)(?:\.[^\s:]+)+:|^(messages|tools|tool_choice|system|thinking|model|max_tokens|output_config):`)

	// historyPhrase matches what the API says of such faults when it gives neither a
	// code nor a field. Each phrase has a space or a dot, so the name of a tool cannot match.
	historyPhrase = regexp.MustCompile(`(?i)messages\.\d|(prompt|input) is too long|too many (total|images)|too much media|` +
		`context (window|size|limit)|(unable|failed) to download|(while|error) downloading|` +
		`(process|decode|invalid|unsupported) (the )?(image|pdf)( |\.|$)|\b(the|an?) (image|pdf) |` +
		`^image |image (exceeds|does not match)|pdf pages`)
)

// BlamesHistory reports whether an error is caused by something in the messages, so
// that only leaving them out will help.
func BlamesHistory(status int, code, message string) bool {
	if status == http.StatusRequestEntityTooLarge || historyCode.MatchString(code) {
		return true
	}
	if status != http.StatusBadRequest {
		return false
	}
	if field := fieldAtFault.FindStringSubmatch(message); field != nil {
		return cmp.Or(field[1], field[2]) == "messages"
	}
	return historyPhrase.MatchString(message)
}
