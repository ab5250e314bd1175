package mcptool

import (
	"cmp"
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"github.com/tenon/tenon"
)

// ServerOptions describe a [Server]. A nil pointer gives the defaults.
type ServerOptions struct {
	Name         string // the default is "tenon"
	Version      string // the default is the program's
	Instructions string // advice on using the tools, which a client may show its model

	// Approve decides a call that needs approval: nil lets it run, and an error's
	// text is the reason that it did not.
	Approve func(context.Context, tenon.Call) error

	// AskClient, if there is no Approve, has the client ask its user about such a
	// call. Set it only if you trust clients to ask. With neither, the call is refused.
	AskClient bool

	// Token, if set, must come with each HTTP request as "Authorization: Bearer Token".
	Token string

	Logger *slog.Logger // gets the stack of a tool's panic
}

// A Server offers tools to MCP clients. Each call goes through [tenon.Tool.Call], so
// it is checked, bounded, and never run without an approval that it needs.
//
// It keeps no call beyond its request. So if a handler returns [tenon.Suspend], or a
// sub-agent has to wait, the client gets an error that says that the work has begun.
type Server struct {
	opts    ServerOptions
	mcp     *mcp.Server
	handler http.Handler
}

// NewServer returns a server for tools, or an error that names each one at fault.
func NewServer(tools []*tenon.Tool, opts *ServerOptions) (*Server, error) {
	s := &Server{opts: *cmp.Or(opts, &ServerOptions{})}
	s.mcp = mcp.NewServer(
		&mcp.Implementation{Name: cmp.Or(s.opts.Name, "tenon"), Version: cmp.Or(s.opts.Version, buildVersion())},
		&mcp.ServerOptions{Instructions: s.opts.Instructions, Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}}},
	)
	var faults []error
	seen := map[string]bool{}
	for i, tool := range tools {
		if tool == nil {
			faults = append(faults, fmt.Errorf("mcptool: tool %d is nil", i+1))
		} else if err := s.add(tool, seen); err != nil {
			faults = append(faults, fmt.Errorf("mcptool: tool %q: %w", tool.Info().Name, err))
		}
	}
	if len(faults) > 0 {
		return nil, errors.Join(faults...)
	}

	// The SDK serves the newer protocol only without sessions, and the older one
	// needs a session to cancel a call or to ask the user.
	get := func(*http.Request) *mcp.Server { return s.mcp }
	older := mcp.NewStreamableHTTPHandler(get, &mcp.StreamableHTTPOptions{SessionTimeout: time.Hour, MaxRequestBodyBytes: maxMessageBytes})
	newer := mcp.NewStreamableHTTPHandler(get, &mcp.StreamableHTTPOptions{Stateless: true, PropagateRequestCancellation: true, MaxRequestBodyBytes: maxMessageBytes})
	s.handler = http.NewCrossOriginProtection().Handler(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get(versionHeader) >= firstStateless {
			newer.ServeHTTP(w, r)
		} else {
			older.ServeHTTP(w, r)
		}
	}))
	return s, nil
}

func (s *Server) add(tool *tenon.Tool, seen map[string]bool) (err error) {
	info := tool.Info()
	switch {
	case info.Err != nil:
		return info.Err
	case info.Declared:
		return errors.New("it has no handler")
	case seen[info.Name]:
		return errors.New("another tool has the same name")
	}
	seen[info.Name] = true
	defer func() {
		if p := recover(); p != nil { // the SDK's way to refuse a schema
			err = fmt.Errorf("%v", p)
		}
	}()
	s.mcp.AddTool(&mcp.Tool{
		Name:        info.Name,
		Description: info.Description,
		InputSchema: json.RawMessage(gjson.GetBytes(info.Sent, "input_schema").Raw),
		Annotations: &mcp.ToolAnnotations{ReadOnlyHint: info.ReadOnly, IdempotentHint: info.Idempotent},
	}, func(ctx context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		return s.call(context.WithValue(ctx, requestKey{}, req), tool, req)
	})
	return nil
}

