package credentials

import (
	"cmp"
	"encoding/base64"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/tenon/tenon/internal/jsontree"
)

// Secrets are the forms in which a server might repeat credentials, the longest first.
type Secrets []string

// minSecret is the length below which striking a value would mangle every result.
const minSecret = 4

// notSecret matches the headers and query parameters whose values may stay in a result.
var notSecret = regexp.MustCompile(`(?i)^(accept(-.*)?|content-.*|user-agent|format|.*version)$`)

// Find returns the credentials in a request's header and query.
func Find(header http.Header, query url.Values) []string {
	var found []string
	for _, group := range []map[string][]string{header, query} {
		for name, values := range group {
			if !notSecret.MatchString(name) {
				found = append(found, values...)
			}
		}
	}
	scheme, token, _ := strings.Cut(header.Get("Authorization"), " ")
	found = append(found, token)
	if pair, err := base64.StdEncoding.DecodeString(token); err == nil && strings.EqualFold(scheme, "basic") {
		user, password, _ := strings.Cut(string(pair), ":")
		found = append(found, cmp.Or(password, user)) // some APIs take a key as the username
	}
	for _, cookie := range (&http.Request{Header: header}).Cookies() {
		found = append(found, cookie.Value)
	}
	return found
}

// With returns a copy of s that also has the forms of values.
func (s Secrets) With(values ...string) Secrets {
	s = slices.Clone(s)
	for _, value := range values {
		if len(value) >= minSecret {
			escaped, quoted := url.QueryEscape(value), strings.Trim(string(jsontree.Encode(value)), `"`)
			s = append(s, value, escaped, strings.ReplaceAll(escaped, "+", "%20"), quoted, strings.ReplaceAll(quoted, "/", `\/`))
		}
	}
	slices.SortFunc(s, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	return slices.Compact(s)
}

// Redact returns text without the secrets.
func (s Secrets) Redact(text string) string {
	for _, secret := range s {
		text = strings.ReplaceAll(text, secret, "[redacted]")
	}
	return text
}
