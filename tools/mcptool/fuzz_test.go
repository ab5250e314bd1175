package mcptool

import (
	"net/http"
	"slices"
	"strings"
	"testing"
)

// A demand for scopes is understood whatever other challenge the header has, and a garbled one asks for none.
func FuzzChallenge(f *testing.F) {
	f.Add("read files:write", "a, scope=c", `Bearer error=insufficient_scope, scope="a b", Basic realm="`)
	f.Fuzz(func(t *testing.T, scope, realm, raw string) {
		refusalFor := func(header string) []string {
			refusal := refusalOf(&http.Response{StatusCode: http.StatusForbidden, Header: http.Header{"Www-Authenticate": {header}}}, "token")
			if refusal == nil {
				return nil
			}
			return refusal.Scopes
		}
		if scopes := refusalFor(raw); scopes != nil && len(scopes) == 0 {
			t.Fatal("a new token would be asked for, with no new scope")
		}
		if strings.ContainsAny(scope+realm, `"\`) || realm == "" {
			return // a scope cannot have them
		}
		header := `Basic realm="` + realm + `", Bearer error="insufficient_scope", scope="` + scope + `"`
		if got := refusalFor(header); !slices.Equal(got, strings.Fields(scope)) {
			t.Fatalf("got %q from %s", got, header)
		}
	})
}
