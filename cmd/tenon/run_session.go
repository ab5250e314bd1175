package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"net/http"
	"os/user"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/cli"
)

// A driver advances a conversation, wherever its loop runs. The local one is a
// [*tenon.Conversation]. Stream ends as that one's does: with an EventEnd that has
// a Result, and [tenon.ErrPending] if calls wait.
type driver interface {
	ID() string
	Add(ctx context.Context, text string, attachments ...tenon.Block) error
	Approve(ctx context.Context, callID string, d tenon.Decision) error
	Deny(ctx context.Context, callID string, d tenon.Decision) error
	Stream(ctx context.Context) iter.Seq2[tenon.Event, error]
}

const (
	exitWaiting     = 3
	exitInterrupted = 130
)

// A session puts a driver before a user: it shows events, asks for approvals and chats.
type session struct {
	display  display
	terminal *terminal // nil if there is no one to ask
	stdin    io.Reader
	stderr   io.Writer
	chatting bool
	onFleet  bool

	store string // as the user named it, for the commands that are suggested
}

func newSession(cmd *cobra.Command, view viewFlags, store string) *session {
	return &session{
		display: view.display(cmd), terminal: terminalOf(cmd),
		stdin: cmd.InOrStdin(), stderr: cmd.ErrOrStderr(), store: store,
	}
}

// converse adds message, if there is one, and runs to the answer or, in a chat,
// until the user leaves. Its error is the command's.
func (s *session) converse(ctx context.Context, d driver, message string) error {
	s.display.start(d.ID())
	if s.chatting {
		return s.chat(ctx, d, message)
	}
	res, err := s.turn(ctx, d, message)
	return s.conclude(ctx, d.ID(), res, err)
}

// turn runs until there is an answer, or nothing more that can be done here.
func (s *session) turn(ctx context.Context, d driver, message string) (res *tenon.Result, err error) {
	if message != "" {
		if err := d.Add(ctx, message); err != nil {
			return nil, err
		}
	}
	for {
		for e, failure := range d.Stream(ctx) {
			if e.Kind == tenon.EventEnd {
				res, err = e.Result, failure
			} else {
				s.display.event(e)
			}
		}
		if errors.Is(err, tenon.ErrPending) && s.terminal != nil {
			s.display.pause()
			if err = s.decide(ctx, d, res); err == nil {
				continue
			}
		}
		return res, errors.Join(err, s.display.end(res, err))
	}
}

// decide asks about each call that needs approval, and takes it out of res.Pending. It
// returns [tenon.ErrPending] if there is none, or the user puts one off.
func (s *session) decide(ctx context.Context, d driver, res *tenon.Result) error {
	if !slices.ContainsFunc(res.Pending, func(c tenon.Call) bool { return c.NeedsApproval }) {
		return tenon.ErrPending
	}
	for _, call := range slices.Clone(res.Pending) {
		if !call.NeedsApproval {
			continue
		}
		approved, reason, err := s.terminal.askApproval(ctx, call)
		if errors.Is(err, io.EOF) {
			return tenon.ErrPending
		} else if err != nil {
			return err
		}
		record := d.Deny
		if approved {
			record = d.Approve
		}
		if err := record(ctx, call.ID, localDecision(reason)); errors.Is(err, tenon.ErrConflict) {
			s.note(cli.Yellow, "That call was decided elsewhere in the meantime, so your answer does not count.")
		} else if err != nil {
			return err
		}
		res.Pending = slices.DeleteFunc(res.Pending, func(c tenon.Call) bool { return c.ID == call.ID })
	}
	return nil
}

func localDecision(reason string) tenon.Decision {
	d := tenon.Decision{Reason: reason}
	if u, err := user.Current(); err == nil {
		d.By = u.Username
	}
	return d
}

// conclude turns the end of a run into the command's error, with the way on.
func (s *session) conclude(ctx context.Context, id string, res *tenon.Result, err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, errMayGoOn):
		return &cli.Exit{Status: exitInterrupted, Err: err}
	case ctx.Err() != nil:
		s.note(cli.Yellow, "Interrupted. To go on: "+s.resumeLine(id))
		return &cli.Exit{Status: exitInterrupted}
	case errors.Is(err, tenon.ErrPending):
		fmt.Fprintf(s.stderr, "%s\nThen: %s\n", describePendingCalls(s.store, id, res.Pending), s.resumeLine(id))
		return &cli.Exit{Status: exitWaiting}
	}
	return errors.New(s.explain(id, err))
}

// explain gives the command line's remedy in place of the library's.
func (s *session) explain(id string, err error) string {
	cause := strings.TrimPrefix(strings.TrimPrefix(err.Error(), "tenon: "), "fleet: ")
	if e, ok := errors.AsType[*tenon.LimitError](err); ok {
		cause, _, _ = strings.Cut(strings.Replace(cause, "Limits."+e.Limit, "limits."+strings.ToLower(e.Limit), 1), ";")
		if s.onFleet {
			return cause + "\nRaise it in the workers' agent file, restart them, and go on: " + s.resumeLine(id)
		}
		return cause + "\nRaise it in the agent file, and go on: " + s.resumeLine(id)
	}
	if e, ok := errors.AsType[*tenon.BusyError](err); ok {
		return fmt.Sprintf("a call to %s has started and may still be running in another process\nAfter %s its outcome counts as unknown, and the run can go on: %s",
			e.Call.Name, e.Until.Local().Format(time.DateTime), s.resumeLine(id))
	}
	if _, ok := errors.AsType[*tenon.ReplyError](err); ok {
		return cause + "\nTo go on with a new message: " + s.resumeLine(id) + " MESSAGE"
	}
	if sessionLost(err) {
		return cause
	}
	if e, ok := errors.AsType[*tenon.APIError](err); ok && e.Status == http.StatusNotFound {
		return cause + "\nA run keeps its model: if the name is wrong, start another. If ANTHROPIC_BASE_URL is, mend it and go on: " + s.resumeLine(id)
	}
	if errors.Is(err, tenon.ErrHistory) {
		cause, _, _ = strings.Cut(cause, "; Conversation.Rewind")
		return cause + "\nTo go on without the last exchange: " + s.resumeLine(id, "--rewind")
	}
	return strings.Replace(cause, ", or give Config.Client one", "", 1) + "\nTo try again: " + s.resumeLine(id)
}

func (s *session) resumeLine(id string, flags ...string) string {
	if strings.Contains(s.store, "://") {
		flags = append(flags, "--store URL") // which may hold a password
	} else if s.store != "" {
		flags = append(flags, "--store", shellWord(s.store))
	}
	if strings.HasPrefix(id, "-") {
		flags = append(flags, "--")
	}
	return strings.Join(slices.Concat([]string{"tenon runs resume"}, flags, []string{shellWord(id)}), " ")
}

func (s *session) note(style cli.Style, text string) {
	fmt.Fprintln(s.stderr, style.Paint(s.stderr, cli.Safe(text)))
}
