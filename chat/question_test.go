package chat_test

import (
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tenon/tenon"
	tt "github.com/tenon/tenon/tenontest"
	"github.com/tenon/tenon/tools/mcptool"
)

const seatForm = `{"type":"object","required":["seat"],"properties":{
	"bags":{"type":"integer","default":1,"maximum":3},
	"extras":{"type":"array","items":{"type":"string","enum":["meal","wifi"]}},
	"insured":{"type":"boolean"},
	"seat":{"type":"string","description":"Such as <b>12A</b>."},
	"ticket":{"type":"integer"}}}`

// addAirline gives the agent and its sub-agent "clerk" an MCP server's tool "book". That asks
// for a seat, then for a visit to a page, and returns both answers. Its state is the secret.
func (w *world) addAirline() {
	server := mcp.NewServer(&mcp.Implementation{Name: "airline"}, nil)
	server.AddTool(&mcp.Tool{Name: "book", InputSchema: object{"type": "object"}}, func(_ context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		answer, _ := json.Marshal(req.Params.InputResponses["q"])
		ask := func(state string, q *mcp.ElicitParams) (*mcp.CallToolResult, error) {
			return &mcp.CallToolResult{RequestState: state, InputRequests: mcp.InputRequestMap{"q": q}}, nil
		}
		switch state := req.Params.RequestState; state {
		case "":
			return ask(secret, &mcp.ElicitParams{Mode: "form", Message: "Which <i>seat</i>?", RequestedSchema: json.RawMessage(seatForm)})
		case secret:
			return ask(string(answer), &mcp.ElicitParams{Mode: "url", Message: "Pay.", URL: "https://pay.example/1", ElicitationID: "1"})
		default:
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: state + string(answer)}}}, nil
		}
	})
	web := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &mcp.StreamableHTTPOptions{Stateless: true}))
	w.t.Cleanup(web.Close)
	client, err := mcptool.Connect(w.t.Context(), web.URL, &mcptool.Options{Questions: true})
	must(w.t, err)
	w.t.Cleanup(func() { client.Close() })
	clerk, err := tenon.New(tenon.Config{Client: w.cfg.Client, Tools: client.Tools()})
	must(w.t, err)
	w.cfg.Tools = append(w.cfg.Tools, client.Tools()[0], clerk.AsTool("clerk", "Books seats."))
}

var (
	callBook    = tt.Reply(tt.Call("book", nil))
	waitingOnIt = regexp.MustCompile(`"question":\{"id":"(\w+)".*?"toolCallId":"([^"]+)"`)
)

func TestAServersQuestionIsAnsweredByWhoeverChats(t *testing.T) {
	t.Parallel()
	for name, script := range map[string][]tt.Turn{
		"the agent's":   {callBook, sayDone},
		"a sub-agent's": {tt.Reply(tt.Call("clerk", `{"task":"Book."}`)), callBook, sayDone, sayDone},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, script...)
			w.addAirline()
			s := w.serve()
			const answers = "/api/runs/c/answers"
			answerTo := func(stream string, accepted bool, values object) object {
				found := waitingOnIt.FindStringSubmatch(stream)
				if found == nil {
					t.Fatalf("nothing is asked in:\n%s", stream)
				}
				return object{"question": found[1], "call": found[2], "accepted": accepted, "values": values}
			}

			stream := s.say("customer", "c", "m", "Book.")
			seat := answerTo(stream, true, object{"seat": "12A"})
			s.expect(200, "supervisor", "GET", "/api/runs/c", nil)
			for _, other := range []string{"owner", "supervisor", "namesake"} {
				s.expect(404, other, "POST", answers, seat)
			}
			s.expect(400, "customer", "POST", answers, object{"call": seat["call"]})
			expectIn(t, s.expect(400, "customer", "POST", answers, answerTo(stream, true, object{"seat": "1A", "bags": 9})), "bags")
			s.expect(204, "customer", "POST", answers, seat)

			stream = s.expect(200, "customer", "GET", "/api/chat/c/stream", nil)
			s.expect(409, "customer", "POST", answers, seat) // it must not pass for an answer to the next question
			s.expect(204, "customer", "POST", answers, answerTo(stream, false, nil))
			w.awaitState("c", tenon.StateDone)
			result := w.model.Requests()[len(script)/2].Results()[0].Text
			expectIn(t, result, `{"bags":1,"seat":"12A"}`, "decline")
		})
	}
}

func pageAnswersQuestions(t *testing.T, v visitor) {
	w := newWorld(t, callBook, sayDone)
	w.addAirline()
	p := v.start(w, "customer", "Book.")
	p.expectAlsoAfterReload("Book.", "book | Needs your answer")
	p.Sees(".question", "Which <i>seat</i>?")
	p.Sees(".question", "Such as <b>12A</b>.")
	p.Fill("[name=seat]", "12")
	p.Fill("[name=bags]", "many\r")
	p.Sees(".question .problem", "bags")
	p.Fill("[name=bags]", "2")
	p.Fill("[name=ticket]", "12345678901234567891")
	p.Until(`document.querySelector("[name=insured]").value = "false"`)
	p.Click("[name=extras] option:last-child")
	p.Shoot("question")
	p.Click(".question .accept")
	p.Sees(`.question a[href="https://pay.example/1"]`, "https://pay.example/1")
	p.Click(".question .accept")
	p.expect("Book.", "book | Done", "Done.")

	var notes strings.Builder
	for _, r := range w.load("c").History() {
		notes.WriteString(r.Note)
	}
	expectIn(t, notes.String(), `{"bags":2,"extras":["wifi"],"insured":false,"seat":"12","ticket":12345678901234567891}`)
}
