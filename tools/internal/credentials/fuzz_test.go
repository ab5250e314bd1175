package credentials

import (
	"encoding/json"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/net/http/httpguts"
)

// A cannedAnswer is a transport that opens no connection.
type cannedAnswer struct {
	status            int
	contentType, body string
}

func (a cannedAnswer) RoundTrip(r *http.Request) (*http.Response, error) {
	header := http.Header{"Content-Type": {a.contentType}}
	return &http.Response{StatusCode: a.status, Header: header, Body: io.NopCloser(strings.NewReader(a.body)), Request: r}, nil
}

const clientSecret, refreshToken = "client-s3cret", "refresh-s3cret"

func sourceWith(t *testing.T, answer cannedAnswer) *Source {
	s, err := NewSource(OAuth{
		TokenURL: "https://id.invalid/token", ClientID: "a", ClientSecret: clientSecret, RefreshToken: refreshToken,
		File: filepath.Join(t.TempDir(), "tokens"), HTTPClient: &http.Client{Transport: answer},
	}, Resource{})
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// An answer gives a token that fits in a header and is kept, or an error without secrets. It never costs the login.
func FuzzTokenAnswer(f *testing.F) {
	f.Add(uint8(0), "application/json", `{"access_token":"a","token_type":"Bearer","refresh_token":"r","expires_in":3600}`)
	f.Add(uint8(0), "application/json", `{"access_token":"a","expires_in":"-99999999999999"}`)
	f.Add(uint8(0), "application/x-www-form-urlencoded", `access_token=a&expires_in=999999999999&refresh_token=`)
	f.Add(uint8(200), "application/json", `{"error":"invalid_grant","error_description":"`+refreshToken+` of `+clientSecret+`"}`)
	f.Fuzz(func(t *testing.T, status uint8, contentType, body string) {
		s := sourceWith(t, cannedAnswer{http.StatusOK + int(status), contentType, body})
		token, err := s.Token(t.Context())
		kept, loadErr := s.load()
		switch {
		case loadErr != nil || kept.RefreshToken == "":
			t.Fatalf("the file has %+v, %v", kept, loadErr)
		case err != nil && (strings.Contains(err.Error(), clientSecret) || strings.Contains(err.Error(), refreshToken)):
			t.Fatal(err)
		case err == nil && (token == "" || !httpguts.ValidHeaderFieldValue(token) || kept.AccessToken != token):
			t.Fatalf("got %q, and kept %q", token, kept.AccessToken)
		}
	})
}

// A file that cannot be read is named and left as it is. Any other is the same once it is saved again.
func FuzzTokenFile(f *testing.F) {
	f.Add(`{"for":"$OWNER","server":{"token_url":"https://id.invalid","auth_style":1},"client_id":"a","scopes":["a"],"access_token":"a","refresh_token":"r","expiry":"2030-01-02T03:04:05Z"}`)
	f.Add(`{"for":"another","access_token":"a"}`)
	f.Fuzz(func(t *testing.T, file string) {
		s := sourceWith(t, cannedAnswer{}) // nothing is requested
		file = strings.ReplaceAll(file, "$OWNER", s.owner)
		if err := os.WriteFile(s.cfg.File, []byte(file), 0o600); err != nil {
			t.Fatal(err)
		}
		g, err := s.load()
		if err != nil {
			if left, _ := os.ReadFile(s.cfg.File); string(left) != file || !strings.Contains(err.Error(), s.cfg.File) {
				t.Fatalf("got %v, and the file has %q", err, left)
			}
			return
		}
		if err := s.save(g); err != nil {
			return // such as for a time zone that cannot be written
		}
		again, err := s.load()
		got, _ := json.Marshal(again)
		want, _ := json.Marshal(g)
		if err != nil || g.For != s.owner || string(got) != string(want) {
			t.Fatalf("got %s, %v; want %s", got, err, want)
		}
	})
}
