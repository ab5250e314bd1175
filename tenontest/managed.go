package tenontest

import (
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/tidwall/gjson"
)

const (
	managedBeta     = "managed-agents-2026-04-01"
	maxManagedTools = 256
)

// A workspace holds the resources of Managed Agents, as JSON.
type workspace struct {
	once   sync.Once
	routes *http.ServeMux

	mu           sync.Mutex // also guards every session
	agents       []string
	environments []string
	sessions     map[string]*session
}

// An endpoint runs under the workspace's lock, and returns the response's body.
type endpoint func(r *http.Request, body gjson.Result) (string, *apiError)

// serveManaged answers r if it is for Managed Agents.
func (s *Server) serveManaged(w http.ResponseWriter, r *http.Request) bool {
	if r.URL.Path == "/v1/messages" {
		return false
	}
	ws := &s.workspace
	ws.once.Do(s.routeManaged)
	_, pattern := ws.routes.Handler(r)
	switch {
	case pattern == "":
		return false
	case r.Header.Get("x-api-key") == "" && r.Header.Get("Authorization") == "":
		s.refuseManaged(w, r, &apiError{status: http.StatusUnauthorized, message: "x-api-key header is required"})
	case !slices.Contains(betas(r.Header), managedBeta):
		s.refuseManaged(w, r, invalid("anthropic-beta: this endpoint needs %s", managedBeta))
	default:
		ws.routes.ServeHTTP(w, r)
	}
	return true
}

func (s *Server) routeManaged() {
	ws := &s.workspace
	ws.routes, ws.sessions = http.NewServeMux(), map[string]*session{}
	ws.routes.HandleFunc("GET /v1/sessions/{id}/events/stream", s.streamEvents)
	for pattern, serve := range map[string]endpoint{
		"POST /v1/agents":                s.newAgent,
		"GET /v1/agents":                 func(r *http.Request, _ gjson.Result) (string, *apiError) { return page(r, ws.agents) },
		"POST /v1/environments":          ws.newEnvironment,
		"GET /v1/environments":           func(r *http.Request, _ gjson.Result) (string, *apiError) { return page(r, ws.environments) },
		"POST /v1/sessions":              s.newSession,
		"GET /v1/sessions/{id}":          ws.inSession((*session).describe),
		"POST /v1/sessions/{id}/archive": ws.inSession((*session).archive),
		"GET /v1/sessions/{id}/events":   ws.inSession((*session).history),
		"POST /v1/sessions/{id}/events":  ws.inSession((*session).receive),
	} {
		ws.routes.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			body, err := io.ReadAll(r.Body)
			if err != nil {
				return // The client has left.
			}
			if len(body) > 0 && !gjson.ValidBytes(body) {
				s.refuseManaged(w, r, invalid("The request body is not valid JSON"))
				return
			}
			ws.mu.Lock()
			out, fault := serve(r, gjson.ParseBytes(body))
			ws.mu.Unlock()
			if fault != nil {
				s.refuseManaged(w, r, fault)
				return
			}
			(&response{http.StatusOK, jsonType, out}).write(w)
		})
	}
}

func (s *Server) refuseManaged(w http.ResponseWriter, r *http.Request, fault *apiError) {
	s.mu.Lock()
	s.refusals = append(s.refusals, fmt.Errorf("tenontest: %s %s refused with %d: %s", r.Method, r.URL.Path, fault.status, fault.message))
	s.mu.Unlock()
	fault.write(w)
}

func missing(kind, id string) *apiError {
	return &apiError{status: http.StatusNotFound, message: fmt.Sprintf("%s not found: %s", kind, id)}
}

func (ws *workspace) inSession(serve func(*session, *http.Request, gjson.Result) (string, *apiError)) endpoint {
	return func(r *http.Request, body gjson.Result) (string, *apiError) {
		if sess := ws.sessions[r.PathValue("id")]; sess != nil {
			return serve(sess, r, body)
		}
		return "", missing("session", r.PathValue("id"))
	}
}

// page returns the part of a list that r asks for.
func page(r *http.Request, items []string) (string, *apiError) {
	from, _ := strconv.Atoi(r.URL.Query().Get("page"))
	limit, _ := strconv.Atoi(r.URL.Query().Get("limit"))
	if limit <= 0 {
		limit = 20
	}
	items, next := items[min(max(from, 0), len(items)):], "null"
	if len(items) > limit {
		items, next = items[:limit], quote(strconv.Itoa(from+limit))
	}
	return fmt.Sprintf(`{"data":%s,"next_page":%s}`, jsonArray(items), next), nil
}

