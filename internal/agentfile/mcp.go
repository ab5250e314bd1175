package agentfile

import (
	"context"
	"errors"
	"strings"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/tools/mcptool"
)

type mcpSource struct {
	Server    words          `key:"mcp,required" env:"secret" doc:"An MCP server: its URL, or a program and its arguments."`
	Token     string         `key:"token" env:"secret" doc:"Sent to a URL as a bearer token."`
	Headers   table[string]  `key:"headers" env:"secret" doc:"Sent with every request to a URL."`
	OAuth     *oauthSettings `key:"oauth" doc:"How to get tokens for a URL. Most servers need none of this, only tenon login."`
	Questions bool           `key:"questions" doc:"Let the server ask the user something during a call, which then waits."`
	Prefix    string         `key:"prefix" doc:"Goes before each tool's name."`
	Trust     bool           `key:"trust" doc:"Believe the server when it says that a tool is read-only."`
	process
	policy

	client *mcptool.Client
}

func (s *mcpSource) open(ctx context.Context, l *loader) ([]*tenon.Tool, error) {
	opts := &mcptool.Options{Prefix: s.Prefix, Trust: s.Trust, Questions: s.Questions, Redact: l.secrets.mask}
	opts.Include, opts.Exclude = s.handOver()
	if l.top().Follow {
		opts.OnChange = l.noteChange
	}
	var err error
	switch remote := isURL(s.Server[0]); {
	case remote && (len(s.Server) > 1 || s.Dir != "" || s.Env != nil):
		return nil, errors.New("a URL takes token and headers; arguments, dir and env are for a program")
	case remote:
		opts.Token, opts.Headers = s.Token, stringMap(s.Headers)
		if opts.OAuth, err = s.oauthConfig(l); err != nil {
			return nil, err
		}
		s.client, err = mcptool.Connect(ctx, s.Server[0], opts)
	case s.Headers != nil || s.Token != "":
		return nil, errors.New("a program takes env; token and headers are for a URL, which starts with http:// or https://")
	case s.OAuth != nil:
		return nil, errors.New("a program takes env; oauth is for a URL, which starts with http:// or https://")
	default:
		opts.Dir, opts.Env, opts.Stderr = l.path(s.Dir), s.environ(), l.serverLog()
		s.client, err = mcptool.Start(ctx, s.Server, opts)
	}
	if err != nil {
		return nil, err
	}
	l.agent.closers = append(l.agent.closers, s.client.Close)
	for _, err := range s.client.Skipped() {
		l.warn(l.at(&s.Server), "left out: %v", err)
	}
	return s.client.Tools(), nil
}

func isURL(s string) bool {
	s = strings.ToLower(s)
	return strings.HasPrefix(s, "http://") || strings.HasPrefix(s, "https://")
}

func stringMap(t table[string]) map[string]string {
	m := map[string]string{}
	for _, e := range t {
		m[e.Key] = e.Value
	}
	return m
}
