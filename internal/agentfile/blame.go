package agentfile

import (
	"errors"
	"regexp"
	"strconv"
	"strings"
)

// blame reports each fault in an adapter's error at the value that it quotes, such as
// the name of a query, or else at the source's own value.
func (l *loader) blame(s *anySource, err error) {
	for e := err; e != nil; e = errors.Unwrap(e) {
		if joined, ok := e.(interface{ Unwrap() []error }); ok && strings.Contains(e.Error(), "\n") {
			for _, fault := range joined.Unwrap() {
				l.blame(s, fault)
			}
			return
		}
	}
	at := s.node.Get(s.kind)
	if quoted, bad := strconv.Unquote(firstQuoted.FindString(err.Error())); bad == nil {
		if n := s.node.Find(quoted); n != nil {
			at = n
		}
	}
	l.Fail(at.Position, "%s", inFileTerms(err.Error()))
}

var (
	firstQuoted = regexp.MustCompile(`"(?:[^"\\]|\\.)+"`)
	packageName = regexp.MustCompile(`^(tenon|oauth|(file|cmd|mcp|sql|openapi)tool): `)

	fileTerms = strings.NewReplacer(
		"Limits.Dollars", "limits.dollars",
		"add one to Config.Prices", "add price: {input: 3, output: 15}, in dollars per million tokens",
		"Config.Model", "model", "Config.System", "system", "Config.Tools", "tools",
		"Config.CompactAt", "compact_at", "CompactAt", "compact_at", "Conversation.Add", "the prompt",
		"Params.ContextManagement", "params.context_management", "Params.Tools", "params.tools", " in Params", " in params",
		"drop Programmatic", "remove programmatic: true",
		`log in, with "tenon login" or from Go`, "log in: run tenon login with this file",
		"the token URL", "token_url", "the auth URL", "auth_url", "the redirect URL", "redirect_url", "the client id", "client_id",
		"a client secret, a refresh token, or an auth URL", "a client_secret, a refresh_token, or an auth_url",
		"its client id and redirect URL", "its client_id and redirect_url under oauth",
		"set the base URL", "set base_url",
		"allow writes", "add write: true", "mark the query as one that writes", "add write: true to the query",
	)
)

// inFileTerms respells the library's errors for someone who writes no Go.
func inFileTerms(message string) string {
	return fileTerms.Replace(packageName.ReplaceAllString(message, ""))
}
