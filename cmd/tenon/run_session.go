package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"os/user"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/agentfile"
	"github.com/tenon/tenon/internal/cli"
	"github.com/tenon/tenon/internal/cloud"
	"github.com/tenon/tenon/tools/mcptool"
)

// A driver advances a conversation, wherever its loop runs. The local one is a
// [*tenon.Conversation]. Stream ends as that one's does: with an EventEnd that has
// a Result, and [tenon.ErrPending] if calls wait.
type driver interface {
	ID() string
	Add(ctx context.Context, text string, attachments ...tenon.Block) error
	Approve(ctx context.Context, callID string, d tenon.Decision) error
	Deny(ctx context.Context, callID string, d tenon.Decision) error
	Progress(ctx context.Context, callID, note string) error
	WakeCall(ctx context.Context, callID string) error
	Stream(ctx context.Context) iter.Seq2[tenon.Event, error]
}

// A session puts a driver before a user: it shows events, asks for approvals and chats.
type session struct {
	display  display
	terminal *terminal // nil if there is no one to ask
	stdin    io.Reader
	stderr   io.Writer
	chatting bool
	onFleet  bool
	managed  bool
	quiet    bool

	attachments []tenon.Block // for the next message
	stdinUsed   bool
	inherited   []tenon.Call     // that waited before this process began
	followed    *agentfile.Agent // whose changed tools a chat takes up; may be nil

	// For the commands that are suggested:
	store     string   // as the user named it
	overrides []string // the flags that replace what the run remembers

	cloud cloud.Cloud // whose settings to name when a request fails
}

func newSession(cmd *cobra.Command, view viewFlags, store string) *session {
	return &session{
		display: view.display(cmd), terminal: terminalOf(cmd),
		stdin: cmd.InOrStdin(), stderr: cmd.ErrOrStderr(), store: store, quiet: view.quiet,
	}
}

// converse adds message, if there is one, and runs to the answer or, in a chat,
// until the user leaves. Its error is the command's.
func (s *session) converse(ctx context.Context, d driver, message string) error {
	if message != "" {
		d = s.withNewTools(ctx, d) // a chat's first message may have been long in coming
	}
	if err := s.send(ctx, d, message); err != nil {
		return s.conclude(ctx, d.ID(), nil, err)
	}
	s.display.start(d.ID())
	if s.chatting {
		return s.chat(ctx, d)
	}
	res, err := s.turn(ctx, d)
	return s.conclude(ctx, d.ID(), res, err)
}

func (s *session) send(ctx context.Context, d driver, message string) error {
	if message == "" {
		return nil
	}
	attachments := s.attachments
	s.attachments = nil // also if they are refused, or a chat could never go on
	if err := d.Add(ctx, message, attachments...); err != nil {
		return unsentError{err}
	}
	return nil
}

// turn runs until there is an answer, or nothing more that can be done here.
func (s *session) turn(ctx context.Context, d driver) (res *tenon.Result, err error) {
	for {
		for e, failure := range d.Stream(ctx) {
			if e.Kind == tenon.EventEnd {
				res, err = e.Result, failure
			} else {
				s.display.event(e)
			}
		}
		switch c, local := d.(*tenon.Conversation); {
		case err == nil && !s.chatting && !answered(res.Conversation.History()):
			res.State, err = stateOf(res), errNoMessage
		case errors.Is(err, tenon.ErrPending) && s.terminal != nil:
			s.display.pause()
			if err = s.decide(ctx, d, res); err == nil {
				continue
			}
		case local && errors.Is(err, tenon.ErrPending) && s.holdsQuestion(res.Pending):
			s.display.pause()
			if err = s.awaitAnswer(ctx, c); err == nil {
				continue
			}
		case local && errors.Is(err, tenon.ErrUnsaved):
			if err = s.save(ctx, c, err); err == nil {
				continue
			}
		}
		unwritten := s.display.end(res, err)
		s.warn(res)
		return res, errors.Join(err, unwritten)
	}
}

// warn says what is missing from a result. It does so even with --quiet.
func (s *session) warn(res *tenon.Result) {
	for _, warning := range res.Warnings {
		printWarning(s.stderr, warning)
	}
	if !res.Empty || !answered(res.Conversation.History()) {
		return
	}
	warning := "the model ended its turn without a word; another message usually brings the answer"
	if !s.chatting {
		warning += ": " + s.resumeLine(res.Conversation.ID()) + " MESSAGE"
	}
	printWarning(s.stderr, warning)
}

// stateOf calls a run that has no message stopped, as the store does, and not done.
func stateOf(res *tenon.Result) tenon.State {
	if res.Empty && !answered(res.Conversation.History()) {
		return tenon.StateStopped
	}
	return res.State
}

// answered is false for a run that is done only because it was asked nothing.
func answered(history []tenon.Record) bool {
	for _, r := range slices.Backward(history) {
		if r.Kind == tenon.KindReply || r.Kind == tenon.KindRewind {
			return r.Kind == tenon.KindReply
		}
	}
	return false
}

// save goes on offering a result to the store for as long as a worker does, since it
// would be lost with this process. If it gives up, it returns the store's last failure.
func (s *session) save(ctx context.Context, c *tenon.Conversation, failure error) error {
	if ctx.Err() != nil {
		return failure
	}
	s.display.pause()
	s.note(cli.Yellow, cause(failure)+"\nTrying for five minutes; after that, or Ctrl-C, the call's outcome counts as unknown.")
	ctx, cancel := context.WithTimeout(ctx, 5*time.Minute)
	defer cancel()
	known := len(c.History())
	if err := c.Save(ctx); err != nil {
		return err
	}
	for _, r := range c.History()[known:] {
		if r.Kind == tenon.KindResult && !r.Unsent {
			s.display.event(tenon.Event{Kind: tenon.EventResult, Call: &r.Calls[0]})
		}
	}
	return nil
}

// decide asks about each call that waits for a person, and takes it out of res.Pending. It
// returns [tenon.ErrPending] if there is none, or the user puts one off.
func (s *session) decide(ctx context.Context, d driver, res *tenon.Result) error {
	outcome := tenon.ErrPending
	for _, call := range slices.Clone(res.Pending) {
		var err error
		if q := mcptool.QuestionOf(call); q != nil {
			err = s.answerQuestion(ctx, d, call, q)
		} else if call.NeedsApproval {
			err = s.approve(ctx, d, call)
		} else {
			continue
		}
		switch {
		case errors.Is(err, io.EOF):
			return tenon.ErrPending
		case errors.Is(err, tenon.ErrConflict):
			s.note(cli.Yellow, "That call was decided elsewhere in the meantime, so your answer does not count.")
		case err != nil:
			return err
		}
		res.Pending = slices.DeleteFunc(res.Pending, func(c tenon.Call) bool { return c.ID == call.ID })
		outcome = nil
	}
	return outcome
}

// approve asks the user about a call, and records the decision.
func (s *session) approve(ctx context.Context, d driver, call tenon.Call) error {
	approved, reason, err := s.terminal.askApproval(ctx, call)
	switch {
	case err != nil:
		return err
	case approved:
		return d.Approve(ctx, call.ID, localDecision(reason))
	}
	return d.Deny(ctx, call.ID, localDecision(reason))
}

func localDecision(reason string) tenon.Decision {
	d := tenon.Decision{Reason: reason}
	if u, err := user.Current(); err == nil {
		d.By = u.Username
	}
	return d
}

func (s *session) note(style cli.Style, text string) {
	fmt.Fprintln(s.stderr, style.Paint(s.stderr, cli.Safe(text)))
}
