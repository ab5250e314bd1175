package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"
	"golang.org/x/term"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/cli"
	"github.com/tenon/tenon/internal/retry"
	"github.com/tenon/tenon/internal/yamlfile"
	"github.com/tenon/tenon/tools/mcptool"
)

// maxQuestion is more characters than any question has, so that none is shortened.
const maxQuestion = 4 << 10

// describeQuestion shows what an MCP server asks. Each of its texts stays on one line, so
// that it cannot pass for this program's.
func describeQuestion(q *mcptool.Question) string {
	text := "  Its server asks: " + cli.Line(q.Message, maxQuestion) + "\n"
	if q.URL != "" {
		text += "  It wants you to visit: " + cli.Line(q.URL, maxQuestion) + "\n"
	}
	for _, f := range fieldsOf(q) {
		text += "    " + f.describe() + "\n"
	}
	return text
}

// describeOpenQuestion adds the ways to answer. The address names the run and the call.
func describeOpenQuestion(q *mcptool.Question, address string) string {
	text, answer := describeQuestion(q), "JSON"
	if len(fieldsOf(q)) == 0 {
		answer = "yes"
	}
	if q.InMemory {
		text += "  Only the process that made this call can go on with it. Once that has ended, its outcome is unknown.\n"
	}
	return text + fmt.Sprintf("  tenon runs answer %s %s\n  tenon runs answer --decline %[1]s\n", address, answer)
}

// acceptText answers with what was typed on the command line.
func acceptText(ctx context.Context, q *mcptool.Question, c mcptool.Conversation, text string) error {
	if yes, isBool := yamlfile.Truth(strings.TrimSpace(text)); isBool && yes {
		return q.Accept(ctx, c, nil)
	} else if isBool {
		return q.Decline(ctx, c)
	}
	if !gjson.Valid(text) || !gjson.Parse(text).IsObject() {
		return errors.New(`the call waits on a question, so the answer must be yes, no, or a JSON object such as '{"field": "value"}'`)
	}
	return q.Accept(ctx, c, json.RawMessage(text))
}

// askQuestion returns nil if the user declines, and [io.EOF] if they put it off.
func (t *terminal) askQuestion(ctx context.Context, call tenon.Call, q *mcptool.Question) (values map[string]json.RawMessage, err error) {
	prompt := "Answer it?"
	if q.URL != "" {
		prompt = "Have you finished there?"
	} else if len(fieldsOf(q)) == 0 {
		prompt = "Do you agree?"
	}
	err = t.edit(ctx, prompt+" [y]es, [n]o, [l]ater: ", func(editor *term.Terminal) error {
		t.dropTypeAhead()
		fmt.Fprintf(editor, "\n%s\n%s", cli.Yellow.Paint(t.out, cli.Safe(call.Name)+" needs an answer"), describeQuestion(q))
		if yes, err := readConsent(editor); !yes {
			return err
		}
		values = map[string]json.RawMessage{}
		for _, f := range fieldsOf(q) {
			value, err := f.ask(editor)
			if err != nil {
				return err
			}
			if value != nil {
				values[f.name] = value
			}
		}
		return nil
	})
	return values, err
}

func readConsent(editor *term.Terminal) (yes bool, err error) {
	for {
		line, err := editor.ReadLine()
		if err != nil {
			return false, err
		}
		switch strings.ToLower(strings.TrimSpace(line)) {
		case "y", "yes":
			return true, nil
		case "n", "no":
			return false, nil
		case "l", "later":
			return false, io.EOF
		}
		fmt.Fprintln(editor, "Type y, n or l.")
	}
}

// answerQuestion asks the user until there is an answer that can be recorded.
func (s *session) answerQuestion(ctx context.Context, d driver, call tenon.Call, q *mcptool.Question) error {
	for {
		values, err := s.terminal.askQuestion(ctx, call, q)
		if err != nil {
			return err
		}
		if values == nil {
			return q.Decline(ctx, d)
		}
		err = q.Accept(ctx, d, values)
		if !errors.Is(err, tenon.ErrInvalid) {
			return err
		}
		s.note(cli.Yellow, cause(err))
	}
}

// patience is how long a run with no terminal stays for an answer that only it can pass on.
const patience = 10 * time.Minute

// holdsQuestion reports whether a call would be lost if this process ended. What was
// pending before it began belongs to another.
func (s *session) holdsQuestion(pending []tenon.Call) bool {
	return slices.ContainsFunc(pending, func(call tenon.Call) bool {
		q := mcptool.QuestionOf(call)
		isInherited := slices.ContainsFunc(s.inherited, func(old tenon.Call) bool { return old.Progress == call.Progress })
		return q != nil && q.InMemory && !isInherited
	})
}

// awaitAnswer waits until another process has given c something to do. It returns
// [tenon.ErrPending] if none does.
func (s *session) awaitAnswer(ctx context.Context, c *tenon.Conversation) error {
	fmt.Fprint(s.stderr, describePendingCalls(s.store, c.ID(), c.Result().Pending))
	s.note(cli.Yellow, "The server keeps the call open, so this stays for ten minutes. Answer from another shell.")
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); {
		if !retry.Sleep(ctx, 250*time.Millisecond) {
			return ctx.Err()
		}
		if _, err := c.Refresh(ctx); err != nil {
			return err
		}
		if !errors.Is(c.Err(), tenon.ErrPending) {
			return nil
		}
	}
	return tenon.ErrPending
}
