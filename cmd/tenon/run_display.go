package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/cli"
	"github.com/tenon/tenon/internal/question"
)

// A display shows the events of a run, whatever produced them.
type display interface {
	start(id string)
	event(e tenon.Event) // any but the EventEnd
	pause()              // the user is about to be asked something

	// end closes the work on one message. It returns any failure to write the output.
	end(res *tenon.Result, err error) error
}

// viewFlags choose a display.
type viewFlags struct{ json, quiet bool }

func (v *viewFlags) register(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&v.json, "json", false, "print each event as a line of JSON")
	cmd.Flags().BoolVarP(&v.quiet, "quiet", "q", false, "do not show thinking, calls or cost")
}

func (v viewFlags) display(cmd *cobra.Command) display {
	if v.json {
		return &jsonDisplay{out: cmd.OutOrStdout()}
	}
	d := &textDisplay{out: cmd.OutOrStdout(), log: cmd.ErrOrStderr(), live: cli.IsTerminal(cmd.OutOrStdout())}
	if v.quiet {
		d.log = io.Discard
	}
	return d
}

type jsonDisplay struct {
	out io.Writer
	id  string
	err error
}

func (d *jsonDisplay) print(e tenon.Event, failure error) {
	line := struct {
		Run string `json:"run"`
		tenon.Event
		Answer json.RawMessage `json:"answer,omitempty"`
		Error  string          `json:"error,omitzero"`
	}{Run: d.id, Event: e}
	if e.Result != nil && failure == nil {
		line.Answer = e.Result.Answer()
	}
	if failure != nil {
		line.Error = cause(failure)
	}
	d.err = cmp.Or(d.err, cli.JSONLine(d.out, line))
}

func (d *jsonDisplay) start(id string) {
	d.id = id
	d.event(tenon.Event{Kind: "start"})
}

func (d *jsonDisplay) event(e tenon.Event) { d.print(e, nil) }
func (d *jsonDisplay) pause()              {}

func (d *jsonDisplay) end(res *tenon.Result, err error) error {
	d.print(tenon.Event{Kind: tenon.EventEnd, Result: res}, err)
	return d.err
}

// A textDisplay streams replies to a terminal. A file or a pipe gets only the answer,
// since it cannot be told that text was discarded or was a remark along the way.
type textDisplay struct {
	out, log io.Writer
	live     bool

	open     io.Writer       // has a line that is not ended
	streamed tenon.EventKind // what that line holds
	remark   string          // a reply that is held until it is known not to be the answer
	replied  bool            // since the last end
}

func (d *textDisplay) start(id string) { d.line(cli.Dim, "Run "+id) }

func (d *textDisplay) event(e tenon.Event) {
	switch e.Kind {
	case tenon.EventText:
		if d.live {
			d.stream(d.out, e.Kind, cli.Safe(e.Text))
		}
	case tenon.EventThinking:
		if cli.IsTerminal(d.log) {
			d.stream(d.log, e.Kind, cli.Dim.Paint(d.log, cli.Safe(e.Text)))
		}
	case tenon.EventDiscard:
		d.line(cli.Yellow, "! That reply was discarded: "+e.Text)
	case tenon.EventReply:
		if d.live && d.streamed == "" { // not every driver streams
			d.stream(d.out, tenon.EventText, cli.Safe(e.Text))
		}
		if d.pause(); !d.live {
			d.remark = e.Text
		}
		d.replied, d.streamed = true, ""
	case tenon.EventMessage:
		d.line(cli.Yellow, "+ A message was posted: "+e.Text)
	default:
		d.work("", e)
	}
}

// work shows an event of a call, after the names of the sub-agents that lead to it. What a
// sub-agent says is left out: it could pass for the answer, and its call's result has the gist.
func (d *textDisplay) work(path string, e tenon.Event) {
	switch e.Kind {
	case tenon.EventChild:
		d.work(path+e.Call.Name+" › ", *e.Child)
	case tenon.EventCall:
		d.line(cli.Dim, "→ "+path+e.Call.Name+" "+string(e.Call.Input))
	case tenon.EventProgress:
		text := "… " + path + e.Call.Name
		if e.Call.Suspended {
			text += " waits"
		}
		if e.Text != "" {
			text += ": " + question.Brief(e.Text)
		}
		d.line(cli.Dim, text)
	case tenon.EventResult:
		d.result(path, e.Call)
	}
}

func (d *textDisplay) result(path string, call *tenon.Call) {
	r := call.Result
	style, mark, text := cli.Dim, "✓", r.Text()
	if r.Unknown {
		style, mark = cli.Yellow, "?"
	} else if r.IsError {
		style, mark = cli.Red, "✗"
	} else if len(text) > 60 {
		text = counted(len(text), "byte")
	} else if text == "" && len(r.Content) > 0 {
		text = r.Content[0].Type()
	}
	d.line(style, fmt.Sprintf("%s %s (%v): %s", mark, path+call.Name, r.Duration.Round(time.Millisecond), text))
}

func (d *textDisplay) stream(w io.Writer, kind tenon.EventKind, text string) {
	if text == "" {
		return
	}
	if kind != d.streamed {
		d.pause()
	}
	fmt.Fprint(w, text)
	if d.open, d.streamed = w, kind; strings.HasSuffix(text, "\n") {
		d.open = nil
	}
}

func (d *textDisplay) pause() {
	if d.open != nil {
		fmt.Fprintln(d.open)
	}
	if remark := strings.TrimSpace(d.remark); remark != "" {
		fmt.Fprintln(d.log, cli.Safe(remark))
	}
	d.open, d.remark = nil, ""
}

func (d *textDisplay) line(style cli.Style, text string) {
	d.pause()
	fmt.Fprintln(d.log, style.Paint(d.log, cli.Line(text, 240)))
}

func (d *textDisplay) end(res *tenon.Result, failure error) (err error) {
	hasAnswer := failure == nil && !res.Empty
	if hasAnswer && (!d.live || !d.replied) {
		d.remark = ""
		d.pause()
		_, err = fmt.Fprintln(d.out, cli.Safe(cmp.Or(string(res.Answer()), strings.TrimRight(res.Text, "\n"))))
	}
	if d.pause(); res != nil && res.Usage.Tokens() > 0 {
		summary := counted(len(res.Calls), "call") + ", " + cli.Usage(res.Usage)
		if res.Total.Dollars > res.Usage.Dollars && !res.Total.Unpriced {
			summary += fmt.Sprintf(" ($%.4f in all)", res.Total.Dollars)
		}
		d.line(cli.Dim, summary)
	}
	d.replied, d.streamed = false, ""
	return err
}