// ServeHTTP serves streamable HTTP. It refuses a request that a browser makes for
// another site, and one that comes over loopback under another host's name.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if s.opts.Token != "" && (!strings.EqualFold(scheme, "Bearer") || subtle.ConstantTimeCompare([]byte(token), []byte(strings.TrimSpace(s.opts.Token))) != 1 || token == "") {
		w.Header().Set("WWW-Authenticate", "Bearer")
		http.Error(w, "this server needs its token, as Authorization: Bearer TOKEN", http.StatusUnauthorized)
		return
	}
	s.handler.ServeHTTP(w, r)
}

func (s *Server) call(ctx context.Context, tool *tenon.Tool, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	request := tenon.CallRequest{Input: req.Params.Arguments, Logger: s.opts.Logger}
	if string(request.Input) == "null" {
		request.Input = nil
	}
	call, err := tool.Call(ctx, request)
	if errors.Is(err, tenon.ErrPending) && call.NeedsApproval {
		question, refusal := s.approve(ctx, call, req)
		if question != nil {
			return question, nil
		}
		if refusal != nil {
			return errorResult("this call needs approval, and was not run: " + refusal.Error()), nil
		}
		request.Approval = &tenon.Decision{By: "mcp"}
		call, err = tool.Call(ctx, request)
	}
	if errors.Is(err, tenon.ErrPending) {
		return errorResult(describeUnfinished(call)), nil
	}
	if err != nil {
		return nil, err
	}
	return fromResult(call.Name, call.Result), nil
}

func errorResult(text string) *mcp.CallToolResult {
	return &mcp.CallToolResult{IsError: true, Content: []mcp.Content{&mcp.TextContent{Text: "Error: " + text}}}
}

// describeUnfinished words the end of a call that has begun, and waits for what a server cannot give it.
func describeUnfinished(call tenon.Call) string {
	if call.Child != "" {
		return "the agent stopped to wait for an approval or a result, which this server cannot give it. It may have done part of the task."
	}
	text := "this call has begun, and this server cannot wait for its result. Its work may go on, so do not repeat it."
	if call.Progress != "" {
		text += " Its last note: " + call.Progress
	}
	return text
}

// approve returns a question for the client's user, or a refusal, or neither if the call may run.
func (s *Server) approve(ctx context.Context, call tenon.Call, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	if s.opts.Approve != nil {
		return nil, s.opts.Approve(ctx, call)
	}
	if !s.opts.AskClient {
		return nil, errors.New("this server has no one to ask")
	}
	if can := req.ClientCapabilities(); can == nil || can.Elicitation == nil || can.Elicitation.Form == nil && can.Elicitation.URL != nil {
		return nil, errors.New("this client cannot ask its user")
	}
	question := fmt.Sprintf("Run %s with this input?\n%s", call.Name, call.Input)
	state := fmt.Sprintf("%x", sha256.Sum256([]byte(question))) // an answer covers only what was shown
	answer, ok := req.Params.InputResponses["approval"].(*mcp.ElicitResult)
	if !ok || req.Params.RequestState != state {
		ask := &mcp.ElicitParams{Mode: "form", Message: question, RequestedSchema: json.RawMessage(`{"type":"object","properties":{}}`)}
		return &mcp.CallToolResult{InputRequests: mcp.InputRequestMap{"approval": ask}, RequestState: state}, nil
	}
	if answer.Action != "accept" {
		return nil, errors.New("the user declined")
	}
	return nil, nil
}

type requestKey struct{}

// Progress tells the client how far the handler that was given ctx has got. The
// protocol needs done to grow from one report to the next, and a total of zero means
// unknown. It does nothing outside a [Server], or if the client did not ask.
func Progress(ctx context.Context, done, total float64, message string) {
	if req, ok := ctx.Value(requestKey{}).(*mcp.CallToolRequest); ok && req.Params.GetProgressToken() != nil {
		_ = req.Session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{ // a lost report must not fail the call
			ProgressToken: req.Params.GetProgressToken(), Progress: done, Total: total, Message: message,
		})
	}
}
