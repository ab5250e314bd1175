package journal_test

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tenon/tenon/internal/content"
	"github.com/tenon/tenon/internal/journal"
)

// commands are what a line of a transcript can say. Each gets the words after its name.
var commands = map[string]func(s *stage, words []string){
	// new: begins another conversation.
	"new": func(s *stage, _ []string) { s.reset() },

	// tool NAME FLAG...: the program has such a tool from now on. The flags are read,
	// idempotent, approval, declared, ends, background, agent, rejects (any input) and gone.
	"tool": func(s *stage, words []string) { s.tools[words[0]] = words[1:] },

	// limit NAME [VALUE]
	"limit": (*stage).limit,

	// wait DURATION: the clock moves on.
	"wait": func(s *stage, words []string) {
		d, _ := time.ParseDuration(words[0])
		s.now = s.now.Add(d)
		s.decide()
	},

	// user TEXT: a message. With "typed", the answer must be the word "42".
	"user":  func(s *stage, words []string) { s.message(words, nil) },
	"typed": func(s *stage, words []string) { s.message(words, []byte(`{"const":42}`)) },

	// reply STOP_REASON ITEM...: see blockOf for the items.
	"reply": (*stage).reply,

	// refused MESSAGE: the API answers 400.
	"refused": func(s *stage, words []string) {
		r, lost := s.journal.Recover(400, strings.Join(words, " "))
		if r == nil {
			s.say("the caller gets the error")
			return
		}
		s.say("dropping %s", lost)
		s.commit([]*journal.Record{r}, nil)
	},

	// start ID: the driver is about to run a call, for at most a minute.
	"start": func(s *stage, words []string) {
		s.commit([]*journal.Record{{Kind: journal.KindStart, Call: words[0], Deadline: s.now.Add(time.Minute)}}, nil)
	},

	// result ID [failed|unknown|crashed|timeout]: how its handler ended.
	"result": func(s *stage, words []string) { s.result(s.journal.Call(words[0]), words[1:]) },

	// answer ID [...]: the same, from the application.
	"answer": func(s *stage, words []string) {
		c, err := s.journal.Answerable(words[0])
		if err != nil {
			s.commit(nil, err)
			return
		}
		s.result(c, words[1:])
	},

	"abandon": func(s *stage, words []string) { s.commit([]*journal.Record{s.journal.Call(words[0]).Abandon()}, nil) },
	"approve": func(s *stage, words []string) { s.commit(s.journal.Approve(words[0], "", "")) },
	"deny":    func(s *stage, words []string) { s.commit(s.journal.Deny(words[0], "", strings.Join(words[1:], " "))) },
	"recheck": func(s *stage, _ []string) { s.commit(s.journal.Recheck(s.tools), nil) },
	"rewind":  func(s *stage, _ []string) { s.commit(s.journal.Rewind()) },
	"remove":  func(s *stage, words []string) { s.commit(s.journal.RemoveTools(words)) },

	// summary TEXT: the answer to a request for one.
	"summary": func(s *stage, words []string) {
		block := content.Raw(fmt.Appendf(nil, `{"type":"compaction","content":%q}`, strings.Join(words, " ")))
		s.commit([]*journal.Record{journal.Summary(new(journal.Record), []content.Block{block})}, s.journal.CanSummarize())
	},

	// post TEXT
	"post": func(s *stage, words []string) {
		r, err := s.journal.Post([]content.Block{content.Text(strings.Join(words, " "))}, nil, journal.Room{})
		s.commit([]*journal.Record{r}, err)
	},

	// follow: the driver records what the decision calls for, such as a detachment or a delivery.
	"follow": func(s *stage, _ []string) { s.commit(s.journal.RecordsFor(s.journal.Decide(s.limits, s.now)), nil) },

	// suspend ID [HELD_ID]: its handler suspends it. A sub-agent's waits for the approval of a call.
	"suspend": func(s *stage, words []string) {
		var nested []*journal.Call
		for _, id := range words[1:] {
			nested = append(nested, &journal.Call{Plan: journal.Plan{ID: id, Input: []byte("{}")}, Status: journal.Held})
		}
		records, _ := s.journal.Reconcile([]*journal.Record{journal.Suspension("", nested).Record(words[0])})
		s.commit(records, nil)
	},

	// wake ID [NESTED_ID]
	"wake": func(s *stage, words []string) { s.commit(s.journal.Wake(words[0], strings.Join(words[1:], ""))) },

	// hold: a hook asks a person about the next request.
	"hold": func(s *stage, _ []string) {
		s.commit([]*journal.Record{s.journal.Hold(journal.StepRequest, "", "")}, nil)
	},

	"cancel": func(s *stage, _ []string) { s.commit(s.journal.Cancel("", "", s.now), nil) },
	"fork":   func(s *stage, _ []string) { s.commit(s.journal.Fork("", strings.ToUpper), nil) },

	// pending: shows the calls that wait for a person or for the application.
	"pending": func(s *stage, _ []string) {
		for _, c := range s.journal.Pending() {
			s.say("%s is %v", c.ID, c.Status)
		}
	},

	// request: shows the messages of the next one.
	"request": (*stage).request,
}

// tools are the program's, as the flags of each.
type tools map[string][]string

func (ts tools) Reinspect(p journal.Plan) journal.Inspection {
	return ts.Inspect(p)
}

