package tenontest_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"
	"golang.org/x/text/encoding/unicode"

	"github.com/tenon/tenon/tenontest"
)

func TestRecordAndReplay(t *testing.T) {
	const key, token = "dummy-secret-key", "dummy-secret-token"
	secrets := []option.RequestOption{option.WithAPIKey(key), option.WithJSONSet("mcp_servers", []any{map[string]string{"name": "m", "authorization_token": token}})}
	bothWays(t, func(t *testing.T, recordStream bool) {
		var recorder tenontest.Recorder
		live := tenontest.NewServer(t,
			tenontest.Fail(401, "no such key: "+key),
			tenontest.Reply(tenontest.Thinking("hm"), tenontest.RawBlock(`{"type":"text","text":"a","citations":[{"type":"x"}],"novel":1}`), tenontest.Call("t", `{"id":9007199254740993}`)),
		)
		opts := append(secrets[:2:2], option.WithMiddleware(recorder.Middleware))
		if _, err := ask(t, live, recordStream, opts...); err == nil || !strings.Contains(err.Error(), "no such key") {
			t.Fatalf("the client got %v", err)
		}
		want, err := ask(t, live, recordStream, opts...)
		if err != nil {
			t.Fatal(err)
		}
		path := filepath.Join(t.TempDir(), "recording.json")
		if err := recorder.Recording().WriteFile(path); err != nil {
			t.Fatal(err)
		}
		if data, _ := os.ReadFile(path); strings.Contains(string(data), "dummy-secret") {
			t.Errorf("a key was recorded:\n%s", data)
		}
		recording, err := tenontest.ReadRecording(path)
		if err != nil {
			t.Fatal(err)
		}

		bothWays(t, func(t *testing.T, stream bool) {
			replay := tenontest.NewServer(t, recording.Script()...)
			var apiErr *anthropic.Error
			if _, err := ask(t, replay, stream, secrets...); !errors.As(err, &apiErr) || apiErr.StatusCode != 401 {
				t.Fatalf("got %v, want the 401", err)
			}
			got, err := ask(t, replay, stream, secrets...)
			if err != nil || !equalJSON(without(got.RawJSON(), "container"), without(want.RawJSON(), "container")) {
				t.Errorf("got %s, %v\nwant %s", got.RawJSON(), err, want.RawJSON())
			}
		})
	})
}

func TestBrokenStreamsReplayAsFailures(t *testing.T) {
	for _, turn := range []tenontest.Turn{tenontest.Say("a").Drop(), tenontest.Say("a").Error("overloaded_error")} {
		var recorder tenontest.Recorder
		if _, err := ask(t, tenontest.NewServer(t, turn), true, option.WithMiddleware(recorder.Middleware)); err == nil {
			t.Fatal("no error while recording")
		}
		bothWays(t, func(t *testing.T, stream bool) {
			if _, err := ask(t, tenontest.NewServer(t, recorder.Recording().Script()...), stream); err == nil {
				t.Error("no error in the replay")
			}
		})
	}
}

func TestDivergence(t *testing.T) {
	long := strings.Repeat("é", 500)
	body := params("metadata", `{"n":9007199254740993}`, "system", `"`+long+`a`+long+`"`)
	recording := tenontest.Recording{Exchanges: []tenontest.Exchange{{
		Request:  tenontest.RecordedRequest{Betas: []string{"b", "a"}, Body: []byte(body)},
		Response: tenontest.RecordedResponse{Status: 200, ContentType: "application/json", Body: `{"content":[]}`},
	}}}
	srv := lenient(t, recording.Script()...)
	for want, sent := range map[string]string{
		"exchange 1 of 1 at metadata.n: recorded 9007199254740993, sent 9007199254740992": with(body, "metadata.n", "9007199254740992"),
		`at messages.1: recorded nothing, sent {"content"`:                                with(body, "messages.-1", hi),
		"at max_tokens: recorded 2048, sent nothing":                                      without(body, "max_tokens"),
		"é…, sent …é": with(body, "system", `"`+long+`b`+long+`"`),
	} {
		verdict(t, srv, sent, want, "anthropic-beta", "a,b")
	}
	verdict(t, srv, body, "anthropic-beta header: recorded a,b, sent a", "anthropic-beta", "a")
	verdict(t, srv, with(without(body, "model"), "model", ` "claude-sonnet-5-5"`), "", "anthropic-beta", "a,b")
}

func TestReadRecording(t *testing.T) {
	const good = `{"version":1,"exchanges":[{"request":{"body":{}},"response":{"status":200,"body":"é"}}]}`
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(good)
	for content, want := range map[string]string{
		good:                                  "",
		"\ufeff" + good + "\r\n":              "",
		utf16:                                 "",
		strings.Replace(good, "é", "\xe9", 1): "save it as UTF-8",
		"":                                    "not a recording",
		good[:40]:                             "not a recording",
		`{}`:                                  "no version",
		`{"version":3,"exchanges":{}}`:        "version 3; upgrade",
		`{"version":1,"exchanges":[{}]}`:      "exchange 1 needs",
	} {
		path := filepath.Join(t.TempDir(), "r.json")
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		r, err := tenontest.ReadRecording(path)
		if want == "" && (err != nil || r.Exchanges[0].Response.Body != "é") || want != "" && (err == nil || !strings.Contains(err.Error(), want)) {
			t.Errorf("%q: got %v, want %q", content, err, want)
		}
	}
}
