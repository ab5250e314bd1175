package main

import (
	"context"
	"errors"
	"io"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/cli"
)

func (s *session) startChat() {
	s.chatting = true
	s.note(cli.Dim, `Type a message. End a line with \ to add another. Ctrl-D or /exit leaves.`)
}

// nextMessage returns "" when the user leaves.
func (s *session) nextMessage(ctx context.Context) (string, error) {
	for {
		message, err := s.terminal.readMessage(ctx)
		if errors.Is(err, io.EOF) || message == "/exit" || message == "/quit" {
			return "", nil
		}
		if err != nil || message != "" {
			return message, err
		}
	}
}

// chat outlives a turn that fails, since a new message is a way on from most failures.
func (s *session) chat(ctx context.Context, d driver) error {
	res, err := s.turn(ctx, d)
	for {
		if ctx.Err() != nil || errors.Is(err, tenon.ErrPending) {
			return s.conclude(ctx, d.ID(), res, errors.Join(err, ctx.Err()))
		}
		if err != nil {
			s.note(cli.Red, s.explain(d.ID(), err))
		}
		var message string
		if message, err = s.nextMessage(ctx); err != nil {
			return s.conclude(ctx, d.ID(), res, err)
		}
		if message == "" {
			s.note(cli.Dim, "To go on: "+s.resumeLine(d.ID()))
			return nil
		}
		d = s.withNewTools(ctx, d)
		if err = s.send(ctx, d, message); err == nil {
			res, err = s.turn(ctx, d)
		}
	}
}