func timestamp() string { return quote(time.Now().UTC().Format(time.RFC3339Nano)) }

// resource returns a new resource with the fields of defaults, or of body where it has them.
func resource(kind, prefix, defaults string, body gjson.Result) string {
	out := fmt.Sprintf(`{"type":%q,"id":%q,"created_at":%s,"updated_at":%[3]s,"archived_at":null}`, kind, newID(prefix), timestamp())
	for key, value := range gjson.Parse(defaults).ForEach {
		if v := body.Get(key.Str); given(v) {
			value = v
		}
		out = set(out, key.Str, value.Raw)
	}
	return out
}

func findResource(list []string, id string) (string, bool) {
	i := slices.IndexFunc(list, func(r string) bool { return gjson.Get(r, "id").Str == id })
	if i < 0 {
		return "", false
	}
	return list[i], true
}

func (ws *workspace) newEnvironment(_ *http.Request, body gjson.Result) (string, *apiError) {
	if body.Get("name").Str == "" {
		return "", invalid("name: Field required")
	}
	e := resource("environment", "env", `{"name":"","description":null,"metadata":{},"config":{"type":"cloud"}}`, body)
	ws.environments = append(ws.environments, e)
	return e, nil
}

func (s *Server) newAgent(_ *http.Request, body gjson.Result) (string, *apiError) {
	if body.Get("name").Str == "" {
		return "", invalid("name: Field required")
	}
	agent, fault := s.checkAgent(resource("agent", "agent", `{"name":"","description":null,"metadata":{},"model":null,"system":null,"tools":[],
		"mcp_servers":[],"skills":[],"multiagent":null,"execution_identity":{"type":"service_account"},"version":1}`, body))
	if fault == nil {
		s.workspace.agents = append(s.workspace.agents, agent)
	}
	return agent, fault
}

// checkAgent returns the agent with its model as an object.
func (s *Server) checkAgent(agent string) (string, *apiError) {
	if model := gjson.Get(agent, "model"); !model.IsObject() {
		agent = set(agent, "model", `{"id":`+quote(model.Str)+`}`)
	}
	model, tools := gjson.Get(agent, "model.id").Str, elements(gjson.Get(agent, "tools"))
	if _, known := s.lookupModel(model); !known {
		return "", invalid("model: %q is not supported", model)
	}
	if len(tools) > maxManagedTools {
		return "", invalid("tools: at most %d are allowed", maxManagedTools)
	}
	for i, v := range tools {
		switch t := newTool(v); {
		case t.typ != "custom":
			return "", invalid("tools.%d.type: tenontest runs only custom tools", i)
		case t.problem != "":
			return "", invalid("tools.%d%s", i, t.problem)
		case v.Get("description").Str == "":
			return "", invalid("tools.%d.description: Field required", i)
		case len(v.Map()) != 4:
			return "", invalid("tools.%d: Extra inputs are not permitted", i)
		case hasReference(v.Get("input_schema")):
			return "", invalid("tools.%d.input_schema: $ref is not supported", i)
		}
	}
	return agent, nil
}

func hasReference(v gjson.Result) bool {
	if v.Type != gjson.JSON {
		return false
	}
	for key, value := range v.ForEach {
		if key.Str == "$ref" && value.Type == gjson.String || hasReference(value) {
			return true
		}
	}
	return false
}

func (s *Server) newSession(_ *http.Request, body gjson.Result) (string, *apiError) {
	ws, ref, environment := &s.workspace, body.Get("agent"), body.Get("environment_id").Str
	id := ref.Str + ref.Get("id").Str // It is a string or an object.
	agent, found := findResource(ws.agents, id)
	if !found {
		return "", missing("agent", id)
	}
	if _, found := findResource(ws.environments, environment); !found {
		return "", missing("environment", environment)
	}
	for _, field := range []string{"model", "system", "tools"} {
		if v := ref.Get(field); v.Exists() && ref.Get("type").Str == "agent_with_overrides" {
			agent = set(agent, field, v.Raw)
		}
	}
	agent, fault := s.checkAgent(agent)
	if fault != nil {
		return "", fault
	}
	sess := &session{server: s, changed: make(chan struct{}), calls: map[string]string{}, origins: map[int]string{}}
	sess.json = set(resource("session", "sesn", `{"environment_id":"","title":null,"metadata":{},"budget":null,"status":"idle",
		"async_tools":{"type":"disabled"},"resources":[],"vault_ids":[],"outcome_evaluations":[],"stats":{},"usage":{}}`, body), "agent", agent)
	ws.sessions[gjson.Get(sess.json, "id").Str] = sess
	return sess.json, nil
}
