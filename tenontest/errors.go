package tenontest

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
)

const (
	jsonType   = "application/json"
	streamType = "text/event-stream; charset=utf-8"

	threadUnsupported = "thread_unsupported_request"
	imageTooLarge     = "image_dimensions_too_large"
	mediaUnreadable   = "media_processing_failed"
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
	code    string   // error.details.error_code, if any
	paths   []string // of the blocks at fault, for the codes that have them
	maxSide int      // the limit in pixels, for imageTooLarge
}

func invalid(format string, args ...any) *apiError {
	return &apiError{status: http.StatusBadRequest, message: fmt.Sprintf(format, args...)}
}

// coded is a 400 with an error code.
func coded(code, format string, args ...any) *apiError {
	err := invalid(format, args...)
	err.code = code
	return err
}

func (e *apiError) write(w http.ResponseWriter) { e.response().write(w) }

func (e *apiError) response() *response {
	typ := errorTypes[e.status]
	switch {
	case e.status == http.StatusServiceUnavailable && e.code == "": // It comes from a proxy, not from the API.
		return &response{e.status, "text/plain", e.message}
	case typ == "" && e.status < 500:
		typ = errorTypes[400]
	case typ == "":
		typ = errorTypes[500]
	}
	return &response{e.status, jsonType, e.json(typ)}
}

// json returns the body of the error, or the data of an error event.
func (e *apiError) json(typ string) string {
	body := fmt.Sprintf(`{"type":"error","error":{"type":%s,"message":%s},"request_id":%q}`, quote(typ), quote(e.message), newID("req"))
	if e.code != "" {
		body = set(body, "error.details.error_code", quote(e.code))
	}
	if len(e.paths) > 0 {
		body = set(body, "error.details.paths", quoteAll(e.paths))
	}
	if e.code == imageTooLarge {
		body = set(body, "error.details.max_side_length_pixels", fmt.Sprint(cmp.Or(e.maxSide, maxSideMany)))
	}
	return body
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
