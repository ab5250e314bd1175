package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/cli"
)

const (
	exitWaiting     = 3
	exitInterrupted = 130
)

var errNoMessage = errors.New("the run has no message to answer: none was recorded, or --rewind left it out")

// An unsentError is a failure to add a message. A resume without that message would
// print the answer to the one before.
type unsentError struct{ error }

func (e unsentError) Unwrap() error { return e.error }

// interruptible gives Ctrl-C its exit status also before a run has begun.
func interruptible(run func(*cobra.Command, []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		err := run(cmd, args)
		if _, chosen := errors.AsType[*cli.Exit](err); err == nil || chosen || cmd.Context().Err() == nil {
			return err
		}
		if errors.Is(err, context.Canceled) {
			err = nil
		}
		return &cli.Exit{Status: exitInterrupted, Err: err}
	}
}

// conclude turns the end of a run into the command's error, with the way on.
func (s *session) conclude(ctx context.Context, id string, res *tenon.Result, err error) error {
	switch _, unsent := errors.AsType[unsentError](err); {
	case err == nil:
		return nil
	case errors.Is(err, errMayGoOn):
		return &cli.Exit{Status: exitInterrupted, Err: err}
	case ctx.Err() != nil && !unsent:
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
	return inCloudTerms(s.cloud, strings.TrimSpace(cause(err)+"\n"+s.wayOn(id, err)))
}

// cause words err without the library's remedy.
func cause(err error) string {
	text := strings.TrimPrefix(strings.TrimPrefix(err.Error(), "tenon: "), "fleet: ")
	text = strings.TrimPrefix(text, "mcptool: ")
	if e, ok := errors.AsType[*tenon.LimitError](err); ok {
		text, _, _ = strings.Cut(strings.Replace(text, "Limits."+e.Limit, "limits."+strings.ToLower(e.Limit), 1), ";")
	}
	if e, ok := errors.AsType[*tenon.BusyError](err); ok {
		return fmt.Sprintf("a call to %s has started and may still be running in another process; after %s its outcome counts as unknown",
			e.Call.Name, e.Until.Local().Format(time.DateTime))
	}
	switch {
	case errors.Is(err, tenon.ErrOtherAgent):
		text, _, _ = strings.Cut(text, "; once they")
		return strings.NewReplacer("this agent's Config.Name", "the agent file's name", "Config.Name", "name").Replace(text)
	case errors.Is(err, tenon.ErrHook):
		return strings.TrimSuffix(text, ", and Wake tries the step again")
	case errors.Is(err, context.Canceled):
		return "interrupted"
	case errors.Is(err, tenon.ErrConflict):
		return "another process is working on this run, and came first"
	}
	text, _, _ = strings.Cut(text, "; Conversation.Rewind")
	text = strings.Replace(text, "is not stored: tenon: ", "is not stored: ", 1)
	return strings.Replace(text, ", or give Config.Client one", "", 1)
}

// wayOn returns "" if there is none.
func (s *session) wayOn(id string, err error) string {
	var (
		resume         = s.resumeLine(id)
		_, unsent      = errors.AsType[unsentError](err)
		limit, limited = errors.AsType[*tenon.LimitError](err)
		_, unfit       = errors.AsType[*tenon.ReplyError](err)
		api, _         = errors.AsType[*tenon.APIError](err)
	)
	switch busy := errors.Is(err, tenon.ErrBusy); {
	case sessionLost(err), errors.Is(err, tenon.ErrNotFound) && !s.onFleet: // where the workers may only have another store
		return ""
	case errors.Is(err, tenon.ErrOtherAgent) && s.onFleet:
		return "Give this queue only workers whose agent has the run's name, and go on: " + resume
	case errors.Is(err, tenon.ErrOtherAgent):
		return "To go on with the agent file that has the run's name: " + (&session{store: s.store}).resumeLine(id, "-f FILE")
	case unsent && busy:
		return "The message was not sent. Send it again after the call: " + resume + " MESSAGE"
	case unsent:
		return "The message was not sent. To try again: " + resume + " MESSAGE"
	case busy:
		return "To go on after the call: " + resume
	case limited && limit.Unpriced:
		return s.wayPastNoPrice(resume)
	case limited && s.onFleet:
		return "Raise it in the workers' agent file, restart them, and go on: " + resume
	case limited:
		return "Raise it in the agent file, and go on: " + resume
	case unfit, errors.Is(err, errNoMessage), errors.Is(err, tenon.ErrCanceled), errors.Is(err, tenon.ErrDenied):
		return "To go on with a new message: " + resume + " MESSAGE"
	case errors.Is(err, tenon.ErrHook):
		return "The step is tried again when the run goes on. Mend the hook in the program that has it, and then: " + resume
	case errors.Is(err, tenon.ErrConflict):
		return "If that one has ended: " + resume
	case api != nil && api.Status == http.StatusNotFound:
		return s.wayPastNoModel(id) + "\nIf ANTHROPIC_BASE_URL is wrong, mend it and go on: " + resume
	case errors.Is(err, tenon.ErrHistory):
		return "To go on without the last exchange: " + s.resumeLine(id, "--rewind")
	}
	return "To try again: " + resume
}

func (s *session) wayPastNoModel(id string) string {
	const problem = "A run keeps its model. If that is retired or misspelt, "
	switch {
	case s.managed:
		return problem + "start another run."
	case s.onFleet:
		return problem + "name another in the workers' agent file, restart them, and go on: " + s.resumeLine(id, "--upgrade", "-f FILE")
	}
	return problem + "name another in the agent file, and go on: " + s.resumeLine(id, "--upgrade")
}

// wayPastNoPrice asks for a new message along with a price, since the replies so far keep the cost that was recorded.
func (s *session) wayPastNoPrice(resume string) string {
	file := "the agent file"
	if s.onFleet {
		file = "the workers' agent file, restart them"
	}
	return "Take limits.dollars out of " + file + ", and go on: " + resume +
		"\nOr add price: {input: 3, output: 15} there, in dollars per million tokens, and send a new message: " + resume + " MESSAGE"
}

func (s *session) resumeLine(id string, flags ...string) string {
	return strings.Join(slices.Concat([]string{"tenon runs resume"}, s.overrides, flags, []string{runWords(s.store, id)}), " ")
}
