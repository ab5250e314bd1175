package main

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tenon/tenon/tenontest"
)

const seatForm = `{"type":"object","required":["seat"],"properties":{
	"bags":{"type":"integer","default":1,"maximum":3},
	"extras":{"type":"array","items":{"type":"string","enum":["meal","wifi"]}},
	"insured":{"type":"boolean"},
	"seat":{"type":"string","description":"Such as 12A."}}}`

// airline has a tool "book", which repeats its Key header as progress and in a question, and
// then returns the answer. With sessions, the server keeps the call open meanwhile.
func airline(sessions bool) http.Handler {
	server := mcp.NewServer(&mcp.Implementation{Name: "airline"}, nil)
	server.AddTool(&mcp.Tool{Name: "book", InputSchema: map[string]any{"type": "object"}}, func(ctx context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		key := req.Extra.Header.Get("Key")
		if req.Params.RequestState == "" {
			_ = req.Session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{ProgressToken: req.Params.GetProgressToken(), Message: key})
			form := &mcp.ElicitParams{Mode: "form", Message: "Which\nseat?\x1b[2K " + key, RequestedSchema: json.RawMessage(seatForm)}
			return &mcp.CallToolResult{RequestState: "reserved", InputRequests: mcp.InputRequestMap{"q": form}}, nil
		}
		answer, err := json.Marshal(req.Params.InputResponses["q"])
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: string(answer)}}}, err
	})
	return mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &mcp.StreamableHTTPOptions{Stateless: !sessions})
}

func serveOnLoopback(t *testing.T, h http.Handler) string {
	server := httptest.NewServer(h)
	t.Cleanup(server.Close)
	return server.URL
}

var bookSeat = tenontest.Reply(tenontest.Call("book", nil))

func newBookingDesk(t *testing.T, sessions bool, script ...tenontest.Turn) *agentDesk {
	t.Parallel()
	agent := "tools:\n  - mcp: %s\n    questions: true\n    approval: never\n    headers:\n      Key: ${AIRLINE_KEY}\n"
	d := newAgentDesk(t, fmt.Sprintf(agent, serveOnLoopback(t, airline(sessions))), script...)
	d.env = append(d.env, "AIRLINE_KEY=dummy-airline-key")
	return d
}

// suggested returns the arguments of the first "tenon runs answer" in text, without its answer.
func suggested(text string) []string {
	_, rest, _ := strings.Cut(text, "tenon runs answer ")
	line, _, _ := strings.Cut(rest, " JSON\n")
	return append([]string{"runs", "answer"}, strings.Fields(strings.ReplaceAll(line, "'", ""))...)
}

func TestAQuestionIsAnsweredLater(t *testing.T) {
	d := newBookingDesk(t, false, bookSeat, bookSeat, tenontest.Say("Booked."))
	_, waiting := d.tenon(exitWaiting, "run", "--id", "r", "Book two.")
	d.expect(waiting, `Its server asks: Which seat?\u001b[2K ${AIRLINE_KEY}`, "seat (string): Such as 12A.", "extras (any of meal, wifi; optional)")
	for answer, want := range map[string]string{"12A": "JSON object", `{"seat":"12A","bags":9}`: "bags", "yes": "seat"} {
		_, refusal := d.tenon(1, append(suggested(waiting), answer)...)
		first, _, _ := strings.Cut(refusal, "Waits for an answer")
		d.expect(first, want)
	}
	d.tenon(0, append(suggested(waiting), `{"seat":"12A"}`)...)
	_, waiting = d.tenon(exitWaiting, "runs", "resume", "r")
	d.expect(d.lastRequest().Results()[0].Text, `"accept"`, `{"bags":1,"seat":"12A"}`)

	d.follow(0, waiting, "runs answer --decline")
	d.tenon(0, "runs", "resume", "r")
	d.expect(d.lastRequest().Results()[0].Text, `"decline"`)
	if stored, _ := d.tenon(0, "runs", "show", "r", "--json"); strings.Contains(stored, "dummy-airline-key") {
		t.Errorf("the key is stored:\n%s", stored)
	}
}

func TestASubAgentsQuestionIsAnsweredAtTheTop(t *testing.T) {
	d := newBookingDesk(t, false, tenontest.Reply(tenontest.Call("clerk", `{"task":"Book."}`)), bookSeat, tenontest.Say("Booked.").Times(2))
	d.write("top.yaml", "tools: [{agent: agent.yaml, name: clerk, description: Books seats.}]")
	_, waiting := d.tenon(exitWaiting, "run", "-f", "top.yaml", "--id", "r", "Book.")
	d.tenon(0, append(suggested(waiting), `{"seat":"12A"}`)...)
	d.tenon(0, "runs", "resume", "r")
	d.expect(d.model.Requests()[2].Results()[0].Text, "12A")
}

func TestAQuestionAtATerminal(t *testing.T) {
	d := newBookingDesk(t, true, bookSeat, tenontest.Say("Booked."))
	s := d.atTerminal("run", "Book.")
	d.expect(s.answer(approvalPrompt, "y\r"), "book needs an answer", "bags (integer; default 1)")
	s.answer("\nbags: ", "9\r")
	s.await("3")
	s.answer("\nbags: ", "\r")
	s.answer("\nextras: ", "meal, wifi\r")
	s.answer("\ninsured: ", "no\r")
	s.answer("\nseat: ", "\r")
	s.answer("needs this one", "12\r")
	s.exit(0)
	d.expect(d.lastRequest().Results()[0].Text, `{"bags":1,"extras":["meal","wifi"],"insured":false,"seat":"12"}`)
}

func TestARunStaysForACallThatItsServerKeepsOpen(t *testing.T) {
	d := newBookingDesk(t, true, bookSeat, bookSeat, tenontest.Say("Sorry."))
	cmd := d.command("run", "--id", "r", "Book two.")
	stderr, _ := cmd.StderrPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	lines := bufio.NewScanner(stderr)
	staying := func() (text string) {
		for !strings.Contains(text, "another shell") && lines.Scan() {
			text += lines.Text() + "\n"
		}
		return text
	}
	d.tenon(0, append(suggested(staying()), `{"seat":"12A"}`)...)
	second := staying()
	d.expect(d.lastRequest().Results()[0].Text, "12A")

	// Once that process has gone, the next does not wait in its place, or send the call again.
	_ = cmd.Process.Kill()
	_ = cmd.Wait()
	d.tenon(exitWaiting, "runs", "resume", "r")
	d.tenon(0, append(suggested(second), `{"seat":"12B"}`)...)
	d.tenon(0, "runs", "resume", "r")
	d.expect(d.lastRequest().Results()[0].Text, "restarted")
}
