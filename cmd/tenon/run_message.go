package main

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"unicode"

	"github.com/tenon/tenon/internal/cli"
)

// aroundDash returns the text before and after the dash that stands for standard input. That is
// a word of its own, or else, if input is given, ends the last word after a space. Any other is only a dash.
func aroundDash(words []string, stdin io.Reader) (before, after string, found bool) {
	if i := slices.Index(words, "-"); i >= 0 {
		return strings.Join(words[:i], " "), strings.Join(words[i+1:], " "), true
	}
	if isDevice(stdin) {
		return "", "", false
	}
	rest, ends := strings.CutSuffix(strings.TrimSpace(strings.Join(words, " ")), "-")
	before = strings.TrimRightFunc(rest, unicode.IsSpace)
	return before, "", ends && before != rest
}

// message joins words into a message, with standard input in place of a "-". At a
// terminal it is only a dash.
func (s *session) message(ctx context.Context, words []string) (string, error) {
	text := strings.Join(words, " ")
	if before, after, found := aroundDash(words, s.stdin); found && !cli.IsTerminal(s.stdin) {
		if s.stdinUsed {
			return "", errors.New("standard input is attached, so it cannot be the prompt too: give a prompt with no - in it")
		}
		s.stdinUsed = true
		piped, err := readStdinText(ctx, s.stdin)
		if err != nil {
			return "", err
		}
		if strings.TrimSpace(piped) == "" && before+after != "" {
			return "", errors.New("standard input is empty, and the - in the prompt stands for it")
		}
		if strings.TrimSpace(piped) == "" {
			return "", errors.New("standard input is empty: give a prompt, or run at a terminal to chat")
		}
		text = before + "\n\n" + strings.TrimRight(piped, "\n") + "\n\n" + after
	}
	if text = strings.TrimSpace(text); text == "" && len(words) > 0 {
		return "", errors.New("the prompt is empty")
	}
	return text, nil
}

// firstMessage returns "" if the user leaves a chat before it begins.
func (s *session) firstMessage(ctx context.Context, words []string) (string, error) {
	switch {
	case len(words) > 0:
		return s.message(ctx, words)
	case s.terminal != nil:
		s.startChat()
		return s.nextMessage(ctx)
	case cli.IsTerminal(s.stdin):
		return "", errors.New("give a prompt: a chat needs standard error to be the terminal too")
	}
	return s.message(ctx, []string{"-"})
}
