package agentfile

import (
	"context"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/tools/openapitool"
)

type openAPISource struct {
	Document  string        `key:"openapi,required" env:"public" doc:"An OpenAPI 3 or Swagger 2 document: a file or a URL."`
	BaseURL   string        `key:"base_url" env:"public" doc:"Where the API is, in place of the document's server."`
	Variables table[string] `key:"variables" env:"public" doc:"Values for the variables in the document's server."`

	Token    string         `key:"token" env:"secret" doc:"Sent as a bearer token."`
	Username string         `key:"username" env:"public" doc:"For basic authentication."`
	Password string         `key:"password" env:"secret" doc:"For basic authentication."`
	Headers  table[string]  `key:"headers" env:"secret" doc:"Sent with every request."`
	Query    table[string]  `key:"query" env:"secret" doc:"Query parameters sent with every request, such as a key."`
	OAuth    *oauthSettings `key:"oauth" doc:"How to get and renew a bearer token."`

	Tags    []string      `key:"tags" doc:"Import the operations with these tags, beside any that include names."`
	Methods []string      `key:"methods" doc:"Of those, keep only these HTTP methods."`
	Write   bool          `key:"write" doc:"Allow operations that can change data. By default only reads are imported."`
	Reads   []string      `key:"reads" doc:"Operations that change nothing despite their method, such as a search by POST."`
	Fixed   table[string] `key:"fixed" env:"public" doc:"Parameters that always have this value, and that the model does not see."`
	Prefix  string        `key:"prefix" doc:"Goes before each tool's name."`
	policy
}

func (s *openAPISource) open(ctx context.Context, l *loader) ([]*tenon.Tool, error) {
	document := s.Document
	if !isURL(document) {
		document = l.path(document)
	}
	if !s.Write {
		l.agent.writeHint = " (an API's writes are imported only with write: true)"
	}
	tokens, err := s.OAuth.config(l, "")
	if err != nil {
		return nil, err
	}
	include, exclude := s.handOver()
	api, err := openapitool.Load(ctx, document, &openapitool.Options{
		BaseURL: s.BaseURL, Variables: stringMap(s.Variables),
		Token: s.Token, Username: s.Username, Password: s.Password, Headers: stringMap(s.Headers), Query: stringMap(s.Query),
		Include: include, Exclude: exclude, Tags: s.Tags, Methods: s.Methods, Write: s.Write, Reads: s.Reads,
		Fixed: stringMap(s.Fixed), Prefix: s.Prefix, OAuth: tokens,
	})
	if err != nil {
		return nil, err
	}
	s.warnOfNoLogin(l, tokens)
	for _, skipped := range api.Skipped() {
		l.warn(l.at(&s.Document), "left out: %v", skipped)
	}
	for _, warning := range api.Warnings() {
		l.warn(l.at(&s.Document), "%s", inFileTerms(warning.Error()))
	}
	return api.Tools(), nil
}
