package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"
	"github.com/tidwall/gjson"
	"golang.org/x/term"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/cli"
)

// A terminal asks the person at it.
type terminal struct {
	in, out *os.File
	chunks  func() <-chan []byte // starts late, as reading would stop a job in the background
	history term.History         // of the chat
}

// terminalOf returns nil unless a question would be both seen and answered.
func terminalOf(cmd *cobra.Command) *terminal {
	in, out := cmd.InOrStdin(), cmd.ErrOrStderr()
	if !cli.IsTerminal(in) || !cli.IsTerminal(out) {
		return nil
	}
	return &terminal{in: in.(*os.File), out: out.(*os.File), chunks: sync.OnceValue(func() <-chan []byte { return readChunks(in) })}
}

// readChunks reads r to its end. A read of standard input cannot be cancelled, but
// a wait for this channel can.
func readChunks(r io.Reader) <-chan []byte {
	chunks := make(chan []byte)
	go func() {
		defer close(chunks)
		buf := make([]byte, 32<<10)
		for {
			n, err := r.Read(buf)
			if n > 0 {
				chunks <- bytes.Clone(buf[:n])
			}
			if err != nil {
				return
			}
		}
	}()
	return chunks
}

// A keyboard reads chunks until its context ends.
type keyboard struct {
	ctx    context.Context
	chunks <-chan []byte
	rest   []byte
}

func (k *keyboard) Read(p []byte) (int, error) {
	if len(k.rest) == 0 {
		select {
		case <-k.ctx.Done():
			return 0, k.ctx.Err()
		case k.rest = <-k.chunks:
		}
	}
	if len(k.rest) == 0 {
		return 0, io.EOF
	}
	n := copy(p, k.rest)
	k.rest = k.rest[n:]
	return n, nil
}

// edit runs read with a line editor, in which Ctrl-C and Ctrl-D give [io.EOF].
func (t *terminal) edit(ctx context.Context, prompt string, read func(*term.Terminal) error) error {
	state, err := term.MakeRaw(int(t.in.Fd()))
	if err != nil {
		return err
	}
	defer func() { _ = term.Restore(int(t.in.Fd()), state) }()
	editor := term.NewTerminal(struct {
		io.Reader
		io.Writer
	}{&keyboard{ctx: ctx, chunks: t.chunks()}, t.out}, prompt)
	if width, height, err := term.GetSize(int(t.out.Fd())); err == nil && width > 0 {
		_ = editor.SetSize(width, height) // it writes nothing before the first prompt
	}
	if err = read(editor); err != nil {
		fmt.Fprint(t.out, "\r\n")
	}
	return err
}

// dropTypeAhead forgets what was typed before a question, which is no answer to it.
func (t *terminal) dropTypeAhead() {
	for {
		select {
		case _, open := <-t.chunks():
			if !open {
				return
			}
		case <-time.After(100 * time.Millisecond):
			return
		}
	}
}

// askApproval has no default answer. It returns [io.EOF] if the user puts it off.
func (t *terminal) askApproval(ctx context.Context, call tenon.Call) (approved bool, reason string, err error) {
	verb, subject := "Run", call.Name
	if isHold(call) {
		verb, subject = "Allow", "The "+call.Name
	}
	if isNested(call) {
		subject += ", in a sub-agent,"
	}
	heading := cli.Safe(subject) + " needs approval"
	if call.Reason != "" {
		heading += ": " + cli.Line(call.Reason, maxNote)
	}
	err = t.edit(ctx, verb+" it? [y]es, [n]o and why, [l]ater: ", func(editor *term.Terminal) error {
		t.dropTypeAhead()
		fmt.Fprintf(editor, "\n%s\n%s", cli.Yellow.Paint(t.out, heading), describeInput(call.Input))
		for {
			line, err := editor.ReadLine()
			if err != nil {
				return err
			}
			word, rest, _ := strings.Cut(strings.TrimSpace(line), " ")
			switch word = strings.ToLower(strings.TrimRight(word, ",.:;!")); {
			case (word == "y" || word == "yes") && rest == "": // "yes, but..." is not one
				approved = true
				return nil
			case word == "n" || word == "no":
				reason = strings.TrimSpace(rest)
				return nil
			case word == "l" || word == "later":
				return io.EOF
			}
			fmt.Fprintln(editor, `Type y, n or l. To have it changed, say how after the n: "n use the other label".`)
		}
	})
	return approved, reason, err
}

// describeInput shows all of an input, a value to a line. Text of several lines has
// a bar before each, so that it cannot pass for another field.
func describeInput(input []byte) string {
	var b strings.Builder
	var describe func(object gjson.Result, indent string)
	describe = func(object gjson.Result, indent string) {
		object.ForEach(func(key, value gjson.Result) bool {
			switch fmt.Fprintf(&b, "%s%s:", indent, shellWord(key.Str)); {
			case value.IsObject() && value.Raw != "{}":
				b.WriteString("\n")
				describe(value, indent+"  ")
			case strings.Contains(value.Str, "\n"):
				b.WriteString("\n")
				for line := range strings.Lines(value.Str) {
					fmt.Fprintf(&b, "%s  │ %s\n", indent, strings.TrimSuffix(line, "\n"))
				}
			default:
				fmt.Fprintf(&b, " %s\n", value.Raw)
			}
			return true
		})
	}
	describe(gjson.ParseBytes(input), "  ")
	return cli.Safe(b.String())
}

// readMessage reads a line, with any that were pasted or end in a backslash before it.
func (t *terminal) readMessage(ctx context.Context) (message string, err error) {
	err = t.edit(ctx, "> ", func(editor *term.Terminal) error {
		if t.history != nil {
			editor.History = t.history
		}
		t.history = editor.History
		editor.SetBracketedPasteMode(true)
		defer editor.SetBracketedPasteMode(false)
		for {
			line, err := editor.ReadLine()
			pasted := errors.Is(err, term.ErrPasteIndicator)
			if err != nil && !pasted {
				return err
			}
			line, continued := strings.CutSuffix(line, `\`)
			if continued && pasted {
				line += `\`
			}
			if message += line + "\n"; !continued && !pasted {
				return nil
			}
			editor.SetPrompt("  ")
		}
	})
	return strings.TrimSpace(message), err
}
