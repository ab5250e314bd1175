package openapitool_test

import (
	"context"
	"net/http"
	"testing"

	"github.com/tenon/tenon/internal/testenv"
)

const chat = `
security: [{login: []}]
securityDefinitions: {login: {type: oauth2}}
paths:
  /list: {get: {operationId: list, parameters: [{name: token, in: query, required: true, description: Authentication token.}]}}
  /post: {post: {operationId: post, parameters: [{name: token, in: header, required: true}]}}
  /open: {get: {operationId: open, security: [], parameters: [{name: token, in: query, description: Your API token.}]}}
  /form:
    post:
      operationId: form
      parameters: [{name: token, in: formData, required: true, description: Authentication token.}, {name: text, in: formData}]
  /upload: {post: {operationId: upload, parameters: [{name: token, in: formData, description: Authentication token.}, {name: text, in: formData}]}}
  /revoke: {post: {operationId: revoke, parameters: [{name: token, in: formData, description: The access token to revoke.}]}}
  /page: {get: {operationId: page, parameters: [{name: token, in: query, description: Where the last page ended.}]}}
  /hook:
    post:
      operationId: hook
      parameters: [{name: token, in: header}, {name: token, in: formData, required: true, description: Authentication for the hook.}]
`

func TestTheCallersTokenIsNotAskedOfTheModel(t *testing.T) {
	headers := func(context.Context) (map[string]string, error) {
		return map[string]string{"Authorization": "Bearer sesame"}, nil
	}
	for _, opts := range []options{{Token: "sesame"}, {HeadersFor: headers}} {
		api := parse(t, "2.0", chat, opts)
		try(t, api, "list", trial{`{}`, "GET /list\n", "Authorization: [redacted]"})
		try(t, api, "post", trial{`{}`, "Token: [redacted]"})
		try(t, api, "open", trial{`{}`, "GET /open?token=[redacted]\n"})
		try(t, api, "form", trial{`{}`, "\ntoken=[redacted]\n"}, trial{`{"body":{"text":"a"}}`, "\ntext=a&token=[redacted]\n"})

		// A stored conversation was asked for the token. What it sends is dropped.
		try(t, api, "list", trial{`{"token":"made-up"}`, "GET /list\n", "!made-up"}, trial{`{"other":1}`, refused})
		try(t, api, "post", trial{`{"token":"made-up"}`, "Token: [redacted]", "!made-up"})
		try(t, api, "form", trial{`{"body":{"token":"made-up"}}`, "\ntoken=[redacted]\n"})
		try(t, api, "upload", trial{`{"body":{"token":"made-up","text":"a"}}`, "\ntext=a\n"})
		for _, name := range []string{"list", "form", "upload"} {
			has(t, string(find(t, api, name).Info().Sent), "!token", "!patternProperties")
		}

		// These tokens are data.
		try(t, api, "revoke", trial{`{"body":{"token":"old"}}`, "\ntoken=old\n"})
		try(t, api, "page", trial{`{"token":"p2"}`, "?token=p2\n"})
		try(t, api, "hook", trial{`{"body":{"token":"theirs"}}`, "\ntoken=theirs\n"})
	}
	try(t, parse(t, "2.0", chat, options{HTTPClient: &http.Client{}}), "post", trial{`{}`, "POST /post", "!Token:"})
	try(t, parse(t, "2.0", chat, options{}), "list", trial{`{"token":"x"}`, "?token=x\n"})
}

func TestARareTokenIsData(t *testing.T) {
	api := parse(t, "2.0", `
paths:
  /a: {get: {}, put: {}}
  /mirror: {post: {operationId: mirror, parameters: [{name: token, in: formData, required: true, description: Authentication token.}]}}
`, options{Token: "sesame"})
	try(t, api, "mirror", trial{`{"body":{"token":"theirs"}}`, "\ntoken=theirs\n"}, trial{`{}`, refused})
}

func TestSlackAsksForNoToken(t *testing.T) {
	api := load(t, testenv.Data(t, "openapi", "slack.json"), options{Token: "sesame", Write: true})
	for _, name := range names(api) {
		has(t, schemaOf(t, api, name), `!"token"`)
	}
}
