package openapitool_test

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"github.com/tenon/tenon/tools/oauth"
	"github.com/tenon/tenon/tools/openapitool"
)

// frozenLogin is a login's file in format 1, with invented tokens that have expired. Never change it.
const frozenLogin = "testdata/login1.json"

// inProcess answers requests itself, since a login is bound to addresses that must not change.
type inProcess http.HandlerFunc

func (serve inProcess) RoundTrip(r *http.Request) (*http.Response, error) {
	w := httptest.NewRecorder()
	serve(w, r)
	response := w.Result()
	response.Request = r
	return response, nil
}

// payWithLogin makes a call that succeeds only by the frozen refresh token. It returns the file afterwards.
func payWithLogin(t *testing.T, login []byte) (file []byte, result string) {
	client := &http.Client{Transport: inProcess(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		switch {
		case r.PostFormValue("refresh_token") == "dummy-frozen":
			fmt.Fprint(w, `{"access_token":"dummy-renewed","token_type":"bearer"}`)
		case r.Header.Get("Authorization") == "Bearer dummy-renewed":
			fmt.Fprint(w, `"paid"`)
		default:
			w.WriteHeader(http.StatusUnauthorized)
		}
	})}
	cfg := &oauth.Config{
		TokenURL: "https://login.example/token", ClientID: "desk", RefreshToken: "dummy-first",
		File: filepath.Join(t.TempDir(), "login.json"), HTTPClient: client,
	}
	if err := os.WriteFile(cfg.File, login, 0o600); err != nil {
		t.Fatal(err)
	}
	api := payAPI(t, openapitool.Options{BaseURL: "https://bank.example", OAuth: cfg, HTTPClient: client})
	result = call(t, api, "pay", "{}").Text()
	file, err := os.ReadFile(cfg.File)
	if err != nil {
		t.Fatal(err)
	}
	return file, result
}

func TestFrozenLoginGoesOnAndANewerOneIsKept(t *testing.T) {
	login, err := os.ReadFile(frozenLogin)
	if err != nil {
		t.Fatal(err)
	}
	file, result := payWithLogin(t, login)
	contains(t, result, "paid")
	contains(t, string(file), `"version":1`, "dummy-renewed")

	newer := bytes.Replace(login, []byte(`"version":1`), []byte(`"version":99`), 1)
	file, result = payWithLogin(t, newer)
	contains(t, result, "format 99", "upgrade Tenon")
	if !bytes.Equal(file, newer) {
		t.Errorf("the newer file has become %s", file)
	}
}
