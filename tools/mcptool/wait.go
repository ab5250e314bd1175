package mcptool

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/question"
	"github.com/tenon/tenon/internal/retry"
	"github.com/tenon/tenon/internal/schema"
	"github.com/tenon/tenon/tools/internal/credentials"
)

// A server has three ways to ask. With the newer protocol, its result holds the questions
// and a state, and the call is sent again with both. With the older one, it sends a request
// of its own while the call stays open, or turns the call away until a page has been visited.

const (
	maxStalls     = 3       // results in a row that ask nothing, and only put the call off
	maxStateBytes = 2 << 10 // a longer state would crowd the answer out of the note
)

// ask suspends a call whose result asks for input.
func (c *call) ask(ctx context.Context, raw []byte) (tenon.Output, error) {
	result := gjson.ParseBytes(raw)
	n := &question.Note{State: result.Get("requestState").Str}
	requests := result.Get("inputRequests")
	switch {
	case len(requests.Map()) == 0 && c.stalls == maxStalls:
		return tenon.Output{}, c.gaveUp(errors.New("the server is busy"))
	case len(requests.Map()) == 0:
		c.stalls++
		retry.Sleep(ctx, time.Duration(c.stalls)*100*time.Millisecond)
		return c.send(ctx, nil, n.State)
	case !c.client.opts.Questions:
		return tenon.Output{}, errors.New("the server wants to ask the user something, which this client is not set up for: its setting for questions is off")
	}
	for key, request := range requests.ForEach {
		if method := request.Get("method").Str; method != "elicitation/create" {
			return tenon.Output{}, c.gaveUp(fmt.Errorf("the server wants %.40q, which this client does not offer", method))
		}
		if err := c.addQuestion(n, key.Str, request.Get("params")); err != nil {
			return tenon.Output{}, c.gaveUp(err)
		}
	}
	_, err := n.Encode()
	hasSecret := c.link.redactor()(n.State) != n.State
	if err != nil || len(n.State) > maxStateBytes || hasSecret {
		n.Held, n.State = c.client.keep(&held{key: c.scope.Key, state: n.State}), ""
	}
	return tenon.Output{}, c.suspend(n)
}

// gaveUp returns the error of a call that the server has asked to be sent again.
func (c *call) gaveUp(why error) error {
	if c.begun {
		return c.failed(why)
	}
	return why
}

// askFirst suspends a call that was turned away until the user has visited some pages.
func (c *call) askFirst(refusal error) error {
	answer, _ := errors.AsType[*jsonrpc.Error](refusal)
	n := &question.Note{TurnedAway: true}
	for i, params := range gjson.GetBytes(answer.Data, "elicitations").Array() {
		if err := c.addQuestion(n, strconv.Itoa(i), params); err != nil {
			return notMade(err)
		}
	}
	if len(n.Open) == 0 {
		return notMade(answer)
	}
	return c.suspend(n)
}

// hold suspends a call whose flight has stopped at a question.
func (c *call) hold(f *flight) error {
	c.begun = true
	n := new(question.Note)
	if err := c.addQuestion(n, "", gjson.ParseBytes(f.asked.Params)); err != nil {
		f.abandon(err.Error())
		return c.failed(err)
	}
	c.client.retain(f.link)
	n.Held = c.client.keep(&held{key: c.scope.Key, flight: f})
	return c.suspend(n)
}

// addQuestion adds the one that the params of an elicitation ask.
func (c *call) addQuestion(n *question.Note, key string, params gjson.Result) error {
	redact := c.link.redactor()
	q := question.Question{Key: key, Message: redact(params.Get("message").Str)}
	switch mode := params.Get("mode").Str; mode {
	case "", "form":
		q.Schema = json.RawMessage(redact(cmp.Or(params.Get("requestedSchema").Raw, `{"type":"object"}`)))
		if _, err := schema.Compile(q.Schema, true); err != nil {
			return fmt.Errorf("the server's question cannot be asked: %w", err)
		}
	case "url":
		q.URL = redact(params.Get("url").Str)
		if !credentials.IsWebURL(q.URL) {
			return errors.New("the server wants the user to open something that is not a web page")
		}
	default:
		return fmt.Errorf("the server's question has the mode %.40q, which this client does not know", mode)
	}
	n.Open = append(n.Open, q)
	return nil
}

