package agentfile

import (
	"encoding/json"
	"html"
	"net/url"
	"strings"
	"testing"
	"unicode/utf8"
)

// A secret is hidden however a program has escaped it, and whatever stands around it.
func FuzzMask(f *testing.F) {
	f.Add(`p@ss wörd/"<1>\`, "key=", "&a=1")
	f.Add("line one\nline two 😀", `{"a":"`, `"}`)
	f.Add("\b\f", "", "")
	f.Fuzz(func(t *testing.T, tail, before, after string) {
		const head = "Zq7Zq7Zq7" // in no escape and no mask
		secret := head + tail
		if !utf8.ValidString(secret) || len(secret) > 200 || strings.Contains(before+after+tail, "Z") {
			t.Skip()
		}
		s := new(secrets)
		s.hideToken(secret, "TOKEN")
		quoted, _ := json.Marshal(secret)
		twice, _ := json.Marshal(string(quoted))
		for _, spelling := range []string{secret, string(quoted), string(twice), url.QueryEscape(secret), url.PathEscape(url.PathEscape(secret)), html.EscapeString(secret)} {
			if masked := s.mask(before + spelling + after); strings.Contains(masked, head) {
				t.Fatalf("%q is shown as %q", spelling, masked)
			}
		}
	})
}