func (ts tools) Inspect(p journal.Plan) journal.Inspection {
	name, input := p.Name, p.Input
	has := func(flag string) bool { return slices.Contains(ts[name], flag) }
	in := journal.Inspection{Input: input, Gone: has("gone"), Approval: has("approval"), Declared: has("declared"), EndsRun: has("ends")}
	in.Background = has("background")
	if has("agent") {
		in.Child = "child"
	}
	switch {
	case has("rejects"):
		in.Invalid = errors.New("it is wrong")
	case has("read"):
		in.Effect = journal.ReadOnly
	case has("idempotent"):
		in.Effect = journal.Idempotent
	}
	return in
}

func (s *stage) limit(words []string) {
	value := words[len(words)-1]
	switch words[0] {
	case "turns":
		s.limits.Turns, _ = strconv.Atoi(value)
	case "repeats":
		s.limits.Repeats, _ = strconv.Atoi(value)
	case "dollars":
		s.limits.Dollars, _ = strconv.ParseFloat(value, 64)
	case "time":
		s.limits.Time, _ = time.ParseDuration(value)
	case "unpriced":
		s.limits.Unpriced = true
	default:
		s.t.Fatalf("there is no limit %q", words[0])
	}
}

// message opens the conversation first, if that is needed, with the tools so far.
func (s *stage) message(words []string, schema []byte) {
	if s.journal.Opening == nil {
		opening := &journal.Opening{Model: "model", Rules: map[string]journal.Rules{}}
		for name := range s.tools {
			in := s.tools.Inspect(journal.Plan{Name: name})
			rules := journal.Rules{Effect: in.Effect}
			if in.Approval {
				rules.Approval = journal.Always
			}
			opening.Rules[name] = rules
		}
		if err := s.apply(&journal.Record{Kind: journal.KindOpening, Opening: opening}); err != nil {
			s.t.Fatal(err)
		}
	}
	s.commit(s.journal.Message([]content.Block{content.Text(strings.Join(words, " "))}, schema, journal.Room{}))
}

// Every reply takes a second and costs a dollar.
func (s *stage) reply(words []string) {
	s.now = s.now.Add(time.Second)
	r := &journal.Record{Stop: words[0], Micros: 1e6, Usage: journal.Usage{Dollars: 1}}
	draft := s.journal.NewDraft(s.tools)
	for _, item := range words[1:] {
		if item == "+token" {
			r.StopDetails = []byte(`{"resumption":{"type":"available","token":"t"}}`)
			continue
		}
		early, handedOver := draft.Add(blockOf(item))
		if early != nil {
			s.say("%s may start early", early.ID)
		}
		if handedOver {
			s.say("the early reads are dropped")
		}
	}
	parse := func(text string) ([]byte, error) {
		if text != "42" {
			return nil, errors.New("it is not 42")
		}
		return []byte(text), nil
	}
	s.commit(draft.Conclude(r, journal.Ending{MaxTokens: 16_000, ParseAnswer: parse}), nil)
}

var callItem = regexp.MustCompile(`^(\w+)#(\w+)(?:@(\w+))?(\{.*)?$`)

// blockOf reads an item of a reply: "thinking", "fallback", a call or else a word of
// text. A call is TOOL#ID, then @ID if code made it, then any input. The tool "server"
// is one of the server's, and "done" stands for its result.
func blockOf(item string) journal.Arrival {
	raw := func(format string, args ...any) journal.Arrival {
		return journal.Arrival{Block: content.Raw(fmt.Appendf(nil, format, args...))}
	}
	call := callItem.FindStringSubmatch(item)
	switch {
	case item == "thinking", item == "fallback":
		return raw(`{"type":%q}`, item)
	case call == nil:
		return raw(`{"type":"text","text":%q}`, item)
	case call[1] == "server":
		return raw(`{"type":"server_tool_use","id":%q}`, call[2])
	case call[1] == "done":
		return raw(`{"type":"any_tool_result","tool_use_id":%q}`, call[2])
	}
	input := cmp.Or(call[4], "{}")
	a := raw(`{"type":"tool_use","id":%q,"name":%q,"caller":{"tool_id":%q},"input":%s}`, call[2], call[1], call[3], input)
	a.Input = []byte(input)
	return a
}

func (s *stage) result(c *journal.Call, how []string) {
	o := c.Returned([]content.Block{content.Text("ok")}, nil)
	switch strings.Join(how, " ") {
	case "failed":
		o = c.Failed(errors.New("no"), false)
	case "unknown":
		o = c.Failed(journal.ErrOutcomeUnknown, false)
	case "crashed":
		o = c.Crashed()
	case "timeout":
		o = c.TimedOut(time.Minute)
	}
	if c.FirstTry != "" {
		s.say("it ran with the key of %s", c.FirstTry)
	}
	s.commit([]*journal.Record{o.Record(c.ID)}, nil)
}

func (s *stage) request([]string) {
	h := &s.journal.History
	for _, m := range slices.Concat(slices.Collect(h.Messages(h.FirstSent())), h.Tail()) {
		var parts []string
		for _, b := range content.Decode(m.Content) {
			parts = append(parts, fmt.Sprintf("%.30s", cmp.Or(b.Text(), "["+b.Type()+"]")))
		}
		for _, c := range m.Results {
			if c.Interim != nil && !m.Late {
				parts = append(parts, "["+c.ID+" is running]")
			} else {
				parts = append(parts, "[result of "+c.ID+"]")
			}
		}
		s.say("%s: %s", m.Role, strings.Join(parts, " "))
	}
}