func (c *call) suspend(n *question.Note) error {
	n.Run = c.scope.Woken
	text, err := n.Encode()
	if err != nil {
		c.client.discard(n.Held)
		return c.gaveUp(fmt.Errorf("the server's question cannot be stored: %w", err))
	}
	return tenon.Suspend(text)
}

var (
	errLost  = errors.New("the call stopped at a question to the user, and could not go on: this program has restarted since, or an hour has passed")
	errStale = errors.New("the user's answer was to an earlier question of this call, so it was not sent")
)

// resume goes on with a call that has been woken.
func (c *call) resume(ctx context.Context, n *question.Note) (tenon.Output, error) {
	c.begun = !n.TurnedAway
	var h *held
	if n.Held != "" {
		h = c.client.take(n.Held, c.scope.Key)
		if h == nil {
			return tenon.Output{}, c.failed(errLost)
		}
		if h.flight != nil {
			c.link = h.flight.link // with the use that was retained for it
			return c.answerFlight(ctx, h.flight, n)
		}
	}
	switch {
	case n.Run != c.scope.Woken-1:
		return tenon.Output{}, c.gaveUp(errStale)
	case len(n.Open) > 0 && h != nil:
		n.Held = c.client.keep(h)
		return tenon.Output{}, c.suspend(n)
	case len(n.Open) > 0:
		return tenon.Output{}, c.suspend(n)
	case n.TurnedAway:
		return c.sendAfterVisits(ctx, n)
	case h != nil:
		n.State = h.state
	}
	answers := mcp.InputResponseMap{}
	for key, a := range n.Answers {
		content := map[string]any{}
		for name, value := range a.Content {
			content[name] = value // as it was written, so that numbers stay exact
		}
		answers[key] = &mcp.ElicitResult{Action: a.Action, Content: content}
	}
	return c.send(ctx, answers, n.State)
}

func (c *call) sendAfterVisits(ctx context.Context, n *question.Note) (tenon.Output, error) {
	for _, a := range n.Answers {
		if a.Action != "accept" {
			return tenon.Output{}, notMade(errors.New("the user declined to visit the server's page"))
		}
	}
	return c.send(ctx, nil, "")
}

// answerFlight gives the server the answer that it has kept a call open for.
func (c *call) answerFlight(ctx context.Context, f *flight, n *question.Note) (tenon.Output, error) {
	a, answered := n.Answers[""]
	switch {
	case f.ended():
		return c.concludeUnanswered(ctx, f)
	case !answered:
		return tenon.Output{}, c.hold(f)
	}
	result, _ := json.Marshal(a) // it has just been decoded
	if err := f.attend(ctx, func() error { return f.session.respond(ctx, f.asked, result) }); err != nil {
		return tenon.Output{}, c.notSent(withoutPaths(err))
	}
	if f.asked != nil {
		return tenon.Output{}, c.hold(f)
	}
	return c.conclude(ctx, f)
}

// concludeUnanswered keeps the model from thinking that the result follows from the user's answer.
func (c *call) concludeUnanswered(ctx context.Context, f *flight) (tenon.Output, error) {
	const warning = "the server stopped waiting before the user had answered its question"
	out, err := c.conclude(ctx, f)
	if err != nil {
		return out, fmt.Errorf("%w (%s)", err, warning)
	}
	out.Content = append([]tenon.Block{tenon.Text("[Note: " + warning + ".]")}, out.Content...)
	return out, nil
}
