package credentials

import (
	"cmp"
	"net/url"
	"strings"
)

var defaultPorts = map[string]string{"http": "80", "https": "443"}

// SameOrigin reports whether a and b have the same scheme, host and port, so that
// credentials for one may go to the other.
func SameOrigin(a, b *url.URL) bool {
	return a.Scheme == b.Scheme && host(a) == host(b) && port(a) == port(b)
}

// host folds only ASCII letters. Others that differ in case, such as σ and ς, can
// name different domains.
func host(u *url.URL) string {
	return strings.Map(func(r rune) rune {
		if 'A' <= r && r <= 'Z' {
			return r - 'A' + 'a'
		}
		return r
	}, u.Hostname())
}

func port(u *url.URL) string { return cmp.Or(u.Port(), defaultPorts[u.Scheme]) }
