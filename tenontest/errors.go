package tenontest

import (
	"fmt"
	"io"
	"net/http"
)

const (
	jsonType   = "application/json"
	streamType = "text/event-stream; charset=utf-8"

	threadUnsupported = "thread_unsupported_request"
)

var errorTypes = map[int]string{
	400: "invalid_request_error",
	401: "authentication_error",
	402: "billing_error",
	403: "permission_error",
	404: "not_found_error",
	413: "request_too_large",
	429: "rate_limit_error",
	500: "api_error",
	504: "timeout_error",
	529: "overloaded_error",
}

// An apiError is an error as the API reports it.
type apiError struct {
	status  int
	message string
	code    string // error.details.error_code, if any
}

func invalid(format string, args ...any) *apiError {
	return &apiError{status: http.StatusBadRequest, message: fmt.Sprintf(format, args...)}
}

func (e *apiError) write(w http.ResponseWriter) { e.response().write(w) }

func (e *apiError) response() *response {
	typ := errorTypes[e.status]
	switch {
	case e.status == http.StatusServiceUnavailable: // It comes from a proxy, not from the API.
		return &response{e.status, "text/plain", e.message}
	case typ == "" && e.status < 500:
		typ = errorTypes[400]
	case typ == "":
		typ = errorTypes[500]
	}
	body := errorJSON(typ, e.message)
	if e.code != "" {
		body = set(body, "error.details.error_code", quote(e.code))
	}
	return &response{e.status, jsonType, body}
}

func errorJSON(typ, message string) string {
	return fmt.Sprintf(`{"type":"error","error":{"type":%s,"message":%s},"request_id":%q}`, quote(typ), quote(message), newID("req"))
}

// statusOf returns the HTTP status that goes with an error type.
func statusOf(errorType string) int {
	for status, typ := range errorTypes {
		if typ == errorType {
			return status
		}
	}
	return http.StatusInternalServerError
}

// A response is sent byte for byte.
type response struct {
	status      int
	contentType string
	body        string
}

func (r *response) write(w http.ResponseWriter) {
	w.Header().Set("Content-Type", r.contentType)
	w.WriteHeader(r.status)
	_, _ = io.WriteString(w, r.body)
}
